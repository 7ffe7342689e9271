"""Slack: the Web API, and events and interactions over HTTP or Socket Mode."""

from adapters.slack.emulator.filling import FormRefused
from adapters.slack.emulator.server import SlackEmulator
from adapters.slack.emulator.users import SlackUser
from adapters.slack.emulator.workspace import Profile

__all__ = ["FormRefused", "Profile", "SlackEmulator", "SlackUser"]
