"""What one message says about a time: its day, its start, its end and its length, any of which may be missing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Literal

from config.lazy import lazy_pattern
from engine.nlp.durations import read_durations
from engine.nlp.rooms import read_rooms
from engine.nlp.spans import Span, blank
from engine.nlp.times.clocks import TO, Clock, read_clocks
from engine.nlp.times.day_parts import NIGHT, implied_part, read_parts
from engine.nlp.times.short_forms import in_full
from engine.nlp.times.zones import Zones, read_zones
from engine.nlp.when.calendar import DAY, Period, Speaker
from engine.nlp.when.grammar import CLOCK, named_periods
from engine.nlp.when.leftovers import may_name_a_day
from engine.nlp.when.lengths import is_stated
from engine.nlp.when.returns import BARE_DAY
from engine.nlp.when.tense import Direction, nearer, tense_of
from engine.nlp.when.words import L, R

# What a clock that stands alone is. "Left at six" may be either end, and a plain one is whichever is wanted.
Role = Literal["start", "end", "either", "plain"]

_TAKEN = "\1"
_MONTH = 28 * DAY
_ISO = lazy_pattern(
    r"(?<=[0-9]{4}-[0-9]{2}-[0-9]{2})(?:t|(?= [0-9]{2}:[0-9]{2}:[0-9]{2}) )(?P<clock>[0-9]{2}:[0-9]{2})"
    r"(?::[0-9]{2}(?:\.[0-9]+)?)?(?P<zone>z|[-+][0-9]{2}(?::?[0-9]{2})?(?![0-9:]))?"
)
_NEXT_DAY = lazy_pattern(rf"次日|翌日|第二天|隔天|{L}(?:the )?(?:next|following) (?:day|(?=morning))|\(\+1\)")
_TO = lazy_pattern(TO)
_OPEN_ENDED = lazy_pattern(rf"{L}(?:un?til|till?|since|before|after(?= {CLOCK})){R}")
_ENDS_BEFORE = lazy_pattern(
    rf"(?:{L}(?:un?til|till?|through|before|by|(?:end|finish|back|done|return)\w*(?: time)?(?: (?:is|at|to))?:?"
    r"|(?:(?:log|clock|sign|knock)\w* off|wrap\w* up|stop\w*|finish\w*)(?: at| around| about)*"
    r"|(?:extend|work|stay)\w*(?: it)? to)|(?<![改挪换调迟前移])[到至]|结束(?:时间)?(?:改[成为到]|[是为:])?)$"
)
_ENDS_AFTER = lazy_pattern(
    r"才?(?:结束|为止|[以之]?前(?!往)|回来|回公司|(?:[归交退]还|还(?![是有要没在得需能可]))|退房)"
)
_STOPS_AFTER = lazy_pattern(r"(?:左右)?(?:收工|完事|[干做搞弄开]完|散会)|finish\b(?! (?:at|by))")
_WHEN_DONE = lazy_pattern(
    r"(?:by the time|before|when) (?:i|we)(?:['’]m|['’]re| am| are| can)? (?:done|finish\w*|leave|get (?:out|away))"
    r"|才?能[干做搞弄]?(?:完|走|结束)"
)
_STARTS_BEFORE = lazy_pattern(
    rf"(?:{L}(?:from|since|after|(?:start|begin|began)\w*(?: time)?(?: (?:is|at|to))?:?)"
    r"|从|开始(?:时间)?(?:改[成为到]|[是为:])?)$"
)
_STARTS_AFTER = lazy_pattern(r"开始|起|开工|(?:下班)?[以之]?后|onwards?|start\b(?! (?:at|from))")
_EITHER_BEFORE = lazy_pattern(rf"{L}(?:left|leav\w+|in|out|home|arriv\w+)(?: (?:the )?(?:office|work))? (?:at|around)$")
_EITHER_AFTER = lazy_pattern(r"[才再就]?(?:走|离开|下班|到|来)")
# What a length does to the start and to the end. "Forward" and "back" alone go either way.
_MOVES = {
    rf"推迟|延[后迟]|往后|晚(?=[0-9一两半])|{L}(?:later|postpone|delay|push(?! \w+ forward)){R}": (1, 1),
    rf"提前|往前|早(?=[0-9一两半])|{L}(?:earlier|bring){R}": (-1, -1),
    rf"延长(?![到至])|再加|多(?=[0-9一两半开加])|{L}(?:longer|extend(?!(?: it)? to)|another|more|extra){R}": (0, 1),
    rf"缩短(?![到至为])|少(?=[0-9一两半])|{L}(?:shorter|less|shorten(?!(?: it)? to)){R}": (0, -1),
    rf"{L}(?:forward|move|shift){R}": (0, 0),
}
_CHANGES = lazy_pattern(
    rf"{L}(?:move|push|shift|reschedule|postpone|extend|shorten){R}"
    r"|推迟|延[后长迟]|提前|缩短|[挪换调]到"
)
_NOW = lazy_pattern(
    rf"{L}(?P<sure>(?:right|just|from|starting) )?now{R}|现在(?P<opens>开始|起)?|马上|刚[刚才]"
    r"|(?<=the )next(?= \w+ (?:hour|min))"
)
_SHORTLY = lazy_pattern(r"(?:[待等过]一?会儿?|一会儿?|等一?下|稍后)[的,]? ?(?:[上中下]午|晚上)?$")
_FROM_NOW = lazy_pattern(
    rf"{L}in (?P<ahead>[\w. ]{{1,16}}?(?:minutes?|mins?|hours?|hrs?)){R}"
    r"|(?P<away>(?:half an|an?|[0-9.]+|[a-z]+) (?:minutes?|mins?|hours?|hrs?)"
    r"|[0-9一二两三四五六七八九十半个]+(?:分钟|小时))"
    rf"(?:(?P<ago> ago|[以之]?前)|[以之]?后| from now)"
)


@dataclass(frozen=True)
class Times:
    # The days that may be meant, and whether they are the start's or the end's.
    days: tuple[date, ...] = ()
    day_of: Role = "start"
    start: Clock | None = None
    end: Clock | None = None
    # What `start` is, if it was the only clock.
    role: Role = "start"
    length: timedelta | None = None
    # How many days after the start's day the end's is, if both were named.
    nights: int | None = None
    # True if the days and the hours were two ranges, as in "Monday to Friday, 9 to 5".
    may_be_daily: bool = False
    # A start such as "now" or "in ten minutes".
    from_now: timedelta | None = None
    # How far a correction such as "an hour later" moves the start and the end.
    moves: tuple[timedelta, timedelta] | None = None
    # A part of the day that belongs to no one clock.
    part: range | None = None
    # The start's and the end's.
    zones: tuple[Zones, Zones] = ((None,), (None,))
    # The start before a correction, in minutes.
    near: int | None = None
    tense: Direction | None = None
    # Whether something was said of the day, or of the hours, that could not be read.
    has_unclear_day: bool = False
    has_unclear_hours: bool = False
    # Whether it has words that the grammar does not read and that may be about a day, such as "wendsday" or 节后.
    may_name_a_day: bool = field(default=False, compare=False)
    is_a_change: bool = field(default=False, compare=False)
    said_at: datetime | None = field(default=None, compare=False)

    @property
    def has_hours(self) -> bool:
        return (
            bool(self.start or self.end or self.length or self.moves or self.has_unclear_hours)
            or self.from_now is not None
        )


def read_times(
    text: str, speakers: Sequence[Speaker], usually: Direction | None, *, expected: bool, is_span: bool
) -> list[Times]:
    """The candidates in normalised text.

    With two speakers, one looks back and one ahead, and the tense chooses, or else `usually`.
    Where a time is `expected`, a figure that
    stands alone is one. Two clocks make one candidate if it `is_span`, and otherwise two.
    """
    text = in_full(_ISO.sub(_in_words, text), is_span=is_span)
    text = blank(text, read_rooms(text), _TAKEN)
    clocks: Sequence[Span[Clock]] = read_clocks(text, expected=expected)
    zones = read_zones(text, clocks)
    clocks = _without_strays([span for span in clocks if not any(span.overlaps(zone) for zone in zones)])
    next_day = [Span(*word.span(), None) for word in _NEXT_DAY.finditer(text)] if len(clocks) == 2 else []
    rest = blank(blank(text, clocks, CLOCK), [*zones, *next_day], _TAKEN)
    from_now, rest = _from_now(rest, clocks, expected=expected, is_span=is_span)
    rest = _without_connectors(rest, clocks)
    tense = tense_of(text, [*named_periods(rest, speakers[0]), *clocks])
    meant = [speaker for speaker in speakers if speaker.looks == (tense or usually)] or nearer(rest, speakers)
    named = [_days_in(rest, speaker) for speaker in meant]
    parts = read_parts(rest)
    times = Times(
        from_now=from_now,
        part=_loose_part(parts, clocks) or (implied_part(text) if clocks else None),
        zones=_zones(zones, clocks),
        tense=tense,
        may_name_a_day=not named[0] and may_name_a_day(rest),
        is_a_change=bool(_CHANGES.search(text)),
    )
    times = _with_days(times, named, clocks, text, speakers[0])
    if is_span and times.has_unclear_day and (ranges := _ranges_of_days(named, text)):
        firsts, nights = tuple(period.first_day for period in ranges), (ranges[0].last_day - ranges[0].first_day).days
        times = replace(times, days=firsts, nights=nights, may_be_daily=True, has_unclear_day=False)
    if not named[0] and any(_SHORTLY.search(text, 0, clock.start) for clock in clocks):
        times = replace(times, days=(speakers[0].today,))
    if next_day:
        times = replace(times, nights=1)
    # What is left says how the clocks belong together.
    words = blank(text, [*named[0], *parts, *zones, *next_day], " ")
    if is_span:
        candidates = [_with_length(_with_clocks(times, clocks, words), blank(rest, named[0]))]
    else:
        candidates = [replace(times, start=clock.value) for clock in clocks] or [times]
    is_said = named[0] or parts or candidates[0].has_hours or zones
    return candidates if is_said else []


def _in_words(stamp: re.Match[str]) -> str:
    zone = {None: "", "z": " utc"}.get(stamp["zone"], f" utc{stamp['zone']}")
    return f" {stamp['clock']}{zone}"


def _without_strays(clocks: Sequence[Span[Clock]]) -> list[Span[Clock]]:
    """Beside a plain range, "4-6" is about something else."""
    sure = [span for span in clocks if not span.value.is_doubtful]
    return sure if len(sure) > 1 else list(clocks)


def _from_now(
    text: str, clocks: Sequence[Span[Clock]], *, expected: bool, is_span: bool
) -> tuple[timedelta | None, str]:
    """With the text that is left. A "now" that only means "at present" is passed over."""
    if not clocks and (match := _FROM_NOW.search(text)):
        lengths = read_durations(match["ahead"] or match["away"])
        if lengths and (length := lengths[0].value):
            return -length if match["ago"] else length, blank(text, [Span(*match.span(), None)], _TAKEN)
    if not (now := _NOW.search(text)):
        return None, text
    if clocks:
        is_start = is_span and len(clocks) == 1 and bool(_TO.fullmatch(text[now.end() : clocks[0].start].strip()))
    else:
        is_start = bool(expected or now["sure"] or now["opens"] or not is_span or read_durations(text))
    return (timedelta(0), blank(text, [Span(*now.span(), None)], _TAKEN)) if is_start else (None, text)


def _without_connectors(text: str, clocks: Sequence[Span[Clock]]) -> str:
    """In "until tomorrow 2am" the word belongs to the clock, and makes no range of days."""
    if not clocks:
        return text
    words = [*_OPEN_ENDED.finditer(text), *_TO.finditer(text, clocks[0].end, clocks[-1].start)]
    is_in_a_date = re.compile(r"(?<=[0-9a-z])-[0-9a-z]").match
    return blank(text, [Span(*word.span(), None) for word in words if not is_in_a_date(text, word.start())], _TAKEN)


def _loose_part(parts: Sequence[Span[range]], clocks: Sequence[Span[Clock]]) -> range | None:
    """Of those before the last clock, or else after it, the first: 今晚 in 今晚加班到凌晨1点."""
    if len(clocks) == 2 and clocks[1].value.has_part:
        # The end's own part says nothing of the start, but for a night that holds both.
        parts = [
            part
            for part in parts
            if part.start < clocks[0].end or (part.start > clocks[1].start and part.value == NIGHT)
        ]
    return parts[0].value if parts else None


def _zones(zones: Sequence[Span[Zones]], clocks: Sequence[Span[Clock]]) -> tuple[Zones, Zones]:
    meant = {zone.value for zone in zones} or {(None,)}
    if len(zones) == len(clocks) == 2 and zones[0].start < clocks[1].start and clocks[0].start < zones[1].start:
        return zones[0].value, zones[1].value
    only = meant.pop() if len(meant) == 1 else ()
    return only, only


def _days_in(text: str, speaker: Speaker) -> list[Span[Period | None]]:
    """In "Q1 planning tomorrow at 3", the quarter only says what it is about."""
    named = named_periods(text, speaker)
    return [span for span in named if not (span.value and span.value.end - span.value.start >= _MONTH)] or named


def _with_days(
    times: Times,
    named: Sequence[Sequence[Span[Period | None]]],
    clocks: Sequence[Span[Clock]],
    text: str,
    speaker: Speaker,
) -> Times:
    """`named` has the periods as each speaker would mean them."""
    if not named[0]:
        return times
    firsts = [spans[0].value for spans in named if spans]
    days = tuple(sorted({period.first_day for period in firsts if period and period.first_day == period.last_day}))
    first, *others = named[0]
    connector = _connector(blank(text, named[0]), clocks)
    if not days:
        return replace(times, has_unclear_day=True)
    if not others:
        return replace(times, days=days, day_of=_day_of(first, connector, clocks, times, speaker.today))
    is_beside_end = clocks and re.fullmatch(",? ?(?:on )?", text[clocks[-1].end : others[0].start])
    is_of_end = connector is not None and first.start < connector < others[0].start and is_beside_end
    if len(others) == 1 and is_of_end and first.value:
        last = _day_after(others[0], first.value.first_day, text, speaker)
        if last and last >= first.value.first_day:
            return replace(times, days=days, nights=(last - first.value.first_day).days)
    if all(
        span.value and span.value.first_day == span.value.last_day and span.value.first_day in days for span in others
    ):
        return replace(times, days=days)
    return replace(times, has_unclear_day=True)


def _ranges_of_days(named: Sequence[Sequence[Span[Period | None]]], text: str) -> list[Period]:
    """What "Monday to Friday" may mean, if no other day is named."""
    ranges = [spans[0] for spans in named if len(spans) == 1 and _TO.search(text, spans[0].start, spans[0].end)]
    periods = [span.value for span in ranges if span.value and span.value.first_day < span.value.last_day]
    return list(dict.fromkeys(periods)) if len({period.end - period.start for period in periods}) == 1 else []


def _connector(text: str, clocks: Sequence[Span[Clock]]) -> int | None:
    """Where the words about the start of a range give way to those about its end."""
    if len(clocks) != 2:
        return None
    word = _TO.search(text, clocks[0].end, clocks[1].start) or re.compile(",").search(
        text, clocks[0].end, clocks[1].start
    )
    return word.start() if word else None


def _day_of(
    day: Span[Period | None], connector: int | None, clocks: Sequence[Span[Clock]], times: Times, today: date
) -> Role:
    """ "10pm to 2am on Friday" starts on Friday, while "10pm to 2am tomorrow" may start tonight."""
    if connector is None or day.start < connector:
        return "start"
    if day.start < clocks[1].start:
        return "end"
    is_near = day.value and day.value.first_day in (today, today + DAY)
    return "either" if is_near and times.part != NIGHT else "start"


def _day_after(day: Span[Period | None], first: date, text: str, speaker: Speaker) -> date | None:
    """A bare "Tuesday" or 1号 is the first one from the start, and not from today."""
    period, said = day.value, text[day.start : day.end]
    if BARE_DAY.match(said) and (again := named_periods(f"on {said}", replace(speaker, today=first, looks="future"))):
        period = again[0].value
    return period.first_day if period and period.first_day == period.last_day else None


def _with_clocks(times: Times, clocks: Sequence[Span[Clock]], words: str) -> Times:
    roles = [_role(clock, words) for clock in clocks]
    match clocks:
        case []:
            return times
        case [only] if roles == ["end"] or times.from_now is not None:
            return replace(times, end=only.value)
        case [only]:
            return replace(times, start=only.value, role=roles[0])
        case [first, last] if roles == ["end", "start"]:
            return replace(times, start=last.value, end=first.value)
        case [first, last]:
            gap = re.sub(r"\b(?:on|at|in|the|about|around)\b|左右|[的,()]", "", words[first.end : last.start]).strip()
            is_between = gap == "and" and "between" in words[: first.start]
            if _TO.fullmatch(gap) or is_between or (roles[0] != "end" and roles[1] in ("end", "either")):
                return replace(times, start=first.value, end=last.value)
    return replace(times, has_unclear_hours=True)


def _role(clock: Span[Clock], words: str) -> Role:
    before, after = words[: clock.start].rstrip()[-40:], words[clock.end :].lstrip()
    if _STARTS_AFTER.match(after) or _STARTS_BEFORE.search(before):
        return "start"
    if _ENDS_AFTER.match(after) or _STOPS_AFTER.match(after) or _ENDS_BEFORE.search(before):
        return "end"
    if _WHEN_DONE.match(after):
        return "end"
    return "either" if _EITHER_AFTER.match(after) or _EITHER_BEFORE.search(before) else "plain"


def _with_length(times: Times, text: str) -> Times:
    if not (times.start or times.end or times.days) and times.from_now is None and (moves := _moves(text)):
        return replace(times, moves=moves, is_a_change=True)
    lengths = [span for span in read_durations(text) if (span.value and span.value < DAY) or not is_stated(span, text)]
    if not lengths:
        return times
    length = lengths[0].value
    if len({span.value for span in lengths}) > 1 or not length or length % timedelta(minutes=1):
        return replace(times, has_unclear_hours=True)
    # A day's work is not 24 hours.
    is_in_days = re.search("day|week|[天周]|星期", text[lengths[0].start : lengths[0].end])
    if is_in_days and length == DAY and times.start and times.end:
        return times
    return replace(times, has_unclear_hours=True) if is_in_days else replace(times, length=length)


def _moves(text: str) -> tuple[timedelta, timedelta] | None:
    for words, (start, end) in _MOVES.items():
        if re.search(words, text):
            lengths = read_durations(" ".join(re.sub(words, " ", text).split()))
            length = lengths[0].value if len(lengths) == 1 else None
            return (start * length, end * length) if length and length < DAY else None
    return None
