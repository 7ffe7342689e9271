"""Days that a message names for another reason than to ask for them."""

from collections.abc import Callable, Sequence

from config.lazy import lazy_pattern
from engine.nlp.fillers import says_something
from engine.nlp.spans import Span, blank
from engine.nlp.when.calendar import DAY, Period
from engine.nlp.when.leftovers import is_past, own_clause
from engine.nlp.when.words import L, R

Named = Span[Period | None]

_QUARTER = 89 * DAY
_OWNS = lazy_pattern("的|['’]s")
_NEXT_WORD = lazy_pattern(r" (?!(?:off|and|or|in|on|at|to|for|from|i|we|as|please|too)\b)[a-z]+|[^ -~]{2}")
# These tie a clause's day to the days that are asked for.
_GOES_ON = lazy_pattern(
    rf"{L}(?:back|return\w*|until|till|too|also|either|as well|again|or|maybe|probably|possibly|might|still|already"
    rf"|can['’]?t|cannot|won['’]?t|out|away){R}|[也还再或回返]|上班|可能|已经|来不了|不[来在能]"
)


def topics(text: str, named: Sequence[Named], known: Sequence[str]) -> list[Named]:
    """A quarter or a year that only says what shorter days are about: "Q1 planning", 2027年经销商大会."""

    def describes(span: Named) -> bool:
        if _OWNS.match(text, span.end):
            return True
        word = _NEXT_WORD.match(text, span.end)
        return bool(word and (word[0].strip() not in known if word[0].isascii() else says_something(word[0], known)))

    long = [span for span in named if span.value and span.value.end - span.value.start >= _QUARTER]
    return list(filter(describes, long)) if len(long) < len(named) else []


def reasons(text: str, named: Sequence[Named], asks: Callable[[str], bool]) -> list[Named]:
    """The others, if one clause `asks` for its days and each other tells of something else: 周六结婚，周五请假.

    `asks` is given a clause with * for its day, as a keyword has it.
    """
    rest = blank(text, named)
    clauses = [own_clause(rest, span.start, span.end) for span in named]
    asking = [at for at, (before, after) in enumerate(clauses) if asks(f"{before}*{after}")]
    if len(asking) != 1 or is_past(*clauses[asking[0]]):
        return []
    others = [" ".join(clause) for at, clause in enumerate(clauses) if at != asking[0]]
    if all(says_something(words) and not _GOES_ON.search(words) for words in others):
        return [span for at, span in enumerate(named) if at != asking[0]]
    return []
