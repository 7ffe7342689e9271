"""From what was said of a time to the instants that it may mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from itertools import product

from engine.nlp.times.clocks import Clock
from engine.nlp.times.day_parts import HALF_DAY, HOUR, WHOLE_DAY
from engine.nlp.times.reading import Role, Times

MINUTE = timedelta(minutes=1)
# A correction stays in the same half of the day if that moves it no further than this.
_NEAR = 3 * HOUR
LATEST_END = 27 * HOUR


@dataclass(frozen=True)
class Hours:
    """On the wall clock, in minutes from the start of the day. One of the ends may be left to the length."""

    start: int | None
    end: int | None = None

    @property
    def first(self) -> int:
        return (self.end or 0) if self.start is None else self.start


@dataclass(frozen=True)
class Stretch:
    """Two instants, each with the offset that the speaker's clock has then. For a moment they are the same."""

    start: datetime
    end: datetime


def hours_of(times: Times, usual: range) -> list[Hours]:
    """The readings that are worth considering. One that starts in the `usual` minutes wins over one that does not."""
    found = list(dict.fromkeys(_all_hours(times)))
    if times.length and times.start and times.end:
        found = [hours for hours in found if ((hours.end or 0) - hours.first) * MINUTE == times.length]
    near = times.near
    found = [hours for hours in found if near is not None and abs(hours.first - near) <= _NEAR] or found
    if times.start and len(times.start.readings) > 1 and times.start.has_part:
        # Midnight is at both ends of its day.
        return found
    likely = [hours for hours in found if hours.first in usual]
    return [hours for hours in likely if (hours.end or 0) <= LATEST_END] or likely or found


def _all_hours(times: Times) -> Iterator[Hours]:
    start, end = times.start, times.end
    if start and end:
        yield from _ranges(start, end, times)
    elif clock := start or end:
        for minutes in _readings(clock, times.part, is_on_24=times.near is None):
            if start:
                yield Hours(minutes)
            if end or (times.role == "either" and times.length):
                yield Hours(None, minutes)


def _readings(clock: Clock, part: range | None, *, is_on_24: bool) -> list[int]:
    """`is_on_24` says that nothing speaks against 10:30 being in the morning."""
    if part:
        # "Last night at 1am" is on the next day.
        later = [reading + WHOLE_DAY for reading in clock.readings] if part.stop > WHOLE_DAY else []
        if fitting := [reading for reading in dict.fromkeys([*clock.readings, *later]) if reading in part]:
            return fitting
    if is_on_24 and clock.written is not None and clock.written >= 10 * HOUR:
        return [clock.written]
    return list(clock.readings)


def _ranges(start: Clock, end: Clock, times: Times) -> list[Hours]:
    is_end_on_24 = end.written is not None and len(end.readings) == 1
    starts = _readings(start, times.part, is_on_24=end.written is not None and times.near is None)
    if is_end_on_24 and start.written is not None and start.written >= 6 * HOUR and len(starts) > 1:
        starts = [start.written]
    is_start_on_24 = start.written is not None and len(start.readings) == 1
    ends = [end.written] if is_start_on_24 and end.written is not None and end.written >= 10 * HOUR else end.readings
    if times.nights:
        return [Hours(first, last + times.nights * WHOLE_DAY) for first, last in product(starts, ends)]
    found = [Hours(first, min(_next(last, first) for last in ends)) for first in starts if ends]
    if times.nights == 0:
        found = [hours for hours in found if (hours.end or 0) <= max(WHOLE_DAY, *ends)]
    if end.part_follows and not start.has_part:
        # In "9-11pm" the "pm" is meant of both.
        return sorted(found, key=_minutes_in)[:1]
    return [hours for hours in found if _minutes_in(hours) <= HALF_DAY or (hours.end or 0) <= WHOLE_DAY] or found


def _next(minutes: int, after: int) -> int:
    return after + ((minutes - after) % WHOLE_DAY or WHOLE_DAY)


def _minutes_in(hours: Hours) -> int:
    return (hours.end or 0) - hours.first


def stretches_of(times: Times, usual: range, home: tzinfo) -> list[Stretch]:
    """A time that the clocks skip gives none, and one that they show twice gives two."""
    found = []
    firsts, lasts = times.zones
    zones = [(zone, zone) for zone in firsts] if firsts == lasts else list(product(firsts, lasts))
    for hours, (first_zone, last_zone) in product(hours_of(times, usual), zones):
        for day in _first_days(times.days, times.day_of, hours):
            starts, ends = _instants(day, hours.start, first_zone or home), _instants(day, hours.end, last_zone or home)
            length = times.length or timedelta(0)
            if hours.start is None:
                pairs = [(end - length, end) for end in ends]
            elif hours.end is None:
                pairs = [(start, start + length) for start in starts]
            else:
                pairs = [(start, end) for start, end in product(starts, ends) if start < end]
            found += [Stretch(on_clock(start, home), on_clock(end, home)) for start, end in pairs]
    return sorted(set(found), key=lambda stretch: (stretch.start, stretch.end))


def _first_days(days: tuple[date, ...], day_of: Role, hours: Hours) -> list[date]:
    nights = timedelta(days=max(0, (hours.end or 0) - 1) // WHOLE_DAY)
    earlier = [day - nights for day in days]
    return {"end": earlier, "either": [*earlier, *days]}.get(day_of, list(days))


def _instants(day: date, minutes: int | None, zone: tzinfo) -> list[datetime]:
    if minutes is None:
        return []
    wall = datetime.combine(day, time()) + minutes * MINUTE
    instants = {wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    return sorted(instant for instant in instants if instant.astimezone(zone).replace(tzinfo=None) == wall)


def on_clock(instant: datetime, zone: tzinfo) -> datetime:
    """With a fixed offset, so that it is the same after it has been stored, and subtracts rightly."""
    local = instant.astimezone(zone)
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta(0)), fold=0)


def is_shown_twice(moment: datetime, zone: tzinfo) -> bool:
    return len(_instants(moment.date(), minutes_of(moment.time()), zone)) > 1


def minutes_of(clock: time) -> int:
    return clock.hour * HOUR + clock.minute


def anchored(times: Times, now: datetime) -> Times:
    """With the moment at which it was said, on the speaker's clock."""
    times = replace(times, said_at=now)
    if times.from_now is None:
        return times
    start = (now.astimezone(UTC) + times.from_now).astimezone(now.tzinfo)
    if times.days and times.days != (start.date(),):
        # In "I now need two hours tomorrow" it was no start.
        return replace(times, from_now=None)
    clock = Clock((minutes_of(start.time()),), has_part=True)
    return replace(times, days=(start.date(),), start=clock, role="start", from_now=None, part=None)
