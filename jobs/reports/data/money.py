"""Which currency and scale each amount of a source is in, and what it counts as in the report's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from babel.numbers import get_currency_precision

from config.measures import MONEY, PERCENT
from config.report_sources import Source
from config.reports import TARGETS, Report
from engine.contracts.rows import Rows
from engine.executor.kinds.table.currencies import (
    SAMPLE_ROWS,
    Unit,
    currency_columns,
    currency_named,
    unit_in_heading,
    unit_named,
)
from engine.executor.kinds.table.headings import folded, is_converted, is_foreign, is_money
from engine.executor.kinds.table.problems import quoted

_WHICH_COLUMN = (
    "Add `currency_column` to the source: the column with this amount's currency, or false if it is converted already."
)


class NoRate(Exception):
    """The text follows the row's place, and gives the cause and the fix."""


class Scale(NamedTuple):
    # The source's own.
    words: str
    power: int


class Exchange(NamedTuple):
    currency: str
    rate: Decimal
    home_rate: Decimal
    # The smallest coin of the report's currency.
    step: Decimal


class Conversion(NamedTuple):
    scale: Scale | None
    exchange: Exchange | None = None
    # The currency that they are taken to be in, if their currency column is blank.
    taken_as: str | None = None

    @property
    def factor(self) -> Decimal:
        return Decimal(10) ** (self.scale.power if self.scale else 0)

    def applied_to(self, amounts: Iterable[Decimal]) -> list[Decimal]:
        factor = self.factor
        if not self.exchange:
            return [amount * factor for amount in amounts]
        _, rate, home_rate, step = self.exchange
        return [(amount * factor * rate / home_rate).quantize(step, ROUND_HALF_UP) for amount in amounts]


@dataclass
class Conversions:
    """Of the period's own values."""

    sums: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    rates: dict[str, Decimal] = field(default_factory=dict)
    # Rows whose currency column is blank, by the currency that they are taken to be in.
    unnamed: Counter[str] = field(default_factory=Counter)
    scales: set[Scale] = field(default_factory=set)

    def add(self, conversion: Conversion, count: int, total: Decimal) -> None:
        """So many rows, which came to this before."""
        if conversion.scale:
            self.scales.add(conversion.scale)
        if conversion.taken_as:
            self.unnamed[conversion.taken_as] += count
        if exchange := conversion.exchange:
            self.sums[exchange.currency] += total * conversion.factor
            self.rates[exchange.currency] = exchange.rate / exchange.home_rate


def _number_columns(report: Report) -> set[str]:
    return {column for task_id in report.reads for column in report.columns(task_id).numbers}


def money_columns(report: Report) -> set[str]:
    measures = report.all_measures.values()
    columns = {column for column in _number_columns(report) if is_money(column)}
    columns.update(one.parts[0].column or "" for one in measures if one.is_in(MONEY) and one.parts[0].reads_numbers)
    for measure in measures:
        # A percentage has the same unit above and below.
        sides = {part.sum for part in measure.parts if part.sum}
        if measure.is_in(PERCENT) and columns & sides:
            columns |= sides
    if report.targets and report.all_measures[report.targets.measure or report.lead].is_in(MONEY):
        columns.update(report.columns(TARGETS).numbers)
    return columns


def scale_in_heading(report: Report, column: str) -> int:
    """A count's own scale is applied only in a ratio with money, whose two sides must agree."""
    if not (power := unit_in_heading(column, report.currency).power):
        return 0
    money, ratios = money_columns(report), (one.parts for one in report.all_measures.values() if one.per)
    return power if column in money or any(per.sum == column and of.sum in money for of, per in ratios) else 0


