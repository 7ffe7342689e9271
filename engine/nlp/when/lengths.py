"""A start and a length that make one period: 下周一请假三天, "3 days off from Monday"."""

import re
from datetime import datetime
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.nlp.durations import Length, read_lengths
from engine.nlp.spans import Span, blank
from engine.nlp.when.calendar import DAY, HALF_DAY, Period, Speaker, Unclear, between, moved
from engine.nlp.when.mentions import FAILURES
from engine.nlp.when.words import SMALL

_MOST_HALVES = 2 * 800
_HOURS = lazy_pattern(
    rf"{SMALL}(?:点半?|:[0-9]{{2}}| ?[ap]m) ?(?:[-~到至]|to|until) ?(?:[上下]午)?{SMALL}(?:点|:[0-9]{{2}}| ?[ap]m)"
    r"|\b(?:from|after|until|till|before) (?:[0-9]{1,2}(?::[0-9]{2}| ?[ap]m)|lunch|noon)"
    rf"|{SMALL}(?:点半?|:[0-9]{{2}})(?:[以之]?[前后]|起|开始)"
)
# A balance, or how long something has gone on.
_STATED_BEFORE = lazy_pattern(
    r"(?:剩下?|还有|余额?[是有]?|了|\b(?:i have|i've got|i have got|have only|used|taken|balance (?:is|of)"
    r"|been \w+ for|had (?:\w+ ){1,2}for|(?:past|last))) ?$"
)
_STATED_AFTER = lazy_pattern(
    r"[年病事假]{0,2}(?:了|没[休用])"
    r"|(?: of)?(?: \w+){0,2} (?:left|remaining|unused)\b| (?:now|already)\b"
)
_CLAUSE_BREAK = lazy_pattern(r"[,;。!?]|\. ")
_WANTED = lazy_pattern(
    r"[请休用共歇假]|(?<![接招等])[待呆]|为期|历时|持续|出差|去\W*$"
    r"|\b(?:off|leave|holiday|vacation|pto|tak\w+|need|want|like|book|total|out|away|stay(?:ing)?|lasting|trip)\b"
)


def lengths_beside(text: str, named: list[Span[Period | None]]) -> list[Span[Length]]:
    rest = blank(text, named)
    hours = [Span(*match.span(), Length(None, "hour")) for match in _HOURS.finditer(rest)]
    lengths = [_doubted(span, rest) if named else span for span in read_lengths(rest) if not is_stated(span, rest)]
    return sorted(lengths + hours, key=lambda span: span.start)


def is_stated(length: Span[object], text: str) -> bool:
    """In 年假还剩5天 and "I have 12 days left", the length is not the one asked for."""
    before = text[max(0, length.start - 30) : length.start]
    # After a date in its own clause it is that date's: 下周一请了3天假.
    if before.endswith("了") and "\0" in _CLAUSE_BREAK.split(before)[-1]:
        return False
    return bool(_STATED_BEFORE.search(before) or _STATED_AFTER.match(text, length.end))


def _doubted(length: Span[Length], text: str) -> Span[Length]:
    """Away from the date, in a clause about something else, it may be the length of anything."""
    clause = _CLAUSE_BREAK.split(text[: length.start])[-1] + _CLAUSE_BREAK.split(text[length.end :])[0]
    starts = re.match(r", (?:from|starting) \0", text[length.end :]) or text.startswith(", \0", length.end)
    belongs = (
        "\0" in clause
        or (starts and text.endswith("for ", 0, length.start))
        or _WANTED.search(clause)
        or not re.sub(r"\b(?:for|please|just)\b|[\W就吧]", "", clause)
    )
    return length if belongs else Span(length.start, length.end, Length(None, length.value.unit))


def with_length(named: Span[Period | None], length: Span[Length], speaker: Speaker) -> Span[Period | None]:
    start, end = min(named.start, length.start), max(named.end, length.end)
    try:
        return Span(start, end, named.value and _lasting(named.value, length.value, speaker))
    except FAILURES:
        return Span(start, end, None)


def _lasting(named: Period, length: Length, speaker: Speaker) -> Period:
    if not length.count:
        raise Unclear
    if named.end - named.start > DAY:
        # The length only repeats the period, in calendar days or in working days, or else picks unnamed days from it.
        plain = _end(named.start, length, Speaker(speaker.today, None, speaker.day_first))
        counted = length.unit.endswith("day") and _halves_in(named, speaker) == length.count * 2
        if plain != named.end and not counted:
            raise Unclear
        return named
    if length.count < 1 and length.unit.endswith("day") and named.end - named.start == DAY:
        raise Unclear
    # A half day that was named stays where it is, even on a day that does not count.
    if length.count * 2 == 1 and length.unit.endswith("day"):
        return named
    return between(named.start, _end(named.start, length, speaker))


def _counts(moment: datetime, speaker: Speaker) -> bool:
    return speaker.is_working_day is None or speaker.is_working_day(moment.date())


def _halves_in(period: Period, speaker: Speaker) -> int:
    halves = min((period.end - period.start) // HALF_DAY, _MOST_HALVES)
    return sum(_counts(period.start + index * HALF_DAY, speaker) for index in range(halves))


def working_days_in(period: Period, speaker: Speaker) -> float:
    """All its days, for a speaker who counts them all."""
    return _halves_in(period, speaker) / 2


def has_nothing_between(first: Period, second: Period, speaker: Speaker) -> bool:
    """Where days off are counted, a Friday touches the Monday after it."""
    return second.start <= first.end or not _halves_in(Period(first.end, second.start), speaker)


def _end(start: datetime, length: Length, speaker: Speaker) -> datetime:
    count, unit = length.count or Decimal(0), length.unit
    if unit in ("week", "fortnight", "month", "year") and count % 1 == 0:
        unit, whole = ("week", int(count) * 2) if unit == "fortnight" else (unit, int(count))
        return datetime.combine(moved(start.date(), unit, whole), start.time())
    if not unit.endswith("day") or count * 2 % 1:
        raise Unclear
    left = int(count * 2)
    for index in range(_MOST_HALVES):
        moment = start + index * HALF_DAY
        weekend = unit == "working day" and speaker.is_working_day is None and moment.weekday() > 4
        left -= _counts(moment, speaker) and not weekend
        if not left:
            return moment + HALF_DAY
    raise Unclear
