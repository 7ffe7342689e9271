"""Working days by country, with China's make-up workdays and an administrator's own days."""

import threading
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from holidays import HolidayBase

DAY = timedelta(days=1)
# Their governments move working days about, a year at a time.
_ANNOUNCED_YEARLY = ("CN",)
# `holidays` marks a year as loaded before it loads it, so a second thread would take a holiday for a working day.
_ONE_LOOKUP = threading.Lock()


@cache
def holidays_of(calendar: str) -> "HolidayBase":
    import holidays

    country, _, region = calendar.partition("-")
    try:
        return holidays.country_holidays(country, subdiv=region or None)
    except NotImplementedError as error:
        raise ValueError(f"`{calendar}` is not a calendar. Use a country code, such as CN, US or GB-ENG.") from error


@cache
def _is_working_day(calendar: str, day: date) -> bool:
    known = holidays_of(calendar)
    with _ONE_LOOKUP:
        # A year's make-up workdays are loaded by looking one of its days up, and some belong to the next New Year.
        known.get(day), known.get(date(day.year + 1, 1, 1))
        return known.is_working_day(day)


@cache
def _is_holiday(calendar: str, day: date) -> bool:
    with _ONE_LOOKUP:
        return day in holidays_of(calendar)


@dataclass(frozen=True)
class Calendar:
    name: str
    workdays: frozenset[date] = frozenset()
    days_off: frozenset[date] = frozenset()
    # The last year whose moved days the administrator has entered.
    entered_until: int = 0

    @property
    def known_until(self) -> date:
        known = holidays_of(self.name)
        is_announced = self.name.startswith(_ANNOUNCED_YEARLY)
        last = max(getattr(known, "special_public_holidays", ())) if is_announced else known.end_year
        return date(max(int(last), self.entered_until), 12, 31)

    def is_working(self, day: date) -> bool:
        return day in self.workdays or (day not in self.days_off and _is_working_day(self.name, day))

    def is_ordinary(self, day: date) -> bool:
        """False for a holiday, also one on a weekend, and for a make-up workday."""
        if day.weekday() not in holidays_of(self.name).weekend:
            return self.is_working(day)
        return not (self.is_working(day) or _is_holiday(self.name, day))

    def shifted(self, day: date, count: int) -> date:
        """The `count`-th working day after `day`, or before it when `count` is negative."""
        for _ in range(abs(count)):
            step = DAY if count > 0 else -DAY
            day += step
            while not self.is_working(day):
                day += step
        return day

    def after(self, hours: tuple[time, time], start: datetime, days: float) -> datetime:
        """When that many working days have passed, in the zone of `start`. At closing time it is the next opening."""
        day = start.date()
        opens, closes = (datetime.combine(day, edge) for edge in hours)
        whole_day = closes - opens
        left = whole_day * days
        available = closes - max(opens, start.replace(tzinfo=None))
        while True:
            if available > timedelta(0) and self.is_working(day):
                if left < available:
                    return datetime.combine(day, hours[1], start.tzinfo) - (available - left)
                left -= available
            day, available = day + DAY, whole_day
