"""The days or minutes that a report covers, those that it is compared with, and the steps of its trend."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count, islice
from typing import Self
from zoneinfo import ZoneInfo

from config.calendars import DAY
from config.reports import Covers
from engine.contracts.edition import Granularity, Order

HOUR, WEEK = timedelta(hours=1), timedelta(days=7)
MAX_DAYS = 1100
WINDOWS_IN_A_TREND = 12


def month_start(day: date, months_on: int = 0) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_on, 12)
    return date(year, month + 1, 1)


def step_start(day: date, granularity: Granularity) -> date:
    return {"day": day, "week": day - DAY * day.weekday(), "month": month_start(day)}[granularity]


@dataclass(frozen=True)
class Period:
    """From `start` up to, but not including, `end`."""

    start: date
    end: date

    def __post_init__(self) -> None:
        if self.end <= self.start:
            raise ValueError(f"A period from {self.start} to {self.end} has no days. Its end is exclusive.")

    @classmethod
    def of(cls, order: Order) -> Self:
        return cls(order.start, order.end)

    def __contains__(self, day: date) -> bool:
        return self.start <= day < self.end

    @property
    def length(self) -> timedelta:
        return self.end - self.start

    @property
    def days(self) -> list[date]:
        return [self.start + DAY * offset for offset in range(self.length.days)]

    @property
    def ordinals(self) -> range:
        return range(self.start.toordinal(), self.end.toordinal())

    @property
    def units(self) -> list["Interval"]:
        """Each of its days, which may have rows or lack them."""
        return [Period(day, day + DAY) for day in self.days]

    def bounds(self, zone: ZoneInfo) -> tuple[datetime, datetime]:
        """In UTC."""
        start, end = (datetime.combine(day, time(), zone).astimezone(UTC) for day in (self.start, self.end))
        return start, end

    @property
    def first_day(self) -> date:
        return self.start

    @property
    def last_day(self) -> date:
        return self.end - DAY

    @property
    def months(self) -> int:
        """How many, if it is whole calendar months."""
        is_whole = self.start.day == self.end.day == 1
        return (self.end.year - self.start.year) * 12 + self.end.month - self.start.month if is_whole else 0

    @property
    def baselines(self) -> list["Period"]:
        """What it is compared with: the previous period of equal length, then the same days a week before."""
        if self.months:
            return [Period(month_start(self.start, -self.months), self.start)]
        # At seven days the two are the same, and beyond that a week's shift would overlap the period itself.
        shifts = [self.length, WEEK] if self.length < WEEK else [self.length]
        return [Period(self.start - shift, self.end - shift) for shift in shifts]

    def steps(self, granularity: Granularity) -> list["Period"]:
        """Whole days, weeks or months, so the last may reach past the end."""
        starts = sorted({step_start(day, granularity) for day in self.days})
        lengths = {"day": DAY, "week": WEEK}
        return [
            Period(start, month_start(start, 1) if granularity == "month" else start + lengths[granularity])
            for start in starts
        ]


@dataclass(frozen=True)
class Window:
    """From one moment up to another. They are kept in UTC, since local times repeat when the clocks go back."""

    start: datetime
    end: datetime
    zone: ZoneInfo

    @classmethod
    def between(cls, start: datetime, end: datetime, zone: ZoneInfo) -> Self:
        return cls(start.astimezone(UTC), end.astimezone(UTC), zone)

    @classmethod
    def ending(cls, end: datetime, length: timedelta, zone: ZoneInfo) -> Self:
        """At the last whole minute."""
        end = end.astimezone(UTC).replace(second=0, microsecond=0)
        return cls(end - length, end, zone)

    @property
    def length(self) -> timedelta:
        return self.end - self.start

    @property
    def first_day(self) -> date:
        return self.start.astimezone(self.zone).date()

    @property
    def last_day(self) -> date:
        return (self.end - timedelta.resolution).astimezone(self.zone).date()

    @property
    def days(self) -> list[date]:
        return Period(self.first_day, self.last_day + DAY).days

    @property
    def units(self) -> list["Interval"]:
        return [self]

    def bounds(self, zone: ZoneInfo) -> tuple[datetime, datetime]:
        return self.start, self.end

    def earlier(self, steps: int = 1) -> "Window":
        return Window(self.start - self.length * steps, self.end - self.length * steps, self.zone)

    def days_earlier(self, days: int) -> "Window":
        """As long, and from the same time on the clock."""
        start = (self.start.astimezone(self.zone) - DAY * days).astimezone(UTC)
        return Window(start, start + self.length, self.zone)


Interval = Period | Window


def hours_of(interval: Interval, zone: ZoneInfo) -> list[Window]:
    start, end = interval.bounds(zone)
    return [
        Window(start + HOUR * at, min(start + HOUR * (at + 1), end), zone) for at in range(-((start - end) // HOUR))
    ]


def days_around(intervals: Sequence[Interval]) -> Period:
    return Period(min(one.first_day for one in intervals), max(one.last_day for one in intervals) + DAY)


def interval_of(order: Order) -> Interval:
    return Window.between(*order.window, ZoneInfo(order.zone)) if order.window else Period.of(order)


def baselines_of(order: Order) -> list[Interval]:
    return baselines(interval_of(order), set(order.days_off))


def baselines(period: Interval, off: set[date]) -> list[Interval]:
    """With days off, the previous period is one with as many working days, so that Monday's is Friday."""
    if isinstance(period, Window):
        return [period.earlier(), period.days_earlier(WEEK.days)]
    previous, *others = period.baselines
    wanted = len({*period.days} - off)
    if wanted and not period.months and len({*previous.days} - off) != wanted:
        earlier = (day for back in count(1) if (day := period.start - DAY * back) not in off)
        days = list(islice(earlier, wanted))
        previous = Period(days[-1], days[0] + DAY)
    return [
        previous,
        *(other for other in others if other.start != previous.start and len({*other.days} - off) == wanted),
    ]


def trend_of(order: Order) -> tuple[list[Interval], list[Interval]]:
    """Its steps as far as the period goes, and each of them whole."""
    if order.trend_start is None:
        return [], []
    if isinstance(window := interval_of(order), Window):
        windows: list[Interval] = [window.earlier(back) for back in reversed(range(WINDOWS_IN_A_TREND))]
        return windows, windows
    wholes = Period(order.trend_start, order.end).steps(order.granularity)
    return [Period(whole.start, min(whole.end, order.end)) for whole in wholes], [*wholes]


def intervals_of(order: Order) -> list[Interval]:
    """All that the period, its comparisons and its trend need."""
    return [interval_of(order), *baselines_of(order), *trend_of(order)[0]]


def covered(covers: Covers, today: date, last_time: date) -> Period:
    """A period to date that would have no days yet is the whole one before."""
    yesterday, monday = today - DAY, step_start(today, "week")
    start, end = {
        "since_last": (min(last_time, yesterday), today),
        "today": (today, today + DAY),
        "yesterday": (yesterday, today),
        "last_week": (monday - WEEK, monday),
        "last_month": (month_start(today, -1), month_start(today)),
        "week_to_date": (step_start(yesterday, "week"), today),
        "month_to_date": (month_start(yesterday), today),
    }[covers]
    return Period(start, end)
