"""A correction that goes on from the days already given: "push it back a week", 再多请一天, "until the 22nd"."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.nlp.durations import Length, read_lengths
from engine.nlp.fillers import says_something
from engine.nlp.periods import as_typed, read_periods
from engine.nlp.spans import Span, blank
from engine.nlp.tokens import clause_beside
from engine.nlp.when.calendar import DAY, Period, Speaker, Unclear, between, days_from, half_of, moved, unit_around
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.lengths import has_nothing_between, is_stated, with_length, working_days_in
from engine.nlp.when.mentions import FAILURES
from engine.nlp.when.returns import BARE_DAY
from engine.nlp.when.words import SMALL, TH, L, R

_COUNT = "(?=[0-9一二两三四五六七八九十半])"
_SPEND = "[请休待呆住]"
_WAYS = {
    "later": rf"{L}(?:push(?:ed)?(?! (?:\w+ ){{0,3}}forward)|postponed?|delay(?:ed)?|later"
    rf"|(?:moved?|put|shift)(?= (?:\w+ ){{0,3}}back)){R}"
    rf"|推迟|延[后迟期]|顺延|往后[推挪移延]?|[推挪]后|后[推移]|晚{_COUNT}",
    "earlier": rf"{L}(?:earlier|sooner|(?:bring|pull)(?= (?:\w+ ){{0,3}}forward)){R}"
    rf"|提[前早]|往前[推挪移提]?|早{_COUNT}",
    "longer": rf"{L}(?:extend|longer|more|extra|additional|add){R}|延长|再?[多加]{_SPEND}?{_COUNT}|再{_SPEND}{_COUNT}",
    "shorter": rf"{L}(?:short(?:er|en)|less|fewer){R}|缩短|少{_SPEND}?{_COUNT}",
}
# These are taken out with the days, since they would change how the new ones are read.
_STEERING = lazy_pattern(rf"{'|'.join(_WAYS.values())}|{L}(?:back|home|return(?:ing)?|from|starting){R}|[回返起]|开始")
CHANGE_WORDS = lazy_pattern(
    rf"{_STEERING.pattern}|{L}(?:forward|than|move|shift|come|coming|set off|whole thing){R}|{_SPEND}|整体|[只假走]"
)
_NIGHTS = lazy_pattern(r"(?<=[ -])night(?=s?\b)|(?<=[0-9一两三四五六七八九])晚")
_HOME = lazy_pattern(rf"{L}(?:(?:com|fly|head|gett?)(?:e|ing)? (?:back|home)|return\w*|end|finish){R}|[回返]|结束")
_OUT = lazy_pattern(
    rf"{L}(?:start\w*|from|go(?:ing)?|set off|depart\w*|(?<!my )(?<!the )leav(?:e|ing)(?= on| a| the| \w+day)){R}"
    r"|出发|[去走起]|开始"
)
_UNTIL = lazy_pattern(
    rf"{L}(?:(?:until|till?|through|thru)(?: to)?|up to"
    rf"|(?:extend|shorten)(?: \w+){{0,2}} to|end(?:ing|s)?(?: it)?(?: on)?) (?:the (?=[a-z]+day))?"
    r"|(?:延长?|缩短|一直|[请休待呆]假?|^|(?<=[, ])|改成)[到至]"
)
_BACK = lazy_pattern(rf"{L}(?:back|home|return\w*){R}(?! to)|[回返]|上班")
_MOVE_TO = lazy_pattern(
    rf"{L}(?:move|push|shift|postpone|reschedule)(?: \w+){{0,3}} to $|(?:[改挪换调移推]|推迟|延[后期]|提前)[到至]$"
)
_TOO = lazy_pattern(rf"{L}(?:add|also|too|as well|plus|^and){R}|也|加上|再加|还有")
_DROP = lazy_pattern(
    rf"{L}(?:drop|remove|without|except|skip|scrap|take out|(?:don['’]?t|no longer) need){R}"
    r"|不用?[请休去]了?|不[用要]了|去掉|删掉|除了"
)
_HALF = lazy_pattern(rf"{L}(?:(?P<first>morning|上午|早上)|afternoon|下午)")
_WEEK_AFTER = lazy_pattern(rf"{L}the (?:following week|week after(?! next)){R}|[再往]下一周")
_BARE_RANGE = lazy_pattern(rf"(?:the )?{SMALL} ?(?:[-~到至]|to) ?{SMALL}(?:{TH}|[号日])$")
_WHOLE_DAY = lazy_pattern(rf"{L}(?:all|whole|full) day{R}|[全整一]天")

Named = Span[Period | None]


@dataclass(frozen=True)
class Rewording:
    """Words that say the new days outright, and the stretches of the message that they stand in for."""

    words: str
    places: Sequence[Span[object]]


def reworded(text: str, old: Period, speaker: Speaker, is_idle: Callable[[str], bool]) -> Rewording | None:
    """None if normalised text can be read without the `old` days. `is_idle` tells words that say nothing else."""
    try:
        by_itself = _by_a_half(text, old, speaker, is_idle) or _by_a_week(text, old, speaker, is_idle)
        return by_itself or _by_a_length(text, old, speaker, is_idle) or _by_a_day(text, old, speaker)
    except FAILURES:
        return None


def is_only_a_change(text: str) -> bool:
    """As "push it back a week" is, which means nothing without an open request."""
    lengths = read_lengths(text)
    rest = blank(text, [*lengths, *_places(CHANGE_WORDS, text)], " ")
    return bool(lengths and _ways_in(text)) and not says_something(rest)


def _by_a_half(text: str, old: Period, speaker: Speaker, is_idle: Callable[[str], bool]) -> Rewording | None:
    """ "Just the morning" is not today's. Of several days, it may be the first's or the last's."""
    halves = list(_HALF.finditer(text))
    if len(halves) != 1 or not speaker.wants_period or named_periods(text, speaker):
        return None
    lengths = [length for length in read_lengths(text) if length.value == Length(Decimal("0.5"), "day")]
    places = [*_places(_HALF, text), *lengths, *_places(_STEERING, text)]
    if speaker.is_travelling or not is_idle(blank(text, places, " ")):
        return None
    days = dict.fromkeys([old.first_day, old.last_day])
    return Rewording(_either([half_of(days_from(day), second=not halves[0]["first"]) for day in days]), places)


