"""Text in mail headers, as Chinese mail systems really encode it."""

import base64
import binascii
import contextlib
import re
from collections.abc import Mapping
from email.parser import HeaderParser
from email.utils import getaddresses
from urllib.parse import unquote_to_bytes

_WORD = rb"=\?([\w-]+)(?:\*[\w-]+)?\?([bBqQ])\?([^?]*)\?="
# Senders that declare these use characters from their superset.
_CHINESE = ("gb2312", "gbk", "gb_2312-80", "x-gbk", "cp936")
_RECIPIENT_HEADERS = ("To", "Cc", "Delivered-To")


class Headers:
    def __init__(self, raw: bytes) -> None:
        # Latin-1 keeps every byte, for `decoded` to make sense of.
        self._message = HeaderParser().parsestr(raw.decode("latin-1"))

    def text(self, name: str) -> str:
        return decoded(self._message.get(name, "").encode("latin-1"))

    def is_addressed_to(self, email: str) -> bool:
        """Headers are parsed undecoded, so that a display name can never pass for an address."""
        values = [value for name in _RECIPIENT_HEADERS for value in self._message.get_all(name, [])]
        try:
            return any(address.lower() == email.lower() for value in values for _, address in getaddresses([value]))
        except RecursionError:
            return False


def decoded(raw: bytes) -> str:
    pieces, end = [], 0
    # Neighbouring words are joined before decoding, since some senders split a character between two.
    pending, charset = b"", ""
    for word in re.finditer(_WORD, raw):
        between, declared = raw[end : word.start()], word[1].decode().lower()
        if between.strip() or declared != charset:
            pieces += [_text(pending, charset), _text(between) if between.strip() else ""]
            pending = b""
        pending, charset, end = pending + _unpacked(word[2], word[3]), declared, word.end()
    return " ".join("".join([*pieces, _text(pending, charset), _text(raw[end:])]).split())


def parameter(parameters: Mapping[bytes, bytes], name: bytes) -> str:
    """A MIME parameter, whether it is plain, in encoded words, or percent-encoded and in sections."""
    sections = sorted(
        (int(key[1] or 0), bool(key[2]), value)
        for written, value in parameters.items()
        if (key := re.fullmatch(name + rb"(?=\*)(?:\*([0-9]{1,3}))?(\*)?", written))
    )
    if not any(is_encoded for _, is_encoded, _ in sections):
        return decoded(b"".join(value for *_, value in sections) or parameters.get(name, b""))
    joined = b"".join(unquote_to_bytes(value) if is_encoded else value for _, is_encoded, value in sections)
    declared = re.match(rb"([\w-]*)'[\w-]*'", joined)
    return _text(joined[declared.end() :], declared[1].decode().lower()) if declared else _text(joined)


def _unpacked(encoding: bytes, text: bytes) -> bytes:
    try:
        return base64.b64decode(text + b"==") if encoding in b"bB" else binascii.a2b_qp(text, header=True)
    except binascii.Error:
        return text


def _text(raw: bytes, charset: str = "") -> str:
    for candidate in ("gb18030" if charset in _CHINESE else charset or "utf-8", "utf-8", "gb18030"):
        with contextlib.suppress(LookupError, ValueError):
            return raw.decode(candidate)
    return raw.decode("latin-1")
