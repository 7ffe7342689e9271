"""One alert of a workspace: what it watches, and in which windows."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from functools import cached_property

from config.alerts import MINUTE, Alert
from config.calendars import DAY
from config.measures import Measure
from config.reports import Report
from config.settings import Office
from config.workflows import Workflow
from config.workspace import Workspace
from engine.contracts.hashes import short_hash
from jobs.reports.orders import office_of
from jobs.reports.period import Interval, Period, Window

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ONLY_WORDS = {"label", "synonyms", "unit", "good"}


@dataclass(frozen=True)
class Watch:
    workspace: Workspace
    report: Report
    name: str

    @property
    def id(self) -> str:
        return short_hash(f"{self.report.name} {self.name}")

    @property
    def alert(self) -> Alert:
        return self.report.alerts[self.name]

    @property
    def measure(self) -> Measure:
        return self.report.all_measures[self.alert.measure]

    @property
    def means_zero(self) -> bool:
        """Whether a group without rows does."""
        return self.report.is_zero_without_rows(self.measure)

    @property
    def workflow(self) -> Workflow | None:
        return self.workspace.definitions.workflows.get(self.alert.workflow or "")

    @cached_property
    def office(self) -> Office:
        return office_of(self.workspace, self.report)

    @cached_property
    def terms(self) -> str:
        """It changes when a figure within the limit would no longer mean that what fired has recovered."""
        alert, measure = self.alert, self.measure
        sources = [self.report.reads[task_id] for task_id in measure.tasks]
        terms = [
            [alert.by, alert.window, alert.above, alert.below, alert.unusual and alert.direction(measure)],
            [part.model_dump(exclude=_ONLY_WORDS, exclude_defaults=True) for part in measure.parts],
            [source.model_dump(exclude={"timeout"}, exclude_defaults=True) for source in sources],
            [self.report.date, self.office.timezone],
        ]
        return short_hash(json.dumps(terms, default=str, sort_keys=True))

    @property
    def _delay(self) -> timedelta:
        opens = self.office.open_hours[0]
        usual = timedelta(hours=opens.hour, minutes=opens.minute) if self.alert.is_daily else timedelta()
        return self.alert.delay or usual

    def end_at(self, now: datetime) -> datetime:
        """Of the latest window whose rows should be there."""
        if not self.alert.is_daily:
            return _floor(now - self._delay, MINUTE)
        zone = self.office.zone
        return datetime.combine((now.astimezone(zone) - self._delay).date(), time(), zone).astimezone(UTC)

    def next_check(self, now: datetime) -> datetime:
        """Checks come at round times, so that the windows of those to come are known."""
        offset = self._delay - (now.astimezone(self.office.zone).utcoffset() or timedelta())
        return _floor(now - offset, self.alert.interval) + self.alert.interval + offset

    def ends_after(self, end: datetime, count: int) -> list[datetime]:
        """Those of the next checks."""
        first = self.next_check(end + self._delay)
        return [self.end_at(first + self.alert.interval * step) for step in range(count)]

    def window(self, end: datetime) -> Interval:
        if not self.alert.is_daily:
            return Window.ending(end, self.alert.length, self.office.zone)
        day = end.astimezone(self.office.zone).date()
        return Period(day - DAY, day)


def watches_of(workspace: Workspace) -> dict[str, Watch]:
    """By id."""
    reports = workspace.definitions.reports.values()
    found = (Watch(workspace, report, name) for report in reports for name in report.alerts)
    return {watch.id: watch for watch in found}


def _floor(moment: datetime, step: timedelta) -> datetime:
    return _EPOCH + (moment - _EPOCH) // step * step
