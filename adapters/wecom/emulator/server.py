"""The WeCom emulator as tests and the demo hold it."""

import ssl
import string
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple, Self

from aiohttp import web

from adapters.emulators.callbacks import Callback
from adapters.emulators.ledger import Ledger, Refused
from adapters.emulators.limits import HOUR, MINUTE, Clock
from adapters.emulators.screen import Conversation, Json
from adapters.emulators.server import Emulator, random_text, without_credentials
from adapters.wecom.emulator import app, errors, sign_in, webhook
from adapters.wecom.emulator.access import CallLimit, Tokens
from adapters.wecom.emulator.arguments import read_download, read_json, read_query, read_upload
from adapters.wecom.emulator.bot import downloads, protocol
from adapters.wecom.emulator.bot.smart_bot import SmartBot
from adapters.wecom.emulator.cipher import CallbackCipher
from adapters.wecom.emulator.directory import ROOT, Department, Directory, Profile
from adapters.wecom.emulator.events import Events
from adapters.wecom.emulator.users import WeComUser

_PAGES = (sign_in.AUTHORIZE, sign_in.QR_PAGE)


class Method(NamedTuple):
    read: Callable[[web.Request], Awaitable[Json]]
    perform: Callable[[Json], Json | web.Response]
    needs_token: bool


