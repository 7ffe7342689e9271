"""Signing in through a messenger or an OpenID Connect provider: the way there, and the way back.

Nothing is stored until someone is let in. What must be remembered is in a signed cookie, so any worker can finish.
"""

import logging
from dataclasses import dataclass

from aiohttp import web

from adapters.findings import TROUBLES, in_time
from adapters.sign_in import PATH, Attempt, BadCode, IdentityProvider, NotAdmitted, redirect_uri
from bot.console.links import address_of
from bot.console.pages import see_other
from bot.console.signing_in import HOME, open_session, own_page, set_cookie, sign_in_page, visitor_of
from bot.wiring import Running
from config.text import Text
from engine.i18n import _
from engine.state.db.statements import Conflict
from engine.state.repositories.sessions import LINK_LASTS, Trip

log = logging.getLogger(__name__)

# The state follows, so that each tab has a cookie of its own.
_COOKIE = "errand_trip_"
# More could outgrow the 8 KB that a header may have.
_MAX_TRIPS = 3
_MAX_CODE_CHARACTERS = 4096
_NOT_OFFERED = _("That way of signing in is not set up here.")
_STALE = _("That sign-in took too long, was used already, or began in another browser. Please try again.")
_DECLINED = _("The sign-in was cancelled or refused, so you are not signed in.")
_BROKEN = _(
    "Signing in that way does not work at the moment. Try again later, or have an operator run `errand doctor`."
)
_NOT_OURS = _("That account is not one of this company's people in Errand. Use your work account, or ask an operator.")
_UNVERIFIED = _("The e-mail address of that account is not verified. Verify it there, and try again.")


@dataclass(frozen=True)
class SingleSignOn:
    running: Running

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(PATH, self.offer),
            web.get(f"{PATH}/{{provider}}", self.begin),
            web.get(redirect_uri("", "{provider}"), self.finish, allow_head=False),
        ]

    async def offer(self, request: web.Request) -> web.Response:
        """Where signing out leads, since any other page may sign them straight in again."""
        if await visitor_of(self.running, request):
            return see_other(HOME)
        return sign_in_page(self.running, request, HOME)

    async def begin(self, request: web.Request) -> web.Response:
        target = own_page(request.query.get("next", ""))
        if (provider := self._provider(request)) is None:
            return sign_in_page(self.running, request, target, _NOT_OFFERED, 404)
        cookie, trip = await self.running.store.sessions.new_trip(provider.name, target, self.running.clock.now())
        try:
            response = see_other(await in_time(provider.authorization_url(self._attempt(request, trip))))
        except TROUBLES as trouble:
            return self._broken(request, trip, str(trouble))
        for name in [name for name in request.cookies if name.startswith(_COOKIE)][: 1 - _MAX_TRIPS]:
            response.del_cookie(name, path=PATH)
        set_cookie(self.running, response, _COOKIE + trip.state, cookie, PATH, LINK_LASTS)
        return response

    async def finish(self, request: web.Request) -> web.Response:
        if (provider := self._provider(request)) is None:
            return sign_in_page(self.running, request, HOME, _NOT_OFFERED, 404)
        state = request.query.get("state", "")
        cookie = request.cookies.get(_COOKIE + state, "")
        trip = await self.running.store.sessions.trip_of(cookie, self.running.clock.now())
        if trip is None or (trip.provider, trip.state) != (provider.name, state):
            # The browser's back button leads here too.
            if await visitor_of(self.running, request):
                return see_other(HOME)
            self.running.engine.note(provider.name, "sign_in", "wrong_state")
            return sign_in_page(self.running, request, HOME, _STALE, 400)
        response = await self._let_in(request, provider, trip)
        response.del_cookie(_COOKIE + state, path=PATH)
        return response

    async def _let_in(self, request: web.Request, provider: IdentityProvider, trip: Trip) -> web.Response:
        code, error = request.query.get("code", ""), request.query.get("error", "access_denied")
        if not code and error != "access_denied":
            return self._broken(request, trip, f"It sent back the error {error[:60]!r}.")
        if not code:
            return self._failed(request, trip, "declined", _DECLINED, 403)
        try:
            if len(code) > _MAX_CODE_CHARACTERS or not code.isprintable():
                raise BadCode
            account = await in_time(provider.account_of(code, self._attempt(request, trip)))
            if (person := provider.person_with(account, self.running.company.workspace.directory)) is None:
                raise NotAdmitted("unknown", account)
            return await open_session(self.running, person, trip.name, trip.target, via=provider.name, account=account)
        except (BadCode, Conflict):
            return self._failed(request, trip, "bad_code", _STALE, 400)
        except TROUBLES as trouble:
            return self._broken(request, trip, str(trouble))
        except NotAdmitted as refusal:
            detail = {"via": provider.name, "account": refusal.account, "reason": refusal.reason}
            await self.running.store.administer(provider.name, "sign_in_refused", self.running.clock.now(), **detail)
            words = _UNVERIFIED if refusal.reason == "unverified_email" else _NOT_OURS
            return sign_in_page(self.running, request, trip.target, words, 403)

    def _broken(self, request: web.Request, trip: Trip, problem: str) -> web.Response:
        log.warning("Signing in with %s failed. %s", trip.provider, problem)
        return self._failed(request, trip, "provider_failed", _BROKEN, 502)

    def _failed(self, request: web.Request, trip: Trip, outcome: str, words: Text, status: int) -> web.Response:
        """Anyone can cause these, so they go among the callbacks, and cannot fill the audit log."""
        self.running.engine.note(trip.provider, "sign_in", outcome)
        return sign_in_page(self.running, request, trip.target, words, status)

    def _provider(self, request: web.Request) -> IdentityProvider | None:
        name = request.match_info["provider"]
        return next((provider for provider in self.running.identity_providers if provider.name == name), None)

    def _attempt(self, request: web.Request, trip: Trip) -> Attempt:
        address = address_of(self.running.company.workspace.settings, self.running.address)
        back_to, browser = redirect_uri(str(address), trip.provider), request.headers.get("User-Agent", "")
        return Attempt(back_to, trip.state, trip.nonce, trip.code_verifier, browser)
