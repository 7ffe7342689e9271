"""A measure over a whole interval, with the days that it lacks, and its change on another interval."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from config.measures import ROWS, Measure
from config.reports import MAIN
from jobs.reports.data.dataset import EXACT, Cell, Combination, Dataset
from jobs.reports.data.statements import ALL_ROWS, Filters
from jobs.reports.period import Interval, Period


@dataclass(frozen=True)
class Total:
    period: Interval
    # None if the rows give no figure, as with a ratio to nothing.
    amount: Decimal | None
    # Days without a single value. A window is missing as a whole, under its first day.
    missing_days: list[date]
    rows: int
    blank_rows: int
    # Days off without rows.
    closed_days: int
    # Rows that lack the number which the measure's filter compares.
    untested_rows: int = 0

    @property
    def days_due(self) -> int:
        """With none missing, even a period of days off has a total."""
        return len(self.period.units) - (self.closed_days if self.missing_days else 0)

    @property
    def days_with_data(self) -> int:
        return self.days_due - len(self.missing_days)


@dataclass(frozen=True)
class Change:
    base: Total
    # None unless both periods have all their days.
    amount: Decimal | None
    # None too when the base is zero or negative.
    fraction: Decimal | None


def change_of(total: Total, base: Total) -> Change:
    if total.missing_days or base.missing_days or total.amount is None or base.amount is None:
        return Change(base, amount=None, fraction=None)
    amount = EXACT.subtract(total.amount, base.amount)
    return Change(base, amount, fraction=EXACT.divide(amount, base.amount) if base.amount > 0 else None)


def totals_of(
    dataset: Dataset,
    measure: Measure,
    intervals: Sequence[Interval],
    days_off: Collection[date],
    filters: Filters = ALL_ROWS,
) -> list[Total]:
    units = list(dict.fromkeys(unit for interval in intervals for unit in interval.units))
    missing, closed = _gaps(dataset, measure, units, days_off, filters)
    totals = []
    for interval, cells in zip(intervals, dataset.cells(measure, intervals, filters=filters), strict=True):
        cell = cells.get((), Cell(None))
        lacking = [unit.first_day for unit in interval.units if unit in missing]
        is_zero = cell.value is None and not cell.untested and measure.is_a_tally
        amount = Decimal() if is_zero else cell.value
        days_closed = len(closed & {*interval.units})
        totals.append(Total(interval, amount, lacking, cell.rows, cell.blanks, days_closed, cell.untested))
    return totals


def _gaps(
    dataset: Dataset, measure: Measure, units: list[Interval], days_off: Collection[date], filters: Filters
) -> tuple[set[Interval], set[Interval]]:
    """The days or windows that a source of the measure lacks, and the days off on which it has no rows."""
    missing, closed = set[Interval](), set[Interval]()
    for task_id in measure.tasks:
        # Only a sum is unknown on a day whose rows are all blank.
        probe = measure if measure.kind == "sum" else Measure(count=ROWS, source=task_id)
        faults, means_zero = dataset.loaded[task_id].faults, dataset.report.means_zero(task_id)
        for unit, cells in zip(units, dataset.cells(probe, units, filters=filters), strict=True):
            cell, is_off = cells.get((), Cell(None)), isinstance(unit, Period) and unit.start in days_off
            is_blank = cell.blanks and not (means_zero and cell.beside)
            if faults.keys() & {*unit.days} or (cell.value is None and (is_blank or not (means_zero or is_off))):
                missing.add(unit)
            elif cell.value is None and is_off:
                closed.add(unit)
    one_sided = dataset.one_sided_days(measure, units, filters)
    missing |= {unit for unit in units if unit.first_day in one_sided}
    return missing, closed - missing


def groups_behind(
    dataset: Dataset, measure: Measure, period: Interval, before: Interval, filters: Filters
) -> tuple[date, list[Combination]] | None:
    """For `last` values that make one: the period's last day with rows, and the groups that had rows only earlier."""
    if not measure.across:
        return None
    columns = dataset.report.dimensions_of(measure.source or MAIN)
    *days, earlier = dataset.cells(measure, [*period.units, before], columns, filters)
    filled = [(unit, cells) for unit, cells in zip(period.units, days, strict=True) if cells]
    behind = sorted({*earlier, *(key for cells in days for key in cells)} - {*filled[-1][1]}) if filled else []
    return (filled[-1][0].last_day, behind) if behind else None
