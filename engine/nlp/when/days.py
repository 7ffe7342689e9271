"""The ways to name one day."""

import re
from dataclasses import replace
from datetime import date

from engine.nlp.when.calendar import DAY, Period, Speaker, days_from, half_of, moved, unit_around
from engine.nlp.when.mentions import UNCLEAR, Mention, Rule, fixed, on
from engine.nlp.when.words import (
    CARDINAL,
    COUNT,
    MONTH,
    NOT_MONEY,
    ORDINAL,
    ORDINAL_WORD,
    SHORT_WEEKDAY,
    SMALL,
    START,
    TH,
    UNIT,
    UNIT_OF,
    WEEK,
    WEEKDAY,
    WHICH,
    YEAR,
    ZH_WHICH,
    L,
    R,
    count_of,
    month_of,
    steps_of,
    weekday_of,
    year_of,
)

_NEAR = {
    -3: "大前天",
    -2: rf"前[天晚]|{L}(?:the )?day before yesterday",
    -1: rf"昨[天日晚儿早夜]|{L}(?:yesterday|y'?day|last night){R}",
    0: rf"今[天日早晚儿晨]|本日|{L}(?:today|tonight|this (?:morning|afternoon|evening)){R}",
    1: rf"明[天日早晚儿]|{L}(?:tomm?orr?ow|tmrw?|tmw|2moro|2morrow){R}",
    2: rf"(?<![然最以之])后天|{L}(?:the )?day after (?:tomorrow|tmrw?)",
    3: "大后天",
}
# Only those that are one day, on a fixed date.
_FEASTS = {
    (12, 24): "(?:christ|x)mas eve|平安夜",
    (12, 25): "(?:christ|x)mas day",
    (12, 26): "boxing day",
    (12, 31): "new year['’]?s eve",
    (1, 1): "new year['’]?s day",
}
_NOT_A_DAY = r"(?! ?(?:floor|class|avenue|street|time|place|party|anniversary|birthday|round|one|of(?![ f])))"
_NOT_COUNTED = (
    r"(?! ?(?:(?:days?|weeks?|nights?|hours?|hrs?|min(?:ute)?s|people|persons?|ppl|pax|attendees|guests|of us|times"
    rf"|[ap]m){R}|:[0-9]|[天个次人位张点晚%]))"
)
_NUMBERED_THING = "[线楼店馆门车厅码元币航口院仓房桌]"
_DAY = rf"(?P<day>(?<![0-9£$¥€#])(?<![0-9][.,:])[0-9]{{1,2}}(?:{TH}{R})?|{ORDINAL_WORD}|{CARDINAL})"
_TWO = r"[0-9]{1,2}"


def _near(match: re.Match[str], speaker: Speaker) -> Mention:
    away = next(away for away, words in _NEAR.items() if re.fullmatch(words, match[0]))
    day = days_from(speaker.today + away * DAY)
    if part := re.search("([早晨]|morning)|[晚夜]|night|afternoon|evening", match[0]):
        return fixed("day", half_of(day, second=not part[1]))
    return fixed("day", day)


def _dated(year: str | None, month: int, day: int) -> Mention:
    if year:
        return on(date(year_of(year), month, day))
    return Mention("day", lambda outer: days_from(date(outer.start.year, month, day)), ("year",))


def _feast(match: re.Match[str], _: Speaker) -> Mention:
    return _dated(None, *next(day for day, names in _FEASTS.items() if re.fullmatch(names, match[0])))


def _written(match: re.Match[str], _: Speaker) -> Mention:
    return _dated(match.groupdict().get("year"), month_of(match["month"]), count_of(match["day"]))


def _numeric(match: re.Match[str], speaker: Speaker) -> Mention:
    first, second = int(match["first"]), int(match["second"])
    day_first = first > 12 or (speaker.day_first and second <= 12)
    return _dated(match.groupdict().get("year"), *((second, first) if day_first else (first, second)))


def _of_month(match: re.Match[str], _: Speaker) -> Mention:
    day = count_of(match["day"])
    return Mention("day", lambda month: days_from(month.first_day.replace(day=day)), ("month",))


def _maybe_of_month(match: re.Match[str], speaker: Speaker) -> Mention:
    return replace(_of_month(match, speaker), weak=True)


