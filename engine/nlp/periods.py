"""Periods in a sentence, from half a day to years."""

import re
from dataclasses import replace

from config.lazy import lazy_pattern
from config.text import Text
from engine.i18n import _
from engine.i18n.formats import show_date
from engine.nlp.spans import Span, blank
from engine.nlp.when.calendar import DAY, Period, Speaker, days_from, half_of, months_from, unit_around
from engine.nlp.when.clocks import has_clock_beside
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.journeys import read_journey
from engine.nlp.when.lengths import has_nothing_between, lengths_beside, with_length
from engine.nlp.when.returns import day_back, until_back
from engine.nlp.when.words import NOT_MONEY, SHORT_WEEKDAY, START, WEEK, WEEKDAY, YEAR

__all__ = ["Period", "as_typed", "read_periods", "show_period"]

_LOOSE_HALF = lazy_pattern(
    r"(?:(?P<first>上午)|下午)(?![好茶])|(?<!good )(?<=the )(?:(?P<morning>morning)|afternoon)\b"
)
_HALF_OF_EACH = lazy_pattern(
    r"\b(?:mornings|afternoons|evenings|half[ -]days|(?:each|every|both) (?:morning|afternoon)"
    r"|(?:morning|afternoon|am|pm) only)\b|[各都]是?[请休]?半天|每天[请休]?半天"
)
_BARE_YEAR = lazy_pattern(
    rf"(?:^|\b(?:of|for|cy) ?|(?={YEAR}\.[0-9])){START}(?P<year>{YEAR})"
    rf"(?:\.(?P<month>1[0-2]|0?[1-9]))?{NOT_MONEY}(?![a-z])"
)
_WEEKDAYS = lazy_pattern(rf"(?:{WEEKDAY}|{SHORT_WEEKDAY}|{WEEK}[一二三四五六日天]|and|to|[-,&~ 到至和、])+")
_ONLY_OFF = lazy_pattern(r"(?: off| as \w+(?: leave)?|[请休]\w?\w?假)?[,:]? ?\(?")
_AND_THE_NEXT = lazy_pattern(
    r"\b(?:and|plus) the (?:day after|(?:next|following) day)\b(?! [a-z0-9]+day| tomorrow| i\b| is\b)"
    r"|[和及跟](?:第二天|次日)"
)
_OPENS_BEFORE = lazy_pattern(r"(?:\b(?:from|starting(?: on)?) |从)$")
_OPENS_AFTER = lazy_pattern(r"起|开始")
_MORNING, _AFTERNOON = _("{day} morning"), _("{day} afternoon")
_RANGE = _("{first} to {last}")


def read_periods(text: str, speaker: Speaker) -> list[Span[Period | None]]:
    """Every period in normalised text, in order. The value is None where it cannot be read with certainty."""
    named = named_periods(text, speaker)
    if speaker.is_travelling and (journey := read_journey(text, named, speaker)):
        return [journey]
    if not (back := day_back(text, named) if _may_be_open(speaker) else None):
        return _periods(text, named, speaker)
    rest, named = blank(text, [back], " "), named[:-1]
    away = _periods(rest, named, speaker)
    if len(away) != 1:
        return [Span(back.start, back.end, None)]
    is_open = len(named) == 1 and _is_open(named[0], rest, speaker) and not lengths_beside(rest, named)
    is_open = is_open and not (has_clock_beside(named[0], rest) or _HALF_OF_EACH.search(rest))
    period = until_back((named if is_open else away)[0].value, back, text, speaker, is_open=is_open)
    return [Span(away[0].start, back.end, None if has_clock_beside(back, text) else period)]


def _may_be_open(speaker: Speaker) -> bool:
    """Plans and days off run until someone is back. Looking back, "the taxi from Monday" is Monday's."""
    return speaker.looks == "future" or speaker.is_working_day is not None


def _periods(text: str, named: list[Span[Period | None]], speaker: Speaker) -> list[Span[Period | None]]:
    named = _touching_joined(text, _in_their_week(text, named, speaker), speaker) or _bare_years(text)
    # Half of each of several days is no one period.
    if _HALF_OF_EACH.search(blank(text, named)):
        return [Span(span.start, span.end, None) for span in named]
    named = [_working_part(span, text, speaker) for span in _with_loose_half(text, named, speaker)]
    if len(named) == 1 and (day := named[0].value) and (more := _AND_THE_NEXT.search(text, named[0].end)):
        is_a_day = day.end - day.start == DAY
        return [Span(named[0].start, more.end(), Period(day.start, day.end + DAY) if is_a_day else None)]
    lengths = lengths_beside(text, named)
    if speaker.is_travelling:
        # Hours are those of a meeting or a ride.
        lengths = [length for length in lengths if length.value.unit not in ("hour", "minute")]
    if not lengths:
        return [Span(span.start, span.end, None) if _is_partial(span, text, speaker) else span for span in named]
    if len(named) == len(lengths) == 1:
        return [with_length(named[0], lengths[0], speaker)]
    # A length without a start, or no telling which length goes with which.
    spans = [*named, *lengths]
    return [Span(min(span.start for span in spans), max(span.end for span in spans), None)]


