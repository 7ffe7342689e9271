"""Whether a message asks a declared question.

It does if the question's phrases and inputs account for every word of it, it has the weightiest words of some phrase,
and it asks in the same way as they do. One unexplained word is enough to make it another question: "last", "carry".
Only what is said around the question is free.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date
from functools import cached_property

from config.questions import ToolQuestion
from engine.nlp import remaining
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.content_words import OF_ANY_QUESTION, respelt, vocabulary_of
from engine.nlp.remaining import LEFT
from engine.nlp.spans import blank, normalise
from engine.orchestrator.inputs.reader import InputReader

# Of the weight of a phrase's words, the share that a message must have.
_ENOUGH = 0.5
# An act that fewer of the phrases have is more likely a slip of the classifier's.
_USUAL_SHARE = 0.25
_LIKELY = 0.35
# These ask for no manner, as "how" by itself does.
_HOW_MUCH = re.compile(r"\bhow(?: much| many|['’]?s| is| are| about)\b|\bnumber of\b|怎么?样了?")
_WHAT_IS_ASKED = frozenset(OF_ANY_QUESTION.others_in("when where who why"))


class Matcher:
    """It takes normalised text."""

    def __init__(self, question: ToolQuestion, reader: InputReader, today: date) -> None:
        self._texts = [normalise(phrase) for phrase in question.phrases]
        self._is_about_what_is_left = any(LEFT in remaining.with_one_word_for_left(text) for text in self._texts)
        self._phrases = [self.words_of(text, reader, today) for text in self._texts]
        self._keywords = [self.words_of(normalise(keyword), reader, today) for keyword in question.keywords]
        self._subjects = [words - {LEFT} for words in (*self._phrases, *self._keywords)]
        self._weights = Counter(word for words in self._subjects for word in words)
        labels = [label for spec in question.inputs.values() for label in spec.label.variants.values()]
        self._values = {*map(_value_of, question.inputs)}
        self._known = vocabulary_of(labels).union(*self._phrases, self._values)
        self._known |= remaining.OF_ANY_AMOUNT if self._is_about_what_is_left else set()
        terms = [
            word for kind in reader.inputs.values() if kind.spec.term_class for t in kind.terms for word in t.words
        ]
        written = " ".join([*self._texts, *question.keywords, *terms, *remaining.WORDS])
        self._spellings = dict.fromkeys(re.findall("[a-z]+", written.lower()))

    def respelt(self, text: str) -> str:
        return respelt(text, self._spellings)

    def words_of(self, text: str, reader: InputReader, today: date) -> frozenset[str]:
        """With one word in place of each input's value."""
        spans = {name: reader.values_in(text, today, [name]) for name in reader.inputs}
        rest = _HOW_MUCH.sub(" ", blank(text, [span for found in spans.values() for span in found], " "))
        if self._is_about_what_is_left:
            rest = remaining.with_one_word_for_left(re.sub(rf"\b{today.year}\b|{today.year} ?年度?", " ", rest))
        return frozenset(
            [*OF_ANY_QUESTION.others_in(rest), *(_value_of(name) for name, found in spans.items() if found)]
        )

    def explains(self, words: Collection[str]) -> bool:
        """A keyword's words count only together: "paid" is not explained by "paid time"."""
        keywords = (keyword for keyword in self._keywords if keyword.issubset(words))
        return self._known.union(*keywords).issuperset(words)

    def has_a_subject(self, words: frozenset[str]) -> bool:
        """Unlike "how many days are left?", which other words may make a question about anything."""
        return self.explains(words) and bool(self.share(words)) and self.speaks_of_it(words)

    def speaks_of_it(self, words: frozenset[str]) -> bool:
        return not (words - remaining.OF_ANY_AMOUNT).isdisjoint(self._weights)

    def is_only_its_subject(self, words: frozenset[str]) -> bool:
        return self.speaks_of_it(words) and words.isdisjoint(self._values)

    def is_its_own_thing(self, words: str) -> bool:
        """As "van's" is, if the question is about a van."""
        owner = OF_ANY_QUESTION.others_in(words) if words.endswith(("'s", "’s")) else []
        return bool(owner) and all(word in self._weights for word in owner)

    def is_new(self, text: str) -> bool:
        """Whether it has no word that the question knows, or that any question may have."""
        words = OF_ANY_QUESTION.others_in(remaining.with_one_word_for_left(text))
        return self._known.union(self._weights).isdisjoint(words) and (
            bool(words) if text.isascii() else len(words) == len(text)
        )

    def share(self, words: Collection[str]) -> float:
        """How much it has of the phrase or keyword that it is most like. 0 if that is too little."""
        shares = [
            self._weight(subject.intersection(words)) / self._weight(subject) for subject in self._subjects if subject
        ]
        best = 1.0 if words in self._phrases else max(shares, default=0)
        return best if best >= _ENOUGH else 0

    def is_asked_alike(self, words: frozenset[str], typed: str) -> bool:
        """Or else it only has the same subject, as "what is sick pay?" has with "how much sick pay is left?"."""
        is_shortened = not _WHAT_IS_ASKED.isdisjoint(words) and any(words <= phrase for phrase in self._phrases)
        return LEFT in words or words in self._phrases or is_shortened or read_act(typed).of(*self._acts) >= _LIKELY

    @cached_property
    def _acts(self) -> Sequence[Act]:
        acts = Counter(read_act(text).act for text in self._texts)
        return [act for act, count in acts.items() if count >= _USUAL_SHARE * len(self._texts)]

    def _weight(self, words: Collection[str]) -> int:
        return sum(self._weights[word] for word in words)


def _value_of(name: str) -> str:
    return f"<{name}>"
