"""Group webhooks. The key is the only credential."""

import hashlib
import secrets

from adapters.emulators.ledger import Ledger, Refused
from adapters.emulators.limits import MINUTE, Clock
from adapters.emulators.screen import Content, Conversation, Json, Shown, ShownFile, image_format
from adapters.wecom.emulator import errors, markup
from adapters.wecom.emulator.access import CallLimit
from adapters.wecom.emulator.arguments import base64_field, list_field, message_part, text_field
from adapters.wecom.emulator.media import MEGABYTE, MediaStore, require_png_or_jpeg

SEND = "webhook/send"
UPLOAD = "webhook/upload_media"
MAX_TEXT_BYTES = {"text": 2048, "markdown": 4096, "markdown_v2": 4096}
MESSAGE_TYPES = (*MAX_TEXT_BYTES, "image", "file")
MAX_IMAGE_BYTES = 2 * MEGABYTE
MESSAGES_PER_MINUTE = 20


class Webhooks:
    def __init__(self, clock: Clock, ledger: Ledger, *, rate_limits: bool) -> None:
        self.groups: dict[str, Conversation] = {}
        self._clock = clock
        self._ledger = ledger
        self._media: dict[str, MediaStore] = {}
        self._limit = CallLimit(clock, {MINUTE: MESSAGES_PER_MINUTE}, enforced=rate_limits)

    def add(self, key: str, name: str) -> Conversation:
        if key in self.groups:
            raise ValueError(f"The group {self.groups[key].name!r} already has that webhook key.")
        self.groups[key] = Conversation(key, name)
        self._media[key] = MediaStore(UPLOAD, ("file",), self._clock, self._ledger)
        return self.groups[key]

    def upload(self, arguments: Json) -> Json:
        return self._media[self._key(arguments)].upload(arguments)

    def send(self, arguments: Json) -> Json:
        key = self._key(arguments)
        self._limit.count(key)
        kind, body = message_part(arguments, MESSAGE_TYPES)
        if kind == "file":
            content = Content(files=[self._media[key].file(body, "file")])
        elif kind == "image":
            content = Content(files=[_inline_image(body)])
        else:
            content = self._text(kind, body)
        payload = {name: value for name, value in arguments.items() if name != "key"}
        self.groups[key].show(Shown(secrets.token_urlsafe(16), content, payload))
        return {}

    def _key(self, arguments: Json) -> str:
        key: str = arguments.get("key", "")
        if key not in self.groups:
            raise Refused(errors.BAD_WEBHOOK, "no group has this webhook key")
        return key

    def _text(self, kind: str, body: Json) -> Content:
        text = text_field(body, "content", code=errors.EMPTY_TEXT)
        # A webhook is not documented to cut long content, so it is refused.
        text_field(body, "content", max_bytes=MAX_TEXT_BYTES[kind])
        for advice in markup.undrawn_syntax(kind, text):
            self._ledger.warn(SEND, advice)
        if kind == "markdown_v2":
            return Content(body=text)
        if kind == "markdown":
            return markup.markdown(text)
        content = markup.with_mentions(text)
        for name in ("mentioned_list", "mentioned_mobile_list"):
            content.mentions += map(markup.mention_of, list_field(body, name, str, at_most=2000))
        return content


def _inline_image(body: Json) -> ShownFile:
    data = base64_field(body, "base64")
    if len(data) > MAX_IMAGE_BYTES:
        raise Refused(errors.IMAGE_TOO_LARGE, f"the image has {len(data)} bytes, over {MAX_IMAGE_BYTES}")
    if text_field(body, "md5") != hashlib.md5(data, usedforsecurity=False).hexdigest():
        raise Refused(errors.WRONG_MD5, "md5 is not that of the raw image")
    require_png_or_jpeg(data)
    return ShownFile(f"image.{image_format(data)}", data, is_image=True)
