"""The workflow that a question about the rules is about.

The router says what a question is most like. "How do I connect to the printer?" is most like a fault, and is no
question about reporting one, so the workflow's own words must also account for the question's.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from config.workflows import Workflow
from engine.answers.base import Context, Query
from engine.answers.rules.values import is_money
from engine.answers.rules.vocabulary import Vocabulary
from engine.nlp.acts import Act
from engine.nlp.content_words import respelt, spellings_of
from engine.nlp.durations import read_lengths
from engine.nlp.money import read_amounts
from engine.nlp.others import read_others
from engine.nlp.people import read_people
from engine.nlp.procedures import (
    Manner,
    around_how,
    manner_of,
    speaks_of_reporting,
    topic_words,
    what_is_obtained,
    without_approving,
    without_obtaining,
    without_the_asking,
)
from engine.nlp.spans import blank, normalise
from engine.nlp.terms import places_of, read_terms
from engine.orchestrator.inputs.base import InputType

# A smaller figure with no currency is as likely a count.
_SMALLEST_BARE_SUM = 500


@dataclass(frozen=True)
class Topics:
    """It takes normalised text."""

    context: Context
    _vocabularies: dict[str, Vocabulary] = field(default_factory=dict)

    def words_in(self, text: str) -> list[str]:
        people = read_people(text, self.context.workspace.directory)
        values = [*read_amounts(text), *read_lengths(text), *people, *read_others(text)]
        return [word for word in topic_words(blank(text, values, " ")) if word.isalpha()]

    def workflow_in(self, text: str, query: Query) -> Workflow | None:
        workflows, router = self.context.planner.workflows, self.context.router()
        text = respelt(text, self._spellings)
        # Some keywords are words of asking for it, which a question leaves out: 要买.
        by_keyword = router.named_in(without_approving(text)) or router.named_in(f"要{text}")
        named = [*by_keyword, *self._named_in(without_approving(text))]
        route = router.route(without_the_asking(text))
        # "We need ten chairs at £90, who approves that?" says what it is about before it asks.
        wish = re.split(r", |(?<![0-9]),", text)[0]
        routes = [route, router.route(wish)] if wish != text else [route]
        likely = [*router.topics(text), *(score.label for score in route.ranking)]
        for name in sorted(dict.fromkeys([*likely, *named]), key=lambda name: name not in named):
            workflow = workflows[name]
            if any(spec.takes_message for spec in workflow.inputs.values()):
                fits = self._is_about_reporting(workflow, text, is_named=name in named)
            elif name not in named:
                is_priced = query.act == Act.APPROVAL and _has_sum(workflow, text)
                reads_as_one = any(one.outcome == "act" and one.workflows == [name] for one in routes)
                fits = (is_priced and reads_as_one) or self._is_described(workflow, text, query, is_priced=is_priced)
                # A question that only mentions one workflow is no more about another that shares its words.
                fits &= is_priced or not named
                # People seldom hint at a job that is not theirs to ask for.
                fits &= workflow.may_be_started_by(query.person.roles)
            else:
                # Another form of a keyword may be another word: a hire car is no new hire.
                is_sure = name in by_keyword or self._of(workflow).everything.issuperset(self.words_in(text)[-1:])
                is_plain = (query.act == Act.APPROVAL and is_sure) or self.manner_in(text, workflow) != "make"
                fits = is_plain or self._is_about_making(workflow, text, query)
            if fits:
                return workflow
        return None

    def is_only_named_in(self, workflow: Workflow, text: str, query: Query) -> bool:
        """With nothing beside that could make it a question of policy, such as "during probation"."""
        rest = without_obtaining(self._without_values(workflow, text, query))
        return self._of(workflow).usual.issuperset(self.words_in(rest))

    def is_usual_in(self, workflow: Workflow, text: str) -> bool:
        return text.endswith("'s") and self._of(workflow).usual.issuperset(topic_words(text))

    def manner_in(self, text: str, workflow: Workflow | None) -> Manner:
        if workflow and workflow.cancel and places_of(workflow.cancel.keywords, text):
            return "cancel"
        manner = manner_of(text)
        return "make" if workflow and manner in self._of(workflow).manners else manner

    def _named_in(self, text: str) -> list[str]:
        workflows, words = self.context.planner.workflows, set(self.words_in(text))
        by_title = [name for name, workflow in workflows.items() if self._of(workflow).is_named_in(text, words)]
        return [*self.context.router().named_in(text), *by_title]

    def _is_about_reporting(self, workflow: Workflow, text: str, *, is_named: bool) -> bool:
        """Such a workflow takes any trouble, and whoever asks how to do something wants to do it themselves."""
        own, words = self._of(workflow), set(self.words_in(text))
        is_known = (is_named or bool(words)) and words <= own.everything
        return is_known and (speaks_of_reporting(text) or any(title <= words for title in own.titles))

    def _is_about_making(self, workflow: Workflow, text: str, query: Query) -> bool:
        """Or else it only mentions it, as "how do I get a visa for a trip?" does.

        What is to be done stands first after "how", and the thing that it is done to may stand last before it.
        """
        own = self._of(workflow)
        before, after = around_how(text)
        if not workflow.may_be_started_by(query.person.roles):
            # There is little to tell them, and the handbook may have more.
            return own.everything.issuperset(self.words_in(self._without_values(workflow, text, query)))
        wish, _comma, question = text.rpartition(",")
        if wish and not self.words_in(question) and self.context.router().route(wish).workflows == [workflow.name]:
            return True
        parts = (without_obtaining(self._without_values(workflow, part, query)) for part in (after, before))
        first, last = map(self.words_in, parts)
        if workflow.name not in self._named_in(after):
            return own.usual.issuperset([*first[:1], *last[-1:]])
        # A name ends with what it is a kind of.
        name = self.words_in(what_is_obtained(after)) if after.isascii() else first
        return own.usual.issuperset(first[:1]) or not own.usual.isdisjoint(name[-1:])

    def _is_described(self, workflow: Workflow, text: str, query: Query, *, is_priced: bool) -> bool:
        """Without being named: by one of its terms, or by its usual words."""
        own, words = self._of(workflow), self.words_in(self._without_values(workflow, text, query))
        has_term = any(read_terms(text, kind.glossary) for kind in self._inputs(workflow, query) if kind.is_closed_list)
        usual = [word for word in words if word in own.usual]
        if has_term and (is_priced or not words):
            return True
        if not self._is_telling(usual, workflow):
            return False
        return is_priced or (own.everything.issuperset(words) and len(usual) >= len(words) / 2)

    def _is_telling(self, words: Sequence[str], workflow: Workflow) -> bool:
        """Not only such words as "work" and "office", which the phrases of many workflows have."""
        others = [self._of(other) for other in self.context.planner.workflows.values() if other is not workflow]
        return any(sum(word in other.usual for other in others) <= len(others) / 10 for word in words)

    @cached_property
    def _spellings(self) -> dict[str, None]:
        return spellings_of(self.context.planner.workflows.values())

    def _without_values(self, workflow: Workflow, text: str, query: Query) -> str:
        text, inputs = normalise(text), self._inputs(workflow, query)
        reader = self.context.planner.reader(workflow, query.person)
        today = reader.setting.today(query.now)
        figures = reader.values_in(text, today, [kind.name for kind in inputs if not (kind.is_wordy or kind.columns)])
        return blank(text, [*figures, *(span for kind in inputs for span in read_terms(text, kind.glossary))], " ")

    def _inputs(self, workflow: Workflow, query: Query) -> list[InputType]:
        return list(self.context.planner.reader(workflow, query.person).inputs.values())

    def _of(self, workflow: Workflow) -> Vocabulary:
        if workflow.name not in self._vocabularies:
            phrases = self.context.workspace.phrases.get(workflow.name, [])
            self._vocabularies[workflow.name] = Vocabulary(workflow, phrases)
        return self._vocabularies[workflow.name]


def _has_sum(workflow: Workflow, text: str) -> bool:
    sums = [span for span in read_amounts(text) if span.value.currency or (span.value.value or 0) >= _SMALLEST_BARE_SUM]
    return bool(sums) and any(map(is_money, workflow.inputs.values()))
