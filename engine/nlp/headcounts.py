"""Numbers of people: 八个人, "six people", "4 of us"."""

from decimal import Decimal

from config.lazy import lazy_pattern
from engine.nlp.numbers import read_numbers
from engine.nlp.spans import Span, blank
from engine.nlp.when.words import CARDINAL, R, count_of

_HEADS = lazy_pattern(
    r" ?(?:个?人(?![民工力事])|[位名](?![置字称])|个(?:同事|客户|客人|访客))"
    rf"|[ -]?(?:people|persons?|ppl|pax|of us|attendees|participants|guests|visitors|colleagues|seats|seater){R}"
)
_SPELLED = lazy_pattern(rf"(?P<for>(?<=\bfor ))?{CARDINAL}")
_CLAUSE_END = lazy_pattern(r"$|[,.;!?]| (?:\0|(?:on|at|from|in|please)\b)")


def read_headcounts(text: str) -> list[Span[Decimal | None]]:
    """Empty unless they account for every figure that could be one: "2 people and 3 more" is left to be asked about."""
    numbers = [span for span in read_numbers(text, expected=True) if _HEADS.match(text, span.end)]
    for word in _SPELLED.finditer(text):
        if _HEADS.match(text, word.end()) or (word["for"] is not None and _CLAUSE_END.match(text, word.end())):
            numbers.append(Span(*word.span(), Decimal(count_of(word[0]))))
    return [] if read_numbers(blank(text, numbers), expected=False) else numbers
