"""A journey, which lasts from the day out to the day home: 周三去周五回, "two nights from Monday"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from config.lazy import lazy_pattern
from engine.nlp.cities import read_cities
from engine.nlp.durations import Length, read_lengths
from engine.nlp.spans import Span, blank
from engine.nlp.when.calendar import DAY, Period, Speaker, days_from
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.returns import BARE_DAY
from engine.nlp.when.words import COUNT, L, R

Named = Span[Period | None]

_HOME = (
    rf"{L}(?<!leaving )(?<!leave )(?<!from )(?<!going )"
    rf"(?:(?:(?:com|fly|head|gett?|driv|travell?)(?:e|ing)? )?(?:back(?: up| down| home)?|home)"
    rf"|return(?:s|ing)?|inbound){R}"
)
_HOME_BEFORE = lazy_pattern(
    rf"(?:{_HOME}(?: (?:flight|train|date|(?:to|in|from) (?!the |work|office)[a-z]+(?: [a-z]+)??))?(?: is)?(?: on| by)?"
    r"|(?:[返回]程(?:日期|时间)?|返回(?:日期|时间))[是在]?|[待呆住]到):? ?$"
)
# 回访 is a visit and 回复 a reply, and whoever is back at work may have come home before.
_ZH_HOME = r"[再才就能会]{0,2}(?:[飞赶]?回(?![访复顾款收报公岗])[来程到]?|返(?![岗工修])(?:[回程]|\w(?=$|[,;。 ]))?)"
_HOME_AFTER = lazy_pattern(
    rf"\)? ?(?:[0-9一二三四五六七八九十]{{1,2}}点半?)?(?:从\w{{2,4}}?)?(?:[坐的]\w{{2}})?(?:{_ZH_HOME}|结束)"
)
_UNTIL = lazy_pattern(r"(?:until|till?|through) |一直到")
_LEADS_ON = lazy_pattern(r" ?[返回]程:? ?[0-9一二三四五六七八九十下周]")
_SAME_DAY = lazy_pattern(
    rf"(?:当[天日晚]|下午|傍晚|晚上)(?:{_ZH_HOME}|来回|往返)|早去晚回"
    rf"|{_HOME} (?:the |on the )?same (?:day|evening|night){R}"
    rf"|{L}(?:there and back(?: (?:in (?:a|one)|(?:on )?the same) day)?|same[ -]day(?: return)?|day return){R}"
)
_NEXT_DAY = lazy_pattern(
    rf"(?:第二天|次日|隔天)(?:[上下]午|[早晚]上)?{_ZH_HOME}|{_HOME} (?:the )?(?:next|following) (?:day|morning){R}"
    rf"|{L}(?:stay(?:ing)? overnight|overnight(?: trip| stay| visit|(?= in | to ))){R}"
)
_EVE = lazy_pattern(
    rf"{L}(?:(?:go|head|travell?|fly|driv|arriv|leav)(?:e|ing)? (?:up |down |over |out )?)"
    rf"the (?:night|evening|day) before{R}(?! [a-z0-9])"
    r"|(?:前一[天晚]|提前一[天晚])(?:晚上|下午)?(?:过去|出发|[去走到飞])"
)
_NIGHTS = lazy_pattern(
    rf"[住待呆]?(?:{COUNT}|几|couple of|few)(?P<unit>个?晚上?|夜|[ -]nights?{R})(?<![0-9\1] a night)(?![0-9\1])"
)
_OPEN_RETURN = lazy_pattern(
    rf"[返回]程|归期|回来|{L}(?:return(?:ing)?(?! (?:trip|ticket|flight|visit))|back (?:by|before|after)){R}"
)
_LONGEST = 366 * DAY
# How someone goes, and the words that tie the days to the journey.
_WAYS = lazy_pattern(
    r"(?:[坐乘搭]坐?(?:高铁|动车|火车|飞机|大巴|船)|开车|自驾)(?!的)(?:过去)?|过去(?!的)|(?<=\0)一早|动身|启程|[去返回]程"
    r"|连头带尾|为期|(?:大概|预计)?要?(?<![接招对期等款])[待呆](?= ?\0)"
    rf"|{L}(?:by (?:train|rail|air|plane|car|coach)|(?:(?:gett|tak|catch)(?:ing)?|get|take) the (?:train|coach)"
    rf"(?: up| down| over)?|outbound|first thing|pop over|day trip|(?<=\0 )inclusive){R}"
)


def read_journey(text: str, named: Sequence[Named], speaker: Speaker) -> Named | None:
    """The whole of it, if normalised text tells of the way home. The value is None if that does not fit the way out."""
    homes = [day for day in named if _home_words(day, text) or (day != named[0] and _UNTIL.match(text, day.start))]
    outs = [day for day in named if day not in homes]
    if len(homes) == len(outs) == 1:
        whole = _until_home(outs[0], homes[0], text, named, speaker)
        return replace(whole, value=None) if whole and _EVE.search(text) else whole
    if homes and not outs:
        # 周一回北京 goes there, while 周五回 leaves the start unsaid.
        words = _home_words(homes[0], text)
        is_bound_for = words and any(city.start == words.end for city in read_cities(text))
        return None if is_bound_for else replace(homes[0], value=None)
    if len(outs) != 1 or not (out := outs[0].value):
        return None
    if _EVE.search(text):
        rest = _EVE.sub(" ", blank(text, named))
        is_all = not (_NIGHTS.search(rest) or _NEXT_DAY.search(rest) or _days_in(rest))
        return replace(outs[0], value=Period(days_from(out.first_day - DAY).start, out.end) if is_all else None)
    if out.first_day != out.last_day:
        return None
    rest = blank(text, named)
    nights = {_count_of_nights(found) for found in _NIGHTS.finditer(rest)}
    if _NEXT_DAY.search(rest):
        nights.add(1)
    elif _SAME_DAY.search(rest):
        nights.add(0)
    if not nights:
        return replace(outs[0], value=None) if _OPEN_RETURN.search(rest) else None
    count = nights.pop()
    if nights or count is None or any(length.value.count != count + 1 for length in _days_in(rest)):
        return replace(outs[0], value=None)
    return replace(outs[0], value=Period(out.start, days_from(out.first_day, count + 1).end))


def journey_words(text: str, named: Sequence[Named]) -> list[Span[None]]:
    """Those that tell of the travelling, and not of what it is for."""
    rest = blank(text, [*named, *_days_in(blank(text, named))])
    ways = _SAME_DAY, _NEXT_DAY, _NIGHTS, _WAYS, _EVE
    found = [Span(*words.span(), None) for way in ways for words in way.finditer(rest)]
    return [*found, *filter(None, (_home_words(day, text) for day in named))]


def _count_of_nights(nights: re.Match[str]) -> int | None:
    """They are counted as days are, and so "2 or 3 nights" is as vague."""
    before = nights.string[max(0, nights.start() - 16) : nights.start("unit")]
    lengths = read_lengths(f"{before} days")
    return int(lengths[-1].value.count) if lengths and lengths[-1].value.count else None


def _days_in(text: str) -> list[Span[Length]]:
    """第二天 is no length."""
    lengths = read_lengths(_NEXT_DAY.sub(lambda words: " " * len(words[0]), text))
    return [length for length in lengths if length.value.unit not in ("hour", "minute")]


def _home_words(day: Named, text: str) -> Span[None] | None:
    # In 去程6号返程9号 the word belongs to the day after it.
    after = None if _LEADS_ON.match(text, day.end) else _HOME_AFTER.match(text, day.end)
    words = after or _HOME_BEFORE.search(text, max(0, day.start - 48), day.start)
    return Span(*words.span(), None) if words else None


def _until_home(out: Named, home: Named, text: str, named: Sequence[Named], speaker: Speaker) -> Named | None:
    unclear = Named(min(out.start, home.start), max(out.end, home.end), None)
    away, back, said = out.value, home.value, text[home.start : home.end]
    if back and (until := _UNTIL.match(said)):
        back, said = days_from(back.last_day), said[until.end() :]
    if not (away and back) or back.first_day != back.last_day:
        return unclear
    if BARE_DAY.match(said):
        # A bare "Thursday" or "the 18th" is the first one after leaving, and not the first from today.
        again = named_periods(f"on {said}", replace(speaker, today=away.first_day))
        back = again[0].value if again else None
        # 周三去，周三回 may be a day or a week.
        if back == away:
            return unclear
    if not back or not away.end <= back.end <= away.start + _LONGEST:
        return unclear
    if away.first_day != away.last_day:
        return replace(unclear, value=away) if away.last_day == back.last_day else None
    # In "out Wednesday, home Friday next week", either Wednesday may be meant.
    shares_week = text.endswith("week", 0, home.end) and BARE_DAY.match(text[out.start : out.end])
    days = (back.first_day - away.first_day).days + 1
    is_contradicted = any(length.value.count != days for length in _days_in(blank(text, named)))
    if is_contradicted or (shares_week and days > 7):
        return unclear
    return replace(unclear, value=Period(away.start, back.end))
