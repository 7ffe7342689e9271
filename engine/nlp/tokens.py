"""The tokens of normalised text: numbers, Latin words and codes. No reader may take part of one."""

import re
from collections.abc import Sequence

from config.lazy import lazy_pattern
from engine.nlp.numbers import NUMBER, number_of
from engine.nlp.spans import Span

_TOKEN = lazy_pattern(
    # Up to two letters before a digit begin a code (w1, a4, g1234). A longer word may touch its number: taxi86.
    r"(?P<code>[a-z]{1,2}[0-9][a-z0-9]*(?:[-_][a-z0-9]+)*|[a-z]+(?:[-_][a-z]+)*[-_][0-9][a-z0-9]*(?:[-_][a-z0-9]+)*)"
    rf"|[a-z]+|(?P<number>(?>{NUMBER}))"
)
_CLAUSE_BREAK = lazy_pattern(r"[;。!?、]|,(?![0-9]{3})|\. ")
_PHRASE_BREAK = r"(?<=[^\x00-\x7f]) | (?=[^\x00-\x7f])"
# How far from a value its neighbours are looked for.
_REACH = 60


def inner_places(text: str) -> set[int]:
    """The offsets that lie inside a token, where no value may start or end."""
    return {
        place
        for token in _TOKEN.finditer(text)
        # 周五五十块 holds two numbers, since 五五十 is none.
        if token[0][0].isascii() or (token[0][-1] not in "0123456789" and number_of(token[0]) is not None)
        for place in range(token.start() + 1, token.end())
    }


def text_beside(text: str, start: int, end: int) -> tuple[str, str]:
    return text[max(0, start - _REACH) : start], text[end : end + _REACH]


def clause_beside(text: str, start: int, end: int) -> tuple[str, str]:
    """What stands before and after a span, as far as the next punctuation."""
    before, after = text_beside(text, start, end)
    return _CLAUSE_BREAK.split(before)[-1], _CLAUSE_BREAK.split(after)[0]


def words_beside(text: str, span: Span[object], walls: Sequence[Span[object]]) -> tuple[str, str]:
    """As `clause_beside`, but no further than the nearest of the walls, or a space that divides Chinese phrases."""
    before, after = clause_beside(text, span.start, span.end)
    start = max([span.start - len(before), *(wall.end for wall in walls if wall.end <= span.start)])
    end = min([span.end + len(after), *(wall.start for wall in walls if wall.start >= span.end)])
    return re.split(_PHRASE_BREAK, text[start : span.start])[-1], re.split(_PHRASE_BREAK, text[span.end : end])[0]
