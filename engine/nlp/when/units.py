"""The ways to name a week, a month, a quarter, a year, or a part of one."""

import re
from dataclasses import replace

from engine.nlp.when.calendar import (
    DAY,
    MONTHS_IN,
    Period,
    Speaker,
    Unclear,
    between,
    days_from,
    months_from,
    moved,
    unit_around,
)
from engine.nlp.when.mentions import UNCLEAR, Mention, Rule, fixed
from engine.nlp.when.words import (
    CARDINAL,
    COUNT,
    MONTH,
    NOT_MONEY,
    ORDINAL,
    SMALL,
    START,
    UNIT,
    UNIT_OF,
    WEEK,
    WHICH,
    YEAR,
    ZH_START,
    ZH_WHICH,
    L,
    R,
    count_of,
    month_of,
    steps_of,
    year_of,
)

_LONG = ("year", "half", "quarter", "month")
_EN_UNIT = rf"(?P<unit>week|month|quarter|year){R}"
_THE = rf"(?:{L}the )?"
_NTH = rf"{_THE}(?P<nth>{ORDINAL}|{L}(?:last|final)(?= \w+ (?:of|in) ))"
_ZH_NTH = rf"第?(?P<nth>(?<=第){SMALL}|最后一)个?"


def _relative(match: re.Match[str], speaker: Speaker) -> Mention:
    unit = UNIT_OF[match["unit"]]
    return fixed(unit, unit_around(speaker.today, unit, steps_of(match["which"])))


def _two_away(match: re.Match[str], speaker: Speaker) -> Mention:
    return fixed(match["unit"], unit_around(speaker.today, match["unit"], 2 if "next" in match[0] else -2))


def _current(match: re.Match[str], speaker: Speaker) -> Mention:
    return fixed(match["unit"], unit_around(speaker.today, match["unit"]), weak=True)


def _week_part(match: re.Match[str], speaker: Speaker) -> Mention:
    offset, length = (0, 5) if "work" in match[0] else (5, 2)
    part = Mention("weekend", lambda week: days_from(week.first_day + offset * DAY, length), ("week",))
    if which := match["which"]:
        return fixed("days", part.within(unit_around(speaker.today, "week", steps_of(which))))
    return part


def _nth_in_year(unit: str, nth: int) -> Mention:
    size = MONTHS_IN[unit]

    def within(outer: Period) -> Period:
        index = nth - 1 if nth > 0 else 12 // size - 1
        if nth == 0 or index * size >= 12:
            raise Unclear
        return months_from(outer.start.year, index * size + 1, size)

    return Mention(unit, within, ("year",))


def _month(match: re.Match[str], speaker: Speaker) -> Mention:
    said = match.groupdict()
    month = _nth_in_year("month", month_of(said["month"]))
    if said.get("year"):
        return fixed("month", month.within(months_from(year_of(said["year"]), 1, 12)))
    if said.get("which"):
        return fixed("month", month.within(unit_around(speaker.today, "year", steps_of(said["which"]))))
    return month


def _maybe_month(match: re.Match[str], speaker: Speaker) -> Mention:
    """April and June are also people, and "may" and "march" are also verbs."""
    before = match.string[max(0, match.start() - 8) : match.start()]
    cued = re.search(rf"{L}(?:in|during|of|for|from|since|until|till) $", before) or match[0] == match.string
    return replace(_month(match, speaker), weak=not cued and not re.search("uary|ber|july", match[0]))


def _quarter(match: re.Match[str], _: Speaker) -> Mention:
    return _nth_in_year("quarter", count_of(match["nth"]))


def _half(match: re.Match[str], _: Speaker) -> Mention:
    half = _nth_in_year("half", 1 if match["nth"] in ("上", "1", "1st", "first") else 2)
    return replace(half, weak="half" in match[0])


def _year(match: re.Match[str], *, weak: bool) -> Mention:
    return fixed("year", months_from(year_of(match["year"]), 1, 12), weak=weak)


def _spelled_year(match: re.Match[str], _: Speaker) -> Mention:
    century = 1900 if match[0].startswith("nineteen") else 2000
    return fixed("year", months_from(century + count_of(match["rest"]), 1, 12), weak=True)


def _nth_week(match: re.Match[str], _: Speaker) -> Mention:
    """As in ISO 8601, a week belongs to the month or year that holds its Thursday."""
    nth = count_of(match["nth"])

    def within(outer: Period) -> Period:
        first = outer.first_day + (3 - outer.first_day.weekday()) % 7 * DAY
        last = outer.last_day - (outer.last_day.weekday() - 3) % 7 * DAY
        thursday = last if nth < 0 else moved(first, "week", nth - 1)
        if not first <= thursday <= last:
            raise Unclear
        return unit_around(thursday, "week")

    # "The first week" alone may be of anything, and "week 23" is of the year.
    return Mention("week", within, _LONG, weak=nth < 6 and not re.match("w", match[0]))


