"""How like each tool a need is, in spelling and, with the `semantic` extra, in meaning."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from config.tools.base import ToolSpec
from engine.contracts.selection import Lesson
from engine.executor.routing.wording import spelt_out, telling_words
from engine.nlp.embeddings import Embedder
from engine.nlp.ngrams import NgramIndex
from engine.nlp.vector_cache import Vectors

LEARNED_PER_TOOL = 5
COMPARED_CHARACTERS = 1000
# Chosen by cross-validation; docs/evaluation.md has the method.
_MEANING_SHARE = 0.4


def _phrases(tools: Sequence[ToolSpec], lessons: Sequence[Lesson]) -> dict[str, list[str]]:
    newest_first: dict[str, dict[str, None]] = {tool.name: {} for tool in tools}
    for lesson in reversed(lessons):
        if lesson.succeeded and lesson.chosen.tool in newest_first and lesson.need.text.strip():
            newest_first[lesson.chosen.tool][lesson.need.text[:COMPARED_CHARACTERS]] = None
    return {
        tool.name: [
            spelt_out(tool.name),
            f"{spelt_out(tool.name)}: {tool.description}",
            *(example.need for example in tool.examples if example.need),
            *list(newest_first[tool.name])[:LEARNED_PER_TOOL],
        ]
        for tool in tools
    }


def _embedded(texts: Sequence[str], embedder: Embedder, known: Mapping[str, Vectors]) -> dict[str, Vectors]:
    vectors = {text: known[text] for text in texts if text in known}
    if missing := [text for text in dict.fromkeys(texts) if text not in known]:
        # Never `embed_examples`: lessons are people's words, and its file keeps one caller's texts, the workflows'.
        if (fresh := embedder.embed(missing)) is None:
            return {}
        vectors.update(zip(missing, fresh, strict=True))
    return vectors


def _faiss_index(means: Vectors) -> Any:
    import faiss

    faiss.normalize_L2(means)
    index = faiss.IndexFlatIP(means.shape[1])
    index.add(means)
    return index


class ToolIndex:
    """Each tool is one document of all its phrases, and the mean of their embeddings. It needs one tool or more."""

    def __init__(
        self,
        tools: Sequence[ToolSpec],
        lessons: Sequence[Lesson],
        embedder: Embedder | None,
        known: Mapping[str, Vectors],
    ) -> None:
        phrases = _phrases(tools, lessons)
        self._names = list(phrases)
        self._embedder = embedder
        self._spelling = NgramIndex([" ".join(map(telling_words, texts)) for texts in phrases.values()])
        every_phrase = [text for texts in phrases.values() for text in texts]
        # The next index takes these as `known`.
        self.vectors = _embedded(every_phrase, embedder, known) if embedder else {}
        self._meaning = None
        if self.vectors:
            means = [np.mean([self.vectors[text] for text in texts], axis=0) for texts in phrases.values()]
            self._meaning = _faiss_index(np.array(means, dtype=np.float32))

    @property
    def is_semantic(self) -> bool:
        return self._meaning is not None

    def similarities(self, text: str) -> dict[str, float]:
        """From 0 to 1, by tool."""
        text = text[:COMPARED_CHARACTERS]
        words = telling_words(text)
        # The model finds some meaning even in an empty text.
        if not any(map(str.isalpha, words)):
            return dict.fromkeys(self._names, 0.0)
        likeness = self._spelling.cosines([words])[0]
        if self._meaning is not None and self._embedder:
            # All of them, since the nearest may not be eligible, and spelling may lift any.
            cosines, positions = self._meaning.search(self._embedder.embed([text]), len(self._names))
            likeness *= 1 - _MEANING_SHARE
            likeness[positions[0]] += _MEANING_SHARE * cosines[0]
        return dict(zip(self._names, likeness.clip(0, 1).tolist(), strict=True))
