"""What the smart bot says: replies, streams, welcomes, card updates and pushes."""

import secrets
from typing import TYPE_CHECKING

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Content, Json, Shown
from adapters.wecom.emulator import errors, markup
from adapters.wecom.emulator.access import CallLimit
from adapters.wecom.emulator.arguments import integer_field, message_part, object_field, text_field
from adapters.wecom.emulator.bot import protocol
from adapters.wecom.emulator.bot.chats import STREAM_SECONDS, Chat, Request, Stream
from adapters.wecom.emulator.media import MediaStore

if TYPE_CHECKING:
    from adapters.wecom.emulator.bot.smart_bot import SmartBot

MAX_TEXT_BYTES = 20_480
MESSAGE_TYPES = ("markdown", "template_card", *protocol.MEDIA_KINDS)
WELCOME_TYPES = ("text", "template_card")
SINGLE, GROUP = 1, 2


class Outbound:
    def __init__(self, bot: "SmartBot", media: MediaStore, allowance: CallLimit) -> None:
        self._bot = bot
        self._requests = bot.requests
        self._media = media
        self._allowance = allowance

    def respond(self, request_id: str, body: Json) -> None:
        request = self._request(request_id, protocol.RESPOND)
        if body.get("msgtype") == "stream":
            self._stream(request, body)
            return
        self._requests.require_fresh(request)
        self._show(protocol.RESPOND, request.chat, body, MESSAGE_TYPES)

    def welcome(self, request_id: str, body: Json) -> None:
        request = self._request(request_id, protocol.WELCOME)
        self._requests.require_fresh(request)
        self._show(protocol.WELCOME, request.chat, body, WELCOME_TYPES)
        request.answered = True

    def update(self, request_id: str, body: Json) -> None:
        request = self._request(request_id, protocol.UPDATE)
        self._requests.require_fresh(request)
        assert request.clicked is not None
        self._bot.cards.replace(request.clicked, request.chat, body)
        request.answered = True

    def send(self, request_id: str, body: Json) -> None:
        chat = self._destination(body)
        if not chat.has_written:
            raise Refused(errors.BAD_CHAT, f"nobody has written to the bot in the chat {chat.id!r}")
        if chat.is_group and not self._bot.allows_group_push:
            raise Refused(errors.GROUP_PUSH_REFUSED, "the bot may only reply in a group")
        self._allowance.count(chat.key)
        self._show(protocol.SEND, chat, body, MESSAGE_TYPES)

    def _request(self, request_id: str, command: str) -> Request:
        request = self._requests.find(request_id, command)
        # Whether updates count towards the limit is unconfirmed, so they do.
        self._allowance.count(request.chat.key)
        return request

    def _destination(self, body: Json) -> Chat:
        chatid = text_field(body, "chatid", code=errors.BAD_CHAT)
        chat_type = integer_field(body, "chat_type", SINGLE, GROUP) if "chat_type" in body else None
        if chat_type != SINGLE and (group := self._bot.chats.get(f"group:{chatid}")):
            return group
        if chat_type != GROUP and (profile := self._bot.directory.find(chatid)) and profile.has_account:
            return self._bot.chats.get(profile.userid.lower()) or Chat(profile.userid, profile.name, is_group=False)
        raise Refused(errors.BAD_CHAT, f"chatid {chatid!r} names no chat of that chat_type")

    def _stream(self, request: Request, body: Json) -> None:
        part = object_field(body, "stream")
        stream_id, finish = text_field(part, "id"), part.get("finish", False)
        if not isinstance(finish, bool):
            raise Refused(errors.BAD_PARAMETER, "finish must be true or false")
        if "msg_item" in part:
            raise Refused(errors.BAD_PARAMETER, "a stream on the socket takes no msg_item")
        stream = request.streams.get(stream_id)
        if stream is None:
            self._requests.require_fresh(request)
        elif not self._requests.is_running(stream):
            raise Refused(errors.STREAM_ENDED, "the stream is finished or over 6 minutes old")
        content = self._markdown(protocol.RESPOND, _text_of(part, required=finish))
        if stream is None:
            shown = Shown(secrets.token_urlsafe(16), content, body)
            request.streams[stream_id] = Stream(shown, self._bot.emulator.clock.now() + STREAM_SECONDS, finish)
            request.chat.show(shown)
        else:
            stream.finished = finish
            stream.shown.update(content, body)

    def _show(self, command: str, chat: Chat, body: Json, kinds: tuple[str, ...]) -> None:
        kind, part = message_part(body, kinds, "this cmd")
        shown = Shown(secrets.token_urlsafe(16), self._render(command, kind, part), body)
        if kind == "template_card":
            self._bot.cards.open(command, chat, shown, part)
        chat.show(shown)

    def _render(self, command: str, kind: str, part: Json) -> Content:
        match kind:
            case "template_card":
                return self._bot.cards.tasks.check_new(part)
            case "markdown":
                return self._markdown(command, _text_of(part))
            case "text":
                return Content(body=_text_of(part))
        return Content(files=[self._media.file(part, kind)])

    def _markdown(self, command: str, text: str) -> Content:
        content, warnings = markup.bot_markdown(text)
        for warning in warnings:
            self._bot.ledger.warn(command, warning)
        return content


def _text_of(part: Json, *, required: bool = True) -> str:
    text_field(part, "content", required=required, code=errors.EMPTY_TEXT)
    return text_field(part, "content", required=False, max_bytes=MAX_TEXT_BYTES, code=errors.CONTENT_TOO_LARGE)
