"""How another system proves that a webhook is its own: an HMAC over a declared string, or a plain token."""

import base64
import hmac
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from config.fields import Duration, Spec
from config.problems import suggest

_PLACEHOLDER = re.compile(r"(\{[^{}]*\})")
_HEADER_PLACEHOLDER = re.compile(r"\{header:([\w-]+)\}")
# Unix times of this length or more are in milliseconds.
_MILLISECOND_DIGITS = 12

STYLES: dict[str, dict[str, Any]] = {
    "github": {"header": "X-Hub-Signature-256", "prefix": "sha256="},
    "stripe": {
        "header": "Stripe-Signature",
        "prefix": "v1=",
        "signs": "{timestamp}.{body}",
        "timestamp_header": "Stripe-Signature",
        "timestamp_prefix": "t=",
    },
    "bamboohr": {
        "header": "X-BambooHR-Signature",
        "signs": "{body}{timestamp}",
        "timestamp_header": "X-BambooHR-Timestamp",
        # Its retries go on for 75 minutes, and may keep their first timestamp.
        "max_age": "2h",
    },
    "standard": {
        "header": "webhook-signature",
        "prefix": "v1,",
        "encoding": "base64",
        "signs": "{header:webhook-id}.{timestamp}.{body}",
        "timestamp_header": "webhook-timestamp",
        "secret_encoding": "base64",
    },
}


class Signature(Spec):
    # One of STYLES, which gives the keys that are left out.
    style: str | None = None
    header: str
    # What stands before the signature in its header.
    prefix: str = ""
    signs: str = "{body}"
    algorithm: Literal["sha1", "sha256", "sha512"] = "sha256"
    encoding: Literal["hex", "base64"] = "hex"
    secret_encoding: Literal["text", "base64"] = "text"
    timestamp_header: str | None = None
    timestamp_prefix: str = ""
    max_age: Duration = timedelta(minutes=5)

    @model_validator(mode="after")
    def _covers_the_request(self) -> Self:
        placeholders = _PLACEHOLDER.findall(self.signs)
        for placeholder in placeholders:
            if placeholder not in ("{body}", "{timestamp}") and not _HEADER_PLACEHOLDER.fullmatch(placeholder):
                raise ValueError(f"`signs` cannot hold {placeholder}. Use {{body}}, {{timestamp}} or {{header:NAME}}.")
        if "{body}" not in placeholders or "{{" in self.signs:
            raise ValueError("the body is not signed, so anyone could change it. Put {body} in `signs`.")
        if ("{timestamp}" in placeholders) != bool(self.timestamp_header):
            raise ValueError("`timestamp_header` and {timestamp} in `signs` go together. Give both or neither.")
        return self

    def key_from(self, secret: str) -> bytes:
        """Raises ValueError if the secret is not in its encoding."""
        if self.secret_encoding == "text":
            return secret.encode()
        return base64.b64decode(secret.removeprefix("whsec_"), validate=True)

    def is_valid(self, secret: str, body: bytes, headers: Mapping[str, str], now: datetime) -> bool:
        timestamp = ""
        if self.timestamp_header:
            timestamp = next(iter(_values(headers.get(self.timestamp_header, ""), self.timestamp_prefix)), "")
            sent_at = _time_of(timestamp)
            if sent_at is None or abs(now - sent_at) > self.max_age:
                return False
        digest = hmac.digest(self.key_from(secret), self._signed(body, timestamp, headers), self.algorithm)
        # While a secret is being replaced, a header holds a signature for each.
        given = _values(headers.get(self.header, ""), self.prefix)
        if self.encoding == "hex":
            return any(_is_same(signature.lower(), digest.hex()) for signature in given)
        return any(_is_same(signature, base64.b64encode(digest).decode()) for signature in given)

    def _signed(self, body: bytes, timestamp: str, headers: Mapping[str, str]) -> bytes:
        def bytes_of(part: str) -> bytes:
            if header := _HEADER_PLACEHOLDER.fullmatch(part):
                return _bytes(headers.get(header[1], ""))
            return {"{body}": body, "{timestamp}": _bytes(timestamp)}.get(part, part.encode())

        return b"".join(map(bytes_of, _PLACEHOLDER.split(self.signs)))


def _with_style(written: object) -> object:
    keys = {"style": written} if isinstance(written, str) else written
    if not isinstance(keys, dict) or "style" not in keys:
        return keys
    style = str(keys["style"])
    if style not in STYLES:
        raise ValueError(f"`{style}` is not a style of signature. {suggest(style, STYLES)}")
    return STYLES[style] | keys


class _StyledSignature(Signature):
    """For editors, which must not ask for a `header` that the style gives."""

    header: str = ""


WrittenSignature = Annotated[Signature, BeforeValidator(_with_style, json_schema_input_type=str | _StyledSignature)]


class Token(Spec):
    """The secret itself, in a header or in the address."""

    header: str | None = None
    query: str | None = None
    prefix: str = ""

    @model_validator(mode="after")
    def _in_one_place(self) -> Self:
        if bool(self.header) == bool(self.query):
            raise ValueError("a token is in one place. Give it either `header` or `query`.")
        return self

    def is_valid(self, secret: str, headers: Mapping[str, str], query: Mapping[str, str]) -> bool:
        given = headers.get(self.header, "") if self.header else query.get(self.query or "", "")
        return _is_same(given, self.prefix + secret)


def _values(header: str, prefix: str) -> list[str]:
    """Each that follows the prefix, in a header such as `t=1700000000,v1=5257a8,v1=6ffbb5`."""
    return re.findall(rf"(?:^|[\s,;]){re.escape(prefix)}([^\s,;]+)", header)


def _time_of(timestamp: str) -> datetime | None:
    try:
        if timestamp.isdigit():
            return datetime.fromtimestamp(int(timestamp) / (1000 if len(timestamp) >= _MILLISECOND_DIGITS else 1), UTC)
        time = datetime.fromisoformat(timestamp)
    except (ValueError, OverflowError, OSError):
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _bytes(text: str) -> bytes:
    # The server keeps a header's bytes that are not UTF-8 as surrogates.
    return text.encode(errors="surrogateescape")


def _is_same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(_bytes(given), _bytes(wanted))
