"""The day on which someone is back, which is no part of their time away: "off from Monday, back Thursday"."""

from dataclasses import replace

from config.lazy import lazy_pattern
from engine.nlp.spans import Span
from engine.nlp.when.calendar import DAY, HALF_DAY, Period, Speaker
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.words import SHORT_WEEKDAY, SMALL, TH, WEEK, WEEKDAY

_BACK_BEFORE = lazy_pattern(
    r"\b(?:(?<!my )(?<!bad )(?<!sore )back|return(?:s|ing)?)"
    r"(?: (?:in|at|to)(?: the| my)?(?: work| office| desk)?)?(?: on)? $"
)
_BACK_AFTER = lazy_pattern(r"[再才就能会]{0,2}(?:回来|回公司|[返回]岗|复工|销假|(?P<works>(?:正常|照常)?上班))")
BARE_DAY = lazy_pattern(
    rf"(?:{WEEKDAY}|{SHORT_WEEKDAY}|{WEEK}[一二三四五六日天]|(?:on )?(?:the )?{SMALL}(?:{TH}|[号日]))"
    r"(?!.*(?:week|month))"
)
_LONGEST_BREAK = 14 * DAY


def day_back(text: str, named: list[Span[Period | None]]) -> Span[Period | None] | None:
    """The last of the periods, if it is when the speaker returns."""
    if not named:
        return None
    last = named[-1]
    after = _BACK_AFTER.match(text, last.end)
    is_back = after and (len(named) > 1 or not after["works"])
    return last if is_back or _BACK_BEFORE.search(text, max(0, last.start - 32), last.start) else None


def until_back(
    away: Period | None, back: Span[Period | None], text: str, speaker: Speaker, *, is_open: bool
) -> Period | None:
    """The time away, or None if the day back contradicts it. `is_open` says that only its start was given."""
    if not (away and back.value) or back.value.first_day != back.value.last_day:
        return None
    returns = back.value.start
    # A bare "Thursday" or "the 18th" is the first one after the time away, and not the first from today.
    if returns < away.end and BARE_DAY.match(text[back.start : back.end]):
        later = named_periods(text, replace(speaker, today=away.last_day))[-1].value
        returns = later.start if later else returns
    if returns < away.end:
        return None
    if is_open:
        # A trip includes the day of its return, and days off do not.
        return Period(away.start, returns) if speaker.is_working_day else None
    if returns - away.end > _LONGEST_BREAK:
        return None
    is_working = speaker.is_working_day or (lambda day: day.weekday() < 5)
    between = (away.end + step * HALF_DAY for step in range((returns - away.end) // HALF_DAY))
    return None if any(is_working(half.date()) for half in between) else away
