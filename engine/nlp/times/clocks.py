"""Where a sentence gives a time of day: 七点半, 18:30, "3-4pm", "half past two", "at 4"."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from config.lazy import lazy_pattern
from engine.nlp.currencies import currency_at
from engine.nlp.money import counts_something
from engine.nlp.numbers import CHINESE
from engine.nlp.qualifiers import CLASSIFIER
from engine.nlp.spans import Span
from engine.nlp.times.day_parts import AM, HALF_DAY, HOUR, PART, PM, WHOLE_DAY, part_called
from engine.nlp.when.words import CARDINAL, MONTH, SHORT_WEEKDAY, SMALL, WEEKDAY, L, R, count_of

TO = rf"(?:[-–—=]{{1,2}}>|[-–—~〜]{{1,2}}|[到至→]|{L}(?:(?:up |through )?(?:to|un?til|till?)|'til|through|thru){R})"
# In 周二十点 the 二 is the weekday's.
_ZH_HOUR = (
    rf"(?:(?<=[周期拜][一二三四五六])|(?<![周期拜第{CHINESE}]))"
    r"(?:二十[一二三四]?|十[一二三四五六七八九]?|[零一二两三四五六七八九])"
)
_ZH_OFFSET = rf"一刻|{SMALL}分钟?"
_ZH_MINUTES = (
    r"(?P<zh_half>半(?!个?小时|天))|(?P<zh_quarters>[一三13])刻|(?P<vague>[多几](?!少|人))|整"
    rf"|(?P<zh_way>[差过])(?P<zh_offset>{_ZH_OFFSET})"
    r"|(?P<zh_minutes>(?>[0-5][0-9]|零[一二三四五六七八九]|[二三四五]?十[一二三四五六七八九]?)"
    rf"(?![0-9百千万元块楼层号月日点室]|分钟| ?{CLASSIFIER})|[0-9一二三四五六七八九](?=分(?!钟)))分?"
)
_CLOCK = lazy_pattern(
    rf"(?P<noon>{L}(?:12 ?)?(?:noon|mid-?day){R}|正午(?![0-9十])|中午(?=[到至])|(?<=[到至])中午(?! ?[0-9{CHINESE}]))"
    rf"|(?P<midnight>{L}(?:12 ?)?midnight{R}|午夜(?:12点|十二点)?|(?<=[到至])半夜(?! ?[0-9{CHINESE}]))"
    rf"|(?:{L}(?:(?:a )?(?P<past>half|quarter|[0-9]{{1,2}}|{CARDINAL})(?: minutes)? past|(?P<half>half)"
    rf"|(?:a )?(?P<before>quarter|twenty(?:[- ]five)?|(?:[0-9]{{1,2}}|{CARDINAL})(?= min))(?: min(?:ute)?s)? to) "
    rf"|差(?P<zh_before>{_ZH_OFFSET}))?"
    rf"(?P<hour>(?<![0-9£$¥€#第])(?<![0-9][.:])(?<![a-z])[0-9]{{1,2}}|{_ZH_HOUR}|{CARDINAL})"
    rf"(?:(?P<zh> ?点钟?|(?<=[0-9])时(?![间长区]))(?:{_ZH_MINUTES})?"
    r"|(?P<mark>[:.]?)(?P<minutes>[0-5][0-9])(?::[0-5][0-9])?(?![0-9])"
    rf"|(?<=[a-z]) (?P<spelled>fifteen|(?=twenty|thirty|forty|fifty){CARDINAL})|(?![0-9]|[.:][0-9]))"
    rf"(?P<oclock> ?o['’ ]?clock)?(?: ?(?P<meridiem>[ap])(?:\.m\.?|m){R})?"
)
_PART_BEFORE = lazy_pattern(rf"{L}(?P<part>{PART})(?:的|从|大概|大约|,? (?:at|from|between|around))? ?$")
_PART_AFTER = lazy_pattern(
    rf" (?:in the |at |this |last |(?:tomorrow|yesterday|(?:on )?{WEEKDAY}) )?"
    rf"(?P<part>morning|afternoon|evening|(?:to)?night){R}"
)
_JOINED = lazy_pattern(rf" ?{TO} ?(?:{PART})?")
_LEADS_IN = lazy_pattern(
    rf"(?:{L}(?:at|from|un?til|till?|by|around|since|starting|make it|more like|(?:it|that) to)|@)"
    r"(?: about| around)? ?$"
)
_AT = lazy_pattern(rf"(?:{L}at|@) ?$")
# What makes a bare figure part of a date, of a room's name or of a price.
_OTHER_BEFORE = lazy_pattern(
    rf"(?:(?:(?<![0-9] )(?<![0-9][a-z]{{2}} )(?<!of ){MONTH}\.?|{L}(?:floor|level|for|the|no\.?)) "
    r"|[月/周期拜]|[a-z]-|[0-9][-/][0-9]{1,2}-)$"
)
_OTHER_AFTER = lazy_pattern(
    rf" ?(?:[号日]|{MONTH}|(?:of|each|per|apiece|a head|floor){R})|[-/][0-9]{{1,2}}[-/]|,[0-9]{{3}}"
)
_DAY_WORD = rf"{WEEKDAY}|{SHORT_WEEKDAY}|{L}(?:today|tomorrow|tmrw?|yesterday){R}|[今明昨后前]天|[周期][一二三四五六日]"
_DAY_BEFORE, _DAY_AFTER = lazy_pattern(rf"(?:{_DAY_WORD}),? ?(?:from )?$"), lazy_pattern(rf" (?:on )?(?:{_DAY_WORD})")
# 三点五万 is a decimal, 快一点 is "a little", and 两点建议 are two points.
_NO_HOUR_AFTER = lazy_pattern(
    rf"[0-9{CHINESE}]{{1,3}}(?:[万亿元块折倍%]|$)|五个?(?:小时|天)|点|儿|建议|意见|要求|原因|问题|说明"
)
_ONE_O_CLOCK_AFTER = lazy_pattern(r"[到至~-]|开始|起|左右|[走到来]的")
_ISO_DAY_BEFORE = lazy_pattern(r"[0-9]{4}-[0-9]{2}-[0-9]{2} $")
_REACH = 24


@dataclass(frozen=True)
class Clock:
    # What it may mean, in minutes from the start of its day. Empty if it can be no time, as 25:00 cannot.
    readings: tuple[int, ...]
    # Whether it has a part of the day of its own, and whether that stands after it, as "pm" does.
    has_part: bool = False
    part_follows: bool = False
    # As written, if that was with a colon. 10:30 is on the 24-hour clock unless something says otherwise.
    written: int | None = None
    # True for a figure that only its place in the sentence makes a time, and for one that may well be something else.
    is_bare: bool = False
    is_doubtful: bool = False


def exactly(minutes: int) -> Clock:
    return Clock((minutes,), has_part=True)


@lru_cache(maxsize=32)
def read_clocks(text: str, *, expected: bool = False) -> tuple[Span[Clock], ...]:
    """In normalised text. Where a time is `expected`, a figure that stands alone is one."""
    found = [Span(*match.span(), clock) for match in _CLOCK.finditer(text) if (clock := _clock(match))]
    kept: dict[int, Span[Clock]] = {}
    for span in found:
        is_alone = expected and not re.search(r"\w", text[: span.start] + text[span.end :])
        if not span.value.is_bare or is_alone or _is_at(span, text):
            kept[span.start] = span
        elif span.value.has_part or _is_led_in(span, text):
            kept[span.start] = replace(span, value=replace(span.value, is_doubtful=True))
    for first, last in pairwise(found):
        if _are_a_range(first, last, text):
            is_sure = any(end.value.has_part or not end.value.is_bare for end in (first, last))
            is_sure = is_sure or bool(_DAY_BEFORE.search(_before(first, text)) or _DAY_AFTER.match(text, last.end))
            for end in (first, last):
                kept[end.start] = replace(end, value=replace(end.value, is_doubtful=not is_sure))
    return tuple(kept[start] for start in sorted(kept))


def read_clock_phrases(text: str) -> list[Span[None]]:
    """The times that are plainly times, with their parts of the day, and a range as one: 下午3点到4点."""
    phrases: list[Span[None]] = []
    for clock in (clock for clock in read_clocks(text) if not clock.value.is_doubtful):
        part = re.search(f"(?:{PART}) ?$", _before(clock, text))
        start = clock.start - (len(part[0]) if part else 0)
        if phrases and _JOINED.fullmatch(text, phrases[-1].end, clock.start):
            start = phrases.pop().start
        phrases.append(Span(start, clock.end, None))
    return phrases


def _before(span: Span[object], text: str) -> str:
    return text[max(0, span.start - _REACH) : span.start]


def _is_led_in(span: Span[Clock], text: str) -> bool:
    """As in "from 6" and "tomorrow 9.30"."""
    before, has_minutes = _before(span, text), "." in text[span.start : span.end]
    return text[span.start].isascii() and bool(_LEADS_IN.search(before) or (has_minutes and _DAY_BEFORE.search(before)))


def _is_at(span: Span[Clock], text: str) -> bool:
    """ "At 4" is a time, while "at 20" and "at 4.50" may be prices."""
    said = text[span.start : span.end]
    is_an_hour = said.isascii() and not re.search(r"[0-9.]{3}", said) and not re.match("1[3-9]|2[0-9]|0", said)
    return is_an_hour and bool(_AT.search(_before(span, text)))


def _are_a_range(first: Span[Clock], last: Span[Clock], text: str) -> bool:
    gap = text[first.end : last.start]
    is_joined = _JOINED.fullmatch(gap) or (gap == " and " and text.endswith("between ", 0, first.start))
    # Of figures in Chinese, only the first of 三到四点 can do without its 点.
    is_a_word = last.value.is_bare and not text[last.start].isascii()
    return bool(is_joined) and not is_a_word


def _clock(match: re.Match[str]) -> Clock | None:
    if match["noon"]:
        return exactly(HALF_DAY)
    if match["midnight"]:
        return Clock((0, WHOLE_DAY), has_part=True)
    part, part_follows = _part_of(match)
    is_bare = not any(match[name] for name in ("zh", "oclock", "meridiem", "past", "before")) and match["mark"] != ":"
    # "Half six" may begin "half six pounds", but not at the end of a clause.
    is_bare = is_bare and not (match["half"] and re.match(r"$|[,.;!?](?![0-9])", match.string[match.end() :]))
    hour, minutes = count_of(match["hour"]), _minutes(match)
    if _is_something_else(match, has_part=bool(part), is_bare=is_bare):
        return None
    if hour > 24 or minutes >= HOUR or match["vague"]:
        return None if is_bare or not (part or match["vague"] or match["mark"]) else Clock(())
    written = hour * HOUR + minutes
    is_on_24 = hour > 12 or hour == 0 or (match["hour"][0] == "0" and not part)
    is_on_24 = is_on_24 or (match["mark"] == ":" and not part and bool(_iso_day_before(match)))
    earliest = written if is_on_24 else written % HALF_DAY
    readings = range(earliest, 2 * WHOLE_DAY, WHOLE_DAY if is_on_24 else HALF_DAY)
    if part:
        fitting = tuple(reading for reading in readings if reading in part)
        return Clock(fitting, has_part=True, part_follows=part_follows, is_bare=is_bare)
    colon = written if match["mark"] == ":" else None
    return Clock(tuple(readings[: 1 if is_on_24 else 2]), written=colon, is_bare=is_bare)


def _iso_day_before(match: re.Match[str]) -> re.Match[str] | None:
    return _ISO_DAY_BEFORE.search(match.string, max(0, match.start() - _REACH), match.start())


def _part_of(match: re.Match[str]) -> tuple[range | None, bool]:
    if match["meridiem"]:
        return (AM if match["meridiem"] == "a" else PM), True
    text = match.string
    before = text[max(0, match.start() - _REACH) : match.start()]
    word = _PART_BEFORE.search(before) or re.search("(?P<part>[早晚])$", before)
    if word and not before.endswith("good ", 0, word.start()):
        return part_called(word["part"], before[: word.start()]), False
    word = _PART_AFTER.match(text, match.end())
    return (part_called(word["part"]), True) if word else (None, False)


def _minutes(match: re.Match[str]) -> int:
    if match["zh_half"] or match["half"] or match["past"] == "half":
        return 30
    if offset := match["before"] or match["zh_before"] or match["zh_offset"] or match["past"]:
        minutes = 15 if offset in ("quarter", "一刻") else count_of(offset.rstrip("分钟"))
        return minutes if match["past"] or match["zh_way"] == "过" else -minutes
    if match["zh_quarters"]:
        return 15 * count_of(match["zh_quarters"])
    said = match["zh_minutes"] or match["minutes"] or match["spelled"]
    return count_of(said.removeprefix("零")) if said else 0


def _is_something_else(match: re.Match[str], *, has_part: bool, is_bare: bool) -> bool:
    text, (start, end) = match.string, match.span()
    before = text[max(0, start - _REACH) : start]
    if is_bare:
        is_counted = counts_something(text, end) or currency_at(text, end + text.startswith(" ", end))
        # 下午一起 and 下午301 hold no hour.
        is_a_word = not match["hour"].isascii() and not re.match(TO, text[end:])
        is_a_month = not match["minutes"] and re.search("[0-9]{4}-$", before)
        is_a_code = is_a_month or (match["mark"] == "" and len(match["hour"]) == 1)
        return bool(
            is_counted or is_a_word or is_a_code or _OTHER_BEFORE.search(before) or _OTHER_AFTER.match(text, end)
        )
    if not match["zh"] or has_part:
        return False
    if match[0] == "一点" and text != "一点":
        return not (before.endswith(("到", "至", "从", "天")) or _ONE_O_CLOCK_AFTER.match(text, end))
    return match[0].endswith("点") and bool(_NO_HOUR_AFTER.match(text, end))
