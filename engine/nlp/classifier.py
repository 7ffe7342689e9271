"""Which label a sentence belongs to, from its likeness to example phrases in spelling and, if known, in meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.nlp.ngrams import Matrix, NgramIndex
from engine.nlp.vector_cache import Vectors

# Chosen by cross-validation; docs/reference/routing.md has the method.
_MEANING_WEIGHT = 1.5
_INVERSE_PENALTY = 100
_NEIGHBOURS = 3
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

    def __init__(self, examples: Sequence[Example], vectors: Vectors | None = None) -> None:
        # These imports take over a second, which commands that route nothing should not pay.
        from scipy.linalg import cholesky, solve_triangular
        from sklearn.linear_model import LogisticRegression

        texts = [example.text for example in examples]
        self._ngrams = NgramIndex(texts)
        self._vectors = vectors
        spelling, meaning = self._cosines(texts, vectors)
        self._kept = _without_clashes(examples, spelling, meaning)
        labels = np.array([examples[at].label for at in self._kept])
        kernel = _kernel(spelling, meaning)[np.ix_(self._kept, self._kept)]
        # The rows of this factor are features whose dot products are the kernel. The ridge allows repeated examples.
        features = cholesky(kernel + 1e-3 * np.eye(len(labels)), lower=True)
        model = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=1000).fit(features, labels)
        weights, bias = model.coef_, model.intercept_
        if len(weights) == 1:
            # With two labels, scikit-learn gives only the second one's odds.
            weights, bias = np.vstack([0 * weights, weights]), np.append(0, bias)
        self._weights = solve_triangular(features.T, weights.T)
        self._bias = bias
        self._labels = [str(label) for label in model.classes_]
        self._members = [self._kept[labels == label] for label in self._labels]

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


def _kernel(spelling: Matrix, meaning: Matrix | None) -> Matrix:
    return spelling if meaning is None else spelling + _MEANING_WEIGHT * np.exp(meaning - 1)


def _without_clashes(examples: Sequence[Example], spelling: Matrix, meaning: Matrix | None) -> NDArray[np.intp]:
    """The positions of the examples to learn from."""
    labels = np.array([example.label for example in examples])
    alike = spelling >= _SAME_SPELLING
    if meaning is not None:
        alike |= meaning >= _SAME_MEANING
    clashes = [one.gives_way and alike[at, labels != one.label].any() for at, one in enumerate(examples)]
    return np.flatnonzero(np.logical_not(clashes))
