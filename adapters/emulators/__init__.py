"""Loopback servers that speak Slack's and WeCom's protocols and refuse what the platforms refuse."""

from adapters.emulators.callbacks import Callback
from adapters.emulators.faults import FaultKind, Faults
from adapters.emulators.ledger import Call
from adapters.emulators.screen import Conversation, NoSuchButton, NothingArrived, Shown, ShownFile
from adapters.emulators.slack.forms import FormRefused
from adapters.emulators.slack.server import SlackEmulator
from adapters.emulators.slack.users import SlackUser
from adapters.emulators.wecom.bot.inbound import BotCallback
from adapters.emulators.wecom.bot.smart_bot import SmartBot
from adapters.emulators.wecom.bot.users import BotUser
from adapters.emulators.wecom.server import WeComEmulator
from adapters.emulators.wecom.users import WeComUser

__all__ = [
    "BotCallback",
    "BotUser",
    "Call",
    "Callback",
    "Conversation",
    "FaultKind",
    "Faults",
    "FormRefused",
    "NoSuchButton",
    "NothingArrived",
    "Shown",
    "ShownFile",
    "SlackEmulator",
    "SlackUser",
    "SmartBot",
    "WeComEmulator",
    "WeComUser",
]
