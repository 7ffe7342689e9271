"""Times of day beside a date. A period is made of half days, so they count only at the two ends of a range."""

import re
from dataclasses import replace
from itertools import pairwise

from config.lazy import lazy_pattern
from engine.nlp.spans import Span
from engine.nlp.when.calendar import Period, Unclear, half_of
from engine.nlp.when.joins import TO, with_half
from engine.nlp.when.mentions import Mention
from engine.nlp.when.words import SMALL, L, R, count_of

_CLOCK = (
    rf"(?P<part>上午|早上|早晨|中午|下午|傍晚|晚上)? ?(?<![0-9:.])(?!(?<![午上])一点(?![半钟整到至]))(?P<hour>{SMALL})"
    rf"(?:(?:[点时](?:(?P<half>半)|{SMALL}分|[0-9]{{2}}|整|钟)?|:(?P<minutes>[0-9]{{2}}))(?! ?[ap]m{R})"
    rf"|(?:[:.][0-9]{{2}})? ?(?P<meridiem>[ap])\.?m{R}| o'clock)|(?P<noon>中午|{L}(?:noon|midday|lunchtime){R})"
)
_AFTER = lazy_pattern(rf"\)?,? ?的?(?:(?:at|from|by|@) )?(?:{_CLOCK})")
_BEFORE = lazy_pattern(rf"(?:{_CLOCK}),? (?:on )?$")
_BESIDE = lazy_pattern(rf"[^,;。]{{0,6}}?(?:{_CLOCK})")
# Leave that starts later or ends earlier than this takes nothing of that half day.
_LATEST_START, _EARLIEST_END = 17, 9.5


def with_clocks(mentions: list[Mention], text: str) -> list[Mention]:
    """In "Monday 2pm to Tuesday 11am", each end becomes the half day that holds its time."""
    timed = list(mentions)
    for index, (left, right) in enumerate(pairwise(mentions)):
        if left.grain == right.grain == "day":
            first, last = _timed(left, text, is_end=False), _timed(right, text, is_end=True)
            if TO.fullmatch(text, (first or with_half(left, text)).end, (last or right).start):
                timed[index : index + 2] = first or left, last or right
    return timed


def has_clock_beside(span: Span[object], text: str) -> bool:
    return bool(_BESIDE.match(text, span.end) or _BEFORE.search(text, max(0, span.start - 16), span.start))


def _timed(mention: Mention, text: str, *, is_end: bool) -> Mention | None:
    clock = _AFTER.match(text, mention.end) or _BEFORE.search(text, max(0, mention.start - 16), mention.start)
    if not clock or (mention.weak and not mention.is_weekday):
        return None

    def within(around: Period) -> Period:
        hour = _hour(clock)
        if hour <= _EARLIEST_END if is_end else hour >= _LATEST_START:
            raise Unclear
        return half_of(mention.within(around), second=hour > 12 if is_end else hour >= 12)

    start, end = min(mention.start, clock.start()), max(mention.end, clock.end())
    return replace(mention, within=within, start=start, end=end, weak=False)


def _hour(clock: re.Match[str]) -> float:
    if clock["noon"]:
        return 12
    hour = count_of(clock["hour"])
    is_early = clock["meridiem"] == "a" or clock["part"] in ("上午", "早上", "早晨")
    is_late = clock["meridiem"] == "p" or clock["part"] in ("下午", "傍晚", "晚上")
    # Nobody's leave starts or ends at three in the night.
    if hour < 12 and (is_late or (hour < 7 and not is_early)):
        hour += 12
    if hour > 24 or (hour == 12 and clock["meridiem"] == "a"):
        raise Unclear
    return hour + (30 if clock["half"] else int(clock["minutes"] or 0)) / 60
