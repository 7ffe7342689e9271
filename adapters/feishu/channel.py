"""Sending to Feishu. An address is an open id, a chat id, or a chat id and the message to answer."""

import re
from dataclasses import replace
from datetime import timedelta
from functools import partial
from hashlib import sha256
from urllib.parse import quote

import aiohttp

from adapters.base import BaseChannel
from adapters.downloads import download
from adapters.feishu import cards
from adapters.feishu.api import Call, FeishuApi, Json, to_json
from adapters.feishu.clicks import OpenClicks
from adapters.feishu.errors import MESSAGE_GONE, FeishuRefused
from adapters.pacing import Pace
from config.people import Directory, Person
from config.settings import Group
from engine.contracts.delivery import Attachment, CannotTell, DeliveryFailed, Message, TryLater
from engine.contracts.ports import Artifacts, FileUnavailable, OutboundMessage, Receipt
from engine.contracts.request import RemoteFile, conversation_of

_PERSON = "ou_"
# Feishu knows a `uuid` for an hour.
_UUID_SECONDS = 3500
_IMAGE_BYTES = 10_000_000
# What a text message would draw as a mention, a style or a link. It has no escape for them.
_MARKUP = re.compile(r"<(?=/?[A-Za-z])|(?<=\])\(")
_LOOKALIKES = {"<": "＜", "(": "（"}


class FeishuChannel(BaseChannel):
    name = "feishu"
    edits_messages = True
    opens_forms = True
    cards_last: timedelta | None = timedelta(days=14)

    def __init__(self, api: FeishuApi, directory: Directory, artifacts: Artifacts, open_clicks: OpenClicks) -> None:
        self._api, self._directory, self._artifacts, self._open_clicks = api, directory, artifacts, open_clicks
        self.connection = api.connection
        self._pace = Pace(api.shared, self.name, {1: 5})

    def identify(self, account: str) -> Person | None:
        return self._directory.with_account("feishu", account)

    async def has_outsiders(self, address: str) -> bool:
        chat = conversation_of(address)
        if chat.startswith(_PERSON):
            return False
        if (is_external := (await self._api.get(f"im/v1/chats/{chat}")).get("external")) is None:
            raise DeliveryFailed("Feishu does not say. Add the bot to the group (设置, 群机器人).")
        return bool(is_external)

    async def fetch(self, file: RemoteFile) -> tuple[str, bytes]:
        message_id, key = (quote(file.locator[name], safe="") for name in ("message_id", "key"))
        url = self._api.url_of(f"im/v1/messages/{message_id}/resources/{key}") % {"type": file.locator["type"]}
        try:
            headers = {"Authorization": f"Bearer {await self._api.token()}"}
        except (DeliveryFailed, TryLater) as error:
            raise FileUnavailable(str(error)) from error
        return file.name, (await download(self._api.session, str(url), headers=headers)).content

    def address_of(self, name: str, recipient: Person | Group) -> str | None:
        if isinstance(recipient, Group):
            return recipient.addresses.get("feishu_chat")
        return recipient.accounts.get("feishu")

    def split(self, message: Message) -> list[Message]:
        return cards.split(message)

    async def send(self, outbound: OutboundMessage) -> Receipt:
        if outbound.maybe_sent and outbound.age > _UUID_SECONDS:
            raise CannotTell("the first attempt was over an hour ago, so Feishu would not know a repeat")
        await self._pace.take(conversation_of(outbound.address))
        kind, content = await self._content_of(outbound)
        uuid = sha256(f"{outbound.address} {outbound.id}".encode()).hexdigest()[:40]
        post = {"msg_type": kind, "content": to_json(content), "uuid": uuid}
        sent = await self._post(outbound.address, post)
        return {"card" if kind == "interactive" else "message": sent["message_id"]}

    async def update(self, outbound: OutboundMessage, receipt: Receipt, token: str | None) -> Receipt:
        # Only a card can be changed, and only into a card.
        if (message_id := receipt.get("card")) and not outbound.message.is_plain:
            await self._open_clicks.until_answered(message_id)
            body = {"content": to_json(_card_of(outbound))}
            try:
                await self._api.call(Call("PATCH", f"im/v1/messages/{message_id}", body=body, needed_for="update"))
            except FeishuRefused as refusal:
                if refusal.code not in MESSAGE_GONE:
                    raise
            else:
                return receipt
        # The card that follows this one may have the same id.
        return await self.send(replace(outbound, id=f"{outbound.id} anew"))

    async def _post(self, address: str, post: Json) -> Json:
        chat, _, answered = address.partition(" ")
        posting = partial(Call, "POST", posts=True, needed_for="send")
        if answered:
            try:
                return await self._api.call(posting(f"im/v1/messages/{quote(answered, safe='')}/reply", body=post))
            except FeishuRefused as refusal:
                if refusal.code not in MESSAGE_GONE:
                    raise
        query = {"receive_id_type": "open_id" if chat.startswith(_PERSON) else "chat_id"}
        return await self._api.call(posting("im/v1/messages", query, post | {"receive_id": chat}))

    async def _content_of(self, outbound: OutboundMessage) -> tuple[str, Json]:
        message = outbound.message
        if message.attachments:
            return await self._uploaded(message.attachments[0])
        # Mere words go as text, which looks like talk and has addresses that can be clicked.
        is_talk = not (message.title or message.fields or message.card or _MARKUP.search(message.text))
        if message.is_plain or is_talk:
            return "text", {"text": _MARKUP.sub(lambda mark: _LOOKALIKES[mark[0]], message.text)}
        return "interactive", _card_of(outbound)

    async def _uploaded(self, file: Attachment) -> tuple[str, Json]:
        content = await self._artifacts.read(file)
        kind = "image" if file.is_image and len(content) <= _IMAGE_BYTES else "file"
        fields = {"image_type": "message"} if kind == "image" else {"file_type": "stream", "file_name": file.name}

        def body() -> aiohttp.FormData:
            form = aiohttp.FormData(fields)
            form.add_field(kind, content, filename=file.name, content_type="application/octet-stream")
            return form

        uploaded = await self._api.call(Call("POST", f"im/v1/{kind}s", body=body, needed_for="upload"))
        return kind, {f"{kind}_key": uploaded[f"{kind}_key"]}


def _card_of(outbound: OutboundMessage) -> Json:
    return cards.card_of(outbound.message, is_private=outbound.address.startswith(_PERSON))
