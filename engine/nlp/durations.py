"""Lengths of time in a sentence: 2 days, 两个半小时, half an hour, 1h30m."""

import re
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.nlp.numbers import number_of
from engine.nlp.qualifiers import is_bounded, is_per_unit
from engine.nlp.spans import Span
from engine.nlp.when.words import CARDINAL, L, R, any_of, count_of

_WORDS = {
    "second": "second seconds sec secs 秒 秒钟",
    "minute": "minute minutes min mins m 分钟 分",
    "quarter hour": "刻钟",
    "hour": "hour hours hr hrs h 小时 钟头 钟",
    "day": "day days d 天",
    "working day": "workday workdays 工作日",
    "week": "week weeks wk wks 周 星期 礼拜",
    "fortnight": "fortnight fortnights",
    "month": "month months 月",
    "year": "year years yr yrs 年",
}
_UNIT_OF = {word: unit for unit, words in _WORDS.items() for word in words.split()}
_SECONDS = {"second": 1, "minute": 60, "quarter hour": 900, "hour": 3600, "day": 86_400, "week": 604_800}
_LONGEST = timedelta(days=36_500)
_ZH = "零一二两三四五六七八九十百千"
_LENGTH = lazy_pattern(
    rf"(?:(?P<vague>{L}(?:a )?(?:few|several|some|couple(?: of)?){R}|[{_ZH}]{{0,3}}几|(?<![人次参])数(?=[天小周]))"
    rf"|(?P<half>{L}(?:a )?half(?: an?)?{R}|半|(?<![0-9])1[/⁄]2)|(?P<quarter>{L}(?:a )?quarter of an)"
    rf"|(?<![0-9.£$¥€第/:])(?P<number>(?:(?<![a-z])|(?<=[0-9][dhm]))[0-9]{{1,9}}(?:[.,][0-9]{{1,3}})?"
    rf"|(?<![{_ZH}])[{_ZH}]{{1,8}}(?:点五)?|[俩仨]|{CARDINAL}|{L}an?(?= )))"
    r"(?P<plus> and a half|个半)?(?P<more>[多来]个?|个多)?[ -]?个?(?P<working>(?:working|business|work) )?"
    r"(?:(?:full|whole|more|extra|additional|calendar) |整)?"
    rf"(?P<unit>{any_of(' '.join(_UNIT_OF))})(?:(?<![a-z])|{R})"
    r"(?P<after>半(?![天小个])| and a half(?! an? )|多(?![少久]))?"
)
_WEEKDAY_BEFORE = lazy_pattern(r"(?<![一两0-9])周$|星期$|礼拜$")
_APPROXIMATE = lazy_pattern(rf"(?:[0-9{_ZH}]|{CARDINAL}) ?(?:[-~到至或]|to|or) ?$|(?<![a-z0-9])-$")
_NO_LENGTH_AFTER = lazy_pattern(r"'s(?! (?:\w+ )?(?:holiday|leave|vacation|access))|气")
_MOMENT = lazy_pattern(rf"[以之]?[前后](?![台端天])| (?:ago|later|from now){R}")


@dataclass(frozen=True)
class Length:
    # None when it is vague: a few days, 两三天.
    count: Decimal | None
    unit: str


def read_lengths(text: str) -> list[Span[Length]]:
    """Each count with its unit, as said."""
    found: list[Span[Length]] = []
    for match in _LENGTH.finditer(text):
        follows = bool(found) and found[-1].end == match.start()
        if _is_length(match, follows=follows):
            unit = "working day" if match["working"] and match["unit"][0] == "d" else _UNIT_OF[match["unit"]]
            found.append(Span(*match.span(), Length(_count(match), unit)))
    return found


def _is_length(match: re.Match[str], *, follows: bool) -> bool:
    unit, number, text = match["unit"], match["number"] or "", match.string
    if unit == "钟":
        return "个" in match[0]
    if unit == "分":
        return follows
    if len(unit) == 1 and unit.isascii():
        return number[:1].isdigit()
    if unit in ("周", "星期", "礼拜") and _WEEKDAY_BEFORE.search(text[max(0, match.start() - 2) : match.start()]):
        return False
    # 3月 and 2027年 are dates, 年假 is annual leave, and "a second" is mostly not time.
    dated = (unit == "月" and "个" not in match[0]) or (
        unit == "年" and (len(number) == 4 or text.startswith("假", match.end()))
    )
    return not dated and match[0] != "a second" and not _NO_LENGTH_AFTER.match(text, match.end())


def _count(match: re.Match[str]) -> Decimal | None:
    number = match["number"]
    before = match.string[max(0, match.start() - 20) : match.start()]
    if match["vague"] or match["more"] or match["after"] == "多" or _APPROXIMATE.search(before):
        return None
    if is_bounded(match.string, *match.span()):
        return None
    if not number:
        return Decimal("0.5" if match["half"] else "0.25")
    number = {"俩": "两", "仨": "三"}.get(number, number)
    count = Decimal(count_of(number)) if number[0].isascii() and number[0].isalpha() else number_of(number)
    return None if count is None else count + Decimal("0.5") * bool(match["plus"] or match["after"])


def read_durations(text: str) -> list[Span[timedelta | None]]:
    """Months, years and working days have no fixed length, so they are unclear."""
    found: list[Span[timedelta | None]] = []
    larger = 0
    for span in read_lengths(text):
        count, unit = span.value.count, span.value.unit
        size = 2 * _SECONDS["week"] if unit == "fortnight" else _SECONDS.get(unit, 0)
        seconds = int(count * size) if count else 0
        value = timedelta(seconds=seconds) if 0 < seconds <= _LONGEST.total_seconds() else None
        start, end = span.start, span.end
        if found and size < larger and re.fullmatch(r",? ?(?:and |[零又])?", text[found[-1].end : start]):
            earlier = found.pop()
            start, value = earlier.start, earlier.value + value if earlier.value and value else None
        # 1h30 leaves its minutes unnamed.
        if unit == "hour" and (minutes := re.compile(r"[0-5][0-9](?![0-9]| ?[ms分秒])").match(text, end)):
            end, value = minutes.end(), value and value + timedelta(minutes=int(minutes[0]))
        found.append(Span(start, end, value))
        larger = size
    return _without_rates([span for span in found if not _MOMENT.match(text, span.end)], text)


def _without_rates(spans: list[Span[timedelta | None]], text: str) -> list[Span[timedelta | None]]:
    """Neither part of "2 hours a day" says how long in all."""
    rates = [span for span in spans if is_per_unit(text, span.start, span.end)]
    return [
        Span(span.start, span.end, None) if any(span == rate or span.start == rate.end + 1 for rate in rates) else span
        for span in spans
    ]
