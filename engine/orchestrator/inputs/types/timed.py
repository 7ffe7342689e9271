"""What the types that read a clock have in common."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar

from pydantic import field_validator

from config.text import Text
from engine.i18n import _
from engine.i18n.formats import show_date, show_offset
from engine.nlp.notation import READ_LANGUAGES
from engine.nlp.spans import Span, normalise
from engine.nlp.times.amending import amend
from engine.nlp.times.clocks import read_clocks
from engine.nlp.times.day_parts import HOUR, WHOLE_DAY, read_parts
from engine.nlp.times.near_days import on_nearest_day
from engine.nlp.times.reading import Times, read_times
from engine.nlp.times.resolving import (
    LATEST_END,
    Hours,
    Stretch,
    anchored,
    hours_of,
    is_shown_twice,
    minutes_of,
    stretches_of,
)
from engine.nlp.times.zones import has_unknown_zone, read_zones
from engine.nlp.when.calendar import DAY, Period, days_from
from engine.nlp.when.tense import Direction
from engine.orchestrator.inputs.base import ANYONE, EQUALS, UNCLEAR
from engine.orchestrator.inputs.types.date import DAY_PARTS, IN_THE_FUTURE, IN_THE_PAST, WHICH_DAY, Dated, day_facts
from engine.orchestrator.inputs.values import Doubt, Heard, Reading, Testable, Unusable, Utterance
from ontology.rules import NUMBER_TESTS, Fact, Term

HOUR_OF_DAY = Testable(NUMBER_TESTS, Decimal(0), Decimal(24))
TIMED_PARTS = {
    **DAY_PARTS,
    "weekday": Testable(NUMBER_TESTS, Decimal(1), Decimal(7)),
    "working_day": Testable(EQUALS, values=("yes", "no")),
}
WHICH_HALF = _("That could be in either half of the day.")
UNKNOWN_ZONE = _(
    "I cannot tell which time zone that is. Please give the time on your own clock, or add one like UTC+2."
)
_NO_DAY = _("I still need the day.")
_NO_TIME = _("I still need the time.")
_WHICH_ZONE = _("That depends on which time zone is meant.")
_TWICE = _("The clocks go back that night, so that time comes twice.")
_SKIPPED = _("The clocks go forward that night, so there is no such time.")
_USUAL_HOURS = re.compile(r"([01][0-9]|2[0-3]):([0-5][0-9]) ?[-–] ?([01][0-9]|2[0-4]):([0-5][0-9])")
# Watches differ, and people round.
_LEEWAY = timedelta(minutes=15)


class Timed(Dated):
    """A candidate is the `Times` that were said, or a `Stretch` that is offered."""

    class Spec(Dated.Spec):
        # A time such as "at 9" is taken to be in these hours. If both its readings are, the person is asked.
        usual_hours: str = "06:00-24:00"
        # True if, on a working day, such a time is rather after the office's hours.
        after_work: bool = False
        # True if, without `looks` or a tense, a bare weekday is the near one where that is plain.
        nearest_day: bool = False

        @field_validator("usual_hours")
        @classmethod
        def _is_a_range(cls, hours: str) -> str:
            if not _minutes_in(hours):
                raise ValueError(f"`{hours}` is not a range of hours within one day. Write it as 08:00-20:00.")
            return hours

    spec: Spec
    reads_clocks = True
    is_span: ClassVar[bool] = False
    default_wording = {"now": _("now")}
    part_wording = {
        **Dated.part_wording,
        "weekday": _("the day of the week of “{label}”, with Monday as 1"),
        "working_day": _("whether “{label}” is on a working day"),
        "hour": _("the hour of “{label}”"),
        "start_hour": _("the hour at which “{label}” starts"),
        "end_hour": _("the hour at which “{label}” ends"),
    }

    @cached_property
    def usual(self) -> range:
        return _minutes_in(self.spec.usual_hours)

    def _usual_for(self, times: Times) -> range:
        office = self.setting.office
        if not (self.spec.after_work and times.days and all(map(office.working_days.is_working, times.days))):
            return self.usual
        evening = range(minutes_of(office.open_hours[1]) - 2 * HOUR, WHOLE_DAY)
        # "9 to 5" is still no night's work.
        fits = [hours.first in evening and (hours.end or 0) <= LATEST_END for hours in hours_of(times, evening)]
        return evening if fits == [True] else self.usual

    def hours_of(self, times: Times) -> list[Hours]:
        return hours_of(times, self._usual_for(times))

    def hear(self, said: Utterance) -> list[Any]:
        speakers = self.speakers(said.today)
        division = said.division
        found = read_times(division.for_dates(), speakers, self.looks, expected=bool(said.asked), is_span=self.is_span)
        if self.spec.nearest_day:
            found = [on_nearest_day(times, said.text, said.today) for times in found]
        if has_unknown_zone(said.typed, said.text, division.clocks, [*self.spans_in(said), *division.all_names]):
            return [replace(times, zones=((), ())) for times in found]
        return found

    def take_answer(self, typed: str, others_in: Callable[[str], Heard]) -> Heard | None:
        """A figure alone is the time that was asked for, and not also a number that is still missing."""
        if not re.fullmatch(r"[0-9]{1,2}(?:\.?[0-9]{2})?|[0-9]{1,2} ?- ?[0-9]{1,2}", text := normalise(typed)):
            return None
        return {self.name: [*read_times(text, [ANYONE], None, expected=True, is_span=self.is_span)] or [None]}

    def spans_in(self, said: Utterance) -> Sequence[Span[Any]]:
        clocks = said.division.clocks
        return [*said.division.dates, *clocks, *read_parts(said.text), *read_zones(said.text, clocks)]

    def said_at(self, candidate: Any, at: datetime) -> Any:
        return (
            anchored(candidate, at.astimezone(self.setting.office.zone)) if isinstance(candidate, Times) else candidate
        )

    def amended(self, candidate: Any, earlier: Sequence[Any], *, in_one_message: bool) -> Any:
        if not isinstance(candidate, Times):
            return candidate
        match earlier:
            case [Times() as only]:
                return amend(only, candidate, self._usual_for(self._today_if_unsaid(only)), is_span=self.is_span)
        return candidate

    def after_others(self, candidate: Any, readings: Mapping[str, Reading]) -> Any:
        return self._today_if_unsaid(candidate) if isinstance(candidate, Times) else candidate

    def _today_if_unsaid(self, times: Times) -> Times:
        """Hours with no day are today's, unless today's lie on the wrong side of the present."""
        # In another language, or beside another date, the day may have been given after all.
        is_sole = [other.name for other in self.siblings.values() if other.is_dated] == [self.name]
        is_unsaid = not (times.days or times.has_unclear_day or times.may_name_a_day)
        if not (is_sole and is_unsaid and times.said_at and self.setting.language in READ_LANGUAGES):
            return times
        today = replace(times, days=(times.said_at.date(),))
        side = self._side(times)
        is_possible = any(_lies(side, stretch, times.said_at) for stretch in self.stretches(today))
        return today if is_possible else times

    def days_of(self, candidate: Any) -> Period | None:
        days = self._today_if_unsaid(candidate).days if isinstance(candidate, Times) else ()
        return days_from(days[0]) if len(days) == 1 and not candidate.nights else None

    def is_amendment(self, candidate: Any, *, follows_correction: bool) -> bool:
        return isinstance(candidate, Times) and (follows_correction or candidate.is_a_change)

    @classmethod
    def shows_in(cls, text: str, terms: Sequence[Term]) -> bool:
        return any(not clock.value.is_doubtful for clock in read_clocks(text))

    def doubt_about(self, candidate: Any) -> Doubt | None:
        if not isinstance(candidate, Times):
            return super().doubt_about(candidate)
        if candidate.has_unclear_hours:
            return Doubt(UNCLEAR)
        if not all(candidate.zones):
            return Doubt(UNKNOWN_ZONE)
        if lacking := self.lacking(candidate):
            return lacking
        if not (hours := self.hours_of(candidate)):
            return Doubt(UNCLEAR)
        if not candidate.days:
            return Doubt(UNCLEAR if candidate.has_unclear_day else _NO_DAY, self._on_near_days(candidate))
        found = self.stretches(candidate)
        if len(found) == 1:
            return None
        if not found:
            return Doubt(_SKIPPED if self._is_skipped(candidate) else UNCLEAR)
        if any(len(zones) > 1 for zones in candidate.zones):
            return Doubt(_WHICH_ZONE, found)
        if len({stretch.start.date() for stretch in found}) > 1:
            return Doubt(WHICH_DAY, found)
        return Doubt(WHICH_HALF if len(hours) > 1 else _TWICE, found)

    def lacking(self, times: Times) -> Doubt | None:
        """Apart from the day."""
        return None if times.start else Doubt(_NO_TIME)

    def stretch_of(self, candidate: Times | Stretch, today: date) -> Stretch:
        """Of a candidate that is in no doubt. Raises Unusable if it lies on the wrong side of the present."""
        if isinstance(candidate, Stretch):
            return candidate
        (stretch,) = self.stretches(candidate)
        # A night's hours that began yesterday may still be running.
        self.check_direction(stretch.end.date() if self.looks == "future" else stretch.start.date(), today)
        if self.spec.strict and not _lies(self.looks, stretch, candidate.said_at):
            is_over = self.looks == "future"
            moment = self.show_moment(stretch.end if is_over else stretch.start)
            raise Unusable((IN_THE_PAST if is_over else IN_THE_FUTURE).format(day=moment))
        return stretch

    def stretches(self, times: Times) -> list[Stretch]:
        """Those on the side of the present that is meant, if any are."""
        found = stretches_of(times, self._usual_for(times), self.setting.office.zone)
        return [stretch for stretch in found if _lies(self._side(times), stretch, times.said_at)] or found

    def _side(self, times: Times) -> Direction | None:
        return self.looks if self.spec.strict and self.looks else times.tense or self.looks

    def _on_near_days(self, times: Times) -> list[Stretch]:
        if not times.said_at or times.has_unclear_day:
            return []
        today = times.said_at.date()
        found = self.stretches(replace(times, days=(today - DAY, today, today + DAY)))
        return sorted(found, key=lambda stretch: stretch.start.date() != today)

    def _is_skipped(self, times: Times) -> bool:
        return bool(self.stretches(replace(times, days=tuple(day - 7 * DAY for day in times.days))))

    def type_moment(self, moment: datetime, *, with_offset: bool) -> str:
        return f"{moment:%Y-%m-%d %H:%M} {moment.tzname()}" if with_offset else f"{moment:%Y-%m-%d %H:%M}"

    def needs_offset(self, *moments: datetime) -> bool:
        return any(is_shown_twice(moment, self.setting.office.zone) for moment in moments)

    def show_clock(self, moment: datetime) -> str:
        return f"{moment:%H:%M} {show_offset(moment)}" if self.needs_offset(moment) else f"{moment:%H:%M}"

    def show_moment(self, moment: datetime) -> Text:
        return Text.same(" ").join([show_date(moment.date()), Text.same(self.show_clock(moment))])

    def day_facts(self, moment: datetime, today: date) -> dict[str, Fact]:
        day = moment.date()
        is_working = self.setting.office.working_days.is_working(day)
        return {
            **day_facts(day, today),
            "weekday": Decimal(day.isoweekday()),
            "working_day": "yes" if is_working else "no",
        }


def hour_of(moment: datetime) -> Decimal:
    """18.5 for half past six in the evening."""
    return Decimal(minutes_of(moment.time())) / HOUR


def _minutes_in(hours: str) -> range:
    """Empty if they are wrongly written."""
    if not (found := _USUAL_HOURS.fullmatch(hours)):
        return range(0)
    first_hour, first_minute, last_hour, last_minute = map(int, found.groups())
    return range(first_hour * HOUR + first_minute, last_hour * HOUR + last_minute)


def _lies(side: str | None, stretch: Stretch, now: datetime | None) -> bool:
    """What is going on lies on both sides."""
    if now is None or side is None:
        return True
    if side == "past":
        return stretch.start <= now + _LEEWAY
    return stretch.end > now or stretch.start >= now - _LEEWAY
