"""The Feishu emulator as tests and the demo hold it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from aiohttp import web

from adapters.emulators.callbacks import Callback
from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Conversation, Json
from adapters.emulators.server import Emulator
from adapters.feishu.emulator import errors, sockets
from adapters.feishu.emulator.access import Access
from adapters.feishu.emulator.arguments import UPLOADS, read_json, read_multipart
from adapters.feishu.emulator.contacts import Contacts
from adapters.feishu.emulator.events import Events
from adapters.feishu.emulator.files import Files
from adapters.feishu.emulator.messages import Messages
from adapters.feishu.emulator.sign_in import SignIn
from adapters.feishu.emulator.tenant import ROOT, Chat, Department, Person, Tenant
from adapters.feishu.emulator.users import FeishuUser

# The first column is a method's name in `calls` and `faults`.
_ROUTES = (
    ("token", "POST", "/open-apis/auth/v3/tenant_access_token/internal"),
    ("bot", "GET", "/open-apis/bot/v3/info"),
    ("endpoint", "POST", "/callback/ws/endpoint"),
    ("send", "POST", "/open-apis/im/v1/messages"),
    ("send", "POST", "/open-apis/im/v1/messages/{message_id}/reply"),
    ("patch", "PATCH", "/open-apis/im/v1/messages/{message_id}"),
    ("put", "PUT", "/open-apis/im/v1/messages/{message_id}"),
    ("image", "POST", "/open-apis/im/v1/images"),
    ("file", "POST", "/open-apis/im/v1/files"),
    ("resource", "GET", "/open-apis/im/v1/messages/{message_id}/resources/{key}"),
    ("chat", "GET", "/open-apis/im/v1/chats/{chat_id}"),
    ("users", "GET", "/open-apis/contact/v3/users/find_by_department"),
    ("user", "GET", "/open-apis/contact/v3/users/{user_id}"),
    ("department", "GET", "/open-apis/contact/v3/departments/{department_id}"),
    ("departments", "GET", "/open-apis/contact/v3/departments/{department_id}/children"),
    ("scopes", "GET", "/open-apis/contact/v3/scopes"),
    ("authorize", "GET", "/open-apis/authen/v1/authorize"),
    ("oauth_token", "POST", "/open-apis/authen/v2/oauth/token"),
    ("user_info", "GET", "/open-apis/authen/v1/user_info"),
)
_FAIL_WITH_200 = ("token", "endpoint", "user_info")
_OK = {"code": 0, "msg": "success"}


class FeishuEmulator(Emulator):
    """One company with one self-built app, served on loopback inside `async with`."""

    _injected_errors = {
        "rate_limited": Refused(errors.TOO_FAST, "injected fault", retry_after=1),
        "busy": Refused(errors.INTERNAL, "injected fault"),
    }

    def __init__(
        self,
        *,
        long_connection: bool = False,
        rate_limits: bool = True,
        retry_delays: Sequence[float] = (0.05, 0.1, 0.2),
    ) -> None:
        self._tenant = tenant = Tenant()
        super().__init__([method for method, _verb, _path in _ROUTES], tenant.ledger, tenant.clock, retry_delays)
        self._access = Access(tenant, rate_limits=rate_limits)
        self._files, self._sign_in = Files(tenant), SignIn(tenant)
        self._sockets = sockets.Sockets(tenant, lambda: self.origin)
        self._events = Events(tenant, self._courier, self._sockets if long_connection else None, self.faults)
        self._users: dict[str, FeishuUser] = {}
        messages, contacts = Messages(tenant, rate_limits=rate_limits), Contacts(tenant)
        # The methods that take a tenant token and answer in `data`.
        self._methods: dict[str, Callable[[Json], Json]] = {
            "send": messages.send,
            "patch": messages.patch,
            "put": messages.put,
            "chat": messages.chat,
            "image": self._files.upload_image,
            "file": self._files.upload_file,
            "user": contacts.user,
            "users": contacts.users,
            "department": contacts.department,
            "departments": contacts.departments,
            "scopes": contacts.scopes,
        }
        self.long_connection = long_connection
        self.app_id, self.app_secret, self.bot_open_id = tenant.app_id, tenant.app_secret, tenant.bot_id
        self.verification_token, self.encrypt_key = self._events.verification_token, self._events.encrypt_key
        # What a client is told about pings and reconnecting. Change it in place.
        self.client_config = self._sockets.client_config
        # Every event and click, listed when Feishu has stopped trying to deliver it.
        self.callbacks = self._events.sent
        # Whoever is at the browser, and the addresses in the app's security settings.
        self.signed_in: FeishuUser | None = None
        self.redirect_uris: list[str] = []

    async def __aexit__(self, *exception: object) -> None:
        self._sockets.drop()
        await super().__aexit__(*exception)

    @property
    def api_url(self) -> str:
        return f"{self.origin}/open-apis/"

    @property
    def env(self) -> dict[str, str]:
        settings = {"APP_ID": self.app_id, "APP_SECRET": self.app_secret, "API_URL": self.api_url}
        if not self.long_connection:
            settings |= {"VERIFICATION_TOKEN": self.verification_token, "ENCRYPT_KEY": self.encrypt_key}
        return {f"ERRAND_FEISHU__{name}": value for name, value in settings.items()}

    @property
    def scopes(self) -> set[str]:
        """The app's scopes. A change holds from the next call."""
        return self._tenant.scopes

    @scopes.setter
    def scopes(self, scopes: Iterable[str]) -> None:
        self._tenant.scopes = set(scopes)

    @property
    def contact_range(self) -> set[str] | None:
        """The ids of the departments and people that the app may read, or None for everyone."""
        return self._tenant.contact_range

    @contact_range.setter
    def contact_range(self, ids: set[str] | None) -> None:
        self._tenant.contact_range = ids

    @property
    def click_frame_type(self) -> str:
        """Clicks have been seen in `event` frames, and the SDK also names `card`."""
        return self._events.click_frame_type

    @click_frame_type.setter
    def click_frame_type(self, frame_type: str) -> None:
        self._events.click_frame_type = frame_type

    @property
    def frame_bytes(self) -> int | None:
        """When set, payloads are cut into parts of this size, which are sent last first."""
        return self._events.frame_bytes

    @frame_bytes.setter
    def frame_bytes(self, size: int | None) -> None:
        self._events.frame_bytes = size

    @property
    def connections(self) -> int:
        return len(self._sockets.links)

    def add_department(self, id: str, name: str, parent: str = ROOT) -> None:  # noqa: A002
        self._check_department(parent)
        if id == ROOT or id in self._tenant.departments:
            raise ValueError(f"The Feishu department {id!r} already exists.")
        self._tenant.departments[id] = Department(id, name, parent)

    def add_user(
        self, open_id: str, name: str, *, email: str = "", manager: str = "", department: str = ROOT
    ) -> FeishuUser:
        """Add a person, who is in every group."""
        self._check_department(department)
        if open_id in self._users or not open_id.startswith("ou_"):
            raise ValueError(f"An open id is new and starts with ou_, unlike {open_id!r}.")
        person = self._tenant.people[open_id] = Person(open_id, name, email, manager, department)
        user = self._users[open_id] = FeishuUser(person, self._tenant, self._events)
        self._tenant.chats[person.chat_id] = Chat(person.chat_id, user, person)
        return user

    def user(self, open_id: str) -> FeishuUser:
        return self._users[open_id]

    def add_group(self, chat_id: str, name: str, *, external: bool = False, has_bot: bool = True) -> Conversation:
        if chat_id in self._tenant.chats or not chat_id.startswith("oc_"):
            raise ValueError(f"A chat id is new and starts with oc_, unlike {chat_id!r}.")
        self._tenant.chats[chat_id] = Chat(chat_id, Conversation(chat_id, name), None, external, has_bot)
        return self.group(chat_id)

    def group(self, chat_id: str) -> Conversation:
        return self._tenant.chats[chat_id].screen

    def expire_tokens(self) -> None:
        self._access.expire_tokens()

    async def send_event(self, event_type: str, event: Json) -> Callback:
        return await self._events.send_event(event_type, event)

    async def verify_url(self) -> Callback:
        return await self._events.verify_url()

    async def until_connected(self, timeout: float = 30) -> None:
        await self._sockets.until_connected(timeout)

    async def drop_connections(self) -> None:
        """Abort each long connection, with no close frame."""
        self._sockets.drop()

    def _check_department(self, department_id: str) -> None:
        if department_id != ROOT and department_id not in self._tenant.departments:
            raise ValueError(f"Add the Feishu department {department_id!r} first.")

    def _routes(self) -> list[web.RouteDef]:
        routes = [web.route(verb, path, partial(self._serve, method)) for method, verb, path in _ROUTES]
        return [*routes, web.get(sockets.PATH, self._sockets.serve)]

    async def _serve(self, method: str, request: web.Request) -> web.Response:
        def perform(arguments: Json) -> web.Response:
            answer = self._perform(method, request.headers, arguments)
            return answer if isinstance(answer, web.Response) else web.json_response(_OK | answer)

        return await self._answer(request, method, read_multipart if method in UPLOADS else read_json, perform)

    def _perform(self, method: str, headers: Mapping[str, str], arguments: Json) -> Json | web.Response:
        authorization = headers.get("Authorization", "")
        match method:
            case "token":
                return self._access.issue_token(arguments)
            case "endpoint":
                return {"data": self._sockets.endpoint(arguments)}
            case "authorize":
                person = self.signed_in.profile if self.signed_in else None
                return self._sign_in.authorize(arguments, person, self.redirect_uris, headers.get("User-Agent", ""))
            case "oauth_token":
                return self._sign_in.token(arguments, authorization)
            case "user_info":
                return {"data": self._sign_in.user_info(authorization)}
        self._access.admit(method, authorization)
        if method == "bot":
            return {"bot": {"open_id": self.bot_open_id, "app_name": self._tenant.bot_name, "activate_status": 2}}
        return self._files.download(arguments) if method == "resource" else {"data": self._methods[method](arguments)}

    def _error_response(self, method: str, refusal: Refused) -> web.Response:
        body = {"code": refusal.code, "msg": refusal.reason}
        if refusal.retry_after:
            return web.json_response(body, status=429, headers={"x-ogw-ratelimit-reset": str(refusal.retry_after)})
        if refusal.code == errors.INTERNAL:
            if method == "endpoint":
                return web.json_response(body | {"code": errors.ENDPOINT_BUSY})
            return web.json_response(body, status=500)
        if method == "authorize":
            return web.Response(status=400, text=str(refusal))
        if method == "oauth_token":
            body = {"code": refusal.code, "error": "invalid_request", "error_description": refusal.reason}
        return web.json_response(body, status=200 if method in _FAIL_WITH_200 else 400)
