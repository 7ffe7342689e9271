"""Sending to people through the self-built app."""

from adapters.base import BaseChannel
from adapters.downloads import download
from adapters.pacing import Pace
from adapters.wecom import content
from adapters.wecom.api import Json, WeComApi, WeComRefused, file_body, json_body
from adapters.wecom.cards import send_card
from config.people import Directory, Person
from config.settings import Group
from engine.contracts.delivery import Attachment, CannotTell, DeliveryFailed, Message, TryLater
from engine.contracts.ports import Artifacts, FileUnavailable, Outage, OutboundMessage, Receipt
from engine.contracts.request import RemoteFile

_CODE_SPENT = (42022, 60140)
_NO_VALID_RECIPIENT = 81013
_DUPLICATE_CHECK_SECONDS = 4 * 3600


class WeComApp(BaseChannel):
    name = "wecom"
    links_to_forms = True
    closes_cards = True
    # The WeChat plug-in (微信插件) shows none.
    may_hide_cards = True

    def __init__(self, api: WeComApi, directory: Directory, artifacts: Artifacts) -> None:
        self._agent = {"agentid": api.settings.agent_id}
        self.connection = api.connection
        self._api, self._directory, self._artifacts = api, directory, artifacts
        self._pace = Pace(api.shared, self.name, {60: 30, 3600: 1000})

    def identify(self, account: str) -> Person | None:
        return self._directory.with_account("wecom", account)

    async def fetch(self, file: RemoteFile) -> tuple[str, bytes]:
        stale = None
        for _ in ("with the token in hand", "with a new one"):
            try:
                stale = await self._api.access_token(stale)
            except (DeliveryFailed, TryLater) as error:
                raise FileUnavailable(str(error)) from error
            query = file.locator | {"access_token": stale}
            fetched = await download(self._api.session, f"{self._api.settings.api_url}media/get", params=query)
            # An error comes as JSON with status 200, and without a file name.
            if fetched.name or not fetched.content.startswith(b'{"errcode"'):
                return file.name or fetched.name, fetched.content
        raise FileUnavailable(f"WeCom refused: {fetched.content[:20].decode(errors='replace')}")

    def address_of(self, name: str, recipient: Person | Group) -> str | None:
        return recipient.accounts.get("wecom") if isinstance(recipient, Person) else None

    def split(self, message: Message) -> list[Message]:
        return content.split(message, content.APP)

    async def send(self, outbound: OutboundMessage) -> Receipt:
        message = outbound.message
        if message.card and message.card.actions:
            return await send_card(outbound, message.card, self._post) | {"task_id": outbound.id}
        # WeCom can drop a repeat of the same text. That is safe only for words that are never rightly said twice.
        checked = outbound.unique and not message.attachments
        if outbound.maybe_sent and not (checked and outbound.age < _DUPLICATE_CHECK_SECONDS):
            raise CannotTell("WeCom cannot say whether an interrupted message arrived")
        body = await self._media(message.attachments[0]) if message.attachments else content.text_of(message)
        check = {"enable_duplicate_check": 1, "duplicate_check_interval": _DUPLICATE_CHECK_SECONDS}
        return await self._post(outbound, body | check if checked else body)

    async def update(self, outbound: OutboundMessage, receipt: Receipt, token: str | None) -> Receipt:
        # Each code works once, for 72 hours. The click's is the fresher.
        for code in filter(None, (token, receipt.get("response_code"))):
            if await self._close(outbound, code, receipt.get("task_id")):
                return {}
        return await self.send(content.outcome_alone(outbound))

    async def _close(self, outbound: OutboundMessage, code: str, task_id: str | None) -> bool:
        """The whole card is replaced, so that its heading changes. If WeCom refuses that, its buttons still go."""
        if not (card := outbound.message.card):
            return False
        target = self._agent | {"userids": [outbound.address], "response_code": code}
        whole = content.greyed_card_of(outbound.message, card, task_id)
        for change in ({"template_card": whole}, {"button": {"replace_name": card.outcome}}):
            try:
                await self._api.call_as_app("message/update_template_card", json_body(target | change), posts=True)
            except Outage:
                raise
            except WeComRefused as refusal:
                if refusal.code in _CODE_SPENT:
                    return False
            else:
                return True
        return False

    async def _post(self, outbound: OutboundMessage, body: Json) -> Receipt:
        await self._pace.take(outbound.address.lower())
        sent = await self._api.call_as_app(
            "message/send", json_body(self._agent | {"touser": outbound.address} | body), posts=True
        )
        if sent.get("invaliduser") or sent.get("unlicenseduser"):
            raise WeComRefused(_NO_VALID_RECIPIENT)
        return {key: sent[key] for key in ("msgid", "response_code") if sent.get(key)}

    async def _media(self, attachment: Attachment) -> Json:
        data = await self._artifacts.read(attachment)
        kind, body = content.media_type(attachment, data), file_body(attachment.name, data)
        uploaded = await self._api.call_as_app("media/upload", body, posts=False, type=kind)
        return {"msgtype": kind, kind: {"media_id": uploaded["media_id"]}}
