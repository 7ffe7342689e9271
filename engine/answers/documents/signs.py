"""What speaks for and against each of the passages that may answer a question."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.answers.documents.bm25 import CHARACTER, IMAGINED, Bm25, Match
from engine.answers.documents.index import Index, weighted_lines
from engine.answers.documents.passages import sentences_of
from engine.answers.documents.postings import Numbers, Places, Postings, rows_of
from engine.answers.documents.question import Question
from engine.answers.documents.terms import is_han, units_of

_CANDIDATES = 15
# What a cosine of 1 is worth beside a BM25 score, in choosing the candidates.
_MEANING = 6
# Not the number of a step in a list.
_FIGURE = re.compile(
    r"(?<!^)(?<![A-Za-z\d-])\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|half)\b"
    r"|[一二两三四五六七八九十半]个?[天日周月年小倍]"
)


class Signs(NamedTuple):
    """Of one passage. The same fields hold how much each sign counts."""

    # BM25 of the passage, of its best sentence, and of its best one with a figure if the question asks for one.
    score: float = 0
    sentence: float = 0
    figure: float = 0
    # How much of the question its best sentence holds, and the passages of its document do on average.
    held: float = 0
    topic: float = 0
    # The share of the question that the passage holds, that its best sentence does, and that its heading does.
    share: float = 0
    sentence_share: float = 0
    heading_share: float = 0
    # The share of its heading that the question asks about.
    heading_asked: float = 0
    # The weightiest subject of the question that the passage lacks, and that every passage does.
    lacks: float = 0
    all_lack: float = 0
    # With the `semantic` extra, how close it is in meaning.
    closeness: float = 0
    constant: float = 1


class Candidate(NamedTuple):
    # Its number in the index.
    passage: int
    signs: Signs
    sentence_scores: Numbers


def candidates_for(
    question: Question, index: Index, among: NDArray[np.bool_], closeness: Numbers
) -> Iterator[Candidate]:
    bm25 = Bm25(question, index.postings, among)
    scores, covers = bm25.match(index.postings, among)
    stakes = _stakes(question, covers[:, among])
    rough = scores + _MEANING * closeness
    if question.newest < len(question.units):
        # A follow-up's own words must be there, or the earlier question's passage would be given again.
        newest = slice(question.newest)
        rough *= stakes[newest] @ covers[newest] >= 0.6 * stakes[newest].sum()
    best = np.argsort(-rough, kind="stable")[: min(_CANDIDATES, np.count_nonzero(rough > 0))]
    if not len(best):
        return
    total, held = stakes.sum(), stakes @ covers
    all_lack = _lacking(question, stakes, covers[:, among].max(axis=1))
    headings = [
        (passage.headings or [document.content.title])[-1] for document, passage in (index.passages[at] for at in best)
    ]
    in_headings = stakes @ _match(bm25, [{heading: 1} for heading in headings]).covers
    said = {*question.units, *(unit for known in question.known for other in known.others for unit in other)}
    for place, (at, of_sentences) in enumerate(zip(best, _by_sentence(bm25, index, best), strict=True)):
        has_figure = [bool(_FIGURE.search(sentence)) for sentence in sentences_of(index.passages[at][1].text)]
        in_sentence = (stakes @ of_sentences.covers).max()
        rarities = {unit: bm25.rarity((unit,)) for unit in units_of(headings[place]) if unit}
        signs = Signs(
            score=scores[at],
            sentence=of_sentences.scores.max(),
            figure=question.wants_a_figure * (of_sentences.scores * has_figure).max(),
            held=in_sentence,
            topic=held[among & (index.owners == index.owners[at])].mean(),
            share=held[at] / total,
            sentence_share=in_sentence / total,
            heading_share=in_headings[place] / total,
            heading_asked=sum(rarities[unit] for unit in rarities if unit in said) / (sum(rarities.values()) or 1),
            lacks=_lacking(question, stakes, covers[:, at]),
            all_lack=all_lack,
            closeness=closeness[at],
        )
        yield Candidate(int(at), signs, of_sentences.scores)


def _stakes(question: Question, covers: NDArray[np.float32]) -> Numbers:
    """How much it matters that a passage holds each unit: the more, the fewer passages do."""
    size = covers.shape[1] + IMAGINED
    rarities = np.log((size + 1) / ((covers > 0.5).sum(axis=1) + 1)) / np.log(size + 1)
    units = question.units
    worth = [CHARACTER if is_han(unit) else unit not in units[:at] for at, unit in enumerate(units)]
    return np.asarray(rarities * question.weights * worth, np.float64)


def _lacking(question: Question, stakes: Numbers, covers: NDArray[np.float32]) -> float:
    """Only a word that is known as a subject counts. Any other may be an aside."""
    subjects = [list(known.places) for known in question.known if known.is_subject]
    missed = (places for places in subjects if covers[places].mean() < 0.65)
    return max((min(1.0, float(stakes[places].sum())) for places in missed), default=0) ** 2


def _by_sentence(bm25: Bm25, index: Index, best: Places) -> Iterator[Match]:
    texts, ends = [], [0]
    for document, passage in (index.passages[at] for at in best):
        place = {" . ".join([document.content.title, *passage.headings[-2:]]): 1.0}
        texts += [place | weighted_lines(passage, sentence.strip()) for sentence in sentences_of(passage.text)]
        ends.append(len(texts))
    scores, covers = _match(bm25, texts)
    return (Match(scores[start:end], covers[:, start:end]) for start, end in pairwise(ends))


def _match(bm25: Bm25, texts: list[dict[str, float]]) -> Match:
    return bm25.match(Postings(rows_of(texts), len(texts)), np.ones(len(texts), bool))
