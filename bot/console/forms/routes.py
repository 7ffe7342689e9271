"""The addresses of forms. They pass no gate, since a card's link opens its form without signing in."""

from collections.abc import Awaitable, Callable
from functools import partial

from aiohttp import web

from bot.console import wording
from bot.console.forms.access import Access, access_of, access_to_blank
from bot.console.forms.blank import BlankFormView
from bot.console.forms.posting import read_post
from bot.console.forms.views import FormView
from bot.console.signing_in import is_from_elsewhere, stranger_page, turned_away, visitor_of
from bot.console.visitor import Refused
from bot.wiring import Running
from engine.approvals import form_links

_Admit = Callable[[Running, web.Request], Awaitable[Access]]


def form_routes(running: Running) -> list[web.RouteDef]:
    handlers = {
        form_links.PATH: partial(_handle, running, access_of, FormView),
        "/console/new/{workflow}": partial(_handle, running, access_to_blank, BlankFormView),
    }
    return [web.route(method, path, handler) for path, handler in handlers.items() for method in ("GET", "POST")]


async def _handle(running: Running, admit: _Admit, kind: type[FormView], request: web.Request) -> web.Response:
    try:
        view = kind(running, await admit(running, request))
        if request.method == "GET":
            return await view.show(is_card_wanted="review" in request.query)
        if is_from_elsewhere(request):
            raise Refused(403, wording.STALE_FORM)
        posted = await read_post(request, view.access, running.store.artifacts)
        if not posted.has_token_of(view.access):
            raise Refused(403, wording.STALE_FORM)
        return await view.take(posted)
    except Refused as refused:
        if refused.status == 401:
            return stranger_page(running, request)
        if visitor := await visitor_of(running, request):
            return visitor.page("notice", refused.status, words=refused.words)
        return turned_away(request, refused.words, refused.status)
