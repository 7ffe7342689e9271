"""What has missed its target, and what is outside its limits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from config.calendars import DAY
from config.measures import Measure
from config.reports import MAIN
from engine.contracts.edition import Order
from jobs.reports.data.dataset import Cell, Combination, Dataset, Target
from jobs.reports.data.statements import Filters
from jobs.reports.data.totals import Total
from jobs.reports.period import Interval, Period, baselines_of, intervals_of


@dataclass(frozen=True)
class Shortfall:
    combination: Combination
    actual: Decimal
    target: Decimal
    # How far it is on the wrong side.
    fraction: Decimal


@dataclass(frozen=True)
class Breach:
    day: date
    combination: Combination
    actual: Decimal
    limit: Decimal


@dataclass(frozen=True)
class Checked:
    checked: int
    # Those with a blank value.
    unchecked: int
    # Those that had rows lately, and lack them on a day on which others have some.
    absent: Sequence[Combination] = ()


# The actual figure, if it is known, and the target.
_Pairs = dict[Combination, tuple[Decimal | None, Decimal]]


def against_targets(
    dataset: Dataset, measure: Measure, order: Order, total: Total, filters: Filters
) -> tuple[list[Shortfall], Checked]:
    assert dataset.report.targets
    by = dataset.report.targets.match
    targets = [target for target in dataset.targets(total.period, filters) if target.amount and target.amount > 0]
    if measure.adds_up:
        pairs = _summed(dataset, measure, by, targets, total, {*order.days_off}, filters)
    else:
        # Of targets that change from day to day, the last one holds.
        (cells,) = dataset.cells(measure, [total.period], by, filters)
        pairs = {
            target.combination: (cells.get(target.combination, Cell(None)).value, target.amount or Decimal())
            for target in sorted(targets, key=lambda target: target.day or date.min)
        }
    sign, leeway = (1, order.under_by) if order.over_by is None else (-1, order.over_by)
    shortfalls = [
        Shortfall(combination, actual, target, fraction=sign * (target - actual) / target)
        for combination, (actual, target) in pairs.items()
        if actual is not None and target > 0 and sign * (target - actual) > target * (leeway or 0)
    ]
    shortfalls.sort(key=lambda shortfall: (-shortfall.fraction, -shortfall.target, shortfall.combination))
    unknown = sum(actual is None for actual, _ in pairs.values())
    return shortfalls, Checked(len(pairs) - unknown, unknown)


def _summed(
    dataset: Dataset,
    measure: Measure,
    by: list[str],
    targets: list[Target],
    total: Total,
    days_off: set[date],
    filters: Filters,
) -> _Pairs:
    # A missing day adds nothing to the target, so it cannot put anything under it. A window has its share of a day's.
    shares = {
        unit.first_day: Decimal(unit.length // timedelta(minutes=1)) / (DAY // timedelta(minutes=1))
        for unit in total.period.units
        if unit.first_day not in total.missing_days
    }
    working = sum((share for day, share in shares.items() if day not in days_off), Decimal())
    due: dict[Combination, Decimal] = defaultdict(Decimal)
    for combination, amount, day in targets:
        due[combination] += (amount or Decimal()) * (working if day is None else shares.get(day, Decimal()))
    # Sales on a day without a target do not make up for another day.
    dated = {(target.combination, target.day) for target in targets}
    actual: dict[Combination, Decimal] = defaultdict(Decimal)
    blank = set[Combination]()
    for unit, cells in zip(total.period.units, dataset.cells(measure, total.period.units, by, filters), strict=True):
        for combination, cell in cells.items():
            # A blank could be the very amount that it lacks.
            blank.update([combination] if cell.blanks else [])
            if (combination, None) in dated or (combination, unit.first_day) in dated:
                actual[combination] += cell.value or 0
    return {
        combination: (None if combination in blank else actual[combination], due[combination]) for combination in due
    }


def against_limits(
    dataset: Dataset, measure: Measure, order: Order, total: Total, over: Interval | None, filters: Filters
) -> tuple[list[Breach], Checked]:
    """`over` is the part of the period that has passed."""
    assert dataset.report.limits
    by, units = dataset.report.limits.by, total.period.units
    cells = {
        (unit.first_day, combination): cell
        for unit, found in zip(units, dataset.cells(measure, units, by, filters), strict=True)
        for combination, cell in found.items()
    }
    blank = {key for key, cell in cells.items() if cell.value is None or (cell.blanks and measure.adds_up)}
    amounts = {key: cell.value or Decimal() for key, cell in cells.items() if key not in blank}
    ended = {unit.first_day for unit in over.units} if over else set()
    # The days on which something must come up to the lower limit.
    due = {unit.first_day for unit in units if order.below is not None} - {*order.days_off, *total.missing_days}
    absent: set[Combination] = set()

    def names_in(*intervals: Interval) -> set[Combination]:
        """An instant query has rows only for the report's own intervals, so those are named too."""
        return {name for found in dataset.cells(measure, intervals, by, filters) for name in found}

    if due and measure.adds_up and dataset.report.means_zero(measure.source or MAIN):
        known = names_in(dataset.days, *intervals_of(order)) if by else {()}
        amounts |= {(day, name): Decimal() for day in due for name in known if (day, name) not in cells}
    elif due:
        lately = Period(baselines_of(order)[0].first_day, order.end)
        known = names_in(lately, baselines_of(order)[0], total.period) if by else set()
        absent = {name for name in known if any((day, name) not in cells for day in due & ended)}
    # A day that is not over may yet reach the lower limit.
    checkable = {key: amount for key, amount in amounts.items() if key[0] in ended or order.above is not None}
    breaches = []
    for (day, combination), actual in checkable.items():
        if order.below is not None and actual < order.below and day in ended and day not in order.days_off:
            breaches.append(Breach(day, combination, actual, order.below))
        elif order.above is not None and actual > order.above:
            breaches.append(Breach(day, combination, actual, order.above))
    breaches.sort(key=lambda breach: (-abs(breach.actual - breach.limit), breach.day, breach.combination))
    return breaches, Checked(len(checkable), len(blank), sorted(absent))
