"""Every row of a source is used or named, whether it comes from a file, a query or a tool."""

import csv
import io
import unicodedata
from datetime import date
from decimal import Decimal

import pytest
from openpyxl import Workbook

from config.reports import Report
from engine.contracts.request import Principal
from engine.contracts.result import Call
from engine.contracts.rows import Rows
from engine.executor.kinds.table.tool import TableFileTool
from jobs.reports.message import write_message
from jobs.reports.period import Period
from tests.jobs.reports.samples import WRITTEN, worded
from tests.support.office import open_office

DAYS = Period(date(2026, 3, 1), date(2026, 3, 4))
HEADER = "day,warehouse,amount\n"


class Told:
    def __init__(self, wording):
        self.text, self.fault = write_message(wording, "").text, wording.facts.fault
        figures = wording.figures
        self.total, self.groups = figures and figures.total.amount, figures and dict(figures.groups)
        self.is_complete = figures and not wording.warnings and not figures.total.missing_days


async def from_file(folder, content, name="sales.csv", options=None, **keys):
    if content is not None:
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    keys = {"source": {"file": name, **(options or {})}, "no_rows": "zero"} | keys
    (spec,) = Report(**WRITTEN | keys | {"targets": None}).own_tools()
    days = {"start": date(2026, 2, 21), "end": date(2026, 3, 5)}
    call = Call(tool=spec.name, args=days, principal=Principal(kind="command", id="test"), scopes=[], snapshot="")
    rows = Rows.unpacked((await TableFileTool(spec, folder)(call)).packed())
    rows.as_of = None
    return Told(worded(rows, period=DAYS, **keys))


@pytest.fixture(params=["file", "tool"])
def report_on(request, tmp_path):
    async def from_tool(content, options=None, **keys):
        records = [{key: cell or None for key, cell in row.items()} for row in csv.DictReader(io.StringIO(content))]
        keys = {"source": {"tool": "sales", **(options or {})}, "no_rows": "zero"} | keys
        return Told(worded(records, period=DAYS, **keys))

    return from_tool if request.param == "tool" else lambda content, **keys: from_file(tmp_path, content, **keys)


def on_the_second(rows):
    return HEADER + "".join(f"2026-03-02,{row}\n" for row in rows.split(";"))


@pytest.mark.parametrize(
    ("rows", "total", "left_out"),
    [
        ("Colgate,100;Colgate Total,7000;Crest,50", 7150, ""),
        ("Colgate,100;Crest,50;Colgate Total,150", 300, ""),
        ("Total Wine,80;Total,45;Shell,50", 175, ""),
        ("设计,100;综合计划部,70;汇总科技,20", 190, ""),
        ("A,100;B,50;C,150", 300, ""),
        ("A,100;B,50;合 计,150", 150, "“合 计”"),
        ("A,100;B,50;總計（元）：,150", 150, "“總計（元）：”"),
        ("All stores,150;A,100;B,50", 150, "“All stores”"),
        ("A,100;B,50;,150", 150, "row "),
        ("Colgate,100;Colgate Total,7000;Crest,50;Total,7150", 7150, "“Total”"),
        ("N,1;S,20;N,3;S,40;N Total,4;S Total,60;Grand Total,64", 64, "“N Total”"),
    ],
)
async def test_a_row_is_a_total_only_if_it_adds_up_and_is_then_named(report_on, rows, total, left_out):
    told = await report_on(on_the_second(rows))
    assert told.total == total
    assert f"Left out as totals of other rows: {left_out}" in told.text if left_out else "Left out" not in told.text


@pytest.mark.parametrize(
    ("rows", "total", "named"),
    [
        ("甲,100;乙,50;全公司,150", 300, "“全公司”"),
        ("Group,150.01;A,100;B,50", Decimal("300.01"), "“Group”"),
        ("北京,100;天津,50;华北,150;网店,7", 307, "“华北”"),
        ("Colgate,100;Colgate Total,100;Crest,50", 250, "“Colgate Total”"),
        ("Colgate,100;Colgate Total,100;Crest,50;Total,150", 150, ""),
        ("N,100;N Total,100;S,70;S Total,70;Online,5", 175, ""),
        ("A,100;B,100", 200, ""),
    ],
)
async def test_a_row_that_may_be_a_total_is_counted_and_named(report_on, rows, total, named):
    told = await report_on(on_the_second(rows), chart_by=None)
    assert told.total == total
    assert f"equal to the sum of other rows: {named}" in told.text if named else "although" not in told.text


async def test_a_row_that_adds_up_on_one_day_only_is_not_named(report_on):
    rows = on_the_second("A,1;B,2;C,3") + "2026-03-03,A,1\n2026-03-03,B,2\n2026-03-03,C,9\n"
    assert "although" not in (await report_on(rows)).text


