import contextlib
import random
import sqlite3
import time
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest

from jobs.reports.period import Period, days_around, intervals_of
from tests.jobs.reports.samples import TUESDAY, WEEKEND, build, row, target, worded


@pytest.mark.parametrize(("days", "trend", "back"), [(1, 0, 7), (3, 0, 7), (7, 0, 7), (30, 14, 30), (1, 14, 13)])
def test_the_query_reaches_back_to_the_earliest_comparison_and_the_trend(days, trend, back):
    start = date(2026, 3, 1)
    order = worded([], period=Period(start, start + timedelta(days)), trend_days=trend).order
    assert days_around(intervals_of(order)).start == start - timedelta(back)


def test_a_month_is_compared_with_the_month_before_however_long_that_was():
    rows = [{**row(1, 10), "day": date(2026, 1, 1) + timedelta(day)} for day in range(90)]
    message = build(rows, period=Period(date(2026, 3, 1), date(2026, 4, 1))).message
    assert message.title == "Daily sales · March 2026"
    assert message.fields == [("Total", "CN¥310.00"), ("Change on the month before", "+10.7% (+CN¥30.00)")]


def test_a_period_needs_a_day():
    with pytest.raises(ValueError, match="exclusive"):
        Period(TUESDAY.start, TUESDAY.start)


@pytest.fixture(params=["UTC", "America/Los_Angeles", "Pacific/Kiritimati"])
def server_zone(request, monkeypatch):
    monkeypatch.setenv("TZ", request.param)
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize("seed", range(20))
def test_figures_agree_with_sql_over_whole_cents(seed, server_zone):
    chance = random.Random(seed)
    length = chance.choice([1, 1, 3, 7, 9])
    combinations = [(warehouse, sku) for warehouse in "NSE" for sku in "ABCD"]
    sales = [
        (day, *combination, None if chance.random() < 0.02 else chance.randint(-2000, 12000))
        for day in range(1, 32)
        if chance.random() > 0.06
        for combination in combinations
        for _ in range(chance.choice([0, 1, 2, 2, 3]))
    ]
    goals = [(*combination, chance.choice([0, None, 7000, 8333, 9999])) for combination in [*combinations, ("W", "A")]]
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.executescript("CREATE TABLE sales(day, warehouse, sku, cents); CREATE TABLE goals(warehouse, sku, cents)")
        db.executemany("INSERT INTO sales VALUES (?, ?, ?, ?)", sales)
        db.executemany("INSERT INTO goals VALUES (?, ?, ?)", goals)
        db.execute(f"CREATE VIEW own AS SELECT rowid AS id, * FROM sales WHERE day >= 20 AND day < 20 + {length}")
        summed = "SELECT total(cents), count(DISTINCT day) FROM sales WHERE cents NOTNULL AND day - ?1 BETWEEN 0 AND ?2"
        (total, days), *bases = (
            db.execute(summed, (20 - back, length - 1)).fetchone() for back in [0, length, *[7] * (length < 7)]
        )
        under = db.execute(
            """SELECT warehouse, sku, total(own.cents) AS actual, g.cents * ? AS goal FROM goals g
               LEFT JOIN own USING (warehouse, sku) GROUP BY 1, 2
               HAVING count(id) = count(own.cents) AND g.cents > 0 AND actual * 10 < goal * 9
               ORDER BY actual / goal, goal DESC, 1, 2""",
            (days,),
        ).fetchall()
        outside = db.execute(
            """SELECT day, warehouse, sum(cents) AS actual FROM own GROUP BY 1, 2
               HAVING count(*) = count(cents) AND actual NOT BETWEEN 20000 AND 45000"""
        ).fetchall()
        top = db.execute(
            "SELECT sku, sum(cents) FROM own WHERE cents NOTNULL GROUP BY 1 ORDER BY 2 DESC LIMIT 2"
        ).fetchall()

    def sold(day, warehouse, sku, cents):
        # A moment of that day in Shenzhen, written in UTC.
        moment = datetime(2026, 3, day, tzinfo=UTC) + timedelta(minutes=chance.randrange(-480, 960))
        return row(day, cents and Decimal(cents) / 100, warehouse, sku) | {"day": moment}

    figures = worded(
        [sold(*sale) for sale in sales],
        [target(cents and Decimal(cents) / 100, *names) for *names, cents in goals],
        Period(date(2026, 3, 20), date(2026, 3, 20 + length)),
        limits={"by": "warehouse", "below": 200, "above": 450},
        top={"by": "sku", "count": 2},
    ).figures

    assert figures.total.amount * 100 == total == sum(amount for _, amount in figures.groups) * 100
    assert figures.total.days_with_data == days
    for change, (base, base_days) in zip(figures.changes, bases, strict=True):
        if days == base_days == length:
            assert change.amount * 100 == total - base
            assert abs(Fraction(change.fraction) - Fraction(int(total - base), int(base))) < 1e-20
        else:
            assert change.amount is change.fraction is None
    assert [(*each.combination, each.actual * 100, each.target * 100) for each in figures.shortfalls] == under
    assert sorted((one.day.day, *one.combination, one.actual * 100) for one in figures.breaches) == outside
    assert [(sku, amount * 100) for sku, amount in figures.top] == top


