"""Reports with named measures, through commands and chat."""

import os
import re
from datetime import timedelta
from io import BytesIO

import pytest
from openpyxl import load_workbook

from config.definitions import parse_definitions
from config.problems import WorkspaceError
from jobs.reports.chart import Chart
from tests.support.office import NOW, open_office

HEAD = "name: shop\ntitle: Shop\nowner: sam\noffice: shenzhen\nreaders: everyone\ndate: at\ntrend_days: 0\n"
DAILY = "schedule: every day at 10:05\nto: sales_london\n"
YESTERDAY = "2026-12-14"


def table(files, name, columns, rows):
    files.sql(f"CREATE TABLE {name} ({columns})")
    files.sql_many(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns.split(',')))})", rows)


def shop(files, text):
    """It is the only report, and `<name>` stands for a source with all of that table."""
    files.remove_workflows()
    source = r"{database: company, sql: SELECT * FROM \1}"
    files.write("reports/shop.yaml", HEAD + re.sub(r"<(\w+)>", source, re.sub(r"(?m)^ {8}", "", text)))
    return files


def run(files, *arguments):
    done = files.errand("report", "run", *arguments, "--date", YESTERDAY, "--out", files.root / "out")
    assert done.returncode == 0, done.stderr
    return (files.root / "out/report.md").read_text(encoding="utf-8")


TWO_SOURCES = """
        sources: {visits: <visits>, orders: <orders>}
        measures:
          visits: {source: visits, count: rows, label: Visits}
          orders: {source: orders, count: rows, label: Orders}
          conversion: {ratio: orders, per: visits, unit: percent, label: Conversion}
"""


@pytest.mark.parametrize(("first", "late"), [("visits", "orders"), ("orders", "visits")])
async def test_a_failed_source_is_named_and_its_part_follows(starter, first, late):
    counts = {"visits": 40, "orders": 3}
    table(shop(starter, DAILY + TWO_SOURCES), first, "at", [[YESTERDAY]] * counts[first])
    async with open_office(starter, reports=True) as office:
        heard = await office.wait("8m")
        said = heard.text("sales_london")
        assert f"The source “{late}” failed" in said
        assert f"{late.title()}, Conversion." in said
        assert f"{first.title()}: {counts[first]}\n" in said
        assert f"{late.title()}: unavailable" in said
        assert f"no such table: {late}" in heard.text("sam")
        table(starter, late, "at", [[YESTERDAY]] * counts[late])
        (update,) = [
            post.message for post in await office.wait("2h") if post.to == "sales_london" and post.message.title
        ]
    assert update.title.startswith("Update: Shop")
    assert "Conversion: 7.5%" in update.text
    assert "failed" not in update.text


async def test_an_empty_source_that_only_a_limit_reads_is_not_taken_for_good_news(starter):
    shop(starter, f"{DAILY}{TWO_SOURCES}headline: visits\npost: exceptions\nlimits: {{measure: orders, above: 5}}")
    table(starter, "visits", "at", [[YESTERDAY]])
    table(starter, "orders", "at", [])
    async with open_office(starter, reports=True) as office:
        assert "Orders, Conversion: no data for" in (await office.wait("8m")).text("sales_london")


async def test_each_quarter_of_an_hour_has_its_own_rows(starter):
    shop(
        starter,
        """
        schedule: "*/15 * * * *"
        covers: 15m
        to: sales_london
        source: {database: company, sql: SELECT * FROM calls WHERE at >= :start AND at < :end}
        measures:
          calls: {count: rows, label: Calls}
          errors: {count: rows, where: {status: 500}, label: Errors}
        """,
    )
    statuses = {-1: 200.0, 0: 500.0, 14.99: 200.0, 15: 500.0, 16: 500.0, 29: 200.0}
    table(
        starter, "calls", "at, status", [((NOW + timedelta(minutes=at)).isoformat(), statuses[at]) for at in statuses]
    )
    async with open_office(starter, NOW + timedelta(minutes=1), reports=True) as office:
        posts = [post.message for post in await office.wait("45m") if post.to == "sales_london" and post.message.title]
    assert [re.findall(r"\d\d:\d\d", post.title) for post in posts] == [
        ["10:00", "10:15"],
        ["10:15", "10:30"],
        ["10:30", "10:45"],
    ]
    assert "Calls: 2\nChange on the 15 minutes before: +100.0% (+1)" in posts[0].text
    assert "Errors: 2 (was 1)" in posts[1].text
    assert "That is missing data, not zero" in posts[2].text


