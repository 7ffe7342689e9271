"""What a question about the rules asks, with those that it goes on from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from config.people import Person
from config.workflows import Workflow
from engine.answers.base import Context, Query
from engine.answers.rules.approvers import Approver, as_approver, read_approvers, words_for
from engine.answers.rules.topics import Topics
from engine.contracts.draft import Draft
from engine.nlp.framing import clauses_of, may_stand_alone, without_slips
from engine.nlp.money import read_amounts
from engine.nlp.others import read_others, without_nobody_in_particular
from engine.nlp.people import read_people
from engine.nlp.procedures import Manner, asks_who_may_start, needs_no_subject, oneself_as_approver, without_who_may
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.subjects import things_in
from engine.nlp.terms import places_of
from engine.orchestrator.planning.graph import merged_specs


@dataclass(frozen=True)
class Subject:
    # None if it is about any request.
    workflow: Workflow | None
    approvers: Sequence[Approver]
    manner: Manner
    # False if it is about someone else's request.
    is_own: bool
    # As typed, the newest first, and then as one normalised text.
    texts: Sequence[str]
    said: str
    has_amount: bool
    asks_who_may: bool
    # The asker's open draft, if it is about that.
    draft: Draft | None = None


def _has_only_spare_words(text: str) -> bool:
    """A whole clause beside it may say what "it" is: "I want a company car, who approves that?"."""
    others = [clause for clause in clauses_of(text) if not needs_no_subject(clause)]
    return needs_no_subject(text) and not any(may_stand_alone(one) or things_in(one) for one in others)


@dataclass(frozen=True)
class SubjectReader:
    context: Context

    def read(self, query: Query) -> Subject | None:
        """None if it is about something that is no workflow."""
        texts = [query.text, *query.earlier]
        approvers, rests = zip(*(self._approvers_in(text, query.person) for text in texts), strict=True)
        said = without_slips(normalise(" ".join(texts)))
        workflow, asks_who_may = None, False
        for rest in map(without_who_may, rests):
            if workflow := self._topics.workflow_in(rest, query):
                asks_who_may = asks_who_may_start(said, is_restricted=bool(workflow.role))
                asks_who_may = asks_who_may and self._topics.is_only_named_in(workflow, rest, query)
                break
            if self._topics.words_in(rest) and not _has_only_spare_words(rest):
                return None
        manners = (self._topics.manner_in(rest, workflow) for rest in rests)
        return Subject(
            workflow=workflow,
            approvers=next(filter(None, approvers), []),
            manner=next((manner for manner in manners if manner != "make"), "make"),
            is_own=not any(self._speaks_of_another(rest, query.person, workflow) for rest in rests),
            texts=texts,
            said=said,
            has_amount=any(map(read_amounts, rests)),
            asks_who_may=asks_who_may,
        )

    def _approvers_in(self, typed: str, asker: Person) -> tuple[list[Approver], str]:
        """With the rest of the text, normalised."""
        text = without_slips(normalise(typed))
        longer = places_of(self._longer_words, text)
        named = read_approvers(typed, text, self._approver_words, self.context.workspace.directory)
        named = [span for span in named if not any(words.holds_more_than(span) for words in longer)]
        # In "when does HR need the form?" nobody approves anything.
        named = [span for span in named if not re.match(r" (?:need|want)s? (?!to\b)", text[span.end :])]
        # What comes to a manager is whatever their own people ask for, which no rule tells.
        if (own := as_approver(asker)).words & self._approver_words:
            named += [Span(place.start, place.end, own) for place in oneself_as_approver(text)]
        return [span.value for span in named], normalise(blank(text, named, " "))

    def _speaks_of_another(self, text: str, person: Person, workflow: Workflow | None) -> bool:
        if named := read_people(text, self.context.workspace.directory):
            return any(person not in span.value for span in named)
        # "A customer's account" may be what the request is about, and not whose it is.
        others = (text[span.start : span.end] for span in read_others(without_nobody_in_particular(text)))
        return any(not (workflow and self._topics.is_usual_in(workflow, other)) for other in others)

    @cached_property
    def _topics(self) -> Topics:
        return Topics(self.context)

    @cached_property
    def _approver_words(self) -> set[str]:
        planner = self.context.planner
        graphs = [merged_specs(one, planner.rulebook.rules.get(name, [])) for name, one in planner.workflows.items()]
        return {word for specs in graphs for spec in specs.values() for word in words_for(spec)}

    @cached_property
    def _longer_words(self) -> set[str]:
        """Titles and terms that hold a role's name and are none, as "finance seal" does."""
        rulebook, workflows = self.context.planner.rulebook, self.context.planner.workflows.values()
        known = [word for name in rulebook.classes for term in rulebook.terms(name) for word in term.words]
        known += [words for one in workflows for words in (*one.title.variants.values(), *one.keywords)]
        return {words for words in known if any(role in words.lower() for role in self._approver_words)}