def test_further_figures_are_sums_ratios_and_percentiles():
    rows = [row(day, day * 10) | {"orders": 2, "profit": day, "wait": wait} for day in (9, 10) for wait in range(1, 21)]
    figures = {
        "orders": "orders",
        "margin": {"of": "profit", "per": "amount", "show": "percent"},
        "basket": {"of": "amount", "per": "orders", "show": "money"},
        "slowest": {"of": "wait", "percentile": 95},
    }
    assert build(rows, figures=figures).message.fields[3:] == [
        ("orders", "40 (was 40)"),
        ("margin", "10.0% (was 10.0%)"),
        ("basket", "CN¥50.00 (was CN¥45.00)"),
        ("slowest", "19 (was 19)"),
    ]


def test_a_ratio_leaves_out_both_halves_of_a_row_that_lacks_one():
    rows = [row(10, amount) | {"profit": profit} for amount, profit in ((100, 20), (900, None), (None, 50))]
    figures = {"margin": {"of": "profit", "per": "amount", "show": "percent"}}
    assert build(rows, figures=figures).message.fields[-1] == ("margin", "20.0% (without blank values)")


@pytest.mark.parametrize(
    ("actual", "goal", "notes"),
    [
        ("900.01", 1000, []),
        ("900.00", 1000, []),
        ("0.99", "1.10", []),
        ("899.99", 1000, ["• North / A: 10.001% under (CN¥899.99 of CN¥1,000.00)"]),
        ("-50", 1000, ["• North / A: 105.0% under (-CN¥50.00 of CN¥1,000.00)"]),
    ],
)
def test_only_more_than_the_threshold_is_listed(actual, goal, notes):
    message = build([row(10, actual)], [target(goal)]).message
    assert [note for note in message.notes if note.startswith("•")] == notes


def test_a_target_with_no_row_counts_as_zero_and_one_of_zero_or_null_is_ignored():
    targets = [target(100), target(100, sku="B"), target(0, sku="C"), target(None, sku="D")]
    built = build([row(10, 100), row(10, 0, sku="C"), row(10, 1, sku="untargeted")], targets)
    assert built.message.notes == [
        "More than 10% under target: 1 of 2",
        "• North / B: 100.0% under (CN¥0.00 of CN¥100.00)",
    ]
    assert built.gaps == []


def test_a_number_matches_the_same_number_as_text():
    assert build([row(10, 100, sku=7)], [target(100, sku="7")]).message.notes == [
        "More than 10% under target: none of 1"
    ]


def test_dates_and_numbers_may_come_in_any_usual_type():
    days = ["2026-03-10", "2026-03-10T23:59:00+08:00", date(2026, 3, 10), datetime(2026, 3, 10, 5, tzinfo=UTC)]
    amounts = [1, " 2.10", Decimal("3.20"), 0.1]
    rows = [row(10, amount) | {"day": day} for day, amount in zip(days, amounts, strict=True)]
    assert build(rows).message.fields[0] == ("Total", "CN¥6.40")


