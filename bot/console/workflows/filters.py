"""A filter on one column: the controls that suit its type, and the test that what was entered in them makes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from typing import Any

from bot.console.visitor import Visitor
from bot.console.workflows.columns import CURRENCY_OF, IN_BASE, LENGTH_OF, Column
from config.text import Text
from engine.i18n import _, pgettext
from engine.nlp.money import rounded_money
from engine.records.matching import folded, has_words, texts_of
from engine.records.record import Field

# How the name of each control on an input begins.
PREFIX = "in."
_FROM, _TO = pgettext("range", "from"), pgettext("range", "to")
_BACKWARDS = _("The range ends before it begins. Swap its two ends.")
_FIGURE = re.compile(r"-?(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?")

Test = Callable[[Field], bool]


@dataclass(frozen=True)
class Control:
    name: str
    # `search`, `select`, `figure`, `date` or `time`.
    type: str = "search"
    # Where its filter has several.
    label: Text | None = None
    options: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Filter:
    label: str
    controls: list[Control]
    # None if nothing is entered, or if that has an error.
    test: Test | None = None
    error: Text | None = None


def _figure(words: str) -> Decimal:
    if not _FIGURE.fullmatch(folded(words)):
        raise ValueError
    return Decimal(folded(words).replace(",", ""))


_READERS: dict[str, tuple[Callable[[str], Any], Text]] = {
    "figure": (_figure, _("“{words}” is not a number. Write one such as 1200 or 86.50.")),
    "date": (date.fromisoformat, _("“{words}” is not a day. Write one such as 2027-01-04.")),
    "time": (
        lambda words: f"{time.fromisoformat(words):%H:%M}",
        _("“{words}” is not a time. Write one such as 18:30."),
    ),
}


def filters_on(column: Column, visitor: Visitor, prefix: str = PREFIX) -> Iterator[Filter]:
    """None for a sensitive input. Those of a list are its columns'."""
    name, label, kind, language = prefix + column.name, column.label, column.kind, visitor.language
    if column.choices:
        yield _choice(name, column, visitor)
    elif kind == "money":
        yield from _money(name, label, visitor)
    elif kind == "number":
        yield _range(name, label, "figure", _number, visitor)
    elif kind == "time":
        yield _range(name, label, "time", lambda given: given.codes[:1], visitor)
    elif kind in ("date", "datetime", "period", "timespan"):
        yield _range(name, label, "date", lambda given: given.days, visitor)
    elif kind not in ("hidden", "rows", "duration"):
        yield _words(name, column, visitor)
    if kind in LENGTH_OF:
        yield _range(f"{name}.length", LENGTH_OF[kind].format(label=label).of(language), "figure", _number, visitor)


def _number(given: Field) -> list[Decimal]:
    return [] if given.number is None else [given.number]


def _range(name: str, label: str, kind: str, ends_of: Callable[[Field], Any], visitor: Visitor) -> Filter:
    """Both ends count. `ends_of` gives a field's one value, or the first and last of a stretch, which must overlap."""
    controls = [Control(f"{name}.from", kind, _FROM), Control(f"{name}.to", kind, _TO)]
    read, complaint = _READERS[kind]
    bounds = []
    for words in (visitor.given.get(control.name) for control in controls):
        try:
            bounds.append(read(words) if words else None)
        except ValueError:
            return Filter(label, controls, error=complaint.format(words=words))
    low, high = bounds
    if low is None and high is None:
        return Filter(label, controls)
    if low is not None and high is not None and low > high:
        return Filter(label, controls, error=_BACKWARDS)

    def test(given: Field) -> bool:
        ends = ends_of(given)
        return bool(ends) and (low is None or ends[-1] >= low) and (high is None or ends[0] <= high)

    return Filter(label, controls, test)


def _money(name: str, label: str, visitor: Visitor) -> Iterator[Filter]:
    currencies = visitor.workspace.settings.currencies
    base = currencies.base

    def in_base(given: Field) -> list[Decimal]:
        return [rounded_money(given.money.base, base)] if given.money else []

    yield _range(name, IN_BASE.format(label=label, base=base).of(visitor.language), "figure", in_base, visitor)
    control = Control(f"{name}.currency", "select", options={code: code for code in sorted(currencies.accepted)})
    code = visitor.given.get(control.name)

    def is_in_currency(given: Field) -> bool:
        return given.money is not None and given.money.currency == code

    yield Filter(CURRENCY_OF.format(label=label).of(visitor.language), [control], is_in_currency if code else None)


def _choice(name: str, column: Column, visitor: Visitor) -> Filter:
    options, code = {code: choice.label for code, choice in column.choices.items()}, visitor.given.get(name)
    # Earlier requests may have a term that has since been removed.
    codes = column.choices[code].codes if code in column.choices else {code}

    def test(given: Field) -> bool:
        return not codes.isdisjoint(given.codes)

    return Filter(column.label, [Control(name, "select", options=options)], test if code else None)


def _words(name: str, column: Column, visitor: Visitor) -> Filter:
    words = visitor.given.get(name, "")
    person = visitor.workspace.directory.last_known(words.lower()) if column.kind == "person" else None

    def test(given: Field) -> bool:
        return person.id in given.codes if person else has_words(texts_of(given), words)

    return Filter(column.label, [Control(name)], test if words else None)
