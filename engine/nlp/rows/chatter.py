"""Telling the rows of a message from what is said before, between and after them."""

from collections.abc import Collection
from dataclasses import dataclass

from config.lazy import lazy_pattern
from engine.nlp.rows.counts import Count
from engine.nlp.rows.grouping import Group
from engine.nlp.rows.prices import Price
from engine.nlp.rows.words import AS_WELL, Bare, Name, verbs_in
from engine.nlp.when.words import L, R

# With one of these, words are a sentence and not the name of a thing.
_SENTENCE = lazy_pattern(
    rf"{L}(?:i|we|you|it|they|them|this|that|these|is|are|was|were|has|have|will|can|should|put|stick|goes|bill){R}"
    r"|[我你您他她](?!们?的)|[了吗吧呢请]|能不能|[比较很挺][急赶]|[前内]要?[到送]"
)
_STAFF = lazy_pattern(
    r"(?:new )?(?:people|(?:person|starter|joiner|hire|intern|colleague)s?)|新?(?:人|同事|员工|实习生)(?:入职|报到)?"
)


@dataclass(frozen=True)
class Chatter:
    text: str
    # The text with its figures and the other inputs' words blanked.
    blanked: str
    job_words: Collection[str]

    def is_a_remark(self, group: Group) -> bool:
        """As "and it is urgent" is, though "and we need mice" is not."""
        return all(map(_SENTENCE.search, self._names(group)))

    def is_wanted_as_well(self, group: Group) -> bool:
        return bool(AS_WELL.search(group.words_in(self.blanked)))

    def counts_staff(self, group: Group) -> bool:
        """ "We have hired 3 people" says why things are needed."""
        return not group.has(Price, Bare) and any(map(_STAFF.fullmatch, self._names(group)))

    def without_opening(self, rows: list[Group]) -> list[Group]:
        """In "I need new kit: 3 laptops" and "we are moving and need 3 desks", the first words are no row."""
        first = next((at for at, row in enumerate(rows) if _has_an_exact_figure(row)), 0)
        return rows[first:] if first and self._announce(rows[:first], rows[first]) else rows

    def _announce(self, opening: list[Group], row: Group) -> bool:
        if ":" in row.joint:
            return True
        if any(group.has_figure for group in opening):
            return False
        is_wanted = any(map(self._has_a_verb, opening))
        if row.is_listed_on:
            return not is_wanted and self._has_a_verb(row)
        return not (is_wanted and any(group.is_listed_on for group in opening))

    def _has_a_verb(self, group: Group) -> bool:
        return bool(verbs_in(group.words_in(self.blanked), self.job_words))

    def _names(self, group: Group) -> list[str]:
        return [self.text[name.start : name.end] for name in group.of(Name)]


def _has_an_exact_figure(group: Group) -> bool:
    """Unlike "a few things" or 一批办公用品."""
    return group.has(Price, Bare) or any(count.value.value is not None for count in group.of(Count))
