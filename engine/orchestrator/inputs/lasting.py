"""An end date that is given as a length of time after the start: 一年, "for 12 months"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from config.lazy import lazy_pattern
from engine.i18n import _
from engine.nlp.durations import Length, read_lengths
from engine.nlp.fillers import says_something
from engine.nlp.prices import read_figures
from engine.nlp.spans import Span, blank
from engine.nlp.tokens import words_beside
from engine.nlp.when.calendar import moved
from engine.orchestrator.inputs.base import UNCLEAR, InputType
from engine.orchestrator.inputs.values import Doubt, Utterance

_WHICH_END = _("That depends on whether the first day counts.")
_SIZES = {"year": ("month", 12), "month": ("month", 1), "fortnight": ("day", 14), "week": ("day", 7), "day": ("day", 1)}
_MOST = {"month": 1200, "day": 36_500}
_OF_A_TERM = "term duration length lasting lasts runs period 有效期 期限 为期 期 共 起 生效 签 借 租 换成".split()  # noqa: SIM905
# "In 3 months" and "starting a week from Monday" name a day, and "£50 a month" is a rate.
_NO_TERM_BEFORE = lazy_pattern(r"(?:\b(?:in|within|after|every|per|next|last|starts?|starting|begins?|from|on) |每)$")
_NO_TERM_AFTER = lazy_pattern(r"[以之]?[前后内]| (?:ago|later|after|before|from now)\b")


@dataclass(frozen=True)
class Lasting:
    """A candidate for an end date."""

    lengths: tuple[Length, ...]

    def end_after(self, start: date | None) -> date | Doubt:
        """A year from 1 February ends on 31 January. People count days in both ways, so those are asked about."""
        counts = {"month": 0, "day": 0}
        for length in self.lengths:
            unit, size = _SIZES.get(length.unit, ("day", 0))
            count = (length.count or 0) * size
            if not 0 < count <= _MOST[unit] or count % 1:
                return Doubt(UNCLEAR)
            counts[unit] += int(count)
        if start is None:
            return Doubt(UNCLEAR)
        after = moved(start, "month", counts["month"])
        # A month from 31 January ends with February.
        last = after + timedelta(days=counts["day"] - (after.day == start.day))
        return Doubt(_WHICH_END, [last, last + timedelta(days=1)]) if counts["day"] else last


def start_and_end(inputs: Mapping[str, InputType]) -> Sequence[InputType]:
    """The two dates of a workflow, in its order, unless a length of time could be another input's."""
    given = [kind for kind in inputs.values() if not kind.spec.computed]
    dates = [kind for kind in given if kind.is_dated]
    is_a_pair = len(dates) == 2 and all(kind.widget == "date" for kind in dates)
    return dates if is_a_pair and not any(kind.length_rank for kind in given) else ()


def terms_in(said: Utterance, end: InputType) -> list[Span[Length]]:
    """The lengths that say how long it lasts, unlike those of "30 days' notice" and 质保一年."""
    text, division = said.text, said.division
    lengths = [span for span in read_lengths(text) if span.value.unit in _SIZES]
    if not lengths:
        return []
    walls: list[Span[Any]] = [*lengths, *(span for kind in end.siblings.values() for span in kind.spans_in(said))]
    walls += [mark.whole for mark in end.reader.marks(said) if mark.is_new]
    walls += [Span(span.end, day.end, None) for span in lengths for day in division.dates if day.holds(span)]
    figures = read_figures(blank(text, [*lengths, *division.dates]))
    known = [*_OF_A_TERM, *end.vocabulary, *end.labels]

    def is_a_term(span: Span[Length]) -> bool:
        if _NO_TERM_BEFORE.search(text, 0, span.start) or _NO_TERM_AFTER.match(text, span.end):
            return False
        if span.value.count == 1 and any(0 <= span.start - figure.end <= 1 for figure in figures):
            return False
        if any(day.holds(span) for day in division.dates) and not _is_said_to_last(span, text):
            return False
        return not says_something(" ".join(words_beside(text, span, walls)), known)

    return list(filter(is_a_term, lengths))


def _is_said_to_last(span: Span[Length], text: str) -> bool:
    """ "A week from Monday" is a day, unless "for" stands before it. "12 months from 1 March" is a term."""
    is_an_offset = text.startswith(" from ", span.end) and _SIZES[span.value.unit][0] == "day"
    return not is_an_offset or bool(re.search(r"\bfor $", text[: span.start]))
