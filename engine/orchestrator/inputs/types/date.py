"""`type: date`: one day."""

import calendar
import re
from collections.abc import Callable, Collection, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from pydantic import model_validator

from config.workflows import InputSpec
from engine.contracts.draft import Turn
from engine.i18n import _
from engine.i18n.formats import show_date
from engine.nlp.dates import read_dates
from engine.nlp.spans import normalise
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.leftovers import BACKDATED
from engine.orchestrator.inputs.base import (
    ANYONE,
    EQUALS,
    Heard,
    InputType,
    Reading,
    Testable,
    Unusable,
    Utterance,
    in_order,
)
from ontology.rules import NUMBER_TESTS, Fact, Term

DAY_PARTS = {
    "days_ahead": Testable(NUMBER_TESTS),
    "days_left_in_month": Testable(NUMBER_TESTS, Decimal(1), Decimal(31)),
    "days_left_in_quarter": Testable(NUMBER_TESTS, Decimal(1), Decimal(92)),
}
_IN_THE_FUTURE = _("{day} is in the future.")
_IN_THE_PAST = _("{day} has already passed.")


class Dated(InputType):
    """What the types that name days have in common."""

    class Spec(InputSpec):
        # Which way "Friday" or "3 May" points.
        looks: Literal["past", "future"]

        @model_validator(mode="before")
        @classmethod
        def _has_a_direction(cls, written: dict[str, Any]) -> dict[str, Any]:
            if "looks" not in written:
                raise ValueError(f"a {written['type']} needs `looks`. Write `looks: past` or `looks: future`.")
            return written

    spec: Spec
    family = "days"
    is_wordy = False
    is_repeatable = False
    default_wording = {"today": _("today")}
    part_wording = {
        "days_ahead": _("the number of days until “{label}”"),
        "days_left_in_month": _("the number of days left in the month from “{label}”"),
        "days_left_in_quarter": _("the number of days left in the quarter from “{label}”"),
    }

    @property
    def looks(self) -> Literal["past", "future"]:
        return self.spec.looks

    def completed(self, answer: Turn, earlier: Sequence[Turn], heard: Heard, read: Callable[[Turn], Heard]) -> Turn:
        """After "backdate it", the answer "Monday" is no more next Monday than it was in the request."""
        request = earlier[0] if earlier else answer
        if not BACKDATED.search(normalise(request.text)):
            return answer
        # An answer that names an input may end in free text, which must stay as it was typed.
        if re.search("[:：]", answer.text) or (self.spec.optional and self.is_declined(normalise(answer.text))):
            return answer
        return answer.model_copy(update={"text": f"{answer.text}, backdated"})

    @classmethod
    def shows_in(cls, text: str, terms: Sequence[Term]) -> bool:
        return bool(named_periods(text, ANYONE))

    def check_direction(self, day: date, today: date) -> None:
        if self.looks == "past" and day > today:
            raise Unusable(_IN_THE_FUTURE.format(day=show_date(day)))
        if self.looks == "future" and day < today:
            raise Unusable(_IN_THE_PAST.format(day=show_date(day)))


class DateInput(Dated, name="date"):
    widget = "date"
    receipt_part = "date"
    parts = ("year", "month", "day", "strftime")
    model_form = "YYYY-MM-DD"

    def hear(self, said: Utterance) -> list[date | None]:
        return in_order(read_dates(said.division.for_dates(), self.speaker(said.today)))

    def accept(self, candidate: date, today: date) -> Reading:
        self.check_direction(candidate, today)
        typed = candidate.isoformat()
        return Reading(candidate, show_date(candidate), typed, {"": typed, **day_facts(candidate, today)})

    @classmethod
    def from_model(cls, written: str, message: str) -> str | None:
        return written if is_iso_day(written) else None

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {"": Testable(EQUALS), **DAY_PARTS}


def day_facts(day: date, today: date) -> dict[str, Fact]:
    """The days left count the day itself, so the last day of a quarter has one."""

    def left_in(month: int) -> int:
        return (date(day.year, month, calendar.monthrange(day.year, month)[1]) - day).days + 1

    counts = ((day - today).days, left_in(day.month), left_in((day.month + 2) // 3 * 3))
    return dict(zip(DAY_PARTS, map(Decimal, counts), strict=True))


def is_iso_day(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return re.fullmatch(r"(19|20)\d\d-\d\d-\d\d", text) is not None
