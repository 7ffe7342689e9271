"""Text in mail headers, as Chinese mail systems really encode it."""

from collections.abc import Sequence
from email.errors import HeaderParseError
from email.header import decode_header
from email.parser import HeaderParser
from email.utils import decode_params, getaddresses, unquote

# Senders that declare these use characters from their superset, GB18030.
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
    """`decode_header` joins neighbouring words before they are decoded, so a character may be split between two."""
    text = " ".join(_text(raw).split())
    try:
        words = decode_header(text)
    except HeaderParseError:
        return text
    return " ".join("".join(_word(content, charset) for content, charset in words).split())


def parameter(names_and_values: Sequence[bytes | None], name: str) -> str:
    """A MIME parameter, whether it is plain, in encoded words, or percent-encoded and in sections."""
    items = [(item or b"").decode("latin-1") for item in names_and_values]
    pairs = zip(map(str.lower, items[::2]), items[1::2], strict=False)
    try:
        # It takes the first pair for the header's own value.
        value = dict(decode_params([("", ""), *pairs])).get(name, "")
    except (TypeError, ValueError):
        # Its sections cannot be put in order. One such message must not spoil the search.
        return ""
    if isinstance(value, str):
        return decoded(unquote(value).encode("latin-1"))
    charset, _language, text = value
    return _text(unquote(text).encode("latin-1"), charset or "")


def _word(content: bytes | str, charset: str | None) -> str:
    if isinstance(content, str):
        return content
    # `decode_header` gives the text between encoded words in this encoding.
    return _text(content, charset) if charset else content.decode("raw-unicode-escape", errors="replace")


def _text(raw: bytes, declared: str = "") -> str:
    """Text that declares no charset is UTF-8, or else raw GBK, which Chinese mail systems still send."""
    charset = declared.lower().partition("*")[0].removeprefix("unknown-8bit")
    try:
        return raw.decode("gb18030" if charset in _CHINESE else charset or "utf-8")
    except (LookupError, ValueError):
        return raw.decode("gb18030", errors="replace")