def _weekday(match: re.Match[str], speaker: Speaker) -> Mention:
    weekday, which, today = weekday_of(match["day"]), match.groupdict().get("which"), speaker.today
    if not which:
        return Mention("day", lambda week: days_from(week.first_day + weekday * DAY), ("week",), is_weekday=True)
    day = today + (weekday - today.weekday()) * DAY
    if "coming" in which:
        away = int(day <= today)
    # At the weekend, last Friday is the one just gone.
    elif "past" in which or (which == "last " and today.weekday() > 4):
        away = -(day >= today)
    else:
        away = steps_of(which)
    return replace(on(moved(day, "week", away)), is_weekday=True)


def _short_weekday(match: re.Match[str], speaker: Speaker) -> Mention:
    return replace(_weekday(match, speaker), weak=True)


def _nth_weekday(match: re.Match[str], _: Speaker) -> Mention:
    nth, weekday = count_of(match["nth"]), weekday_of(match["day"])

    def within(outer: Period) -> Period:
        days = [outer.first_day + index * DAY for index in range((outer.end - outer.start).days)]
        matching = [day for day in days if day.weekday() == weekday]
        return days_from(matching[nth - (nth > 0)]) if nth <= len(matching) else UNCLEAR.within(outer)

    return Mention("day", within, ("month", "quarter", "year"), weak=True)


def _away(match: re.Match[str], speaker: Speaker) -> Mention:
    back = re.search("前|ago|earlier|back", match[0])
    return on(moved(speaker.today, UNIT_OF[match["unit"]], count_of(match["count"]) * (-1 if back else 1)))


def _day_of_which_month(match: re.Match[str], speaker: Speaker) -> Mention:
    month = unit_around(speaker.today, "month", steps_of(match["which"]))
    return on(month.first_day.replace(day=count_of(match["day"])))


