"""What people see, in the same shape on every platform."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

# A predicate may read state that no conversation hears about, so waiting also polls.
POLL_SECONDS = 0.05


class NothingArrived(TimeoutError):
    """The conversation did not reach the expected state in time."""


class NoSuchButton(LookupError):
    """The message shows no such button."""


@dataclass(frozen=True)
class ShownFile:
    name: str
    data: bytes = field(repr=False)
    is_image: bool


@dataclass(frozen=True)
class Button:
    label: str
    definition: Json

    @property
    def style(self) -> str:
        """A platform either names its styles or numbers them."""
        styles = {"primary": "primary", "danger": "danger", 1: "primary", 3: "danger"}
        return styles.get(self.definition.get("style"), "plain")


@dataclass
class Content:
    """One version of a message, as a client draws it."""

    title: str = ""
    body: str = ""
    fields: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)
    files: list[ShownFile] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)
    # How many characters of the body stand above the fields. None if all of them do.
    fields_at: int | None = None


class Shown:
    """One message on a person's screen. It changes in place when the platform updates it."""

    def __init__(
        self, message_id: str, content: Content, raw: Json, *, ephemeral: bool = False, thread_ts: str | None = None
    ) -> None:
        self.id = message_id
        self.ephemeral = ephemeral
        self.thread_ts = thread_ts
        self.versions: list[Json] = []
        self.on_change: Callable[[], None] = lambda: None
        self._first_buttons: list[Button] = []
        self.update(content, raw)

    @property
    def text(self) -> str:
        """Everything legible, a part to a line, with file names and live buttons last."""
        fields = [f"{label}: {value}" if label else value for label, value in self.fields]
        parts = [self.title, self.body, *fields, *self.notes, *(file.name for file in self.files), *self.buttons]
        return "\n".join(part for part in parts if part)

    def update(self, content: Content, raw: Json) -> None:
        self.content, self.raw = content, raw
        self.title, self.body = content.title, content.body
        self.fields, self.notes, self.files = content.fields, content.notes, content.files
        # The labels of the buttons that can still be clicked.
        self.buttons = [button.label for button in content.buttons]
        # Who is pinged: user and group ids, or @channel, @here, @everyone and @all.
        self.mentions = list(dict.fromkeys(content.mentions))
        self._first_buttons = self._first_buttons or content.buttons
        self.is_card = bool(self._first_buttons)
        self.versions.append(raw)
        self.on_change()

    def find_button(self, label_or_index: str | int, *, stale: bool = False) -> Button:
        """A live button or, if stale, one from the first version that had any."""
        buttons = self._first_buttons if stale else self.content.buttons
        for index, button in enumerate(buttons):
            if label_or_index in (button.label, index, index - len(buttons)):
                return button
        labels = [button.label for button in buttons]
        raise NoSuchButton(f"No button {label_or_index!r} among {labels} on {self!r}")

    def __repr__(self) -> str:
        return f"Shown({self.text!r})"


class Conversation:
    """What the bot has sent to one person, channel or group, oldest first."""

    def __init__(self, conversation_id: str, name: str) -> None:
        self.id = conversation_id
        self.name = name
        self.messages: list[Shown] = []
        self._returned: set[Shown] = set()
        self._changed = asyncio.Event()

    def show(self, message: Shown) -> None:
        message.on_change = self._wake_waiters
        self.messages.append(message)
        self._wake_waiters()

    async def next_message(self, containing: str = "", timeout: float = 20) -> Shown:
        """The first message that contains the text and has not been returned before."""
        wanted = f"a new message containing {containing!r}" if containing else "a new message"
        return await self._next(lambda message: containing in message.text, wanted, timeout)

    async def next_card(self, timeout: float = 20) -> Shown:
        return await self._next(lambda message: message.is_card, "a new card", timeout)

    async def until(self, predicate: Callable[[], object], timeout: float = 20) -> None:
        await self._wait_for(predicate, "the condition to hold", timeout)

    async def _next(self, matches: Callable[[Shown], bool], wanted: str, timeout: float) -> Shown:
        def candidates() -> list[Shown]:
            return [message for message in self.messages if message not in self._returned and matches(message)]

        await self._wait_for(candidates, wanted, timeout)
        message = candidates()[0]
        self._returned.add(message)
        return message

    async def _wait_for(self, predicate: Callable[[], object], wanted: str, timeout: float) -> None:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + timeout
        while not predicate():
            remaining = deadline - loop.time()
            if remaining <= 0:
                raise NothingArrived(f"{self.name} waited {timeout:g} s for {wanted}. {self._listing()}")
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(remaining, POLL_SECONDS)):
                    await self._changed.wait()

    def _wake_waiters(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def _listing(self) -> str:
        if not self.messages:
            return "The conversation is empty."
        lines = [f"  [{'read' if message in self._returned else 'new'}] {message.text!r}" for message in self.messages]
        return "\n".join(["The conversation holds:", *lines])


def image_format(data: bytes) -> str | None:
    """Platforms judge an image by its bytes, not by its name."""
    signatures = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif"}
    return next((name for signature, name in signatures.items() if data.startswith(signature)), None)
