"""An answer or a correction that gives only part of a time keeps the rest."""

from dataclasses import replace
from datetime import timedelta

from engine.nlp.times.clocks import Clock, exactly
from engine.nlp.times.day_parts import HALF_DAY, WHOLE_DAY
from engine.nlp.times.reading import Times
from engine.nlp.times.resolving import MINUTE, Hours, hours_of

_OWN_ZONE = Times().zones


def amend(earlier: Times, later: Times, usual: range, *, is_span: bool) -> Times:
    earlier = _settled(earlier, usual)
    if later.moves:
        times = _moved(earlier, later.moves, usual)
    elif later.has_hours:
        times = _with_new_hours(earlier, later, usual) if is_span else later
        part = later.part or (None if earlier.start or earlier.end or later.days else earlier.part)
        is_known = earlier.start and len(earlier.start.readings) == 1
        times = replace(times, part=part, near=earlier.start.readings[0] if earlier.start and is_known else None)
    else:
        times = _in_part(earlier, later.part, usual) if later.part else earlier
    days = later if later.days or later.has_unclear_day else earlier
    if days.may_be_daily:
        times = replace(times, nights=days.nights)
    elif earlier.may_be_daily:
        times = replace(times, nights=later.nights)
    return replace(
        times,
        may_be_daily=days.may_be_daily,
        days=days.days,
        day_of=days.day_of if days is earlier or later.has_hours else "start",
        has_unclear_day=days.has_unclear_day,
        may_name_a_day=earlier.may_name_a_day or later.may_name_a_day,
        zones=_zones(earlier, later).zones,
        tense=later.tense or earlier.tense,
        said_at=later.said_at,
    )


def _settled(times: Times, usual: range) -> Times:
    """With what each end has borrowed from the other, which would be lost if only that one changed."""
    found = hours_of(times, usual)
    if len(found) != 1 or found[0].start is None:
        return times
    start, end = found[0].start, found[0].end
    return replace(times, start=exactly(start), end=None if end is None else exactly(_on_last_day(end, times)))


def _on_last_day(minutes: int, times: Times) -> int:
    return minutes - (times.nights or 0) * WHOLE_DAY


def _moved(times: Times, moves: tuple[timedelta, timedelta], usual: range) -> Times:
    match hours_of(times, usual):
        case [Hours(int(start), end)] if any(moves) and (end or times.length):
            length = (end - start) * MINUTE if end else times.length or timedelta(0)
            start, length = start + moves[0] // MINUTE, length + moves[1] - moves[0]
            if length > timedelta(0):
                return replace(times, start=exactly(start), end=None, length=length, part=None)
    return Times(has_unclear_hours=True)


def _with_new_hours(earlier: Times, later: Times, usual: range) -> Times:
    given = [part for part in (later.start, later.end, later.length) if part]
    if len(given) != 1 or later.has_unclear_hours:
        return later
    if later.end:
        return replace(later, start=earlier.start, length=None if earlier.start else earlier.length)
    if later.length:
        return replace(later, start=earlier.start, role=earlier.role, end=None if earlier.start else earlier.end)
    lacks_end = earlier.start and not (earlier.end or earlier.length)
    if lacks_end and later.role != "start" and not (later.days or later.is_a_change):
        return replace(later, start=earlier.start, end=later.start)
    if not earlier.end:
        return replace(later, length=earlier.length)
    # "Start at 4" keeps the end if that still follows, and "make it 4" moves the whole.
    kept = replace(later, end=earlier.end, nights=earlier.nights)
    if not earlier.start or (later.role == "start" and _is_short(kept, earlier, usual)):
        return kept
    whole = hours_of(earlier, usual)
    return replace(later, length=((whole[0].end or 0) - whole[0].first) * MINUTE) if whole else later


def _is_short(times: Times, earlier: Times, usual: range) -> bool:
    found = hours_of(
        replace(times, near=earlier.start.readings[0] if earlier.start and earlier.start.readings else None), usual
    )
    return bool(times.nights) or all((hours.end or 0) - hours.first < HALF_DAY for hours in found)


def _in_part(times: Times, part: range, usual: range) -> Times:
    """ "In the evening" moves the hours there. If they cannot be there, they are asked for again."""
    clock = times.start or times.end
    if not (clock and clock.readings):
        return replace(times, part=part)
    first = clock.readings[0] % HALF_DAY
    fitting = [minutes for minutes in range(first, 2 * WHOLE_DAY, HALF_DAY) if minutes in part]
    # Nobody who moves two o'clock to the morning means two at night.
    is_daytime = part.start > 0 and part.stop <= WHOLE_DAY
    if not fitting or (is_daytime and fitting[0] not in (*usual, *clock.readings)):
        return Times(part=part)
    if not times.start:
        return replace(times, end=exactly(fitting[0]), part=part)
    end = times.end
    if end and end.readings and fitting[0] not in clock.readings:
        end = Clock((end.readings[0] % HALF_DAY, end.readings[0] % HALF_DAY + HALF_DAY))
    return replace(times, start=exactly(fitting[0]), end=end, part=part)


def _zones(earlier: Times, later: Times) -> Times:
    """After a time in another zone, new hours may be in that zone or in the one that was shown."""
    if later.zones != _OWN_ZONE or (later.days and later.has_hours):
        return later
    if not (later.start or later.end) or earlier.zones == _OWN_ZONE:
        return earlier
    either = tuple(dict.fromkeys([None, *earlier.zones[0]]))
    return replace(later, zones=(either, either))
