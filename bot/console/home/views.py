"""The home page."""

from aiohttp import web

from bot.console.visitor import Visitor


async def menu(visitor: Visitor) -> web.Response:
    """What the side bar holds, for a phone."""
    return visitor.page("home/menu")
