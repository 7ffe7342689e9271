"""The figures of each section of a report."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal, localcontext

from config.measures import Measure
from config.reports import TARGETS
from engine.contracts.edition import Order
from jobs.reports.data.contributions import can_be_divided, contributions
from jobs.reports.data.dataset import EXACT, Cell, Cells, Combination, Dataset, Listing
from jobs.reports.data.statements import Filters
from jobs.reports.data.totals import Change, Total, change_of, groups_behind, totals_of
from jobs.reports.exceptions import Breach, Checked, Shortfall, against_limits, against_targets
from jobs.reports.period import Interval, baselines_of, interval_of, trend_of

MOST_ROWS_KEPT = 100_000
Ranking = list[tuple[str, Decimal]]


@dataclass(frozen=True)
class Step:
    """One column of a trend."""

    period: Interval
    amount: Decimal | None
    is_whole: bool


@dataclass(frozen=True)
class Line:
    """Of the table. It has an amount for each of its measures."""

    combination: Combination
    amounts: list[Decimal | None]


@dataclass(frozen=True)
class Figures:
    # The first measure whose sources gave rows. The total and its changes are its own.
    lead: str
    total: Total
    changes: list[Change]
    # Each further headline measure that has rows, and each of another source, with its change on the previous period.
    measures: dict[str, tuple[Total, Change]]
    # How many of the rows in the total are negative, and their sum.
    negatives: tuple[int, Decimal]
    # By measure: the last day with rows, and the groups whose `last` value is from before it.
    behind: dict[str, tuple[date, list[Combination]]]
    trend: list[Step]
    # Largest first. `movers` are what each group adds to the first change, when both periods are whole.
    groups: Ranking
    top: Ranking
    movers: Ranking
    # Worst first.
    table: list[Line]
    shortfalls: list[Shortfall]
    breaches: list[Breach]
    # None when there was nothing to check against: none are set, or their source failed.
    target_check: Checked | None
    limit_check: Checked | None
    listings: list[Listing]


def ranked(cells: Cells, *, lowest_first: bool = False) -> Ranking:
    amounts = [(key[0], cell.value) for key, cell in cells.items() if cell.value is not None]
    return sorted(amounts, key=lambda group: (group[1] if lowest_first else -group[1], group[0]))


def steps_of(totals: list[Total], wholes: list[Interval]) -> list[Step]:
    """Each total is of the whole step, or of the part of it that has passed."""
    return [
        Step(
            total.period,
            total.amount if total.days_with_data else None,
            total.period == whole and not total.missing_days,
        )
        for total, whole in zip(totals, wholes, strict=True)
        if total.closed_days < len(total.period.units)
    ]


class Sections:
    def __init__(self, dataset: Dataset, order: Order, filters: Filters) -> None:
        self._dataset, self._report, self._order, self._filters = dataset, dataset.report, order, filters
        self._period, self._baselines = interval_of(order), baselines_of(order)
        measures = self._report.all_measures
        self._usable = {name: one for name, one in measures.items() if not dataset.lacks(one, self._period)}

    def figures(self, over: Interval | None) -> Figures | None:
        """`over` is the part of the period that has passed. None if no measure has its rows."""
        report, order = self._report, self._order
        lead = next((name for name in [*report.shown, *report.all_measures] if name in self._usable), None)
        if lead is None:
            return None
        measure = self._usable[lead]
        with localcontext(EXACT):
            total, changes = self._compared(measure, self._baselines)
            compared = {name: self._beside(name, measure, total, changes[0]) for name in self._others(lead)}
            shortfalls, target_check = self._shortfalls()
            breaches, limit_check = self._breaches(over)
            top = (
                self._groups(report.top.measure, report.top.by, with_zeros=report.top.order == "lowest")
                if report.top
                else {}
            )
            return Figures(
                lead=lead,
                total=total,
                changes=changes,
                measures=compared,
                behind={
                    name: found
                    for name, one in self._usable.items()
                    if (found := groups_behind(self._dataset, one, self._period, self._baselines[0], self._filters))
                },
                negatives=self._dataset.negatives(measure, self._period, self._filters)
                if measure.sum
                else (0, Decimal()),
                trend=self._trend() if order.trend_start else [],
                groups=ranked(self._groups(report.chart_of, report.chart_by)),
                top=ranked(top, lowest_first=report.top.order == "lowest")[: report.top.count] if report.top else [],
                movers=self._movers(measure) if changes[0].amount is not None else [],
                table=self._table(),
                shortfalls=shortfalls,
                breaches=breaches,
                target_check=target_check,
                limit_check=limit_check,
                listings=[
                    self._dataset.listing(task_id, self._period, self._filters, MOST_ROWS_KEPT)
                    for task_id in dict.fromkeys(
                        part.source or "" for one in self._usable.values() for part in one.parts
                    )
                ],
            )

    def _measure(self, name: str | None) -> Measure | None:
        return self._usable.get(name or self._report.lead)

    def _totals(self, measure: Measure, intervals: list[Interval]) -> list[Total]:
        return totals_of(self._dataset, measure, intervals, {*self._order.days_off}, self._filters)

    def _compared(self, measure: Measure, baselines: list[Interval]) -> tuple[Total, list[Change]]:
        total, *bases = self._totals(measure, [self._period, *baselines])
        if self._order.is_all_days_off:
            return total, [Change(bases[0], amount=None, fraction=None)]
        return total, [change_of(total, base) for base in bases]

    def _others(self, lead: str) -> list[str]:
        """A source that no headline reads may lack days too, and that must be said."""
        shown = [name for name in self._report.shown if name in self._usable and name != lead]
        read = {task_id for name in (lead, *shown) for task_id in self._usable[name].tasks}
        return shown + [name for name, measure in self._usable.items() if measure.tasks - read]

    def _beside(self, name: str, lead: Measure, total: Total, change: Change) -> tuple[Total, Change]:
        """One of `figures` lacks the same days as the report's `value`."""
        measure = self._usable[name]
        if name in self._report.measures or measure.tasks != lead.tasks:
            own, (own_change,) = self._compared(measure, self._baselines[:1])
            return own, own_change
        found = self._dataset.cells(measure, [self._period, self._baselines[0]], filters=self._filters)
        own, base = (
            replace(like, amount=cell.value, blank_rows=cell.blanks)
            for like, cells in zip((total, change.base), found, strict=True)
            for cell in [cells.get((), Cell(None))]
        )
        return own, Change(base, None, None) if self._order.is_all_days_off else change_of(own, base)

    def _groups(self, name: str | None, by: str | None, *, with_zeros: bool = False) -> Cells:
        measure = self._measure(name)
        if not (measure and by):
            return {}
        (cells,) = self._dataset.cells(measure, [self._period], [by], self._filters)
        if with_zeros and (zero := self._dataset.without_rows(measure)) is not None:
            return {(value,): Cell(zero) for value in self._dataset.values_of(by, self._filters)} | cells
        return cells

    def _movers(self, measure: Measure) -> Ranking:
        by = self._report.chart_by
        if not (by and can_be_divided(measure) and self._report.can_split(measure, by)):
            return []
        before, after = self._dataset.cells(measure, [self._baselines[0], self._period], [by], self._filters)
        effects = [(group.combination[0], group.effect) for group in contributions(measure, before, after)]
        return sorted(effects, key=lambda group: (-group[1], group[0]))

    def _trend(self) -> list[Step]:
        if not (measure := self._measure(self._report.trend_of)):
            return []
        parts, wholes = trend_of(self._order)
        return steps_of(self._totals(measure, parts), wholes)

    def _table(self) -> list[Line]:
        report, table = self._report, self._report.table
        if table is None:
            return []
        # The measure that says which way is good tells best which lines need a look.
        judged = (name for name in report.tabled if report.all_measures[name].good)
        first = table.sort_by or next(judged, report.tabled[0])
        cells = {
            name: self._dataset.cells(self._usable[name], [self._period], table.by, self._filters)[0]
            for name in dict.fromkeys([*report.tabled, first])
            if name in self._usable
        }
        sign = 1 if report.all_measures[first].good == "up" else -1

        def amount(name: str, key: Combination) -> Decimal | None:
            if name not in cells:
                return None
            return cells[name][key].value if key in cells[name] else self._dataset.without_rows(self._usable[name])

        keys = sorted({key for column in cells.values() for key in column})
        keys.sort(key=lambda key: (amount(first, key) is None, sign * (amount(first, key) or 0)))
        return [Line(key, [amount(name, key) for name in report.tabled]) for key in keys]

    def _shortfalls(self) -> tuple[list[Shortfall], Checked | None]:
        dataset, targets = self._dataset, self._report.targets
        if not (targets and TARGETS in dataset.loaded) or dataset.fault_in(TARGETS, self._period):
            return [], None
        if not (measure := self._measure(targets.measure)):
            return [], None
        (total,) = self._totals(measure, [self._period])
        return against_targets(dataset, measure, self._order, total, self._filters)

    def _breaches(self, over: Interval | None) -> tuple[list[Breach], Checked | None]:
        if not (self._report.limits and (measure := self._measure(self._report.limits.measure))):
            return [], None
        (total,) = self._totals(measure, [self._period])
        return against_limits(self._dataset, measure, self._order, total, over, self._filters)
