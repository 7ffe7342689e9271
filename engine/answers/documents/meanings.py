"""Finding passages by their meaning, with the `semantic` extra."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.answers.documents.index import Index
from engine.answers.documents.passages import Passage, sentences_of
from engine.answers.documents.postings import Numbers
from engine.answers.documents.reranker import Reranker
from engine.nlp.embeddings import Embedder
from engine.nlp.vector_cache import VectorCache, Vectors

# The model is shared with the router, whose messages wait for one batch at most.
_BATCH = 8
_NEAREST = 1000
_PROBE = "which model read these documents?"


class Meanings:
    """A vector for each passage, for its heading and for each of its sentences."""

    def __init__(self, embedder: Embedder, vectors: Vectors, sizes: Sequence[int], reranker: Reranker | None) -> None:
        import faiss

        self._embedder, self.reranker = embedder, reranker
        self._owners = np.repeat(np.arange(len(sizes)), sizes)
        self._firsts = np.cumsum(sizes) - sizes
        self._vectors = faiss.IndexFlatIP(vectors.shape[1])
        self._vectors.add(vectors)

    def embed(self, question: str) -> Vectors | None:
        return self._embedder.embed([question])

    def closeness(self, question: Vectors, among: NDArray[np.bool_]) -> Numbers:
        """For each passage, the mean of its own cosine and that of its nearest part. Far ones have 0."""
        import faiss

        allowed = np.packbits(among[self._owners], bitorder="little")
        only = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(allowed))
        [cosines], [found] = self._vectors.search(question, _NEAREST, params=only)
        nearest = np.zeros(len(among))
        np.maximum.at(nearest, self._owners[found[found >= 0]], cosines[found >= 0])
        near = np.flatnonzero(nearest)
        nearest[near] = (nearest[near] + self._vectors.reconstruct_batch(self._firsts[near]) @ question[0]) / 2
        return nearest


class Embeddings:
    """Keeps the vectors from one index to the next, so that only new sentences are embedded."""

    def __init__(self, embedder: Embedder, reranker: Reranker | None, file: Path | None) -> None:
        self._embedder, self._reranker, self._file = embedder, reranker, file
        self._known: dict[str, Vectors] = {}

    def detached(self) -> "Embeddings":
        """One that starts from these vectors, and changes neither them nor their file."""
        other = Embeddings(self._embedder, self._reranker, None)
        other._known = dict(self._known)
        return other

    def of(self, index: Index, is_wanted: Callable[[], bool]) -> Meanings | None:
        parts = [list(_parts(document.content.title, passage)) for document, passage in index.passages]
        texts = [text for of_passage in parts for text in of_passage]
        if not texts and self._file:
            with suppress(OSError):
                self._file.unlink()
        if not texts or (probe := self._embedder.embed([_PROBE])) is None:
            return None
        cache = self._file and VectorCache(self._file)
        known = self._known or (cache.read(texts, probe[0]) if cache else {})
        self._known = {text: known[text] for text in texts if text in known}
        # Texts of one length make a batch with little padding.
        missing = sorted(set(texts) - known.keys(), key=len)
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            if not is_wanted() or (vectors := self._embedder.embed(batch)) is None:
                return None
            self._known.update(zip(batch, vectors, strict=True))
        if cache:
            cache.write(self._known, probe[0])
        reranker = self._reranker if self._reranker and self._reranker.load() else None
        return Meanings(self._embedder, np.array([self._known[text] for text in texts]), [*map(len, parts)], reranker)


def _parts(title: str, passage: Passage) -> Iterator[str]:
    heading = passage.headings[-1] if passage.headings else title
    yield f"{heading}: {passage.text}"
    if passage.headings:
        yield heading
    for sentence in filter(None, map(str.strip, sentences_of(passage.text))):
        yield f"{heading}: {sentence}" if passage.headings else sentence
