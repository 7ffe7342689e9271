"""Which texts hold each term, and how often."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from engine.answers.documents.terms import key_of, terms_of, units_of

POSTING = np.dtype([("term", "<u4"), ("text", "<u4"), ("count", "<f4")])
Rows = NDArray[np.void]
Numbers = NDArray[np.float64]
Places = NDArray[np.intp]


def rows_of(texts: Iterable[Mapping[str, float]]) -> Rows:
    """Each text is given as its parts, with how many times each counts."""
    rows: list[tuple[int, int, float]] = []
    for number, parts in enumerate(texts):
        counts: dict[str, float] = {}
        for part, weight in parts.items():
            for term, count in Counter(terms_of(units_of(part))).items():
                counts[term] = counts.get(term, 0) + weight * count
        rows += ((key_of(term), number, count) for term, count in counts.items())
    return np.array(rows, dtype=POSTING)


class Postings:
    def __init__(self, rows: Rows, size: int) -> None:
        order = np.argsort(rows["term"], kind="stable")
        self._terms, self._texts, self._counts = (rows[name][order] for name in ("term", "text", "count"))
        self.size = size
        self.lengths = np.bincount(self._texts, self._counts, minlength=size)

    def of(self, phrase: Sequence[str]) -> tuple[Places, Numbers]:
        """A phrase of several units counts as found where all of its pairs are."""
        terms = terms_of(phrase)[len(phrase) :] or phrase
        return reduce(_in_both, map(self._of_term, terms))

    def _of_term(self, term: str) -> tuple[Places, Numbers]:
        key = np.uint32(key_of(term))
        found = slice(self._terms.searchsorted(key), self._terms.searchsorted(key, "right"))
        return self._texts[found].astype(np.intp), self._counts[found].astype(np.float64)


def _in_both(first: tuple[Places, Numbers], second: tuple[Places, Numbers]) -> tuple[Places, Numbers]:
    texts, in_first, in_second = np.intersect1d(first[0], second[0], return_indices=True)
    return texts, np.minimum(first[1][in_first], second[1][in_second])
