"""A person at a Feishu client."""

import copy
import json
from collections.abc import Mapping, Sequence

from adapters.emulators.callbacks import Callback
from adapters.emulators.screen import Conversation, Json, NoSuchButton, Shown, ShownFile
from adapters.feishu.emulator.events import Events
from adapters.feishu.emulator.files import new_key
from adapters.feishu.emulator.filling import TIMEZONE, Entry, controls_in, form_value
from adapters.feishu.emulator.tenant import (
    GROUP_MENTIONS,
    GROUP_MESSAGES,
    PRIVATE_MESSAGES,
    Chat,
    Message,
    Person,
    Tenant,
    derived_id,
    new_id,
)

# Words, a picture, or a link's words and address.
Piece = str | bytes | tuple[str, str]
_RECEIVED = "im.message.receive_v1"


class FeishuUser(Conversation):
    """Its messages are those of the private chat with the bot."""

    def __init__(self, person: Person, tenant: Tenant, events: Events) -> None:
        super().__init__(person.open_id, person.name)
        # Change `name`, `email`, `manager` or `department` on this to change the directory.
        self.profile = person
        self.chat_id = person.chat_id
        self.toasts: list[str] = []
        self._tenant, self._events = tenant, events

    async def says(
        self,
        text: str,
        *,
        group: Conversation | None = None,
        mentions: Sequence["FeishuUser"] = (),
        mentions_bot: bool = True,
        seconds_ago: float = 0,
        quoting: Shown | Callback | None = None,
    ) -> Callback:
        """Each "@Name" of `mentions` becomes a key. In a group, the bot is mentioned first unless the text names it."""
        named = [(user.name, self._tenant.ids_of(user.profile)) for user in mentions]
        if group and mentions_bot:
            named.append(self._bot)
            text = text if f"@{self._tenant.bot_name}" in text else f"@{self._tenant.bot_name} {text}"
        if absent := [name for name, _ids in named if f"@{name}" not in text]:
            raise ValueError(f"The text does not mention @{absent[0]}.")
        listed = self._mentions(sorted(named, key=lambda each: text.index(f"@{each[0]}")))
        # The longest first, since one name may begin another.
        for mention in sorted(listed, key=lambda each: -len(each["name"])):
            text = text.replace(f"@{mention['name']}", mention["key"])
        extra: Json = {"mentions": listed} if listed else {}
        if quoting:
            quoted = quoting.id if isinstance(quoting, Shown) else quoting.payload["event"]["message"]["message_id"]
            extra |= {"parent_id": quoted, "root_id": quoted}
        return await self._write("text", {"text": text}, group, extra, seconds_ago=seconds_ago)

    async def posts(
        self, lines: Sequence[Sequence[Piece]], title: str = "", *, group: Conversation | None = None
    ) -> Callback:
        """Rich text, which is also how a picture with words beside it arrives."""
        pictures: dict[str, ShownFile] = {}
        content = [[_piece(piece, pictures) for piece in line] for line in lines] or [[]]
        extra: Json = {}
        if group:
            extra["mentions"] = self._mentions([self._bot])
            content[0].insert(0, {"tag": "at", "user_id": "@_user_1", "user_name": self._tenant.bot_name, "style": []})
        return await self._write("post", {"title": title, "content": content}, group, extra, pictures)

    async def sends_image(self, data: bytes) -> Callback:
        key = new_key(is_image=True)
        return await self._write("image", {"image_key": key}, resources={key: ShownFile("image", data, True)})

    async def sends_file(self, name: str, data: bytes) -> Callback:
        key = new_key(is_image=False)
        content = {"file_key": key, "file_name": name}
        return await self._write("file", content, resources={key: ShownFile(name, data, False)})

    async def sends(self, message_type: str, content: Json) -> Callback:
        return await self._write(message_type, content)

    async def repeats(self, callback: Callback) -> Callback:
        """Feishu has been seen to deliver a message again under a new message_id."""
        event = copy.deepcopy(callback.payload["event"])
        message = copy.copy(self._tenant.messages[event["message"]["message_id"]])
        message.id = event["message"]["message_id"] = new_id("om_")
        return await self._announce(message, event)

    def controls(self, shown: Shown) -> dict[str, Json]:
        return controls_in(shown.raw.get("body", {}))

    async def clicks(
        self, shown: Shown, label_or_index: str | int, *, values: Mapping[str, Entry] | None = None, stale: bool = False
    ) -> Callback:
        """`values` fills in the button's form, by each control's label or name."""
        card = self._tenant.messages[shown.id]
        if self._tenant.is_too_old(card):
            raise NoSuchButton(f"A card can be clicked for only 14 days: {shown!r}")
        event = {
            "operator": self._tenant.ids_of(self.profile) | {"tenant_key": self._tenant.key},
            "token": new_id("c-"),
            "action": _action(shown.find_button(label_or_index, stale=stale).definition, values or {}),
            "host": "im_message",
            "context": {"open_message_id": card.id, "open_chat_id": card.chat.id},
        }
        return await self._events.send_click(card, event, self.toasts.append)

    def resign(self) -> None:
        self.profile.is_resigned = True

    def freeze(self) -> None:
        self.profile.is_frozen = True

    @property
    def _bot(self) -> tuple[str, dict[str, str]]:
        return self._tenant.bot_name, {
            "open_id": self._tenant.bot_id,
            "union_id": derived_id("on_", self._tenant.bot_id),
        }

    def _mentions(self, named: Sequence[tuple[str, dict[str, str]]]) -> list[Json]:
        return [
            {"key": f"@_user_{number}", "id": ids, "name": name, "tenant_key": self._tenant.key}
            for number, (name, ids) in enumerate(named, 1)
        ]

    async def _write(
        self,
        kind: str,
        content: Json,
        group: Conversation | None = None,
        extra: Json | None = None,
        resources: dict[str, ShownFile] | None = None,
        seconds_ago: float = 0,
    ) -> Callback:
        tenant = self._tenant
        chat = tenant.chats[group.id if group else self.chat_id]
        message = Message(new_id("om_"), chat, kind, content, tenant.clock.now(), resources=resources or {})
        described = {
            "message_id": message.id,
            "chat_id": chat.id,
            "chat_type": "group" if group else "p2p",
            "message_type": kind,
            "content": json.dumps(content, ensure_ascii=False, separators=(",", ":")),
            "create_time": str(self._events.next_milliseconds() - int(seconds_ago * 1000)),
        }
        sender = {"sender_id": tenant.ids_of(self.profile), "sender_type": "user", "tenant_key": tenant.key}
        return await self._announce(message, {"sender": sender, "message": described | (extra or {})})

    async def _announce(self, message: Message, event: Json) -> Callback:
        self._tenant.messages[message.id] = message
        reaches_bot = self._reaches_bot(message.chat, event["message"].get("mentions", ()))
        return await self._events.send_event(_RECEIVED, event, reaches_bot=reaches_bot)

    def _reaches_bot(self, chat: Chat, mentions: Sequence[Json]) -> bool:
        scopes = self._tenant.scopes
        if chat.person:
            return PRIVATE_MESSAGES in scopes
        is_mentioned = any(mention["id"]["open_id"] == self._tenant.bot_id for mention in mentions)
        return chat.has_bot and (GROUP_MESSAGES in scopes or (is_mentioned and GROUP_MENTIONS in scopes))


def _piece(piece: Piece, pictures: dict[str, ShownFile]) -> Json:
    if isinstance(piece, str):
        return {"tag": "text", "text": piece, "style": []}
    if isinstance(piece, bytes):
        key = new_key(is_image=True)
        pictures[key] = ShownFile("image", piece, is_image=True)
        return {"tag": "img", "image_key": key, "width": 300, "height": 300}
    return {"tag": "a", "text": piece[0], "href": piece[1], "style": []}


def _action(button: Json, values: Mapping[str, Entry]) -> Json:
    action: Json = {"tag": "button"} | ({"name": button["name"]} if "name" in button else {})
    if button.get("form_action_type") == "submit":
        return action | {"timezone": TIMEZONE, "form_value": form_value(button["form"], values)}
    if values:
        raise ValueError("Only a submit button sends what was entered.")
    callbacks = [behaviour for behaviour in button.get("behaviors", ()) if behaviour["type"] == "callback"]
    if not callbacks and "value" not in button:
        raise ValueError("This button has no callback, so a click does not reach the bot.")
    return action | {"value": (callbacks or [button])[0].get("value", {})}
