"""CSV and XLSX sources, as people really save them."""

import random
from datetime import date
from decimal import Decimal

import pytest
from openpyxl import Workbook

from config.reports import Report
from engine.contracts.request import Principal
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.executor.kinds.table.tool import TableFileTool
from jobs.reports.period import Period
from tests.jobs.reports.samples import WEEKEND, WRITTEN, row, worded

EXPECTED = [("North", Decimal("13234.5")), ("华南", Decimal("-20.25"))]


async def groups_in(folder, content, name="sales.csv", **options):
    """Raises ToolFailure for a fault in a row too."""
    if content is not None:
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    source, days = {"file": name, **options}, {"start": date(2026, 3, 1), "end": date(2026, 3, 31)}
    (spec,) = Report(**WRITTEN | {"source": source, "targets": None}).own_tools()
    call = Call(tool=spec.name, args=days, principal=Principal(kind="command", id="test"), scopes=[], snapshot="")
    rows = await TableFileTool(spec, folder)(call)
    facts = worded(rows, period=Period(date(2026, 3, 2), date(2026, 3, 14)), source=source).facts
    if facts.fault:
        raise ToolFailure(ErrorCode.BAD_REPLY, facts.fault)
    return facts.figures.groups


@pytest.mark.parametrize(
    "content",
    [
        "day,warehouse,amount\n2026-03-02,North,1234.50\n2026-03-13,North\0,12000\n2026-03-13,华南,-20.25\n",
        "\ufeffsep=;\r\nDay;Warehouse;Amount\r\n02.03.2026;North;1.234,50\r\n"
        "13.03.2026;NORTH;12.000\r\n13.03.2026;华南;-20,25",
        'Sales, March\n\nAMOUNT\t DAY \twarehouse\n"1,234.50"\t3/2/2026\tNorth\n\t\t\n'
        "12,000\t3/13/2026\tnorth \n(20.25)\t3/13/2026\t华南\n",
        "day|warehouse|amount\r2026年3月2日|North|¥1,234.50\r2026/3/13 9:05|North|1.2万\r20260313|华南|－２０.２５元\r",
        'day,warehouse,amount\n"Mon, 2 Mar 2026",North,"1 234,5"\n'
        '"March 13th, 2026",North,12000\n13-Mar-26,华南,"20,25-"\n',
        'day,warehouse,amount,note\n46083,North,1234.5,"a\nb"\nday,warehouse,amount,note\n46094,North,1.2E+04\n'
        "46094,North total,13234.5\n46094,华南,-20.25,\n,Total,13214.25\n合计,,13214.25\n\nExported by the ERP\n",
        "day,warehouse,amount\n2026-03-01T16:00:00Z,North,1234.5\n"
        "2026-03-13 11:59 PM,North,12000\n2026-3-13,华南,−20.25\n",
    ],
)
async def test_a_csv_gives_the_same_figures_however_it_was_saved(tmp_path, content):
    assert await groups_in(tmp_path, content) == EXPECTED


async def test_a_workbook_with_a_cover_a_title_merged_cells_and_totals_gives_them_too(tmp_path):
    book = Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("March")
    rows = [["Sales"], [], [None, "Day", "Warehouse", "Amount"], [None, "2 March 2026", "North", "1,234.50"]]
    rows += [
        [None, date(2026, 3, 13), "North", 12000],
        [None, None, "华南", -20.25],
        [],
        ["合计", None, None, 13214.25],
        [None, date(2026, 3, 2), "Total", 1234.5],
        [None, date(2026, 3, 13), None, 11979.75],
    ]
    for cells in rows:
        sheet.append(cells)
    sheet.merge_cells("B5:B6")
    sheet.merge_cells("C9:C10")
    book.save(tmp_path / "sales.xlsx")
    assert await groups_in(tmp_path, None, "sales.xlsx") == EXPECTED

    book.copy_worksheet(sheet)
    book.save(tmp_path / "sales.xlsx")
    with pytest.raises(ToolFailure, match="Add `sheet`"):
        await groups_in(tmp_path, None, "sales.xlsx")
    assert await groups_in(tmp_path, None, "sales.xlsx", sheet="march") == EXPECTED


