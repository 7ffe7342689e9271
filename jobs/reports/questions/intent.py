"""Whether a message that has a report's words is a question about its data, and not a request or another question."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from config.workflows import Workflow
from engine.answers.base import Context, Query
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.acts.reading import read_act
from engine.nlp.everyday import CHINESE, ENGLISH
from engine.nlp.interrogatives import is_worded_as_question
from engine.nlp.spans import normalise
from jobs.reports.orders import office_of
from jobs.reports.questions.listening import Heard
from jobs.reports.questions.question import Question

_LIKELY = 0.7


def _asks_for_it_whole(said: Question) -> bool:
    """The "daily" of "the daily report for Monday" asks for no trend."""
    asks_more = replace(said, grain=None).has_an_operation or (said.grain and not said.names_report and said.periods)
    return not (said.names_a_group or asks_more)


@dataclass(frozen=True)
class Intent:
    context: Context
    # Those that build a report on request, by its name.
    workflows: Mapping[str, Workflow]

    def _routed_to(self, text: str) -> Workflow | None:
        route = self.context.router().route(text)
        return self.context.workspace.definitions.workflows[route.workflows[0]] if route.outcome == "act" else None

    def is_meant(self, query: Query, heard: Heard) -> bool:
        said, text = heard.said, query.text
        zone = office_of(self.context.workspace, heard.report).zone
        workflows, router = self.context.workspace.definitions.workflows, self.context.router()
        # Without a measure, a place and a day are more likely those of a request.
        is_ahead = any(period.bounds(zone)[0] > query.now for period in said.periods)
        names_a_job = any(not workflows[name].report for name in router.named_in(text))
        if not said.measures and (names_a_job or (is_ahead and not heard.is_a_follow_up)):
            return False
        if heard.is_a_follow_up and not said.unknown and not (said.names_report and _asks_for_it_whole(said)):
            return said.says_something
        acts, workflow = read_act(text), self._routed_to(text)
        if workflow and workflow.report:
            is_of_another = workflow.report != heard.report.name and bool(said.measures)
            return (
                is_of_another
                or is_ahead
                or not _asks_for_it_whole(said)
                or bool(said.unknown and not said.names_report)
            )
        asks = is_worded_as_question(text) or said.has_an_operation
        if workflow and (said.unknown or not (said.measures or said.has_an_operation)):
            return False
        # Under an open draft, a place or a day is an answer to it.
        if query.recent and query.recent.status == "draft" and not (asks and (said.measures or said.by)):
            return False
        if said.unknown:
            return acts.of(Act.REQUEST, Act.CANCELLATION, Act.DECISION) < _LIKELY or heard.is_a_follow_up
        if said.measures and (said.names_a_group or said.has_an_operation):
            return bool(asks or said.periods or not workflow)
        if not said.measures and not (said.has_an_operation or said.names_report):
            # "Shenzhen on Monday" may be about anything.
            return asks and acts.of(Act.FIGURES, Act.FOLLOW_UP) >= 1 - _LIKELY
        is_another_question = acts.of(*(QUESTIONS - {Act.FIGURES} if not said.periods else (Act.STATUS, Act.WAITING)))
        return said.has_an_operation or (bool(said.periods or asks) and is_another_question < _LIKELY)

    def is_to_be_declined(self, query: Query, heard: Heard) -> bool:
        """Of one with unknown words. Otherwise another source may know them, or they only ask for the whole report."""
        route, workflows = self.context.router().route(query.text), self.context.workspace.definitions.workflows
        workflow = workflows[route.workflows[0]] if route.outcome != "refuse" else None
        if workflow and workflow.report:
            return not (_asks_for_it_whole(heard.said) and self._knows(workflow, heard.said.unknown))
        return (
            heard.is_a_follow_up and heard.said.goes_on and not workflow and read_act(query.text).act == Act.FOLLOW_UP
        )

    def _knows(self, workflow: Workflow, words: tuple[str, ...]) -> bool:
        phrases = [one.text for one in self.context.workspace.phrases.get(workflow.name, []) if not one.is_unwanted]
        known = normalise(" ".join([*workflow.examples, *workflow.keywords, *phrases]))
        return all(word in known or word in ENGLISH or not CHINESE.sub("", word) for word in words)
