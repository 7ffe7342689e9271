from datetime import date, datetime

import pytest

from jobs.reports.period import Period
from jobs.reports.summary import summary_of
from tests.jobs.reports.samples import WEEKEND, build, row, sheet, target, worded

ROWS = [row(10, "12000.50"), row(10, 500, sku="B"), row(9, 10000), row(3, 25001)]
TARGETS = [target(12000), target(1000, sku="B")]


def test_a_complete_day_in_english():
    built = build(ROWS, TARGETS)
    assert built.message.text.splitlines() == [
        "Daily sales · Tue 10 Mar 2026",
        "Sales rose 25.0% on the day before.",
        "Total: CN¥12,500.50",
        "Change on the day before: +25.0% (+CN¥2,500.50)",
        "Change on the week before: -50.0% (-CN¥12,500.50)",
        "More than 10% under target: 1 of 2",
        "• North / B: 50.0% under (CN¥500.00 of CN¥1,000.00)",
    ]
    assert built.gaps == []
    assert set(built.files) == {"report.md", "report.html", "chart.png", "report.xlsx"}


def test_a_complete_day_in_chinese():
    assert build(ROWS, TARGETS, language="zh").message.text.splitlines() == [
        "销售日报 · 2026年3月10日周二",
        "销售额较前一日增长25.0%。",
        "合计：¥12,500.50（1.25万）",
        "较前一日：+25.0%（+¥2,500.50）",
        "较上周同期：-50.0%（-¥1.25万）",
        "低于目标超过10%：1项（共对比2项）",
        "• North / B：低50.0%（¥500.00，目标¥1,000.00）",
    ]


def test_several_days_are_set_against_summed_targets():
    message = build([row(day, day) for day in range(6, 16)], [target(20)], WEEKEND).message
    assert message.fields == [
        ("Total", "CN¥42.00"),
        ("Change on the previous 3 days", "+27.3% (+CN¥9.00)"),
        ("Change on the week before", "+100.0% (+CN¥21.00)"),
    ]
    assert message.notes[-1] == "• North / A: 30.0% under (CN¥42.00 of CN¥60.00)"


def test_a_week_is_compared_once():
    message = build([row(day, 1) for day in range(2, 16)], period=Period(date(2026, 3, 9), date(2026, 3, 16))).message
    assert message.fields == [("Total", "CN¥7.00"), ("Change on the week before", "no change")]


@pytest.mark.parametrize(
    ("rows", "total", "gap"),
    [
        (None, "unavailable", "The data source failed"),
        ([], "no data", "No data for Tue 10 Mar 2026"),
        ([row(9, 5)], "no data", "No data for Tue 10 Mar 2026"),
        ([row(10, None)], "no data", "No data for Tue 10 Mar 2026"),
    ],
)
def test_failed_or_missing_data_is_never_zero(rows, total, gap):
    built = build(rows, [target(100)])
    assert (built.message.fields, built.message.notes) == ([("Total", total)], [])
    assert built.gaps[0].en.startswith(gap)
    assert "chart.png" not in built.files
    for text in (built.message.text, built.files["report.md"].decode(), built.files["report.html"].decode()):
        assert gap in text
        assert "¥" not in text
        assert "under target" not in text
    assert gap in str(sheet(built, "Summary"))


def test_a_day_of_zeroes_is_zero():
    built = build([row(10, 0), row(9, 50)], [target(100)])
    assert built.message.fields[:2] == [("Total", "CN¥0.00"), ("Change on the day before", "-100.0% (-CN¥50.00)")]
    assert built.message.notes[-1] == "• North / A: 100.0% under (CN¥0.00 of CN¥100.00)"
    assert built.gaps == []


