"""How alike sentences are in their spelling: TF-IDF over character n-grams, words and pairs of words."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

_TAG = r"\0[^\0]+\0"
# Digits are left out: a number alone says nothing of what it is for.
_LATIN = r"[a-z']+"
_OTHER_LETTER = r"[^\W\d_a-z]"


def tag(name: str) -> str:
    """Stands in a sentence for a kind of word, and counts as one feature."""
    return f"\0{name}\0"


def _pieces(word: str, sizes: Sequence[int]) -> list[str]:
    return [word[at : at + size] for size in sizes for at in range(len(word) - size + 1)]


def _characters(text: str) -> Counter[str]:
    grams: Counter[str] = Counter(re.findall(_TAG, text) * 2)
    text = re.sub(_TAG, " ", text)
    for word in re.findall(_LATIN, text):
        grams.update(_pieces(f" {word} ", (2, 3, 4)))
    for run in re.findall(f"{_OTHER_LETTER}+", text):
        grams.update(_pieces(run, (1, 2)))
    return grams


def _words(text: str) -> Counter[str]:
    words = re.findall(f"{_LATIN}|{_OTHER_LETTER}", re.sub(_TAG, " ", text))
    return Counter([*words, *map(" ".join, pairwise(["^", *words])), *re.findall(_TAG, text)])


class _TfIdf:
    def __init__(self, grams_of: Callable[[str], Counter[str]], examples: Sequence[str]) -> None:
        self._grams_of = grams_of
        self._total = len(examples)
        self._examples_with = Counter(gram for example in examples for gram in grams_of(example))
        self._column = {gram: column for column, gram in enumerate(self._examples_with)}
        self._examples = self._vectors(examples).T.tocsr()

    def cosines(self, texts: Sequence[str]) -> Matrix:
        return np.asarray((self._vectors(texts) @ self._examples).toarray())

    def _vectors(self, texts: Sequence[str]) -> Any:
        from scipy.sparse import csr_array

        values: list[float] = []
        columns: list[int] = []
        ends = [0]
        for text in texts:
            weights = {
                gram: (1 + math.log(count)) * (1 + math.log((1 + self._total) / (1 + self._examples_with[gram])))
                for gram, count in self._grams_of(text).items()
            }
            # N-grams that no example has still count in the length, so one shared word does not make a match.
            length = math.hypot(*weights.values())
            known = [gram for gram in weights if gram in self._column]
            values += [weights[gram] / length for gram in known]
            columns += [self._column[gram] for gram in known]
            ends.append(len(columns))
        return csr_array((values, columns, ends), shape=(len(texts), len(self._column)), dtype=float)


class NgramIndex:
    """It takes normalised text."""

    def __init__(self, examples: Sequence[str]) -> None:
        self._views = [_TfIdf(_characters, examples), _TfIdf(_words, examples)]

    def cosines(self, texts: Sequence[str]) -> Matrix:
        """A row for each text and a column for each example."""
        characters, words = (view.cosines(texts) for view in self._views)
        return (characters + words) / 2
