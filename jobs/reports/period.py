"""The days that a report covers, those that it is compared with, and the steps of its trend."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count, islice
from typing import Self

from config.calendars import DAY
from config.reports import Covers
from engine.contracts.edition import Granularity, Order

WEEK = timedelta(days=7)
MAX_DAYS = 1100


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


def baselines_of(order: Order) -> list[Period]:
    """With days off, the previous period is one with as many working days, so that Monday's is Friday."""
    period, off = Period.of(order), set(order.days_off)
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


def query_start(order: Order) -> date:
    """The earliest day that the comparisons and the trend need."""
    return min(order.trend_start or order.start, *(baseline.start for baseline in baselines_of(order)))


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
