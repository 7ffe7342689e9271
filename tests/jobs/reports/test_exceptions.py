"""Targets, limits and further figures, where rows are dated, absent or blank."""

from datetime import datetime

from tests.jobs.reports.samples import WEEKEND, build, row, worded


def breaches(rows, limits, **changes):
    return [(one.combination, one.actual) for one in worded(rows, limits=limits, **changes).figures.breaches]


def test_a_dated_target_counts_on_its_own_day_if_that_has_data():
    targets = [row(12, 9000), row(13, 100), row(14, 200), row(15, 400)]
    (under,) = worded([row(13, 50), row(15, 50)], targets, WEEKEND).figures.shortfalls
    assert (under.actual, under.target) == (100, 500)


def test_no_rows_that_mean_zero_are_below_a_limit():
    assert breaches([], {"below": 10}, no_rows="zero") == [((), 0)]
    rows, limits = [row(9, 50, "South"), row(10, 50)], {"by": "warehouse", "below": 10}
    assert breaches(rows, limits, no_rows="zero") == [(("South",), 0)]
    assert breaches(rows, limits) == []


def test_a_day_that_is_not_over_can_be_above_a_limit_but_not_below():
    rows, limits = [row(10, 5), row(10, 500, "South")], {"by": "warehouse", "below": 10, "above": 100}
    assert breaches(rows, limits, now=datetime.fromisoformat("2026-03-10T09:00+08:00")) == [(("South",), 500)]


def test_a_further_figure_says_that_it_lacks_blank_values():
    rows = [row(10, 5) | {"orders": 3}, row(10, 5) | {"orders": None}]
    assert build(rows, figures={"orders": "orders"}).message.fields[-1][1] == "3 (without blank values)"
