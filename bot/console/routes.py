"""Every route of the console."""

from importlib.resources import files
from importlib.resources.abc import Traversable

from aiohttp import web

from bot.console import actions, runs
from bot.console.forms.views import form_routes
from bot.console.gate import Route, gated
from bot.console.home.views import menu
from bot.console.operations.routes import ROUTES as OPERATIONS
from bot.console.pages import HEADERS
from bot.console.signing_in import SigningIn, sign_out, switch_language
from bot.console.single_sign_on import SingleSignOn
from bot.console.workflows.routes import ROUTES as WORKFLOW_ROUTES
from bot.wiring import Running

_RUN = "/runs/{run:[0-9a-z]{10}}"
_TYPES = {
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
    "webmanifest": "application/manifest+json",
}

ROUTES = [
    Route("POST", "/language", switch_language),
    Route("POST", "/logout", sign_out),
    Route("GET", "/menu", menu),
    # Requests
    Route("GET", "/runs", runs.listing),
    Route("GET", "", runs.listing),
    Route("GET", "/", runs.listing),
    Route("GET", _RUN, runs.opened),
    Route("POST", _RUN, actions.on_run),
    Route("GET", "/traces/{trace:[0-9a-f]{32}}", runs.by_trace),
    *WORKFLOW_ROUTES,
    *OPERATIONS,
]


def console_routes(running: Running) -> list[web.RouteDef]:
    signing_in = SigningIn(running)
    return [
        *map(_static, files("bot.console").joinpath("static").iterdir()),
        *form_routes(running),
        *SingleSignOn(running).routes(),
        web.get("/console/login/{link}", signing_in.offer),
        web.post("/console/login/{link}", signing_in.use_up),
        *(web.route(route.method, f"/console{route.path}", gated(running, route)) for route in ROUTES),
    ]


def _static(file: Traversable) -> web.RouteDef:
    text, content_type = file.read_text(encoding="utf-8"), _TYPES[file.name.rpartition(".")[2]]

    async def handle(request: web.Request) -> web.Response:
        return web.Response(text=text, content_type=content_type, headers=HEADERS | {"Cache-Control": "max-age=300"})

    return web.get(f"/console/{file.name}", handle)
