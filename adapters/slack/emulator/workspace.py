"""The state of one Slack workspace with one app installed."""

import mimetypes
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from adapters.emulators.ledger import Ledger, Refused
from adapters.emulators.limits import Clock
from adapters.emulators.screen import Conversation, Json, Shown, ShownFile, image_format
from adapters.emulators.server import random_text


@dataclass
class Channel:
    """A channel or a DM. Its history also holds what people wrote; its screen holds only the bot's messages."""

    id: str
    screen: Conversation
    bot_is_member: bool = True
    dm_user_id: str | None = None
    is_private: bool = False
    is_ext_shared: bool = False
    is_pending_ext_shared: bool = False
    is_archived: bool = False
    history: dict[str, "Message"] = field(default_factory=dict)

    @property
    def event_type(self) -> str:
        if self.dm_user_id:
            return "im"
        return "group" if self.is_private else "channel"

    def has_top_level(self, ts: str) -> bool:
        return ts in self.history and "thread_ts" not in self.history[ts].wire


@dataclass
class Message:
    channel: Channel
    wire: Json
    shown: Shown | None = None


@dataclass
class View:
    wire: Json
    shown: Shown
    # What the person has put in, by `block_id` and `action_id`. It outlasts an update that keeps both.
    entered: dict[tuple[str, str], object] = field(default_factory=dict)
    # By `block_id`: the options that searches have found, and the errors that the bot has answered with.
    suggested: dict[str, list[Json]] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    @property
    def inputs(self) -> list[Json]:
        return [block for block in self.wire["blocks"] if block["type"] == "input"]


@dataclass(slots=True)
class Profile:
    name: str
    team_id: str
    email: str | None = None
    guest: bool = False
    deleted: bool = False
    bot: bool = False
    tz: str = "UTC"
    locale: str = "en-US"


@dataclass
class Member:
    id: str
    profile: Profile
    dm: Channel
    home: View | None = None
    modal: View | None = None


@dataclass
class Trigger:
    """A click's permission to open one modal."""

    member: Member
    issued_at: float
    is_used: bool = False


@dataclass
class File:
    id: str
    name: str
    length: int
    url: str
    title: str = ""
    data: bytes | None = None
    is_completed: bool = False
    is_processed: bool = False
    shares: list[Message] = field(default_factory=list)

    @property
    def mimetype(self) -> str:
        image = image_format(self.data or b"")
        return f"image/{image}" if image else mimetypes.guess_type(self.name)[0] or "application/octet-stream"

    @property
    def download_url(self) -> str:
        plain_name = re.sub(r"[^a-z0-9.-]", "_", self.name.lower()).strip(".") or "file"
        return f"{self.url}/download/{plain_name}"

    def as_shown(self) -> ShownFile:
        data = self.data or b""
        return ShownFile(self.name, data, is_image=image_format(data) is not None)


class Workspace:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self.clock = Clock()
        self.team_id = "T" + random_text(10)
        self.app_id = "A" + random_text(10)
        self.bot_id = "B" + random_text(10)
        self.bot_user_id = "U" + random_text(10)
        self.members: dict[str, Member] = {}
        self.channels: dict[str, Channel] = {}
        self.files: dict[str, File] = {}
        self.bot_messages: dict[str, Message] = {}
        self.triggers: dict[str, Trigger] = {}
        self.on_post: Callable[[Message], None] = lambda _: None
        self._last_microsecond = 0

    def next_ts(self) -> str:
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        seconds, microseconds = divmod(self._last_microsecond, 1_000_000)
        return f"{seconds}.{microseconds:06d}"

    def member(self, user_id: object) -> Member:
        if not isinstance(user_id, str) or user_id not in self.members:
            raise Refused("user_not_found", f"no user has the id {user_id!r}")
        return self.members[user_id]

    def visible_channel(self, channel_id: object) -> Channel:
        channel = self.channels.get(channel_id) if isinstance(channel_id, str) else None
        if channel is None or (channel.is_private and not channel.bot_is_member):
            raise Refused("channel_not_found", f"the bot sees no conversation with the id {channel_id!r}")
        return channel

    def joined_channel(self, channel_id: object) -> Channel:
        channel = self.visible_channel(channel_id)
        if not channel.bot_is_member:
            raise Refused("not_in_channel", f"the bot has not joined {channel.id}")
        return channel

    def writable_channel(self, channel_id: object, *, or_user_id: bool = False) -> Channel:
        """Only posting accepts a user's id in place of the DM's own."""
        if isinstance(channel_id, str) and or_user_id and channel_id in self.members:
            return self.members[channel_id].dm
        channel = self.joined_channel(channel_id)
        if channel.is_archived:
            raise Refused("is_archived", f"{channel.id} is archived")
        return channel

    def display_name(self, user_or_channel_id: str) -> str:
        if user_or_channel_id in self.members:
            return self.members[user_or_channel_id].profile.name
        if user_or_channel_id in self.channels:
            return self.channels[user_or_channel_id].screen.name
        return user_or_channel_id
