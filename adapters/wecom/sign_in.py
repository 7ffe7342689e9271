"""Signing in to the console: without a prompt inside WeCom, and by its QR page in any other browser."""

from urllib.parse import urlencode, urlsplit

from aiohttp import web

from adapters.findings import Finding, Verdict, verdict_of
from adapters.sign_in import Attempt, BadCode, IdentityProvider, NotAdmitted
from adapters.wecom.api import BAD_CODE, DISABLED, LEFT, UNSEEN_MEMBER, WeComApi, WeComRefused
from engine.i18n import _

_MAX_CODE_BYTES = 512


class WeComSignIn(IdentityProvider):
    name, title = "wecom", _("WeCom")

    def __init__(self, api: WeComApi) -> None:
        self._api = api

    def is_own_browser(self, user_agent: str) -> bool:
        # WeChat's own browser says MicroMessenger too, but not this.
        return "wxwork/" in user_agent.lower()

    async def authorization_url(self, attempt: Attempt) -> str:
        settings = self._api.settings
        if not self.is_own_browser(attempt.user_agent):
            app = {"login_type": "CorpApp", "appid": settings.corp_id, "agentid": settings.agent_id}
            return (
                f"{settings.qr_url}?{urlencode(app | {'redirect_uri': attempt.redirect_uri, 'state': attempt.state})}"
            )
        # In the documented order, and with every character of the address escaped.
        query = {
            "appid": settings.corp_id,
            "redirect_uri": attempt.redirect_uri,
            "response_type": "code",
            "scope": "snsapi_base",
            "state": attempt.state,
            "agentid": settings.agent_id,
        }
        return f"{settings.authorize_url}?{urlencode(query)}#wechat_redirect"

    async def account_of(self, code: str, attempt: Attempt) -> str:
        if len(code.encode()) > _MAX_CODE_BYTES:
            raise BadCode
        try:
            answer = await self._api.call_as_app("auth/getuserinfo", None, posts=False, code=code)
        except WeComRefused as refusal:
            if refusal.code in BAD_CODE:
                raise BadCode from None
            raise
        # An outsider is no error, and has only an openid. A linked company's member is CorpId/userid.
        userid = str(answer.get("userid") or answer.get("UserId") or "")
        if not userid or "/" in userid:
            raise NotAdmitted("outsider", userid or str(answer.get("openid", "")))
        if not await self._may_use_the_app(userid):
            raise NotAdmitted("not_a_member", userid)
        return userid

    async def _may_use_the_app(self, userid: str) -> bool:
        """WeCom names a member even outside the app's visible range."""
        try:
            member = await self._api.call_as_app("user/get", None, posts=False, userid=userid)
        except WeComRefused as refusal:
            if refusal.code in UNSEEN_MEMBER:
                return False
            raise
        return member.get("status") not in (DISABLED, LEFT)

    async def check(self, redirect_uri: str) -> list[Finding]:
        host = urlsplit(redirect_uri).netloc
        fix = f"Under 企业微信授权登录 on the app's page, give {host} as the callback domain (授权回调域). Then scan."
        return [
            (await verdict_of(self._trusted_domain(host))).on("WeCom sign-in redirect"),
            Finding("WeCom sign-in QR page", "untested", "Only scanning it can show whether it is turned on.", fix),
        ]

    async def _trusted_domain(self, host: str) -> Verdict:
        app = await self._api.call_as_app("agent/get", None, posts=False, agentid=str(self._api.settings.agent_id))
        trusted = str(app.get("redirect_domain") or "")
        if trusted.lower() == host:
            return Verdict("ok", f"{host} is the app's trusted domain.")
        fix = f"Under 网页授权及JS-SDK on the app's page, set the trusted domain (可信域名) to exactly {host}."
        return Verdict("failed", f"People come back to {host}, but the app trusts {trusted or 'no domain'}.", fix)


def proof_of_domain(file: str) -> web.RouteDef:
    """Only this one file: answering for any name would let any company claim the domain."""

    async def serve(request: web.Request) -> web.Response:
        return web.Response(text=file.removeprefix("WW_verify_").removesuffix(".txt"))

    return web.get(f"/{file}", serve)
