"""What speaks for and against each of the passages that may answer a question."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.answers.documents.bm25 import CHARACTER, IMAGINED, Bm25, Match
from engine.answers.documents.index import Index, weighted_lines
from engine.answers.documents.kinds import kind_asked_for
from engine.answers.documents.passages import sentences_of
from engine.answers.documents.postings import Numbers, Places, Postings, rows_of
from engine.answers.documents.question import COMMON, Question, is_about_other_places, phrases_of
from engine.answers.documents.synonyms import Phrase
from engine.answers.documents.terms import HAN, is_han, units_of, width_of

_CANDIDATES = 15
# What a cosine of 1 is worth beside a BM25 score, in choosing the candidates.
_MEANING = 6
# The weights were fitted on no more passages than this.
_MANY = 200
# A word counts as held from this cover on, which a related word reaches.
_HELD = 0.65
# The asker is told that a passage lacks a subject if at least this much is at stake, which a rare word is.
_WEIGHTY = 0.7


class Signs(NamedTuple):
    """Of one passage. The same fields hold how much each sign counts."""

    # BM25, and its lead over that of the best passage under another heading.
    score: float = 0
    lead: float = 0
    # The share of the question that the passage holds, and that one sentence does.
    share: float = 0
    sentence_share: float = 0
    # How much of it a sentence holds that has the kind of thing asked for, such as a figure. 1 if none has that kind.
    held_with_kind: float = 0
    lacks_kind: float = 0
    # How much of it one sentence holds with common words at full weight, since they tell apart passages on one subject.
    wording: float = 0
    # It grows with the pairs of words that stand as in the question, such as "do not need".
    phrasing: float = 0
    # How much of it the passages of the same document hold on average.
    topic: float = 0
    # The share of its heading that the question holds.
    heading: float = 0
    # As a logarithm, where 400 letters are 0. A long passage holds more words by chance.
    length: float = 0
    # The weightiest subject of the question that the passage lacks, and that every passage does.
    lacks: float = 0
    all_lack: float = 0
    # The same where a figure is asked for, since one for another place or thing is wrong.
    figure_lacks: float = 0
    # 1 if it gives its figure for other places than the one that is asked about.
    elsewhere: float = 0
    # How much of the question is in no passage at all.
    unseen: float = 0
    # How many passages there are, as a logarithm. Among few, the best is more often about something else.
    choice: float = 0
    # With the `semantic` extra, how close it is in meaning, and what the reranker makes of it.
    closeness: float = 0
    relevance: float = 0
    constant: float = 1


class Candidate(NamedTuple):
    # Its number in the index.
    passage: int
    signs: Signs
    sentence_scores: Numbers
    # The subjects of the question that it lacks, each as its places in the question.
    unmentioned: list[range]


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
    anywhere = covers[:, among].max(axis=1)
    held, all_lack = stakes @ covers, _lacking(question, stakes, anywhere)
    unweighted = stakes / np.maximum(question.weights, COMMON)
    said = {*zip(question.units), *(other for known in question.known for other in known.others)}
    kind, pairs = kind_asked_for(question.text), _pairs(question.text)
    wants_figure = bool(kind and kind.is_figure)
    for at, sentences in zip(best, _by_sentence(bm25, index, best), strict=True):
        document, passage = index.passages[at]
        in_sentences, lacks = stakes @ sentences.covers, _lacking(question, stakes, covers[:, at])
        has_kind = [bool(kind and kind.is_in(sentence)) for sentence in sentences_of(passage.text)]
        rivals = [other for other in best if index.passages[other][1].headings != passage.headings]
        signs = Signs(
            score=scores[at],
            lead=min(1, scores[at] - scores[rivals].max(initial=0)),
            share=held[at] / stakes.sum(),
            sentence_share=in_sentences.max() / stakes.sum(),
            held_with_kind=(in_sentences * has_kind).max(),
            lacks_kind=bool(kind and not any(has_kind)),
            wording=(unweighted @ sentences.covers).max(),
            phrasing=len(pairs & _pairs(passage.text)) ** 0.5,
            topic=held[among & (index.owners == index.owners[at])].mean(),
            heading=_share_said((passage.headings or [document.content.title])[-1], said, bm25),
            length=np.log((width_of(passage.text) + 50) / 450),
            lacks=lacks,
            all_lack=all_lack,
            figure_lacks=lacks * wants_figure,
            elsewhere=wants_figure and _lacks_place(question, covers[:, at]) and is_about_other_places(passage.text),
            unseen=stakes @ (1 - anywhere),
            choice=np.log10(min(among.sum() + IMAGINED, _MANY) / _MANY),
            closeness=closeness[at],
        )
        unmentioned = [places for places in _missed(question, covers[:, at]) if stakes[places].sum() >= _WEIGHTY]
        yield Candidate(int(at), signs, sentences.scores, unmentioned)


def _pairs(text: str) -> set[tuple[str, ...]]:
    """Three Chinese characters count as two words."""
    return {*pairwise(re.findall("[a-z0-9]+", text.lower())), *zip(re.findall(f"(?=([{HAN}]{{3}}))", text))}


def _share_said(heading: str, said: set[Phrase], bm25: Bm25) -> float:
    """Of a heading that names several things, one counts for nearly as much as all."""

    def share(words: str) -> float:
        units = units_of(words)
        rarities = {unit: bm25.rarity((unit,)) for unit in units if unit}
        held = {unit for _, phrase in phrases_of(units) if phrase in said for unit in phrase}
        return sum(rarities[unit] for unit in held) / (sum(rarities.values()) or 1)

    return max(share(heading), *(0.8 * share(part) for part in re.split(r" and |[,(（、与和及]", heading)))


def _stakes(question: Question, covers: NDArray[np.float32]) -> Numbers:
    """How much it matters that a passage holds each unit: the more, the fewer passages do."""
    size = covers.shape[1] + IMAGINED
    rarities = np.log((size + 1) / ((covers > 0.5).sum(axis=1) + 1)) / np.log(size + 1)
    units = question.units
    worth = [CHARACTER if is_han(unit) else unit not in units[:at] for at, unit in enumerate(units)]
    return np.asarray(rarities * question.weights * worth, np.float64)


def _missed(question: Question, covers: NDArray[np.float32]) -> list[range]:
    """Only a word that is known as a subject counts. Any other may be an aside."""
    return [known.places for known in question.known if known.is_subject and covers[known.places].mean() < _HELD]


def _lacking(question: Question, stakes: Numbers, covers: NDArray[np.float32]) -> float:
    return max((min(1.0, float(stakes[places].sum())) for places in _missed(question, covers)), default=0) ** 2


def _lacks_place(question: Question, covers: NDArray[np.float32]) -> bool:
    held = [covers[known.places].mean() >= _HELD for known in question.known if known.is_place]
    return bool(held) and not any(held)


def _by_sentence(bm25: Bm25, index: Index, best: Places) -> Iterator[Match]:
    texts, ends = [], [0]
    for document, passage in (index.passages[at] for at in best):
        place = {" . ".join([document.content.title, *passage.headings[-2:]]): 1.0}
        texts += [place | weighted_lines(passage, sentence.strip()) for sentence in sentences_of(passage.text)]
        ends.append(len(texts))
    scores, covers = bm25.match(Postings(rows_of(texts), len(texts)), np.ones(len(texts), bool))
    return (Match(scores[start:end], covers[:, start:end]) for start, end in pairwise(ends))