def _by_a_week(text: str, old: Period, speaker: Speaker, is_idle: Callable[[str], bool]) -> Rewording | None:
    """After a Friday, "make it next week" is that week's Friday."""
    own = unit_around(old.first_day, "week")
    following = unit_around(old.first_day, "week", 1)
    weeks = [Named(*words.span(), following) for words in _WEEK_AFTER.finditer(text)] or named_periods(text, speaker)
    if len(weeks) != 1 or not (week := weeks[0].value) or week != unit_around(week.first_day, "week") or week == own:
        return None
    places = [*weeks, *_places(_STEERING, text)]
    if read_lengths(text) or re.search(rf"{L}(?:all|whole){R}|[全整]", text) or _TOO.search(text):
        return None
    shift = week.start - own.start
    new = Period(old.start + shift, old.end + shift)
    return Rewording(as_typed(new), places) if is_idle(blank(text, places, " ")) else None


def _by_a_length(text: str, old: Period, speaker: Speaker, is_idle: Callable[[str], bool]) -> Rewording | None:
    ways = _ways_in(text)
    if speaker.is_travelling and ways in (["longer"], ["shorter"]):
        text = _NIGHTS.sub(lambda night: "天" if night[0] == "晚" else "day  ", text)
    lengths = [span for span in read_lengths(text) if not is_stated(span, text)]
    if len(lengths) != 1 or len(ways) > 1 or not all(day.overlaps(lengths[0]) for day in named_periods(text, speaker)):
        return None
    (length,) = lengths
    before, after = clause_beside(text, length.start, length.end)
    words = _places(_STEERING, text)
    words = [word for word in words if length.start - len(before) <= word.start < length.end + len(after)]
    if not is_idle(blank(text, [length, *words], " ")[length.start - len(before) : length.end + len(after)]):
        return None
    if ways in (["later"], ["earlier"]):
        new = _moved(old, length.value, 1 if ways == ["later"] else -1, text, speaker)
    elif not speaker.wants_period:
        return None
    elif ways and not re.search("(?:to |[到至成为])$", before):
        new = [_stretched(old, length.value, ways[0], speaker)]
    else:
        new = [_lasting(old.first_day, length.value, speaker)]
    return Rewording(_either(new), [length, *words])


def _ways_in(text: str) -> list[str]:
    return [way for way, words in _WAYS.items() if re.search(words, text)]


def _stretched(old: Period, length: Length, way: str, speaker: Speaker) -> Period:
    last = _stepped(old.last_day, length, 1 if way == "longer" else -1, speaker)
    return between(old.start, old.end + (last - old.last_day))


def _moved(old: Period, length: Length, sign: int, text: str, speaker: Speaker) -> list[Period]:
    first, last = (_stepped(day, length, sign, speaker) for day in (old.first_day, old.last_day))
    start, end = old.start + (first - old.first_day), old.end + (last - old.last_day)
    if speaker.wants_period and _HOME.search(text):
        return [between(old.start, end)]
    # "Start a day later" does not say whether the end stays.
    may_keep_end = _OUT.search(text) and old.first_day != old.last_day and start < old.end
    return [between(start, end), *([between(start, old.end)] if may_keep_end else [])]


def _stepped(day: date, length: Length, sign: int, speaker: Speaker) -> date:
    """Where days off are counted, the day after a Friday is the Monday."""
    if not length.count or length.count % 1 or length.count > 366:
        raise Unclear
    unit, count = ("week", int(length.count) * 2) if length.unit == "fortnight" else (length.unit, int(length.count))
    if unit in ("week", "month"):
        return moved(day, unit, sign * count)
    if unit != "day":
        raise Unclear
    while count:
        day += sign * DAY
        count -= speaker.is_working_day is None or speaker.is_working_day(day)
    return day