def _nth_part(match: re.Match[str], _: Speaker) -> Mention:
    nth, unit = count_of(match["nth"]), UNIT_OF[match["unit"]]

    def within(outer: Period) -> Period:
        part = unit_around(outer.last_day, unit) if nth < 0 else unit_around(outer.first_day, unit, nth - 1)
        if not outer.start <= part.start < outer.end:
            raise Unclear
        return part

    return Mention(unit, within, _LONG if unit == "day" else _LONG[:3], weak=True)


def _ten_days(match: re.Match[str], _: Speaker) -> Mention:
    third = "上中下".index(match[1])

    def within(month: Period) -> Period:
        start = month.start + third * 10 * DAY
        return Period(start, month.end if third == 2 else start + 10 * DAY)

    return Mention("part", within, ("month",))


def _rolling(match: re.Match[str], speaker: Speaker) -> Mention:
    """Whole days next to today, which is not among them."""
    unit, count, today = UNIT_OF[match["unit"]], count_of(match["count"]), speaker.today
    ahead = re.search("next|coming|following|未来|接下来|今后", match[0])
    if unit == "quarter":
        near, far = (unit_around(today, unit, away if ahead else -away) for away in (1, count))
        return fixed("range", Period(min(near.start, far.start), max(near.end, far.end)))
    edge = today + DAY if ahead else today
    ends = sorted((edge, moved(edge, unit, count if ahead else -count)))
    return fixed("days", between(*(days_from(day).start for day in ends)))


def _first_or_last(match: re.Match[str], _: Speaker) -> Mention:
    unit, count, first = UNIT_OF[match["unit"]], count_of(match["count"]), re.search("first|[前头]", match[0])

    def within(outer: Period) -> Period:
        cut = days_from(moved(outer.first_day, unit, count) if first else moved(outer.end.date(), unit, -count)).start
        if not outer.start < cut < outer.end:
            raise Unclear
        return Period(outer.start, cut) if first else Period(cut, outer.end)

    return Mention("some", within, _LONG if unit in ("day", "week") else _LONG[:3], weak=True)


def _in_another_year(match: re.Match[str], speaker: Speaker) -> Mention:
    unit = "month" if "月" in match[0] else "day"
    return fixed(unit, unit_around(moved(speaker.today, "year", steps_of(match["which"])), unit))


def _rest_of_the_week(_: re.Match[str], speaker: Speaker) -> Mention:
    return fixed("days", Period(days_from(speaker.today).start, unit_around(speaker.today, "week").end))


def _so_far(match: re.Match[str], speaker: Speaker) -> Mention:
    unit = {"w": "week", "m": "month", "q": "quarter", "y": "year"}[match[0][0]]
    return fixed("days", Period(unit_around(speaker.today, unit).start, days_from(speaker.today).end))