class WeComEmulator(Emulator):
    """One company with an app, a smart bot and any group webhooks, served on loopback inside `async with`."""

    _injected_errors = {
        "rate_limited": Refused(errors.RATE_LIMITED, "injected fault"),
        "busy": Refused(errors.BUSY, "injected fault"),
    }

    def __init__(
        self,
        *,
        rate_limits: bool = True,
        retry_delays: Sequence[float] = (0.05, 0.1),
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        """With `ssl_context` the bot's socket is wss://. Everything else stays plain HTTP."""
        clock, ledger = Clock(), Ledger()
        self._tokens = Tokens(clock)
        self._directory = directory = Directory()
        self._app = app.App(directory, clock, ledger, rate_limits=rate_limits)
        self._webhooks = webhook.Webhooks(clock, ledger, rate_limits=rate_limits)
        self._call_limit = CallLimit(clock, {MINUTE: 10_000, HOUR: 150_000}, enforced=rate_limits)
        self.sign_in = sign_in.SignIn(self._tokens.corp_id, self._app.agent_id, clock)
        self._methods = {
            "gettoken": Method(read_query, self._tokens.issue, needs_token=False),
            app.SEND: Method(read_json, self._app.send, needs_token=True),
            app.UPDATE_CARD: Method(read_json, self._app.update_card, needs_token=True),
            app.UPLOAD: Method(read_upload, self._app.media.upload, needs_token=True),
            app.DOWNLOAD: Method(read_download, self._app.media.download, needs_token=True),
            "agent/get": Method(read_query, self._describe_app, needs_token=True),
            sign_in.WHO: Method(read_query, self.sign_in.who, needs_token=True),
            "user/get": Method(read_query, directory.get_user, needs_token=True),
            "user/simplelist": Method(read_query, directory.list_users, needs_token=True),
            "tag/get": Method(read_query, directory.get_tag, needs_token=True),
            "department/get": Method(read_query, directory.get_department, needs_token=True),
            "department/simplelist": Method(read_query, directory.list_departments, needs_token=True),
            "batch/openuserid_to_userid": Method(read_json, directory.convert_open_userids, needs_token=True),
            webhook.SEND: Method(read_json, self._webhooks.send, needs_token=False),
            webhook.UPLOAD: Method(read_upload, self._webhooks.upload, needs_token=False),
        }
        super().__init__([*self._methods, *protocol.COMMANDS, downloads.METHOD, *_PAGES], ledger, clock, retry_delays)
        self.bot = SmartBot(self, directory, ledger, rate_limits=rate_limits)
        self._ssl_context = ssl_context
        self.corp_id = self._tokens.corp_id
        self.agent_id = self._app.agent_id
        self.secret = self._tokens.secret
        self.token = random_text(24, string.ascii_letters + string.digits)
        self.aes_key = random_text(43, string.ascii_letters + string.digits)
        self.ip_is_trusted = True
        cipher = CallbackCipher(self.token, self.aes_key, self.corp_id)
        self._events = Events(self.corp_id, self._app, cipher, self._courier, ledger, self.faults)
        self._users: dict[str, WeComUser] = {}

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        await self.bot.start(self._ssl_context)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.bot.stop()
        await super().__aexit__(*exception)

    @property
    def api_url(self) -> str:
        return f"{self.origin}/cgi-bin/"

    @property
    def env(self) -> dict[str, str]:
        return {
            "ERRAND_WECOM__CORP_ID": self.corp_id,
            "ERRAND_WECOM__AGENT_ID": str(self.agent_id),
            "ERRAND_WECOM__SECRET": self.secret,
            "ERRAND_WECOM__TOKEN": self.token,
            "ERRAND_WECOM__AES_KEY": self.aes_key,
            "ERRAND_WECOM__API_URL": self.api_url,
        }

    @property
    def sign_in_env(self) -> dict[str, str]:
        """The further settings that turn signing in on."""
        return {
            "ERRAND_WECOM__SIGN_IN": "true",
            "ERRAND_WECOM__AUTHORIZE_URL": f"{self.origin}/{sign_in.AUTHORIZE}",
            "ERRAND_WECOM__QR_URL": f"{self.origin}/{sign_in.QR_PAGE}",
        }

    def add_user(
        self,
        userid: str,
        name: str,
        *,
        departments: Sequence[int] = (ROOT,),
        leader: str | None = None,
        status: int = 1,
        position: str = "",
        email: str | None = None,
        visible: bool = True,
    ) -> WeComUser:
        if userid.lower() in self._users:
            raise ValueError(f"The WeCom member {userid!r} already exists; userids ignore case.")
        profile = Profile(userid, name, list(departments), leader, status, position, email, visible)
        self._directory.profiles[userid.lower()] = profile
        user = WeComUser(profile, self._app.tasks, self._app.media, self._events)
        self._users[userid.lower()] = self._app.members[userid.lower()] = user
        return user

    def user(self, userid: str) -> WeComUser:
        return self._users[userid.lower()]

    def move_to_plug_in(self, userid: str) -> None:
        self._app.plug_in_readers.add(userid.lower())

    def add_department(
        self, department_id: int, name: str, parentid: int = ROOT, leaders: Sequence[str] = (), *, visible: bool = True
    ) -> Department:
        return self._directory.add_department(Department(department_id, name, parentid, list(leaders), visible))

    def department(self, department_id: int) -> Department:
        return self._directory.departments[department_id]

    def add_group(self, key: str, name: str) -> Conversation:
        return self._webhooks.add(key, name)

    def group(self, key: str) -> Conversation:
        return self._webhooks.groups[key]

    def expire_tokens(self) -> None:
        self._tokens.expire_all()

    async def send_event(self, fields: Json, *, signed: bool = True) -> Callback:
        """Send any callback. ToUserName, CreateTime and AgentID are filled in; `signed=False` signs it wrongly."""
        return await self._events.send(fields, signed=signed)

    async def verify_url(self) -> bool:
        return await self._events.verify_url()

    def _routes(self) -> list[web.RouteDef]:
        return [
            web.route("*", "/cgi-bin/{method:.+}", self._serve_api),
            web.get(downloads.PATH, self._serve_download),
            web.get(f"/{sign_in.AUTHORIZE}", self._serve_authorize),
            web.get(f"/{sign_in.QR_PAGE}", self._serve_qr_page),
        ]

    def _describe_app(self, arguments: Json) -> Json:
        return self._app.describe(arguments) | {"redirect_domain": self.sign_in.trusted_domain}

    async def _serve_authorize(self, request: web.Request) -> web.Response:
        authorize = partial(self.sign_in.authorize, request.headers.get("User-Agent", ""))
        return await self._answer(request, sign_in.AUTHORIZE, read_query, authorize)

    async def _serve_qr_page(self, request: web.Request) -> web.Response:
        return await self._answer(request, sign_in.QR_PAGE, read_query, self.sign_in.qr_page)

    async def _serve_download(self, request: web.Request) -> web.Response:
        return await self._answer(request, downloads.METHOD, read_query, self.bot.downloads.serve)

    async def _serve_api(self, request: web.Request) -> web.Response:
        name = request.match_info["method"]
        method = self._methods.get(name, Method(read_query, _not_emulated, needs_token=False))

        def perform(arguments: Json) -> web.Response:
            if method.needs_token:
                self._admit(name, arguments.get("access_token"))
                arguments = without_credentials(arguments)
            result = method.perform(arguments)
            if isinstance(result, web.Response):
                return result
            return web.json_response({"errcode": 0, "errmsg": "ok", **result})

        return await self._answer(request, name, method.read, perform)

    def _admit(self, method: str, token: str | None) -> None:
        self._tokens.check(token)
        if not self.ip_is_trusted:
            raise Refused(errors.UNTRUSTED_IP, "the caller's address is not among the app's trusted IPs")
        self._call_limit.count(method)

    def _error_response(self, method: str, refusal: Refused) -> web.Response:
        if method == downloads.METHOD:
            return downloads.error_response(refusal)
        if method in _PAGES:
            return web.Response(status=400, text=refusal.reason)
        return web.json_response({"errcode": refusal.code, "errmsg": refusal.reason})


def _not_emulated(arguments: Json) -> Json:
    raise Refused(errors.API_FORBIDDEN, "the emulator has no such method")
