"""One company with one app: its people, chats and messages."""

import hashlib
import secrets
from dataclasses import dataclass, field

from adapters.emulators.ledger import Ledger, Refused
from adapters.emulators.limits import DAY, Clock
from adapters.emulators.screen import Conversation, Json, Shown, ShownFile
from adapters.feishu.emulator import errors

ROOT = "0"
CARD_SECONDS = 14 * DAY
PRIVATE_MESSAGES = "im:message.p2p_msg:readonly"
GROUP_MENTIONS = "im:message.group_at_msg:readonly"
GROUP_MESSAGES = "im:message.group_msg"
_CHAT_SCOPES = ("im:message:send_as_bot", "im:message:readonly", "im:resource", "im:chat:readonly")
_CONTACT_SCOPES = (
    "contact.base",
    "department.base",
    "department.organize",
    "user.base",
    "user.department",
    "user.employee",
    "user.email",
)


def contact_scope(name: str) -> str:
    return f"contact:{name}:readonly"


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(16)


def derived_id(prefix: str, source: str) -> str:
    return prefix + hashlib.sha256(f"{prefix}{source}".encode()).hexdigest()[:32]


@dataclass
class Person:
    open_id: str
    name: str
    email: str
    manager: str
    department: str
    is_resigned: bool = False
    is_frozen: bool = False

    @property
    def ids(self) -> dict[str, str]:
        union_id, user_id = derived_id("on_", self.open_id), derived_id("", self.open_id)[:8]
        return {"open_id": self.open_id, "union_id": union_id, "user_id": user_id}

    @property
    def chat_id(self) -> str:
        return derived_id("oc_", self.open_id)


@dataclass
class Department:
    id: str
    name: str
    parent: str


@dataclass
class Chat:
    id: str
    screen: Conversation
    # None in a group.
    person: Person | None = None
    is_external: bool = False
    has_bot: bool = True


@dataclass
class Message:
    id: str
    chat: Chat
    kind: str
    content: Json
    sent_at: float
    # None if a person wrote it.
    shown: Shown | None = None
    resources: dict[str, ShownFile] = field(default_factory=dict)
    edits: int = 0
    # For each unanswered click, the versions of the card that were patched over since it was made.
    open_clicks: dict[object, list[Json]] = field(default_factory=dict)


class Tenant:
    def __init__(self) -> None:
        self.ledger, self.clock = Ledger(), Clock()
        self.key, self.app_id, self.app_secret = secrets.token_hex(8), f"cli_{secrets.token_hex(8)}", new_id("")
        self.bot_id, self.bot_name = new_id("ou_"), "Errand"
        self.scopes = {PRIVATE_MESSAGES, GROUP_MENTIONS, *_CHAT_SCOPES, *map(contact_scope, _CONTACT_SCOPES)}
        self.contact_range: set[str] | None = None
        self.people: dict[str, Person] = {}
        self.departments: dict[str, Department] = {}
        self.chats: dict[str, Chat] = {}
        self.messages: dict[str, Message] = {}
        self.uploads: dict[str, ShownFile] = {}

    def ids_of(self, person: Person) -> dict[str, str]:
        has_user_id = contact_scope("user.employee_id") in self.scopes
        return {kind: value for kind, value in person.ids.items() if kind != "user_id" or has_user_id}

    def find_person(self, kind: str, value: str, code: int) -> Person:
        """`code` is the error for an id that is nobody's."""
        if kind == "open_id" and value.startswith("ou_"):
            if value not in self.people:
                raise Refused(errors.ANOTHER_APPS_ID, f"open_id cross app: {value}")
            return self.people[value]
        if kind == "user_id" and contact_scope("user.employee_id") not in self.scopes:
            raise Refused(errors.NO_SCOPE, f"a user_id needs the scope {contact_scope('user.employee_id')}")
        for person in self.people.values():
            if value == (person.ids | {"email": person.email})[kind]:
                return person
        raise Refused(code, f"{value!r} is not a valid {kind}")

    def find_message(self, message_id: str) -> Message:
        if message_id not in self.messages:
            raise Refused(errors.DELETED, f"there is no message {message_id}")
        return self.messages[message_id]

    def is_too_old(self, card: Message) -> bool:
        return self.clock.now() - card.sent_at > CARD_SECONDS
