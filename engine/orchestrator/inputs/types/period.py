"""`type: period`: a stretch of whole and half days."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field

from config.calendars import DAY
from config.text import Text
from engine.contracts.draft import Turn
from engine.i18n import _
from engine.nlp.dates import Speaker
from engine.nlp.durations import read_durations
from engine.nlp.periods import Period, as_typed, read_periods, show_period
from engine.nlp.spans import Span, blank, normalise, normalise_known
from engine.nlp.times.clocks import read_clock_phrases
from engine.nlp.when.asides import reasons, topics
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.journeys import journey_words
from engine.nlp.when.lengths import is_stated
from engine.orchestrator.inputs.types.date import DAY_PARTS, Dated, day_facts, is_iso_day
from engine.orchestrator.inputs.types.duration import check_length
from engine.orchestrator.inputs.values import Doubt, Given, Heard, Reading, Testable, Utterance
from ontology.rules import NUMBER_TESTS

_HALF_DAY = DAY / 2
_THAT_DAY_ALONE = re.compile(r"\b(?:just|only|to|until)\b|[只仅到至]")
WORKING_DAYS = _("{period} (working days: {days})")


class PeriodInput(Dated, name="period"):
    class Spec(Dated.Spec):
        gives_days_of_report = True
        # Whether its days are counted by the office's calendar.
        working_days: bool = False
        # Whether it is a journey, which includes the day on which someone comes back.
        journey: bool = False
        # With it, some hours of one day are a period too, and so many of them count as a day.
        hours_per_day: Annotated[Decimal, Field(gt=0, le=24)] | None = None

    spec: Spec
    widget = "period"
    size = ".days"
    length_rank = 1
    parts = ("start", "end", "days", "days_next_year")
    derived_parts = ("days", "days_next_year")
    needs_part = True
    model_form = "YYYY-MM-DD to YYYY-MM-DD, the first day and the last day"

    def hear(self, said: Utterance) -> list[Period | Doubt | None]:
        return self.hear_days(said, self._read)

    def _read(self, text: str, speaker: Speaker) -> list[Span[Period | None]]:
        """Without the days that only tell what it is for, if the whole message gives no one period."""
        found = read_periods(text, speaker)
        if self.looks != "future" or (len(found) == 1 and found[0].value):
            return found
        text = blank(text, topics(text, named_periods(text, speaker), self.vocabulary), " ")
        if not self.spec.journey:
            # On a journey, the day of the meeting is one of its days.
            text = blank(text, reasons(text, named_periods(text, speaker), self._has_a_keyword), " ")
        return read_periods(text, speaker)

    def _has_a_keyword(self, clause: str) -> bool:
        return any(normalise_known(word) in clause for word in self.workflow.keywords if word)

    def days_of(self, candidate: Any) -> Period | None:
        return Period(candidate.start, candidate.end) if isinstance(candidate, Period) else None

    def spans_in(self, said: Utterance) -> Sequence[Span[Any]]:
        if not self.spec.journey:
            return super().spans_in(said)
        about = topics(said.text, named_periods(said.text, self.speaker(said.today)), self.vocabulary)
        days = [span for span in super().spans_in(said) if not any(span.overlaps(topic) for topic in about)]
        return [*days, *read_clock_phrases(said.text), *journey_words(said.text, said.division.dates)]

    def speaker(self, today: date) -> Speaker:
        speaker = replace(super().speaker(today), wants_period=True, is_travelling=self.spec.journey)
        return (
            replace(speaker, is_working_day=self.setting.office.working_days.is_working)
            if self.spec.working_days
            else speaker
        )

    def yields_lengths(self, *, asked: bool | None) -> bool:
        return any(other.length_rank > self.length_rank for other in self.siblings.values())

    def completed(self, answer: Turn, earlier: Sequence[Turn], heard: Heard, read: Callable[[Turn], Heard]) -> Turn:
        """After "for three days", the answer "next Monday" is only the start."""
        answer = super().completed(answer, earlier, heard, read)
        if heard.get(self.name) != [None] or answer.chosen:
            return answer
        texts = [normalise(turn.text) for turn in earlier]
        lengths = [
            text[span.start : span.end] for text in texts for span in read_durations(text) if not is_stated(span, text)
        ]
        answered, plain = read(answer).get(self.name, []), normalise(answer.text)
        is_one_day = (
            len(answered) == 1 and isinstance(answered[0], Period) and answered[0].end - answered[0].start == DAY
        )
        is_whole = read_durations(plain) or _THAT_DAY_ALONE.search(plain)
        if lengths and is_one_day and not is_whole:
            return answer.model_copy(update={"text": f"{answer.text} {lengths[-1]}"})
        return answer

    def accept(self, candidate: Period, today: date) -> Reading:
        start, end = candidate.start, candidate.end
        check_length(end - start)
        # Looking ahead none of it may be over, and looking back it must have begun.
        self.check_direction(start.date(), today)
        halves = [start + _HALF_DAY * step for step in range((end - start) // _HALF_DAY)]
        if self.spec.working_days:
            halves = [half for half in halves if self.setting.office.working_days.is_working(half.date())]
        days, after_new_year = Decimal(len(halves)) / 2, Decimal(sum(half.year > start.year for half in halves)) / 2
        shown = show_period(candidate)
        return Reading(
            {**_edges(start, end), "days": days, "days_next_year": after_new_year},
            WORKING_DAYS.format(period=shown, days=days) if self.spec.working_days else shown,
            as_typed(candidate),
            {"": days, **day_facts(start.date(), today)},
        )

    @classmethod
    def from_data(cls, value: Any) -> Given | None:
        match value:
            case {"start": str(first), "end": str(last), **rest} if not rest:
                start, end = datetime.fromisoformat(first), datetime.fromisoformat(last)
                are_halves = all(not edge.tzinfo and edge.time() in (time(), time(12)) for edge in (start, end))
                if are_halves and start < end:
                    return Given(as_typed(Period(start, end)), _edges(start, end))
        return None

    @classmethod
    def from_model(cls, written: str, message: str) -> str | None:
        first, _to, last = written.partition(" to ")
        return written if is_iso_day(first) and is_iso_day(last) and first <= last else None

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {"": Testable(NUMBER_TESTS), **DAY_PARTS}

    @classmethod
    def unit(cls, base_currency: str) -> Text:
        return _(" days")


def _edges(start: datetime, end: datetime) -> dict[str, date]:
    """An edge at midnight is a plain date."""
    return {name: edge.date() if edge.time() == time() else edge for name, edge in (("start", start), ("end", end))}
