"""A person using Slack."""

from collections.abc import Mapping, Sequence

from adapters.emulators.callbacks import Callback
from adapters.emulators.screen import Conversation, Json, NoSuchButton, Shown
from adapters.emulators.server import random_text
from adapters.slack.emulator import views
from adapters.slack.emulator.events import Events
from adapters.slack.emulator.files import Uploads, describe, describe_as_stub
from adapters.slack.emulator.rendering import as_sent_by_client, decode_entities
from adapters.slack.emulator.workspace import Channel, Member, Message, Profile, Trigger, Workspace

NamedBytes = tuple[str, bytes]


class SlackUser(Conversation):
    """A person and their DM with the bot, where ephemeral messages to them also show."""

    def __init__(self, user_id: str, profile: Profile, workspace: Workspace, events: Events, uploads: Uploads) -> None:
        super().__init__(user_id, profile.name)
        self.dm_id = "D" + random_text(10)
        self._workspace = workspace
        self._events = events
        self._uploads = uploads
        self._bot_id = "B" + random_text(10)
        dm = workspace.channels[self.dm_id] = Channel(self.dm_id, self, dm_user_id=user_id)
        self._member = workspace.members[user_id] = Member(user_id, profile, dm)

    @property
    def profile(self) -> Profile:
        """What the directory says of this person. Set its fields to change that."""
        return self._member.profile

    @property
    def team_id(self) -> str:
        return self.profile.team_id

    @property
    def home(self) -> Shown | None:
        return None if self._member.home is None else self._member.home.shown

    @property
    def open_modal(self) -> Shown | None:
        return None if self._member.modal is None else self._member.modal.shown

    @property
    def submit_label(self) -> str:
        """Of the open modal. Empty if there is nothing to submit."""
        view = self._member.modal
        return decode_entities(view.wire["submit"]["text"]) if view and "submit" in view.wire else ""

    async def says(
        self, text: str, files: Sequence[NamedBytes] = (), *, stub: bool = False, thread_ts: str | None = None
    ) -> Callback:
        """Type in the DM. The text is escaped as a client would, so it cannot hold a mention.

        `stub` announces the files by id alone, as Slack Connect does.
        """
        message = self._write(self._member.dm, as_sent_by_client(text), thread_ts, files, stub)
        return await self._events.send_event(message)

    async def mentions_bot(
        self,
        channel_id: str,
        text: str,
        *,
        thread_ts: str | None = None,
        also_as_message: bool = False,
        message_first: bool = False,
        files: Sequence[NamedBytes] = (),
        stub: bool = False,
    ) -> Callback:
        """Return the app_mention. Its `message` twin, if there is one, is in the emulator's `callbacks`."""
        channel = self._workspace.channels.get(channel_id)
        if channel is None or channel.dm_user_id or not channel.bot_is_member or channel.is_archived:
            raise ValueError(f"The bot hears mentions only in open channels that it has joined, not in {channel_id!r}.")
        text = f"<@{self._workspace.bot_user_id}> {as_sent_by_client(text)}".rstrip()
        message = self._write(channel, text, thread_ts, files, stub)
        mention = {key: value for key, value in message.items() if key not in ("channel_type", "subtype")}
        if message_first:
            await self._events.send_event(message)
        callback = await self._events.send_event({**mention, "type": "app_mention"})
        if also_as_message and not message_first:
            await self._events.send_event(message)
        return callback

    async def opens_home(self) -> Callback:
        event: Json = {"type": "app_home_opened", "user": self.id, "channel": self.dm_id, "tab": "home"}
        if self._member.home is not None:
            event["view"] = self._member.home.wire
        return await self._events.send_event({**event, "event_ts": self._workspace.next_ts()})

    async def clicks(self, shown: Shown, label_or_index: str | int, *, stale: bool = False) -> Callback:
        """Click a button on any message, or in this person's Home or modal. `stale` clicks it as it first was."""
        button = shown.find_button(label_or_index, stale=stale)
        actions = [{**button.definition, "action_ts": self._workspace.next_ts()}]
        return await self._interact("block_actions", {**self._place_of(shown), "actions": actions})

    async def next_modal(self, timeout: float = 20) -> Shown:
        """The open modal, once it is one that has not been returned before."""
        await self._wait_for(lambda: self.open_modal and self.open_modal not in self._returned, "a new modal", timeout)
        modal = self.open_modal
        assert modal is not None
        self._returned.add(modal)
        return modal

    async def submits(self, modal: Shown, answers: str | Mapping[str, str]) -> Callback:
        """Fill in the only input, or several by their labels, and press submit."""
        view = self._member.modal
        if view is None or view.shown is not modal:
            raise views.FormRefused(f"{modal!r} is not open for {self.name}.")
        submitted = {**view.wire, "state": {"values": views.filled_in(view, answers)}}
        callback = await self._interact("view_submission", {"view": submitted, "response_urls": []})
        views.settle(self._workspace, self._member, view, callback)
        return callback

    def closes_modal(self) -> None:
        """Cancel it. The bot hears nothing."""
        self._member.modal = None

    def _place_of(self, shown: Shown) -> Json:
        for view in (self._member.home, self._member.modal):
            if view is not None and view.shown is shown:
                return {"container": {"type": "view", "view_id": shown.id}, "view": view.wire}
        if shown.id not in self._workspace.bot_messages:
            raise NoSuchButton(f"{self.name} cannot see {shown!r} in this Slack workspace")
        message = self._workspace.bot_messages[shown.id]
        channel = message.channel
        container = {"type": "message", "channel_id": channel.id, "message_ts": shown.id}
        place: Json = {
            "channel": {"id": channel.id, "name": "directmessage" if channel.dm_user_id else channel.screen.name},
            "container": {**container, "is_ephemeral": shown.ephemeral},
            "state": {"values": {}},
        }
        return place if shown.ephemeral else {**place, "message": message.wire}

    async def _interact(self, kind: str, details: Json) -> Callback:
        workspace, name = self._workspace, self.profile.name
        trigger_id = f"{workspace.next_ts()}.{random_text(32)}"
        workspace.triggers[trigger_id] = Trigger(self._member, workspace.clock.now())
        payload = {
            "type": kind,
            "api_app_id": workspace.app_id,
            "team": {"id": workspace.team_id},
            "enterprise": None,
            "is_enterprise_install": False,
            "user": {"id": self.id, "username": name, "name": name, "team_id": self.team_id},
            "trigger_id": trigger_id,
        }
        return await self._events.send_interaction(payload | details)

    def _write(
        self, channel: Channel, text: str, thread_ts: str | None, files: Sequence[NamedBytes], stub: bool
    ) -> Json:
        ts = self._workspace.next_ts()
        wire: Json = {"type": "message", "user": self.id, "team": self.team_id, "ts": ts, "text": text}
        if thread_ts is not None:
            if not channel.has_top_level(thread_ts):
                raise ValueError(f"{thread_ts!r} is not a top-level message of {channel.id}.")
            wire["thread_ts"] = thread_ts
        if self.team_id != self._workspace.team_id:
            wire["user_team"] = self.team_id
            channel.is_ext_shared = True
        if self.profile.bot:
            wire["bot_id"] = self._bot_id
        message = channel.history[ts] = Message(channel, wire)
        if files:
            stored = [self._uploads.attach(name, data, message) for name, data in files]
            wire |= {"subtype": "file_share", "files": list(map(describe_as_stub if stub else describe, stored))}
        return {**wire, "channel": channel.id, "channel_type": channel.event_type, "event_ts": ts}