@pytest.mark.parametrize(
    ("at", "saved", "said"),
    [("09:50", 1, "slowest: 70"), ("09:50", -5, "before the period ended"), ("", 1, "rows could not be read")],
)
async def test_a_file_for_minutes_must_have_times_and_be_new_enough(starter, at, saved, said):
    shop(starter, f"{DAILY}covers: 20m\nsource: data/calls.csv\nmeasures: {{slowest: {{max: ms}}}}")
    starter.write("data/calls.csv", f"at,ms\n{f'2026-12-15 {at}'.strip()},70\n")
    os.utime(starter.root / "data/calls.csv", (0, (NOW + timedelta(minutes=5 + saved)).timestamp()))
    async with open_office(starter, NOW + timedelta(minutes=4), reports=True) as office:
        heard = (await office.wait("3m")).text("sales_london")
    assert said in heard
    assert ("before the period ended" in heard) == (saved < 0)


@pytest.fixture
def teams(starter):
    """Jun manages Tom, and Oliver manages Mei. No amount is part of another, or of a sum."""
    sold = {"tom": 1111, "jun": 2020, "mei": 70707, "oliver": 90009}
    rows = [(day, seller, f"{seller}s-client", sold[seller]) for seller in sold for day in ("2026-12-13", YESTERDAY)]
    table(starter, "deals", "at, seller, client, amount", rows)
    table(starter, "goals", "seller, amount", [(seller, 2 * amount) for seller, amount in sold.items()])
    shop(
        starter,
        """
        schedule: every day at 10:05
        places: anywhere
        source: <deals>
        value: amount
        chart_by: client
        top: {by: client}
        table: {by: seller}
        targets: {source: <goals>, match: seller, under_by: 10%}
        limits: {by: client, above: 1000}
        own_rows: {column: seller, holds: team, all: finance, send_to: [jun, oliver]}
        """,
    )
    asking = "examples: [shop for yesterday, shop for last week, shop for today]\nkeywords: [shop]"
    head = "name: shop\ntitle: Shop\nreport: shop\npublic: true\ninputs: {period: {type: period, label: Days}}"
    starter.write("workflows/shop.yaml", f"{head}\n{asking}")
    return starter


@pytest.fixture
def charts(monkeypatch):
    drawn, png = [], Chart.png
    monkeypatch.setattr(Chart, "png", lambda chart: drawn.append(repr(chart)) or png(chart))
    return drawn


async def everything_in(office, post):
    (sheet,) = [file for file in post.message.attachments if file.name.endswith(".xlsx")]
    workbook = load_workbook(BytesIO(await office.chat.dry_run.store.artifacts.read(sheet)))
    return f"{post.message.text} {[list(page.values) for page in workbook]}"


def sellers_in(text):
    amounts = {"tom": "1,?111", "jun": "2,?020", "mei": r"70,?707|7\.07万", "oliver": r"90,?009|9\.00万"}
    return {seller for seller, amount in amounts.items() if re.search(rf"\b{seller}s?\b|{amount}", text)}


async def test_a_reader_who_asks_gets_their_own_rows_in_private(teams, charts):
    async with open_office(teams) as office:
        for who, place, sellers, total in [
            ("tom", {}, {"tom"}, "1,111"),
            ("oliver", {"in": "sales_london"}, {"oliver", "mei"}, "160,716"),
            ("priya", {"in": "sales_london"}, {"tom", "jun", "oliver", "mei"}, "163,847"),
        ]:
            heard = await office.do({"as": who, "say": "shop for yesterday"} | place)
            (post,) = [post for post in heard if post.message.attachments]
            assert post.to == who
            assert f"Total: {total}" in post.message.text
            assert sellers_in(await everything_in(office, post)) == sellers_in(charts.pop()) == sellers
            assert not sellers_in(heard.text("sales_london"))


async def test_each_manager_is_sent_their_own_part_and_its_update(teams, charts):
    teams.sql("UPDATE deals SET at = '2026-12-01' WHERE at = ? AND seller IN ('mei', 'oliver')", YESTERDAY)
    async with open_office(teams, reports=True) as office:
        heard = await office.wait("8m")
        (post,) = [post for post in heard if post.message.attachments]
        assert (post.to, sellers_in(await everything_in(office, post))) == ("jun", {"jun", "tom"})
        assert sellers_in(charts.pop()) == {"jun", "tom"}
        assert "missing data, not zero" in heard.text("oliver")
        teams.sql("UPDATE deals SET at = ? WHERE at = '2026-12-01'", YESTERDAY)
        (post,) = [post for post in await office.wait("2h") if post.message.attachments]
        assert (post.to, sellers_in(await everything_in(office, post))) == ("oliver", {"oliver", "mei"})
        assert sellers_in(charts.pop()) == {"oliver", "mei"}


def test_a_value_that_is_a_rate_is_never_added_up(starter):
    rows = [(YESTERDAY, "billing", 0.1), (YESTERDAY, "search", 0.004167)]
    table(
        shop(starter, "source: <rates>\nvalue: error_rate\nchart_by: service"), "rates", "at, service, error_rate", rows
    )
    page = run(starter, "shop")
    assert "0.104167" not in page
    assert "is not added up" in page
    assert re.search(r"billing\W+0\.1\b", page)


