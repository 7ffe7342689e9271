"""Whether a message that has a report's words is a question about its data, and not a request or another question."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from config.lazy import lazy_pattern
from config.reports import Report
from config.workflows import Workflow
from config.workspace import Workspace
from engine.answers.base import Query, Said
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.acts.reading import read_act
from engine.nlp.everyday import CHINESE, ENGLISH
from engine.nlp.interrogatives import is_worded_as_question
from engine.nlp.spans import normalise
from engine.orchestrator.routing.router import Router
from jobs.reports.orders import office_of
from jobs.reports.questions.listening import Heard, Listener
from jobs.reports.questions.question import Question
from jobs.reports.questions.words import HOW_IS, ONES_OWN, TELLS

_LIKELY = 0.7
_JOINING = lazy_pattern(r"\b(?:for|in|on|of|the|and|s|total|count|so|far|please|pls|need|want|get|give|me|i)\b|[的和]")


def _asks_for_it_whole(said: Question) -> bool:
    """The "daily" of "the daily report for Monday" asks for no trend."""
    asks_more = replace(said, grain=None).has_an_operation or (said.grain and not said.names_report and said.periods)
    return not (said.names_a_group or asks_more)


def _is_no_request(query: Query, heard: Heard, *, could_start_one: bool) -> bool:
    said, acts = heard.said, read_act(query.text)
    asks = is_worded_as_question(query.text) or replace(said, direction=None).has_an_operation
    if not asks and (TELLS.search(said.other_words) or (could_start_one and not _is_terse(said))):
        return False
    if not (said.measures or said.has_an_operation or said.names_report):
        # A place and a day may be those of anything.
        is_of_figures = _is_terse(said) or HOW_IS.search(said.other_words)
        return bool(is_of_figures) and not (could_start_one or _has_a_draft(query))
    # Under an open draft, a place or a day is an answer to it.
    if _has_a_draft(query) and not (asks and (said.measures or said.by)):
        return False
    others = (Act.STATUS, Act.WAITING, Act.DIRECTORY) if said.periods else QUESTIONS - {Act.FIGURES}
    if not (said.names_a_group or said.has_an_operation) and acts.of(*others) >= 0.5:
        return False
    if not said.unknown:
        return bool(asks or said.periods or said.names_a_group)
    is_shaped_like_one = said.periods and (said.measures or said.compares) and not said.unknown[2:]
    is_no_order = heard.is_a_follow_up or acts.of(Act.REQUEST, Act.CANCELLATION, Act.DECISION) < _LIKELY
    return bool(is_shaped_like_one) or (is_no_order and not could_start_one)


def _has_a_draft(query: Query) -> bool:
    return bool(query.recent and query.recent.status == "draft")


def _is_terse(said: Question) -> bool:
    """As "login errors today" is. In Chinese a synonym may be a verb, and the whole a complaint."""
    is_bare = not re.search(r"[^\W\d]", _JOINING.sub("", said.other_words))
    return is_bare and not (said.has_a_chinese_synonym and "的" not in said.other_words)


def asks_for_other_figures(text: str, said: Question) -> bool:
    """As "uptime of the login service this week" does, whose other words are a report's."""
    if not said.unknown or ONES_OWN.search(normalise(text)):
        return False
    is_timed = said.periods or (said.is_untimely and said.measures)
    return read_act(text).act == Act.FIGURES or bool(is_timed and said.terms and not said.unknown[2:])


