"""Which label a sentence belongs to, from its likeness to example phrases in spelling and, if known, in meaning."""

import io
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.nlp.linear import Features, Vocabulary, sparse_rows
from engine.nlp.ngrams import character_grams, word_grams
from engine.nlp.vector_cache import Vectors

# Chosen by cross-validation; docs/evaluation.md has the method.
_MEANING_WEIGHT = 1.5
_NEIGHBOURS = 3
_SAME_SPELLING = 0.45
_SAME_MEANING = 0.75
_RESEMBLANCE = 0.2
_MANY_EXAMPLES = 40
# Meaning is weighed by closeness to this many of the examples at most, which keeps training linear.
_LANDMARKS = 768


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    # A stock phrase, which is dropped if an example of another label says much the same.
    gives_way: bool = False
    # The one label that it warns against. It is dropped if it resembles another label that has few examples.
    against: str | None = None


@dataclass(frozen=True)
class Score:
    label: str
    probability: float
    # Mean cosine to the label's nearest examples. Unlike the probability, it is low for a sentence like none of them.
    similarity: float


@dataclass(frozen=True)
class _Spelling:
    """A sentence as one sparse vector, in which pieces of words and whole words count equally."""

    characters: Vocabulary
    words: Vocabulary

    @property
    def size(self) -> int:
        return len(self.characters.hashes) + len(self.words.hashes)

    def vector(self, characters: Features, words: Features) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        first, second = self.characters.vector(characters), self.words.vector(words)
        positions = np.concatenate([first[0], second[0] + len(self.characters.hashes)])
        return positions, np.concatenate([first[1], second[1]]) / np.float32(2**0.5)


@dataclass(frozen=True)
class _Arrays:
    labels: NDArray[np.str_]
    # A row for each n-gram, or for each landmark, and a column for each label.
    weights: NDArray[np.float16]
    landmark_weights: NDArray[np.float32]
    bias: NDArray[np.float32]
    # The examples are in the order of their labels. These are the first of each label, and then the end.
    label_starts: NDArray[np.intp]
    # Their spelling, as compressed sparse rows.
    row_starts: NDArray[np.int32]
    positions: NDArray[np.int32]
    values: NDArray[np.float16]
    # It has no columns if their meaning is not known.
    meanings: NDArray[np.float16]


class Classifier:
    """Logistic regression, whose training grows linearly with the examples. Using it needs NumPy alone.

    It takes normalised text and needs two labels or more. Give `vectors` for every sentence, or for none.
    """

    def __init__(self, spelling: _Spelling, arrays: _Arrays) -> None:
        self._spelling, self._arrays = spelling, arrays
        self._labels: list[str] = arrays.labels.tolist()
        self._landmarks = _landmarks(arrays.meanings)

    @classmethod
    def train(cls, examples: Sequence[Example], vectors: Vectors | None = None) -> Self:
        characters = [character_grams(example.text) for example in examples]
        words = [word_grams(example.text) for example in examples]
        spelling = _Spelling(Vocabulary.of(characters), Vocabulary.of(words))
        rows = sparse_rows(list(map(spelling.vector, characters, words)), spelling.size)
        meanings = np.zeros((len(examples), 0), np.float32) if vectors is None else vectors
        dropped = _giving_way(examples, rows, meanings) | _in_the_way(examples, rows)
        kept = sorted((at for at in range(len(examples)) if at not in dropped), key=lambda at: examples[at].label)
        rows, meanings, labels = rows[kept], meanings[kept], [examples[at].label for at in kept]
        names, starts, numbered = np.unique(labels, return_index=True, return_inverse=True)
        stored = meanings.astype(np.float16)
        weights, landmark_weights, bias = _fit(rows, stored, numbered)
        starts, spelt = np.append(starts, len(labels)), (rows.indptr, rows.indices, rows.data.astype(np.float16))
        return cls(spelling, _Arrays(names, weights, landmark_weights, bias, starts, *spelt, stored))

    def scores(
        self, text: str, vector: Vectors | None = None, *, limit: int, also: Collection[str] = ()
    ) -> list[Score]:
        """The likeliest labels and those in `also`, best first."""
        arrays, size = self._arrays, self._spelling.size
        positions, values = self._spelling.vector(character_grams(text), word_grams(text))
        logits = values @ arrays.weights[positions].astype(np.float32) + arrays.bias
        if vector is not None:
            logits += _closeness(vector, self._landmarks) @ arrays.landmark_weights
        odds = np.exp(logits - logits.max())
        spelt = np.zeros(size, np.float32)
        spelt[positions] = values
        return [
            Score(self._labels[at], float(odds[at] / odds.sum()), self._similarity(at, spelt, vector))
            for rank, at in enumerate(np.argsort(-odds, kind="stable").tolist())
            if rank < limit or self._labels[at] in also
        ]

    def has_many_examples(self, label: str) -> bool:
        return bool(np.diff(self._arrays.label_starts)[self._labels.index(label)] >= _MANY_EXAMPLES)

    def _similarity(self, label: int, spelt: NDArray[np.float32], vector: Vectors | None) -> float:
        arrays = self._arrays
        first, end = arrays.label_starts[label : label + 2]
        starts = arrays.row_starts[first : end + 1]
        cells = slice(starts[0], starts[-1])
        sums = np.append(0, np.cumsum(spelt[arrays.positions[cells]] * arrays.values[cells], dtype=np.float64))
        cosines = np.diff(sums[starts - starts[0]])
        if vector is not None:
            cosines = (cosines + arrays.meanings[first:end].astype(np.float32) @ vector) / 2
        return float(np.sort(cosines)[-_NEIGHBOURS:].mean())

    def to_bytes(self) -> bytes:
        stream, parts = io.BytesIO(), vars(self._spelling).items()
        vocabularies = {f"{part}_{name}": array for part, known in parts for name, array in vars(known).items()}
        np.savez(stream, **vocabularies, **vars(self._arrays))
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content), allow_pickle=False) as stored:
            parts = (part.name for part in fields(_Spelling))
            spelling = _Spelling(*(Vocabulary(stored[f"{part}_hashes"], stored[f"{part}_rarity"]) for part in parts))
            return cls(spelling, _Arrays(*(stored[array.name] for array in fields(_Arrays))))


