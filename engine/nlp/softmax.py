"""Logistic regression over many labels, in time that grows linearly with the examples.

scikit-learn's weighs every example against every label, so ten times the workflows take a hundred times as long. Here
an example meets only the labels nearest to it, and a few random ones that stand for the rest. With 24 labels or
fewer it meets them all, and the two are the same. Importing this takes half a second.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import softmax

Floats = NDArray[np.floating[Any]]

_NEAREST, _RANDOM = 12, 12
# Of the errors against the size of the weights. Chosen by cross-validation; docs/evaluation.md has the method.
_COST = 100
# The search ends at this share of its first slope, or after about this many passes. More workflows would take more
# passes to get there, and gain nothing by them.
_TOLERANCE, _PASSES = 3e-4, 60
# About how much one example bends the loss near its lowest point.
_BEND = 0.002


def fit(sparse: Any, dense: Floats, labels: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Weights with a row for each sparse and then each dense feature and a column for each label, and the biases.

    Labels are numbered from 0, and each counts as much as any other, however many examples it has.
    """
    loss = _Loss(sparse, dense, labels)
    # Common features are searched in smaller steps, which halves the passes.
    scale, start, passes = loss.scale(), np.zeros(loss.size), 0

    def scaled(parameters: Floats) -> tuple[float, Floats]:
        value, slope = loss(scale * parameters)
        return value, scale * slope

    def curvature(parameters: Floats, step: Floats) -> Floats:
        nonlocal passes
        passes += 1
        return scale * loss.curvature(scale * parameters, scale * step)

    def stop_in_time(_: Floats) -> None:
        if passes >= _PASSES:
            raise StopIteration

    options = {"gtol": _TOLERANCE * np.linalg.norm(scaled(start)[1]), "initial_trust_radius": 100}
    found = minimize(
        scaled, start, jac=True, hessp=curvature, method="trust-ncg", options=options, callback=stop_in_time
    )
    return loss.unpacked(scale * found.x)


class _Loss:
    """Its parameters are one vector: the sparse weights that any example bears on, the dense ones, and the biases."""

    def __init__(self, sparse: Any, dense: Floats, labels: NDArray[np.intp]) -> None:
        sizes = np.bincount(labels)
        self._count, self._width = len(sizes), sparse.shape[1]
        self._costs = (_COST * sizes.mean() / sizes)[labels, np.newaxis]
        self._dense = np.hstack([dense, np.ones((len(labels), 1))], dtype=np.float32)
        self._met, self._stands_for = _labels_met(sparse, dense, labels)
        self._meetings, self._cells = _meetings(sparse, self._met, self._count)
        self.size = len(self._cells) + self._dense.shape[1] * self._count
        self._at: Floats = np.zeros(0)

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        chances = self._chances(parameters)
        errors = chances.copy()
        errors[:, 0] -= 1
        weights = self._without_biases(parameters)
        loss = weights @ weights / 2 - np.sum(self._costs * np.log(chances[:, :1] + 1e-300))
        return float(loss), weights + self._spread(errors)

    def curvature(self, parameters: Floats, step: Floats) -> Floats:
        chances, change = self._chances(parameters), self._logits(step)
        change -= np.sum(chances * change, axis=1, keepdims=True)
        return self._without_biases(step) + self._spread(chances * change)

    def scale(self) -> Floats:
        """For each parameter, one over the root of the loss's curvature along it, roughly."""
        costs = np.broadcast_to(self._costs, self._met.shape).ravel()
        dense = np.repeat(self._costs[:, 0] @ self._dense**2, self._count) * self._met.shape[1] / self._count
        scale: Floats = 1 / np.sqrt(1 + _BEND * np.append(self._meetings.power(2).T @ costs, dense))
        return scale

    def unpacked(self, parameters: Floats) -> tuple[Floats, Floats]:
        sparse, dense = self._parts(parameters)
        weights = np.zeros((self._width, self._count), np.float32)
        weights.flat[self._cells] = sparse
        return np.vstack([weights, dense[:-1]]), dense[-1]

    def _chances(self, parameters: Floats) -> Floats:
        if not np.array_equal(parameters, self._at):
            logits = self._logits(parameters) + np.log(self._stands_for)
            self._at, self._last_chances = parameters.copy(), softmax(logits, axis=1)
        chances: Floats = self._last_chances
        return chances

    def _logits(self, parameters: Floats) -> Floats:
        sparse, dense = self._parts(parameters)
        by_dense = np.take_along_axis(self._dense @ dense, self._met, axis=1)
        return np.asarray((self._meetings @ sparse).reshape(self._met.shape) + by_dense, np.float64)

    def _spread(self, errors: Floats) -> Floats:
        """Over the parameters, as `_logits` gathers from them."""
        errors = (self._costs * errors).astype(np.float32)
        by_label = np.zeros((len(errors), self._count), np.float32)
        np.put_along_axis(by_label, self._met, errors, axis=1)
        return np.concatenate([self._meetings.T @ errors.ravel(), (self._dense.T @ by_label).ravel()])

    def _parts(self, parameters: Floats) -> tuple[Floats, Floats]:
        sparse, dense = np.split(parameters.astype(np.float32), [len(self._cells)])
        return sparse, dense.reshape(-1, self._count)

    def _without_biases(self, parameters: Floats) -> Floats:
        return np.append(parameters[: -self._count], np.zeros(self._count))


def _labels_met(sparse: Any, dense: Floats, labels: NDArray[np.intp]) -> tuple[NDArray[np.intp], Floats]:
    """A row for each example, which starts with its own label, and how many labels each column stands for."""
    examples = np.arange(len(labels))
    means = csr_matrix((1 / np.bincount(labels)[labels], (labels, examples)), dtype=np.float32)
    likeness = sparse @ (means @ sparse).T.toarray() + dense @ (means @ dense).T
    likeness[examples, labels] = np.inf
    nearest, rest = np.hsplit(np.argsort(-likeness, axis=1, kind="stable"), [_NEAREST])
    drawn = np.random.default_rng(0).permuted(rest, axis=1)[:, :_RANDOM]
    stands_for = np.append(np.ones(nearest.shape[1]), np.full(drawn.shape[1], max(1, rest.shape[1] / _RANDOM)))
    return np.hstack([nearest, drawn]), stands_for


def _meetings(sparse: Any, met: NDArray[np.intp], count: int) -> tuple[Any, NDArray[np.intp]]:
    """A row for each meeting of an example and a label, and a column for each pair of feature and label that occurs.

    The pairs come second, as positions in the flattened weights.
    """
    rows = sparse[np.repeat(np.arange(len(met)), met.shape[1])]
    cells = rows.indices * np.int64(count) + np.repeat(met.ravel().astype(np.int32), np.diff(rows.indptr))
    occurs = np.zeros(sparse.shape[1] * count, bool)
    occurs[cells] = True
    columns = (np.cumsum(occurs, dtype=np.int32) - 1)[cells]
    return csr_matrix((rows.data, columns, rows.indptr), (rows.shape[0], occurs.sum())), np.flatnonzero(occurs)
