"""`type: timespan`: from one instant to another."""

from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from pydantic import Field

from config.text import Text
from engine.i18n import _
from engine.i18n.formats import show_duration, show_offset
from engine.nlp.durations import read_durations
from engine.nlp.spans import Span, blank
from engine.nlp.times.reading import Times
from engine.nlp.times.resolving import Stretch
from engine.orchestrator.inputs.types.timed import HOUR_OF_DAY, TIMED_PARTS, Timed, hour_of
from engine.orchestrator.inputs.values import Doubt, Given, Reading, Testable, Unusable, Utterance
from ontology.rules import NUMBER_TESTS

# Longer than this, "4pm to 3pm" is more likely a slip than meant to end on the next day.
_LONGEST_NIGHT = timedelta(hours=16)
_NO_HOURS = _("I still need the start and the end.")
_NO_START = _("I still need the time when it starts.")
_NO_END = _("I still need the time when it ends, or how long it lasts.")
_START_OR_END = _("That time could be the start or the end.")
_ENDS_NEXT_DAY = _("That would end on the next day.")
_IN_ONE_STRETCH = _("I can take that only as one stretch, with the nights in between.")
_TOO_LONG = _("That is more than {limit} days.")
_RANGE = _("{first} to {last}")
_WITH_LENGTH = _("{span} ({length}, {zone})")


class TimespanInput(Timed, name="timespan"):
    class Spec(Timed.Spec):
        max_days: int = Field(default=31, ge=1, le=3660)

    spec: Spec
    widget = "timespan"
    is_span = True
    length_rank = 1
    parts = ("start", "end", "hours")
    derived_parts = ("hours",)
    needs_part = True
    size = ".hours"

    def spans_in(self, said: Utterance) -> Sequence[Span[Any]]:
        spans = super().spans_in(said)
        return [*spans, *read_durations(blank(said.text, spans))]

    def lacking(self, times: Times) -> Doubt | None:
        if not (times.start or times.end):
            return Doubt(_NO_START if times.length else _NO_HOURS)
        if (times.start and times.end) or times.length:
            return None
        return Doubt(_NO_END if times.start else _NO_START)

    def doubt_about(self, candidate: Any) -> Doubt | None:
        doubt = super().doubt_about(candidate)
        if not (isinstance(candidate, Times) and candidate.days):
            return doubt
        if doubt:
            is_either_end = doubt.offers and len({hours.start is None for hours in self.hours_of(candidate)}) > 1
            return Doubt(_START_OR_END, doubt.offers) if is_either_end else doubt
        (stretch,) = self.stretches(candidate)
        if candidate.may_be_daily:
            return Doubt(_IN_ONE_STRETCH, [stretch])
        is_unsaid = candidate.nights is None and not candidate.length and stretch.start.date() != stretch.end.date()
        return Doubt(_ENDS_NEXT_DAY, [stretch]) if is_unsaid and stretch.end - stretch.start > _LONGEST_NIGHT else None

    def accept(self, candidate: Times | Stretch, today: date) -> Reading:
        stretch = self.stretch_of(candidate, today)
        start, end = stretch.start, stretch.end
        if end - start > timedelta(days=self.spec.max_days):
            raise Unusable(_TOO_LONG.format(limit=self.spec.max_days))
        hours = Decimal((end - start) // timedelta(minutes=1)) / 60
        shown = _WITH_LENGTH.format(span=self.show(stretch), length=show_duration(end - start), zone=show_offset(start))
        # Counted on from the start's day, so that a rule about late hours also holds after midnight.
        end_hour = hour_of(end) + 24 * (end.date() - start.date()).days
        facts = {"": hours, "hours": hours, "start_hour": hour_of(start), "end_hour": end_hour}
        value = {"start": start, "end": end, "hours": round(hours, 2) if hours % Decimal("0.01") else hours}
        return Reading(value, shown, self.as_typed(stretch), facts | self.day_facts(start, today))

    def show(self, stretch: Stretch) -> Text:
        first = self.show_moment(stretch.start)
        if stretch.start.date() == stretch.end.date():
            return Text.same("–").join([first, Text.same(self.show_clock(stretch.end))])
        return _RANGE.format(first=first, last=self.show_moment(stretch.end))

    def as_typed(self, stretch: Stretch) -> str:
        with_offset = self.needs_offset(stretch.start, stretch.end)
        return " to ".join(self.type_moment(edge, with_offset=with_offset) for edge in (stretch.start, stretch.end))

    @classmethod
    def from_data(cls, value: Any) -> Given | None:
        """Without an offset, they are on the clock of the person's office."""
        match value:
            case {"start": str(first), "end": str(last), **rest} if not rest and min(len(first), len(last)) > 10:
                start, end = datetime.fromisoformat(first), datetime.fromisoformat(last)
                if bool(start.tzinfo) == bool(end.tzinfo) and start < end and not (start.second or end.second):
                    words = f"{start.isoformat()} to {end.isoformat()}"
                    return Given(words, {"start": start, "end": end} if start.tzinfo else None)
        return None

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        length = Testable(NUMBER_TESTS)
        return {"": length, "hours": length, "start_hour": HOUR_OF_DAY, "end_hour": length, **TIMED_PARTS}

    @classmethod
    def unit(cls, base_currency: str) -> Text:
        return _(" hours")