class Converter:
    """For one column of amounts."""

    def __init__(self, report: Report, source: Source, rows: Rows, column: str, rates: Mapping[str, Decimal]) -> None:
        self._home, self._rates, self._column, self._headings = report.currency, rates, column, rows.columns
        self._has_no_currency = report.currency is None
        self._headed: str | None = None
        # The columns that name each row's currency or scale.
        self.places: list[int] = []
        self._is_in_doubt = False
        # The currency that the file states outside its table, and the one for rows that name none.
        self._stated: str | None = None
        self._default: str | None = None
        self._conflict: str | None = None
        power = scale_in_heading(report, column)
        self.scale = Scale(column, power) if power else None
        if column not in money_columns(report):
            return
        heading = unit_in_heading(column, report.currency)
        stated = {
            note.text: unit
            for note in rows.notes
            if note.kind == "unit" and (unit := unit_named(note.text, report.currency))
        }
        if not power:
            self._take_scale(stated, heading)
        if source.currency_column is False:
            return
        if heading.currency and not heading.is_vague:
            self._headed = heading.currency
            return
        self._default = next((unit.currency for unit in (heading, *stated.values()) if unit.currency), None)
        if source.currency_column:
            self.places = [[*map(folded, rows.columns)].index(folded(source.currency_column))]
            return
        if not is_converted(column):
            self._find_columns(rows, report)
        codes = sorted({unit.currency for unit in stated.values() if unit.currency and not unit.is_vague})
        if codes[1:]:
            self._conflict = f"is in a file that states both {' and '.join(codes)}. {_WHICH_COLUMN}"
        elif codes:
            self._stated = codes[0]
            self._is_in_doubt |= is_converted(column)

    def _take_scale(self, stated: Mapping[str, Unit], heading: Unit) -> None:
        for words, unit in stated.items():
            if not unit.power:
                continue
            # Under 单位：万元, a column headed （元） may or may not be an exception.
            if (self.scale and self.scale.power != unit.power) or (heading.currency and unit.currency):
                other = self.scale.words if self.scale else self._column
                self._conflict = f"is under both {quoted(words)} and {quoted(other)}. State one unit in the file."
            self.scale = Scale(words, unit.power)

    def _find_columns(self, rows: Rows, report: Report) -> None:
        found = currency_columns(rows.columns, rows.sample(SAMPLE_ROWS), report.currency)
        own = {*map(folded, _number_columns(report))}
        self.places = [place for place in found if folded(rows.columns[place]) not in own]
        # Beside an "original amount" or a rate, a plain "amount" may well be the converted one.
        others = [heading for place, heading in enumerate(rows.columns) if place not in self.places]
        is_original = is_foreign(self._column) or any(map(is_converted, others))
        self._is_in_doubt = any(map(is_foreign, others)) and not is_original
        self.places = [place for place in self.places if not is_converted(rows.columns[place])] or self.places

    @property
    def is_needed(self) -> bool:
        """Even for an amount with no sign of its own."""
        return bool(self.places or self._headed or self._default or self.scale or self._conflict)

    def conversion(self, unit: str | None, cells: Mapping[int, object]) -> Conversion:
        """For the amounts that have this sign, and these cells in `places`."""
        if self._conflict:
            raise NoRate(self._conflict)
        currency, scale = self._currency_of(unit, cells), self._scale_of(cells)
        # A report without a currency is in that of its first amount.
        self._home = home = self._home or currency
        if currency is None or home is None or currency == home:
            return Conversion(scale, taken_as=home if currency is None and self.places else None)
        is_in = f"has an amount in {currency} under `{self._column}`"
        if self._has_no_currency:
            fix = "Give the report a `currency`, or its source `currency_column: false` if that is no money."
            raise NoRate(f"{is_in}, and others are in {home}. {fix}")
        if self._is_in_doubt and not unit:
            raise NoRate(f"is in {currency}, and `{self._column}` may or may not be converted. {_WHICH_COLUMN}")
        if lacking := next((code for code in (currency, home) if code not in self._rates), None):
            raise NoRate(f"{is_in}, and the report is in {home}. Add {lacking} to `currencies.rates` in errand.yaml.")
        step = Decimal(10) ** -get_currency_precision(home)
        return Conversion(scale, Exchange(currency, self._rates[currency], self._rates[home], step))

    def _scale_of(self, cells: Mapping[int, object]) -> Scale | None:
        for place in self.places:
            if (unit := unit_named(text := str(cells[place]), self._home)) and unit.power:
                return Scale(text, unit.power)
        return self.scale

    def _currency_of(self, unit: str | None, cells: Mapping[int, object]) -> str | None:
        named = {code for code in (self._headed, self._stated) if code}
        for place in self.places:
            if text := str(cells[place] or "").strip():
                scaled = unit_named(text, self._home)
                if scaled and scaled.is_vague and named:
                    continue
                if (code := currency_named(text, self._home) or (scaled.currency if scaled else None)) is None:
                    fix = "Write a code such as USD there, or add `currency_column: false` to the source."
                    raise NoRate(f"has {quoted(text)} under `{self._headings[place]}`, which is no currency. {fix}")
                named.add(code)
        if unit and (code := currency_named(unit, min(named, default=self._home))):
            named.add(code)
        if len(named) > 1:
            fix = _WHICH_COLUMN if self.places[1:] or self._stated else "Correct the row."
            raise NoRate(f"names both {' and '.join(sorted(named))} for `{self._column}`. {fix}")
        return next(iter(named), self._default)
