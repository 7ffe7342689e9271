"""Signing in and out. A link's GET only shows a button, so a link preview uses nothing up."""

import re
import secrets
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlencode

from aiohttp import web

from adapters.sign_in import PATH
from bot.console import wording
from bot.console.links import address_of
from bot.console.pages import page, see_other
from bot.console.visitor import LANGUAGE_COOKIE, Visitor
from bot.wiring import Running
from config.people import Person
from config.text import Text
from engine.i18n.choosing import language_for
from engine.state.db.statements import Conflict
from engine.state.repositories.sessions import LINK_LASTS

SESSION_COOKIE = "errand_session"
HOME = "/console"
_BY_LINK = "/console/login"
# The page that a stranger asked for, until they come with a link.
_WANTED_COOKIE = "errand_wanted"
_MAX_TARGET_CHARACTERS = 1400
# As a browser reads it.
_LEADS_UP = re.compile(r"[/\\](\.|%2e){2}", re.IGNORECASE)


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


def stranger_page(running: Running, request: web.Request) -> web.Response:
    """For any page that needs a session. Whichever way they then sign in, they come back to it."""
    asked = request.raw_path if request.method == "GET" else _referring_page(request)
    response = sign_in_page(running, request, own_page(asked), may_start=request.method == "GET")
    if request.headers.get("Sec-Fetch-Dest", "document") == "document":
        set_cookie(running, response, _WANTED_COOKIE, own_page(asked).encode().hex(), _BY_LINK, LINK_LASTS)
    return response


def sign_in_page(
    running: Running,
    request: web.Request,
    target: str,
    problem: Text | None = None,
    status: int = 401,
    *,
    may_start: bool = False,
) -> web.Response:
    """With `may_start`, a messenger's own browser goes on to sign in by itself."""
    # In full, since the provider sends people back there, and only that host would have the cookie.
    start = address_of(running.company.workspace.settings, running.address).with_path(PATH)
    browser = request.headers.get("User-Agent", "")
    providers = sorted(running.identity_providers, key=lambda provider: not provider.is_own_browser(browser))
    ways = [(provider.title, f"{start}/{provider.name}?{urlencode({'next': target})}") for provider in providers]
    onward = ways[0][1] if may_start and providers and providers[0].is_own_browser(browser) else None
    language = language_for(request.headers.get("Accept-Language", ""))
    # That problem already says how to get a link.
    by_link = None if problem is wording.BAD_LINK else wording.SIGN_IN
    return page("sign_in", language, status=status, ways=ways, onward=onward, problem=problem, by_link=by_link)


async def open_session(running: Running, person: Person, name: str, target: str, **detail: str) -> web.Response:
    """A Conflict if the link or trip of that name has been used."""
    store, token, now = running.store, secrets.token_urlsafe(32), running.clock.now()
    ends = now + running.company.workspace.settings.console.session_lasts
    opening = store.sessions.opening(name, person.id, token, ends)
    await store.administer(f"person:{person.id}", "signed_in", now, opening, **detail)
    response = see_other(target)
    set_cookie(running, response, SESSION_COOKIE, token, HOME)
    response.del_cookie(LANGUAGE_COOKIE, path=HOME)
    return response


def set_cookie(
    running: Running, response: web.Response, name: str, value: str, path: str, lasts: timedelta | None = None
) -> None:
    """Lax, and not Strict, so that it comes along on the way back from a provider."""
    is_secure = address_of(running.company.workspace.settings).scheme == "https"
    max_age = lasts.seconds if lasts else None
    response.set_cookie(
        name, value, path=path, max_age=max_age, httponly=True, samesite="Lax", secure=is_secure or None
    )


@dataclass(frozen=True)
class SigningIn:
    """By the link that works once."""

    running: Running

    async def offer(self, request: web.Request) -> web.Response:
        if (found := await self._bearer(request)) is None:
            return self._bad_link(request)
        return page("login", found[0].language, person=found[0])

    async def use_up(self, request: web.Request) -> web.Response:
        if is_from_elsewhere(request) or (found := await self._bearer(request)) is None:
            return self._bad_link(request)
        try:
            response = await open_session(self.running, *found, _wanted_page(request), via="link")
        except Conflict:
            return self._bad_link(request)
        response.del_cookie(_WANTED_COOKIE, path=_BY_LINK)
        return response

    def _bad_link(self, request: web.Request) -> web.Response:
        return sign_in_page(self.running, request, _wanted_page(request), wording.BAD_LINK, 403)

    async def _bearer(self, request: web.Request) -> tuple[Person, str] | None:
        found = await self.running.store.sessions.bearer_of(request.match_info["link"], self.running.clock.now())
        person = self.running.company.workspace.directory.get(found[0]) if found else None
        return (person, found[1]) if person and found else None


async def sign_out(visitor: Visitor) -> web.Response:
    await visitor.administer("signed_out", visitor.store.sessions.closing(visitor.session, visitor.now))
    (response := see_other(PATH)).del_cookie(SESSION_COOKIE, path=HOME)
    return response


async def switch_language(visitor: Visitor) -> web.Response:
    response = see_other(page_before(visitor))
    response.set_cookie(LANGUAGE_COOKIE, language_for(visitor.given.get("language", "")), path=HOME, httponly=True)
    return response


def page_before(visitor: Visitor) -> str:
    return _if_own(visitor.sent.get("back", ""))


def own_page(address: str) -> str:
    """To land on after signing in. It travels in a cookie, so one that is too long for that loses its query."""
    address = _if_own(address if len(address) <= _MAX_TARGET_CHARACTERS else address.partition("?")[0])
    return HOME if len(address) > _MAX_TARGET_CHARACTERS or address.startswith((PATH, _BY_LINK)) else address


def _if_own(address: str) -> str:
    is_inside = address.startswith((f"{HOME}/", f"{HOME}?")) and not _LEADS_UP.search(address.partition("?")[0])
    return address if is_inside and address.isascii() and address.isprintable() else HOME


def _referring_page(request: web.Request) -> str:
    """The page that a form was on. What it was posted to may not be one."""
    return re.sub(r"^https?://[^/]*", "", "" if is_from_elsewhere(request) else request.headers.get("Referer", ""))


def _wanted_page(request: web.Request) -> str:
    try:
        return own_page(bytes.fromhex(request.cookies.get(_WANTED_COOKIE, "")).decode())
    except ValueError:
        return HOME