@pytest.mark.parametrize(
    ("rows", "said", "option", "amount"),
    [
        (
            "2026-03-02;N;1.234",
            "row 2 has `1.234` under `amount`, which could be thousands",
            {"decimal_mark": ","},
            1234,
        ),
        ("02/03/2026;N;5", "no row shows which part is the day. Add `date_order: dmy` or", {"date_order": "dmy"}, 5),
    ],
)
async def test_what_is_ambiguous_is_refused_until_the_source_says(tmp_path, rows, said, option, amount):
    content = f"day;warehouse;amount\n{rows}\n".encode("gb18030")
    with pytest.raises(ToolFailure, match=said):
        await groups_in(tmp_path, content)
    assert [one for _, one in await groups_in(tmp_path, content, **option)] == [amount]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (
            '2026-03-02,N,1.5\n2026-03-02,N,"1,5"',
            "row 3 has `1,5` under `amount`, with another decimal mark than `1.5`",
        ),
        ("13/03/2026,N,1\n03/14/2026,N,1\n03/04/2026,N,1", "row 4 has `03/04/2026` .* are in different orders"),
        ("2026-03-02,A,100\n2026-03-02,B,50\n2026-03-02,合计,99", "row 4 says `合计`, and is not the sum"),
        ("2026-03-02,A,100\n2026-03-02,B,50\n2026-03-02,Total,147", "row 4 says `Total`.*total_is_a_name"),
        ("2026-03-02,N,¥1\n2026-03-02,N,€1", "Row 3 of sales.csv has an amount in EUR"),
        ("2026-03-02,N,#DIV/0!", "which is not a number"),
        ("2026-03-02,N,1,234.50", "row 2 has more cells than the header"),
        ("2026-03-02,N,1.2 Mio", "which is not a number"),
        ("2026-03-02,N,5\n2026-03-02,N,1,234.50,", "row 3 has more cells than the header"),
        (",N,5", "row 2 has nothing under `day`"),
        ("2 March,N,5", "Write it with its year"),
        ('2026-03-02,"N,5\n2026-03-03,N,5\n2026-03-04,N,5', "a quote in row 2 is never closed"),
    ],
)
async def test_what_cannot_be_right_names_its_row(tmp_path, rows, said):
    with pytest.raises(ToolFailure, match=said):
        await groups_in(tmp_path, f"day,warehouse,amount\n{rows}\n")


def test_a_short_report_on_a_file_runs_and_a_bad_file_fails_the_command_with_the_cause(starter, tmp_path):
    starter.write(
        "reports/calls.yaml", "{name: calls, title: Calls, owner: tom, source: data/calls.csv, date: day, value: calls}"
    )
    arguments = ("report", "run", "calls", "--date", "2026-03-02", "--out", tmp_path / "out")
    starter.write("data/calls.csv", "Day,Calls\n2026-03-01,4\n2026-03-02,5\n")
    assert starter.errand(*arguments).returncode == 0
    assert "Calls rose 25.0% on the day before" in (tmp_path / "out/report.md").read_text()

    starter.write("data/calls.csv", "Day,Rings\n2026-03-02,5\n")
    failed = starter.errand(*arguments)
    assert failed.returncode == 1
    assert "data/calls.csv: no header has the column `calls`. The closest row has: `day`, `rings`" in failed.stderr


@pytest.mark.parametrize("label", ["Total", "小计", "Leeds total", "Total for Leeds"])
async def test_a_total_labelled_in_a_column_that_the_report_does_not_use_is_left_out(tmp_path, label):
    rows = "2026-03-02,Total Wine,N,5 CNY,\n2026-03-02,Leeds,N,3,\n2026-03-02,Leeds,N,4,total\n"
    rows += f"2026-03-02,{label},N,7,\n"
    assert await groups_in(tmp_path, f"day,shop,warehouse,amount,refund\n{rows}") == [("N", 12)]


@pytest.mark.parametrize(
    "rows",
    [
        "2026-03-02,A,5\n2026-03-03,B,7\n2026-03-02,Total,5\n2026-03-03,TOTAL,7",
        "2026-03-03,Total,12\n2026-03-02,A,5\n2026-03-03,B,7",
        "2026-03-02,A,5\n2026-03-03,B,7\n2026-03-03,Sum,12\n2026-03-03,Total,\nMarch,Total,99",
    ],
)
async def test_totals_by_day_or_above_or_below_their_rows_are_left_out(tmp_path, rows):
    assert await groups_in(tmp_path, f"day,warehouse,amount\n{rows}\n") == [("B", 7), ("A", 5)]


async def test_a_customer_called_total_is_not_dropped_in_silence(tmp_path):
    content = "day,warehouse,amount\n2026-03-02,Shell,50\n2026-03-02,Total,80\n2026-03-02,BP,20\n,Total,150\n"
    assert await groups_in(tmp_path, content) == [("Total", 80), ("Shell", 50), ("BP", 20)]
    content = "day,warehouse,amount\n2026-03-02,Shell,50\n2026-03-02,BP,20\n2026-03-02,Total,70\n"
    assert await groups_in(tmp_path, content, total_is_a_name=True) == [("Total", 70), ("Shell", 50), ("BP", 20)]


