"""Posting to a group through its webhook, which only sends."""

import base64
import hashlib

from adapters.base import BaseChannel
from adapters.pacing import Pace
from adapters.wecom import content
from adapters.wecom.api import Json, WeComApi, file_body, json_body
from config.people import Person
from config.settings import Group
from engine.contracts.delivery import Attachment, CannotTell, Message
from engine.contracts.ports import Artifacts, OutboundMessage, Receipt

_INLINE_IMAGE_BYTES = 2_000_000


class WeComWebhook(BaseChannel):
    name = "wecom_webhook"
    shows_buttons = False

    def __init__(self, api: WeComApi, artifacts: Artifacts) -> None:
        self._api, self._artifacts = api, artifacts
        self.connection = api.webhooks
        self._pace = Pace(api.shared, self.name, {60: 20})

    def address_of(self, name: str, recipient: Person | Group) -> str | None:
        return recipient.addresses.get("wecom_webhook") if isinstance(recipient, Group) else None

    def split(self, message: Message) -> list[Message]:
        return content.split(message, content.APP)

    async def send(self, outbound: OutboundMessage) -> Receipt:
        if outbound.maybe_sent:
            raise CannotTell("a WeCom webhook cannot say whether an interrupted post arrived")
        key, files = {"key": outbound.address}, outbound.message.attachments
        await self._pace.take(outbound.address)
        body = await self._media(files[0], key) if files else content.text_of(outbound.message)
        await self._api.call("webhook/send", key, json_body(body), posts=True)
        return {}

    async def update(self, outbound: OutboundMessage, receipt: Receipt, token: str | None) -> Receipt:
        return await self.send(outbound)

    async def _media(self, attachment: Attachment, key: dict[str, str]) -> Json:
        data = await self._artifacts.read(attachment)
        if attachment.is_image and len(data) <= _INLINE_IMAGE_BYTES:
            checksum = hashlib.md5(data, usedforsecurity=False).hexdigest()
            return {"msgtype": "image", "image": {"base64": base64.b64encode(data).decode(), "md5": checksum}}
        uploaded = await self._api.call(
            "webhook/upload_media", key | {"type": "file"}, file_body(attachment.name, data), posts=False
        )
        return {"msgtype": "file", "file": {"media_id": uploaded["media_id"]}}
