"""Feishu: the REST API, cards in JSON 2.0, and events and clicks over HTTP or the long connection."""

from adapters.feishu.emulator.server import FeishuEmulator
from adapters.feishu.emulator.users import FeishuUser

__all__ = ["FeishuEmulator", "FeishuUser"]
