"""Handing a browser a file that someone has uploaded."""

from urllib.parse import quote

from aiohttp import web

from bot.console.pages import HEADERS


def download(name: str, content: bytes, picture_type: str | None = None) -> web.Response:
    """Only a picture is shown. Anything else might be a page with a script."""
    way, content_type = ("inline", picture_type) if picture_type else ("attachment", "application/octet-stream")
    disposition = f"{way}; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    return web.Response(body=content, content_type=content_type, headers=HEADERS | {"Content-Disposition": disposition})
