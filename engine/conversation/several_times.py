"""One job for two times: "Tuesday 10-11 and Thursday 2-3" asks for it twice."""

import re

from config.lazy import lazy_pattern
from engine.contracts.draft import Turn
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.times.clocks import read_clock_phrases
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.words import MONTH
from engine.orchestrator.inputs.base import ANYONE
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.values import Doubt

_AND = lazy_pattern(r",? ?(?:\band\b(?: on\b)?|&|\+|、|和|跟|以及|还有) ?|, ?")
_BETWEEN = lazy_pattern(r"\b(?:from|at|on)\b")
_PLACED = lazy_pattern(rf"\b(?:next|last|this|{MONTH})\b|月|[下上本这]个?(?:周|星期|礼拜)")
_FROM_TODAY = lazy_pattern(r"to(?:day|night|morrow)|tmrw?|yesterday|[今明后昨前][天晚早]")
_TIMES = ("period", "timespan", "datetime")
_MOST = 5


def may_list_times(text: str) -> bool:
    return bool(_AND.search(normalise(text))) and len(_listed(normalise(text))) > 1


def once_for_each_time(turn: Turn, reader: InputReader) -> list[str]:
    """The message once for each of its times, with the others left out. Only itself, unless each is then certain."""
    text = normalise(turn.text)
    names = [name for name, spec in reader.workflow.inputs.items() if spec.type in _TIMES]
    times = _listed(text) if len(names) == 1 else []
    if not 1 < len(times) <= _MOST or _is_certain(turn, reader, names[0]):
        return [turn.text]
    # Its capitals tell names apart, so they are kept where the positions allow.
    typed = turn.text if len(turn.text) == len(text) else text
    before, after = typed[: times[0].start], typed[times[-1].end :]
    texts = [before + typed[time.start : time.end] + after for time in times]
    are_certain = all(_is_certain(Turn(at=turn.at, text=one), reader, names[0]) for one in texts)
    return texts if are_certain else [turn.text]


def _listed(text: str) -> list[Span[None]]:
    """Its days, each with its hours, if nothing but "and" stands between them and each is complete."""
    spans = [*named_periods(text, ANYONE), *read_clock_phrases(text)]
    if not spans:
        return []
    start, end = min(span.start for span in spans), max(span.end for span in spans)
    if re.search(r"[^\W\d]", _BETWEEN.sub("", _AND.sub(" ", blank(text, spans, " ")[start:end]))):
        return []
    cuts = [start, *(at for found in _AND.finditer(text, start, end) for at in found.span()), end]
    times = [Span(first, last, None) for first, last in zip(cuts[::2], cuts[1::2], strict=True)]
    pieces = [text[time.start : time.end] for time in times]
    # In "Monday and Friday next week" one's week or month is the other's too.
    are_placed = {bool(_PLACED.search(piece)) for piece in pieces if not _FROM_TODAY.search(piece)}
    return times if len(are_placed) < 2 and all(named_periods(piece, ANYONE) for piece in pieces) else []


def _is_certain(turn: Turn, reader: InputReader, name: str) -> bool:
    found = reader.read([turn]).get(name, [])
    return len(found) == 1 and found[0] is not None and not isinstance(found[0], Doubt)
