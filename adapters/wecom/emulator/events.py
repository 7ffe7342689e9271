"""Encrypted callbacks to the bot, its passive replies to them, and the XML of both."""

import re
import secrets
import string
import time
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from adapters.emulators.callbacks import Attempt, Callback, Courier
from adapters.emulators.faults import Faults
from adapters.emulators.ledger import Call, Ledger, Refused
from adapters.emulators.screen import Json
from adapters.emulators.server import random_text
from adapters.wecom.emulator.app import App
from adapters.wecom.emulator.cipher import CallbackCipher
from adapters.wecom.emulator.tasks import Task

DEADLINE_SECONDS = 5
URL_CHECK_DEADLINE_SECONDS = 1
RETRIES = 2
PASSIVE_REPLY = "passive reply"
CHANGE_BY_REPLY_TYPE = {"update_button": "button", "update_template_card": "template_card"}
WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
INTEGER_TAGS = ("Type", "Style", "Mode")


class Events:
    def __init__(
        self, corp_id: str, app: App, cipher: CallbackCipher, courier: Courier, ledger: Ledger, faults: Faults
    ) -> None:
        self._faults = faults
        self._corp_id = corp_id
        self._app = app
        self._cipher = cipher
        self._courier = courier
        self._ledger = ledger

    async def send(self, fields: Json, *, signed: bool = True, clicked: Task | None = None) -> Callback:
        agent_id = self._app.agent_id
        event = {"ToUserName": self._corp_id, "CreateTime": int(time.time()), "AgentID": agent_id, **fields}
        ciphertext = self._cipher.encrypt(_to_xml(event))
        body = _to_xml({"ToUserName": self._corp_id, "AgentID": str(agent_id), "Encrypt": ciphertext}).encode()
        is_dropped = clicked is not None and self._faults.takes_click()

        async def send(earlier: Sequence[Attempt]) -> Attempt:
            if is_dropped:
                return Attempt(None, 0)
            query = self._signed_query(ciphertext)
            if not signed:
                query["msg_signature"] = secrets.token_hex(20)
            attempt = await self._courier.send(
                "POST", deadline=DEADLINE_SECONDS, body=body, query=query, headers={"Content-Type": "text/xml"}
            )
            if signed and attempt.status == 200 and attempt.body:
                self._take_reply(attempt.body, str(event.get("FromUserName", "")).lower(), clicked)
            return attempt

        # A forged request does not come from WeCom, so nothing retries it.
        return await Callback(event, send).deliver(self._courier, RETRIES if signed else 0)

    async def verify_url(self) -> bool:
        echo = random_text(19, string.digits)
        ciphertext = self._cipher.encrypt(echo)
        query = {**self._signed_query(ciphertext), "echostr": ciphertext}
        attempt = await self._courier.send("GET", deadline=URL_CHECK_DEADLINE_SECONDS, query=query)
        return attempt.status == 200 and attempt.body == echo.encode()

    def _signed_query(self, ciphertext: str) -> dict[str, str]:
        timestamp, nonce = str(int(time.time())), random_text(10, string.digits)
        signature = self._cipher.signature(timestamp, nonce, ciphertext)
        return {"msg_signature": signature, "timestamp": timestamp, "nonce": nonce}

    def _take_reply(self, body: bytes, userid: str, clicked: Task | None) -> None:
        try:
            reply = _open_reply(body, self._cipher)
            self._ledger.calls.append(Call(PASSIVE_REPLY, reply))
            self._apply_reply(reply, userid, clicked)
        except (ValueError, Refused) as problem:
            self._ledger.refuse(PASSIVE_REPLY, f"dropped: {problem}")

    def _apply_reply(self, reply: Json, userid: str, clicked: Task | None) -> None:
        if str(reply.get("to_user_name")).lower() != userid or userid not in self._app.members:
            raise ValueError("ToUserName is not the member who caused the callback")
        if reply.get("from_user_name") != self._corp_id or not reply.get("create_time"):
            raise ValueError("it needs the corp id as FromUserName, and a CreateTime")
        kind = str(reply.get("msg_type"))
        if kind not in CHANGE_BY_REPLY_TYPE or clicked is None:
            raise ValueError(f"MsgType {kind!r} does not answer this callback")
        part = CHANGE_BY_REPLY_TYPE[kind]
        self._app.tasks.change(PASSIVE_REPLY, clicked, [userid], {part: reply.get(part)})


def _to_xml(fields: Json) -> str:
    """Strings go in CDATA, a dict nests, and a list repeats its tag."""
    return _element("xml", fields)


def _open_reply(body: bytes, cipher: CallbackCipher) -> Json:
    """Verify and decrypt a passive reply into the JSON API's names. Raises ValueError if WeCom could not."""
    envelope = _parse(body)
    ciphertext, signature, timestamp, nonce = (
        envelope.findtext(tag, "") for tag in ("Encrypt", "MsgSignature", "TimeStamp", "Nonce")
    )
    if not (timestamp and nonce) or signature != cipher.signature(timestamp, nonce, ciphertext):
        raise ValueError("its signature is missing or wrong")
    return _children(_parse(cipher.decrypt(ciphertext).encode()))


def _element(tag: str, value: object) -> str:
    if isinstance(value, list):
        return "".join(_element(tag, item) for item in value)
    if isinstance(value, dict):
        inner = "".join(_element(name, child) for name, child in value.items())
    elif isinstance(value, str):
        inner = "<![CDATA[" + value.replace("]]>", "]]]]><![CDATA[>") + "]]>"
    else:
        inner = str(value)
    return f"<{tag}>{inner}</{tag}>"


def _parse(document: bytes) -> Element:
    try:
        return fromstring(document)
    except ParseError as error:
        raise ValueError("it is not XML") from error


def _children(parent: Element) -> Json:
    fields: Json = {}
    for child in parent:
        name = "keyname" if child.tag == "KeyName" else WORD_START.sub("_", child.tag).lower()
        if name.endswith("_list"):
            fields.setdefault(name, []).append(_value(child))
        else:
            fields[name] = _value(child)
    return fields


def _value(element: Element) -> Any:
    if len(element):
        return _children(element)
    text = element.text or ""
    return int(text) if element.tag in INTEGER_TAGS else text
