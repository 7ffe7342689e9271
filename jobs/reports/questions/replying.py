"""From a question that is understood to its reply: rights, rows, figures and what must be said beside them."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import partial

from config.calendars import DAY
from config.people import Person
from config.reports import Report
from config.text import Text
from config.workspace import Workspace
from engine.answers.base import Answer
from engine.contracts.edition import Style
from engine.contracts.ports import Artifacts
from engine.conversation.routed import principal_of
from engine.i18n import _
from engine.run.state.question import Notice
from jobs.reports.data.dataset import Dataset
from jobs.reports.data.totals import groups_behind
from jobs.reports.formats import clip, one_line
from jobs.reports.orders import office_of
from jobs.reports.own_rows import own_values, spelt_as
from jobs.reports.period import Interval, Period, Window, days_around
from jobs.reports.phrasing import Phrasing
from jobs.reports.planning import CHART_FILE, NO_OWN_ROWS, owner_of
from jobs.reports.questions.by_group import ByGroup
from jobs.reports.questions.changes import Changes
from jobs.reports.questions.over_time import OverTime
from jobs.reports.questions.plain import Plain
from jobs.reports.questions.question import Question, Values
from jobs.reports.questions.resolving import SOURCE_FAILED, Declined, Timing, compares_times, measures_of, timing_of
from jobs.reports.questions.scope import Reply, Scope
from jobs.reports.questions.why import why
from jobs.reports.sentences import behind_in_words

_CLOCKS_DIFFER = timedelta(minutes=2)
_NOT_YOURS = _("You can see only your own part of “{title}”, and {name} is not in it.")
_NO_SUCH_SPLIT = _("“{measure}” cannot be split by {group}.")
_IS_MONEY = _("“{title}” has {measure} as an amount of money, and no count of that.")
_NO_AVERAGE = _("“{measure}” is not added up, so it has no daily average and no shares.")
_WHOLE_DAYS = _("“{title}” has figures for whole days only.")
_NOT_OVER = _("The period is not over: these are the figures up to {time}.")
_IN_ZONE = _("Days and times are those of {zone}.")
_NOT_OF_DAYS = _("A daily average needs whole days.")
_ONE_AT_A_TIME = _("I can give a share or a daily average of one period, but not its trend or why it changed.")
_NOT_YET = _("The day is not over, and its rows have no times, so it cannot be compared with another yet.")
_TODAY_LEFT_OUT = _("Today is not over, so it is left out.")
_NOT_TODAY = _("Today has no rows yet, so it is left out.")
_ONLY_OVER_TIME = _("I can say why a figure changed, but not why two groups differ.")
_ONLY_THE_FIRST = _("This is for {measure} alone. Ask again for the others.")
_ONE_PERIOD = _("This is for the later period alone.")
_ASIDE = _("I did not use: “{words}”.")
_FROM = _("From “{title}”.")


@dataclass(frozen=True)
class Replying:
    """For one reader of one report. Call its methods from a thread."""

    workspace: Workspace
    dataset: Dataset
    person: Person
    now: datetime
    # When the rows were asked for.
    loaded_at: datetime
    days_off: set[date]

    @property
    def report(self) -> Report:
        return self.dataset.report

    @property
    def scope(self) -> Scope:
        """Raises Declined."""
        report, own = self.report, own_values(self.report, self.person, self.workspace.directory)
        if own == []:
            raise Declined(NO_OWN_ROWS.format(owner=owner_of(self.workspace, report)))
        return Scope(self.dataset, Phrasing(report, Style(language=self.person.language)), self.days_off, own)

    def known_values(self) -> Values:
        """Those of the rows that they may see. To them, any other does not exist."""
        readable = self.scope.readable
        return {column: tuple(self.dataset.values_of(column, readable)) for column in self.report.all_dimensions}

    @property
    def has_failed(self) -> bool:
        loaded = self.dataset.loaded
        return loaded.keys() != self.report.row_sources.keys() or any(one.faults for one in loaded.values())

    def to(self, question: Question, usual: Interval) -> Reply:
        """Raises Declined."""
        scope = replace(self.scope, values=question.values, excluded=question.excluded)
        phrasing, zone, names = scope.phrasing, self.dataset.zone, measures_of(question, self.report)
        if not question.measures:
            names = tuple(name for name in names if not self._cannot_split(name, question)) or names
        self._check(question, names, scope, timing_of(question, usual, self.days_off, self.loaded_at, zone))
        has_times = all(self.dataset.loaded[task_id].has_times for task_id in self._tasks(names))
        timing, notes = self._timing(question, usual, scope, names[0], has_times=has_times)
        notes += [_ASIDE.format(words=clip(one_line(words), 60)) for words in question.asides]
        has_hours = timing.is_open or timing.grain == "hour" or isinstance(timing.period, Window)
        if has_times and has_hours and self.workspace.settings.offices[self.person.office].zone != zone:
            notes.append(_IN_ZONE.format(zone=zone.key))
        is_compared = compares_times(question) and not timing.grain
        baselines = [
            timing.like_for_like or timing.baseline,
            *filter(None, [timing.like_for_like and timing.baseline, timing.week_before]),
        ]
        if question.asks_why and is_compared and not timing.is_comparable:
            raise Declined(_NOT_YET)
        if question.asks_why and is_compared:
            reply = why(scope, names[0], timing.period, baselines, question.direction)
        else:
            reply = _figures(scope, question, names, timing)
            notes += [_ONLY_OVER_TIME] if question.asks_why else []
        if names[1:] and question.measures and is_compared and (question.asks_why or question.by):
            notes.append(_ONLY_THE_FIRST.format(measure=phrasing.label(names[0])))
        notes += [_ONE_PERIOD] if timing.grain and (question.periods[1:] or question.shift) else []
        for name in names:
            if behind := groups_behind(
                self.dataset, phrasing.measure(name), timing.period, timing.baseline, scope.filters
            ):
                notes.append(behind_in_words(phrasing, name, *behind))
        intervals = [timing.period, *([timing.baseline] if is_compared else [])]
        return self._with_notes(reply, scope, names, intervals, notes)

    def why_it_changed(self, name: str, period: Interval, baselines: list[Interval]) -> Reply:
        """Raises Declined."""
        self._check_sources([name], period)
        return self._with_notes(why(self.scope, name, period, baselines), self.scope, [name], [period], [])

    def _with_notes(
        self, reply: Reply, scope: Scope, names: Sequence[str], intervals: list[Interval], notes: list[Text]
    ) -> Reply:
        phrasing = scope.phrasing
        totals = {name: scope.totals(phrasing.measure(name), intervals) for name in names}
        caveats = [words for name in names for words in scope.caveats(name, totals[name], self.now)]
        said = dict.fromkeys(map(phrasing.say, [*caveats, *notes, _FROM.format(title=self.report.title)]))
        warning = next(map(phrasing.say, caveats), "")
        chart = reply.chart and replace(reply.chart, warning=reply.chart.warning or warning)
        return replace(reply, notes=[*reply.notes, *said], chart=chart)

    def _tasks(self, names: Sequence[str]) -> set[str]:
        return {task_id for name in names for task_id in self.report.all_measures[name].tasks}

    def _cannot_split(self, name: str, question: Question) -> str | None:
        columns = (*question.by, *question.values, *question.excluded)
        return next((one for one in columns if not self.report.can_split(self.report.all_measures[name], one)), None)

    def _check(self, question: Question, names: Sequence[str], scope: Scope, timing: Timing) -> None:
        report, phrasing = self.report, scope.phrasing
        if report.own_rows and scope.own is not None:
            column = report.own_rows.column
            for value in (value for value in question.values.get(column, ()) if not spelt_as(scope.own, [value])):
                raise Declined(_NOT_YOURS.format(title=report.title, name=phrasing.name(column, value)))
        for name in names:
            measure, label = phrasing.measure(name), phrasing.label(name)
            if lacking := self._cannot_split(name, question):
                raise Declined(_NO_SUCH_SPLIT.format(measure=label, group=phrasing.label(lacking)))
            if question.asks_how_many and phrasing.currency(measure):
                raise Declined(_IS_MONEY.format(title=report.title, measure=label))
            if (question.wants_average or question.wants_share) and not measure.adds_up:
                raise Declined(_NO_AVERAGE.format(measure=label))
        is_of_a_change = timing.grain or question.asks_why
        if (question.wants_average and is_of_a_change) or (
            question.wants_share and (is_of_a_change or compares_times(question))
        ):
            raise Declined(_ONE_AT_A_TIME)
        self._check_sources(names, timing.period)

    def _check_sources(self, names: Sequence[str], period: Interval) -> None:
        if any(self.dataset.lacks(self.report.all_measures[name], period) for name in names):
            raise Declined(SOURCE_FAILED.format(title=self.report.title))

    @property
    def _today(self) -> Period:
        today = self.loaded_at.astimezone(self.dataset.zone).date()
        return Period(today, today + DAY)

    def _lacks_today(self, scope: Scope, name: str) -> bool:
        return not self.dataset.cells(scope.phrasing.measure(name), [self._today], (), scope.readable)[0]

    def _has_rows_ahead(self, scope: Scope, name: str) -> bool:
        zone = self.dataset.zone
        rest = Window.between(self.loaded_at + _CLOCKS_DIFFER, self._today.bounds(zone)[1], zone)
        return bool(self.dataset.cells(scope.phrasing.measure(name), [rest], (), scope.readable)[0])

    def _timing(
        self, question: Question, usual: Interval, scope: Scope, name: str, *, has_times: bool
    ) -> tuple[Timing, list[Text]]:
        """As the rows allow it, with what must be said of that. Raises Declined."""
        zone, today = self.dataset.zone, self._today
        at = partial(timing_of, usual=usual, off=self.days_off, zone=zone)
        timing = at(question, now=self.loaded_at)
        # Rows that have only a day all lie at its midnight, so a part of a day would have all of them or none.
        if not has_times and (
            timing.grain == "hour" or any(isinstance(one, Window) for one in (*question.periods, timing.period))
        ):
            raise Declined(_WHOLE_DAYS.format(title=self.report.title))
        if question.wants_average and (isinstance(timing.period, Window) or timing.period == today):
            raise Declined(_NOT_OF_DAYS)
        if not timing.is_open:
            return timing, []
        if has_times and isinstance(timing.period, Period) and self._has_rows_ahead(scope, name):
            # Bookings and the like are there before their time, so the day is as whole as it will be.
            return at(question, now=today.bounds(zone)[1]), []
        lacks_today, is_compared = self._lacks_today(scope, name), compares_times(question)
        if lacks_today and timing.period == today and scope.phrasing.measure(name).kind == "last":
            return at(replace(question, periods=(today.baselines[0],)), now=self.loaded_at), [_NOT_TODAY]
        if timing.period != today and (question.wants_average or (not has_times and (lacks_today or is_compared))):
            return at(question, now=self.loaded_at, has_today=False), [_NOT_TODAY if lacks_today else _TODAY_LEFT_OUT]
        notes = [] if lacks_today else [_NOT_OVER.format(time=f"{self.loaded_at.astimezone(zone):%H:%M}")]
        if has_times:
            return timing, notes
        baseline = days_around([timing.baseline])
        return replace(timing, baseline=baseline, like_for_like=None, is_comparable=False), notes


def _figures(scope: Scope, question: Question, names: tuple[str, ...], timing: Timing) -> Reply:
    if timing.grain:
        return OverTime(scope, question, names, timing).reply()
    if compares_times(question):
        return Changes(scope, question, names, timing).reply()
    by_group = ByGroup(scope, question, names, timing)
    return by_group.reply() if by_group.by else Plain(scope, question, names, timing).reply()


def days_off_around(workspace: Workspace, report: Report, intervals: Sequence[Interval]) -> set[date]:
    """As far back as the period before any of them may lie."""
    if report.days != "working":
        return set()
    calendar = office_of(workspace, report).working_days
    days = (
        day for one in intervals for day in Period(one.first_day - one.length * 2 - 45 * DAY, one.last_day + DAY).days
    )
    return {day for day in days if not calendar.is_working(day)}


async def answer_of(reply: Reply, report: Report, person: Person, artifacts: Artifacts, *, is_public: bool) -> Answer:
    picture = await asyncio.to_thread(reply.chart.png) if reply.chart else None
    ref, owner = f"results/{secrets.token_hex(16)}", str(principal_of(person))
    files = [await artifacts.save(ref, f"{report.name}-{CHART_FILE}", picture, owner)] if picture else []
    notice = Notice(
        title=Text.same(reply.title),
        body=Text.same(reply.body) if reply.body else None,
        fields=[(Text.same(label), Text.same(figure)) for label, figure in reply.fields],
        notes=list(map(Text.same, reply.notes)),
    )
    return Answer("data", notice, cites=[report.name], attachments=files, is_public=is_public)
