"""What is left of a message once its values, and the words that only frame a request, are taken out."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from config.lazy import lazy_pattern
from engine.nlp.everyday import HAN
from engine.nlp.fillers import says_something
from engine.nlp.folding import as_typed
from engine.nlp.spans import Span, blank
from engine.nlp.terms import places_of

_PIECE = lazy_pattern(r"[^\0,;。!?]+")
_A_NAME = lazy_pattern(rf"(?:in|to) [a-z]+|[去到][{HAN}]{{2,3}}|为期.{{2,4}}")
_STOPS = r"[\s,;:.。!?、~\-–—]"
# The words that tied a piece to what was taken from beside it.
_LEAD_IN = lazy_pattern(
    rf"(?:{_STOPS}|(?:in order|and|but|so|then|please|it['’]?s|it is|i['’]m|i|we|need|want|am|going|to|for|on|in|at"
    r"|from|because|(?:the )?purpose(?: is|:))(?= )"
    r"|应该是?|目的是|主要是|因为|为了|需要|申请|麻烦|帮我|一趟|我们?|[想要去是的]|[到在从](?=..))*"
)
_TAIL = lazy_pattern(
    rf"(?:{_STOPS}|(?<![^ ])(?:and|please|thanks|to|for|on|in|at|from|by|of|the|an?|is|between|until|with)"
    r"|需要|申请|谢谢|我们?|(?<=了)得|[想要去到从在的吧啊])+$"
)


def remainder(
    text: str, taken: Sequence[Span[Any]], known: Collection[str] = (), idle: Sequence[Span[Any]] = ()
) -> list[Span[None]]:
    """The stretches of normalised text that say something.

    A `known` word is kept only between two of them, and what is `idle` only inside one or at its edge.
    """
    telling = blank(text, idle, " ")
    rest = blank(text, taken)
    found: list[Span[None]] = []
    for piece in _PIECE.finditer(blank(rest, places_of(known, rest))):
        if not says_something(telling[piece.start() : piece.end()]):
            continue
        start, end = piece.span()
        if found and ("\0" not in rest[found[-1].end : start] or _is_one_phrase(text, found[-1].end, start)):
            start = found.pop().start
        found.append(Span(start, end, None))
    return [trimmed(text, span) for span in found]


def _is_one_phrase(text: str, end: int, start: int) -> bool:
    """A name in the middle of a clause stays in it, since "boss wants me, pitch" would be no sentence."""
    return bool(_A_NAME.fullmatch(text, end, start))


def trimmed(text: str, span: Span[Any]) -> Span[None]:
    lead_in = _LEAD_IN.match(text, span.start, span.end)
    start = lead_in.end() if lead_in else span.start
    tail = _TAIL.search(text, max(start, span.end - 60), span.end)
    return Span(start, tail.start() if tail else span.end, None)


def joined(pieces: Sequence[Span[None]], text: str, typed: str) -> str:
    """The pieces as they were typed, as one text."""
    comma = "，" if re.search(f"[{HAN}]", text) else ", "
    return " ".join(comma.join(as_typed(text[piece.start : piece.end], typed) for piece in pieces).split())
