"""Signing in with Feishu: OAuth with PKCE, and no ID token."""

import base64
import hashlib
import re

from aiohttp import web
from yarl import URL

from adapters.emulators.consent import Codes, consent_page
from adapters.emulators.ledger import Refused
from adapters.emulators.limits import HOUR, MINUTE
from adapters.emulators.screen import Json
from adapters.feishu.emulator import errors
from adapters.feishu.emulator.arguments import choice, text
from adapters.feishu.emulator.tenant import Person, Tenant, new_id

USER_AGENT = "Mozilla/5.0 (iPhone) Mobile/15E148 Safari/604.1 Lark/7.30.5 LarkLocale/zh_CN"
_TOKEN_SECONDS = 2 * HOUR


class SignIn:
    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant
        self._codes: Codes[tuple[Person, Json]] = Codes(tenant.clock, 5 * MINUTE, errors.EXPIRED_CODE)
        self._is_used: dict[str, bool] = {}
        self._tokens: dict[str, tuple[Person, float]] = {}

    def authorize(self, arguments: Json, person: Person | None, listed: list[str], user_agent: str) -> web.Response:
        if arguments.get("client_id") != self._tenant.app_id:
            raise Refused(errors.BAD_CLIENT, "no app has this client_id")
        if arguments.get("redirect_uri") not in listed:
            raise Refused(errors.UNLISTED_REDIRECT, "redirect_uri is not listed in the app's security settings")
        choice(arguments, "response_type", ("code",), code=errors.BAD_OAUTH_REQUEST)
        choice(arguments, "code_challenge_method", ("S256", "plain"), "plain", errors.BAD_OAUTH_REQUEST)
        if person is None:
            return web.Response(text="<!doctype html><title>Log in</title>Log in to Feishu.", content_type="text/html")
        back = URL(arguments["redirect_uri"]).update_query(
            {"state": arguments["state"]} if "state" in arguments else {}
        )
        code = self._codes.issue((person, arguments))
        self._is_used[code] = False
        # Inside Feishu there is no prompt.
        if "Lark/" in user_agent:
            return web.Response(status=302, headers={"Location": str(back.update_query(code=code))})
        return consent_page(back.update_query(code=code), back.update_query(error="access_denied"))

    def token(self, arguments: Json, authorization: str) -> Json:
        if authorization.startswith("Basic ") and "client_secret" in arguments:
            raise Refused(errors.TWO_AUTHENTICATIONS, "Basic authentication and client_secret came together")
        choice(arguments, "grant_type", ("authorization_code",), code=errors.BAD_OAUTH_REQUEST)
        client = arguments.get("client_id"), arguments.get("client_secret")
        if client != (self._tenant.app_id, self._tenant.app_secret):
            raise Refused(errors.BAD_CLIENT, "the client_id or client_secret is wrong")
        person, asked = self._redeem(text(arguments, "code", errors.BAD_OAUTH_REQUEST))
        if arguments.get("redirect_uri") != asked["redirect_uri"]:
            raise Refused(errors.OTHER_REDIRECT, "redirect_uri is not the one that the code was sent to")
        if "code_challenge" in asked and _challenge(arguments, asked) != asked["code_challenge"]:
            raise Refused(errors.WRONG_VERIFIER, "PKCE code challenge failed")
        token = new_id("u-")
        self._tokens[f"Bearer {token}"] = person, self._tenant.clock.now() + _TOKEN_SECONDS
        return {"access_token": token, "token_type": "Bearer", "expires_in": _TOKEN_SECONDS}

    def user_info(self, authorization: str) -> Json:
        person, expiry = self._tokens.get(authorization, (None, 0))
        if person is None or expiry <= self._tenant.clock.now():
            raise Refused(errors.BAD_USER_TOKEN, "the user access token is invalid")
        if person.is_resigned:
            raise Refused(errors.USER_LEFT, "the user has resigned")
        if person.is_frozen:
            raise Refused(errors.USER_FROZEN, "the user is frozen")
        return self._tenant.ids_of(person) | {"name": person.name, "tenant_key": self._tenant.key}

    def _redeem(self, code: str) -> tuple[Person, Json]:
        if code not in self._is_used:
            raise Refused(errors.UNKNOWN_CODE, "the code is unknown")
        if self._is_used[code]:
            raise Refused(errors.USED_CODE, "the code has been used")
        self._is_used[code] = True
        return self._codes.redeem(code)


def _challenge(arguments: Json, asked: Json) -> str | None:
    verifier = str(arguments.get("code_verifier"))
    if not re.fullmatch(r"[\w.~-]{43,128}", verifier, re.ASCII):
        return None
    if asked.get("code_challenge_method") != "S256":
        return verifier
    return base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
