"""Whether a tool's signing settings give the signature in the vendor's manual, and if not, which would."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal, get_args

from config.tools.http_auth import Algorithm, Hmac, Sample, SecretEncoding, SignatureEncoding
from engine.contracts.result import ToolFailure
from engine.executor.kinds.http.encoding import compact_json
from engine.executor.kinds.http.signatures import Parts, signature_of

Status = Literal["ok", "warning", "failed"]
_CHOICES: dict[str, tuple[Any, ...]] = {
    "encoding": get_args(SignatureEncoding),
    "algorithm": get_args(Algorithm),
    "secret_encoding": get_args(SecretEncoding),
    "sort_keys": (False, True),
    "escape_unicode": (False, True),
}
_AROUND = 20
_STRING = r'"(?:[^"\\]|\\.)*"'


@dataclass(frozen=True)
class _Match:
    settings: dict[str, Any]
    body: str


def verdict_on_sample(signing: Hmac, sample: Sample, method: str) -> tuple[Status, str]:
    body = _as_sent(signing, sample.body)
    parts = Parts((sample.method or method).upper(), sample.path, sample.query, sample.timestamp, sample.nonce, body)
    if not (match := next(_matches(signing, sample, parts), None)):
        difference = first_difference(
            ("Errand", "the sample"), signature_of(signing, sample.secret, parts), sample.signature
        )
        return "failed", f"No setting gives the sample's signature. {difference} Check `message`, and the sample."
    if not match.settings and match.body == body:
        return "ok", "Errand gives the sample's signature."
    said = []
    if match.body != body:
        said.append("The sample signs another body than Errand would send.")
        said.append(first_difference(("Errand", "the sample"), body, match.body))
        said.append(f"Likely cause: {', '.join(likely_causes(body, match.body))}.")
    if spelling := [key for key in match.settings if key not in ("sort_keys", "escape_unicode")]:
        causes = (f"{key} ({getattr(signing, key) or 'none'} v {match.settings[key] or 'none'})" for key in spelling)
        said.append(f"The signature is made in another way. Likely cause: {', '.join(causes)}.")
    if match.settings:
        changes = ", ".join(f"`{key}: {json.dumps(value)}`" for key, value in match.settings.items())
        return "failed", " ".join([*said, f"Set {changes}."])
    if match.body == sample.body:
        return "warning", " ".join([*said, "This is harmless if the system checks the bytes that it receives."])
    return "failed", " ".join([*said, "The system seems to rewrite a body before it checks the signature."])


def _matches(signing: Hmac, sample: Sample, parts: Parts) -> Iterator[_Match]:
    """Those with the body as Errand would send it come first, and then those with the fewest changes."""
    changes = [
        {key: value for key, value in zip(_CHOICES, values, strict=True) if value != getattr(signing, key)}
        for values in product(*_CHOICES.values())
    ]
    for spelling, settings in product((_as_sent, _as_printed, _spaced), sorted(changes, key=len)):
        tried = signing.model_copy(update=settings | {"prefix": ""})
        body = spelling(tried, sample.body)
        try:
            signature = signature_of(tried, sample.secret, replace(parts, body=body))
        except ToolFailure:
            continue
        if sample.signature.endswith(signature):
            prefix = sample.signature.removesuffix(signature)
            yield _Match(settings | ({} if prefix == signing.prefix else {"prefix": prefix}), body)


def _as_sent(signing: Hmac, body: str) -> str:
    try:
        value = json.loads(body)
        return compact_json(value, sort_keys=signing.sort_keys, escape_unicode=signing.escape_unicode).decode()
    except (ValueError, RecursionError):
        return body


def _as_printed(signing: Hmac, body: str) -> str:
    return body


def _spaced(signing: Hmac, body: str) -> str:
    try:
        return json.dumps(json.loads(body), sort_keys=signing.sort_keys, ensure_ascii=signing.escape_unicode)
    except (ValueError, RecursionError):
        return body


def first_difference(labels: tuple[str, str], first: str, other: str) -> str:
    """Of two texts that should be the same bytes."""
    at = next((index for index, pair in enumerate(zip(first, other, strict=False)) if pair[0] != pair[1]), None)
    at = min(len(first), len(other)) if at is None else at
    shown = [repr(text[max(at - _AROUND, 0) : at + _AROUND]) for text in (first, other)]
    return f"They differ at byte {len(first[:at].encode()) + 1}: {labels[0]} {shown[0]}, {labels[1]} {shown[1]}."


def likely_causes(first: str, other: str) -> list[str]:
    """How two spellings of one JSON value differ."""
    try:
        if json.loads(first) != json.loads(other):
            return ["the content"]
    except (ValueError, RecursionError):
        return ["the content"]
    aspects: dict[str, Callable[[str], Any]] = {
        "spaces": lambda text: re.findall(r"\s", re.sub(_STRING, "", text)),
        "key order": lambda text: json.dumps(json.loads(text, parse_float=lambda _: 0, parse_int=lambda _: 0)),
        "escaping": lambda text: sorted(re.findall(_STRING, text)),
        "how numbers are written": lambda text: sorted(re.findall(r"[-0-9][-+.eE0-9]*", re.sub(_STRING, "", text))),
    }
    return [name for name, aspect in aspects.items() if aspect(first) != aspect(other)]
