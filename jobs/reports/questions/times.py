"""The days, hours or minutes that a question is about."""

import re
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from config.calendars import DAY
from config.lazy import lazy_pattern
from engine.nlp.numbers import number_of
from engine.nlp.periods import read_periods
from engine.nlp.spans import Span, blank
from engine.nlp.spelled import value_of
from engine.nlp.when import calendar
from engine.nlp.when.calendar import Speaker
from engine.nlp.when.words import CARDINAL, SMALL
from jobs.reports.period import Interval, Period, Window

_JUST_PAST = lazy_pattern(
    rf"\b(?:last|past|previous) (?:(?P<count>[0-9]{{1,4}}|{CARDINAL}) ?|(?P<half>half(?: an)?[ -]))?"
    r"(?P<unit>min(?:ute)?s?|m|h(?:ou)?rs?|h)\b"
    r"|(?:最近|过去|近|这|刚才)的? ?(?:(?P<zh_count>[0-9]{1,4}|[一二两三四五六十]{1,3})|(?P<zh_half>半))"
    r" ?个?(?P<zh_unit>分钟|小时|钟头)"
)
# Unlike "last week", these end yesterday.
_ROLLING = lazy_pattern(r"\bpast (week|month)\b")


def _clock(name: str) -> str:
    return (
        rf"(?:(?P<{name}_part>凌晨|早上|上午|中午|下午|晚上) ?)?(?<![0-9/])(?<![0-9]{{4}}-)"
        rf"(?P<{name}>{SMALL}|noon|midnight)"
        rf"(?P<{name}_mark>:(?P<{name}_minute>[0-5][0-9])| ?点(?P<{name}_half>半)?| ?o'?clock)?"
        rf"(?: ?(?P<{name}_m>[ap])m\b)?"
    )


_HOURS = lazy_pattern(rf"{_clock('first')} ?(?:to|and|until|till|[-–~到至]) ?{_clock('last')}")
_SINCE = lazy_pattern(rf"(?:since|after) {_clock('first')}|{_clock('last')}(?:以来|以后|之后|到现在|至今|开始)")
_JOINS = lazy_pattern(r" (?:to|and|with) |[和与跟]|(?<=[月周])到")
# "Last week in Wuhan" is no last week of something.
_NOT_WITHIN = lazy_pattern(r"\b(?:in|of)(?= (?:(?:the|each|every|all|which) )?(?:\x01|total|terms))")
_PART_OF_DAY = lazy_pattern(r"\b(?:this|in the|yesterday) (morning|afternoon|evening)\b")
Times = list[Span[Interval | None]]


def count_of(words: str) -> int:
    return value_of(words) if words.isascii() and not words.isdigit() else int(number_of(words) or 0)


def read_times(text: str, speaker: Speaker, now: datetime, zone: ZoneInfo, *, may_be_two: bool) -> Times:
    """Each is None if it cannot be read. With `may_be_two`, "last week to this week" is a comparison."""
    found: Times = [Span(*match.span(), _just_past(match, now, zone)) for match in _JUST_PAST.finditer(text)]
    for match in _ROLLING.finditer(text):
        found.append(Span(*match.span(), Period(calendar.moved(speaker.today, match[1], -1), speaker.today)))
    rest = _NOT_WITHIN.sub("at", blank(text, found, " "))
    hours = [match for match in _HOURS.finditer(rest) if _has_clock(match, rest)]
    hours = hours or [match for match in _SINCE.finditer(rest) if _has_clock(match, rest)]
    rest = blank(rest, [Span(*match.span(), None) for match in hours], " ")
    days = read_periods(rest, speaker)
    if may_be_two and len(days) == 1 and not found:
        days = _apart(rest, days[0], speaker) or days
    if not hours:
        return found + [Span(span.start, span.end, _interval(span.value, zone)) for span in days]
    # The same hours of two days, two spans of one day, or each with its own.
    for at in range(max(len(hours), len(days))):
        match, span = hours[min(at, len(hours) - 1)], days[min(at, len(days) - 1)] if days else None
        day = speaker.today if span is None else span.value and span.value.first_day
        is_one_day = span is None or (span.value and span.value.first_day == span.value.last_day)
        window = _hours_of(match, day, text, now, zone) if day and is_one_day else None
        found += [Span(*match.span(), window), *([Span(span.start, span.end, window)] if span else [])]
    return found


def _just_past(match: re.Match[str], now: datetime, zone: ZoneInfo) -> Window | None:
    unit, words = match["unit"] or match["zh_unit"], match["count"] or match["zh_count"]
    count = 0.5 if match["half"] or match["zh_half"] else count_of(words) if words else 1
    length = timedelta(minutes=count) if unit[0] in "m分" else timedelta(hours=count)
    return Window.ending(now, length, zone) if length >= timedelta(minutes=1) else None


def _apart(text: str, span: Span[calendar.Period | None], speaker: Speaker) -> list[Span[calendar.Period | None]]:
    is_a_range = re.search(r"(?:from|between|从) ?$", text[: span.start])
    for join in _JOINS.finditer(text, span.start, span.end):
        sides = [(span.start, join.start()), (join.end(), span.end)]
        each = [read_periods(text[start:end], speaker) for start, end in sides]
        if all(len(found) == 1 for found in each):
            # From one day to another is a period, and from one month to another a change.
            if is_a_range and any(one.value and one.value.first_day == one.value.last_day for (one,) in each):
                return []
            return [Span(start, end, found[0].value) for (start, end), found in zip(sides, each, strict=True)]
    return []


def _interval(period: calendar.Period | None, zone: ZoneInfo) -> Interval | None:
    if period is None:
        return None
    if period.start.hour or period.end.hour:
        return Window.between(period.start.replace(tzinfo=zone), period.end.replace(tzinfo=zone), zone)
    return Period(period.start.date(), period.end.date())


def _has_clock(match: re.Match[str], text: str) -> bool:
    """Bare figures are days, as in "5 to 10 January"."""
    marks = (match[f"{name}_{key}"] for name in ("first", "last") for key in ("mark", "m"))
    return any(marks) or "noon" in match[0] or bool(_PART_OF_DAY.match(text, match.end() + 1))


def _minutes(match: re.Match[str], name: str, text: str) -> int:
    if match[name] in ("noon", "midnight"):
        return 720 if match[name] == "noon" else 0
    hour, other = count_of(match[name]), "last" if name == "first" else "first"
    part = match[f"{name}_m"] or match[f"{name}_part"]
    loose = _PART_OF_DAY.search(text)
    hint = part or match[f"{other}_part"] or (loose[1] if loose else None)
    if part in ("a", "凌晨"):
        hour %= 12
    elif hour < 12 and hint in ("p", "下午", "晚上", "afternoon", "evening"):
        hour += 12
    elif 0 < hour < 7 and hint in (None, "中午") and not match[f"{name}_minute"] and match[f"{other}_m"] != "a":
        # Working hours, unless it says otherwise.
        hour += 12
    return hour * 60 + (30 if match[f"{name}_half"] else int(match[f"{name}_minute"] or 0))


def _hours_of(match: re.Match[str], day: date, text: str, now: datetime, zone: ZoneInfo) -> Window | None:
    midnight = datetime.combine(day, time(), zone)
    start, *ends = (
        midnight + timedelta(minutes=_minutes(match, name, text)) for name in ("first", "last") if match[name]
    )
    end = ends[0] if ends else now.replace(second=0, microsecond=0)
    if ends and end <= start:
        end += DAY if end == midnight else DAY / 2
    return Window.between(start, end, zone) if start < end and start < midnight + DAY else None
