"""Who is speaking, periods, and calendar arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal

DAY = timedelta(days=1)
HALF_DAY = timedelta(hours=12)
MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}


@dataclass(frozen=True)
class Speaker:
    today: date
    looks: Literal["past", "future"] | None
    # Whether 3/4 is the third of April.
    day_first: bool
    # With it, a count of days from a start counts working days.
    is_working_day: Callable[[date], bool] | None = None
    # Whether a period is wanted, so that "3 days from Monday" is a length, and whether it includes the day of return.
    wants_period: bool = False
    is_travelling: bool = False


@dataclass(frozen=True)
class Period:
    """Naive local times, at midnight or noon. The end is not included."""

    start: datetime
    end: datetime

    @property
    def first_day(self) -> date:
        return self.start.date()

    @property
    def last_day(self) -> date:
        return (self.end - HALF_DAY).date()


class Unclear(ValueError):
    """Something was said about time that cannot be read with certainty."""


def days_from(first: date, count: int = 1) -> Period:
    start = datetime.combine(first, time())
    return Period(start, start + count * DAY)


def between(start: datetime, end: datetime) -> Period:
    if end <= start:
        raise Unclear
    return Period(start, end)


def months_from(year: int, month: int, count: int = 1) -> Period:
    """The month may lie outside 1 to 12."""
    start, end = (date(year + index // 12, index % 12 + 1, 1) for index in (month - 1, month - 1 + count))
    return days_from(start, (end - start).days)


def unit_around(day: date, unit: str, away: int = 0) -> Period:
    """The day, week, month, quarter, half or year that holds a day, or the one so many away from it."""
    if unit == "day":
        return days_from(day + away * DAY)
    if unit == "week":
        return days_from(day + (7 * away - day.weekday()) * DAY, 7)
    size = MONTHS_IN[unit]
    return months_from(day.year, ((day.month - 1) // size + away) * size + 1, size)


def moved(day: date, unit: str, count: int) -> date:
    if unit in ("day", "week"):
        return day + count * (7 if unit == "week" else 1) * DAY
    month = months_from(day.year, day.month + count * MONTHS_IN[unit])
    return min(month.first_day + (day.day - 1) * DAY, month.last_day)


def half_of(day: Period, *, second: bool) -> Period:
    start = days_from(day.first_day).start + second * HALF_DAY
    return Period(start, start + HALF_DAY)
