"""Which label a sentence belongs to, from its likeness to example phrases in spelling and, if known, in meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from config.cache import Cache
from engine.nlp.ngrams import Matrix, NgramIndex
from engine.nlp.vector_cache import Vectors

# Chosen by cross-validation; docs/evaluation.md has the method.
_MEANING_WEIGHT = 1.5
_REGRESSION = {"C": 100, "class_weight": "balanced", "max_iter": 1000}
_NEIGHBOURS = 3
# It allows repeated examples.
_RIDGE = 1e-3
_SAME_SPELLING = 0.45
_SAME_MEANING = 0.75


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    # A stock phrase, which is dropped if an example of another label says much the same.
    gives_way: bool = False


@dataclass(frozen=True)
class Score:
    label: str
    probability: float
    # Mean cosine to the label's nearest examples. Unlike the probability, it is low for a sentence like none of them.
    similarity: float


class Classifier:
    """Kernel logistic regression, whose cost grows with the examples and not with their far more numerous n-grams.

    It takes normalised text and needs two labels or more. Give `vectors` for every sentence, or for none.
    """

    def __init__(self, examples: Sequence[Example], vectors: Vectors | None = None, cache: Cache | None = None) -> None:
        texts = [example.text for example in examples]
        self._ngrams = NgramIndex(texts)
        self._vectors = vectors
        spelling, meaning = self._cosines(texts, vectors)
        self._kept = _without_clashes(examples, spelling, meaning)
        labels = [examples[at].label for at in self._kept]
        kernel = _kernel(spelling, meaning)[np.ix_(self._kept, self._kept)] + _RIDGE * np.eye(len(labels))
        parameters = _cached_fit(kernel, labels, cache) if cache else _fit(kernel, labels)
        self._weights, self._bias = parameters[:-1], parameters[-1]
        self._labels = sorted(set(labels))
        self._members = [self._kept[np.array(labels) == label] for label in self._labels]

    def scores(self, text: str, vector: Vectors | None = None, *, limit: int) -> list[Score]:
        """The likeliest labels, best first."""
        spelling, meaning = self._cosines([text], None if vector is None else vector[np.newaxis])
        logits = _kernel(spelling, meaning)[0, self._kept] @ self._weights + self._bias
        odds = np.exp(logits - logits.max())
        likeness = spelling[0] if meaning is None else (spelling[0] + meaning[0]) / 2
        return [
            Score(
                self._labels[at],
                probability=float(odds[at] / odds.sum()),
                similarity=float(np.sort(likeness[self._members[at]])[-_NEIGHBOURS:].mean()),
            )
            for at in np.argsort(-odds, kind="stable")[:limit]
        ]

    def _cosines(self, texts: Sequence[str], vectors: Vectors | None) -> tuple[Matrix, Matrix | None]:
        if vectors is None or self._vectors is None:
            return self._ngrams.cosines(texts), None
        return self._ngrams.cosines(texts), (vectors @ self._vectors.T).astype(np.float64)


def _fit(kernel: Matrix, labels: Sequence[str]) -> Matrix:
    """A column for each label in sorted order: a weight for each example, and then the bias."""
    # These imports take a second, which is most of what the cache saves.
    from scipy.linalg import cholesky, solve_triangular
    from sklearn.linear_model import LogisticRegression

    # The rows of this factor are features whose dot products are the kernel.
    features = cholesky(kernel, lower=True)
    model = LogisticRegression(**_REGRESSION).fit(features, labels)
    weights, bias = model.coef_, model.intercept_
    if len(weights) == 1:
        # With two labels, scikit-learn gives only the second one's odds.
        weights, bias = np.vstack([0 * weights, weights]), np.append(0, bias)
    return np.ascontiguousarray(np.vstack([solve_triangular(features.T, weights.T), bias]))


def _cached_fit(kernel: Matrix, labels: Sequence[str], cache: Cache) -> Matrix:
    # Any change in the examples, or in how they are read, changes the kernel.
    inputs = repr((_REGRESSION, labels)).encode() + kernel.tobytes()
    if stored := cache.read("router", inputs):
        return np.frombuffer(stored).reshape(len(labels) + 1, -1)
    parameters = _fit(kernel, labels)
    cache.write("router", inputs, parameters.tobytes())
    return parameters


def _kernel(spelling: Matrix, meaning: Matrix | None) -> Matrix:
    return spelling if meaning is None else spelling + _MEANING_WEIGHT * np.exp(meaning - 1)


def _without_clashes(examples: Sequence[Example], spelling: Matrix, meaning: Matrix | None) -> NDArray[np.intp]:
    """The positions of the examples to learn from."""
    labels = np.array([example.label for example in examples])
    alike = spelling >= _SAME_SPELLING
    if meaning is not None:
        alike |= meaning >= _SAME_MEANING
    clashes = [example.gives_way and alike[at, labels != example.label].any() for at, example in enumerate(examples)]
    return np.flatnonzero(np.logical_not(clashes))
