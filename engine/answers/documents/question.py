"""A question as the words to look for, each with how much it matters and the others that may stand for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from engine.answers.documents.synonyms import LONGEST, Phrase, Synonyms, is_place
from engine.answers.documents.terms import BREAK, HAN, folded, is_han, listed, units_of

_MOST_UNITS = 120
_LONGEST_WITH_ASIDES = 300
_ASKS = re.compile(r"[?吗几哪谁]|多少|多久|怎么|什么|\b(?:how|what|when|where|which|who|can i|do i)\b")
_HOW_MUCH = re.compile(r"\bhow (?:many|much|long|often|far|soon|early|fast|quickly)\b")
_HOW_LATE = re.compile(r"\bhow (?:long|soon|many days) after\b|\bhow far back\b|\bby when\b")
# A word that any question may have matters this much, and a word of the question before a follow-up that much.
COMMON, EARLIER = 0.35, 0.6


class Known(NamedTuple):
    """Some units of a question that the synonyms have as one word."""

    places: range
    others: dict[Phrase, float]
    is_subject: bool
    is_place: bool


@dataclass(frozen=True)
class Question:
    text: str
    units: list[str]
    weights: list[float]
    known: list[Known]
    # The first so many units were said just now. The rest are from the questions that this one follows.
    newest: int

    def words_at(self, places: range) -> str:
        """Some units as the asker wrote them."""
        written = {tuple(units_of(word)): word for word in re.findall(rf"[{HAN}]|[^\W{HAN}]+", self.text)}
        words = [written.get((self.units[place],), "") for place in places]
        return ("" if is_han(self.units[places[0]]) else " ").join(words) if all(words) else ""

    def is_a_verb(self, words: str) -> bool:
        return bool(re.search(rf"(?i)\b(?:i|we) {re.escape(words)}\b", self.text))


def read_question(text: str, earlier: Sequence[str], synonyms: Synonyms) -> Question:
    units = _units(text, synonyms)
    newest = len(units)
    units += [unit for before in earlier[:2] for unit in (BREAK, *_units(before, synonyms))]
    weights = [(COMMON if unit[:1].isdigit() else 1.0) if unit else 0.0 for unit in units]
    phrases = list(phrases_of(units))
    found = {places: phrase for places, phrase in phrases if phrase in synonyms}
    # A public holiday is no holiday.
    known = [
        Known(places, synonyms.of(phrase), synonyms.is_subject(phrase), is_place(phrase))
        for places, phrase in found.items()
        if not _is_inside(places, found)
    ]
    common = {place for places, phrase in phrases if phrase in _common() for place in places}
    # A common character may be part of a word that is not.
    words = [places for places, phrase in phrases if len(phrase) > 1 and phrase in synonyms and phrase not in _common()]
    for place in common - {place for places in words for place in places if is_han(units[place])}:
        weights[place] = COMMON
    for place in range(newest, len(units)):
        weights[place] *= EARLIER
    return Question(" ".join([*earlier[:1], text]), units, weights, known, newest)


def without_asides(text: str, synonyms: Synonyms) -> str:
    """Without the clauses that ask nothing and name no subject, such as "my rent is due"."""

    def matters(clause: str) -> bool:
        known = read_question(clause, (), synonyms).known
        return bool(_ASKS.search(folded(clause))) or any(each.is_subject for each in known)

    clauses = re.split(r"(?<=[，。！？])|(?<=[,.!?] )", text)
    return "".join(filter(matters, clauses)) if len(clauses) > 1 and len(text) <= _LONGEST_WITH_ASIDES else text


def is_about_other_places(text: str) -> bool:
    """Whether it names some places, and has no word for all the rest."""
    has_rest = re.search("other|elsewhere|其他|其它|其余", folded(text))
    return not has_rest and any(is_place(phrase) for _, phrase in phrases_of(units_of(text)))


def _units(text: str, synonyms: Synonyms) -> list[str]:
    """Chinese has no spaces, so its empty words are taken out only where they are no part of a known word."""
    units = units_of(_HOW_MUCH.sub("", _HOW_LATE.sub("deadline", folded(text))))[:_MOST_UNITS]
    phrases = list(phrases_of(units))
    words = [places for places, phrase in phrases if len(phrase) > 1 and (phrase in synonyms or phrase in _common())]
    for places, phrase in phrases:
        if phrase in _empty() and not _is_inside(places, words):
            units[places.start : places.stop] = [BREAK] * len(places)
    return units


def _is_inside(places: range, words: Iterable[range]) -> bool:
    return any(places[0] in word and places[-1] in word and word != places for word in words)


def phrases_of(units: Sequence[str]) -> Iterator[tuple[range, Phrase]]:
    for start in range(len(units)):
        for stop in range(start + 1, min(start + LONGEST, len(units)) + 1):
            if units[stop - 1] == BREAK:
                break
            yield range(start, stop), tuple(units[start:stop])


@cache
def _common() -> frozenset[Phrase]:
    return frozenset(tuple(units_of(word)) for word in listed("common"))


@cache
def _empty() -> frozenset[Phrase]:
    return frozenset(tuple(word) for word in listed("stop") if is_han(word))
