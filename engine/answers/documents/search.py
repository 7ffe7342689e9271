"""The passage that best answers a question, and whether it answers at all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp, log

import numpy as np
from numpy.typing import NDArray

from engine.answers.documents.excerpts import REPLY_WIDTH, SECOND_WIDTH, excerpt_of
from engine.answers.documents.index import Document, Index
from engine.answers.documents.passages import Passage
from engine.answers.documents.question import Question
from engine.answers.documents.signs import Candidate, Signs, candidates_for
from engine.answers.documents.terms import letters_of
from engine.nlp.vector_cache import Vectors


@dataclass(frozen=True)
class _Weights:
    """Each is a rounded logistic regression. docs/guides/knowledge.md says on which questions."""

    choosing: Signs
    answering: Signs


_BY_WORDS = _Weights(
    choosing=Signs(
        score=1.7,
        lead=0.2,
        share=1.9,
        sentence_share=0.4,
        held_with_kind=0.9,
        lacks_kind=-1.2,
        wording=2.6,
        phrasing=1.1,
        topic=1.7,
        heading=2.5,
        length=-0.7,
        lacks=-0.1,
        figure_lacks=-0.8,
    ),
    answering=Signs(
        score=0.7,
        lead=0.6,
        share=3.0,
        sentence_share=1.0,
        lacks_kind=-1.1,
        wording=1.7,
        phrasing=0.2,
        heading=2.5,
        lacks=-1.6,
        all_lack=-1.3,
        figure_lacks=-0.2,
        elsewhere=-5.0,
        unseen=-0.5,
        choice=0.6,
        constant=-5.5,
    ),
)
_WITH_MEANING = _Weights(
    choosing=Signs(
        score=0.7,
        lead=0.2,
        share=1.8,
        sentence_share=0.4,
        held_with_kind=0.8,
        lacks_kind=-0.8,
        wording=2.4,
        phrasing=0.8,
        topic=1.3,
        heading=2.0,
        length=-0.4,
        lacks=-0.3,
        figure_lacks=-1.5,
        closeness=6.7,
    ),
    answering=Signs(
        score=0.2,
        lead=1.0,
        share=2.7,
        sentence_share=0.3,
        held_with_kind=0.1,
        lacks_kind=-1.0,
        wording=1.7,
        phrasing=0.3,
        heading=1.6,
        length=-0.3,
        lacks=-1.3,
        all_lack=-1.2,
        figure_lacks=-0.6,
        elsewhere=-5.0,
        unseen=-0.6,
        choice=1.5,
        closeness=4.9,
        constant=-6.3,
    ),
)
_ACROSS_LANGUAGES = _Weights(
    choosing=Signs(
        lead=1.4,
        share=0.8,
        sentence_share=0.4,
        held_with_kind=1.7,
        lacks_kind=-0.2,
        wording=2.4,
        phrasing=1.0,
        heading=1.3,
        length=0.4,
        closeness=17.6,
    ),
    answering=Signs(
        lead=1.1,
        share=0.5,
        sentence_share=0.2,
        lacks_kind=-0.1,
        wording=0.6,
        phrasing=0.9,
        heading=0.9,
        length=0.2,
        lacks=-0.7,
        all_lack=-2.3,
        elsewhere=-5.0,
        choice=0.7,
        closeness=8.3,
        constant=-4.1,
    ),
)
# A passage in another language is given only if it is this much likelier to answer.
_OWN_LANGUAGE = 0.3
# A second passage is shown if it is at least a third as likely as the first to be the one, and may well answer.
_CLOSE, _PLAUSIBLE = log(3), 0.25


@dataclass(frozen=True)
class Found:
    document: Document
    # Its text is what the reply shows.
    passage: Passage
    confidence: float
    # The subjects of the question that no document has a word for.
    unmentioned: Sequence[str] = ()
    # One that is too close to the first to be left out.
    second: "Found | None" = None

    @property
    def shown(self) -> list["Found"]:
        return [self, self.second] if self.second else [self]

    @property
    def is_an_answer(self) -> bool:
        return self.confidence >= 0.5


def search(index: Index, question: Question, among: NDArray[np.bool_], *, in_chinese: bool) -> Found | None:
    """The best of the passages `among`, whether or not it is good enough."""
    for row in index.asked.get(letters_of(question.text), ()):
        if among[row]:
            return Found(*index.passages[row], confidence=1)
    if not (any(question.units[: question.newest]) and among.any()):
        return None
    vector = index.meanings.embed(question.text) if index.meanings else None
    own = _best(index, question, vector, among & (index.is_chinese == in_chinese), _WITH_MEANING)
    if own and own.confidence + _OWN_LANGUAGE >= 1:
        return own
    other = _best(index, question, vector, among & (index.is_chinese != in_chinese), _ACROSS_LANGUAGES)
    if own and other:
        return other if other.confidence > own.confidence + _OWN_LANGUAGE else own
    return own or other


def _best(
    index: Index, question: Question, vector: Vectors | None, among: NDArray[np.bool_], weights: _Weights
) -> Found | None:
    if not among.any():
        return None
    if index.meanings and vector is not None:
        closeness = index.meanings.closeness(vector, among)
    else:
        closeness, weights = np.zeros(len(among)), _BY_WORDS
    candidates = candidates_for(question, index, among, closeness)
    ranked = sorted(candidates, key=lambda candidate: -np.dot(candidate.signs, weights.choosing))
    if not ranked:
        return None
    found = _found(index, ranked[0], weights, REPLY_WIDTH)
    found = replace(found, unmentioned=[*filter(None, map(question.words_at, ranked[0].unmentioned))])
    for rival in ranked[1:2]:
        if np.dot(np.subtract(ranked[0].signs, rival.signs), weights.choosing) < _CLOSE:
            second = _found(index, rival, weights, SECOND_WIDTH)
            if second.confidence >= _PLAUSIBLE and second.passage.text.strip("… ") not in found.passage.text:
                return replace(found, second=second)
    return found


def _found(index: Index, candidate: Candidate, weights: _Weights, width: int) -> Found:
    confidence = 1 / (1 + exp(-np.dot(candidate.signs, weights.answering)))
    excerpt = excerpt_of(index, candidate.passage, candidate.sentence_scores, width)
    return Found(index.passages[candidate.passage][0], excerpt, confidence)
