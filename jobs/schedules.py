"""When a schedule comes round, in an office's zone and by its calendar."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import takewhile

from cronsim import CronSim

from config.calendars import DAY
from config.schedules import Schedule
from config.settings import Office
from engine.contracts.edition import Granularity
from jobs.reports.period import step_start

# Further than the clocks ever change.
_CLOCK_CHANGE = timedelta(hours=3)
# A filter can leave a cron line no day at all.
_HORIZON = DAY * 366 * 8


@dataclass(frozen=True)
class Occurrence:
    # As the office's clocks show it. One that they repeat counts the first time, and one that they skip just after.
    wall: datetime
    at: datetime


@dataclass(frozen=True)
class Timetable:
    schedule: Schedule
    office: Office

    def after(self, time: datetime) -> Iterator[Occurrence]:
        return (due for due in self._from(time - _CLOCK_CHANGE, backwards=False) if due.at > time)

    def until(self, time: datetime) -> Iterator[Occurrence]:
        """The latest first."""
        return (due for due in self._from(time + _CLOCK_CHANGE, backwards=True) if due.at <= time)

    def latest(self, time: datetime) -> Occurrence | None:
        return next(self.until(time), None)

    def day_before(self, occurrence: Occurrence) -> date:
        """The last earlier day on which it came round."""
        midnight = occurrence.wall.replace(hour=0, minute=0, tzinfo=self.office.zone)
        earlier = self.latest(midnight - timedelta(seconds=1))
        return earlier.wall.date() if earlier else occurrence.wall.date() - DAY

    def name_of(self, occurrence: Occurrence) -> str:
        """The day alone where that will do, so that moving the time does not start it twice in one day."""
        return str(occurrence.wall.date()) if self.schedule.time_of_day else occurrence.wall.isoformat()

    @property
    def key(self) -> str:
        return f"{self.schedule.line} {self.schedule.only} {self.office.timezone}"

    def _from(self, time: datetime, *, backwards: bool) -> Iterator[Occurrence]:
        start = time.astimezone(self.office.zone).replace(tzinfo=None)
        for wall in takewhile(lambda wall: abs(wall - start) < _HORIZON, CronSim(self.schedule.line, start, backwards)):
            if self._counts(wall.date()):
                yield Occurrence(wall, wall.replace(tzinfo=self.office.zone).astimezone(UTC))

    def _counts(self, day: date) -> bool:
        calendar, only = self.office.working_days, self.schedule.only
        if only == "any":
            return True
        if only == "working" or not calendar.is_working(day):
            return calendar.is_working(day)
        neighbour = calendar.shifted(day, -1 if only.startswith("first") else 1)
        unit: Granularity = "month" if only.endswith("month") else "week"
        return step_start(neighbour, unit) != step_start(day, unit)