def test_a_missing_day_gives_no_total_no_change_and_no_false_shortfall():
    rows = [row(day, 100) for day in range(6, 16) if day != 14]
    built = build(rows, [target(100), target(10, sku="B")], WEEKEND)
    assert built.message.text.splitlines()[1:] == [
        "No data for Sat 14 Mar 2026. That is missing data, not zero.",
        "Partial sum (2 of 3 days): CN¥200.00",
        "Change on the previous 3 days: not compared, this period is incomplete",
        "Change on the week before: not compared, this period is incomplete",
        "More than 10% under target: 1 of 2, on the 2 days with data",
        "• North / B: 100.0% under (CN¥0.00 of CN¥20.00)",
    ]
    assert [gap.of("zh") for gap in built.gaps] == ["2026年3月14日周六没有数据，属于数据缺失，并不代表为零。"]


def test_an_incomplete_baseline_is_not_compared_and_is_no_gap():
    built = build([row(day, 100) for day in range(6, 16) if day != 11], period=WEEKEND)
    assert [words for _, words in built.message.fields[1:]] == [
        "not compared, no data for Wed 11 Mar 2026",
        "no change",
    ]
    assert built.gaps == []


def test_a_zero_or_negative_base_gives_no_percentage():
    fields = build([row(10, 100), row(9, 0), row(3, -20)]).message.fields
    assert [words for _, words in fields[1:]] == ["+CN¥100.00 (from CN¥0.00)", "+CN¥120.00 (from -CN¥20.00)"]


@pytest.mark.parametrize(("targets", "gap"), [(None, "targets source failed"), ([], "no target above zero")])
def test_without_targets_nothing_is_said_to_be_on_target(targets, gap):
    built = build(ROWS, targets)
    assert built.message.fields[0] == ("Total", "CN¥12,500.50")
    assert built.message.notes == []
    assert [gap in each.en for each in built.gaps] == [True]
    assert gap in built.message.body


def test_blank_values_and_refunds_are_shown():
    rows = [row(10, 130), row(10, -30), row(10, None, sku="B"), row(9, 50), row(9, None)]
    built = build(rows, [target(100), target(100, sku="B")])
    assert built.message.fields[0] == ("Total without blank values", "CN¥100.00")
    assert [gap.en for gap in built.gaps] == ["Left out for having no value: 1 row."]
    assert built.message.notes == [
        "Includes 1 negative row: -CN¥30.00.",
        "Left out of Mon 9 Mar 2026 for having no value: 1 row.",
        "Not checked because of a blank value: 1 target.",
        "More than 10% under target: none of 1",
    ]


def test_a_late_report_says_so_and_has_no_gap():
    built = build(ROWS, late=True)
    assert (built.message.body.splitlines()[0], built.gaps) == ("This report was sent late.", [])
    assert b"sent late" in built.files["report.md"]


@pytest.mark.parametrize(("currency", "total"), [(None, "1,234.565"), ("GBP", "£1,234.57"), ("JPY", "JP¥1,235")])
def test_amounts_follow_their_currency(currency, total):
    assert build([row(10, "1234.565")], currency=currency).message.fields[0] == ("Total", total)


@pytest.mark.parametrize("name", ["North", "华南" * 100])
def test_a_long_list_is_cut_in_the_message_and_whole_in_the_files(name):
    built = build([row(10, 0)], [target(100, name, f"{name}-{number:03}") for number in range(200)])
    shown = sum(note.startswith("•") for note in built.message.notes)
    assert 3 < shown <= 10
    assert len(built.message.text.encode()) <= 1800
    assert built.message.notes[-1] == f"{200 - shown} more in the attached sheet."
    assert len(sheet(built, "Under target")) == 201
    assert built.files["report.md"].count(b"100.0%") == built.files["report.html"].count(b"100.0%") == 200


def test_many_missing_days_still_fit_in_the_message():
    built = build([row(day, 1) for day in range(1, 32, 2)], period=Period(date(2026, 1, 1), date(2027, 1, 1)))
    assert "and others (349 days in all)" in built.message.body
    assert len(built.message.text.encode()) < 500


