"""What adapters and their channels build on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING

from adapters.connection import Connection
from adapters.findings import Checkup
from adapters.sign_in import IdentityProvider
from config.people import Directory, Person
from config.settings import Group, Settings
from config.workspace import Workspace
from engine.contracts.delivery import Home, Message
from engine.contracts.members import MemberSource
from engine.contracts.ports import Artifacts, Channel, FileUnavailable, Inbox, OutboundMessage, Receipt
from engine.contracts.request import RemoteFile
from engine.local_tier import LocalTier

if TYPE_CHECKING:
    from aiohttp import ClientSession, web

Listener = Callable[[Inbox], Coroutine[None, None, None]]


@dataclass
class Wiring:
    """What the adapters give the server."""

    # In order of preference.
    channels: list[Channel] = field(default_factory=list)
    # Tried after every messenger's `channels`.
    fallback_channels: list[Channel] = field(default_factory=list)
    connections: list[Connection] = field(default_factory=list)
    # Only a post shows how these are, so they are named only while they have a problem.
    without_heartbeat: list[Connection] = field(default_factory=list)
    endpoints: list[Callable[[Inbox], list["web.RouteDef"]]] = field(default_factory=list)
    # Each runs for as long as the server does.
    listeners: list[Listener] = field(default_factory=list)
    # Only the leading worker runs these, and has these connections.
    leaders_listeners: list[Listener] = field(default_factory=list)
    leaders_connections: list[Connection] = field(default_factory=list)
    # The ways to sign in to the console, besides its link.
    identity_providers: list[IdentityProvider] = field(default_factory=list)


class Adapter(ABC):
    """One messenger at run time. It is made even without credentials, and connects to nothing until it is used."""

    @abstractmethod
    def __init__(self, settings: Settings, session: "ClientSession", shared: LocalTier | None) -> None:
        """`session` goes through the messenger's proxy. `shared` is what the workers have in common."""

    @abstractmethod
    def wire(self, wiring: Wiring, directory: Directory, artifacts: Artifacts, *, exclusive: bool) -> None:
        """Add whatever the settings turn on. `exclusive` allows a connection that only one program can hold."""

    @abstractmethod
    async def check(self, workspace: Workspace, people: Sequence[Person], *, exclusive: bool) -> Checkup:
        """For `errand doctor`: try the credentials, the groups and these people, and post nothing."""

    def members(self) -> MemberSource | None:
        """For `errand people sync`, if the settings allow it."""
        return None

    def identity_provider(self) -> IdentityProvider | None:
        """For signing in to the console, if the settings turn that on."""
        return None


class BaseChannel:
    """A subclass adds `name`, `address_of`, `split`, `send` and `update`: see `engine.contracts.ports.Channel`."""

    edits_messages = False
    opens_forms = False
    links_to_forms = False
    closes_cards = False
    may_hide_cards = False
    shows_buttons = True
    is_the_leaders = False
    cards_last: timedelta | None = None
    connection: Connection | None = None

    @property
    def is_up(self) -> bool:
        return self.connection is None or self.connection.problem is None

    def identify(self, account: str) -> Person | None:
        return None

    async def admits(self, account: str) -> bool:
        return True

    async def has_outsiders(self, address: str) -> bool:
        return False

    async def fetch(self, file: RemoteFile) -> tuple[str, bytes]:
        raise FileUnavailable("this channel carries no files")

    async def show_home(self, account: str, home: Home) -> None:
        return None


class SideChannel(BaseChannel, ABC):
    """A channel that is no messenger. It gets only what is addressed to it by name, unless it says otherwise."""

    def address_of(self, name: str, recipient: Person | Group) -> str | None:
        return None

    def split(self, message: Message) -> list[Message]:
        return [message]

    @abstractmethod
    async def send(self, outbound: OutboundMessage) -> Receipt: ...

    async def update(self, outbound: OutboundMessage, receipt: Receipt, token: str | None) -> Receipt:
        return await self.send(outbound)
