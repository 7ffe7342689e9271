"""One job for two times: "Tuesday 10-11 and Thursday 2-3" asks for it twice."""

import re
from datetime import date

from config.lazy import lazy_pattern
from engine.contracts.draft import Turn
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.times.clocks import read_clock_phrases
from engine.nlp.when.calendar import Speaker
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.words import MONTH, SMALL, WEEK, WHICH, ZH_WHICH
from engine.orchestrator.inputs.base import ANYONE
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.values import Doubt, Unusable

_AND = lazy_pattern(r",? ?(?:\band\b(?: on\b)?|&|\+|、|和|跟|以及|还有) ?|, ?")
_BETWEEN = lazy_pattern(r"\b(?:from|at|on|the|another|one|more|day|also|again|then)\b")
# A week or a month that is said once, before the first day or after the last, holds the others too.
_BEFORE = lazy_pattern(rf"{WHICH}(?:week,? )?|{MONTH} |(?:{SMALL}|{ZH_WHICH}个?)月|{ZH_WHICH}?个?{WEEK}")
_AFTER = lazy_pattern(rf" (?:of )?(?:{WHICH}(?:week|month)|{MONTH})\b")
_PLACED = lazy_pattern(
    rf"{WHICH}|{MONTH}|月|{ZH_WHICH}个?{WEEK}|to(?:day|night|morrow)|tmr|yesterday|[今明后昨前][天晚早]"
)
_HALF = lazy_pattern(r"morning|afternoon|half|\b[ap]m\b|[上下]午|早上|半天")
_MOST = 5


def may_list_times(text: str) -> bool:
    return bool(_AND.search(normalise(text))) and len(_listed(normalise(text))) > 1


def once_for_each_time(turn: Turn, reader: InputReader) -> list[str]:
    """The message once for each of its times, with the others left out. Only itself, unless each is then certain."""
    text = normalise(turn.text)
    # A list has a row for each day instead.
    names = [name for name, kind in reader.inputs.items() if kind.is_dated or kind.columns]
    times = _listed(text) if len(names) == 1 and reader.inputs[names[0]].is_dated else []
    if not 1 < len(times) <= _MOST or is_certain(turn, reader, names[0]):
        return [turn.text]
    said = [text[time.start : time.end] for time in times]
    # In "Wednesday and Friday afternoon" the half may be meant of both.
    if _HALF.search(said[-1]) and not (_HALF.search(said[0]) or read_clock_phrases(said[0])):
        return [turn.text]
    whole = _each_placed(said)
    if whole != said and not _are_in_order(whole, reader.setting.today(turn.at)):
        return [turn.text]
    # Its capitals tell names apart, so they are kept where the positions allow.
    typed = turn.text if len(turn.text) == len(text) else text
    texts = [typed[: times[0].start] + time + typed[times[-1].end :] for time in whole]
    are_certain = all(is_certain(Turn(at=turn.at, text=one), reader, names[0]) for one in texts)
    return texts if are_certain else [turn.text]


def _listed(text: str) -> list[Span[None]]:
    """Its days, each with its own hours, if nothing but "and" stands between them."""
    days, clocks = named_periods(text, ANYONE), read_clock_phrases(text)
    if not days:
        return []
    spans = [*days, *clocks]
    start, end = min(span.start for span in spans), max(span.end for span in spans)
    if re.search(r"[^\W\d]", _BETWEEN.sub("", _AND.sub(" ", blank(text, spans, " ")[start:end]))):
        return []
    # Hours that are said once, before or after all the days, are each day's.
    if len(clocks) == 1 and clocks[0].end == end:
        end = min(clocks[0].start, max(day.end for day in days))
    elif len(clocks) == 1 and clocks[0].start == start:
        start = days[0].start
    cuts = [start, *(at for found in _AND.finditer(text, start, end) for at in found.span()), end]
    return [Span(first, last, None) for first, last in zip(cuts[::2], cuts[1::2], strict=True)]


def _each_placed(times: list[str]) -> list[str]:
    """ "Wed and Fri next week" as "Wed next week" and "Fri next week", and 下周一、三 as 下周一 and 下周三."""
    if before := _BEFORE.match(times[0]):
        return [one if _PLACED.search(one) else before[0] + re.sub(f"^{WEEK}|^the ", "", one) for one in times]
    if after := _AFTER.search(times[-1]):
        return [one if _PLACED.search(one) else re.sub(r"^(?:the )?\S+", rf"\g<0>{after[0]}", one) for one in times]
    return times


def _are_in_order(times: list[str], today: date) -> bool:
    """If not, the week was not meant of all: "Friday and Monday next week"."""
    speaker = Speaker(today, "future", day_first=True)
    days = [span.value.start for time in times for span in named_periods(time, speaker)[:1] if span.value]
    return len(days) == len(times) and days == sorted(set(days))


def is_certain(turn: Turn, reader: InputReader, name: str) -> bool:
    found, kind = reader.read([turn]).get(name, []), reader.inputs[name]
    if len(found) != 1 or isinstance(found[0], Doubt) or kind.doubt_about(found[0]):
        return False
    try:
        kind.accept(found[0], reader.setting.today(turn.at))
    except Unusable:
        return False
    return True
