"""Signing in and out. A GET only shows a button, so a link preview uses nothing up."""

import secrets
from dataclasses import dataclass

from aiohttp import web

from bot.console import wording
from bot.console.links import address_of
from bot.console.pages import page, see_other
from bot.console.visitor import LANGUAGE_COOKIE, Visitor
from bot.wiring import Running
from config.people import Person
from config.text import Text
from engine.i18n.choosing import language_for
from engine.state.db.statements import Conflict

SESSION_COOKIE = "errand_session"
HOME = "/console"


def is_from_elsewhere(request: web.Request) -> bool:
    """As the browser itself says. Older ones send only the origin."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] not in (
        request.host,
        request.headers.get("X-Forwarded-Host"),
    )


def turned_away(request: web.Request, words: Text, status: int) -> web.Response:
    return page("notice", language_for(request.headers.get("Accept-Language", "")), status=status, words=words)


async def visitor_of(running: Running, request: web.Request) -> Visitor | None:
    session = request.cookies.get(SESSION_COOKIE, "")
    holder = await running.store.sessions.holder_of(session, running.clock.now()) if session else None
    person = running.company.workspace.directory.get(holder.person_id) if holder else None
    return Visitor(running, request, person, session, holder.is_vouched_for) if holder and person else None


@dataclass(frozen=True)
class SigningIn:
    running: Running

    async def offer(self, request: web.Request) -> web.Response:
        if (found := await self._bearer(request)) is None:
            return turned_away(request, wording.BAD_LINK, 403)
        return page("login", found[0].language, person=found[0])

    async def use_up(self, request: web.Request) -> web.Response:
        if is_from_elsewhere(request) or (found := await self._bearer(request)) is None:
            return turned_away(request, wording.BAD_LINK, 403)
        (person, link), token, now = found, secrets.token_urlsafe(32), self.running.clock.now()
        store, settings = self.running.store, self.running.company.workspace.settings
        try:
            opening = store.sessions.opening(link, person.id, token, now + settings.console.session_lasts)
            await store.administer(f"person:{person.id}", "signed_in", now, opening)
        except Conflict:
            return turned_away(request, wording.BAD_LINK, 403)
        response, is_secure = see_other(HOME), address_of(settings).scheme == "https"
        response.set_cookie(SESSION_COOKIE, token, path=HOME, httponly=True, samesite="Lax", secure=is_secure or None)
        response.del_cookie(LANGUAGE_COOKIE, path=HOME)
        return response

    async def _bearer(self, request: web.Request) -> tuple[Person, str] | None:
        found = await self.running.store.sessions.bearer_of(request.match_info["link"], self.running.clock.now())
        person = self.running.company.workspace.directory.get(found[0]) if found else None
        return (person, found[1]) if person and found else None


async def sign_out(visitor: Visitor) -> web.Response:
    await visitor.administer("signed_out", visitor.store.sessions.closing(visitor.session, visitor.now))
    (response := see_other(HOME)).del_cookie(SESSION_COOKIE, path=HOME)
    return response


async def switch_language(visitor: Visitor) -> web.Response:
    response = see_other(page_before(visitor))
    response.set_cookie(LANGUAGE_COOKIE, language_for(visitor.given.get("language", "")), path=HOME, httponly=True)
    return response


def page_before(visitor: Visitor) -> str:
    """Always one of the console's own."""
    path = visitor.sent.get("back", "")
    return path if path.startswith((f"{HOME}/", f"{HOME}?")) and path.isascii() and path.isprintable() else HOME
