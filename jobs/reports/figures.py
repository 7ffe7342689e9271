"""A report's arithmetic. What is unknown stays unknown: it never becomes a zero."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Context, Decimal, localcontext
from itertools import product

from config.reports import Measure, Report
from engine.contracts.edition import Order
from jobs.reports.period import Period, baselines_of
from jobs.reports.rows import Row, Target
from jobs.reports.tally import Combination, Tally

# The default 28 digits would round a large sum of long fractions.
_EXACT = Context(prec=100)
Ranking = list[tuple[str, Decimal]]


@dataclass(frozen=True)
class Total:
    """The sum of a period's values, and what it lacks."""

    period: Period
    amount: Decimal
    # Days without a single value.
    missing_days: list[date]
    blank_rows: int
    # Days off without rows.
    closed_days: int

    @property
    def days_due(self) -> int:
        """With none missing, even a period of days off has a total."""
        return self.period.length.days - (self.closed_days if self.missing_days else 0)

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


@dataclass(frozen=True)
class Step:
    """One column of the trend."""

    period: Period
    amount: Decimal | None
    is_whole: bool


@dataclass(frozen=True)
class Shortfall:
    combination: Combination
    actual: Decimal
    target: Decimal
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


@dataclass(frozen=True)
class Figures:
    tally: Tally
    total: Total
    changes: list[Change]
    # Each further figure, and what it was in the previous period.
    measures: dict[str, tuple[Decimal | None, Decimal | None]]
    trend: list[Step]
    # Largest first. `movers` are each group's change on the previous period, when both periods are whole.
    groups: Ranking
    top: Ranking
    movers: Ranking
    # Worst first.
    shortfalls: list[Shortfall]
    breaches: list[Breach]
    # None when there was nothing to check against: none are set, or their source failed.
    target_check: Checked | None
    limit_check: Checked | None


def compute_figures(
    report: Report, order: Order, rows: Iterable[Row], targets: Iterable[Target] | None, today: date
) -> Figures:
    period = Period.of(order)
    with localcontext(_EXACT):
        tally = Tally(report, order, rows)
        total = _total(report, tally, period)
        changes = [_change(total, _total(report, tally, baseline)) for baseline in baselines_of(order)]
        if order.is_all_days_off:
            changes = [Change(changes[0].base, amount=None, fraction=None)]
        is_comparable = changes[0].amount is not None
        moved = {
            name: tally.groups.get(name, 0) - tally.groups_before.get(name, Decimal())
            for name in tally.groups | tally.groups_before
        }
        shortfalls, target_check = _against_targets(tally, targets, total, order.under_by)
        breaches, limit_check = _against_limits(report, tally, order, total, today)
        return Figures(
            tally=tally,
            total=total,
            changes=changes,
            measures={
                name: (
                    _measured(measure, tally, period),
                    _measured(measure, tally, changes[0].base.period) if is_comparable else None,
                )
                for name, measure in report.figures.items()
            },
            trend=_trend(report, order, tally),
            groups=_ranked(tally.groups),
            top=_ranked(tally.top)[: report.top.count] if report.top else [],
            movers=_ranked(moved) if is_comparable else [],
            shortfalls=shortfalls,
            breaches=breaches,
            target_check=target_check,
            limit_check=limit_check,
        )


def _ranked(sums: Mapping[str, Decimal]) -> Ranking:
    return sorted(sums.items(), key=lambda group: (-group[1], group[0]))


def _total(report: Report, tally: Tally, period: Period) -> Total:
    days = period.days
    every_sum = tally.sums[report.value]
    sums = {day: every_sum[day] for day in days if day in every_sum and day not in tally.unreadable}
    # The days that are missing unless they have a sum.
    due = {day for day in days if tally.blanks[day]}
    if report.no_rows == "missing":
        due |= {*days} - tally.days_off
    else:
        due -= tally.with_other_figures
    due |= tally.unreadable
    return Total(
        period=period,
        amount=sum(sums.values(), Decimal()),
        missing_days=[day for day in days if day not in sums and day in due],
        blank_rows=sum(tally.blanks[day] for day in days),
        closed_days=sum(day in tally.days_off and day not in sums and day not in due for day in days),
    )


