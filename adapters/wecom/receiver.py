"""The self-built app's callback: checking, decrypting and reading what WeCom posts."""

import base64
import hashlib
import hmac
import logging
import struct
from collections.abc import Mapping

from aiohttp import web
from defusedxml import ElementTree
from wechatpy.enterprise.crypto import PrpCrypto
from wechatpy.exceptions import WeChatException

from adapters.wecom.content import card_and_action
from adapters.wecom.settings import WeCom
from engine.contracts.ports import Inbox, NotStored
from engine.contracts.request import Click, RemoteFile, Request

log = logging.getLogger(__name__)

PATH = "/wecom/callback"
_FILES = ("image", "video", "file")
# The app gets no transcript of a voice message.
_KINDS = ("text", *_FILES, "voice", "location", "link")


class WeComReceiver:
    def __init__(self, settings: WeCom, inbox: Inbox) -> None:
        self._settings, self._inbox = settings, inbox
        self._warned_of: set[str] = set()
        self._cipher = PrpCrypto(base64.b64decode(settings.aes_key.get_secret_value() + "="))

    @property
    def routes(self) -> list[web.RouteDef]:
        return [web.get(PATH, self._prove_ownership), web.post(PATH, self._receive)]

    async def _prove_ownership(self, request: web.Request) -> web.Response:
        # A + that was not percent-encoded arrives as a space.
        echo = self._open(request.query.get("echostr", "").replace(" ", "+"), request.query)
        self._inbox.note("wecom", "url_verification", "answered")
        return web.Response(text=echo)

    async def _receive(self, request: web.Request) -> web.Response:
        ciphertext = self._fields(await request.read()).get("Encrypt", "")
        fields = self._fields(self._open(ciphertext, request.query).encode())
        try:
            if event := event_of(fields):
                await self._inbox.accept(event)
            else:
                self._inbox.note("wecom", fields.get("Event") or fields.get("MsgType", ""), "ignored")
        except NotStored:
            self._inbox.note("wecom", "unread", "not_stored")
            return web.Response(status=503, text="Not stored. Please send it again.")
        return web.Response()

    def _open(self, ciphertext: str, query: Mapping[str, str]) -> str:
        signed = [
            self._settings.token.get_secret_value(),
            query.get("timestamp", ""),
            query.get("nonce", ""),
            ciphertext,
        ]
        expected = hashlib.sha1("".join(sorted(signed)).encode(errors="replace")).hexdigest()
        if not hmac.compare_digest(expected.encode(), query.get("msg_signature", "").encode(errors="replace")):
            self._refuse("wrong_signature", "Check ERRAND_WECOM__TOKEN.")
            raise web.HTTPForbidden(text="Wrong signature.")
        try:
            return str(self._cipher.decrypt(ciphertext, self._settings.corp_id))
        except (WeChatException, ValueError, IndexError, struct.error):
            self._refuse("not_decrypted", "Check ERRAND_WECOM__AES_KEY and ERRAND_WECOM__CORP_ID.")
            raise web.HTTPForbidden(text="Cannot be decrypted.") from None

    def _fields(self, xml: bytes) -> dict[str, str]:
        try:
            return {element.tag: element.text or "" for element in ElementTree.fromstring(xml)}
        except (ElementTree.ParseError, ValueError, LookupError):
            self._inbox.note("wecom", "unread", "malformed")
            raise web.HTTPBadRequest(text="This is not a WeCom callback.") from None

    def _refuse(self, outcome: str, fix: str) -> None:
        self._inbox.note("wecom", "unread", outcome)
        if outcome not in self._warned_of:
            self._warned_of.add(outcome)
            log.warning("Refused a WeCom callback: %s. %s", outcome.replace("_", " "), fix)


def event_of(fields: dict[str, str]) -> Request | Click | None:
    """None for whatever is neither, which is acknowledged and dropped."""
    match fields:
        case {"FromUserName": user, "MsgId": message_id, "MsgType": kind} if kind in _KINDS:
            files = []
            if kind in _FILES and "MediaId" in fields:
                files.append(RemoteFile(name=fields.get("FileName", ""), locator={"media_id": fields["MediaId"]}))
            return Request(
                id=f"wecom:{user}:{message_id}",
                channel="wecom",
                account=user,
                text=fields.get("Content", "") if kind == "text" else "",
                files=files,
                unreadable=kind != "text" and not files,
            )
        case {"FromUserName": user, "Event": "template_card_event" | "template_card_menu_event", "EventKey": key}:
            card_id, action = card_and_action(key)
            # A click has no id of its own, and its time has only whole seconds.
            identity = [fields.get(name, "") for name in ("CreateTime", "TaskId", "ResponseCode")]
            return Click(
                id=":".join(["wecom", user, key, *identity]),
                channel="wecom",
                account=user,
                card_id=card_id,
                action=action,
                update_token=fields.get("ResponseCode"),
            )
    return None
