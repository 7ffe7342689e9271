"""Every route of the console."""

from functools import partial
from importlib.resources import files
from importlib.resources.abc import Traversable

from aiohttp import web

from bot.console import wording
from bot.console.designer.routes import ROUTES as DESIGNER
from bot.console.forms.routes import form_routes
from bot.console.gate import Route, gated
from bot.console.operations.routes import ROUTES as OPERATIONS
from bot.console.pages import HEADERS
from bot.console.runs.routes import ROUTES as REQUESTS
from bot.console.signing_in import SigningIn, sign_out, switch_language, turned_away, visitor_of
from bot.console.single_sign_on import SingleSignOn
from bot.console.workflows.routes import ROUTES as WORKFLOW_ROUTES
from bot.wiring import Running

_TYPES = {
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
    "webmanifest": "application/manifest+json",
}

ROUTES = [
    Route("POST", "/language", switch_language),
    Route("POST", "/logout", sign_out),
    *REQUESTS,
    *WORKFLOW_ROUTES,
    *DESIGNER,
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
        web.get("/console/{rest:.+}", partial(_nowhere, running)),
    ]


async def _nowhere(running: Running, request: web.Request) -> web.Response:
    if visitor := await visitor_of(running, request):
        return visitor.page("notice", 404, words=wording.NOT_FOUND)
    return turned_away(request, wording.NOT_FOUND, 404)


def _static(file: Traversable) -> web.RouteDef:
    text, content_type = file.read_text(encoding="utf-8"), _TYPES[file.name.rpartition(".")[2]]

    async def handle(request: web.Request) -> web.Response:
        return web.Response(text=text, content_type=content_type, headers=HEADERS | {"Cache-Control": "max-age=300"})

    return web.get(f"/console/{file.name}", handle)
