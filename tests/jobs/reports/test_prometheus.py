"""Reports on a real Prometheus, whose counters rise at another pace on each of London's days."""

import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import yaml
from aiohttp import web
from pydantic import ValidationError

from bot.company import load_company
from config.reports import Report
from engine.contracts.request import Principal
from engine.contracts.result import Call, Result, ToolFailure
from engine.executor.kinds import http
from jobs.reports.data.cache import Datasets
from jobs.reports.period import Period, Window
from tests.support.office import open_office
from tests.support.postgres import free_port
from tests.support.services import Prometheus

LONDON, SCRAPE = ZoneInfo("Europe/London"), timedelta(minutes=5)
SPRING, AUTUMN = date(2025, 3, 30), date(2025, 10, 26)
GUIDE = Path(__file__).parents[3] / "docs/guides/prometheus.md"
EXAMPLE = re.search(r"```yaml\n(# reports/.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1]
CALLS = "sum by (service, status) (increase(http_requests_total[$step]))"
# What each counter gains from one scrape to the next, times the day of the month.
PACES = {
    'http_requests_total{service="billing",status="200"}': 9,
    'http_requests_total{service="billing",status="503"}': 1,
    'http_requests_total{service="search",status="200"}': 30,
    **{f'http_seconds_bucket{{service="search",le="{le}"}}': 30 for le in ("0.1", "1", "+Inf")},
    **{f'http_seconds_bucket{{service="billing",le="{le}"}}': 10 for le in ("0.1", "1", "+Inf")},
}
# On the day of the autumn's change, none of billing's calls is this quick.
QUICK = 'http_seconds_bucket{service="billing",le="0.1"}'


def days(first, count=1):
    return Period(first, first + timedelta(count))


def scrapes(interval):
    """The start of each stretch between two."""
    start, end = interval.bounds(LONDON)
    return [start + SCRAPE * index for index in range((end - start) // SCRAPE)]


def gained(interval, pace=40):
    return sum(pace * moment.astimezone(LONDON).day for moment in scrapes(interval))


def samples():
    for period in (days(SPRING - timedelta(2), 5), days(AUTUMN - timedelta(2), 5)):
        for series, pace in PACES.items():
            total = 10**6
            for moment in scrapes(period):
                yield f"{series} {total} {moment.timestamp():.0f}\n"
                day = moment.astimezone(LONDON).date()
                total += 0 if (series, day) == (QUICK, AUTUMN) else pace * day.day


@pytest.fixture(scope="module")
def server():
    # Only a query with this label is sent on, to a port on which nothing listens.
    remote = {"url": f"http://127.0.0.1:{free_port()}", "required_matchers": {"far": "yes"}, "read_recent": True}
    with Prometheus("".join(samples()), yaml.safe_dump({"remote_read": [remote]})) as running:
        yield running


@pytest.fixture
def watched(starter, server):
    return connected(starter, {"url": server.url})


def connected(files, settings):
    files.remove_workflows()
    files.write("errand.yaml", files.read("errand.yaml") + yaml.safe_dump({"prometheus": settings}))
    files.write("reports/api-health.yaml", EXAMPLE)
    return files


def written(source, measure, **more):
    head = {"name": "api-health", "title": "API", "owner": "sam", "office": "london"}
    return head | {"source": source, "measures": {"it": measure}} | more


@pytest.fixture
async def reading(watched):
    """Gives a report with these changes, and its datasets. A source's failure is raised."""
    opened = []

    def read(*changes, **more):
        if changes:
            watched.write("reports/api-health.yaml", yaml.safe_dump(written(*changes, **more)))
        opened.append(company := load_company(watched.root))
        definitions = company.workspace.definitions

        async def call(call):
            tool = company.connections.tool(definitions.report_tools[call.tool], definitions)
            return Result(status="success", data=await tool(call))

        return definitions.reports["api-health"], Datasets(company.workspace, call)

    yield read
    for company in opened:
        await company.connections.close()


SAM = Principal(kind="person", id="sam")


async def values(reading, source, measure, intervals, by=(), **more):
    report, datasets = reading(source, measure, **more)
    dataset = await datasets.load(report, intervals, SAM)
    assert not any(dataset.fault_in("query", interval) for interval in intervals)
    found = dataset.cells(report.all_measures["it"], intervals, by)
    return [{key: cell.value for key, cell in cells.items()} for cells in found]


async def test_the_guides_example_names_the_failing_service(watched):
    async with open_office(watched, datetime(2025, 10, 27, 8, 50, tzinfo=LONDON), reports=True) as office:
        said = (await office.wait("15m")).text("sales_london")
    assert f"Calls: {26 * 40 * 12 * 25:,}" in said
    assert "Error rate: 2.5%" in said
    assert "p95 latency: 820 ms" in said
    assert re.search(r"billing.*10\.?0*%.*955 ms", said)


async def test_a_question_about_one_service_never_gets_the_figure_of_all(watched):
    async with open_office(watched, datetime(2025, 10, 27, 10, tzinfo=LONDON)) as office:
        assert "955 ms" in (await office.say("sam", "p95 by service for billing yesterday")).text("sam")
        await office.wait("31m")
        assert " ms" not in (await office.say("sam", "billing's p95 latency yesterday")).text("sam")


@pytest.mark.parametrize("step", ["20m", "35m", "7h", "2d"])
async def test_every_minute_counts_once_in_the_day_or_window_that_it_belongs_to(reading, step):
    midnight = datetime(2025, 10, 26, tzinfo=LONDON).astimezone(UTC)
    across = Window.between(midnight - timedelta(minutes=20), midnight + timedelta(minutes=30), LONDON)
    repeated_hour = Window.between(midnight + timedelta(minutes=70), midnight + timedelta(minutes=170), LONDON)
    intervals = [days(SPRING), days(SPRING - timedelta(1), 3), days(AUTUMN), across, repeated_hour]
    found = await values(reading, {"promql": CALLS, "step": step}, {"sum": "value"}, intervals)
    assert found == [{(): gained(interval)} for interval in intervals]
    assert (gained(days(SPRING)), gained(days(AUTUMN))) == (30 * 40 * 12 * 23, 26 * 40 * 12 * 25)


async def test_a_day_of_more_points_or_bytes_than_one_reply_holds_is_whole(reading, monkeypatch):
    monkeypatch.setattr(http.replies, "MAX_REPLY_BYTES", 100_000)
    source = {"promql": "vector(1)", "step": "8s"}
    assert await values(reading, source, {"count": "rows"}, [days(AUTUMN)]) == [{(): 25 * 3600 // 8}]


async def test_a_percentile_of_several_days_is_that_of_their_histogram(reading):
    report, datasets = reading()
    before, both = days(AUTUMN - timedelta(1)), days(AUTUMN - timedelta(1), 2)
    dataset = await datasets.load(report, [both], SAM)
    slow = gained(days(AUTUMN), 10) / gained(both)
    found = dataset.cells(report.all_measures["p95"], [before, days(AUTUMN), both])
    assert [float(cells[()].value) for cells in found] == pytest.approx([95, 820, 1000 - 900 * 0.05 / slow])
    assert dataset.cells(report.all_measures["service_p95"], [both])[0][()].value is None


async def test_kept_rows_serve_only_the_periods_that_they_were_asked_for(reading):
    report, datasets = reading()
    now, first = datetime(2025, 11, 1, tzinfo=UTC), AUTUMN - timedelta(1)
    kept, _ = await datasets.recent(report, [days(first, 3)], SAM, now)
    assert (await datasets.recent(report, [days(AUTUMN)], SAM, now))[0] is kept
    for interval in (days(first, 2), Window.ending(datetime(2025, 10, 26, 12, tzinfo=UTC), SCRAPE * 4, LONDON)):
        dataset, _ = await datasets.recent(report, [interval], SAM, now)
        assert dataset.cells(report.all_measures["calls"], [interval])[0][()].value == gained(interval)
        assert dataset.cells(report.all_measures["p95"], [interval])[0][()].value > 100


async def test_the_future_has_no_samples(reading):
    now = datetime.now(UTC)
    begun, coming = (Window.ending(now + timedelta(hours=ahead), timedelta(hours=2), LONDON) for ahead in (1, 9))
    for step in ({"step": "7m"}, {}):
        seen, unseen = await values(reading, {"promql": "time()"} | step, {"max": "value"}, [begun, coming])
        assert int(now.timestamp()) <= seen[()] <= datetime.now(UTC).timestamp()
        assert unseen == {}


async def test_odd_values_and_absent_labels(reading):
    numbers = {
        "nan": "NaN",
        "inf": "Inf",
        "noise": "0.1 + 0.2",
        "tiny": "1e-300",
        "vast": "1e300",
        "huge": "2.5e16",
        "": "7",
    }
    query = " or ".join(f'label_replace(vector({n}), "kind", "{kind}$1", "x", "(.*)")' for kind, n in numbers.items())
    source = {"promql": f"max by (kind, zone) ({query})"}
    dimensions = {"kind": None, "zone": None}
    (found,) = await values(reading, source, {"given": "value"}, [days(AUTUMN)], [*dimensions], dimensions=dimensions)
    wanted = {"nan": None, "inf": None, "noise": Decimal("0.3"), "tiny": 0, "vast": None, "huge": 25 * 10**15, "": 7}
    assert found == {(kind, ""): value for kind, value in wanted.items()}


async def test_no_series_is_no_data_and_a_misspelt_label_is_a_fault(reading):
    errors, query = {"sum": "value", "where": {"staus": ">= 500"}}, "increase(http_requests_total[$step])"
    assert await values(reading, {"promql": query, "step": "1h"}, errors, [days(date(2025, 6, 1))]) == [{}]
    report, datasets = reading()
    assert "no column `staus`" in (await datasets.load(report, [days(AUTUMN)], SAM)).faults["query"]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ('http_requests_total{far="yes"} or vector(1)', "may be partial.*connection refused"),
        ("http_requests_total[$window]", "no single number"),
        ('label_replace(vector(1), "value", "x", "", "")', "the label `value`"),
    ],
)
async def test_an_answer_that_cannot_be_trusted_fails_the_source(reading, query, said):
    with pytest.raises(ToolFailure, match=said):
        await values(reading, {"promql": query}, {"max": "value"}, [days(AUTUMN)])


async def test_the_owner_and_the_doctor_quote_prometheus(watched):
    watched.edit("reports/api-health.yaml", "histogram_quantile", "histogram_quantil")
    async with open_office(watched, datetime(2025, 10, 27, 8, 50, tzinfo=LONDON), reports=True) as office:
        heard = await office.wait("15m")
    assert "“latency” failed" in heard.text("sales_london")
    assert "Error rate: 2.5%" in heard.text("sales_london")
    assert "unknown function" in heard.text("sam")
    assert "unknown function" not in heard.text("sales_london")
    found = watched.errand("doctor").stdout
    assert re.search(r"ok +Prometheus", found)
    assert re.search(r"api-health:query_latency\b.*unknown function", found)
    assert "gives no series now" in found


@pytest.mark.parametrize(
    ("login", "header"),
    [({"token": "s3cret-t0ken"}, "Bearer s3cret-t0ken"), ({"username": "al", "password": "pw"}, "Basic YWw6cHc=")],
)
async def test_a_named_server_gets_its_credentials_and_they_are_never_quoted(starter, backend, login, header):
    connected(starter, {"servers": {"eu": {"url": f"{backend.url}/prom/", "tenant": "shop"} | login}})
    source = {"promql": "up", "server": "eu"}
    more = {"schedule": "every day at 09:00", "to": "sales_london"}
    starter.write("reports/api-health.yaml", yaml.safe_dump(written(source, {"max": "value"}, **more)))
    refusals = [web.json_response({"error": f"no tenant for {header}"}, status=422) for _ in range(50)]
    backend.script("/prom/api/v1/query", *refusals)
    async with open_office(starter, datetime(2025, 10, 27, 8, 50, tzinfo=LONDON), reports=True) as office:
        told = (await office.wait("11m")).text("sam")
    assert {(one.headers["Authorization"], one.headers["X-Scope-OrgID"]) for one in backend.received} == {
        (header, "shop")
    }
    assert "no tenant for" in told
    assert header.split()[1] not in told


async def test_samples_at_other_times_than_asked_are_not_used(starter, backend):
    company = load_company(connected(starter, {"url": backend.url}).root)
    definitions, (start, end) = company.workspace.definitions, days(AUTUMN).bounds(LONDON)
    moved = [{"metric": {}, "values": [[start.timestamp() + 60, "1"]]}]
    backend.script("/api/v1/query_range", {"data": {"resultType": "matrix", "result": moved}})
    tool = company.connections.tool(definitions.report_tools["api-health:query_requests"], definitions)
    with pytest.raises(ToolFailure, match="other times than asked"):
        await tool(Call(tool="", args={"pieces": [[start, end]]}, principal=SAM, scopes=[], snapshot=""))
    await company.connections.close()


def test_check_asks_for_the_address(starter):
    starter.write("reports/api-health.yaml", EXAMPLE.replace("step: 20m", "step: 20m\n    server: eu"))
    found = starter.errand("check")
    assert found.returncode == 1
    assert "no Prometheus server `eu`" in found.stdout + found.stderr
    assert "ERRAND_PROMETHEUS__URL" in found.stdout + found.stderr


@pytest.mark.parametrize(
    ("query", "measure", "said"),
    [
        ("sum(rate(calls[$step]))", "sum", "add or average what `rate` gives"),
        ("histogram_quantile(0.9, increase(b[$step]))", "mean", "`histogram_quantile`"),
        ("increase(bad[$step]) / increase(calls[$step])", "sum", "what `/` gives"),
        ("job:errors:rate5m", "mean", "`job:errors:rate5m`"),
        ("avg_over_time(depth[$step])", "sum", "`avg_over_time`"),
        ("increase(calls[5m])", "sum", "samples that overlap"),
        ("calls_total", "sum", "samples that overlap"),
        ("increase(calls[$step])", "given", "one figure for a whole period"),
        ("increase(calls[$__interval])", "sum", r"no `\$__interval`. Write \$step"),
        ("increase(calls[$window])", "sum", r"no `\$window`"),
        ('increase(bytes{path="/rate(a)/b"}[$step]) / 1024 # a/b', "sum", None),
        ("increase(job:rated_calls:total[${step}])", "sum", None),
        ("avg_over_time(depth[$step])", "mean", None),
        ("rate(calls[5m])", "max", None),
    ],
)
def test_a_measure_must_fit_its_query(query, measure, said):
    report = written({"promql": query, "step": "1m"}, {measure: "value"})
    if said:
        with pytest.raises(ValidationError, match=said):
            Report(**report)
    else:
        assert Report(**report).columns("query").date == "at"
