"""What is kept of a run for those who read many. It holds nothing sensitive, so no search can reveal that."""

from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal

from config.catalogues import SOURCE_LANGUAGE
from config.text import Language

# By language, without those that say the same as the source language. A `Text` takes far longer to parse.
Words = dict[str, str]


def in_language(words: Words, language: Language) -> str:
    return words.get(language) or words.get(SOURCE_LANGUAGE, "")


@dataclass(slots=True)
class Money:
    amount: Decimal
    currency: str
    # In the base currency, unrounded.
    base: Decimal


@dataclass(slots=True)
class Field:
    """An input, something that was filled in at a step, or a cell of a list. It has the parts that its type has."""

    label: Words = field(default_factory=dict)
    shown: Words = field(default_factory=dict)
    is_hidden: bool = False
    money: Money | None = None
    # Also the days of a period, and the hours of a duration or a timespan.
    number: Decimal | None = None
    # The first and the last.
    days: tuple[date, date] | None = None
    moment: datetime | None = None
    # Of terms, people or a linked request, `true` or `false`, or a time of day.
    codes: list[str] = field(default_factory=list)
    rows: "list[dict[str, Field]]" = field(default_factory=list)


@dataclass(slots=True)
class Turn:
    """A step's time with one person, from when they were asked."""

    step: str
    person: str
    since: datetime
    # These two are None while it still waits for them.
    until: datetime | None = None
    action: str | None = None
    for_whom: str | None = None


@dataclass(slots=True)
class Write:
    step: str
    outcome: str
    key: str
    made_at: datetime | None


@dataclass(slots=True)
class RequestRecord:
    id: str
    workflow: str
    title: Words
    # The run's, or else `amending` or `turned_down` for a submitted one that is back with its requester.
    status: str
    was_submitted: bool
    created_at: datetime
    requester: str
    office: str
    # Of the requester and everyone who was asked, by id.
    names: dict[str, str]
    concluded_at: datetime | None = None
    # Inputs by their names, and what people filled in as `step.name`.
    fields: dict[str, Field] = field(default_factory=dict)
    turns: list[Turn] = field(default_factory=list)
    # Those whose yes stands.
    approvers: list[str] = field(default_factory=list)
    # How long each finished step took.
    seconds: dict[str, float] = field(default_factory=dict)
    writes: list[Write] = field(default_factory=list)
    # What other systems called the records that they made.
    references: list[str] = field(default_factory=list)
    # Why it ended early, and why a system refused its write.
    reason: Words = field(default_factory=dict)
    refusal: Words = field(default_factory=dict)
    is_simulated: bool = False
    is_stuck: bool = False

    @property
    def amount(self) -> Field | None:
        """Its first that is money."""
        return next((given for given in self.fields.values() if given.money), None)
