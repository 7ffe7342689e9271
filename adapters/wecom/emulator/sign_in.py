"""Web authorisation: the silent redirect inside WeCom, the QR page outside it, and what their codes stand for."""

import re

from aiohttp import web
from yarl import URL

from adapters.emulators.consent import Codes, consent_page
from adapters.emulators.ledger import Refused
from adapters.emulators.limits import MINUTE, Clock
from adapters.emulators.screen import Json
from adapters.wecom.emulator import errors
from adapters.wecom.emulator.arguments import text_field

AUTHORIZE, QR_PAGE, WHO = "connect/oauth2/authorize", "wwlogin/sso/login", "auth/getuserinfo"
USER_AGENT = "Mozilla/5.0 (iPhone) Mobile/15E148 wxwork/4.1.32 MicroMessenger/7.0.1 Language/zh"


class SignIn:
    def __init__(self, corp_id: str, agent_id: int, clock: Clock) -> None:
        # A host, with its port if it has one.
        self.trusted_domain = ""
        # Whoever holds the phone, as the API names them: a `userid`, or an outsider's `openid`.
        self.visitor: Json = {"openid": "oOutsider"}
        self._app = {"appid": corp_id, "agentid": str(agent_id)}
        self._codes: Codes[Json] = Codes(clock, 5 * MINUTE, errors.BAD_CODE)

    def authorize(self, user_agent: str, arguments: Json) -> web.Response:
        if "wxwork" not in user_agent:
            raise Refused(errors.BAD_PARAMETER, "this page opens only inside WeCom")
        back = self._way_back(arguments, {"response_type": "code", "scope": "snsapi_base"})
        return web.Response(status=302, headers={"Location": str(self._with_code(back))})

    def qr_page(self, arguments: Json) -> web.Response:
        back = self._way_back(arguments, {"login_type": "CorpApp"})
        return consent_page(self._with_code(back), back)

    def who(self, arguments: Json) -> Json:
        return self._codes.redeem(text_field(arguments, "code", max_bytes=512, code=errors.BAD_CODE))

    def _with_code(self, back: URL) -> URL:
        return back.update_query(code=self._codes.issue(self.visitor))

    def _way_back(self, arguments: Json, fixed: dict[str, str]) -> URL:
        expected = self._app | fixed
        if unknown := arguments.keys() - {*expected, "redirect_uri", "state"}:
            raise Refused(errors.BAD_PARAMETER, f"there is no parameter {min(unknown)}")
        for name, value in expected.items():
            if arguments.get(name) != value:
                raise Refused(errors.BAD_PARAMETER, f"{name} must be {value}")
        if not re.fullmatch(r"[A-Za-z0-9]{0,128}", state := arguments.get("state", "")):
            raise Refused(errors.BAD_PARAMETER, "state is at most 128 letters and digits")
        back = URL(text_field(arguments, "redirect_uri"))
        if back.raw_authority != self.trusted_domain:
            raise Refused(errors.UNTRUSTED_DOMAIN, "redirect_uri is not on the app's trusted domain, port included")
        return back.update_query(state=state)