# 15年 alone may be fifteen years.
_ZH_YEAR = (
    r"[12][0-9]{3}|0[0-9]|[0-9]{2}(?= ?年 ?的?[\0第0-9一二三四五六七八九十])|[一二][零〇九][零〇一二三四五六七八九]{2}"
    r"|两千零?[一二三四五六七八九十]{0,3}|[零〇一二九][零〇一二三四五六七八九]"
)
_SPANNED = rf"(?P<count>{COUNT}) ?个?(?P<unit>{UNIT}|quarters?|季度)"
WINDOWS: list[Rule] = [
    (rf"{L}(?:two thousand(?: and)?|nineteen|twenty(?= (?:\w+teen|twenty))) (?P<rest>{CARDINAL})", _spelled_year),
    (r"(?<![0-9a-z])['’](?P<year>[0-9]{2})(?![0-9])", lambda match, _: _year(match, weak=True)),
    (rf"{_THE}{L}(?:first|last|final) {_SPANNED}(?= (?:of|in) )", _first_or_last),
    (rf"(?:(?<=[年月度份的])前|头|最后(?!一)) ?{_SPANNED}", _first_or_last),
    (r"(?P<which>[前去明后])年的?(?:本月|这个?月|同月|今[天日])", _in_another_year),
    (rf"{_THE}{L}(?:last|past|previous|next|coming|following) {_SPANNED}", _rolling),
    (rf"(?:过去|最近|近|未来|接下来|今后)的? ?{_SPANNED}", _rolling),
    (rf"{_THE}{L}rest of the week{R}|[这本]{WEEK}剩[下余]的?(?:几天|时间)", _rest_of_the_week),
    (rf"{L}(?:(?:week|month|quarter|year)[- ]to[- ]date|[wmqy]td){R}", _so_far),
    (
        rf"[前这过][几两]天|前{SMALL}(?:天|周|个月)|几(?:天|周|个月)[以之]?[前后]|前段时间|农历.{{0,8}}|[正腊]月.{{0,3}}"
        rf"|{L}the other (?:day|week){R}|{L}(?:few|several|couple(?: of)?|some) (?:days|weeks|months) (?:ago|later){R}"
        rf"|每个?(?:{WEEK}[一二三四五六日天]|月{SMALL}[日号])|{L}every (?:other )?[a-z]{{3,6}}day{R}"
        rf"|{L}(?:fiscal|financial|tax|school) year{R}|财年|{L}fy ?[0-9]{{2,4}}",
        lambda *_: UNCLEAR,
    ),
]
UNITS: list[Rule] = [
    (rf"{START}(?P<year>{YEAR})[-/](?P<month>0?[1-9]|1[0-2]){NOT_MONEY}", _month),
    (rf"{START}(?P<month>0?[1-9]|1[0-2])[-/](?P<year>{YEAR}){NOT_MONEY}", _month),
    (rf"{_THE}{L}{_EN_UNIT} (?:after next|before last){R}", _two_away),
    (rf"{_THE}(?P<which>{WHICH})?{L}(?:week-?end|work(?:ing)? ?week){R}", _week_part),
    (rf"(?:(?P<which>{ZH_WHICH})一?个?周?)?周末", _week_part),
    (rf"{_NTH} quarter{R}", _quarter),
    (rf"{L}q(?P<nth>[1-4])(?![0-9a-z])", _quarter),
    (rf"{START}{L}(?P<nth>[1-4])q{R}", _quarter),
    (rf"{START}{L}(?P<nth>[12])h(?= ?{YEAR})", _half),
    (r"(?<![0-9十百千万])元月份?", lambda *_: _nth_in_year("month", 1)),
    (r"(?<![上下这])第?(?P<nth>[1-4一二三四]|最后一(?=个))个?季度", _quarter),
    (rf"{_NTH} half{R}(?! of (?:the )?(?:day|month|week))", _half),
    (rf"{L}h(?P<nth>[12])(?![0-9a-z])", _half),
    (r"(?P<nth>[上下])半年", _half),
    (rf"{_NTH} week{R}", _nth_week),
    (
        rf"{L}(?<!this )(?<!next )(?<!last )(?<!a )(?:week ?|(?<=[0-9]{{4}}-)w)(?P<nth>[0-9]{{1,2}}){NOT_MONEY}{R}",
        _nth_week,
    ),
    (rf"{_ZH_NTH}{WEEK}", _nth_week),
    (rf"{_NTH} (?P<unit>day|month){R}", _nth_part),
    (rf"{_ZH_NTH}(?P<unit>天|(?<=个)月)", _nth_part),
    (rf"{_THE}(?P<which>{WHICH})(?:whole |entire |calendar )?{_EN_UNIT}", _relative),
    (rf"(?P<which>{ZH_WHICH})一?个?(?P<unit>{WEEK}|月|季度?)份?", _relative),
    (r"(?P<which>大?前|大?后|[去今明本]|[上下]一|上(?=年度))(?P<unit>年)(?![会假])度?", _relative),
    (rf"{L}the {_EN_UNIT}(?! of| commencing| beginning| [0-9]{{4}})", _current),
    (rf"(?P<which>{WHICH})(?P<month>{MONTH})", _month),
    (rf"(?P<month>{MONTH})", _maybe_month),
    (rf"{START}(?P<month>{SMALL})(?: ?月份?|(?=[-~到至]{SMALL}月))", _month),
    (r"([上中下])旬", _ten_days),
    (rf"{ZH_START}(?P<year>{_ZH_YEAR}) ?年(?![会假])度?", lambda match, _: _year(match, weak=False)),
    (
        rf"(?:(?<=\bin )|(?<=during )|(?<=since )|{_THE}{L}year (?:of )?)(?P<year>{YEAR}){NOT_MONEY}{R}",
        lambda match, _: _year(match, weak=False),
    ),
    (rf"{START}{L}(?P<year>{YEAR}){NOT_MONEY}(?![a-gi-pr-z])", lambda match, _: _year(match, weak=True)),
    (r"[月年][初中底末]|(?<![0-9一二三四五六七八九十])[上下]半月", lambda *_: UNCLEAR),
]