_ZH_WEEKDAY = rf"{WEEK}(?P<day>[一二三四五六日天](?!共|次)|[1-7](?![0-9.天次个]))"
_DOTTED = rf"(?P<first>{_TWO})\.(?P<second>{_TWO})"
_AFTER_A_WEEKDAY = "|".join(f"(?<=[周期拜]{'[一二三四五六到至、~-]' * count})" for count in range(1, 6))
# 下周三天 is three days of next week.
_NOT_A_LENGTH = r"(?!天(?!气))"
DATES: list[Rule] = [
    (rf"{START}(?P<year>{YEAR})([-/])(?P<day>{_TWO})\2(?P<month>{MONTH})", _written),
    (rf"{START}(?P<year>{YEAR}) (?P<month>{_TWO}) (?P<day>{_TWO}){NOT_MONEY}{_NOT_COUNTED}", _written),
    # Before "18-Dec" can be taken out of "Nov 18-Dec 19".
    (rf"(?P<month>{MONTH})\.? {_DAY}(?=-{MONTH})", _written),
    (rf"{START}(?P<year>{YEAR}) ?([-/.\\]) ?(?P<month>{_TWO}|{MONTH}) ?\2 ?(?P<day>{_TWO})(?![0-9])[日号]?", _written),
    (rf"{START}{L}(?P<year>20[0-9]{{2}})(?P<month>0[1-9]|1[0-2])(?P<day>[0-3][0-9]){NOT_MONEY}", _written),
    (rf"{START}(?P<day>{_TWO})([-/.]?)(?P<month>{MONTH})\2(?P<year>{YEAR}|[0-9]{{2}}){NOT_MONEY}", _written),
    (rf"(?P<month>{MONTH})([-/])(?P<day>{_TWO})\2(?P<year>{YEAR}){NOT_MONEY}", _written),
    (rf"{START}(?P<first>{_TWO})([-/.]| / )(?P<second>{_TWO})\2(?P<year>{YEAR}|[0-9]{{2}}){NOT_MONEY}", _numeric),
    (
        rf"{START}(?P<month>{SMALL}) ?月份? ?(?P<day>(?>{SMALL}))(?: ?[日号]|{NOT_MONEY}{_NOT_COUNTED}(?![百千季]))",
        _written,
    ),
    (rf"{START}(?P<month>{_TWO})[./](?P<day>{_TWO})[日号]", _written),
    (
        rf"(?:{L}the )?{_DAY}(?:[-/]|\.? ?(?:day )?(?:of )?)(?P<month>{MONTH})(?! {_TWO}{TH}| (?:i|we|be){R})",
        _written,
    ),
    (rf"(?P<month>{MONTH})(?:[-/]|\.? ?(?:the )?){_DAY}{R}{NOT_MONEY}{_NOT_COUNTED}(?! (?:week|quarter))", _written),
    (rf"{START}(?<!/)(?P<first>{_TWO})/(?P<second>{_TWO}){NOT_MONEY}(?! ?(?:a )?day| ?天|/)", _numeric),
    # 10.1 alone is a number, and 10.1-10.7 is a week.
    (rf"{START}{_DOTTED}(?=[-~到至]{_TWO}\.{_TWO}{NOT_MONEY})", _numeric),
    (rf"(?<=\0[-~到至]){_DOTTED}{NOT_MONEY}", _numeric),
]
DAYS: list[Rule] = [
    ("|".join(_FEASTS.values()), _feast),
    (
        r"(?:春节|元旦|清明|端午|中秋|国庆|圣诞)节?(?=的|那天|当天|期间)"
        r"|(?:(?<=on )|(?<=at )|(?<=over ))(?:christmas|easter)",
        lambda *_: UNCLEAR,
    ),
    # The second halves of 周三到五, 周四五 and 明后天.
    (rf"(?:{_AFTER_A_WEEKDAY})(?P<day>[二三四五六日])(?![天个点十百千万号月次人位张元块小周])", _weekday),
    (r"今(?=明[两2]?天)|明(?=后[两2]?天)", lambda match, speaker: on(speaker.today + (match[0] == "明") * DAY)),
    (r"(?<=\0)[明后][两2]天", lambda match, speaker: on(speaker.today + (1 + (match[0][0] == "后")) * DAY)),
    (rf"(?P<which>{ZH_WHICH})个?月的?(?P<day>{SMALL})[号日]", _day_of_which_month),
    (
        rf"(?:{L}the )?(?P<nth>{ORDINAL}|{L}last) (?P<day>{WEEKDAY})(?= (?:of|in) (?!the (?:morn|aftern|even)))",
        _nth_weekday,
    ),
    (rf"第?(?P<nth>(?<=第){SMALL}|最后一)个{_ZH_WEEKDAY}", _nth_weekday),
    (rf"(?P<which>{ZH_WHICH})一?个?{_ZH_WEEKDAY}{_NOT_A_LENGTH}", _weekday),
    (rf"(?<![一两0-9每]){_ZH_WEEKDAY}{_NOT_A_LENGTH}", _weekday),
    (rf"(?<=[周期拜][一1-7]){_ZH_WEEKDAY}", _weekday),
    (rf"(?P<which>{WHICH})(?P<day>{WEEKDAY}|{SHORT_WEEKDAY})", _weekday),
    (rf"(?P<day>{WEEKDAY})", _weekday),
    (rf"(?P<day>{SHORT_WEEKDAY})", _short_weekday),
    (
        rf"(?P<count>{COUNT}) ?个?(?P<unit>{UNIT})(?:[以之]?[前后](?![天台端往])(?!(?<=日前)[去来])"
        rf"| (?:ago|later|earlier|from now){R})",
        _away,
    ),
    (rf"{L}in (?P<count>{COUNT}) (?P<unit>{UNIT})(?:'?s?'? time)?(?! from)", _away),
    ("|".join(sorted(_NEAR.values(), key=lambda words: "day " not in words)), _near),
    (rf"{START}(?<![路街道巷弄第])(?P<day>{SMALL}) ?[号日](?!{_NUMBERED_THING})", _of_month),
]
# Tried last, since "the first" and a bare number also begin longer expressions.
LOOSE_DAYS: list[Rule] = [
    (rf"{L}now{R}|现在|即日", lambda _, speaker: replace(on(speaker.today), weak=True)),
    (rf"(?:{L}the |(?<=\bon )|(?<=from )|(?<=for ))(?P<day>{_TWO}{TH}){R}{_NOT_A_DAY}", _of_month),
    (rf"(?<=\bon )the (?P<day>{ORDINAL_WORD})(?! [a-z])", _of_month),
    (rf"(?:{L}the )?{L}{_DAY}{R}{NOT_MONEY}{_NOT_COUNTED}{_NOT_A_DAY}", _maybe_of_month),
]