def _in_their_week(text: str, named: list[Span[Period | None]], speaker: Speaker) -> list[Span[Period | None]]:
    """In "Thursday and Friday off this week", the week only says which weekdays."""
    weeks = [span for span in named if span.value and span.value == unit_around(span.value.first_day, "week")]
    if len(named) != 2 or len(weeks) != 1 or not (week := weeks[0].value):
        return named
    (days,) = (span for span in named if span is not weeks[0])
    said = text[days.start : days.end]
    if not (_WEEKDAYS.fullmatch(said) and _ONLY_OFF.fullmatch(text, named[0].end, named[1].start)):
        return named
    again = named_periods(f"on {said}", replace(speaker, today=week.first_day, looks="future"))
    period = again[0].value if len(again) == 1 else None
    return [Span(days.start, days.end, period)] if period and period.end <= week.end else named


def _working_part(span: Span[Period | None], text: str, speaker: Speaker) -> Span[Period | None]:
    """Where days off are counted, a week ends with its last working day."""
    period, is_working = span.value, speaker.is_working_day
    if not (period and is_working and re.search("week(?!end)|(?:周|星期|礼拜)$", text[span.start : span.end])):
        return span
    if period.end != unit_around(period.last_day, "week").end:
        return span
    days = (period.last_day - back * DAY for back in range((period.last_day - period.first_day).days + 1))
    last = next(filter(is_working, days), period.last_day)
    return replace(span, value=Period(period.start, days_from(last).end))


def _bare_years(text: str) -> list[Span[Period | None]]:
    """2026 and 2026.3 look like amounts, so they count only where nothing else names a period."""
    return [
        Span(match.start("year"), match.end(), months_from(int(match["year"]), int(month or 1), 1 if month else 12))
        for match in _BARE_YEAR.finditer(text)
        for month in (match["month"],)
    ]


def _touching_joined(text: str, named: list[Span[Period | None]], speaker: Speaker) -> list[Span[Period | None]]:
    """今天和明天 is one period."""
    done: list[Span[Period | None]] = []
    for span in named:
        last = done[-1] if done else None
        listed = last and re.fullmatch(r",? ?(?:and|&|[和与及跟、])? ?", text[last.end : span.start])
        first, second = last.value if last and listed else None, span.value
        if last and first and second and first.end <= second.start and has_nothing_between(first, second, speaker):
            done[-1] = Span(last.start, span.end, Period(first.start, second.end))
        else:
            done.append(span)
    return done


def _with_loose_half(text: str, named: list[Span[Period | None]], speaker: Speaker) -> list[Span[Period | None]]:
    """A half named apart from its day belongs to the only day named, or else to today."""
    halves = list(_LOOSE_HALF.finditer(blank(text, named)))
    if not halves or len(named) > 1:
        return named
    day = named[0] if named else Span[Period | None](*halves[0].span(), days_from(speaker.today))
    whole_day = day.value if len(halves) == 1 and day.value and day.value.end - day.value.start == DAY else None
    half = whole_day and half_of(whole_day, second=not (halves[0]["first"] or halves[0]["morning"]))
    return [Span(min(day.start, halves[0].start()), max(day.end, halves[-1].end()), half)]


def _is_partial(span: Span[Period | None], text: str, speaker: Speaker) -> bool:
    return _is_open(span, text, speaker) or (has_clock_beside(span, text) and not speaker.is_travelling)


def _is_open(span: Span[Period | None], text: str, speaker: Speaker) -> bool:
    """ "Off from Monday" does not say until when."""
    if not _may_be_open(speaker) or not span.value or span.value.first_day != span.value.last_day:
        return False
    if re.search(r"[到至]|\b(?:to|until|till)\b", text[span.start : span.end]):
        return False
    return bool(_OPENS_BEFORE.search(text[max(0, span.start - 14) : span.start]) or _OPENS_AFTER.match(text, span.end))


def _worded(period: Period, first: Text, last: Text) -> Text:
    if period.start.hour:
        first = _AFTERNOON.format(day=first)
    if period.end.hour:
        last = _MORNING.format(day=last)
    if period.first_day == period.last_day:
        return first if period.start.hour else last
    return _RANGE.format(first=first, last=last)


def show_period(period: Period) -> Text:
    """With its last day included, as people say it."""
    return _worded(period, show_date(period.first_day), show_date(period.last_day))


def as_typed(period: Period) -> str:
    """Words that are read back as this very period, whoever says them and when."""
    return _worded(period, Text.same(period.first_day.isoformat()), Text.same(period.last_day.isoformat())).en
