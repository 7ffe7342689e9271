"""Ontology terms in a sentence, by their labels and synonyms."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from engine.nlp.denials import read_denials
from engine.nlp.spans import Span, blank, normalise_known
from ontology.rules import Term

if TYPE_CHECKING:
    from engine.nlp.searching import TermIndex

# Beside these, a denied term only says which one the other replaces.
_INSTEAD = re.compile(r"\b(?:instead|rather|make it|change|switch)\b|[改换][成为用请]")


class Glossary(tuple[Term, ...]):
    """Terms, indexed by how their words begin, so that reading takes no longer when there are thousands."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self._by_start: dict[str, list[tuple[str, Term]]] = {}
        self._by_end: dict[str, list[tuple[str, Term]]] = {}
        for term in self:
            for word in filter(None, dict.fromkeys(map(normalise_known, term.words))):
                self._by_start.setdefault(word[:3], []).append((word, term))
                self._by_end.setdefault(word[-2:], []).append((word, term))
        self._initials = {start[0] for start in self._by_start}

    @cached_property
    def searched(self) -> "TermIndex":
        from engine.nlp.searching import TermIndex  # Few messages need it.

        return TermIndex(self)

    def narrower(self, word: str) -> list[tuple[str, Term]]:
        """Terms that are named by a qualifier and this word, each with its qualifier: 高级 for 算法工程师."""
        longer = self._by_end.get(word[-2:], ())
        return [(other.removesuffix(word).strip(), term) for other, term in longer if other.endswith(word)]

    def words_in(self, text: str) -> list[tuple[str, Term]]:
        """The longest first."""
        places = [at for at, character in enumerate(text) if character in self._initials]
        starts = dict.fromkeys(text[at : at + size] for at in places for size in (1, 2, 3))
        found = [entry for start in starts for entry in self._by_start.get(start, ()) if entry[0] in text]
        return sorted(found, key=lambda entry: -len(entry[0]))


def read_terms(text: str, terms: Iterable[Term]) -> list[Span[Term]]:
    """Longer words win, so that 火车票 is not also read as 车票. A word that two terms share gives both."""
    found: list[Span[Term]] = []
    spans_of: dict[str, list[tuple[int, int]]] = {}
    for word, term in (terms if isinstance(terms, Glossary) else Glossary(terms)).words_in(text):
        if word not in spans_of:
            spans_of[word] = [match.span() for match in re.finditer(_pattern_of(word), blank(text, found))]
        found += [Span(*span, term) for span in spans_of[word]]
    return sorted(found, key=lambda span: span.start)


def possible_terms(text: str, spans: Sequence[Span[Term]], terms: Iterable[Term]) -> list[Term | None]:
    """The terms said, with None for one that is denied, and with any narrower term whose words are said apart."""
    glossary = terms if isinstance(terms, Glossary) else Glossary(terms)
    rest = blank(text, spans)
    denied = [denial.name for denial in read_denials(text, spans)]
    if _INSTEAD.search(text) and len(denied) == len(spans) - 1:
        spans = [span for span in spans if span not in denied]
    found: list[Term | None] = []
    for span in spans:
        found.append(None if span in denied else span.value)
        found += [term for extra, term in glossary.narrower(text[span.start : span.end]) if _has_word(rest, extra)]
    return found


def places_of(words: Iterable[str], text: str) -> list[Span[None]]:
    """Where the workspace's own words stand in normalised text."""
    present = [word for word in map(normalise_known, words) if word and word in text]
    return [Span(*hit.span(), None) for word in present for hit in re.finditer(_pattern_of(word), text)]


def _pattern_of(word: str) -> str:
    return rf"(?<![a-z]){re.escape(word)}(?:e?s)?(?![a-z])" if word.isascii() else re.escape(word)


def _has_word(text: str, word: str) -> bool:
    return len(word) > 1 and bool(re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", text))
