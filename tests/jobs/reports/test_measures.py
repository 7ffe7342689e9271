"""Every measure, section and "why" against an independent computation on seeded random rows."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest

from jobs.reports.build import facts_of
from jobs.reports.data.contributions import explain
from jobs.reports.data.dataset import EXACT, Dataset
from jobs.reports.data.totals import totals_of
from jobs.reports.data.wanted import Wanted
from jobs.reports.orders import order_for
from jobs.reports.period import Period, Window
from tests.jobs.reports.reference import (
    CLOCK_CHANGES,
    DAY,
    LONDON,
    MEASURES,
    SERVICES,
    SIDES,
    WORKSPACE,
    as_rows,
    calls,
    exact,
    expected,
    grouped,
    report_of,
    seeded,
    window,
    within,
)

LATER = datetime(2026, 12, 1, tzinfo=UTC)
ADDED = ("calls", "cost", "errors", "error_cost", "listed", "unknown")
# What an interval without rows gives.
NO_ROWS = dict.fromkeys((*ADDED, "users"), 0)


def dataset_of(report, around, **rows):
    days = Period(around - 9 * DAY, around + 3 * DAY)
    return Dataset(report, Wanted(LONDON, {}, days, days), {task: as_rows(own) for task, own in rows.items()})


def values(cells):
    return {key: exact(cell.value) for key, cell in cells.items()}


@pytest.mark.parametrize("seed", range(4))
def test_every_measure_of_every_group(seed):
    chance, around, rows = seeded(seed)
    dataset = dataset_of(report := report_of(), around, query=rows)
    days = [*Period(around - 9 * DAY, around + 3 * DAY).units, Period(around - 6 * DAY, around + 2 * DAY)]
    windows = [window(around, chance.randrange(-60, 180, 5), chance.choice([1, 15, 60, 1440])) for _ in range(12)]
    north = [row for row in rows if row["region"] == "north"]
    for name, measure in report.all_measures.items():
        for intervals, by, filters, kept in [
            (days, (), {}, rows),
            (days, ("service", "region"), {}, rows),
            ([*windows, days[-1]], ("service",), {"region": ["north"]}, north),
        ]:
            found = dataset.cells(measure, intervals, by, filters)
            assert list(map(values, found)) == [expected(name, within(kept, one), by) for one in intervals], name


def test_every_percentile_is_the_nearest_rank():
    day = CLOCK_CHANGES[0]
    sizes, noon = (1, 2, 3, 7, 10, 20, 25, 50, 100, 300), window(day, 600, 1).start
    rows = [{"at": noon, "service": size, "ms": rank + 1} for size in sizes for rank in range(size)]
    percents = [7, 14, 28, 29, 55, 56, 57, 58, 90, 95, 99, Decimal("99.9"), Decimal("0.1"), Decimal("33.33")]
    measures = {f"p{percent}": {"percentile": percent, "of": "ms"} for percent in percents}
    dataset = dataset_of(report := report_of(measures=measures, dimensions={"service": None}), day, query=rows)
    for measure in report.all_measures.values():
        (found,) = dataset.cells(measure, [Period(day, day + DAY)], ["service"])
        assert values(found) == {(str(size),): -(-Fraction(measure.percentile) * size // 100) for size in sizes}


@pytest.mark.parametrize("no_rows", ["missing", "zero"])
@pytest.mark.parametrize("seed", range(2))
def test_a_ratio_of_two_sources_is_of_the_days_that_both_have(seed, no_rows):
    chance, around, rows = seeded(seed)
    period = Period(around - 9 * DAY, around + 3 * DAY)
    orders = [row for row in calls(chance, around) if row["at"].astimezone(LONDON).date() != around]
    measures = {"conversion": {"ratio": {"count": "rows", "source": "orders"}, "per": {"count": "rows"}}}
    report = report_of(measures=measures, sources={"orders": {"tool": "orders", "no_rows": no_rows}})
    dataset, measure = dataset_of(report, around, query=rows, query_orders=orders), report.all_measures["conversion"]
    shared = [day for day in period.units if within(rows, day) and (within(orders, day) or no_rows == "zero")]
    above, below = ([row for day in shared for row in within(own, day)] for own in (orders, rows))
    (total,) = totals_of(dataset, measure, [period], [])
    assert exact(total.amount) == Fraction(len(above), len(below))
    assert total.missing_days == [day.start for day in period.units if day not in shared]
    tops, bottoms = (expected("calls", own, ["service"]) for own in (above, below))
    found = values(dataset.cells(measure, [period], ["service"])[0])
    assert {key: value for key, value in found.items() if value is not None} == {
        key: Fraction(tops.get(key, 0), count) for key, count in bottoms.items() if key in tops or no_rows == "zero"
    }


def whole(name, rows):
    return expected(name, rows).get((), NO_ROWS.get(name))


def ranking(name, rows, by, sign=-1):
    amounts = [(key[0], amount) for key, amount in expected(name, rows, [by]).items() if amount is not None]
    return sorted(amounts, key=lambda group: (sign * group[1], group[0]))


def as_fractions(found):
    return [(name, exact(amount)) for name, amount in found]


@pytest.mark.parametrize(("seed", "name"), [(seed, name) for seed, name in enumerate([*MEASURES, *MEASURES])])
def test_every_section_of_a_report_on_any_measure(seed, name):
    chance, around, rows = seeded(seed)
    if is_window := seed >= len(MEASURES):
        period = window(around, chance.choice([-30, 0, 60]), chance.choice([90, 120]))
        start = (period.start.astimezone(LONDON) - 7 * DAY).astimezone(UTC)
        before = Window(period.start - period.length, period.start, LONDON)
        baselines, units = [before, Window(start, start + period.length, LONDON)], [period]
    else:
        period = Period(around - DAY * chance.randrange(2), around + DAY * chance.randint(1, 2))
        baselines = [Period(period.start - shift, period.end - shift) for shift in (period.length, 7 * DAY)]
        units = period.units
    own, other, is_over = within(rows, period), chance.choice([one for one in MEASURES if one != name]), seed % 3 == 0
    usual = abs(whole(name, rows) or 100) / (60 if name in ADDED else 1)
    limit = Decimal(f"{float(usual):.4f}")
    goals = [{"service": service, "goal": limit * chance.choice([1, 2, 9])} for service in SERVICES[:5]]
    side = {"over_by" if is_over else "under_by": "10%"}
    report = report_of(
        covers=f"{period.length // timedelta(minutes=1)}m" if is_window else None,
        headline=[name, other],
        table={"by": ["service", "region"], "measures": [name, other]},
        chart_by="service",
        trend_days=5,
        top={"by": "service", "count": 3, "order": "lowest" if is_over else "highest"},
        targets={"source": "goals", "match": "service", "column": "goal"} | side,
        limits={"by": "region", "below": limit, "above": 2 * limit},
    )
    order = order_for(WORKSPACE, report, period, "scheduled")
    figures = facts_of(report, order, {"query": as_rows(rows), "query_targets": as_rows(goals)}, LATER).figures

    def lacking(interval, name=name):
        """The days without rows, and for a sum those with nothing but blanks."""
        days = {unit: within(rows, unit) for unit in interval.units}
        is_sum = "sum" in MEASURES[name][0]
        return [unit for unit, some in days.items() if not some or (is_sum and whole(name, some) is None)]

    total = whole(name, own)
    for one, found in ((name, figures.total), (other, figures.measures[other][0])):
        assert found.missing_days == [unit.first_day for unit in lacking(period, one)]
        if found.days_with_data:
            # A sum whose only rows are blank is zero on its other days.
            assert exact(found.amount) == (whole(one, own) or 0 if one in ADDED else whole(one, own))
    for change, baseline in zip(figures.changes, baselines, strict=True):
        base = whole(name, within(rows, baseline))
        is_known = None not in (total, base) and not lacking(period) and not lacking(baseline)
        assert exact(change.amount) == (total - base if is_known else None)
        assert exact(change.fraction) == (Fraction(total - base) / base if is_known and base > 0 else None)
    assert len(figures.trend) == (12 if is_window else 5)
    for step in figures.trend:
        assert exact(step.amount) == (None if lacking(step.period) else whole(name, within(rows, step.period)))

    assert as_fractions(figures.groups) == ranking(name, own, "service")
    assert as_fractions(figures.top) == ranking(name, own, "service", 1 if is_over else -1)[:3]
    first, second = (expected(one, own, ["service", "region"]) for one in (name, other))
    lines = sorted(first, key=lambda key: (first[key] is None, -(first[key] or 0), key))
    assert [(line.combination, *map(exact, line.amounts)) for line in figures.table] == [
        (key, first[key], second[key]) for key in lines
    ]

    def is_unknown(some):
        """A blank could be the very amount that a sum lacks."""
        counted = [row for row in some if name == "cost" or (name == "error_cost" and (row["status"] or 0) >= 500)]
        return whole(name, some) is None or any(row["cost"] is None for row in counted)

    days = sum(Fraction(unit.length // timedelta(minutes=1), 1440) for unit in units if unit not in lacking(period))
    missed = {}
    for goal in goals:
        some = [row for row in own if row["service"] == goal["service"]]
        due, actual = Fraction(goal["goal"]) * (days if name in ADDED else 1), whole(name, some)
        is_known = due > 0 and not is_unknown(some) and (some or name in ADDED)
        if is_known and (off := (actual - due if is_over else due - actual) / due) > Fraction(1, 10):
            missed[goal["service"],] = (actual, due, off)
    assert {
        one.combination: tuple(map(exact, (one.actual, one.target, one.fraction))) for one in figures.shortfalls
    } == missed

    outside = {
        (unit.first_day, key): whole(name, some)
        for unit in units
        for key, some in grouped(within(rows, unit), ["region"]).items()
        if not is_unknown(some) and not Fraction(limit) <= whole(name, some) <= 2 * Fraction(limit)
    }
    assert {(one.day, one.combination): exact(one.actual) for one in figures.breaches} == outside


def kitagawa(before, after):
    """From each group's part and whole: how much of the change is from weights, and each group's own from its rate."""
    mix, rates = Fraction(), {}
    for key in before | after:
        sides = [side.get(key, (0, 0)) for side in (before, after)]
        old_weight, new_weight = (
            Fraction(own[1]) / sum(whole for _, whole in side.values())
            for own, side in zip(sides, (before, after), strict=True)
        )
        # A group that is there only once has one rate.
        known = [Fraction(part) / whole for part, whole in sides if whole] or [0]
        mix += (new_weight - old_weight) * (known[0] + known[-1]) / 2
        rates[key] = (known[-1] - known[0]) * (old_weight + new_weight) / 2
    return mix, rates


def near(number):
    return round(Fraction(number), 60)


@pytest.mark.parametrize("seed", range(6))
def test_why_accounts_for_the_whole_change(seed):
    _, around, rows = seeded(seed)
    rows = list({(row["at"], row["service"], row["region"]): row for row in rows}.values())
    dataset = dataset_of(report := report_of(), around, query=rows)
    days = (Period(around - 3 * DAY, around), Period(around, around + 3 * DAY))
    intervals = days if seed % 3 else (window(around, -3 * 1440, 3 * 1440), window(around, 0, 3000))
    old, new = (within(rows, interval) for interval in intervals)
    for name in ("calls", "cost", "errors", "stock", "error_rate", "mean_ms", "cost_per_ms", "p95", "users"):
        if not (change := Fraction(whole(name, new) - whole(name, old))):
            continue
        amount = EXACT.divide(change.numerator, change.denominator)
        breakdowns = explain(dataset, report.all_measures[name], intervals, amount, {})
        assert breakdowns or name in ("p95", "users")
        for found in breakdowns:
            before, after = (expected(name, some, found.by) for some in (old, new))
            effects = {group.combination: group.effect for group in found.groups}
            for group in found.groups:
                key = group.combination
                assert (exact(group.before), exact(group.after)) == (before.get(key), after.get(key))
            assert found.named[0].effect == (max if change > 0 else min)(effects.values())
            if name in ("p95", "users"):
                assert found.share is None
                assert all(exact(effect) == after[key] - before[key] for key, effect in effects.items())
                continue
            assert near(sum(map(Fraction, effects.values()))) == near(change)
            assert float(found.share) == pytest.approx(float(sum(Fraction(one.effect) for one in found.named) / change))
            if name not in SIDES:
                assert effects == {key: (after.get(key) or 0) - (before.get(key) or 0) for key in before | after}
                continue
            sides = ({key: SIDES[name](own) for key, own in grouped(some, found.by).items()} for some in (old, new))
            mix, rates = kitagawa(*sides)
            assert float(found.mix) == pytest.approx(float(mix), rel=1e-12, abs=1e-20)
            for group in found.groups:
                assert near(Fraction(group.effect) - Fraction(group.mix)) == near(rates[group.combination])


def test_simpsons_paradox_is_a_change_of_mix():
    """Each service fails less than it did, but more of the calls go to the worse one."""
    day, rows = CLOCK_CHANGES[1], []
    counts = {-60: {"billing": (20, 100), "search": (18, 900)}, 60: {"billing": (90, 500), "search": (5, 500)}}
    for minute, services in counts.items():
        for service, (errors, count) in services.items():
            row = {"at": window(day, minute, 1).start, "service": service}
            rows += [row | {"status": 500 if index < errors else 200} for index in range(count)]
    measures = {name: MEASURES[name][0] for name in ("calls", "errors", "error_rate")}
    dataset = dataset_of(report := report_of(measures=measures, dimensions={"service": None}), day, query=rows)
    days, change = (Period(day - DAY, day), Period(day, day + DAY)), Decimal("0.095") - Decimal("0.038")
    (found,) = explain(dataset, report.all_measures["error_rate"], days, change, {})
    assert found.mix == Decimal("0.07")
    assert all(group.after < group.before and group.effect < group.mix for group in found.groups)
