"""A linear model over TF-IDF features. Training grows with the features seen, and using it needs NumPy alone."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Features = Mapping[str, int]


@dataclass(frozen=True)
class Vocabulary:
    """Features are known by their hashes, so that a stored one is ready as soon as it is read."""

    hashes: NDArray[np.uint32]
    rarity: NDArray[np.float32]

    @classmethod
    def of(cls, texts: Sequence[Features], *, at_least: int = 1) -> Self:
        counts = Counter(_hash(feature) for features in texts for feature in features)
        hashes = sorted(key for key, count in counts.items() if count >= at_least)
        rarity = 1 + np.log((1 + len(texts)) / (1 + np.array([counts[key] for key in hashes])))
        return cls(np.array(hashes, np.uint32), rarity.astype(np.float32))

    def vector(self, features: Features) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The positions of the known features, and their weights."""
        hashes = np.fromiter(map(_hash, features), np.uint32, len(features))
        positions = np.searchsorted(self.hashes, hashes) % len(self.hashes)
        is_known = self.hashes[positions] == hashes
        counts = np.fromiter(features.values(), np.float32, len(features))
        # Unknown features still count in the length, so one shared word does not make a match.
        weights = (1 + np.log(counts)) * np.where(is_known, self.rarity[positions], self.rarity.max())
        return positions[is_known], weights[is_known] / (np.linalg.norm(weights) or 1)


@dataclass(frozen=True)
class LinearModel:
    vocabulary: Vocabulary
    labels: list[str]
    # A row for each feature and a column for each label.
    weights: NDArray[np.float16]
    bias: NDArray[np.float32]

    @classmethod
    def train(cls, texts: Sequence[Features], labels: Sequence[str], *, at_least: int = 1, cost: float = 1) -> Self:
        """A support vector machine for each of three labels or more. A feature counts if `at_least` texts have it."""
        # This import takes a second.
        from sklearn.svm import LinearSVC

        vocabulary = Vocabulary.of(texts, at_least=at_least)
        rows = sparse_rows(list(map(vocabulary.vector, texts)), len(vocabulary.hashes))
        model = LinearSVC(C=cost, random_state=0).fit(rows, labels)
        # Rounded, they are stored in a quarter of the space.
        weights = (np.round(model.coef_.T * 64) / 64 + 0).astype(np.float16)
        return cls(vocabulary, model.classes_.tolist(), weights, model.intercept_.astype(np.float32))

    def margins(self, features: Features) -> NDArray[np.float32]:
        """One for each label."""
        positions, weights = self.vocabulary.vector(features)
        return weights @ self.weights[positions].astype(np.float32) + self.bias

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        np.savez_compressed(stream, **vars(self.vocabulary), labels=self.labels, weights=self.weights, bias=self.bias)
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content), allow_pickle=False) as stored:
            vocabulary = Vocabulary(stored["hashes"], stored["rarity"])
            return cls(vocabulary, stored["labels"].tolist(), stored["weights"], stored["bias"])


def sparse_rows(vectors: Sequence[tuple[NDArray[np.intp], NDArray[np.float32]]], width: int) -> Any:
    """SciPy's matrix of them, for training."""
    from scipy.sparse import csr_matrix

    positions, weights = zip(*vectors, strict=True)
    starts = np.cumsum([0, *map(len, positions)])
    return csr_matrix((np.concatenate(weights), np.concatenate(positions), starts), (len(vectors), width))


def _hash(feature: str) -> int:
    return crc32(feature.encode(errors="replace"))