@pytest.mark.parametrize(
    ("value", "total"),
    [
        ("金额（万元）", 35_000),
        ("金额（万美元）", 245_000),
        ("收入/百万元", 3_500_000),
        ("销售额(千元)", 3500),
        ("amount (USD '000)", 24_500),
        ("Sales £m", 32_200_000),
        ("revenue_kUSD", 24_500),
        ("Sales in thousands", 3500),
        ("amount_cents", Decimal("0.035")),
        ("万达销售额", Decimal("3.5")),
        ("Cost per thousand", Decimal("3.5")),
        ("Account 6000", Decimal("3.5")),
    ],
)
async def test_a_scale_in_a_heading_is_applied_and_the_report_says_so(report_on, value, total):
    told = await report_on(f"day,{value}\n2026-03-02,1.5\n2026-03-02,2\n", value=value, chart_by=None)
    assert told.total == total
    assert (f"as the source says: “{value}”" in told.text) == (total != Decimal("3.5"))


@pytest.mark.parametrize(
    ("above", "below", "total"),
    [
        ("销售日报\n单位：美元", "", 21),
        ("Sales export\nCurrency:,USD\n", "", 21),
        ("编制单位：某某公司,,单位：万元 币种：人民币", "", 30_000),
        ("金额单位：人民币千元", "", 3000),
        ("销售日报（万美元）", "", 210_000),
        ("All amounts in thousands of US dollars", "", 21_000),
        ("", "注：金额单位为万元。", 30_000),
        ("单位：元", "", 3),
        ("单位：万达广场\nCurrency:,All\nExchange rate (USD),7\nSales in Europe", "", 3),
    ],
)
async def test_a_unit_that_a_file_states_outside_its_table_holds(tmp_path, above, below, total):
    told = await from_file(tmp_path, f"{above}\n{on_the_second('A,1;B,2')}{below}")
    assert told.total == total
    assert ("Multiplied by" in told.text or "Converted to" in told.text) == (total != 3)


async def test_a_scale_below_the_heading_or_beside_each_amount_holds(tmp_path):
    assert (await from_file(tmp_path, f"{HEADER},,万元\n2026-03-02,A,2\n")).total == 20_000
    beside = "day,warehouse,amount,单位\n2026-03-02,A,2,万元\n2026-03-02,A,5,元\n"
    assert (await from_file(tmp_path, beside)).total == 20_005


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (f"单位：万元\n{on_the_second('A,1.5万')}", "has a scale already"),
        (f"单位：万元\n单位：千元\n{on_the_second('A,1')}", "State one unit"),
        (f"Currency: EUR\n{on_the_second('A,1')}", "Add EUR to"),
        ("Currency: USD\nday,warehouse,amount,currency\n2026-03-02,A,1,GBP", "Add `currency_column`"),
    ],
)
async def test_units_that_disagree_stop_the_report(tmp_path, content, said):
    assert said in (await from_file(tmp_path, content)).fault


@pytest.mark.parametrize(
    ("shown", "outcome"),
    [
        ("[$¥-411]#,##0", "Add JPY"),
        ("[$￥-ja-JP]#,##0", "Add JPY"),
        ("[$$-C09]#,##0", "Add AUD"),
        ("[$¥-804]#,##0", 2),
        ('0.00"万元"', 20_000),
        ('0\\.0,"万元"', 2),
    ],
)
async def test_a_cells_format_may_name_a_country_or_a_scale(tmp_path, shown, outcome):
    book = Workbook()
    book.active.append(["day", "warehouse", "amount"])
    book.active.append([date(2026, 3, 2), "A", 2])
    book.active["C2"].number_format = shown
    book.save(tmp_path / "sales.xlsx")
    told = await from_file(tmp_path, None, "sales.xlsx")
    assert outcome in told.fault if isinstance(outcome, str) else told.total == outcome


async def test_one_coincidence_does_not_make_a_product_a_total(report_on):
    days = {1: (100, 100), 2: (90, 7000), 3: (80, 6000)}
    rows = [f"2026-03-0{day},Colgate,{a}\n2026-03-0{day},Colgate Total,{b}\n" for day, (a, b) in days.items()]
    assert (await report_on(HEADER + "".join(rows))).groups == {"Colgate Total": 13100, "Colgate": 270}


