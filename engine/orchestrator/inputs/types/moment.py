"""`type: datetime`: one instant. `type: time`: a time of day, on no day."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from typing import Any

from config.text import Text
from engine.i18n import _
from engine.i18n.formats import show_offset
from engine.nlp.times.clocks import exactly
from engine.nlp.times.day_parts import HOUR, WHOLE_DAY
from engine.nlp.times.reading import Times
from engine.nlp.times.resolving import Stretch, hours_of
from engine.orchestrator.inputs.base import EQUALS, UNCLEAR
from engine.orchestrator.inputs.types.timed import HOUR_OF_DAY, TIMED_PARTS, UNKNOWN_ZONE, WHICH_HALF, Timed, hour_of
from engine.orchestrator.inputs.values import Doubt, Reading, Testable, Utterance

_IN_ZONE = _("{moment} ({zone})")
_ON_OWN_CLOCK = _("I need that on your own clock.")


class DatetimeInput(Timed, name="datetime"):
    widget = "datetime"
    parts = ("year", "month", "day", "hour", "minute", "date", "isoformat", "strftime")

    def accept(self, candidate: Times | Stretch, today: date) -> Reading:
        moment = self.stretch_of(candidate, today).start
        shown = _IN_ZONE.format(moment=self.show_moment(moment), zone=show_offset(moment))
        typed = self.type_moment(moment, with_offset=self.needs_offset(moment))
        return Reading(moment, shown, typed, {"": typed, "hour": hour_of(moment), **self.day_facts(moment, today)})

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {"": Testable(EQUALS), "hour": HOUR_OF_DAY, **TIMED_PARTS}


class TimeInput(Timed, name="time"):
    widget = "time"
    is_dated = False
    is_repeatable = True

    @property
    def family(self) -> str:  # type: ignore[override]
        """Beside a `date` it takes the clock of a sentence. A `datetime` would take that same clock."""
        return (
            Timed.family if any(other.reads_clocks and other.is_dated for other in self.siblings.values()) else "clocks"
        )

    def hear(self, said: Utterance) -> list[Any]:
        # As a form or a button gives it, whatever was said before.
        if clock := re.fullmatch("([01][0-9]|2[0-3]):([0-5][0-9])", said.text):
            return [Times(start=exactly(int(clock[1]) * HOUR + int(clock[2])))]
        heard: Sequence[Times] = super().hear(said)
        return [times for times in heard if times.has_hours or (times.part and not times.days)]

    def doubt_about(self, candidate: Any) -> Doubt | None:
        if not isinstance(candidate, Times) or not candidate.start:
            return super().doubt_about(candidate)
        if not all(candidate.zones):
            return Doubt(UNKNOWN_ZONE)
        if candidate.zones != Times().zones:
            # Two zones are not the same number of hours apart on every day.
            days = candidate.days or ((candidate.said_at.date(),) if candidate.said_at else ())
            return Doubt(
                _ON_OWN_CLOCK, [stretch.start.time() for stretch in self.stretches(replace(candidate, days=days))]
            )
        found = self._clocks(candidate)
        return None if len(found) == 1 else Doubt(WHICH_HALF if found else UNCLEAR, found)

    def _clocks(self, times: Times) -> list[time]:
        minutes = {hours.first % WHOLE_DAY for hours in hours_of(times, self.usual)}
        return [time(*divmod(count, HOUR)) for count in sorted(minutes)]

    def accept(self, candidate: Times | time, today: date) -> Reading:
        clock = self._clocks(candidate)[0] if isinstance(candidate, Times) else candidate
        typed = f"{clock:%H:%M}"
        return Reading(typed, Text.same(typed), typed, {"": typed, "hour": hour_of(datetime.combine(today, clock))})

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {"": Testable(EQUALS), "hour": HOUR_OF_DAY}
