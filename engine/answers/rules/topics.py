"""The workflow that a question about the rules is about.

The router says what a question is most like. "How do I connect to the printer?" is most like a fault, and is no
question about reporting one, so the workflow's own words must also account for the question's.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from config.workflows import Workflow
from engine.answers.base import Context, Query
from engine.answers.rules.values import is_money
from engine.nlp.acts import Act
from engine.nlp.content_words import vocabulary_of
from engine.nlp.durations import read_lengths
from engine.nlp.money import read_amounts
from engine.nlp.others import read_others
from engine.nlp.people import read_people
from engine.nlp.procedures import (
    Manner,
    manner_of,
    speaks_of_reporting,
    topic_words,
    without_the_asking,
    words_after_how,
)
from engine.nlp.spans import blank, normalise
from engine.nlp.terms import places_of, read_terms
from engine.orchestrator.inputs.base import InputType

# A word that this share of a workflow's phrases have says what it does. A rarer one is a detail of one request.
_USUAL_SHARE = 0.03


@dataclass(frozen=True)
class _Vocabulary:
    # Those of each title.
    titles: Sequence[set[str]]
    # Of keywords of one word, so that "forms" is found by "form".
    stems: set[str]
    usual: set[str]
    everything: set[str]
    # To correct an entry, or to cancel a card, may be the very thing that it is for.
    manners: set[Manner]


def _vocabulary(workflow: Workflow, phrases: Sequence[str]) -> _Vocabulary:
    titles = [normalise(title) for title in (*workflow.title.variants.values(), workflow.name.replace("_", " "))]
    requests = [normalise(phrase) for phrase in (*workflow.examples, *phrases)]
    labels = [label for spec in workflow.inputs.values() for label in spec.label.variants.values()]
    named = vocabulary_of([*titles, *workflow.keywords, *(workflow.cancel.keywords if workflow.cancel else [])])
    counts = Counter(word for request in requests for word in vocabulary_of([request]))
    manners, least = Counter(map(manner_of, requests)), _USUAL_SHARE * len(requests)
    return _Vocabulary(
        titles=[words for title in titles if (words := set(topic_words(title)))],
        stems=vocabulary_of(word for word in workflow.keywords if word.isascii() and word.isalpha()),
        usual=named | {word for word, count in counts.items() if count >= least},
        everything={*named, *counts, *vocabulary_of(labels)},
        manners={*map(manner_of, titles), *(manner for manner, count in manners.items() if count >= 2 * least)},
    )


@dataclass(frozen=True)
class Topics:
    """It takes normalised text."""

    context: Context
    _vocabularies: dict[str, _Vocabulary] = field(default_factory=dict)

    def words_in(self, text: str) -> list[str]:
        people = read_people(text, self.context.workspace.directory)
        values = [*read_amounts(text), *read_lengths(text), *people, *read_others(text)]
        return [word for word in topic_words(blank(text, values, " ")) if word.isalpha()]

    def workflow_in(self, text: str, query: Query) -> Workflow | None:
        workflows, router = self.context.planner.workflows, self.context.router()
        words = set(self.words_in(text))
        named = {*router.named_in(text), *(name for name in workflows if self._names(text, words, name))}
        route = router.route(without_the_asking(text))
        likely = [*router.topics(text), *(score.label for score in route.ranking)]
        for name in sorted(dict.fromkeys([*likely, *sorted(named)]), key=lambda name: name not in named):
            workflow = workflows[name]
            if any(spec.takes_message for spec in workflow.inputs.values()):
                fits = self._is_about_reporting(workflow, text, is_named=name in named)
            elif name in named:
                fits = query.act == Act.APPROVAL or self._is_about_making(workflow, text, query)
            else:
                is_priced = query.act == Act.APPROVAL and route.workflows[:1] == [name] and _has_sum(workflow, text)
                fits = is_priced or self._is_described(workflow, text, query)
            if fits:
                return workflow
        return None

    def manner_in(self, text: str, workflow: Workflow | None) -> Manner:
        if workflow and workflow.cancel and places_of(workflow.cancel.keywords, text):
            return "cancel"
        manner = manner_of(text)
        return "make" if workflow and manner in self._of(workflow).manners else manner

    def _names(self, text: str, words: set[str], name: str) -> bool:
        workflow = self.context.planner.workflows[name]
        own, cancelling = self._of(workflow), workflow.cancel.keywords if workflow.cancel else []
        return any(title <= words for title in own.titles) or bool(own.stems & words or places_of(cancelling, text))

    def _is_about_reporting(self, workflow: Workflow, text: str, *, is_named: bool) -> bool:
        """Such a workflow takes any trouble, and whoever asks how to do something wants to do it themselves."""
        own, words = self._of(workflow), set(self.words_in(text))
        is_known = is_named or (bool(words & own.usual) and words <= own.everything)
        return is_known and (speaks_of_reporting(text) or any(title <= words for title in own.titles))

    def _is_about_making(self, workflow: Workflow, text: str, query: Query) -> bool:
        """Or else it only mentions it, as "how do I get a visa for a trip?" does."""
        own, rest = self._of(workflow), self._without_values(workflow, text, query)
        if first := words_after_how(rest)[:1]:
            return first[0] in own.usual
        return own.everything.issuperset(self.words_in(rest))

    def _is_described(self, workflow: Workflow, text: str, query: Query) -> bool:
        """Without being named: by its usual words, or by nothing but one of its terms."""
        own, words = self._of(workflow), self.words_in(self._without_values(workflow, text, query))
        if not words:
            lists = [kind for kind in self._inputs(workflow, query) if kind.is_closed_list]
            return any(read_terms(text, kind.glossary) for kind in lists)
        usual = [word for word in words if word in own.usual]
        return own.everything.issuperset(words) and len(usual) > len(words) / 2 and self._is_telling(usual, workflow)

    def _is_telling(self, words: Sequence[str], workflow: Workflow) -> bool:
        """Not only such words as "work" and "office", which the phrases of many workflows have."""
        others = [self._of(other) for other in self.context.planner.workflows.values() if other is not workflow]
        return any(sum(word in other.usual for other in others) <= len(others) / 10 for word in words)

    def _without_values(self, workflow: Workflow, text: str, query: Query) -> str:
        text, inputs = normalise(text), self._inputs(workflow, query)
        reader = self.context.planner.reader(workflow, query.person)
        today = reader.setting.today(query.now)
        figures = reader.values_in(text, today, [kind.name for kind in inputs if not (kind.is_wordy or kind.columns)])
        return blank(text, [*figures, *(span for kind in inputs for span in read_terms(text, kind.glossary))], " ")

    def _inputs(self, workflow: Workflow, query: Query) -> list[InputType]:
        return list(self.context.planner.reader(workflow, query.person).inputs.values())

    def _of(self, workflow: Workflow) -> _Vocabulary:
        if workflow.name not in self._vocabularies:
            phrases = self.context.workspace.phrases.get(workflow.name, [])
            wanted = [phrase.text for phrase in phrases if not phrase.is_unwanted]
            self._vocabularies[workflow.name] = _vocabulary(workflow, wanted)
        return self._vocabularies[workflow.name]


def _has_sum(workflow: Workflow, text: str) -> bool:
    return any(map(is_money, workflow.inputs.values())) and any(span.value.currency for span in read_amounts(text))
