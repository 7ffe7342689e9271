"""The passage that best answers a question, and whether it answers at all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.answers.documents.excerpts import REPLY_WIDTH, SECOND_WIDTH, excerpt_of, gist_of
from engine.answers.documents.index import Document, Index
from engine.answers.documents.passages import Passage
from engine.answers.documents.question import Question
from engine.answers.documents.reranker import Reranker
from engine.answers.documents.signs import Candidate, candidates_for
from engine.answers.documents.terms import letters_of
from engine.answers.documents.weights import Method, Weights, weights_for
from engine.nlp.vector_cache import Vectors

# A passage in another language is given only if it is this much likelier to answer.
_OWN_LANGUAGE = 0.3
# A second passage is shown if it is at least a third as likely as the first to be the one, and may well answer.
CLOSE, _PLAUSIBLE = log(3), 0.25
# The reranker is slow, so it reads only so many passages, and none that is further behind the first than this.
# Across languages the first ranking is less sure, so it reads more.
_RERANKED: dict[Method, tuple[int, float]] = {"meaning": (3, 4), "translation": (4, 5)}
# Nor does it read any if the first is this unlikely to answer.
_HOPELESS = 0.05


@dataclass(frozen=True)
class Found:
    document: Document
    # Its text is what the reply shows.
    passage: Passage
    confidence: float
    # The subjects of the question that it has no word for.
    unmentioned: Sequence[str] = ()
    # One that is too close to the first to be left out.
    second: "Found | None" = None

    @property
    def shown(self) -> list["Found"]:
        return [self, self.second] if self.second else [self]

    @property
    def is_an_answer(self) -> bool:
        return self.confidence >= 0.5


class _Ranking(NamedTuple):
    method: Method
    weights: Weights
    # The best first.
    candidates: list[Candidate]

    @property
    def confidence(self) -> float:
        return self.weights.confidence_in(self.candidates[0]) if self.candidates else -1


def search(index: Index, question: Question, among: NDArray[np.bool_], *, in_chinese: bool) -> Found | None:
    """The best of the passages `among`, whether or not it is good enough."""
    for row in index.asked.get(letters_of(question.text), ()):
        if among[row]:
            return Found(*index.passages[row], confidence=1)
    if not (any(question.units[: question.newest]) and among.any()):
        return None
    vector = index.meanings.embed(question.text) if index.meanings else None
    best = _ranking(index, question, vector, among & (index.is_chinese == in_chinese), "meaning")
    if best.confidence + _OWN_LANGUAGE < 1:
        other = _ranking(index, question, vector, among & (index.is_chinese != in_chinese), "translation")
        best = other if other.confidence > best.confidence + _OWN_LANGUAGE else best
    if not best.candidates:
        return None
    if best.method != "words" and best.confidence > _HOPELESS and index.meanings and index.meanings.reranker:
        weights = weights_for(best.method, is_reranked=True)
        candidates = reranked(index.meanings.reranker, index, question, best.candidates, best.weights, best.method)
        best = _Ranking(best.method, weights, sorted(candidates, key=weights.merit_of, reverse=True))
    return _shown(index, question, best)


def reranked(
    reranker: Reranker, index: Index, question: Question, ranked: Sequence[Candidate], weights: Weights, method: Method
) -> list[Candidate]:
    """The first few, each with the reranker's opinion among its signs."""
    most, far_behind = _RERANKED[method]
    few = [each for each in ranked[:most] if weights.merit_of(each) > weights.merit_of(ranked[0]) - far_behind]
    scores = reranker.relevance(question.text, [gist_of(index, each.passage, each.sentence_scores) for each in few])
    return [each._replace(signs=each.signs._replace(relevance=score)) for each, score in zip(few, scores, strict=True)]


def _ranking(
    index: Index, question: Question, vector: Vectors | None, among: NDArray[np.bool_], method: Method
) -> _Ranking:
    if index.meanings and vector is not None and among.any():
        closeness = index.meanings.closeness(vector, among)
    else:
        closeness, method = np.zeros(len(among)), "words"
    weights = weights_for(method)
    candidates = candidates_for(question, index, among, closeness) if among.any() else ()
    return _Ranking(method, weights, sorted(candidates, key=weights.merit_of, reverse=True))


def _shown(index: Index, question: Question, ranking: _Ranking) -> Found:
    weights, (first, *rivals) = ranking.weights, ranking.candidates

    def found_of(candidate: Candidate, width: int) -> Found:
        excerpt = excerpt_of(index, candidate.passage, candidate.sentence_scores, width)
        unmentioned = [
            each for each in map(question.words_at, candidate.unmentioned) if each and not question.is_a_verb(each)
        ]
        return Found(index.passages[candidate.passage][0], excerpt, weights.confidence_in(candidate), unmentioned)

    found = found_of(first, REPLY_WIDTH)
    if rivals and weights.merit_of(first) - weights.merit_of(rivals[0]) < CLOSE:
        second = found_of(rivals[0], SECOND_WIDTH)
        if second.confidence >= _PLAUSIBLE and second.passage.text.strip("… ") not in found.passage.text:
            return replace(found, second=second, unmentioned=[*filter(second.unmentioned.count, found.unmentioned)])
    return found
