"""Sums spelled out in English: "forty quid", "twelve pounds fifty"."""

import re

from config.lazy import lazy_pattern
from engine.nlp.currencies import currency_at

_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_VALUES = (
    {"a": 1}
    | dict(zip(f"{_ONES}|{_TEENS}".split("|"), range(1, 20), strict=True))
    | dict(zip(_TENS.split("|"), range(20, 100, 10), strict=True))
)
_WORD = rf"(?:{_TENS}|{_TEENS}|{_ONES}|hundred|thousand|million|half|few|several|couple)\b"
_TO_99 = rf"(?:(?:{_TENS})(?:[ -](?:{_ONES}))?|{_TEENS}|{_ONES})"
_TO_999 = rf"(?:(?:a|{_TO_99}) hundred(?:(?: and)? {_TO_99})?|{_TO_99})"
WHOLE = rf"(?:(?:a|{_TO_999}) thousand(?:(?: and)? {_TO_999})?|{_TO_999})"
_WHOLE = lazy_pattern(WHOLE)
# Loose, so that "forty or fifty quid" is taken whole and then found unreadable.
_SUM = lazy_pattern(rf"\b(?:a )?{_WORD}(?:[ -](?:(?:and|or|to|point|and a) )?{_WORD}){{0,12}}")
_CENTS = lazy_pattern(rf"(?: and)? (?P<cents>{_WORD}(?:[ -]{_WORD})?)")
_AFTER_CENTS = lazy_pattern(r"$|[,.!]| (?:for|on|back|at|each|apiece|per|please|yesterday|today|last)\b")
_NOTES = {"a fiver": "5  quid", "a tenner": "10  quid"}
_NOTE = lazy_pattern(rf"\b(?:{'|'.join(_NOTES)})\b")


def sums_in_digits(text: str) -> str:
    """The same length as the text, so that spans still fit. What is not certain stays in words."""
    text = _NOTE.sub(lambda note: _NOTES[note[0]], text)
    for whole in _SUM.finditer(text):
        unit = currency_at(text, whole.end() + 1) if text.startswith(" ", whole.end()) else None
        # In "two £50 receipts" the currency is the next number's.
        if not (unit and _WHOLE.fullmatch(whole[0])) or re.match(r"\.? ?[0-9]", text[unit.end : unit.end + 3]):
            continue
        more = _CENTS.match(text, unit.end)
        if more and not _is_cents(more):
            continue
        end, cents = (more.end(), f".{value_of(more['cents'])}") if more else (unit.end, "")
        # The padding goes in the middle, so that the words on both sides still touch the sum.
        digits = f"{value_of(whole[0])}{cents}".ljust(end - whole.start() - len(unit.value))
        text = text[: whole.start()] + digits + unit.value + text[end:]
    return text


def _is_cents(more: re.Match[str]) -> bool:
    is_plain = _WHOLE.fullmatch(more["cents"]) and _AFTER_CENTS.match(more.string, more.end())
    return bool(is_plain) and 10 <= value_of(more["cents"]) <= 99


def value_of(words: str) -> int:
    total = 0
    for word in re.findall("[a-z]+", words):
        if word == "thousand":
            total *= 1000
        elif word == "hundred":
            total += total % 100 * 99
        else:
            total += _VALUES.get(word, 0)
    return total