async def test_an_unquoted_thousands_separator_is_not_hidden_by_an_empty_last_column(tmp_path):
    with pytest.raises(ToolFailure, match="row 2 has more cells"):
        await groups_in(tmp_path, "day,warehouse,amount,note\n2026-03-02,N,1,234.50,\n2026-03-02,N,5,\n")
    assert await groups_in(tmp_path, "day,warehouse,amount,n\n2026-03-02,N,1,234,\n2026-03-02,N,5,1,\n") == [("N", 6)]


@pytest.mark.parametrize(
    "content",
    [
        "warehouse,sku,amount\nNorth,A,100\n",
        "Day,warehouse,sku,amount\n" + "".join(f"{day}/3/2026,North,A,100\n" for day in range(1, 31)),
    ],
)
async def test_a_file_of_targets_may_have_a_row_for_each_day(tmp_path, content):
    (tmp_path / "targets.csv").write_text(content)
    (spec,) = Report(**WRITTEN | {"targets": WRITTEN["targets"] | {"source": "targets.csv"}}).own_tools()
    days = {"start": WEEKEND.start, "end": WEEKEND.end}
    call = Call(tool=spec.name, args=days, principal=Principal(kind="command", id="test"), scopes=[], snapshot="")
    figures = worded([row(day, 50) for day in (13, 14, 15)], await TableFileTool(spec, tmp_path)(call), WEEKEND).figures
    assert [(one.actual, one.target) for one in figures.shortfalls] == [(150, 300)]


@pytest.mark.parametrize("label", ["Daily total", "Total for day", "当日合计"])
async def test_a_days_total_is_left_out(tmp_path, label):
    content = f"day,warehouse,amount\n2026-03-02,A,100\n2026-03-02,B,50\n2026-03-02,{label},150\n"
    assert await groups_in(tmp_path, content) == [("A", 100), ("B", 50)]


@pytest.mark.parametrize(
    "rows",
    [
        "2026-03-02,A,100\n2026-03-02,B,50\n2026-03-02,Retail total,150",
        "2026-03-02,Retail total,150\n2026-03-02,A,100\n2026-03-02,B,50",
        "2026-03-02,A,7\n2026-03-02,Retail total,7\n2026-03-03,A,100\n2026-03-03,B,50\n2026-03-03,Retail total,150",
    ],
)
async def test_an_unknown_kind_of_total_is_not_counted_twice(tmp_path, rows):
    assert [name for name, _ in await groups_in(tmp_path, f"day,warehouse,amount\n{rows}\n")] == ["A", "B"]


@pytest.mark.parametrize("seed", range(10))
async def test_among_many_rows_a_large_customer_is_not_taken_for_their_total(tmp_path, seed):
    dice = random.Random(seed)
    rows = [f"2026-03-{day:02},S{shop},{dice.randint(100, 300)}" for day in range(2, 14) for shop in range(40)]
    rows.insert(400, f"2026-03-11,Total,{dice.randint(20_000, 60_000)}")
    assert "Total" in dict(await groups_in(tmp_path, "\n".join(["day,warehouse,amount", *rows])))


async def test_a_wrong_total_long_ago_does_not_stop_a_report(tmp_path):
    content = "day,warehouse,amount\n2026-01-05,A,10\n2026-01-05,Total,21\n2026-03-02,A,5\n"
    assert await groups_in(tmp_path, content) == [("A", 5)]


@pytest.mark.parametrize("amount", ["HK$5", "5 EUR", "5日元", "JP¥5"])
async def test_another_currency_is_not_shown_as_the_reports(tmp_path, amount):
    with pytest.raises(ToolFailure, match="the report is in CNY"):
        await groups_in(tmp_path, f"day,warehouse,amount\n2026-03-02,A,{amount}\n")


@pytest.mark.parametrize("office", ["shenzhen", "new_york"])
def test_times_kept_in_utc_give_whole_local_days_and_a_warning_keeps_its_spaces(starter, tmp_path, office):
    new_york = "offices:\n  new_york: {timezone: America/New_York, currency: GBP, calendar: US}\n"
    starter.edit("errand.yaml", "offices:\n", new_york)
    starter.sql("CREATE TABLE calls (at, calls)")
    hours = [(f"2026-03-{day:02}T{hour:02}:00:00+00:00",) for day in range(1, 21) for hour in range(24)]
    starter.sql_many("INSERT INTO calls VALUES (?, 1)", hours)
    source = "{database: company, sql: 'SELECT * FROM calls WHERE at >= :start AND at < :end'}"
    keys = f"name: calls, title: Calls, owner: tom, office: {office}, date: at, value: calls, trend_days: 0"
    starter.write("reports/calls.yaml", f"{{{keys}, source: {source}}}")
    starter.errand("report", "run", "calls", "--date", "2026-03-17", "--out", tmp_path / "out")
    assert (tmp_path / "out/report.md").read_text().count("no change") == 2
    assert "No data for " in starter.errand("report", "run", "calls", "--out", tmp_path / "out").stderr
