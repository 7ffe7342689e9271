"""Which rows some words speak of: "the docks", 显示器."""

import re
from collections.abc import Sequence

from engine.nlp.everyday import HAN
from engine.nlp.rows.words import stem
from engine.nlp.spans import normalise
from engine.nlp.terms import read_terms
from engine.orchestrator.inputs.rows.layout import Layout, Row

_POINTING = re.compile(
    r"(?<![a-z0-9])(?:the|those|these|that|this|of|for|on|all|my|our|ones?|line|row|number|list|from|it|them)(?![a-z0-9])"
    r"|'s|[那这][个些几]?[条项行笔台]?|一[条项行笔]|[的把]|费用?$|\([^()]{1,3}\)$"
)


def rows_called(rows: Sequence[Row], words: str, layout: Layout) -> list[int]:
    """Their places. Those with just that name push out those that only have it in theirs."""
    fitting = [at for at, row in enumerate(rows) if is_called(row, words, layout)]
    return [at for at in fitting if _words_of(str(rows[at].only(layout.name))) == _words_of(words)] or fitting


def is_called(row: Row, words: str, layout: Layout) -> bool:
    for name, kind in layout.given.items():
        value = row.only(name) if kind.is_wordy else None
        if isinstance(value, str):
            own, said = _words_of(value), _words_of(words)
            if own and said and all(any(_is_in(word, other) for other in own) for word in said):
                return True
        elif value and any(span.value == value for span in read_terms(normalise(words), kind.glossary)):
            return True
    return False


def points_at_nothing(words: str) -> bool:
    return not _words_of(words)


def _words_of(name: str) -> set[str]:
    return set(map(stem, re.findall(rf"[^\W{HAN}]+|[{HAN}]+", _POINTING.sub(" ", normalise(name)))))


def _is_in(word: str, other: str) -> bool:
    return word == other or (not word.isascii() and word in other)
