"""WeCom: a self-built app, a smart bot and group webhooks."""

from adapters.wecom.emulator.bot.smart_bot import SmartBot
from adapters.wecom.emulator.bot.users import BotCallback, BotUser
from adapters.wecom.emulator.server import WeComEmulator
from adapters.wecom.emulator.users import WeComUser

__all__ = ["BotCallback", "BotUser", "SmartBot", "WeComEmulator", "WeComUser"]