async def test_rows_that_look_like_totals_are_named_however_they_are_taken(report_on):
    told = await report_on(on_the_second("Shell,50;Total,80;BP,20") + ",Grand total,150\n,Subtotal,9\n")
    assert told.total == 150
    for said in ("other rows: “Grand total”", "not being the sum of other rows: “Total”", "no date: “Subtotal”"):
        assert said in told.text


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("日期,支出,币种\n2026-03-01,10.00,CNY\n2026-03-02,100.00,USD\n2026-03-03,20.00,CNY\n", "支出"),
        ("日期,currencyCode,paid\n2026-03-01,人民币,30\n2026-03-02,美元,100\n", "paid"),
        ("日期,金额,单位\n2026-03-01,30,元\n2026-03-02,100,美元\n", "金额"),
        ("日期,金额,Ccy\n2026-03-01,30,\n2026-03-02,100,usd\n", "金额"),
        ("日期,net,currency_id,currency,fx_rate,base_net\n2026-03-01,30,1,CNY,1,30\n2026-03-02,100,2,USD,7,700", "net"),
        ("日期,金额\n2026-03-01,¥30\n2026-03-02,$100.00\n", "金额"),
        ("日期,币种,原币金额,本位币金额\n2026-03-01,CNY,30,30\n2026-03-02,USD,100,712\n", "原币金额"),
    ],
)
async def test_another_currency_is_converted_and_the_report_says_at_what_rate(report_on, content, value):
    told = await report_on(content, date="日期", value=value, chart_by=None)
    assert told.total == 730
    assert "Converted to CNY: USD 100.00 at 7." in told.text


@pytest.mark.parametrize(
    ("value", "total"), [("本位币金额", 712), ("amount_cny", 712), ("Sales (£)", Decimal("6550.4"))]
)
async def test_a_heading_that_gives_the_currency_wins_over_the_column(report_on, value, total):
    content = f"day,currency,{value}\n2026-03-02,USD,712\n"
    assert (await report_on(content, value=value, chart_by=None)).total == total


@pytest.mark.parametrize(
    ("rows", "keys", "said"),
    [
        ("day,amount,currency\n2026-03-02,5,EUR", {}, "Add EUR to `currencies.rates`"),
        ("day,amount,currency\n2026-03-02,5,points", {}, "`points` under `currency`, which is no currency"),
        ("day,amount,currency\n2026-03-02,£5,USD", {}, "names both GBP and USD"),
        ("day,amount,currency\n2026-03-02,5,USD\n2026-03-02,5,CNY", {"currency": None}, "Give the report a `currency`"),
        ("day,currency,original amount,amount\n2026-03-02,USD,5,35", {}, "Add `currency_column`"),
    ],
)
async def test_what_cannot_be_converted_stops_the_report_with_the_cause(report_on, rows, keys, said):
    told = await report_on(rows, chart_by=None, **keys)
    assert told.total is None
    assert said in told.fault


@pytest.mark.parametrize(("column", "total"), [(False, 35), ("currency", 245)])
async def test_the_source_can_say_which_column_has_the_currency(report_on, column, total):
    content = "day,currency,original amount,amount\n2026-03-02,USD,5,35\n"
    assert (await report_on(content, options={"currency_column": column}, chart_by=None)).total == total


async def test_further_figures_are_converted_only_if_they_are_money(report_on):
    content = "day,amount,profit,orders,currency\n2026-03-02,100,10,1,USD\n2026-03-02,300,130,2,CNY\n"
    figures = {"orders": "orders", "margin": {"of": "profit", "per": "amount", "show": "percent"}}
    text = (await report_on(content, chart_by=None, figures=figures)).text
    assert "orders: 3" in text
    assert "margin: 20.0%" in text


async def test_a_currency_in_a_cells_format_counts(tmp_path):
    book = Workbook()
    book.active.append(["day", "warehouse", "amount"])
    for shown in ('"¥"#,##0.00', "[$$-409]#,##0.00", "#,##0.00\\ [$£-809]", "[$-804]#,##0.00_€", "General"):
        book.active.append([date(2026, 3, 2), "A", 10])
        book.active.cell(book.active.max_row, 3).number_format = shown
    book.save(tmp_path / "sales.xlsx")
    assert (await from_file(tmp_path, None, "sales.xlsx")).total == 10 + 70 + 92 + 10 + 10


@pytest.mark.parametrize("no_rows", ["zero", "missing"])
@pytest.mark.parametrize(("other", "value"), [("收入", "支出"), ("Credit", "Debit"), ("online", "shop")])
async def test_the_blank_side_of_a_ledger_is_no_missing_day(report_on, other, value, no_rows):
    content = f"day,{other},{value}\n2026-03-01,,10.00\n2026-03-02,500.00,\n2026-03-03,,20.00\n"
    told = await report_on(content, value=value, chart_by=None, no_rows=no_rows)
    assert (told.total, told.is_complete) == (30, True)


async def test_an_amount_that_was_not_filled_in_is_still_named(report_on):
    content = "day,quantity,amount\n2026-03-01,1,10\n2026-03-02,5,\n2026-03-03,2,20\n"
    text = (await report_on(content, chart_by=None)).text
    assert "Left out for having no value: 1 row" in text
    assert "No data for" not in text
    assert "No data for Mon 2 Mar" in (await report_on(content, chart_by=None, no_rows="missing")).text


