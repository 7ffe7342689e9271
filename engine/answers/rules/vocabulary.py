"""The words of one workflow's titles, keywords and phrases."""

from collections import Counter
from collections.abc import Sequence

from config.phrases import Phrase
from config.workflows import Workflow
from engine.nlp.content_words import vocabulary_of
from engine.nlp.procedures import manner_of, topic_words, without_procedure
from engine.nlp.spans import normalise
from engine.nlp.terms import places_of

# A word that this share of the phrases have says what the workflow does. A rarer one is a detail of one request.
_USUAL_SHARE = 0.03
# Among more phrases than this, one alone makes no word usual.
_FEW = 10


class Vocabulary:
    def __init__(self, workflow: Workflow, phrases: Sequence[Phrase]) -> None:
        titles = [normalise(title) for title in (*workflow.title.variants.values(), workflow.name.replace("_", " "))]
        wanted = [phrase for phrase in phrases if not phrase.is_unwanted]
        requests = [normalise(text) for text in (*workflow.examples, *map(_without_values, wanted))]
        cancelling = workflow.cancel.keywords if workflow.cancel else []
        labels = [label for spec in workflow.inputs.values() for label in spec.label.variants.values()]
        counts = Counter(word for request in requests for word in vocabulary_of([request]))
        least = max(_USUAL_SHARE * len(requests), 1 + (len(requests) > _FEW))

        self.titles = [words for title in titles if (words := set(topic_words(title)))]
        self.usual = vocabulary_of([*titles, *workflow.keywords, *cancelling])
        self.usual |= {word for word, count in counts.items() if count >= least}
        self.everything = {*self.usual, *counts, *vocabulary_of([*labels, *(phrase.text for phrase in wanted)])}
        # To correct an entry, or to cancel a card, may be the very thing that it is for.
        manners = Counter(map(manner_of, requests))
        self.manners = {manner for manner, count in manners.items() if count >= least}
        self.manners |= set(map(manner_of, [*titles, *map(normalise, workflow.keywords)]))

        self._names = [*cancelling, *(without_procedure(title) for title in titles if not title.isascii())]
        self._stems = vocabulary_of(word for word in workflow.keywords if word.isascii() and word.isalpha())

    def is_named_in(self, text: str, words: set[str]) -> bool:
        """By a title, or by another form of a keyword. One Chinese character says too little."""
        has_title = any(title <= words and (len(title) > 1 or min(title).isascii()) for title in self.titles)
        return has_title or bool(self._stems & words or places_of(self._names, text))


def _without_values(phrase: Phrase) -> str:
    text = phrase.text
    for mark in phrase.marks:
        text = text[: mark.start] + " " * (mark.end - mark.start) + text[mark.end :]
    return text
