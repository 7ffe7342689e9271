"""Sending through the smart bot. An address is a userid, or a group's id, a space, and perhaps a req_id to answer."""

import base64
import hashlib

from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from adapters.base import BaseChannel
from adapters.downloads import download
from adapters.pacing import Pace
from adapters.wecom import content
from adapters.wecom.api import TASK_ID_TAKEN, FormRefused, Json, WeComApi, WeComOutage, WeComRefused
from adapters.wecom.bot_inbound import CHANNEL, BotAccounts
from adapters.wecom.bot_socket import BotSocket
from adapters.wecom.cards import send_card
from config.people import Directory, Person
from config.settings import Group
from engine.contracts.delivery import Attachment, CannotTell, Message, NoContact, TryLater
from engine.contracts.ports import Artifacts, FileUnavailable, OutboundMessage, Receipt
from engine.contracts.request import RemoteFile

_CHUNK_BYTES = 512 * 1024
_REQUEST_GONE = (846604, 846605)
_SINGLE, _GROUP = 1, 2


class WeComBot(BaseChannel):
    name = CHANNEL
    links_to_forms = True
    is_the_leaders = True

    def __init__(
        self, socket: BotSocket, api: WeComApi, accounts: BotAccounts, directory: Directory, artifacts: Artifacts
    ) -> None:
        self._socket, self._api, self._accounts = socket, api, accounts
        self._directory, self._artifacts = directory, artifacts
        self.connection = socket.connection
        self._pace = Pace(api.shared, self.name, {60: 30, 3600: 1000})

    def identify(self, account: str) -> Person | None:
        return self._directory.with_account(CHANNEL, account) or self._directory.with_account("wecom", account)

    async def fetch(self, file: RemoteFile) -> tuple[str, bytes]:
        fetched = await download(self._api.session, file.locator["url"])
        try:
            # The key comes without its base64 padding, and the file is padded to 32 bytes, not to AES's 16.
            key = base64.b64decode(file.locator["aeskey"] + "==")
            cipher = Cipher(algorithms.AES(key), modes.CBC(key[:16])).decryptor()
            padded = cipher.update(fetched.content) + cipher.finalize()
            unpadder = padding.PKCS7(256).unpadder()
            return fetched.name, unpadder.update(padded) + unpadder.finalize()
        except ValueError:
            raise FileUnavailable("it could not be decrypted") from None

    def address_of(self, name: str, recipient: Person | Group) -> str | None:
        if isinstance(recipient, Group):
            chat = recipient.addresses.get("wecom_chat")
            return f"{chat} " if chat else None
        userid = recipient.accounts.get("wecom")
        return recipient.accounts.get(CHANNEL) or (userid and self._accounts.chat_of(userid))

    def split(self, message: Message) -> list[Message]:
        return content.split(message, content.BOT)

    async def send(self, outbound: OutboundMessage) -> Receipt:
        try:
            receipt = await self._send(outbound)
        except WeComOutage as outage:
            self._socket.connection.down(str(outage), "send")
            raise
        self._socket.connection.up("send")
        return receipt

    async def _send(self, outbound: OutboundMessage) -> Receipt:
        message = outbound.message
        if message.card and message.card.actions:
            return await send_card(outbound, message.card, self._post)
        if outbound.maybe_sent:
            raise CannotTell("the smart bot cannot say whether an interrupted message arrived")
        return await self._post(
            outbound,
            await self._upload(message.attachments[0]) if message.attachments else content.markdown_of(message),
        )

    async def update(self, outbound: OutboundMessage, receipt: Receipt, token: str | None) -> Receipt:
        """A card can be changed only in the five seconds after a click on it."""
        if token and outbound.message.card:
            task_id, _, req_id = token.partition(" ")
            closed = content.closed_card_of(outbound.message, outbound.message.card, task_id)
            try:
                await self._pace.take(outbound.address)
                body = {"response_type": "update_template_card", "template_card": closed}
                await self._socket.request("aibot_respond_update_msg", body, posts=True, answering=req_id)
            except WeComRefused:
                pass
            else:
                return {}
        return await self.send(content.outcome_alone(outbound))

    async def _post(self, outbound: OutboundMessage, body: Json) -> Receipt:
        chat, in_group, req_id = outbound.address.partition(" ")
        if not self._socket.is_subscribed:
            raise TryLater(f"the smart bot is not connected: {self._socket.connection.problem}")
        await self._pace.take(chat)
        # Answering the mention comes first, because WeCom may refuse a push to a group.
        if req_id:
            try:
                await self._socket.request("aibot_respond_msg", body, posts=True, answering=req_id)
            except WeComRefused as refusal:
                if refusal.code not in _REQUEST_GONE:
                    raise
            else:
                return {}
        try:
            await self._socket.request(
                "aibot_send_msg", {"chatid": chat, "chat_type": _GROUP if in_group else _SINGLE} | body, posts=True
            )
        except WeComRefused as refusal:
            # WeCom documents no code for it, so any other refusal of a message to one person is taken to mean this.
            if in_group or _is_explained(refusal) or chat.lower() in self._accounts.have_written:
                raise
            raise NoContact(f"they have not written to the smart bot yet (error {refusal.code})") from refusal
        return {}

    async def _upload(self, attachment: Attachment) -> Json:
        data = await self._artifacts.read(attachment)
        kind, starts = content.media_type(attachment, data), range(0, len(data), _CHUNK_BYTES)
        described = {"type": kind, "filename": attachment.name, "total_size": len(data), "total_chunks": len(starts)}
        checksum = {"md5": hashlib.md5(data, usedforsecurity=False).hexdigest()}
        await self._pace.take("uploads of the whole bot")
        begun = await self._socket.request("aibot_upload_media_init", described | checksum, posts=False)
        upload = {"upload_id": begun["upload_id"]}
        for index, start in enumerate(starts):
            chunk = {"chunk_index": index, "base64_data": base64.b64encode(data[start : start + _CHUNK_BYTES]).decode()}
            await self._socket.request("aibot_upload_media_chunk", upload | chunk, posts=False)
        finished = await self._socket.request("aibot_upload_media_finish", upload, posts=False)
        return {"msgtype": kind, kind: {"media_id": finished["media_id"]}}


def _is_explained(refusal: WeComRefused) -> bool:
    if isinstance(refusal, WeComOutage):
        return refusal.has_a_known_cause
    return isinstance(refusal, FormRefused) or refusal.code == TASK_ID_TAKEN