def test_rows_outside_the_period_stay_out_of_its_total():
    rows = [row(day, 1) for day in (12, 13, 14, 15, 16)]
    assert build(rows, period=WEEKEND).message.fields[0] == ("Total", "CN¥3.00")


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        (row(10, "1,200"), "Row 2 of `sales` has `1,200` in the column `amount`, which is not a number. Make the"),
        (row(10, True), "`True` in the column `amount`, which is not a number"),
        (row(10, "NaN"), "`NaN` in the column `amount`, which is out of range"),
        (row(10, "1e400"), "`1e400` in the column `amount`, which is out of range"),
        (row(32, 1), "`2026-03-32` in the column `day`, which is not a date"),
        (row(10, 1) | {"day": None}, "`null` in the column `day`"),
    ],
)
def test_unusable_rows_are_refused_with_the_cause(bad, said):
    built = build([row(10, 1), bad])
    assert said in built.facts.fault
    assert built.message.fields == [("Total", "unavailable")]
    assert "could not be read" in built.message.body


def test_a_column_is_found_in_any_case_and_a_missing_one_is_named():
    assert build([{"DAY": "2026-03-10", "Warehouse": "N", "Amount": 3}]).message.fields[0] == ("Total", "CN¥3.00")
    assert "no column `warehouse`. Its columns are: day, depot." in build([{"day": "", "depot": "N"}]).facts.fault


def test_an_unusable_target_names_its_own_source():
    built = build([row(10, 1)], [target("lots")])
    assert "Row 1 of `targets` has `lots`" in built.facts.fault
    assert built.message.fields[0] == ("Total", "CN¥1.00")


def test_only_days_with_a_target_above_zero_count_against_it():
    goals = {"A": (100, None, 0), "B": (100, 100, -100)}
    targets = [row(13 + at, one, sku=sku) for sku, three in goals.items() for at, one in enumerate(three)]
    figures = worded([row(day, 40, sku=sku) for day in (13, 14, 15) for sku in goals], targets, WEEKEND).figures
    assert sorted((one.combination[1], one.actual, one.target) for one in figures.shortfalls) == [
        ("A", 40, 100),
        ("B", 80, 200),
    ]


def test_a_business_that_closes_at_weekends_is_compared_by_working_days():
    rows = [row(day, day * 10) for day in range(2, 21) if date(2026, 3, day).weekday() < 5]
    options = {"days": "working", "limits": {"below": 50}}
    weekend = build(rows, [target(130)], WEEKEND, **options)
    assert weekend.message.fields[:2] == [
        ("Total", "CN¥130.00"),
        ("Change on the working day before", "+8.3% (+CN¥10.00)"),
    ]
    assert (weekend.gaps, weekend.facts.has_exceptions) == ([], False)
    monday = build(rows, period=Period(date(2026, 3, 16), date(2026, 3, 17)), **options)
    assert monday.message.fields[1] == ("Change on the working day before", "+23.1% (+CN¥30.00)")
    closed = build(rows, [target(130)], Period(date(2026, 3, 14), date(2026, 3, 16)), trend_days=7, **options)
    assert (closed.message.fields, closed.message.notes) == ([("Total", "CN¥0.00")], [])
    assert "no working day" in closed.message.body
    assert [step.period.start.day for step in closed.facts.figures.trend] == [9, 10, 11, 12, 13]
    assert build(rows[:-6], period=WEEKEND, **options).message.fields == [("Total", "no data")]


def test_a_group_that_stops_reporting_is_named_and_not_passed():
    rows = [row(day, 99, shop) for day, shop in ((3, "Closed"), (9, "North"), (9, "South"), (10, "North"))]
    assert [gap.en for gap in build(rows, limits={"by": "warehouse", "below": 50}).gaps] == [
        "Not checked against the limit, for lack of rows on some day (1): South."
    ]
