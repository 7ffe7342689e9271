"""The passage that best answers a question, and whether it answers at all."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.answers.documents.bm25 import CHARACTER, Bm25
from engine.answers.documents.index import Document, Index
from engine.answers.documents.passages import Passage, sentences_of
from engine.answers.documents.postings import Numbers, Places, Postings, rows_of
from engine.answers.documents.question import Question
from engine.answers.documents.terms import is_han, letters_of, width_of
from engine.nlp.vector_cache import Vectors

# The longest reply, in the units of `width_of`.
REPLY_WIDTH = 1200
_CANDIDATES = 15
# What the best sentence and the meaning add to a passage's own score.
SENTENCE, MEANING = 0.5, 4.0
ENOUGH = 0.5
# A passage in another language is given only if it fits this much better.
_OWN_LANGUAGE = 0.25


@dataclass(frozen=True)
class Found:
    document: Document
    passage: Passage
    # All of the passage, or the part of a long one that fits best.
    excerpt: str
    confidence: float

    @property
    def is_an_answer(self) -> bool:
        return self.confidence >= ENOUGH


def search(index: Index, question: Question, among: NDArray[np.bool_], *, in_chinese: bool) -> Found | None:
    """The best of the passages `among`, whether or not it is good enough."""
    for row in index.asked.get(letters_of(question.text), ()):
        if among[row]:
            document, passage = index.passages[row]
            return Found(document, passage, passage.text, 1)
    if not (any(question.units[: question.newest]) and among.any()):
        return None
    vector = index.meanings.embed(question.text) if index.meanings else None
    own = _best(index, question, vector, among & (index.is_chinese == in_chinese))
    if own and own.confidence + _OWN_LANGUAGE >= 1:
        return own
    other = _best(index, question, vector, among & (index.is_chinese != in_chinese))
    if own and other:
        return other if other.confidence > own.confidence + _OWN_LANGUAGE * own.is_an_answer else own
    return own or other


def _best(index: Index, question: Question, vector: Vectors | None, among: NDArray[np.bool_]) -> Found | None:
    if not among.any():
        return None
    bm25 = Bm25(question, index.postings, among)
    scores, covers = bm25.match(index.postings, among)
    closeness = index.meanings.closeness(vector, among) if index.meanings and vector is not None else None
    if closeness is not None:
        scores = scores + MEANING * closeness
    stakes = _stakes(question, covers[:, among])
    if question.newest < len(question.units):
        # Otherwise the earlier question's passage would be given again.
        newest = slice(question.newest)
        scores = scores * (stakes[newest] @ covers[newest] >= 0.6 * stakes[newest].sum())
    candidates = np.argsort(-scores, kind="stable")[:_CANDIDATES]
    candidates = candidates[scores[candidates] > 0]
    if not len(candidates):
        return None
    by_sentence = _sentence_scores(index, bm25, candidates)
    totals = scores[candidates] + SENTENCE * np.array([each.max() for each in by_sentence])
    first = int(np.argmax(totals))
    best = candidates[first]
    document, passage = index.passages[best]
    held = float(stakes @ covers[:, best])
    return Found(document, passage, _excerpt(passage.text, by_sentence[first]), held / stakes.sum())


def _stakes(question: Question, covers: NDArray[np.float32]) -> Numbers:
    """How much it matters that a passage holds each unit: the more, the fewer passages do."""
    size = covers.shape[1] + 30
    rarities = np.log((size + 1) / ((covers > 0.5).sum(axis=1) + 1)) / np.log(size + 1)
    units = question.units
    worth = [CHARACTER if is_han(unit) else unit not in units[:at] for at, unit in enumerate(units)]
    return np.asarray(rarities * question.weights * worth, np.float64)


def _sentence_scores(index: Index, bm25: Bm25, candidates: Places) -> list[Numbers]:
    passages = [index.passages[at][1] for at in candidates]
    texts = [
        [{" . ".join(each.headings[-1:]): 1, sentence: 1} for sentence in sentences_of(each.text)] for each in passages
    ]
    sizes = [len(each) for each in texts]
    postings = Postings(rows_of(text for each in texts for text in each), sum(sizes))
    return np.split(bm25.match(postings, np.ones(postings.size, bool)).scores, np.cumsum(sizes)[:-1])


def _excerpt(text: str, scores: Numbers) -> str:
    """Whole sentences, around the best one."""
    sentences = sentences_of(text)
    start = int(np.argmax(scores))
    stop = start + 1
    while True:
        wider = [(start, stop + 1)] * (stop < len(sentences)) + [(start - 1, stop)] * (start > 0)
        fitting = [(first, last) for first, last in wider if width_of("".join(sentences[first:last])) <= REPLY_WIDTH]
        if not fitting:
            return "… " * (start > 0) + "".join(sentences[start:stop]).strip() + " …" * (stop < len(sentences))
        start, stop = max(fitting, key=lambda ends: scores[ends[0] : ends[1]].sum())
