"""Answers from reports' data: whether a message is such a question, and whether it may be answered."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from config.people import Person
from config.reports import MAIN, Report
from config.text import Text
from engine.answers.base import Answer, Context, Earlier, Query, Said
from engine.contracts.edition import ReportEdition
from engine.contracts.request import conversation_of
from engine.conversation.routed import principal_of
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from engine.run.state.question import Notice
from jobs.reports.data.cache import Datasets
from jobs.reports.formats import clip
from jobs.reports.orders import office_of, place_ids
from jobs.reports.period import MAX_DAYS, Interval, baselines_of, interval_of
from jobs.reports.planning import NOT_A_READER, owner_of
from jobs.reports.questions.intent import Intent, asks_for_other_figures
from jobs.reports.questions.listening import MOST_VALUES, Heard, Listener
from jobs.reports.questions.question import Question
from jobs.reports.questions.resolving import SOURCE_FAILED, TOO_LONG, Declined, timing_of
from jobs.reports.timing import usual_period

if TYPE_CHECKING:
    from jobs.reports.questions.replying import Replying
    from jobs.reports.questions.scope import Reply

LONGEST_QUESTION = 400
# The asker's next message waits behind it.
_MOST_SECONDS = 15
# Of the reports in whose rows an unknown word is looked for.
_MOST_LOADED = 3
_FIRST_YEAR = 1900
_NOT_KNOWN = _("I have no figures for “{words}”.")
_HAS = _("“{title}” has {measures}.")
_HAS_BY = _("“{title}” has {measures}, by {groups}.")
_STILL_LOADING = _("The data of “{title}” is still loading. Please ask again in a moment.")
_WHICH = _("Several reports have that. Please ask again, with the title of one: {titles}.")


def _declined(reason: Text, *notes: Text) -> Answer:
    return Answer("none", Notice(body=reason, notes=list(notes)), is_final=True)


@dataclass(frozen=True)
class DataQuestions:
    context: Context
    datasets: Datasets

    @cached_property
    def _listener(self) -> Listener:
        return Listener(self.context.workspace)

    @cached_property
    def _intent(self) -> Intent:
        return Intent(self.context.workspace, self.context.router)

    async def first(self, query: Query, earlier: Earlier) -> Answer | None:
        if len(query.text) > LONGEST_QUESTION or query.request.files:
            return None
        messages = [Said(query.text, query.now)]
        found = await asyncio.to_thread(self._listener.candidates, messages, query.person)
        if any(one.may_go_on for one in found) and (before := await earlier()):
            messages += before
            found = await asyncio.to_thread(self._listener.candidates, messages, query.person)
        if not found:
            return None
        # With none of any report's words, it may still start a whole report that does not have what it asks for.
        found = [one for one in found if one.may_be_a_question] or found[:1]
        if not await asyncio.to_thread(self._intent.is_meant, query, found[0]):
            return None
        if found[0].may_be_a_question and (answer := await self._answer(query, found, messages)):
            return answer
        report = await asyncio.to_thread(self._intent.declined_by, query, found[0])
        return self._outside(query, found[0].said.unknown, [report]) if report else None

    async def answer(self, query: Query) -> Answer | None:
        """For a message that nothing else has a use for. It says so if that asks for figures which no report has."""
        if len(query.text) > LONGEST_QUESTION:
            return None
        found = await asyncio.to_thread(self._listener.candidates, [Said(query.text, query.now)], query.person)
        readable = [one for one in found if one.report.may_be_read_by(query.person)]
        if not (readable and asks_for_other_figures(query.text, readable[0].said)):
            return None
        named = [one for one in readable if one.said.terms] or readable
        outside = self._outside(query, readable[0].said.unknown, [one.report for one in named])
        # Without a measure it may be about something else, which a person knows.
        return replace(outside, is_final=bool(readable[0].said.measures))

    def is_one_question(self, said: Said, person: Person) -> bool:
        found = self._listener.candidates([said], person) if len(said.text) <= LONGEST_QUESTION else []
        return any(
            read.has_a_subject and read.has_an_operation and not (read.unknown or read.asides or read.is_untimely)
            for read in (one.said for one in found[:1])
        )

    def _outside(self, query: Query, unknown: Sequence[str], reports: Sequence[Report]) -> Answer:
        readable = [report for report in reports if report.may_be_read_by(query.person)]
        if not readable:
            return self._not_a_reader(reports[0])
        return _declined(_NOT_KNOWN.format(words=clip(" ".join(unknown), 60)), *map(_contents, readable[:3]))

    def _not_a_reader(self, report: Report) -> Answer:
        return _declined(NOT_A_READER.format(owner=owner_of(self.context.workspace, report)))

    async def _answer(self, query: Query, found: list[Heard], messages: list[Said]) -> Answer | None:
        """None if some words are no part of any report, nor values of its rows."""
        person, best = query.person, found[0]
        if not (best.report.may_be_read_by(person) or best.question.unknown):
            return self._not_a_reader(best.report)
        level = [one for one in found if one.rank(person) == best.rank(person) and one.report.may_be_read_by(person)]
        if not best.question.unknown and (titles := _rivals(level)):
            return _declined(_WHICH.format(titles=COMMA.join(titles)))
        for heard in level[:_MOST_LOADED] if len(best.said.unknown) <= MOST_VALUES else ():
            try:
                if answer := await self._of_one(query, heard, messages):
                    return answer
            except Declined as declined:
                if not heard.question.unknown:
                    return _declined(declined.reason)
        return None

    async def _of_one(self, query: Query, heard: Heard, messages: list[Said]) -> Answer | None:
        report, person, now = heard.report, query.person, query.now
        usual = usual_period(self.context.workspace, report, now)
        if heard.question.unknown:
            # Digits of a value may have looked like a day.
            loosely = replace(heard.question, is_untimely=False, grain=None)
            rows = await self._replying(report, self._intervals(report, loosely, usual, now), person, now)
            heard = await asyncio.to_thread(lambda: self._listener.heard(report, messages, person, rows.known_values()))
            if heard.question.unknown and heard.said.measures and rows.has_failed:
                return _declined(SOURCE_FAILED.format(title=report.title))
            if heard.question.unknown or not heard.question.has_a_subject:
                return None
        try:
            replying = await self._replying(report, self._intervals(report, heard.question, usual, now), person, now)
            return await self._sent(
                replying, lambda: replying.to(heard.question, usual), self._is_public(report, query)
            )
        except Declined as declined:
            return _declined(declined.reason)

    async def why(self, report: Report, issue: ReportEdition, person: Person, now: datetime) -> Answer:
        """Under a posted report, for someone who may read it. Rows from before that was built would contradict it."""
        period, baselines = interval_of(issue.order), baselines_of(issue.order)
        try:
            replying = await self._replying(report, [period, *baselines], person, now, since=issue.at)
            return await self._sent(replying, lambda: replying.why_it_changed(report.lead, period, baselines), False)
        except Declined as declined:
            return _declined(declined.reason)

    async def _sent(self, replying: Replying, reply: Callable[[], Reply], is_public: bool) -> Answer:
        from jobs.reports.questions.replying import answer_of

        artifacts = self.context.store.artifacts
        return await answer_of(
            await asyncio.to_thread(reply), replying.report, replying.person, artifacts, is_public=is_public
        )

    def _intervals(self, report: Report, question: Question, usual: Interval, now: datetime) -> list[Interval]:
        """Raises Declined."""
        from jobs.reports.questions.replying import days_off_around

        workspace = self.context.workspace
        if any(period.length.days > MAX_DAYS or period.first_day.year < _FIRST_YEAR for period in question.periods):
            raise Declined(TOO_LONG)
        zone, off = office_of(workspace, report).zone, days_off_around(workspace, report, [*question.periods, usual])
        timings = [timing_of(question, usual, off, now, zone, has_today=has) for has in (True, False)]
        return list(dict.fromkeys(interval for timing in timings for interval in timing.intervals))

    async def _replying(
        self, report: Report, intervals: list[Interval], person: Person, now: datetime, since: datetime | None = None
    ) -> Replying:
        """Raises Declined."""
        # The columnar engine is slow to import, and most messages never need it.
        from jobs.reports.questions.replying import Replying, days_off_around

        workspace = self.context.workspace
        try:
            async with asyncio.timeout(_MOST_SECONDS):
                dataset, loaded_at = await self.datasets.recent(report, intervals, principal_of(person), now, since)
        except TimeoutError:
            raise Declined(_STILL_LOADING.format(title=report.title)) from None
        return Replying(workspace, dataset, person, now, loaded_at, days_off_around(workspace, report, intervals))

    def _is_public(self, report: Report, query: Query) -> bool:
        """Where the whole report would be posted if they asked for it."""
        workflow, place = self._listener.workflows.get(report.name), query.request.place
        if not (place and workflow and workflow.public) or report.own_rows:
            return False
        allowed = place_ids(self.context.workspace, report)
        return allowed is None or conversation_of(place) in allowed


def _rivals(level: list[Heard]) -> list[Text]:
    """The titles of reports that fit equally, unless they would give the same figures."""

    def reads(heard: Heard) -> list[object]:
        report = heard.report
        parts = (part for name in heard.question.measures or [report.lead] for part in report.all_measures[name].parts)
        return [(report.row_sources[part.source or MAIN], part.kind, part.column, part.where) for part in parts]

    return [one.report.title for one in level] if any(reads(one) != reads(level[0]) for one in level) else []


def _contents(report: Report) -> Text:
    def labels(named: dict[str, Text | None]) -> Text:
        return COMMA.join(label or report.labels.get(name.strip()) or Text.same(name) for name, label in named.items())

    measures = labels({name: one.label for name, one in report.all_measures.items()})
    groups = labels({name: one.label for name, one in report.all_dimensions.items()})
    return (_HAS_BY if report.all_dimensions else _HAS).format(title=report.title, measures=measures, groups=groups)
