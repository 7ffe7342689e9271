"""Every route of the console, and the one gate that all of them pass."""

import hmac
from collections.abc import Awaitable, Callable
from importlib.resources import files
from urllib.parse import parse_qsl

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.console import actions, exporting, overviews, runs, wording, workflows
from bot.console.forms.views import form_routes
from bot.console.pages import HEADERS
from bot.console.signing_in import SigningIn, is_from_elsewhere, sign_out, switch_language, turned_away, visitor_of
from bot.console.visitor import Refused, Visitor
from bot.wiring import Running

View = Callable[[Visitor], Awaitable[web.Response]]
_RUN = "/runs/{run:[0-9a-z]{10}}"
# Each of these looks at whose run it is, or which workflows they read.
FOR_EVERYONE: list[tuple[str, str, View]] = [
    ("GET", "", runs.listing),
    ("GET", "/", runs.listing),
    ("GET", _RUN, runs.opened),
    ("POST", _RUN, actions.on_run),
    ("GET", "/traces/{trace:[0-9a-f]{32}}", runs.by_trace),
    ("GET", "/export", exporting.form),
    ("POST", "/export", exporting.export),
    ("POST", "/language", switch_language),
    ("POST", "/logout", sign_out),
]
FOR_OPERATORS: list[tuple[str, str, View]] = [
    ("GET", "/incidents", overviews.incidents),
    ("GET", "/tools", overviews.tools),
    ("GET", "/deliveries", overviews.deliveries),
    ("POST", "/deliveries", actions.resend),
    ("GET", "/reports", overviews.reports),
    ("GET", "/causes", overviews.causes),
    ("GET", "/unclear", overviews.unclear),
    ("POST", "/unclear", actions.label),
    ("GET", "/workflows", workflows.listing),
    ("GET", "/workflows/{workflow}", workflows.detail),
    ("POST", "/pause", actions.pause),
    ("POST", "/rollback", actions.rollback),
]


def console_routes(running: Running) -> list[web.RouteDef]:
    signing_in = SigningIn(running)
    return [
        _static("console.css", "text/css"),
        _static("form.js", "text/javascript"),
        *form_routes(running),
        web.get("/console/login/{link}", signing_in.offer),
        web.post("/console/login/{link}", signing_in.use_up),
        *(
            web.route(method, f"/console{path}", _gated(running, view, needs_role=needs_role))
            for needs_role, table in ((False, FOR_EVERYONE), (True, FOR_OPERATORS))
            for method, path, view in table
        ),
    ]


def _static(name: str, content_type: str) -> web.RouteDef:
    text = files("bot.console").joinpath(name).read_text(encoding="utf-8")

    async def handle(request: web.Request) -> web.Response:
        return web.Response(text=text, content_type=content_type, headers=HEADERS | {"Cache-Control": "max-age=300"})

    return web.get(f"/console/{name}", handle)


def _gated(running: Running, view: View, *, needs_role: bool) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        if (visitor := await visitor_of(running, request)) is None:
            return turned_away(request, wording.SIGN_IN, 401)
        is_post = request.method == "POST"
        pairs = parse_qsl((await request.read()).decode(errors="replace")) if is_post else request.query.items()
        visitor.given = given = {name: value.replace("\0", "").strip()[:200] for name, value in pairs}
        try:
            is_ours = hmac.compare_digest(given.get("token", "").encode(errors="replace"), visitor.form_token.encode())
            if is_post and (is_from_elsewhere(request) or not is_ours):
                raise Refused(403, wording.STALE_FORM)
            if needs_role and not visitor.is_operator:
                raise Refused(403, wording.NEEDS_ROLE.format(role=visitor.workspace.settings.operators))
            return await view(visitor)
        except Refused as refused:
            return visitor.page("notice", refused.status, words=refused.words)

    return handle