def _lasting(first: date, length: Length, speaker: Speaker) -> Period:
    if not (period := with_length(Span(0, 0, days_from(first)), Span(0, 0, length), speaker).value):
        raise Unclear
    return period


def _by_a_day(text: str, old: Period, speaker: Speaker) -> Rewording | None:
    named = named_periods(text, speaker)
    if len(named) != 1 or not (plain := named[0].value):
        return None
    (day,) = named
    if speaker.wants_period and old.first_day < old.last_day and _DROP.search(text):
        return Rewording(_either(_without(day, text, old, speaker)), [day, *_places(_DROP, text)])
    if speaker.wants_period and (new := _with_new_end(day, text, old, speaker)):
        places = [day, *_places(_UNTIL, text), *_places(_STEERING, text)]
        ways, lengths = _ways_in(text), read_lengths(blank(text, named))
        if ways in (["longer"], ["shorter"]) and len(lengths) == 1:
            # "One more day, until the 22nd" says it twice. Both are offered if they differ.
            new = list(dict.fromkeys([*new, _stretched(old, lengths[0].value, ways[0], speaker)]))
            places += lengths
        return Rewording(_either(new), places)
    near = _near(day, text, old, speaker)
    is_one_day = speaker.wants_period and plain.first_day == plain.last_day and not read_lengths(blank(text, named))
    if is_one_day and (new := _with_new_day(near, text[: day.start], blank(text, named), old, speaker)):
        return Rewording(_either(new), [day, *_places(_STEERING, text)])
    if near != [plain] and _BARE_RANGE.match(text[day.start : day.end]):
        return Rewording(_either(near), [day])
    if near == [plain] or not (bare := BARE_DAY.match(text[day.start : day.end])):
        return None
    days = [days_from(period.first_day) for period in near]
    return Rewording(_either(days), [Span(day.start, day.start + bare.end(), None)])


def _without(day: Named, text: str, old: Period, speaker: Speaker) -> list[Period]:
    """What is left before that day and after it. Both are offered, if it lies in the middle."""
    if BARE_DAY.match(text[day.start : day.end]):
        day = named_periods(text, replace(speaker, today=old.first_day, looks="future"))[0]
    if not day.value or not old.start <= day.value.start < old.end:
        return [old]
    parts = [Period(old.start, day.value.start), Period(day.value.end, old.end)]
    return [part for part in parts if part.start < part.end] or [old]


def _with_new_end(day: Named, text: str, old: Period, speaker: Speaker) -> list[Period]:
    """Read as if the start had been said again."""
    first = old.first_day.isoformat() + " afternoon" * bool(old.start.hour)
    until = next((word for word in _UNTIL.finditer(text) if word.start() <= day.start <= word.end() < day.end), None)
    if until:
        again = f"{first} to {text[until.end() : day.end]}"
    elif _BACK.search(text) and not _MOVE_TO.search(text, 0, day.start):
        again = f"from {first}, {text}"
    else:
        return []
    found = read_periods(again, speaker)
    return [found[0].value] if len(found) == 1 and found[0].value else []


def _near(day: Named, text: str, old: Period, speaker: Speaker) -> list[Period]:
    """After "next Tuesday", a bare "Thursday" is of that week. If the coming one is nearer, it may be either."""
    assert day.value
    said = text[day.start : day.end]
    unit = "month" if re.match("(?:on )?(?:the )?[0-9一二三四五六七八九十]", said) else "week"
    since = unit_around(old.first_day, unit).first_day
    if not (BARE_DAY.match(said) or _BARE_RANGE.match(said)) or since <= speaker.today:
        return [day.value]
    again = named_periods(text, replace(speaker, today=since, looks="future"))[0].value
    if not again or again == day.value:
        return [day.value]
    return [again] if abs(again.start - old.start) < abs(day.value.start - old.start) else [day.value, again]


def _with_new_day(near: list[Period], before: str, rest: str, old: Period, speaker: Speaker) -> list[Period]:
    """Empty if the day simply takes the place of the old ones."""
    if _TOO.search(rest):
        pairs = [sorted([old, day], key=lambda period: period.start) for day in near]
        touching = [(one, two) for one, two in pairs if has_nothing_between(one, two, speaker)]
        return [Period(one.start, max(one.end, two.end)) for one, two in touching] or [old, *near]
    day = near[0]
    if len(near) > 1 or day.end - day.start != DAY or _WHOLE_DAY.search(rest):
        return []
    shift = day.first_day - old.first_day
    if old.first_day == old.last_day:
        is_half = old.end - old.start < DAY
        return [Period(old.start + shift, old.end + shift)] if is_half and shift else []
    if _OUT.search(rest) and day.first_day < old.last_day:
        return [Period(day.start, old.end)]
    if _OUT.search(rest) or _MOVE_TO.search(before):
        return [_lasting(day.first_day, Length(Decimal(working_days_in(old, speaker)), "day"), speaker)]
    return []


def _places(words: re.Pattern[str], text: str) -> list[Span[object]]:
    return [Span(*word.span(), None) for word in words.finditer(text)]


def _either(periods: Sequence[Period]) -> str:
    return " or ".join(map(as_typed, periods))
