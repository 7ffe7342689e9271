"""The Slack emulator as tests and the demo hold it."""

import secrets
from collections.abc import Iterable, Sequence

from aiohttp import web

from adapters.emulators.callbacks import Callback
from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Conversation, Json
from adapters.emulators.server import Emulator
from adapters.slack.emulator import sign_in
from adapters.slack.emulator.access import APP_TOKEN_SCOPE, Access, MissingScope
from adapters.slack.emulator.api import OPEN_SOCKET, WebApi
from adapters.slack.emulator.arguments import read_arguments
from adapters.slack.emulator.events import DEADLINE_SECONDS, EVENT_RETRIES, Events
from adapters.slack.emulator.files import DOWNLOAD, Downloads, Uploads
from adapters.slack.emulator.rendering import first_link
from adapters.slack.emulator.signed import SignedRequests
from adapters.slack.emulator.sockets import Sockets
from adapters.slack.emulator.users import SlackUser
from adapters.slack.emulator.workspace import Channel, Message, Profile, Workspace

# The second step of an upload is not a Web API method. This is its name in calls and faults.
UPLOAD_BYTES = "upload"
TRANSFER_STATUSES: dict[str | int, int] = {"service_unavailable": 503, "file_not_found": 404}


class SlackEmulator(Emulator):
    """One workspace with one app, served on loopback inside `async with`."""

    _injected_errors = {
        "rate_limited": Refused("ratelimited", "injected fault", retry_after=1),
        "busy": Refused("service_unavailable", "injected fault"),
    }

    def __init__(
        self,
        *,
        socket_mode: bool = False,
        rate_limits: bool = True,
        retry_delays: Sequence[float] = (0.05, 0.1, 0.2),
        file_processing_seconds: float = 0.1,
    ) -> None:
        self._workspace = workspace = Workspace()
        self._access = access = Access()
        self._uploads = Uploads(workspace, lambda: self.origin, file_processing_seconds)
        self._downloads = Downloads(workspace, access)
        self._sockets = Sockets(workspace, lambda: self.origin, enabled=socket_mode)
        self._api = WebApi(workspace, access, self._uploads, self._sockets, rate_limits=rate_limits)
        self.sign_in = sign_in.SignIn(workspace, lambda: self.origin)
        self._pages = {
            sign_in.DISCOVERY: self.sign_in.discovery,
            sign_in.KEYS: self.sign_in.keys,
            sign_in.AUTHORIZE: self.sign_in.authorize,
        }
        methods = [*self._api.methods, *self._pages, sign_in.TOKEN, UPLOAD_BYTES, DOWNLOAD]
        super().__init__(methods, workspace.ledger, workspace.clock, retry_delays)
        self.socket_mode = socket_mode
        self.team_id = workspace.team_id
        self.bot_user_id = workspace.bot_user_id
        self.bot_token = access.bot_token
        self.app_token = access.app_token
        self.signing_secret = secrets.token_hex(16)
        self._signed = SignedRequests(self._courier, self.signing_secret)
        self._events = Events(workspace, self._courier, self._sockets if socket_mode else self._signed, self.faults)
        # Every event and interaction, listed when Slack has stopped trying to deliver it.
        self.callbacks = self._events.sent
        workspace.on_post = self._preview_link
        self._users: dict[str, SlackUser] = {}

    async def __aexit__(self, *exception: object) -> None:
        self._workspace.on_post = lambda _: None
        self._sockets.drop()
        await super().__aexit__(*exception)

    @property
    def api_url(self) -> str:
        return f"{self.origin}/api/"

    @property
    def env(self) -> dict[str, str]:
        settings = {"ERRAND_SLACK__BOT_TOKEN": self.bot_token, "ERRAND_SLACK__API_URL": self.api_url}
        if self.socket_mode:
            return settings | {"ERRAND_SLACK__APP_TOKEN": self.app_token}
        return settings | {"ERRAND_SLACK__SIGNING_SECRET": self.signing_secret}

    @property
    def sign_in_env(self) -> dict[str, str]:
        """The further settings that turn signing in on."""
        return {
            "ERRAND_SLACK__CLIENT_ID": self.sign_in.client_id,
            "ERRAND_SLACK__CLIENT_SECRET": self.sign_in.client_secret,
            "ERRAND_SLACK__ISSUER": self.origin,
        }

    @property
    def scopes(self) -> set[str]:
        """The bot token's scopes. A change holds from the next call."""
        return self._access.scopes

    @scopes.setter
    def scopes(self, scopes: Iterable[str]) -> None:
        self._access.scopes = set(scopes)

    @property
    def sockets(self) -> int:
        return self._sockets.count

    def add_user(
        self,
        id: str,  # noqa: A002
        name: str,
        *,
        team_id: str | None = None,
        email: str | None = None,
        guest: bool = False,
        deleted: bool = False,
        bot: bool = False,
        tz: str = "UTC",
        locale: str = "en-US",
    ) -> SlackUser:
        """Add a person, who is in every channel. Another `team_id` makes them a Slack Connect outsider."""
        if id in self._users:
            raise ValueError(f"The Slack user {id!r} already exists.")
        profile = Profile(name, team_id or self.team_id, email, guest, deleted, bot, tz, locale)
        self._users[id] = SlackUser(id, profile, self._workspace, self._events, self._uploads)
        return self._users[id]

    def user(self, id: str) -> SlackUser:  # noqa: A002
        return self._users[id]

    def add_channel(
        self,
        id: str,  # noqa: A002
        name: str,
        *,
        bot_is_member: bool = True,
        is_private: bool = False,
        is_ext_shared: bool = False,
        is_archived: bool = False,
    ) -> Conversation:
        if id in self._workspace.channels:
            raise ValueError(f"The Slack channel {id!r} already exists.")
        self._workspace.channels[id] = Channel(
            id,
            Conversation(id, name),
            bot_is_member,
            is_private=is_private,
            is_ext_shared=is_ext_shared,
            is_archived=is_archived,
        )
        return self.channel(id)

    def channel(self, id: str) -> Conversation:  # noqa: A002
        return self._workspace.channels[id].screen

    def channel_settings(self, id: str) -> Channel:  # noqa: A002
        """Set `bot_is_member`, `is_private`, `is_ext_shared` or `is_archived` on this to change the channel."""
        return self._workspace.channels[id]

    async def send_event(
        self, event: Json, *, signed: bool = True, age_seconds: int = 0, envelope: Json | None = None
    ) -> Callback:
        """Send any event.

        `signed=False` signs with a wrong secret, `age_seconds` backdates the signature, and `envelope`
        overrides outer fields such as event_id and team_id.
        """
        if signed and not age_seconds:
            return await self._events.send_event(event, envelope=envelope)
        forger = self._over_http().forged(signed=signed, age_seconds=age_seconds)
        # A forged request does not come from Slack, so nothing retries it.
        retries = EVENT_RETRIES if signed else 0
        return await self._events.send_event(event, envelope=envelope, through=forger, retries=retries)

    async def verify_url(self) -> bool:
        return await self._over_http().verify_url(DEADLINE_SECONDS)

    async def until_connected(self, timeout: float = 30) -> None:
        """Wait for a socket that is neither muted nor told to refresh."""
        await self._sockets.until_connected(timeout)

    async def refresh_sockets(self, reason: str = "refresh_requested") -> None:
        """Send each socket a disconnect frame, and close it 10 s later (at once for "link_disabled")."""
        await self._sockets.refresh(reason)

    async def drop_sockets(self) -> None:
        """Abort each socket, with no close frame."""
        self._sockets.drop()

    def mute_sockets(self) -> None:
        """The sockets open now stay open, but carry nothing: no events, pongs or answers to a close."""
        self._sockets.mute()

    def lose_acks(self, times: int = 1) -> None:
        """Miss the bot's next acknowledgements. An event is then sent again; a click is not."""
        self._events.acks_to_lose += times

    def revoke_tokens(self) -> None:
        """Refuse both tokens. Open sockets stay open, but no new one can be had."""
        self._access.revoked = True
        self._sockets.void_urls()

    def restore_tokens(self) -> None:
        self._access.revoked = False

    def break_downloads(self, broken: bool = True) -> None:
        """Answer every download with the login page."""
        self._downloads.broken = broken

    def _preview_link(self, message: Message) -> None:
        if url := first_link(message):
            self.spawn(self._events.send_preview(message, url, lambda: self.socket_mode or bool(self.callback_url)))

    def _over_http(self) -> SignedRequests:
        if self.socket_mode:
            raise RuntimeError("In Socket Mode nothing is signed, and nothing arrives over HTTP.")
        return self._signed

    def _routes(self) -> list[web.RouteDef]:
        return [
            web.route("*", "/api/{method}", self._serve_api),
            web.post("/upload/v1/{file}", self._serve_upload),
            web.get("/files-pri/{file}", self._serve_download),
            web.get("/files-pri/{file}/download/{name}", self._serve_download),
            web.get("/link/", self._sockets.serve),
            *(web.get(f"/{page}", self._serve_page) for page in self._pages),
        ]

    async def _serve_page(self, request: web.Request) -> web.Response:
        page = request.path.removeprefix("/")
        return await self._answer(request, page, read_arguments, self._pages[page])

    async def _serve_api(self, request: web.Request) -> web.Response:
        method = request.match_info["method"]

        def perform(arguments: Json) -> web.Response:
            if method == sign_in.TOKEN:
                return web.json_response(self.sign_in.token(arguments))
            return web.json_response(self._api.call(method, arguments))

        response = await self._answer(request, method, read_arguments, perform)
        response.headers["x-oauth-scopes"] = APP_TOKEN_SCOPE if method == OPEN_SOCKET else self._access.granted
        return response

    async def _serve_download(self, request: web.Request) -> web.Response:
        return await self._answer(request, DOWNLOAD, self._downloads.read, self._downloads.perform)

    async def _serve_upload(self, request: web.Request) -> web.Response:
        async def read(request: web.Request) -> Json:
            return {"file": request.match_info["file"], "data": await request.read()}

        def perform(arguments: Json) -> web.Response:
            self._uploads.receive(arguments["file"], arguments["data"])
            return web.Response(text=f"OK - {len(arguments['data'])}")

        return await self._answer(request, UPLOAD_BYTES, read, perform)

    def _error_response(self, method: str, refusal: Refused) -> web.Response:
        body = {"ok": False, "error": refusal.code, "response_metadata": {"messages": [f"[ERROR] {refusal.reason}"]}}
        if refusal.retry_after:
            return web.json_response(body, status=429, headers={"Retry-After": str(refusal.retry_after)})
        if method in (UPLOAD_BYTES, DOWNLOAD, *self._pages):
            return web.Response(status=TRANSFER_STATUSES.get(refusal.code, 400), text=refusal.reason)
        if isinstance(refusal, MissingScope):
            body |= {"needed": refusal.needed, "provided": self._access.granted}
        return web.json_response(body)
