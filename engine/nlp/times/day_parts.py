"""The parts of a day, which say whether seven o'clock is in the morning or in the evening."""

import re

from config.lazy import lazy_pattern
from engine.nlp.spans import Span
from engine.nlp.when.words import L, R

HOUR, HALF_DAY, WHOLE_DAY = 60, 12 * 60, 24 * 60


def _hours(first: int, until: int) -> range:
    return range(first * HOUR, until * HOUR)


# A part is a range of minutes from the start of its day. A night runs on into the next day.
AM, PM, NIGHT = _hours(0, 12), _hours(12, 24), _hours(16, 28)
_PARTS = {
    "凌晨": _hours(0, 7),
    "上午|早上|早晨|清晨|一早|(?<=[今明昨])[早晨]|早(?=[0-9五六七八九十])|morning": _hours(1, 13),
    "中午|lunch ?time": _hours(10, 15),
    "下午|午后|afternoon": _hours(12, 21),
    "傍晚": _hours(16, 21),
    "晚上|晚间|(?<=[今明昨前当])[晚夜]|晚(?=[0-9五六七八九十])|evening|(?:to)?night|tonite": NIGHT,
    "半夜|深夜|夜里|夜间": _hours(19, 30),
}
PART = "|".join(_PARTS)
_NAMED = lazy_pattern(rf"{L}(?<!good )(?:{PART})(?:(?<![a-z])|{R})(?![好茶])")
_ALONE = lazy_pattern(rf"(?<![a-z0-9])(?<![0-9i] )(?:(?P<am>a\.?m)|p\.?m){R}(?! [a-z])")
_CLOCKS = r"(?:clock|punch|sign|tapp?|swipe?|badge?)(?:ed|ing)?[ -]?"
_AFTER_WORK = lazy_pattern(rf"下班|签退|{L}(?:{_CLOCKS}(?:out|off)|after work){R}")
_BEFORE_WORK = lazy_pattern(rf"上班(?=[打卡忘没未漏缺的])|签到|{L}{_CLOCKS}in{R}")
_PUNCH = lazy_pattern(rf"[打补刷]卡|考勤|{L}(?:clock|punch|swipe|badge|timesheet|attendance)")
_LEFT = lazy_pattern(rf"走的|离开|{L}(?:left|went home|finished|out (?:at|by)){R}")
_ARRIVED = lazy_pattern(
    rf"[到来]的|到(?:公司|岗)|{L}(?:arrived|got (?:in|here|to work)|came in|started|in (?:at|by)){R}"
)
_SHIFT = lazy_pattern(rf"[夜晚]班|通宵|{L}(?:shift|overnight){R}")


def part_called(word: str, before: str = "") -> range:
    """`before` is the character before the word, since 晚 is the evening in 今晚."""
    text = f"{before[-1:] or ' '}{word}0"
    return next(part for words, part in _PARTS.items() if re.compile(words).match(text, 1))


def read_parts(text: str) -> list[Span[range]]:
    named = [Span(*word.span(), part_called(word[0], text[: word.start()])) for word in _NAMED.finditer(text)]
    return named or [Span(*word.span(), AM if word["am"] else PM) for word in _ALONE.finditer(text)]


def implied_part(text: str) -> range | None:
    """People clock in before noon and out after it, unless they speak of a shift."""
    is_after, is_before = bool(_AFTER_WORK.search(text)), bool(_BEFORE_WORK.search(text))
    if not (is_after or is_before) and _PUNCH.search(text):
        is_after, is_before = bool(_LEFT.search(text)), bool(_ARRIVED.search(text))
    if is_after == is_before or _SHIFT.search(text):
        return None
    return _hours(14, 24) if is_after else _hours(6, 12)
