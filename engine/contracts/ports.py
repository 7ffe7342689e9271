"""The Protocols of what is handed to the engine, and of what it hands out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Protocol

from config.agents import Registration
from config.people import Person
from config.settings import Group
from config.text import Text
from config.tools.base import ToolSpec
from engine.contracts.delivery import Attachment, Delivery, DeliveryFailed, DeliveryStatus, Home, Message, ReplyLost
from engine.contracts.envelope import Passage
from engine.contracts.form import Form, Option
from engine.contracts.health import CallSample, Window
from engine.contracts.plan import Plan
from engine.contracts.request import Arrival, Click, RemoteFile, Request
from engine.contracts.result import Call, Result
from engine.contracts.selection import Need, Selection

# What a channel needs to find a message again, such as its id.
Receipt = dict[str, str]


class Clock(Protocol):
    def now(self) -> datetime: ...


@dataclass(frozen=True)
class OutboundMessage:
    """One part of a delivery, addressed on one channel."""

    # The same for every attempt at this part.
    id: str
    address: str
    message: Message
    unique: bool = False
    # True after an attempt that may have arrived. The channel must not double it.
    maybe_sent: bool = False
    # Seconds since the first attempt began.
    age: float = 0


class FileUnavailable(Exception):
    """A file could not be fetched. The text tells the operator why."""


class FileTooLarge(FileUnavailable):
    """It is larger than MAX_FILE_BYTES."""


class Outage(DeliveryFailed):
    """A refusal that is no fault of this message or its recipient. A server waits for an operator to mend it."""


class GatewayFailed(ReplyLost):
    """An error page came instead of the platform's answer. Where nobody can tell what arrived, it is sent again."""


class NothingToChange(Exception):
    """The card can no longer be changed, and its outcome is not worth a message of its own."""


class Channel(Protocol):
    """A messenger. `send` and `update` raise only the errors above, and those of `engine.contracts.delivery`."""

    name: str
    # Whether a sent message can be rewritten at any time, and whether a card's form can be opened.
    edits_messages: bool
    opens_forms: bool
    # True if it has no forms of its own, and shows a card's link to the page instead.
    links_to_forms: bool
    # Whether a card can be closed once, though nothing else can be changed.
    closes_cards: bool
    # True if some people's clients show no cards, and the platform does not say whose.
    may_hide_cards: bool
    # False if no click can come back from it.
    shows_buttons: bool
    # True if only the leading worker is connected to it.
    is_the_leaders: bool
    # How long a card takes clicks and changes, if not for ever. One that is still open is issued again in time.
    cards_last: timedelta | None

    @property
    def is_up(self) -> bool:
        """False while it is known not to work, so that another channel is tried first."""

    def identify(self, account: str) -> Person | None: ...

    async def admits(self, account: str) -> bool:
        """False for a guest, an outsider or a deactivated account. Raises TryLater if the platform cannot say."""

    async def has_outsiders(self, address: str) -> bool:
        """Whether the platform says that people outside the company read there. Raises if it cannot be asked."""

    async def fetch(self, file: RemoteFile) -> tuple[str, bytes]:
        """Its name and content. Raises FileUnavailable."""

    def address_of(self, name: str, recipient: Person | Group) -> str | None:
        """Where this channel reaches the person or group called `name`, if it does."""

    def split(self, message: Message) -> Sequence[Message]:
        """The parts, each one post within the platform's limits. A card's buttons are in the last."""

    async def send(self, outbound: OutboundMessage) -> Receipt: ...

    async def update(self, outbound: OutboundMessage, receipt: Receipt, token: str | None) -> Receipt:
        """Replace what `send` posted, taking a closed card's buttons away, or else post the message anew."""

    async def show_home(self, account: str, home: Home) -> None: ...


class NotStored(Exception):
    """The database did not take the event in time, so the platform must not be acknowledged."""


class FormRefused(Exception):
    """This person cannot have that form, or no longer. The text tells them why, in their language."""


class Forms(Protocol):
    """None of these changes anything, and each raises FormRefused. The click says who asks, and for which card."""

    async def open(self, click: Click) -> Form:
        """For an action that `opens_form`, or that of a form. Its fields hold the click's values, if it has any."""

    async def check(self, click: Click) -> dict[str, str]:
        """What is wrong with a form that is about to be handed in, by field. Under "" is what concerns several.

        A list's cell is named with the position of its row, as in `items.0.quantity`.
        """

    async def search(self, click: Click, field: str, words: str) -> list[Option]:
        """A list's column is named `list.column`."""

    async def shown(self, click: Click, receipt: Receipt) -> Message | None:
        """The card as it stands in the sender's own chat, unless it has moved on from the post with this receipt.

        It is for a channel that must draw the card again in its answer to a click. It refuses nobody.
        """


class Inbox(Protocol):
    @property
    def forms(self) -> Forms: ...

    async def accept(self, event: Arrival) -> None:
        """Return once the event is stored, or raise NotStored. A repeated id is dropped."""

    def note(self, channel: str, kind: str, outcome: str) -> None:
        """Record a callback that brought no event."""


class Commands(Protocol):
    async def __call__(self, request: Request, person: Person, now: datetime) -> Plan | Text | None:
        """The plan that a message asks for, or a reply to it. None if it is no command of these."""


class Outbox(Protocol):
    async def deliver(self, call: Call, delivery: Delivery) -> tuple[DeliveryStatus, str]:
        """Store the delivery once, and wait for its final status and the reason for it."""


class Tool(Protocol):
    @property
    def spec(self) -> ToolSpec: ...

    async def __call__(self, call: Call) -> object:
        """The result's data. Raises ToolFailure."""


class Catalog(Protocol):
    def describe(self, name: str) -> ToolSpec | None: ...

    def usable(self, scopes: Collection[str]) -> list[ToolSpec]:
        """Those within these scopes that are on."""


class Finder(Protocol):
    def select(
        self,
        need: Need,
        args: Mapping[str, Any],
        scopes: Collection[str],
        *,
        writes: bool,
        to_come: Collection[str] = (),
    ) -> Selection: ...


class CallLog(Protocol):
    def note(self, passage: Passage) -> None: ...


@dataclass(frozen=True)
class Presence:
    name: str
    registration: Registration
    seen_at: datetime
    # Its latest word on each call that it is working on, by `msg_id`.
    progress: Mapping[str, str]


class AgentBook(Protocol):
    async def register(self, name: str, written: bytes, now: datetime) -> None: ...

    async def beat(self, name: str, progress: Mapping[str, str], now: datetime) -> None: ...

    async def all(self) -> list[Presence]: ...


class AnswerBook(Protocol):
    async def claim(self, msg_id: str, asked: str, owner: str, now: datetime) -> Result | None: ...

    async def forget(self, msg_id: str) -> None: ...

    async def keep(self, msg_id: str, owner: str, result: Result) -> None: ...


class CallSamples(Protocol):
    def recent(self) -> list[CallSample]: ...

    def last(self, tool: str, count: int) -> list[CallSample]: ...


class Health(Protocol):
    @property
    def clock(self) -> Clock: ...

    @property
    def samples(self) -> CallSamples: ...

    def window(self, tool: str) -> Window: ...


class Artifacts(Protocol):
    async def save(self, ref: str, name: str, content: bytes, owner: str | None = None) -> Attachment:
        """With an owner, the file is encrypted under that principal's key."""

    async def read(self, attachment: Attachment) -> bytes: ...