def _landmarks(meanings: NDArray[np.float16]) -> Vectors:
    """Spread evenly over the examples, and so over their labels."""
    count = min(len(meanings), _LANDMARKS) if meanings.size else 0
    return np.asarray(meanings[np.linspace(0, len(meanings) - 1, count).round().astype(int)], np.float32)


def _closeness(vectors: Vectors, landmarks: Vectors) -> Vectors:
    """It falls faster than the cosine, so a sentence that is near no example is not sure of any label."""
    return np.asarray(_MEANING_WEIGHT * np.exp(vectors @ landmarks.T - 1), np.float32)


def _fit(
    rows: Any, meanings: NDArray[np.float16], labels: NDArray[np.intp]
) -> tuple[NDArray[np.float16], NDArray[np.float32], NDArray[np.float32]]:
    # Only a command that finds no cache pays for importing SciPy.
    from engine.nlp.softmax import fit

    # Nyström's method gives features whose dot products are the closeness. The ridge allows repeated examples.
    landmarks = _landmarks(meanings)
    whitening = np.linalg.inv(np.linalg.cholesky(_closeness(landmarks, landmarks) + 1e-3 * np.eye(len(landmarks)))).T
    features = _closeness(meanings.astype(np.float32), landmarks) @ whitening.astype(np.float32)
    centre = features.mean(axis=0)
    weights, bias = fit(rows, features - centre, labels)
    sparse, dense = np.vsplit(weights, [rows.shape[1]])
    return sparse.astype(np.float16), (whitening @ dense).astype(np.float32), (bias - centre @ dense).astype(np.float32)


def _giving_way(examples: Sequence[Example], rows: Any, meanings: Vectors) -> set[int]:
    labels = np.array([example.label for example in examples])
    stock = [at for at, example in enumerate(examples) if example.gives_way]
    alike = ((rows[stock] @ rows.T).toarray() >= _SAME_SPELLING) | (meanings[stock] @ meanings.T >= _SAME_MEANING)
    return {at for at, others in zip(stock, alike, strict=True) if others[labels != labels[at]].any()}


def _in_the_way(examples: Sequence[Example], rows: Any) -> set[int]:
    sizes = Counter(example.label for example in examples)
    warnings = [at for at, example in enumerate(examples) if example.against]
    few = [at for at, example in enumerate(examples) if sizes[example.label] < _MANY_EXAMPLES]
    pairs = zip(*(rows[warnings] @ rows[few].T >= _RESEMBLANCE).nonzero(), strict=True)
    return {
        warnings[first]
        for first, second in pairs
        if examples[few[second]].label not in (examples[warnings[first]].label, examples[warnings[first]].against)
    }
