"""What neighbouring mentions make together: a part of a whole, half a day, a range."""

import re
from collections.abc import Callable
from dataclasses import replace

from config.lazy import lazy_pattern
from engine.nlp.when.calendar import Period, Speaker, Unclear, between, half_of
from engine.nlp.when.lengths import has_nothing_between
from engine.nlp.when.mentions import Mention, first_from, last_until, pinned
from engine.nlp.when.words import L, R

Join = Callable[[Mention, Mention, str, Speaker], Mention | None]

_TH = ("st", "nd", "rd", "th")
_INNER_FIRST = lazy_pattern(r",? ?| (?:of|in|on) |[-/]|\.,? ")
_OUTER_FIRST = lazy_pattern(r" ?的? ?|,? (?:on )?|'s |-")
_BESIDE = lazy_pattern(r"\.?,? ?\(?(?:on )?")
TO = lazy_pattern(
    r"\)? ?(?:[-–—~〜]{1,2}|(?:起|开始)?,? ?(?:一直)?(?:请假|休假|[请休])?[到至]"
    r"|(?:up )?(?:to|till?|until|through|thru)) ?"
)
_AND = lazy_pattern(r",? ?(?:and|[&+/和与及跟、]) ?|,? |")
_HALF_AFTER = lazy_pattern(
    rf"\)? ?的?(?:in the )?(?:(?P<first>上午|早上|早晨|morning{R}|am{R}(?! [a-z]+ing))"
    rf"|下午|午后|晚上|(?:afternoon|evening|night|pm){R})"
)
_HALF_BEFORE = lazy_pattern(rf"{L}(?:(?P<first>morning)|afternoon|evening) (?:of|on) $")


def joined(mentions: list[Mention], join: Join, text: str, speaker: Speaker) -> list[Mention]:
    done: list[Mention] = []
    for mention in mentions:
        while done and (both := join(done[-1], mention, text, speaker)):
            mention = replace(both, start=done.pop().start, end=mention.end)
        done.append(mention)
    return done


def part_of(left: Mention, right: Mention, text: str, _: Speaker) -> Mention | None:
    """Chinese names the whole first (明年3月), and English either (March next year, 2027 Q1)."""
    gap = text[left.end : right.start]
    if right.grain in left.fits and text[left.start].isascii() and _INNER_FIRST.fullmatch(gap):
        inner, outer = left, right
        # "Spent 20 last month" names no day, and "12月3日 2000" no year.
        if (text[left.start : left.end].isdigit() and "of" not in gap) or not text[left.end - 1].isascii():
            return None
    elif left.grain in right.fits and _OUTER_FIRST.fullmatch(gap):
        inner, outer = right, left
        said = text[right.start : right.end]
        if (right.weak and right.grain == "day" and said[-1].isdigit()) or (
            left.weak and not said.isascii() and "季" not in said
        ):
            return None
    else:
        return None
    return replace(inner, within=lambda around: inner.within(outer.within(around)), fits=outer.fits, weak=False)


def same_day(left: Mention, right: Mention, text: str, speaker: Speaker) -> Mention | None:
    """ "Friday 8 January" and 明天(周五) say one day twice, and must agree."""
    if left.is_weekday == right.is_weekday or not left.grain == right.grain == "day":
        return None
    weekday, day = (left, right) if left.is_weekday else (right, left)
    # Looking back, "taxi Friday 30" is more likely a fare.
    bare = day.weak and text[day.end - 1].isdigit() and (speaker.looks == "past" or not text[left.start].isascii())
    # In "a table for 8 on Monday" the figure is no day.
    bare = bare or (day.weak and day is left and not text.endswith(_TH, 0, day.end))
    if bare or not _BESIDE.fullmatch(text, left.end, right.start):
        return None

    def within(around: Period) -> Period:
        period = day.within(around)
        if first_from(weekday, period.first_day).first_day != period.first_day:
            raise Unclear
        return period

    return replace(day, within=within, weak=False)


def with_half(mention: Mention, text: str) -> Mention:
    if mention.grain != "day" or (mention.weak and not mention.is_weekday):
        return mention
    if half := _HALF_AFTER.match(text, mention.end):
        start, end = mention.start, half.end()
    elif half := _HALF_BEFORE.search(text, max(0, mention.start - 14), mention.start):
        start, end = half.start(), mention.end
    else:
        return mention
    second = not half["first"]
    return replace(
        mention, within=lambda around: half_of(mention.within(around), second=second), start=start, end=end, weak=False
    )


