"""Which Friday is meant, where either may be and no tense tells."""

from dataclasses import replace
from datetime import date

from config.lazy import lazy_pattern
from engine.nlp.times.reading import Times
from engine.nlp.when.calendar import unit_around
from engine.nlp.when.words import L, R

# People record what has happened, and apply for what is to come.
_RECORDS = lazy_pattern(rf"{L}(?:log|logging|record|claim|claiming|worked|did){R}|登记|记录|记一?下|加了")
_APPLIES = lazy_pattern(rf"{L}(?:approv\w+|request\w*|book|plan\w*|will|ll){R}|申请|报备|安排")
_MOST_DAYS = 4


def on_nearest_day(times: Times, text: str, today: date) -> Times:
    """With one of its two days, if the verb points to a near one, or else with this week's if that is near."""
    if len(times.days) != 2 or times.tense:
        return times
    past, coming = times.days
    week = unit_around(today, "week")
    this_week = [day for day in times.days if week.first_day <= day <= week.last_day]
    records, applies = bool(_RECORDS.search(text)), bool(_APPLIES.search(text))
    if records != applies:
        day = past if records else coming
        is_plain = day in this_week or abs(day - today).days <= _MOST_DAYS
    else:
        day = this_week[0] if this_week else past
        is_plain = len(this_week) == 1 and abs(day - today).days <= _MOST_DAYS
    return replace(times, days=(day,)) if is_plain else times
