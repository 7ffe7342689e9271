"""The earlier interval that "the week before" and its like mean."""

from typing import Literal

from config.calendars import DAY
from engine.nlp.when.calendar import moved
from jobs.reports.period import Interval, Period, Window, baselines, month_start

Shift = Literal["previous", "day", "week", "month", "year"]


def shifted(period: Interval, shift: Shift) -> Interval:
    if shift == "previous":
        return baselines(period, set())[0]
    start = moved(period.first_day, shift, -1)
    if isinstance(period, Window):
        return period.days_earlier((period.first_day - start).days)
    if period.months and shift in ("month", "year"):
        return Period(start, month_start(start, period.months))
    return Period(start, moved(period.last_day, shift, -1) + DAY)
