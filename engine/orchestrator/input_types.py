"""Each type of input: how it is heard in a sentence, and what it then is for tools, rules and people."""

import calendar
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, ClassVar

from config.calendars import DAY
from config.fields import COMMA, Text
from config.people import Directory, Person
from config.settings import Currencies, Office
from config.workflows import InputSpec
from engine.text import periods
from engine.text.dates import Speaker, read_dates, show_date
from engine.text.durations import read_durations, show_duration
from engine.text.money import Amount, in_minor_units, read_amounts, show_money
from engine.text.numbers import read_numbers
from engine.text.people import read_people
from engine.text.spans import Span, blank
from engine.text.terms import possible_terms
from ontology.rules import Fact, Term

MAX_AMOUNT = 10**12
MAX_PERIOD = timedelta(days=3660)
_MONTH_FIRST_COUNTRIES = ("CN", "HK", "JP", "KR", "TW", "US")

_NOT_POSITIVE = Text(en="An amount must be above zero.", zh="金额必须大于零。")
_TOO_LARGE = Text(en="That amount is too large.", zh="金额过大。")
_TOO_PRECISE = Text(en="That amount has too many decimals.", zh="金额的小数位数过多。")
_TOO_LONG = Text(en="That is more than ten years.", zh="时间超过了十年。")
_AT_LEAST = Text(en="It must be at least {limit}.", zh="不能小于 {limit}。")
_AT_MOST = Text(en="It must be at most {limit}.", zh="不能大于 {limit}。")
_IN_THE_FUTURE = Text(en="{day} is in the future.", zh="{day} 还没到。")
_IN_THE_PAST = Text(en="{day} has already passed.", zh="{day} 已经过去了。")
_OTHER_CURRENCY = Text(en="{code} is not accepted. Please use {accepted}.", zh="不支持币种 {code}，请使用 {accepted}。")
_WORKING_DAYS = Text(en="{period} (working days: {days})", zh="{period}（{days} 个工作日）")


class Unusable(Exception):
    """A value was understood and will not do. Unless that is final, the person is asked again."""

    def __init__(self, reason: Text, *, final: bool = False) -> None:
        super().__init__(reason.en)
        self.reason, self.final = reason, final


@dataclass(frozen=True)
class Setting:
    """Where and among whom something is said."""

    office: Office
    currencies: Currencies
    directory: Directory

    def today(self, at: datetime) -> date:
        return at.astimezone(self.office.zone).date()


@dataclass(frozen=True)
class Reading:
    value: Any
    shown: Text
    # Words that are heard as this very value.
    typed: str
    # What rules can test: the input itself under "", and its parts under their names.
    facts: Mapping[str, Fact] = field(default_factory=dict)


@dataclass(frozen=True)
class InputType(ABC):
    # Types that hear the same words share a family.
    family: ClassVar[str]

    spec: InputSpec
    setting: Setting
    terms: Sequence[Term] = ()

    @abstractmethod
    def hear(self, text: str, today: date, *, asked: bool | None) -> list[Any]:
        """The candidates in normalised text, with None for one that is unclear.

        `asked` is True in answer to this input's question, False in answer to another's, and otherwise None.
        """

    @abstractmethod
    def accept(self, heard: Any, today: date) -> Reading:
        """Raises Unusable."""

    def default(self, today: date) -> list[Any]:
        return self.hear(str(self.spec.default).lower(), today, asked=True) or [None]

    def _speaker(self, today: date) -> Speaker:
        name = self.setting.office.calendar
        counts = self.setting.office.working_days.is_working if self.spec.working_days else None
        return Speaker(today, self.spec.looks or "past", not name.startswith(_MONTH_FIRST_COUNTRIES), counts)

    def _without_dates(self, text: str, today: date) -> str:
        return blank(text, read_dates(text, self._speaker(today)))

    def _check_direction(self, first: date, last: date, today: date) -> None:
        if self.spec.looks == "past" and first > today:
            raise Unusable(_IN_THE_FUTURE.format(day=show_date(first)))
        if self.spec.looks == "future" and last < today:
            raise Unusable(_IN_THE_PAST.format(day=show_date(last)))


