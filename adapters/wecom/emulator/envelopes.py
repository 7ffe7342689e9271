"""The XML of callbacks and of passive replies."""

import re
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from adapters.emulators.screen import Json
from adapters.wecom.emulator.cipher import CallbackCipher

WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
INTEGER_TAGS = ("Type", "Style", "Mode")


def to_xml(fields: Json) -> str:
    """Strings go in CDATA, a dict nests, and a list repeats its tag."""
    return _element("xml", fields)


def open_reply(body: bytes, cipher: CallbackCipher) -> Json:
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
        name = "checkbox" if name == "check_box" else name
        if name.endswith("_list"):
            fields.setdefault(name, []).append(_value(child))
        else:
            fields[name] = _value(child)
    return fields


def _value(element: Element) -> Any:
    if len(element):
        return _children(element)
    text = element.text or ""
    if element.tag == "IsChecked":
        return text == "true"
    return int(text) if element.tag in INTEGER_TAGS else text
