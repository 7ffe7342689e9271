"""Hiding a request's secrets in text."""

import re
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.contracts.redaction import Redaction, Secret
from engine.contracts.result import ErrorCode, Result
from engine.nlp.masking import MASK, mask_numbers

# Unlike \b, it lets a secret begin or end with a sign or a Chinese character, whatever stands beside that.
_NOT_WITHIN_A_WORD = r"(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9]))"
_DIGITS = r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?"
_NUMBER = lazy_pattern(rf"(?<![a-z0-9.]){_DIGITS}(?![a-z0-9])")
# Smaller ones number the lines of a list.
_SMALLEST_TELLING_NUMBER = 10
_RUN_ID = r"(?<![a-z0-9])(?![0-9]{10})[2-9a-hjkmnp-z]{10}(?![a-z0-9])"
_FIGURE = r"\d(?:[\d,.:/-]*\d)?|[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]+"
_QUOTED = r"(?<=“)[^”]+(?=”)|(?<=«)[^»]+(?=»)|(?<=「)[^」]+(?=」)|(?<=„)[^“”]+(?=[“”])"
# After these, no system has said anything, so the message is Errand's own.
_UNANSWERED = {
    ErrorCode.UNKNOWN_TOOL,
    ErrorCode.UNREACHABLE,
    ErrorCode.DNS,
    ErrorCode.TLS,
    ErrorCode.INTERRUPTED,
    ErrorCode.HELD_BACK,
}
_ONLY_A_STATUS = lazy_pattern(r"HTTP [0-9]{3}")


def without(text: str, secrets: Sequence[Secret]) -> str:
    values = [secret for secret in secrets if isinstance(secret, str) and secret]
    # Wording comes first: it is known by its whole text, which hiding a value inside it would change.
    wordings = {secret.text: secret.masked for secret in secrets if isinstance(secret, Redaction)}
    if wordings:
        text = re.sub(_any_of(wordings), lambda found: wordings[found[0]], text)
    if values:
        text = re.sub(_any_of([MASK, *values]), MASK, text, flags=re.IGNORECASE)
        numbers = _numbers_in(values)
        text = _NUMBER.sub(lambda found: MASK if _value_of(found[0]) in numbers else found[0], text)
    return mask_numbers(text)


def without_figures(text: str, public: Collection[str] = ()) -> str:
    """For words that may speak of a sensitive value in any form. What is `public` stays, and so does a reference."""
    kept = "|".join([_RUN_ID, _any_of(public)]) if public else _RUN_ID
    return re.sub(f"({kept})|{_FIGURE}", lambda found: found[1] or MASK, text)


def without_quotations(text: str, kept: Collection[str] = ()) -> str:
    return re.sub(_QUOTED, lambda found: found[0] if found[0] in kept else MASK, text)


def said_by_the_tool(result: Result) -> dict[str, str]:
    """The parts of an error's data that may quote the call's arguments."""
    if not result.error_code or result.error_code in _UNANSWERED:
        return {}
    texts = {name: part for name, part in result.data.items() if isinstance(part, str)}
    return {name: text for name, text in texts.items() if not _ONLY_A_STATUS.fullmatch(text)}


def _any_of(texts: Iterable[str]) -> str:
    alternatives = "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
    return f"{_NOT_WITHIN_A_WORD}(?:{alternatives}){_NOT_WITHIN_A_WORD}"


def _numbers_in(values: Iterable[str]) -> set[Decimal]:
    """Of those that are one amount, so that £900.00 is also found as 900."""
    found = (re.findall(_DIGITS, value) for value in values)
    numbers = {_value_of(digits[0]) for digits in found if len(digits) == 1}
    return {number for number in numbers if number >= _SMALLEST_TELLING_NUMBER}


def _value_of(digits: str) -> Decimal:
    return Decimal(digits.replace(",", ""))