class MoneyInput(InputType):
    family = "number"

    def hear(self, text: str, today: date, *, asked: bool | None) -> list[Amount | None]:
        amounts = _values(read_amounts(self._without_dates(text, today), self.setting.office.currency))
        return [None if one.value is None else one for one in amounts if asked is not False or one.currency]

    def accept(self, heard: Amount, today: date) -> Reading:
        currency, rates = heard.currency or self.setting.office.currency, self.setting.currencies.accepted
        if currency not in rates:
            accepted = COMMA.join(map(Text.same, sorted(rates)))
            raise Unusable(_OTHER_CURRENCY.format(code=currency, accepted=accepted), final=True)
        if heard.value is None or heard.value <= 0:
            raise Unusable(_NOT_POSITIVE)
        if heard.value >= MAX_AMOUNT:
            raise Unusable(_TOO_LARGE)
        if (amount := in_minor_units(heard.value, currency)) is None:
            raise Unusable(_TOO_PRECISE)
        base = amount * rates[currency]
        value = {"amount": amount, "currency": currency, "base": base}
        return Reading(value, show_money(amount, currency), f"{currency} {amount}", {"": base, "currency": currency})


class NumberInput(InputType):
    family = "number"

    def hear(self, text: str, today: date, *, asked: bool | None) -> list[Decimal | None]:
        text = self._without_dates(text, today)
        rest = blank(text, [span for span in read_amounts(text) if span.value.currency])
        return [] if asked is False else _values(read_numbers(rest, expected=bool(asked)))

    def accept(self, heard: Decimal, today: date) -> Reading:
        if heard < self.spec.min:
            raise Unusable(_AT_LEAST.format(limit=self.spec.min))
        if self.spec.max is not None and heard > self.spec.max:
            raise Unusable(_AT_MOST.format(limit=self.spec.max))
        number = int(heard) if heard == int(heard) else heard.normalize()
        # Without separators, since a number may be an id.
        shown = f"{number:f}" if isinstance(number, Decimal) else str(number)
        return Reading(number, Text.same(shown), str(number), {"": heard})


class DateInput(InputType):
    family = "time"

    def hear(self, text: str, today: date, *, asked: bool | None) -> list[date | None]:
        return _values(read_dates(text, self._speaker(today)))

    def accept(self, heard: date, today: date) -> Reading:
        self._check_direction(heard, heard, today)
        return Reading(heard, show_date(heard), heard.isoformat(), {"": heard.isoformat()} | _day_facts(heard, today))


class PeriodInput(InputType):
    family = "time"

    def hear(self, text: str, today: date, *, asked: bool | None) -> list[periods.Period | None]:
        return _values(periods.read_periods(text, self._speaker(today)))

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

    def hear(self, text: str, today: date, *, asked: bool | None) -> list[timedelta | None]:
        return _values(read_durations(text))

    def accept(self, heard: timedelta, today: date) -> Reading:
        if heard > MAX_PERIOD:
            raise Unusable(_TOO_LONG)
        seconds = int(heard.total_seconds())
        hours = Decimal(seconds) / 3600
        return Reading({"seconds": seconds, "hours": hours}, show_duration(heard), show_duration(heard).en, {"": hours})


class TermInput(InputType):
    family = "term"

    def hear(self, text: str, today: date, *, asked: bool | None) -> list[Term | None]:
        if coded := [term for term in self.terms if asked and term.code.lower() == text]:
            return [*coded]
        return possible_terms(text, self.terms)

    def accept(self, heard: Term, today: date) -> Reading:
        return Reading(heard.code, heard.label, heard.code, {"": heard})


class PersonInput(InputType):
    family = "person"

    def hear(self, text: str, today: date, *, asked: bool | None) -> list[Person]:
        if asked and (person := self.setting.directory.get(text)):
            return [person]
        return [person for span in read_people(text, self.setting.directory) for person in span.value]

    def accept(self, heard: Person, today: date) -> Reading:
        # With the id, because two people can have one name.
        return Reading(heard.id, Text.same(f"{heard.name} ({heard.id})"), heard.id, {"": heard.id} | heard.facts)


class TextInput(InputType):
    """Free text, and the name of someone outside the directory. Both keep the words as they were typed."""

    family = "text"

    def hear(self, text: str, today: date, *, asked: bool | None) -> list[str]:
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


def _values(spans: Sequence[Span[Any]]) -> list[Any]:
    return [span.value for span in sorted(spans, key=lambda span: span.start)]


def _day_facts(day: date, today: date) -> dict[str, Fact]:
    """The days left count the day itself, so the last day of a quarter has one."""

    def left_in(month: int) -> int:
        return (date(day.year, month, calendar.monthrange(day.year, month)[1]) - day).days + 1

    counts = ((day - today).days, left_in(day.month), left_in((day.month + 2) // 3 * 3))
    return dict(zip(DAY_PARTS, map(Decimal, counts), strict=True))
