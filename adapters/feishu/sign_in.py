"""Signing in to the console: plain OAuth with PKCE, and no ID token."""

import re
from urllib.parse import urlencode

from authlib.oauth2.rfc7636 import create_s256_code_challenge

from adapters.feishu.api import Call, FeishuApi
from adapters.feishu.errors import FeishuRefused
from adapters.findings import Finding
from adapters.sign_in import Attempt, BadCode, IdentityProvider, NotAdmitted
from engine.i18n import _

# The code is unknown, old or used, or was issued to another browser.
_BAD_CODE = (20001, 20003, 20004, 20065, 20049, 20005)
# They may not use the app, have left, or are frozen.
_NOT_A_MEMBER = (20010, 20021, 20022)


class FeishuSignIn(IdentityProvider):
    name, title = "feishu", _("Feishu")

    def __init__(self, api: FeishuApi) -> None:
        self._api = api

    def is_own_browser(self, user_agent: str) -> bool:
        return bool(re.search(r"\b(Lark|Feishu)/\d", user_agent))

    async def authorization_url(self, attempt: Attempt) -> str:
        query = {
            "client_id": self._api.settings.app_id,
            "response_type": "code",
            "redirect_uri": attempt.redirect_uri,
            "state": attempt.state,
            "code_challenge": create_s256_code_challenge(attempt.code_verifier),
            "code_challenge_method": "S256",
        }
        return f"{self._api.settings.authorize_url}?{urlencode(query)}"

    async def account_of(self, code: str, attempt: Attempt) -> str:
        """An open id belongs to this app, and the app to one company, so no tenant needs checking."""
        exchange = {
            "grant_type": "authorization_code",
            "client_id": self._api.settings.app_id,
            "client_secret": self._api.settings.app_secret.get_secret_value(),
            "code": code,
            "redirect_uri": attempt.redirect_uri,
            "code_verifier": attempt.code_verifier,
        }
        try:
            granted = await self._api.exchange(Call("POST", "authen/v2/oauth/token", body=exchange))
            user = await self._api.exchange(Call("GET", "authen/v1/user_info"), granted["access_token"])
        except FeishuRefused as refusal:
            if refusal.code in _BAD_CODE:
                raise BadCode from None
            if refusal.code in _NOT_A_MEMBER:
                raise NotAdmitted("not_a_member", "") from None
            raise
        return str(user["data"]["open_id"])

    async def check(self, redirect_uri: str) -> list[Finding]:
        fix = f"Add {redirect_uri} under Security Settings, Redirect URLs (安全设置, 重定向 URL). Then sign in."
        return [Finding("Feishu sign-in redirect", "untested", "Only signing in can show whether it is listed.", fix)]
