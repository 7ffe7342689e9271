"""Each type of input: how it is heard in a sentence, and what it then is for tools, rules and people."""

import calendar
import re
from datetime import date, time, timedelta
from decimal import Decimal

from config.calendars import DAY
from config.people import Person
from config.text import Text
from engine.i18n import _
from engine.i18n.formats import show_date, show_duration
from engine.nlp import everyday, periods
from engine.nlp.dates import read_dates
from engine.nlp.division import Division
from engine.nlp.durations import read_durations
from engine.nlp.money import counts_something
from engine.nlp.spans import Span, normalise
from engine.nlp.terms import possible_terms, read_terms
from engine.orchestrator.inputs.base import InputType, Reading, Setting, Unusable, in_order
from engine.orchestrator.inputs.numbers import MoneyInput, NumberInput
from ontology.rules import Fact, Term

__all__ = ["DAY_PARTS", "PEOPLE", "TYPES", "InputType", "Reading", "Setting", "Unusable"]

# Under which a division holds the people of the directory. No input has this name.
PEOPLE = ""
_LABEL_TO_CODE = r"(?: ?(?:number|no|code|id|is|编?号码?|代码|[:#.是为]))* ?"
MAX_PERIOD = timedelta(days=3660)

_TOO_LONG = _("That is more than ten years.")
_WORKING_DAYS = _("{period} (working days: {days})")


class DateInput(InputType):
    family = "time"

    def hear(self, said: Division, today: date, *, asked: bool | None) -> list[date | None]:
        return in_order(read_dates(said.for_dates(), self.speaker(today)))

    def accept(self, heard: date, today: date) -> Reading:
        self._check_direction(heard, heard, today)
        return Reading(heard, show_date(heard), heard.isoformat(), {"": heard.isoformat()} | _day_facts(heard, today))


class PeriodInput(InputType):
    family = "time"

    def hear(self, said: Division, today: date, *, asked: bool | None) -> list[periods.Period | None]:
        return in_order(periods.read_periods(said.for_dates(), self.speaker(today)))

    def accept(self, heard: periods.Period, today: date) -> Reading:
        if heard.end - heard.start > MAX_PERIOD:
            raise Unusable(_TOO_LONG)
        # Looking ahead none of it may be over, and looking back it must have begun.
        self._check_direction(heard.start.date(), heard.start.date(), today)
        halves = [heard.start + DAY / 2 * step for step in range((heard.end - heard.start) // (DAY / 2))]
        counted = [
            half
            for half in halves
            if not self.spec.working_days or self.setting.office.working_days.is_working(half.date())
        ]
        days, shown = Decimal(len(counted)) / 2, periods.show_period(heard)
        later = Decimal(sum(half.year > heard.start.year for half in counted)) / 2
        start, end = (edge.date() if edge.time() == time() else edge for edge in (heard.start, heard.end))
        return Reading(
            {"start": start, "end": end, "days": days, "days_next_year": later},
            _WORKING_DAYS.format(period=shown, days=days) if self.spec.working_days else shown,
            periods.as_typed(heard),
            {"": days} | _day_facts(heard.start.date(), today),
        )


class DurationInput(InputType):
    family = "duration"

    def hear(self, said: Division, today: date, *, asked: bool | None) -> list[timedelta | None]:
        return in_order(read_durations(said.for_durations()))

    def accept(self, heard: timedelta, today: date) -> Reading:
        if heard > MAX_PERIOD:
            raise Unusable(_TOO_LONG)
        seconds = int(heard.total_seconds())
        hours = Decimal(seconds) / 3600
        return Reading({"seconds": seconds, "hours": hours}, show_duration(heard), show_duration(heard).en, {"": hours})


class TermInput(InputType):
    family = "term"

    def names_in(self, text: str, typed: str, *, is_sole: bool) -> list[Span[Term]]:
        """A code such as 12, A or IT is also a figure or a word, so something must show that it is meant."""
        found = []
        for span in read_terms(text, self.terms):
            code = text[span.start : span.end]
            is_figure = bool(re.fullmatch("[0-9.]+", code))
            is_word = len(code) <= 2 and code in everyday.ENGLISH
            is_unmistakable = not (is_figure or is_word) or (code == text and (is_sole or is_word))
            has_no_rival = is_figure and is_sole and not counts_something(text, span.end)
            is_capitalised = is_word and len(code) == 2 and code.upper() in re.findall("[A-Za-z]+", typed)
            if not is_unmistakable and (labelled := self._with_label(span, text, is_figure=is_figure)):
                found.append(labelled)
            elif is_unmistakable or has_no_rival or is_capitalised:
                found.append(span)
        return found

    def _with_label(self, span: Span[Term], text: str, *, is_figure: bool) -> Span[Term] | None:
        """ "Project 12" or 12号项目."""
        label = f"(?:{'|'.join(map(re.escape, self.labels or [self.name]))})"
        if after := re.compile(f"号?{label}").match(text, span.end):
            return Span(span.start, after.end(), span.value)
        before = re.compile(f"{label}{_LABEL_TO_CODE}$").search(text, max(0, span.start - 40), span.start)
        if before and not (is_figure and counts_something(text, span.end)):
            return Span(before.start(), span.end, span.value)
        return None

    def hear(self, said: Division, today: date, *, asked: bool | None) -> list[Term | None]:
        if coded := [term for term in self.terms if asked and normalise(term.code) == said.text]:
            return [*coded]
        return possible_terms(said.text, said.names[self.name], self.terms)

    def accept(self, heard: Term, today: date) -> Reading:
        return Reading(heard.code, heard.label, heard.code, {"": heard})


class PersonInput(InputType):
    family = "person"

    def hear(self, said: Division, today: date, *, asked: bool | None) -> list[Person]:
        if asked and (person := self.setting.directory.get(said.text)):
            return [person]
        return [person for span in said.names.get(PEOPLE, ()) for person in span.value]

    def accept(self, heard: Person, today: date) -> Reading:
        # With the id, because two people can have one name.
        return Reading(heard.id, Text.same(f"{heard.name} ({heard.id})"), heard.id, {"": heard.id} | heard.facts)


class TextInput(InputType):
    """Free text, and the name of someone outside the directory. Both keep the words as they were typed."""

    family = "text"

    def hear(self, said: Division, today: date, *, asked: bool | None) -> list[str]:
        return []

    def default(self, today: date) -> list[str]:
        return [str(self.spec.default)]

    def accept(self, heard: str, today: date) -> Reading:
        return Reading(heard, Text.same(heard), heard, {"": heard})


TYPES: dict[str, type[InputType]] = {
    "money": MoneyInput,
    "number": NumberInput,
    "date": DateInput,
    "period": PeriodInput,
    "duration": DurationInput,
    "term": TermInput,
    "person": PersonInput,
    "name": TextInput,
    "text": TextInput,
}
DAY_PARTS = ("days_ahead", "days_left_in_month", "days_left_in_quarter")


def _day_facts(day: date, today: date) -> dict[str, Fact]:
    """The days left count the day itself, so the last day of a quarter has one."""

    def left_in(month: int) -> int:
        return (date(day.year, month, calendar.monthrange(day.year, month)[1]) - day).days + 1

    counts = ((day - today).days, left_in(day.month), left_in((day.month + 2) // 3 * 3))
    return dict(zip(DAY_PARTS, map(Decimal, counts), strict=True))
