"""One thing said about time, before it is pinned to the calendar."""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from engine.nlp.when.calendar import Period, Speaker, Unclear, days_from, unit_around

SLIP = timedelta(days=45)
FAILURES = (ValueError, OverflowError)


@dataclass(frozen=True)
class Mention:
    # What it names: a day, several days, a week, a month, a quarter, a half or a year.
    grain: str
    # The period, given the week, month or year that it lies in. A fixed one takes no notice of that.
    within: Callable[[Period], Period]
    # What it may be said to lie in. It comes round once in each of the first; with none it is fixed.
    fits: tuple[str, ...] = ()
    # A weak one, such as a bare 4 or "may", is about time only when joined to another.
    weak: bool = False
    is_weekday: bool = False
    start: int = 0
    end: int = 0


Reader = Callable[[re.Match[str], Speaker], Mention]
Rule = tuple[str, Reader]


def fixed(grain: str, period: Period, *, weak: bool = False) -> Mention:
    return Mention(grain, lambda _: period, weak=weak)


def on(day: date) -> Mention:
    return fixed("day", days_from(day))


def _refuse(_: Period) -> Period:
    raise Unclear


UNCLEAR = Mention("unclear", _refuse)


def _rounds(mention: Mention, around: date, steps: tuple[int, ...]) -> Iterator[Period]:
    for step in steps if mention.fits else (0,):
        with contextlib.suppress(*FAILURES):
            yield mention.within(unit_around(around, mention.fits[0] if mention.fits else "day", step))


def _first(periods: Iterator[Period]) -> Period:
    for period in periods:
        return period
    raise Unclear


def first_from(mention: Mention, day: date) -> Period:
    return _first(period for period in _rounds(mention, day, (0, 1)) if period.first_day >= day or not mention.fits)


def last_until(mention: Mention, day: date) -> Period:
    return _first(period for period in _rounds(mention, day, (0, -1)) if period.first_day <= day)


def pinned(mention: Mention, speaker: Speaker) -> Period:
    """The one that the speaker means, of all the Fridays or Januaries."""
    today, in_days = speaker.today, mention.grain in ("day", "days")
    if not mention.fits:
        return mention.within(days_from(today))
    # A day just on the wrong side of today is more likely a slip than meant for another year, so it is not moved.
    if in_days and mention.fits[0] == "year":
        for period in _rounds(mention, today, (0, -1, 1)):
            if abs(period.first_day - today) <= SLIP:
                return period
    if speaker.looks == "past":
        rounds = _rounds(mention, today, (0, -1, -2))
        return _first(period for period in rounds if (period.last_day if in_days else period.first_day) <= today)
    if speaker.looks == "future":
        rounds = _rounds(mention, today, (-1, 0, 1, 2))
        return _first(period for period in rounds if (period.first_day if in_days else period.last_day) >= today)
    return _first(
        period for period in _rounds(mention, today, (0,)) if period.last_day >= today or not mention.is_weekday
    )