@dataclass(frozen=True)
class Intent:
    workspace: Workspace
    router: Callable[[], Router]

    def _routed_to(self, text: str) -> Workflow | None:
        """The workflow that it would start, or the report that it would be offered."""
        route = self.router().route(text)
        workflow = self.workspace.definitions.workflows[route.workflows[0]] if route.outcome != "refuse" else None
        return workflow if workflow and (route.outcome == "act" or workflow.report) else None

    def _asks_for_a_job(self, clause: str, *, beside_a_question: bool) -> bool:
        """Before a question, "lots of tickets are coming in" only says why it is asked."""
        is_an_order = read_act(clause).of(Act.REQUEST, Act.CANCELLATION, Act.PERSON) >= 0.5
        if not beside_a_question:
            return is_an_order
        named = [self.workspace.definitions.workflows[name] for name in self.router().named_in(clause)]
        return is_an_order and any(not (workflow.report or workflow.takes_message) for workflow in named)

    def _is_ahead(self, query: Query, heard: Heard) -> bool:
        zone = office_of(self.workspace, heard.report).zone
        return any(period.bounds(zone)[0] > query.now for period in heard.said.periods)

    def is_meant(self, query: Query, heard: Heard) -> bool:
        said, text, is_ahead = heard.said, query.text, self._is_ahead(query, heard)
        if not heard.may_be_a_question:
            return bool(said.unknown and said.periods)
        workflows, router = self.workspace.definitions.workflows, self.router()
        # Without a measure, a place and a day are more likely those of a request.
        names_a_job = any(not workflows[name].report for name in router.named_in(said.other_words))
        workflow = self._routed_to(text)
        is_for_a_report = workflow and workflow.report
        asks = is_worded_as_question(text)
        if not is_for_a_report and any(self._asks_for_a_job(aside, beside_a_question=asks) for aside in said.asides):
            return False
        if not (said.measures or is_for_a_report) and (names_a_job or (is_ahead and not heard.is_a_follow_up)):
            return False
        if heard.is_a_follow_up and not said.unknown and not (said.names_report and _asks_for_it_whole(said)):
            return said.says_something
        if workflow and workflow.report:
            is_of_another = workflow.report != heard.report.name and bool(said.measures)
            is_doubtful = bool(said.unknown) or ((is_ahead or said.seems_of_other_days) and not said.names_report)
            return is_of_another or is_doubtful or not _asks_for_it_whole(said)
        return _is_no_request(query, heard, could_start_one=workflow is not None)

    def is_surely_meant(self, query: Query) -> bool:
        """Without looking at any rows, or at what was said before."""
        found = Listener(self.workspace).candidates([Said(query.text, query.now)], query.person)
        return any(one.may_be_a_question and not one.said.unknown and self.is_meant(query, one) for one in found[:1])

    def declined_by(self, query: Query, heard: Heard) -> Report | None:
        """For a message with unknown words. None if another source may know them, or they ask for the whole report."""
        workflow, definitions = self._routed_to(query.text), self.workspace.definitions
        if workflow and workflow.report:
            # The short form has no synonyms, so a word that is unknown to it says little. The report names no filter.
            if not definitions.reports[workflow.report].measures:
                return None
            is_whole = _asks_for_it_whole(heard.said) and not self._is_ahead(query, heard)
            has_its_keyword = not heard.said.terms and workflow.name in self.router().named_in(query.text)
            if is_whole and (heard.said.names_report or has_its_keyword or self._knows(workflow, heard.said)):
                return None
            return heard.report if heard.said.terms else definitions.reports[workflow.report]
        goes_on = (
            heard.is_a_follow_up
            and heard.said.goes_on
            and read_act(query.text).of(Act.FOLLOW_UP, Act.CORRECTION) >= 1 - _LIKELY
        )
        said, acts = heard.said, read_act(query.text)
        # With a measure and its period it is about the data, whatever else may have an answer to some of its words.
        # A place alone may be that of a trip, but "the Wuhan warehouse" is not.
        has_its_words = said.measures or (said.values and said.terms > sum(map(len, said.values.values())))
        is_about_data = has_its_words and said.periods and acts.of(Act.POLICY, Act.HOW_TO) < 1 - _LIKELY
        is_about_data = is_about_data and (acts.act != Act.REMARK or not said.unknown[1:])
        is_about_data = is_about_data and not ONES_OWN.search(normalise(query.text))
        # A whole report would otherwise be offered, or given if the asker may start none of the other choices.
        if said.terms and is_worded_as_question(query.text) and not workflow:
            route = self.router().route(query.text)
            offered = route.workflows if route.outcome == "ask" else []
            is_about_data = is_about_data or any(definitions.workflows[name].report for name in offered)
        return heard.report if (goes_on or is_about_data) and not workflow else None

    def _knows(self, workflow: Workflow, said: Question) -> bool:
        """Whether its unknown words are all among those by which people ask for this workflow."""
        phrases = [one.text for one in self.workspace.phrases.get(workflow.name, []) if not one.is_unwanted]
        known, text = normalise(" ".join([*workflow.examples, *workflow.keywords, *phrases])), said.other_words

        def is_known(word: str) -> bool:
            if word.isascii():
                return word in ENGLISH or bool(re.search(rf"\b{re.escape(word)}", known))
            # One character is in many a word, so it counts only with a neighbour.
            at = text.find(word)
            pairs = [word] if word[1:] else [text[max(at - 1, 0) : at + 1], text[at : at + 2]]
            return any(pair[1:] and pair in known for pair in pairs) or not CHINESE.sub("", word)

        return all(map(is_known, said.unknown))
