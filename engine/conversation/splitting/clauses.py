"""A message's clauses, and how strongly each is set off from the one before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from config.lazy import lazy_pattern
from engine.nlp.everyday import HAN

_STOP = rf"[，、]|,(?!\d{{3}})| [-–—] |(?<=[{HAN}]) | (?=[{HAN}])|(?<=[^\w'’]) "
_JOINED = r" [+&] |\band\b(?: then\b)?|\bthen\b|然后|以及|[并而]且|(?<!\w)再|(?<=\w)还有(?![几多没空吗])"
_NUMBER = rf"[1-5][.、)）](?!\d)|[1-5] (?=[{HAN}])|(?<![周期拜、])[一二三四五]、(?![一二三四五])"
_ITEM = rf"(?<![^\s:：，,;；。])(?:{_NUMBER})|[①-⑤]"
_LINE = rf"[\n;；。！？!?]|\.(?= )|(?P<item>{_ITEM})"
_TURN = (
    r"\b(?:also|plus|btw|separately|secondly)\b"
    r"|另外|此外|顺[便带]|(?<!\w)(?:还有(?![几多没空吗])|对了|同时|二是|另(?!一))"
)
_BREAK = lazy_pattern(f"(?i)(?:(?:(?P<turn>{_TURN})|(?P<line>{_LINE})|(?P<joined>{_JOINED})|{_STOP}) *)+")

# By a stop, by "and", by a new sentence, or by "also".
Break = Literal["stop", "joined", "line", "turn"]
_STRONGEST_FIRST: tuple[Break, ...] = ("turn", "line", "joined")


@dataclass
class Clause:
    start: int
    text: str
    after: Break
    is_numbered: bool = False
    # What it does by itself, if that is clear, and the workflow that it asks for.
    does: Literal["request", "question", "other"] | None = None
    workflow: str | None = None
    # How likely it is to be a request, by itself or with the rest of its sentence.
    likely: float = 0
    is_sure: bool = False
    # A later clause asks for it once more, so it is no mere background.
    is_named_again: bool = False


def sentence_of(clause: Clause, clauses: Sequence[Clause], text: str) -> str:
    """With the clauses around it that only a stop sets off."""
    start = max((one.start for one in clauses if one.after != "stop" and one.start <= clause.start), default=0)
    following = min(
        (one.start for one in clauses if one.after != "stop" and one.start > clause.start), default=len(text)
    )
    return text[start : max(one.start + len(one.text) for one in clauses if one.start < following)]


def has_clauses(text: str) -> bool:
    return bool(_BREAK.search(text))


def clauses_in(text: str) -> Iterator[Clause]:
    start = 0
    after: Break = "stop"
    is_numbered = False
    for found in _BREAK.finditer(text):
        if words := text[start : found.start()].rstrip():
            mark = found[0][0] if found[0][0] in "?？" else ""
            # "Also" and "btw" may come last, too.
            yield Clause(
                start, words + mark, "turn" if found["turn"] and found.end() == len(text) else after, is_numbered
            )
        start, is_numbered = found.end(), bool(found["item"])
        after = next((name for name in _STRONGEST_FIRST if found[name]), "stop")
    if text[start:]:
        yield Clause(start, text[start:], after, is_numbered)