MOVED = [row(10, 900), row(10, 310, "South"), row(9, 1200), row(9, 300, "South"), row(9, 100, "Closed")]


def test_the_summary_names_the_group_that_moved_most_in_the_totals_direction():
    assert build(MOVED).message.body == "Sales fell 24.4% on the day before, led by North (-CN¥300.00)."
    assert build(MOVED, language="zh").message.body == "销售额较前一日下降24.4%，North影响最大（-¥300.00）。"


@pytest.mark.parametrize(
    ("language", "wording", "is_kept"),
    [
        ("en", "Sales were down 24.4% on the day before, mostly due to North (-CN¥300.00).", True),
        ("en", "Sales were down 24.5% on the day before, mostly due to North (-CN¥300.00).", False),
        ("en", "Sales were down 124.4% on the day before, mostly due to North (-CN¥300.00).", False),
        ("en", "Sales were up 24.4% on the day before, mostly due to North (-CN¥300.00).", False),
        ("en", "Sales were not down 24.4% on the day before, due to North (-CN¥300.00).", False),
        ("en", "Sales fell 24.4% on the day before, led by South (-CN¥300.00).", False),
        ("en", "Sales fell 24.4% on the day before, led by North (-CN¥300.00) and Paris.", False),
        ("en", "Sales fell 24.4% on the day before, led by North (-CN¥300.00), or half.", False),
        ("en", "Sales fell 24.4% on the week before, led by North (-CN¥300.00).", False),
        ("zh", "销售额较前一日减少了24.4%，主要来自North（-¥300.00）。", True),
        ("zh", "销售额较前一日减少了24.4%，主要来自North（-¥300.00）与杭州。", False),
        ("zh", "销售额较前一日增加了24.4%，主要来自North（-¥300.00）。", False),
    ],
)
def test_a_rewording_is_kept_only_with_the_same_figures_names_and_direction(language, wording, is_kept):
    assert summary_of(worded(MOVED, language=language)).says_the_same(wording) is is_kept


def test_numbers_follow_the_destinations_locale():
    assert build(ROWS, numbers="de_DE", currency="EUR").message.fields[:2] == [
        ("Total", "12.500,50\xa0€"),
        ("Change on the day before", "+25,0% (+2.500,50\xa0€)"),
    ]
    assert "万" not in build(ROWS, language="zh", numbers="en_US").message.text


def test_a_day_that_is_not_over_is_no_total_and_is_neither_compared_nor_under_target():
    message = build(ROWS, TARGETS, now=datetime.fromisoformat("2026-03-10T14:05+08:00")).message
    assert message.text.splitlines()[1:] == [
        "The day is not over: these are the figures up to 14:05.",
        "So far: CN¥12,500.50",
    ]


def test_data_loaded_before_the_period_ended_shows_its_age():
    def body(loaded):
        now = datetime.fromisoformat("2026-03-11T09:00+08:00")
        return build([row(10, 1) | {"at": loaded}], loaded_at="at", now=now).message.body

    assert (
        body("2026-03-10T07:30Z") == "The data is from Tue 10 Mar 2026 15:30 (17 hours old), before the period ended."
    )
    assert body("2026-03-11 02:00") == ""


def test_a_report_can_count_a_day_without_rows_as_zero_but_never_a_failed_source():
    built = build([row(9, 50)], no_rows="zero")
    assert (built.message.fields[0], built.gaps) == (("Total", "CN¥0.00"), [])
    assert build(None, no_rows="zero").message.fields == [("Total", "unavailable")]


def test_top_and_limits_are_listed():
    notes = build(MOVED, top={"by": "warehouse", "count": 1}, limits={"by": "warehouse", "below": 500}).message.notes
    assert notes == [
        "Top 1: Warehouse",
        "1. North: CN¥900.00",
        "A day below CN¥500.00: 1 of 2",
        "• 10 Mar / South: CN¥310.00",
    ]