@pytest.mark.parametrize("cell", ["#DIV/0!", "about 5", "5 EUR", "1e400"])
async def test_a_bad_amount_costs_only_its_own_day(report_on, cell):
    def with_it_on(day):
        return f"{HEADER}{day},A,{cell}\n2026-03-02,A,5\n"

    long_ago, compared, own = [await report_on(with_it_on(day)) for day in ("2020-06-01", "2026-02-27", "2026-03-01")]
    assert long_ago.text == (await report_on(on_the_second("A,5"))).text
    assert compared.total == 5
    assert "not compared" in compared.text
    assert "A row of Fri 27 Feb 2026 cannot be read" in compared.text
    assert own.total is None
    assert "ow " in own.fault


@pytest.mark.parametrize(
    "old",
    [
        "31/02/2020,A,5",
        "tbc,A,5",
        "06/14/2020,A,5",
        '02/06/2020,A,"1,5"',
        "02/06/2020,A,1,234.50",
        "02/06/2020,合计,77",
    ],
)
async def test_no_slip_in_an_old_row_of_a_file_stops_a_report(tmp_path, old):
    before = "".join(f"{day}/05/2020,A,1.50\n" for day in range(13, 20))
    told = await from_file(tmp_path, f'{HEADER}{before}{old}\n20/06/2020,A,1\n02/03/2026,A,"1,234"\n')
    assert (told.total, told.is_complete) == (1234, True)


async def test_a_day_that_never_was_does_not_matter_in_another_year(report_on):
    assert (await report_on(on_the_second("A,5") + "2020-02-31,A,1\n")).total == 5


@pytest.mark.parametrize("rows", ["2020-01-01,A,1\ntbc,A,5\n2026-03-02,A,1", "2026-03-02,A,1\n2026-02-30,A,5"])
async def test_a_row_whose_day_may_be_in_the_period_stops_it(tmp_path, rows):
    assert "which is not a date" in (await from_file(tmp_path, HEADER + rows)).fault


@pytest.mark.parametrize("name", ["Zoë Café", "한국", "ガス"])
async def test_a_name_is_one_group_in_either_unicode_form(report_on, name):
    assert (await report_on(on_the_second(f"{unicodedata.normalize('NFD', name)},1;{name},2"))).groups == {name: 3}


@pytest.mark.parametrize(
    ("encoding", "separator", "name"),
    [("gbk", ",", "华南仓"), ("utf-16", "\t", "华南仓"), ("utf-8-sig", ",", "华南仓"), ("cp1252", ";", "Köln Süd")],
)
async def test_a_file_is_read_as_excel_and_notepad_save_it(tmp_path, encoding, separator, name):
    content = on_the_second(f"{name},100;{name},50").replace(",", separator).replace("\n", "\r\n")
    assert (await from_file(tmp_path, content.encode(encoding))).groups == {name: 150}


async def test_a_rarer_encoding_can_be_named(tmp_path):
    told = await from_file(tmp_path, on_the_second("臺北,5").encode("big5"), options={"encoding": "big5"})
    assert told.groups == {"臺北": 5}


@pytest.mark.parametrize(("saved", "named"), [("sales.CSV", "sales.csv"), ("sales.csv", "Sales.CSV")])
async def test_a_file_is_found_in_any_letter_case(tmp_path, saved, named):
    (tmp_path / saved).write_text(on_the_second("A,5"))
    assert (await from_file(tmp_path, None, named)).total == 5


async def test_a_query_and_an_api_are_converted_by_the_workspaces_rates(starter, backend):
    rows = [("2026-12-14", "N", "A", 10, "GBP"), ("2026-12-14", "S", "A", 8, "CNY")]
    columns = ["day", "warehouse", "sku", "amount", "currency"]
    starter.http_tool("sales_by_day", f"{backend.url}/sales")
    backend.script("/sales", [dict(zip(columns, row, strict=True)) for row in rows])
    starter.sql(f"CREATE TABLE mixed ({', '.join(columns)})")
    starter.sql_many("INSERT INTO mixed VALUES (?, ?, ?, ?, ?)", rows)
    keys = "name: mixed, title: Mixed, owner: sam, date: day, value: amount, currency: CNY, trend_days: 0"
    starter.write("reports/mixed.yaml", f"{{{keys}, source: {{database: company, sql: SELECT * FROM mixed}}}}")
    async with open_office(starter) as office:
        for words in ("preview daily sales for 14 December", "preview mixed for 14 December"):
            said = (await office.say("sam", words)).text("sam")
            assert "Total: CN¥100.00" in said
            assert "GBP 10.00 at 9.2" in said
