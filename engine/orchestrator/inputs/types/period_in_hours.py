"""A `period` with `hours_per_day`, which may also be some hours of one day."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

from engine.contracts.form import Entry
from engine.i18n import _
from engine.nlp.durations import read_durations
from engine.nlp.periods import Period
from engine.nlp.spans import Span, normalise
from engine.nlp.times.clocks import exactly
from engine.nlp.times.reading import Times
from engine.nlp.times.resolving import MINUTE, Stretch, minutes_of
from engine.nlp.when.calendar import DAY, days_from
from engine.orchestrator.inputs.base import UNCLEAR
from engine.orchestrator.inputs.types.date import day_facts, is_iso_day
from engine.orchestrator.inputs.types.period import WORKING_DAYS, PeriodInput
from engine.orchestrator.inputs.types.timespan import TimespanInput
from engine.orchestrator.inputs.values import Doubt, Given, Reading, Unusable, Utterance

# The candidate for "all day", said of a day that was named earlier.
_ALL_DAY = "all day"
_SAYS_ALL_DAY = re.compile(r"\b(?:all|whole|full|entire) day\b|[全整]天")
_ONE_DAY = _("Hours must start and end on the same day.")


@dataclass(frozen=True)
class _Day(Period):
    """A day or half of one. After a request for some hours, it only says when those are."""

    times: Times = field(compare=False)


class PeriodInHours(PeriodInput):
    reads_clocks = True

    @classmethod
    def serves(cls, spec: PeriodInput.Spec) -> bool:
        return spec.hours_per_day is not None

    @cached_property
    def _hours(self) -> TimespanInput:
        """Reads the hours. "At 8" is in the twelve hours around the working day."""
        first = min(max(self.setting.office.open_hours[0].hour - 2, 0), 12)
        usual = f"{first:02}:00-{first + 12:02}:00"
        keys = {"label": self.spec.label, "looks": self.looks, "strict": self.spec.strict, "usual_hours": usual}
        spec = TimespanInput.Spec.model_validate({"type": "timespan", **keys})
        return TimespanInput(self.name, spec, self.setting, (), self.workflow, self.siblings, self.reader)

    def hear(self, said: Utterance) -> list[Any]:
        periods = super().hear(said)
        if _SAYS_ALL_DAY.search(said.text):
            return periods or [_ALL_DAY]
        times = next(iter(self._hours.hear(said)), None)
        period = periods[0] if len(periods) == 1 and isinstance(periods[0], Period) else None
        # Over several days, a time only picks the half day that holds it.
        if times is None or times.nights or times.has_unclear_hours or (period and period.first_day != period.last_day):
            return periods
        if times.start and times.end and not times.has_unclear_day:
            # "Friday off, the wedding is 2-4pm" may ask for either.
            return [times, period] if period and _are_apart(said) else [times]
        if times.moves or (times.length and not period):
            return [times]
        if period:
            return [_Day(period.start, period.end, replace(times, start=None, end=None, from_now=None))]
        return [times] if (times.start or times.end) and not times.has_unclear_day else periods

    def spans_in(self, said: Utterance) -> Sequence[Span[Any]]:
        return self._hours.spans_in(said)

    def days_of(self, candidate: Any) -> Period | None:
        return super().days_of(candidate) or self._hours.days_of(candidate)

    def after_others(self, candidate: Any, readings: Mapping[str, Reading]) -> Any:
        # Here a bare "16-18" is more likely days than today's hours.
        is_bare = isinstance(candidate, Times) and candidate.start and candidate.start.is_doubtful
        return candidate if is_bare else self._hours.after_others(candidate, readings)

    def take_literally(self, words: str) -> list[Any] | None:
        first, _to, last = words.partition(" to ")
        is_one_day = is_iso_day(first) and last in ("", first)
        return [days_from(date.fromisoformat(first))] if is_one_day else None

    def take_entry(self, entry: Entry, read: Callable[[str], list[Any]], today: date) -> list[Any]:
        """A form's field holds the whole value, so a half day there keeps no earlier hours."""
        found = super().take_entry(entry, read, today)
        return [Period(one.start, one.end) if isinstance(one, _Day) else one for one in found]

    def said_at(self, candidate: Any, at: datetime) -> Any:
        if isinstance(candidate, _Day):
            return replace(candidate, times=self._hours.said_at(candidate.times, at))
        return self._hours.said_at(candidate, at)

    def amended(self, candidate: Any, earlier: Sequence[Any], *, in_one_message: bool) -> Any:
        match candidate, earlier:
            case _Day(times=times), [Times()]:
                moved = self._hours.amended(times, earlier, in_one_message=in_one_message)
                return moved if moved.has_hours else candidate
            case Times(), [Period() as day] if day.first_day == day.last_day:
                earlier = [Times(days=(day.first_day,), part=day.times.part if isinstance(day, _Day) else None)]
            case Times(), [Period()]:
                candidate = replace(candidate, may_name_a_day=True)
            case str(), [Times(days=[only])]:
                return days_from(only)
            case str(), [Period() as day] if day.first_day == day.last_day:
                return days_from(day.first_day)
        return self._hours.amended(candidate, earlier, in_one_message=in_one_message)

    def is_amendment(self, candidate: Any, *, follows_correction: bool) -> bool:
        times = candidate.times if isinstance(candidate, _Day) else candidate
        is_whole = candidate == _ALL_DAY and follows_correction
        return is_whole or self._hours.is_amendment(times, follows_correction=follows_correction)

    def doubt_about(self, candidate: Any) -> Doubt | None:
        if candidate == _ALL_DAY:
            return Doubt(UNCLEAR)
        doubt = self._hours.doubt_about(candidate)
        if doubt and isinstance(candidate, Times) and len(candidate.days) == 1 and self._hours.lacking(candidate):
            return Doubt(doubt.reason, [*self._at_either_end(candidate), days_from(candidate.days[0])])
        return doubt

    def _at_either_end(self, times: Times) -> list[Stretch]:
        """What was left unsaid is most often the start or the end of the working day."""
        opens, closes = (exactly(minutes_of(edge)) for edge in self.setting.office.open_hours)
        clock = times.start or times.end
        early, late = replace(times, start=opens, end=clock, role="start"), replace(times, end=closes)
        if times.end or (not clock and times.part and opens.readings[0] in times.part):
            guesses = [early]
        else:
            guesses = [early, late] if times.role == "either" or not (clock or times.part) else [late]
        found = [stretch for guess in guesses for stretch in self._hours.stretches(guess)]
        return [stretch for stretch in found if stretch.start.date() == stretch.end.date()]

    def accept(self, candidate: Period | Times | Stretch, today: date) -> Reading:
        if isinstance(candidate, Period):
            return super().accept(candidate, today)
        stretch = self._hours.stretch_of(candidate, today)
        # Without an offset, as the ends of a half day are.
        start, end = stretch.start.replace(tzinfo=None), stretch.end.replace(tzinfo=None)
        if start.date() != end.date():
            raise Unusable(_ONE_DAY)
        self.check_direction(start.date(), today)
        days, shown = self._days_in(start, end), self._hours.show(stretch)
        return Reading(
            {"start": start, "end": end, "days": days, "days_next_year": Decimal(0)},
            WORKING_DAYS.format(period=shown, days=days) if self.spec.working_days else shown,
            self._hours.as_typed(stretch),
            {"": days, **day_facts(start.date(), today)},
        )

    def _days_in(self, start: datetime, end: datetime) -> Decimal:
        office = self.setting.office
        if self.spec.working_days:
            if not office.working_days.is_working(start.date()):
                return Decimal(0)
            opens, closes = (datetime.combine(start.date(), edge) for edge in office.open_hours)
            start, end = max(start, opens), min(end, closes)
        hours = Decimal(max(end - start, timedelta(0)) // MINUTE) / 60
        return round(min(hours / (self.spec.hours_per_day or 1), Decimal(1)), 4).normalize()

    @classmethod
    def from_data(cls, value: Any) -> Given | None:
        if halves := super().from_data(value):
            return halves
        if not (given := TimespanInput.from_data(value)):
            return None
        edges = {name: datetime.fromisoformat(edge) for name, edge in value.items()}
        return Given(given.words, None if given.exactly else edges)

    @classmethod
    def from_model(cls, written: str, message: str) -> str | None:
        """A model gives whole days, which must not stand in for some hours."""
        text = normalise(message)
        has_hours = any(length.value and length.value < DAY / 2 for length in read_durations(text))
        return None if has_hours or TimespanInput.shows_in(text, ()) else super().from_model(written, message)


def _are_apart(said: Utterance) -> bool:
    """Whether the day and the hours stand in different clauses."""
    starts = [span.start for span in (*said.division.dates[:1], *said.division.clocks[:1])]
    return bool(starts and re.search("[,;。]|[.] ", said.text[min(starts) : max(starts)]))
