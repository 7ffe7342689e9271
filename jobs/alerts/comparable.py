"""The earlier windows that a window can fairly be compared with."""

from dataclasses import dataclass
from datetime import date
from itertools import islice

from config.calendars import DAY, Calendar
from jobs.reports.period import WEEK, Interval, Period, Window

_COMPARED, _WEEKS_SEARCHED = 8, 13
# A few weeks say little about how much a figure varies, so the windows before it are asked too.
_NEIGHBOURS = 6


@dataclass(frozen=True)
class Comparison:
    # By how many days earlier each is, the latest first.
    earlier: dict[int, Interval]
    # True for a holiday or a make-up workday, which has no days that are quite like it.
    is_rough: bool


def earlier_by(interval: Interval, steps: int) -> Interval:
    """By that many times its own length."""
    return interval.earlier(steps) if isinstance(interval, Window) else _days_earlier(interval, steps)


def comparisons_for(interval: Interval, calendar: Calendar) -> list[Comparison]:
    """Its own, and then those of its neighbours on ordinary days."""
    own, *others = (_comparison(earlier_by(interval, steps), calendar) for steps in range(_NEIGHBOURS + 1))
    return [own, *(other for other in others if not other.is_rough)]


def _comparison(interval: Interval, calendar: Calendar) -> Comparison:
    """An ordinary day goes with its weekday, a holiday with days off, and a make-up workday with working days."""
    is_rough = not all(map(calendar.is_ordinary, interval.days))
    step, is_working = 1 if is_rough else WEEK.days, calendar.is_working(_main_day(interval))

    def is_alike(other: Interval) -> bool:
        if is_rough:
            return calendar.is_working(_main_day(other)) == is_working
        return all(map(calendar.is_ordinary, other.days))

    tried = ((days, _days_earlier(interval, days)) for days in range(step, _WEEKS_SEARCHED * WEEK.days + 1, step))
    return Comparison(dict(islice(((days, other) for days, other in tried if is_alike(other)), _COMPARED)), is_rough)


def _days_earlier(interval: Interval, days: int) -> Interval:
    if isinstance(interval, Window):
        return interval.days_earlier(days)
    return Period(interval.start - DAY * days, interval.end - DAY * days)


def _main_day(interval: Interval) -> date:
    if isinstance(interval, Window):
        return (interval.start + interval.length / 2).astimezone(interval.zone).date()
    return interval.start
