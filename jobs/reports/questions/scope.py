"""The rows that an answer is about, and what must be said of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from config.measures import Measure
from config.reports import MAIN
from config.text import Text
from engine.i18n import _, ngettext
from engine.i18n.punctuation import COMMA
from jobs.reports.caveats import format_missing
from jobs.reports.chart import Chart
from jobs.reports.data.dataset import Cell, Cells, Dataset
from jobs.reports.data.statements import Filters
from jobs.reports.data.totals import Total, totals_of
from jobs.reports.formats import clip, format_moment, format_period
from jobs.reports.own_rows import spelt_as
from jobs.reports.period import Interval
from jobs.reports.phrasing import Phrasing
from jobs.reports.questions.question import Values
from jobs.reports.sentences import no_figure, untested_in_words
from jobs.reports.source_notes import SourceNotes

_MISSING = _("No data for {days}. That is missing data, not zero.")
_WITHOUT = _("without {names}")
_OWN = _("your own part")
_CONVERTED = _("Other currencies are converted to {currency}.")
_AS_OF = _("The data is from {when}, before the period ended.")


@dataclass(frozen=True)
class Reply:
    title: str
    body: str = ""
    fields: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    chart: Chart | None = None


@dataclass(frozen=True)
class Scope:
    dataset: Dataset
    phrasing: Phrasing
    days_off: set[date]
    # The values of the limiting column that the reader may see, if not all.
    own: list[str] | None
    values: Values = field(default_factory=dict)
    excluded: Values = field(default_factory=dict)

    @property
    def readable(self) -> Filters:
        rule = self.dataset.report.own_rows
        if rule is None or self.own is None:
            return {}
        return {rule.column: spelt_as(self.own, self.dataset.values_of(rule.column))}

    @property
    def filters(self) -> Filters:
        filters = dict(self.readable)
        for column in {*self.values, *self.excluded}:
            known = list(filters.get(column, self.dataset.values_of(column)))
            kept = spelt_as(list(self.values[column]), known) if column in self.values else known
            filters[column] = {*kept} - {*spelt_as(list(self.excluded.get(column, ())), known)}
        return filters

    def totals(self, measure: Measure, intervals: Sequence[Interval]) -> list[Total]:
        """A day is missing if the source has no rows for it, and not because one group has none."""
        wholes = totals_of(self.dataset, measure, intervals, self.days_off, self.readable)
        if not (self.values or self.excluded):
            return wholes
        none = Cell(self.dataset.without_rows(measure))
        cells = [found.get((), none) for found in self.cells(measure, intervals)]
        return [
            replace(whole, amount=cell.value, rows=cell.rows, blank_rows=cell.blanks, untested_rows=cell.untested)
            for whole, cell in zip(wholes, cells, strict=True)
        ]

    def cells(self, measure: Measure, intervals: Sequence[Interval], by: Sequence[str] = ()) -> list[Cells]:
        return self.dataset.cells(measure, intervals, by, self.filters)

    def figure(self, measure: Measure, total: Total) -> str:
        if total.amount is None or not total.days_with_data:
            has_none = total.days_with_data and not total.rows
            return self.phrasing.say(_("no rows") if has_none else no_figure(measure, total))
        words = self.phrasing.exact(measure, total.amount)
        if total.missing_days:
            return self.phrasing.say(_("{figure} (partial)"), figure=words)
        return self.phrasing.say(_("{figure} (without blank values)"), figure=words) if total.blank_rows else words

    def dates(self, interval: Interval) -> str:
        return self.phrasing.say(format_period(interval))

    @property
    def groups(self) -> list[str]:
        """The filters, in words."""
        phrasing = self.phrasing

        def listed(column: str, values: Sequence[str]) -> str:
            return clip(phrasing.say(COMMA).join(phrasing.names([column], (value,)) for value in values), 80)

        named = [listed(*both) for both in self.values.items()]
        named += [phrasing.say(_WITHOUT, names=listed(*both)) for both in self.excluded.items()]
        return named + ([phrasing.say(_OWN)] if self.own is not None else [])

    def title(self, subject: str, interval: Interval) -> str:
        return " · ".join([subject, *self.groups, self.dates(interval)])

    def subtitle(self, measure: Measure, interval: Interval) -> str:
        return " · ".join(filter(None, [*self.groups, self.dates(interval), self.phrasing.currency(measure)]))

    def caveats(self, name: str, totals: Sequence[Total], now: datetime) -> Iterator[Text]:
        """The first total is that of the period asked about."""
        measure = self.phrasing.measure(name)
        if totals[0].untested_rows:
            yield untested_in_words(self.phrasing.label(name), totals[0].untested_rows)
        for total in totals:
            if total.missing_days:
                yield _MISSING.format(days=format_missing(total))
        if blanks := totals[0].blank_rows:
            yield ngettext(
                "Left out for having no value: {count:,} row.", "Left out for having no value: {count:,} rows.", blanks
            )
        period, report, zone = totals[0].period, self.dataset.report, self.dataset.zone
        first, last = period.first_day.isoformat(), period.last_day.isoformat()
        for loaded in (self.dataset.loaded[part.source or MAIN] for part in measure.parts):
            if loaded.as_of and loaded.as_of < min(period.bounds(zone)[1], now):
                yield _AS_OF.format(when=format_moment(loaded.as_of.astimezone(zone)))
            if loaded.conversions.sums and self.phrasing.currency(measure):
                yield _CONVERTED.format(currency=report.currency)
            # The notes name rows that may be someone else's.
            notes = [one for one in loaded.notes if (one.first or "")[:10] <= last and (one.last or last)[:10] >= first]
            yield from SourceNotes(notes if self.own is None else ()).remarks(report.currency, self.phrasing.numbers)
