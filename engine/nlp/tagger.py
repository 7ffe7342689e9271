"""Where values stand in a message, as a conditional random field learns it from phrases in which they are marked."""

import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any, Self

from config.phrases import Marked, Phrase
from engine.nlp.everyday import HAN
from engine.nlp.spans import Span, normalise
from engine.nlp.tag_features import Token, features_of, tokenise

# Raise it with any change to the features or the training, so that stored models are made again.
VERSION = 1
_OUTSIDE = "O"
# A fixed number of passes keeps training linear in the phrases.
_TRAINING = {"c1": 0, "c2": 0.15, "max_iterations": 40, "feature.possible_transitions": True}
_VARIANTS = 4
_LEAST_PROBABILITY = 0.4


@dataclass(frozen=True)
class Prediction:
    input: str
    probability: float


@dataclass(frozen=True)
class Tagger:
    model: bytes
    # The words, and pairs of Chinese characters, that the phrases have outside their values.
    usual: frozenset[str]
    keywords: tuple[str, ...]

    @classmethod
    def train(cls, phrases: Sequence[Phrase], keywords: Sequence[str]) -> Self:
        import pycrfsuite

        sentences = [tokenise(phrase.text, keywords) for phrase in phrases]
        outside = list(map(_terms_outside, sentences, map(_labels, phrases, sentences)))
        counts = Counter(term for terms in outside for term in terms)
        trainer = pycrfsuite.Trainer(params=_TRAINING, verbose=False)
        for variants, own in zip(_with_other_values(phrases), outside, strict=True):
            for number, variant in enumerate(variants):
                tokens = tokenise(variant.text.lower() if number == 1 else variant.text, keywords)
                # Every other one is seen as a new wording would be, in which only other phrases' words are usual.
                unseen = own if number % 2 else set()
                is_usual = [any(counts[term] > (term in unseen) for term in token.terms) for token in tokens]
                trainer.append(features_of(tokens, is_usual), _labels(variant, tokens))
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "model")
            trainer.train(str(file))
            return cls(file.read_bytes(), frozenset(counts), tuple(keywords))

    def tag(self, typed: str) -> tuple[list[Span[Prediction]], list[tuple[int, int]]]:
        """The places in the normalised text of its values, and of the words that the phrases have around theirs."""
        import pycrfsuite

        tokens = tokenise(typed, self.keywords)
        # It keeps the sentence that it was last given, so threads cannot share one.
        field = pycrfsuite.Tagger()
        field.open_inmemory(self.model)
        is_usual = _are_in(tokens, self.usual)
        labels = field.tag(features_of(tokens, is_usual))
        found = []
        for name, first, end in _runs(labels):
            probability = _probability(field, labels, first, end)
            if probability >= _LEAST_PROBABILITY:
                found.append(Span(tokens[first].start, tokens[end - 1].end, Prediction(name, probability)))
        return found, [(token.start, token.end) for token in compress(tokens, is_usual)]

    def to_bytes(self) -> bytes:
        return json.dumps([sorted(self.usual), self.keywords]).encode() + b"\n" + self.model

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        words, _newline, model = content.partition(b"\n")
        usual, keywords = json.loads(words)
        return cls(model, frozenset(usual), tuple(keywords))


def _labels(phrase: Phrase, tokens: Sequence[Token]) -> list[str]:
    """B-name on the first token of a value, and I-name on its others."""
    labels = [_OUTSIDE] * len(tokens)
    for mark in phrase.marks:
        start, end = (len(normalise(phrase.text[:offset])) for offset in (mark.start, mark.end))
        inside = [at for at, token in enumerate(tokens) if start < token.end and token.start < end]
        for at in inside:
            labels[at] = f"{'B' if at == inside[0] else 'I'}-{mark.input}"
    return labels


def _terms_outside(tokens: Sequence[Token], labels: Sequence[str]) -> set[str]:
    inside = {term for token, label in zip(tokens, labels, strict=True) if label != _OUTSIDE for term in token.terms}
    return {term for token in tokens for term in token.terms} - inside


def _are_in(tokens: Sequence[Token], terms: Collection[str]) -> list[bool]:
    return [any(term in terms for term in token.terms) for token in tokens]


def _with_other_values(phrases: Sequence[Phrase]) -> Iterator[list[Phrase]]:
    """Each phrase, and copies with the values of others, so that the place of a value is learnt and not the value."""
    values: dict[tuple[str, bool], list[str]] = {}
    for phrase in phrases:
        for mark in phrase.marks:
            values.setdefault(_sort_of(mark, phrase), []).append(phrase.text[mark.start : mark.end])
    chance = random.Random(0)

    def copy_of(phrase: Phrase) -> Phrase:
        text, marks, at = "", [], 0
        for mark in phrase.marks:
            text += phrase.text[at : mark.start]
            value = chance.choice(values[_sort_of(mark, phrase)])
            marks.append(Marked(len(text), len(text) + len(value), mark.input))
            text, at = text + value, mark.end
        return Phrase(text + phrase.text[at:], tuple(marks))

    for phrase in phrases:
        yield [phrase, *(copy_of(phrase) for _ in range(_VARIANTS - 1))]


def _sort_of(mark: Marked, phrase: Phrase) -> tuple[str, bool]:
    return mark.input, bool(re.search(f"[{HAN}]", phrase.text[mark.start : mark.end]))


def _runs(labels: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """Each value's input, its first token, and the one after its last."""
    end = 0
    for first, label in enumerate(labels):
        if label != _OUTSIDE and first >= end:
            name = label[2:]
            end = next((at for at in range(first + 1, len(labels)) if labels[at] != f"I-{name}"), len(labels))
            yield name, first, end


def _probability(field: Any, labels: Sequence[str], first: int, end: int) -> float:
    """That of its least likely token, or that the value ends here if this is less."""
    chances: list[float] = [field.marginal(labels[at], at) for at in range(first, end)]
    goes_on = f"I-{labels[first][2:]}"
    if end < len(labels) and goes_on in field.labels():
        chances.append(1 - field.marginal(goes_on, end))
    return min(chances)
