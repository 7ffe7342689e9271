"""Other words for the same thing: those of any workplace, and the company's own from its ontology."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from engine.answers.documents.terms import WORDS, units_of
from ontology.synonyms import Link

Phrase = tuple[str, ...]
Table = dict[Phrase, dict[Phrase, float]]
LONGEST = 8
# How much a match counts, where the asker's own word would count 1.
_SAME, _RELATED = 0.9, 0.7


class Synonyms:
    def __init__(self, of_company: Callable[[], Iterable[Link]] = tuple) -> None:
        self._of_company = of_company

    @cached_property
    def _tables(self) -> tuple[Table, Table, Table]:
        return _usual("synonyms"), _usual("subjects", "places"), _table_of(self._of_company())

    def __contains__(self, phrase: Phrase) -> bool:
        return any(phrase in table for table in self._tables)

    def is_subject(self, phrase: Phrase) -> bool:
        return any(phrase in table for table in self._tables[1:])

    def of(self, phrase: Phrase) -> dict[Phrase, float]:
        general, usual, own = (table.get(phrase, {}) for table in self._tables)
        # The company's word for a thing may be one that the usual list has more words for.
        onward = {far: _RELATED for near, trust in own.items() if trust == _SAME for far in _same_as(near)}
        others: dict[Phrase, float] = {}
        for other, trust in (*general.items(), *usual.items(), *own.items(), *onward.items()):
            others[other] = max(trust, others.get(other, 0))
        others.pop(phrase, None)
        return others


def is_place(phrase: Phrase) -> bool:
    return phrase in _usual("places")


def _same_as(phrase: Phrase) -> list[Phrase]:
    return [other for other, trust in _usual("subjects", "places").get(phrase, {}).items() if trust == _SAME]


@cache
def _usual(*names: str) -> Table:
    return _table_of(link for name in names for link in _usual_links(name))


def _usual_links(name: str) -> Iterator[Link]:
    for line in (WORDS / f"{name}.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            same, _, related = (part.split(",") for part in line.partition(">"))
            yield from ((same, same), (same, related))


def _table_of(links: Iterable[Link]) -> Table:
    table: Table = {}
    for said, meant in links:
        trust, others = _SAME if said == meant else _RELATED, _phrases(meant)
        for phrase in _phrases(said):
            known = table.setdefault(phrase, {})
            known |= {other: max(trust, known.get(other, 0)) for other in others}
    return table


def _phrases(words: Iterable[str]) -> list[Phrase]:
    return [phrase for word in words if (phrase := tuple(filter(None, units_of(word))))]