def test_the_starter_names_the_one_service_that_fails(starter):
    starter.sql("DELETE FROM service_calls")
    counts = {"search": (2000, 2), "login": (1000, 0), "checkout": (500, 1), "billing": (100, 10)}
    rows = [
        (f"{YESTERDAY}T12:00:00+08:00", service, 503 if index < errors else 200, index + 1)
        for service, (calls, errors) in counts.items()
        for index in range(calls)
    ]
    starter.sql_many("INSERT INTO service_calls VALUES (?, ?, ?, ?)", rows)
    page = run(starter, "service-health")
    assert re.search(r"Error rate\W+0\.4%", page)
    assert re.search(r"\| billing \| 10\.0% \| 100 \| 95 ms \|\n\| checkout ", page)
    assert "above 5.0%: 1 of 4" in page


@pytest.mark.parametrize(
    ("measures", "more", "said"),
    [
        ("a: {sum: x, max: x}", "", "worked out in one way"),
        ("a: {percentile: 95}", "", "`percentile` and `of` go together"),
        ("a: {sum: x, across: sum}", "", "only `last` has `across`"),
        ("a: {sum: error_rate}", "", "would add or average rates"),
        ("a: {mean: p95_ms}", "", "would add or average rates"),
        ("a: {ratio: errors, per: {count: rows}}", "", "`errors` is not one of the report's measures"),
        ("a: {ratio: a, per: a}", "", "a ratio divides sums or counts"),
        ("a: {count: rows, where: {status: '>= high'}}", "", "what is not a number"),
        ("a: {count: rows, where: {status: []}}", "", "an empty list"),
        ('a: {count: rows, where: {x: "=> 3"}}', "", "Write `>=`"),
        ("a: {median: x}", "", "Write `percentile: 50, of: x`"),
        ("a: {mean: x, unit: percent}", "limits: {above: 5}", "Write it as `5%`"),
        ("a: {sum: x, unit: money}", "", "Add `currency`"),
        ("a: {sum: x, source: orders}", "", "no source `orders`"),
        ("calls: {count: rows}", "top: {by: x, measure: cals}", "Did you mean `calls`"),
        ("a: {count: rows}", "covers: 90s", "whole minutes"),
        ("a: {count: rows}", "own_rows: {column: x}", "no reader would have any rows"),
        ("a: {count: rows}", "targets: {source: t, match: x}", "one of `under_by` and `over_by`"),
        ("a: {count: rows}", "sources: {b: b}\ndimensions: {x: {sources: b}}\nchart_by: x", "has no `x`"),
    ],
)
def test_a_mistake_is_named_with_its_file(measures, more, said):
    with pytest.raises(WorkspaceError, match=rf"(?is)reports/shop.yaml.*{re.escape(said)}"):
        parse_definitions({"reports/shop.yaml": f"{HEAD}source: s\nmeasures: {{{measures}}}\n{more}"})


def test_a_filter_for_blanks_and_a_bare_dimension_are_not_lost():
    text = f"{HEAD}source: s\nmeasures: {{open: {{count: rows, where: {{closed: null}}}}}}\ndimensions:\n  team:\n"
    report = parse_definitions({"reports/shop.yaml": text}).reports["shop"]
    assert report.columns("query").texts == ["team", "closed"]


def test_times_of_another_zone_blanks_under_a_filter_a_lagging_group_and_a_misspelt_value(starter):
    rows = [
        ("2026-12-13 15:59:00", "Leeds", "flu", 200, 7),
        ("2026-12-13 16:00:00", "Camden", "flu", 500, 5),
        ("2026-12-14 15:59:00", "Camden", "flu", None, 4),
    ]
    table(starter, "doses", "at, clinic, vaccine, status, stock", rows)
    text = """
        source: {database: company, sql: "SELECT * FROM doses WHERE at >= :since AND at < :until", timezone: UTC}
        measures:
          rows: {count: rows}
          errors: {count: rows, where: {status: ">= 500"}}
          flu: {count: rows, where: {vaccine: flue}}
          stock: {last: stock, across: sum}
        dimensions: {clinic: null}
    """
    done = shop(starter, text).errand("report", "run", "shop", "--date", YESTERDAY, "--out", starter.root / "out")
    page = starter.read("out/report.md")
    assert "**rows**: 2\n" in page
    assert "errors: 1 row lacks the number that its filter compares" in page
    assert re.search(r"stock: some groups have no row on Mon 14 Dec 2026 \(1\).*: Leeds\.", page)
    assert "names “flue” under “vaccine”. No row has that, and some have “flu”." in done.stderr