def _change(total: Total, base: Total) -> Change:
    if total.missing_days or base.missing_days:
        return Change(base, amount=None, fraction=None)
    amount = total.amount - base.amount
    return Change(base, amount, fraction=amount / base.amount if base.amount > 0 else None)


def _measured(measure: Measure, tally: Tally, period: Period) -> Decimal | None:
    if measure.percentile:
        values = sorted(value for day in period.days for value in tally.values[measure.of].get(day, ()))
        return values[math.ceil(len(values) * measure.percentile / 100) - 1] if values else None
    if measure.per:
        days = tally.ratios[measure.of, measure.per]
        pairs = [days[day] for day in period.days if day in days]
        whole = sum(whole for _, whole in pairs)
        return sum((part for part, _ in pairs), Decimal()) / whole if whole else None
    found = [tally.sums[measure.of][day] for day in period.days if day in tally.sums[measure.of]]
    return sum(found, Decimal()) if found else None


def _trend(report: Report, order: Order, tally: Tally) -> list[Step]:
    steps = []
    for whole in Period(order.trend_start, order.end).steps(order.granularity) if order.trend_start else []:
        total = _total(report, tally, part := Period(whole.start, min(whole.end, order.end)))
        if total.closed_days == part.length.days:
            continue
        amount = _measured(report.figures[report.trend_of], tally, part) if report.trend_of else total.amount
        steps.append(Step(part, amount if total.days_with_data else None, part == whole and not total.missing_days))
    return steps


def _against_targets(
    tally: Tally, targets: Iterable[Target] | None, total: Total, under_by: Decimal | None
) -> tuple[list[Shortfall], Checked | None]:
    if targets is None or under_by is None:
        return [], None
    # A missing day adds nothing to the target, so it cannot put anything under it.
    days = {*total.period.days} - {*total.missing_days}
    due: dict[Combination, Decimal] = defaultdict(Decimal)
    working, every_day = len(days - tally.days_off), set[Combination]()
    dated: set[tuple[Combination, date]] = set()
    for entry in targets:
        if entry.daily is None or entry.daily <= 0:
            continue
        if entry.day is None:
            every_day.add(entry.combination)
            due[entry.combination] += entry.daily * working
        elif entry.day in total.period:
            dated.add((entry.combination, entry.day))
            due[entry.combination] += entry.daily if entry.day in days else 0
    checkable, shortfalls = due.keys() - tally.matched_blank, []
    for combination in checkable:
        # Sales on a day without a target do not make up for another day.
        by_day, target = tally.matched.get(combination, {}), due[combination]
        actual = sum(
            (by_day[day] for day in by_day if combination in every_day or (combination, day) in dated), Decimal()
        )
        if target > 0 and target - actual > target * under_by:
            shortfalls.append(Shortfall(combination, actual, target, fraction=(target - actual) / target))
    shortfalls.sort(key=lambda shortfall: (-shortfall.fraction, -shortfall.target, shortfall.combination))
    return shortfalls, Checked(len(checkable), len(due) - len(checkable))


def _against_limits(
    report: Report, tally: Tally, order: Order, total: Total, today: date
) -> tuple[list[Breach], Checked | None]:
    if order.below is None and order.above is None:
        return [], None
    keys, breaches = {*tally.limited}, []
    days = {*total.period.days} - tally.days_off - {*total.missing_days} if order.below is not None else set()
    absent: set[Combination] = set()
    if report.no_rows == "zero":
        keys.update(product(days, tally.limited_known))
    else:
        since = baselines_of(order)[0].start
        lately = [combination for combination, last in tally.limited_known.items() if last >= since]
        present, over = keys | tally.limited_blank, [day for day in days if day < today]
        absent = {combination for combination in lately if any((day, combination) not in present for day in over)}
    # A day that is not over may yet reach the lower limit.
    checkable = {key for key in keys - tally.limited_blank if key[0] < today or order.above is not None}
    for key in checkable:
        actual = tally.limited.get(key, Decimal())
        if order.below is not None and actual < order.below and key[0] < today and key[0] not in tally.days_off:
            breaches.append(Breach(*key, actual, order.below))
        elif order.above is not None and actual > order.above:
            breaches.append(Breach(*key, actual, order.above))
    breaches.sort(key=lambda breach: (-abs(breach.actual - breach.limit), breach.day, breach.combination))
    return breaches, Checked(len(checkable), len(tally.limited_blank), sorted(absent))
