"""Sending, replying and changing messages, and asking about a chat."""

import json
import time

from adapters.emulators.ledger import Refused
from adapters.emulators.limits import HOUR, Window
from adapters.emulators.screen import Json, Shown
from adapters.emulators.server import json_object
from adapters.feishu.emulator import errors
from adapters.feishu.emulator.arguments import choice, text
from adapters.feishu.emulator.rendering import CARD, MAX_BYTES, render
from adapters.feishu.emulator.tenant import Chat, Message, Tenant, new_id

_RECEIVERS = ("open_id", "union_id", "user_id", "email", "chat_id")
_UUID_CHARACTERS = 50
_MAX_EDITS = 20


def redraw(message: Message, content: Json, tenant: Tenant, method: str) -> None:
    assert message.shown is not None
    message.shown.update(render(message.kind, content, tenant, method), content)
    message.content = content


class Messages:
    def __init__(self, tenant: Tenant, *, rate_limits: bool) -> None:
        self._tenant = tenant
        self._by_uuid: dict[str, Message] = {}
        # Kept for each chat when sending, and for each message when patching.
        self._window = Window(tenant.clock, 5, 1) if rate_limits else None

    def send(self, arguments: Json) -> Json:
        parent = self._tenant.find_message(arguments["message_id"]) if "message_id" in arguments else None
        chat = parent.chat if parent else self._receiver(arguments)
        kind, content = choice(arguments, "msg_type", MAX_BYTES, code=errors.BAD_PARAMETER), _content(arguments)
        uuid, now = arguments.get("uuid", ""), self._tenant.clock.now()
        if not isinstance(uuid, str) or len(uuid) > _UUID_CHARACTERS:
            raise Refused(errors.BAD_FIELD, f"uuid is a string of at most {_UUID_CHARACTERS} characters")
        if uuid and (first := self._by_uuid.get(uuid)) and now - first.sent_at < HOUR:
            if first.chat is not chat:
                self._tenant.ledger.warn("send", f"uuid {uuid} was used for another chat, so nothing was sent")
            return self._describe(first)
        if not chat.has_bot:
            raise Refused(errors.NOT_IN_GROUP, "Bot/User can NOT be out of the chat")
        if chat.person and chat.person.is_resigned:
            raise Refused(errors.UNAVAILABLE_USER, "Bot has NO availability to this user")
        self._pace(chat.id)
        drawn, message_id = render(kind, content, self._tenant, "send"), new_id("om_")
        shown = Shown(message_id, drawn, content, thread_ts=parent.id if parent else None)
        message = Message(message_id, chat, kind, content, now, shown)
        self._tenant.messages[message_id] = self._by_uuid[uuid] = message
        chat.screen.show(shown)
        return self._describe(message)

    def patch(self, arguments: Json) -> Json:
        message, card = self._own(arguments), _content(arguments)
        if message.kind != CARD:
            raise Refused(errors.BAD_PARAMETER, "This message is NOT a card")
        if self._tenant.is_too_old(message):
            raise Refused(errors.CARD_TOO_OLD, "a card can be updated for only 14 days")
        self._pace(message.id)
        before = message.content
        redraw(message, card, self._tenant, "patch")
        for patched_over in message.open_clicks.values():
            patched_over.append(before)
        return {}

    def put(self, arguments: Json) -> Json:
        message = self._own(arguments)
        if message.kind not in ("text", "post") or arguments.get("msg_type") != message.kind:
            raise Refused(errors.BAD_PARAMETER, "only a text or a post can be edited, and it keeps its msg_type")
        if message.edits >= _MAX_EDITS:
            raise Refused(errors.TOO_MANY_EDITS, f"a message can be edited {_MAX_EDITS} times")
        redraw(message, _content(arguments), self._tenant, "put")
        message.edits += 1
        return self._describe(message)

    def chat(self, arguments: Json) -> Json:
        chat = self._tenant.chats.get(arguments["chat_id"])
        if chat is None:
            raise Refused(errors.NO_SUCH_CHAT, "Your request specifies a chat_id which is invalid")
        if chat.person:
            return {"chat_mode": "p2p", "external": False}
        # From outside a group, little more than its name can be seen.
        inside = {"chat_mode": "group", "external": chat.is_external, "tenant_key": self._tenant.key}
        return {"name": chat.screen.name, "chat_status": "normal"} | (inside if chat.has_bot else {})

    def _receiver(self, arguments: Json) -> Chat:
        kind, receiver = choice(arguments, "receive_id_type", _RECEIVERS), text(arguments, "receive_id")
        if kind != "chat_id":
            receiver = self._tenant.find_person(kind, receiver, errors.BAD_RECEIVER).chat_id
        if receiver not in self._tenant.chats:
            raise Refused(errors.BAD_RECEIVER, "The receive_id is invalid")
        return self._tenant.chats[receiver]

    def _own(self, arguments: Json) -> Message:
        message = self._tenant.find_message(arguments["message_id"])
        if message.shown is None:
            raise Refused(errors.NOT_THE_SENDER, "The operator is not the sender of the message")
        return message

    def _pace(self, key: str) -> None:
        if self._window and self._window.take(key):
            raise Refused(errors.CHAT_TOO_FAST, "This operation triggers the frequency limit")

    def _describe(self, message: Message) -> Json:
        return {
            "message_id": message.id,
            "chat_id": message.chat.id,
            "msg_type": message.kind,
            "create_time": str(time.time_ns() // 1_000_000),
            "sender": {"id": self._tenant.app_id, "id_type": "app_id", "sender_type": "app"},
            "body": {"content": json.dumps(message.content, ensure_ascii=False)},
        }


def _content(arguments: Json) -> Json:
    return json_object(text(arguments, "content", errors.BAD_PARAMETER).encode(), errors.BAD_PARAMETER)
