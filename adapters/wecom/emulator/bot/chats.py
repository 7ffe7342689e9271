"""Where the smart bot talks, and the callbacks that it may still answer."""

import secrets
from dataclasses import dataclass, field

from adapters.emulators.ledger import Refused
from adapters.emulators.limits import MINUTE, Clock
from adapters.emulators.screen import Conversation, Shown
from adapters.wecom.emulator import errors
from adapters.wecom.emulator.bot import protocol
from adapters.wecom.emulator.tasks import Task

EVENT_SECONDS = 5
# Replies are documented for 24 hours, but people report a req_id expiring in minutes.
REPLY_SECONDS = 5 * MINUTE
STREAM_SECONDS = 6 * MINUTE


class Chat(Conversation):
    """The bot's chat with one person or in one group."""

    def __init__(self, chat_id: str, name: str, *, is_group: bool) -> None:
        super().__init__(chat_id, name)
        self.is_group = is_group
        self.has_written = False

    @property
    def key(self) -> str:
        """Unique among people and groups, since a userid holds no colon."""
        return f"group:{self.id}" if self.is_group else self.id.lower()


@dataclass
class Stream:
    shown: Shown
    ends_at: float
    finished: bool = False


@dataclass
class Request:
    """One callback, and the command that answers it."""

    command: str
    chat: Chat
    sender: str
    clicked: Task | None = None
    expires_at: float = 0
    answered: bool = False
    streams: dict[str, Stream] = field(default_factory=dict)


class Requests:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._by_id: dict[str, Request] = {}

    def open(self, request: Request) -> str:
        request_id = secrets.token_urlsafe(16)
        seconds = REPLY_SECONDS if request.command == protocol.RESPOND else EVENT_SECONDS
        request.expires_at = self._clock.now() + seconds
        self._by_id[request_id] = request
        return request_id

    def find(self, request_id: str, command: str) -> Request:
        request = self._by_id.get(request_id)
        if request is None or request.command != command:
            raise Refused(errors.BAD_REQUEST_ID, "req_id is not that of a callback which this cmd answers")
        if request.answered:
            raise Refused(errors.BAD_REQUEST_ID, "the event was answered before")
        return request

    def is_fresh(self, request: Request) -> bool:
        return self._clock.now() < request.expires_at

    def require_fresh(self, request: Request) -> None:
        if not self.is_fresh(request):
            raise Refused(errors.REQUEST_EXPIRED, "the time to answer this callback has passed")

    def is_running(self, stream: Stream) -> bool:
        return not stream.finished and self._clock.now() < stream.ends_at

    def in_progress(self, sender: str) -> int:
        """How many of a person's messages have an unfinished stream."""
        theirs = (request for request in self._by_id.values() if request.sender == sender)
        return sum(any(map(self.is_running, request.streams.values())) for request in theirs)
