"""A person using Slack."""

from collections.abc import Mapping, Sequence

from adapters.emulators.callbacks import Callback
from adapters.emulators.screen import Conversation, Json, NoSuchButton, Shown
from adapters.emulators.server import random_text
from adapters.slack.emulator import filling, views
from adapters.slack.emulator.events import Events
from adapters.slack.emulator.files import Uploads, describe, describe_as_stub
from adapters.slack.emulator.filling import FormRefused
from adapters.slack.emulator.inputs import kind_of
from adapters.slack.emulator.rendering import as_sent_by_client
from adapters.slack.emulator.workspace import Channel, Member, Message, Profile, Trigger, View, Workspace

NamedBytes = tuple[str, bytes]
# Words, a date or a time in ISO, options by label or value, or files. An empty one clears the input.
Answer = str | Sequence[str] | Sequence[NamedBytes]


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
    def modal_view(self) -> Json | None:
        """The open modal as Slack's payloads give it, with `blocks` and `state.values`."""
        return None if self._member.modal is None else filling.with_state(self._member.modal)

    @property
    def modal_errors(self) -> dict[str, str]:
        """By `block_id`."""
        return {} if self._member.modal is None else self._member.modal.errors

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
        return await self.sends("block_actions", {**self._place_of(shown), "actions": actions})

    async def next_modal(self, timeout: float = 20) -> Shown:
        """The open modal, once it is one that has not been returned before."""
        await self._wait_for(lambda: self.open_modal and self.open_modal not in self._returned, "a new modal", timeout)
        modal = self.open_modal
        assert modal is not None
        self._returned.add(modal)
        return modal

    async def fills(self, modal: Shown, answers: str | Mapping[str, Answer]) -> None:
        """Fill in the only input, or several by their labels or `block_id`s. The others stay as they are."""
        view = self._open(modal)
        if isinstance(answers, str):
            if len(view.inputs) != 1:
                raise FormRefused(f"{modal!r} has {len(view.inputs)} inputs. Give the answers by label.")
            answers = {view.inputs[0]["block_id"]: answers}
        for name, answer in answers.items():
            block = filling.input_named(view, name)
            view.entered[block["block_id"], block["element"]["action_id"]] = await self._value(view, block, answer)
        views.refresh(self._workspace, view, modal.raw)

    async def searches(self, modal: Shown, name: str, words: str) -> list[Json]:
        """Type into a menu whose options come from the bot, and give those."""
        view = self._open(modal)
        block = filling.input_named(view, name)
        if not block["element"]["type"].endswith("external_select"):
            raise FormRefused(f"{name!r} is not searched.")
        if len(words) < block["element"].get("min_query_length", 3):
            return []
        query = {"block_id": block["block_id"], "action_id": block["element"]["action_id"], "value": words}
        options = views.suggested_in(
            self._workspace, await self.sends("block_suggestion", self._place_of(modal) | query)
        )
        view.suggested.setdefault(block["block_id"], []).extend(options)
        return options

    async def submits(self, modal: Shown, answers: str | Mapping[str, Answer] | None = None) -> Callback:
        """Fill it in, and press submit."""
        await self.fills(modal, {} if answers is None else answers)
        filling.check_complete(view := self._open(modal))
        return await self.sends("view_submission", {"view": filling.with_state(view), "response_urls": []})

    def closes_modal(self) -> None:
        """Cancel it. The bot hears nothing."""
        self._member.modal = None

    async def sends(self, kind: str, details: Json) -> Callback:
        """Any interaction in Slack's own words, unchecked. `details` are the keys beside those that all have."""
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
        modal = self._member.modal
        callback = await self._events.send_interaction(payload | details)
        if kind == "view_submission" and modal and details.get("view", {}).get("id") == modal.shown.id:
            views.settle(workspace, self._member, modal, callback)
        return callback

    def _open(self, modal: Shown) -> View:
        view = self._member.modal
        if view is None or view.shown is not modal:
            raise FormRefused(f"{modal!r} is not open for {self.name}.")
        return view

    async def _value(self, view: View, block: Json, answer: Answer) -> object:
        given = list(filter(None, [answer] if isinstance(answer, str) else answer))
        words, files = [one for one in given if isinstance(one, str)], [one for one in given if isinstance(one, tuple)]
        key = kind_of(block).state
        if (words if key == "files" else files) or (len(words) > 1 and key != "selected_options"):
            raise FormRefused(f"{filling.label_of(block)!r} is a {block['element']['type']}, which cannot hold that.")
        if not given:
            return None
        if key == "files":
            filling.check_files(block, [name for name, _ in files])
            return [describe(self._uploads.attach(name, data)) for name, data in files]
        if key.startswith("selected_option"):
            options = [await self._option(view, block, name) for name in words]
            return options if key == "selected_options" else options[0]
        filling.check_words(block, words[0])
        return words[0]

    async def _option(self, view: View, block: Json, name: str) -> Json:
        held = filling.held_in(view, block) or []
        options = block["element"].get("options")
        if options is None:
            options = [*(held if isinstance(held, list) else [held]), *view.suggested.get(block["block_id"], [])]
            if not filling.option_named(options, name):
                options = await self.searches(view.shown, block["block_id"], name)
        if not (option := filling.option_named(options, name)):
            raise FormRefused(f"No option {name!r} among {list(map(filling.option_label, options))}.")
        return option

    def _place_of(self, shown: Shown) -> Json:
        for view in (self._member.home, self._member.modal):
            if view is not None and view.shown is shown:
                return {"container": {"type": "view", "view_id": shown.id}, "view": filling.with_state(view)}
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
