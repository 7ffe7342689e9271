"""How alike sentences are in their spelling: TF-IDF over character n-grams, words and pairs of words.

scikit-learn's vectorizer would leave unknown n-grams out of a sentence's length, and takes a second to import.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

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


def character_grams(text: str) -> Counter[str]:
    grams: Counter[str] = Counter(re.findall(_TAG, text) * 2)
    text = re.sub(_TAG, " ", text)
    for word in re.findall(_LATIN, text):
        grams.update(_pieces(f" {word} ", (2, 3, 4)))
    for run in re.findall(f"{_OTHER_LETTER}+", text):
        grams.update(_pieces(run, (1, 2)))
    return grams


def word_grams(text: str) -> Counter[str]:
    words = re.findall(f"{_LATIN}|{_OTHER_LETTER}", re.sub(_TAG, " ", text))
    return Counter([*words, *map(" ".join, pairwise(["^", *words])), *re.findall(_TAG, text)])


class _TfIdf:
    """An inverted index: for each n-gram, the examples that have it and its weight in each."""

    def __init__(self, grams_of: Callable[[str], Counter[str]], examples: Sequence[str]) -> None:
        self._grams_of = grams_of
        self._total = len(examples)
        counts = [grams_of(example) for example in examples]
        self._examples_with = Counter(gram for grams in counts for gram in grams)
        positions, weights = defaultdict(list), defaultdict(list)
        for position, grams in enumerate(counts):
            for gram, weight in self._unit_vector(grams).items():
                positions[gram].append(position)
                weights[gram].append(weight)
        self._postings = {gram: (np.array(positions[gram]), np.array(weights[gram])) for gram in positions}

    def cosines(self, text: str) -> Matrix:
        cosines = np.zeros(self._total)
        for gram, weight in self._unit_vector(self._grams_of(text)).items():
            if gram in self._postings:
                positions, weights = self._postings[gram]
                cosines[positions] += weight * weights
        return cosines

    def _unit_vector(self, grams: Counter[str]) -> dict[str, float]:
        weights = {
            gram: (1 + math.log(count)) * (1 + math.log((1 + self._total) / (1 + self._examples_with[gram])))
            for gram, count in grams.items()
        }
        # N-grams that no example has still count in the length, so one shared word does not make a match.
        length = math.hypot(*weights.values())
        return {gram: weight / length for gram, weight in weights.items()}


class NgramIndex:
    """It takes normalised text."""

    def __init__(self, examples: Sequence[str]) -> None:
        self._characters, self._words = _TfIdf(character_grams, examples), _TfIdf(word_grams, examples)

    def cosines(self, texts: Sequence[str]) -> Matrix:
        """A row for each text and a column for each example."""
        return np.array([(self._characters.cosines(text) + self._words.cosines(text)) / 2 for text in texts])