def ranged(left: Mention, right: Mention, text: str, speaker: Speaker) -> Mention | None:
    """From one to the other, both included. Each end borrows what it leaves unsaid from the other."""
    gap, said = text[left.end : right.start], text[left.start : right.end]
    before = text[max(0, left.start - 8) : left.start]
    listed = not TO.fullmatch(gap)
    if listed and not _AND.fullmatch(gap):
        return None
    # A comma alone lists only numbered days and weekdays: "Jan 4th, 5th", "next Monday, Tuesday".
    if (gap == ", " and not (right.weak or right.is_weekday)) or (gap == " " and not right.is_weekday):
        return None
    if listed and (before == "between " or text.startswith(("之间", "期间"), right.end)):
        listed = False
    # Looking ahead, the 5 of "Jan 4 and 5" is no fare.
    numbered = speaker.looks == "future" and gap in (" and ", " & ") and text[left.end - 1].isdigit()
    if not _belong_together(left, replace(right, weak=False) if numbered and listed else right, text, listed=listed):
        return None
    # In "4 to 6 January" the start borrows. A weekday does so only from a week that is named last.
    lends = not left.is_weekday or (right.is_weekday and said.endswith("week"))
    narrower = bool(left.fits) and left.fits != right.fits and right.fits[:1] in ((), ("year",))
    borrows = narrower and left.grain.removesuffix("s") == right.grain and lends and (said.isascii() or left.weak)
    borrows = borrows and not re.search(r"to(?:day|morrow)|yesterday|now|(?:next|this|last) \w+day", said)

    def within(around: Period) -> Period:
        if borrows:
            last = right.within(around)
            first = last_until(left, last.first_day)
        else:
            first = left.within(around) if right.fits or not left.fits else _start_for(left, right, speaker)
            last = first_from(right, first.first_day)
        # Days that are listed make a period only if they touch, and 周五到周五 may be a day or a week.
        touch = first.end <= last.start and has_nothing_between(first, last, speaker)
        if (listed and not touch) or last.start < first.start or (first == last and right.is_weekday):
            raise Unclear
        # In "Thursday and Friday morning" the half may be meant of both days.
        if listed and last.end.hour and not first.start.hour:
            raise Unclear
        return between(first.start, last.end)

    weak = left.weak and right.weak and not (left.is_weekday or left.grain in ("month", "year"))
    fits = right.fits if borrows or not right.fits else left.fits
    return Mention("days" if "day" in (left.grain, right.grain) else "range", within, fits, weak, right.is_weekday)


def _start_for(left: Mention, right: Mention, speaker: Speaker) -> Period:
    """The start of a range whose end is fixed. If that end is not after today, the start has passed."""
    last = pinned(right, speaker).first_day
    return last_until(left, last) if last <= speaker.today else pinned(left, speaker)


def _belong_together(left: Mention, right: Mention, text: str, *, listed: bool) -> bool:
    alike = left.grain.removesuffix("s") == right.grain and left.is_weekday == right.is_weekday
    if listed:
        bare = right.weak and not right.is_weekday and not text.endswith(_TH, 0, right.end)
        shares_week = right.is_weekday and bool(left.fits) and text.endswith("week", 0, right.end)
        return alike and left.end < right.start + left.is_weekday and (bool(right.fits) or shares_week) and not bare
    if left.weak and re.match("[0-9] [-–—] [a-z]", text[left.end - 1 :]):
        # In "seats 11 - Dec 17th" the dash only parts two remarks.
        return False
    if left.weak and left.fits == ("month",):
        # A bare number needs a numbered day at the other end.
        return alike and bool(re.search(r"[0-9十一二三四五六七八九]|st|nd|rd|th", text[right.start : right.end]))
    if right.weak and right.fits == ("month",):
        return alike and (
            text[left.end - 1].isdigit() or any(text.endswith(_TH, 0, side.end) for side in (left, right))
        )
    return left.grain == right.grain or not any(side.weak and side.grain == "year" for side in (left, right))
