"""How a report's measures, dimensions and amounts are written for one reader."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from config.measures import MONEY, NUMBER, PERCENT, Measure
from config.reports import Report
from config.text import Language, Text
from engine.contracts.edition import Style
from engine.executor.kinds.table.headings import is_money
from engine.executor.kinds.table.scales import without_unit
from engine.i18n import _
from jobs.reports.data.money import scale_in_heading
from jobs.reports.formats import Numbers, clip, one_line
from jobs.reports.own_rows import same_name

_LONGEST_NAME = 32
_POINTS = _("{figure} points")
_WORSE, _BETTER = _("{change}, worse"), _("{change}, better")


@dataclass(frozen=True)
class Phrasing:
    report: Report
    style: Style

    @property
    def language(self) -> Language:
        return self.style.language

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers.of(self.style)

    def say(self, words: Text, **arguments: object) -> str:
        return (words.format(**arguments) if arguments else words).of(self.language)

    def say_spaced(self, words: Text, **labels: str) -> str:
        """Chinese runs on, but a column's own name must stand apart."""
        spaced = {name: f" {label} " if label.isascii() else label for name, label in labels.items()}
        return re.sub(r" (?=[.,:。，：（])|(?<=[，：]) ", "", one_line(self.say(words, **spaced)))

    def label(self, name: str) -> str:
        """Of a measure, a dimension or a column."""
        report = self.report
        summing = (one for one in report.measures.values() if one.sum == name and not one.where)
        named = report.measures.get(name) or report.dimensions.get(name)
        label = (named and named.label) or report.labels.get(name.strip())
        if label := label or next((one.label for one in summing if not named), None):
            return one_line(label.of(self.language))
        if name in report.measures:
            return name.replace("_", " ")
        # The figures are in whole units, so the heading's 万元 would mislead.
        return one_line((scale_in_heading(report, name) and without_unit(name)) or name)

    def labels(self, columns: Sequence[str]) -> str:
        return " / ".join(map(self.label, columns))

    @cached_property
    def _value_labels(self) -> dict[tuple[str, str], str]:
        return {
            (column, same_name(value)): named.label.of(self.language)
            for column, dimension in self.report.all_dimensions.items()
            for value, named in dimension.values.items()
            if named.label
        }

    def name(self, column: str, value: str) -> str:
        """The data's own text, unless the dimension has a label for it."""
        label = self._value_labels.get((column, same_name(value))) if self._value_labels else None
        return one_line(label or value) or self.say(_("(blank)"))

    def names(self, columns: list[str] | tuple[str, ...], values: tuple[str, ...]) -> str:
        """Of one group, short enough for a message."""
        return " / ".join(clip(self.name(*both), _LONGEST_NAME) for both in zip(columns, values, strict=True))

    def measure(self, name: str | None) -> Measure:
        return self.report.all_measures[name or self.report.lead]

    def currency(self, measure: Measure) -> str | None:
        """Without a unit, it is money if its column is headed so."""
        goes_by_heading = not measure.unit and measure.reads_numbers and is_money(measure.column or "")
        return self.report.currency if measure.is_in(MONEY) or goes_by_heading else None

    def exact(self, measure: Measure, amount: Decimal, *, apart_from: Decimal = Decimal()) -> str:
        """A percentage has as many decimals as tell it from `apart_from`."""
        if measure.is_in(PERCENT):
            return self.numbers.percent(amount, apart_from=apart_from)
        if currency := self.currency(measure):
            return self.numbers.exact(amount, currency)
        if any(self.report.reads[task_id].promql for task_id in measure.tasks):
            return self._with_unit(measure, self.numbers.estimated(amount))
        is_divided = measure.kind in ("ratio", "mean")
        return self._with_unit(measure, self.numbers.divided(amount) if is_divided else self.numbers.exact(amount))

    def brief(self, measure: Measure, amount: Decimal) -> str:
        if currency := self.currency(measure):
            return self.numbers.brief(amount, currency)
        if not measure.is_in(PERCENT) and self.numbers.in_wan(amount):
            return self._with_unit(measure, self.numbers.brief(amount, None))
        return self.exact(measure, amount)

    def bare(self, measure: Measure, amount: Decimal) -> str:
        """For a chart, whose font may lack a currency's symbol."""
        currency = self.currency(measure)
        return self.numbers.bare(amount, currency) if currency else one_line(self.brief(measure, amount))

    def size(self, measure: Measure, change: Decimal) -> str:
        """A percentage changes by points, which are not percent of it."""
        if measure.is_in(PERCENT):
            return self.say(_POINTS, figure=self.numbers.percent(change).removesuffix("%"))
        return self.brief(measure, change)

    def signed(self, measure: Measure, change: Decimal) -> str:
        return ("+" if change > 0 else "") + self.size(measure, change)

    def bare_change(self, measure: Measure, change: Decimal) -> str:
        size = self.size(measure, change) if measure.is_in(PERCENT) else self.bare(measure, change)
        return ("+" if change > 0 else "") + size

    def judged(self, measure: Measure, change: Decimal, words: str) -> str:
        """With whether that is good, if the measure says which way is."""
        is_worse = measure.is_worse(change)
        return words if is_worse is None else self.say(_WORSE if is_worse else _BETTER, change=words)

    def _with_unit(self, measure: Measure, figure: str) -> str:
        if measure.unit is None or measure.is_in(NUMBER) or measure.is_in(MONEY):
            return figure
        unit = one_line(measure.unit.of(self.language))
        return f"{figure} {unit}" if unit[:1].isascii() and unit != "%" else figure + unit
