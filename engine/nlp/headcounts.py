"""Numbers of people: 八个人, "six people", "4 of us"."""

from collections.abc import Sequence
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.nlp.numbers import read_numbers
from engine.nlp.qualifiers import PLURAL
from engine.nlp.spans import Span
from engine.nlp.when.words import CARDINAL, YEAR, R, count_of

_HEADS = lazy_pattern(
    r" ?(?:个?人(?![民工力事])|[位名](?![置字称])|个(?:同事|客户|客人|访客|座位))"
    r"|[ -]?(?:people|persons?|ppl|pax|of us|others|adults|heads|seats|seater"
    rf"|(?:attendee|participant|guest|visitor|colleague|client|customer|engineer|member|candidate|student)s?){R}"
)
_SPELLED = lazy_pattern(rf"(?P<for>(?<=\bfor ))?{CARDINAL}")
_CLAUSE_END = lazy_pattern(r"$|[,.;!?]| (?:\0|(?:on|at|from|in|please)\b)")
# It counts something else, or is part of 1:1.
_THINGS = lazy_pattern(rf"{PLURAL}| ?(?:[台块张把间部套]|个(?=\w)|:[0-9]|(?:hour|hr|min)s?{R})")
_YEAR = lazy_pattern(YEAR)
# The speaker comes on top.
_AND_ME = lazy_pattern(
    r"\b(?:me|myself) (?:and|plus|\+)|\b(?:and|plus) (?:me|myself)\b|[0-9a-z] others\b|我[和跟与加]|加上?我|不[含算]我"
)


def read_headcounts(text: str, numbers: Sequence[Span[Decimal | None]]) -> list[Span[Decimal | None]]:
    """Those of the `numbers` that may count people, and the ones in words that surely do."""
    heads = [span for span in read_numbers(text, expected=True) if _HEADS.match(text, span.end)]
    for word in _SPELLED.finditer(text):
        is_alone = word[0] == text.strip() or (word["for"] is not None and _CLAUSE_END.match(text, word.end()))
        if is_alone or _HEADS.match(text, word.end()):
            heads.append(Span(*word.span(), Decimal(count_of(word[0]))))
    others = [
        span for span in numbers if span not in heads and not _is_something_else(span, text, beside_heads=bool(heads))
    ]
    found = sorted([*heads, *others], key=lambda span: span.start)
    return [Span(span.start, span.end, None) for span in found] if _AND_ME.search(text) else found


def _is_something_else(number: Span[object], text: str, *, beside_heads: bool) -> bool:
    is_a_year = beside_heads and _YEAR.fullmatch(text, number.start, number.end)
    return bool(is_a_year or _THINGS.match(text, number.end))
