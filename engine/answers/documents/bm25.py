"""How well texts match a question. Every statistic is of the passages that the asker may read, and of no other."""

from collections.abc import Iterator
from functools import reduce
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.answers.documents.postings import Numbers, Postings
from engine.answers.documents.question import Question
from engine.answers.documents.synonyms import Phrase
from engine.answers.documents.terms import is_han

K1, B = 0.8, 0.7
# As if there were so many more passages, about other things. Without them, no word of a one-page folder is rare.
IMAGINED = 30
# What a character counts for, where a stem counts 1, and what standing side by side adds.
CHARACTER, CHINESE_PAIR, ENGLISH_PAIR = 0.5, 0.5, 0.3
# How far a character stands for its word, when it is found without its neighbours.
LONE = 0.4
# The same for a word of a set phrase, such as "business card".
PART = 0.6


class Clue(NamedTuple):
    """A phrase whose presence speaks for some units of the question."""

    phrase: Phrase
    places: range
    score: float
    # How far it stands for each of those units.
    cover: float
    # A pair adds to its units' scores. A synonym counts instead of them, if it scores more.
    adds: bool


class Match(NamedTuple):
    scores: Numbers
    # By unit and text: how far the text holds that unit of the question.
    covers: NDArray[np.float32]


class Bm25:
    def __init__(self, question: Question, postings: Postings, among: NDArray[np.bool_]) -> None:
        self._question, self._postings, self._among = question, postings, among
        self._size = int(among.sum()) + IMAGINED
        self._clues = [*self._own_words(), *self._synonyms()]

    def match(self, postings: Postings, among: NDArray[np.bool_]) -> Match:
        """Of the passages themselves, or of some of their sentences."""
        shape = (len(self._question.units), postings.size)
        scores, covers = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        norms = K1 * (1 - B + B * postings.lengths / max(1, postings.lengths[among].mean()))
        for clue in self._clues:
            texts, counts = postings.of(clue.phrase)
            if not len(texts):
                continue
            share = clue.score / len(clue.places) * counts * (K1 + 1) / (counts + norms[texts])
            for place in clue.places:
                scores[place, texts] = (np.add if clue.adds else np.maximum)(scores[place, texts], share)
                covers[place, texts] = np.maximum(covers[place, texts], clue.cover * np.minimum(counts, 1))
        return Match(scores.sum(axis=0, dtype=np.float64) * among, covers)

    def rarity(self, *phrases: Phrase) -> float:
        """The inverse document frequency, where that of a word in no passage is 1."""
        holders = reduce(np.union1d, (self._postings.of(phrase)[0] for phrase in phrases))
        found = int(self._among[holders].sum())
        return log((self._size + 1) / (found + 0.5)) / log((self._size + 1) / 0.5)

    def _own_words(self) -> Iterator[Clue]:
        units, weights = self._question.units, self._question.weights
        in_phrases = {at for known in self._question.known if len(known.places) > 1 for at in known.places}
        for at, unit in enumerate(units):
            if not unit or (unit in units[:at] and not is_han(unit)):
                continue
            beside = (place for place in (at - 1, at + 1) if 0 <= place < len(units))
            is_alone = not any(is_han(units[place]) and weights[place] >= weights[at] for place in beside)
            worth, cover = (
                (CHARACTER, 1 if is_alone else LONE) if is_han(unit) else (1, PART if at in in_phrases else 1)
            )
            yield Clue((unit,), range(at, at + 1), worth * weights[at] * self.rarity((unit,)), cover, adds=True)
            if at + 1 < len(units) and units[at + 1]:
                pair, worth = (unit, units[at + 1]), CHINESE_PAIR if is_han(unit) else ENGLISH_PAIR
                # Two common words say more together than apart.
                weight = max(weights[at], weights[at + 1], 0.5)
                yield Clue(pair, range(at, at + 2), worth * weight * self.rarity(pair), 1, adds=True)

    def _synonyms(self) -> Iterator[Clue]:
        units, weights = self._question.units, self._question.weights
        for places, others, *_ in self._question.known:
            # A synonym that happens to be rare is worth no more than all the words for the thing together.
            said = tuple(units[places.start : places.stop])
            rarities = {other: self.rarity(other) for other in others}
            present = [other for other in others if rarities[other] < 1]
            most = self.rarity(said, *(other for other in present if others[other] > 0.8))
            size = len(places) * (CHARACTER if is_han(units[places[0]]) else 1)
            weight = max(weights[place] for place in places) * size**0.5
            for other in present:
                yield Clue(
                    other, places, others[other] * weight * min(rarities[other], most), others[other], adds=False
                )
