"""What every type of input has: a way to hear candidates in a message, and to accept one."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, ClassVar

from config.people import Directory
from config.settings import Currencies, Office
from config.text import Text
from config.workflows import InputSpec
from engine.i18n import _
from engine.i18n.formats import show_date
from engine.nlp import everyday
from engine.nlp.dates import Speaker
from engine.nlp.division import Division, divide
from engine.nlp.spans import Span, normalise
from ontology.rules import Fact, Term

_MONTH_FIRST_COUNTRIES = ("CN", "HK", "JP", "KR", "TW", "US")
UNCLEAR = _("I could not read that for certain.")
_IN_THE_FUTURE = _("{day} is in the future.")
_IN_THE_PAST = _("{day} has already passed.")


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
class Doubt:
    """Why a candidate cannot be taken as it is, and the values that it may stand for."""

    reason: Text
    offers: Sequence[Any] = ()
    # Whether it may be no candidate at all, like the 27 of "a 27 inch monitor".
    may_be_stray: bool = False


@dataclass(frozen=True)
class InputType(ABC):
    # Types that hear the same words share a family.
    family: ClassVar[str]

    spec: InputSpec
    setting: Setting
    terms: Sequence[Term] = ()
    name: str = "value"
    # The words of the workflow's own keywords and labels, which are no units.
    vocabulary: Sequence[str] = ()
    # Whether the workflow is about what has happened, as a claim is and a purchase is not.
    looks_back: bool = False

    @property
    def labels(self) -> list[str]:
        """The words by which people say that a value is this input's."""
        english = re.findall("[a-z]{3,}", f"{self.name} {self.spec.label.en}".lower())
        chinese = re.findall(f"[{everyday.HAN}]{{2,}}", normalise(self.spec.label.zh))
        return [*english, *chinese, *(label[-2:] for label in chinese), *(label[:2] for label in chinese)]

    def names_in(self, text: str, typed: str, *, is_sole: bool) -> Sequence[Span[Any]]:
        """Where its values may be named. `is_sole` says that a bare code could be no other input's."""
        return []

    def doubt_about(self, heard: Any) -> Doubt | None:
        return Doubt(UNCLEAR) if heard is None else None

    @abstractmethod
    def hear(self, said: Division, today: date, *, asked: bool | None) -> list[Any]:
        """The candidates, with None for one that is unclear.

        `asked` is True in answer to this input's question, False in answer to another's, and otherwise None.
        """

    @abstractmethod
    def accept(self, heard: Any, today: date) -> Reading:
        """Raises Unusable."""

    def default(self, today: date) -> list[Any]:
        text = normalise(str(self.spec.default))
        said = divide(text, self.speaker(today), {self.name: self.names_in(text, text, is_sole=True)})
        return self.hear(said, today, asked=True) or [None]

    def speaker(self, today: date) -> Speaker:
        name = self.setting.office.calendar
        counts = self.setting.office.working_days.is_working if self.spec.working_days else None
        return Speaker(today, self.spec.looks or "past", not name.startswith(_MONTH_FIRST_COUNTRIES), counts)

    def _check_direction(self, first: date, last: date, today: date) -> None:
        if self.spec.looks == "past" and first > today:
            raise Unusable(_IN_THE_FUTURE.format(day=show_date(first)))
        if self.spec.looks == "future" and last < today:
            raise Unusable(_IN_THE_PAST.format(day=show_date(last)))


def in_order(spans: Sequence[Span[Any]]) -> list[Any]:
    return [span.value for span in sorted(spans, key=lambda span: span.start)]
