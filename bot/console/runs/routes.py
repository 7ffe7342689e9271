"""The routes of the home page and of requests."""

from aiohttp import web

from bot.console.gate import Route
from bot.console.home.views import home, menu
from bot.console.runs import clicks, detail, files, interventions, listing, people
from bot.console.visitor import Visitor

# People copy a reference in capitals too.
_RUN = "/runs/{run:[0-9a-zA-Z]{10}}"


async def _act(visitor: Visitor) -> web.Response:
    """Both kinds post to the page's own address, so that a page which shows a refusal can be opened again."""
    return await (clicks.press if "click" in visitor.given else interventions.intervene)(visitor)


ROUTES = [
    Route("GET", "", home),
    Route("GET", "/", home),
    Route("GET", "/menu", menu),
    Route("GET", "/runs", listing.listing),
    Route("GET", _RUN, detail.opened),
    Route("POST", _RUN, _act),
    Route("GET", f"{_RUN}/files", files.download),
    Route("POST", f"{_RUN}/files", files.add, max_bytes=files.MAX_POST_BYTES),
    Route("GET", "/people", people.search),
    Route("GET", "/traces/{trace:[0-9a-fA-F]{32}}", detail.by_trace),
]
