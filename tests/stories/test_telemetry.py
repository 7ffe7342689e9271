"""A real Prometheus scrapes the server, and an OTLP receiver gets a run's trace."""

import asyncio
import json
import re
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import aiohttp
import pytest
import yaml
from aiohttp import web
from aiohttp.test_utils import TestServer
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.programs import program
from tests.support.services import Service
from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken, history, ref_of, until

DEPLOY = Path(__file__).parents[2] / "deploy"
TOKEN = "a-token-for-the-test"


@pytest.fixture
async def receiver():
    spans, bodies = [], []

    async def take(request):
        bodies.append(await request.read())
        for resource in ExportTraceServiceRequest.FromString(bodies[-1]).resource_spans:
            spans.extend(span for scope in resource.scope_spans for span in scope.spans)
        return web.Response(content_type="application/x-protobuf")

    application = web.Application()
    application.add_routes([web.post("/v1/traces", take)])
    async with TestServer(application) as server:
        yield str(server.make_url("")), spans, bodies


def attributes(span):
    return {one.key: getattr(one.value, one.value.WhichOneof("value")) for one in span.attributes}


async def test_one_trace_covers_a_run_across_a_restart_and_three_days(stage, starter, backend, receiver):
    url, spans, bodies = receiver
    starter.without_reports().http_tool("pay", f"{backend.url}/pay", "idempotent_write")
    backend.script("/pay", 503)
    stage.env |= {"ERRAND_TELEMETRY__OTLP_URL": url, "ERRAND_TELEMETRY__LOGS": "json"}
    await stage.start(datetime.now(UTC))
    card = await claim_awaiting(stage, "tom", "Reimburse my taxi to Heathrow, £18", "jun")
    await stage.stop()
    await stage.start(datetime.now(UTC) + timedelta(days=3))
    await click_until_taken(stage.people["jun"], card)
    root = await until(lambda: next((span for span in spans if not span.parent_span_id), None), "the run's span")
    trace_id = (await history(stage, "trace", ref_of(card)))["trace_id"]

    assert {span.trace_id.hex() for span in spans} == {trace_id}
    assert {span.parent_span_id for span in spans if span is not root} == {root.span_id}
    assert len({span.span_id for span in spans}) == len(spans)
    assert all(
        root.start_time_unix_nano <= one.start_time_unix_nano <= one.end_time_unix_nano <= root.end_time_unix_nano
        for one in spans
    )
    named = {span.name: span for span in spans}
    assert (named["card approval"].end_time_unix_nano - named["card approval"].start_time_unix_nano) // 86400e9 in (
        2,
        3,
    )
    assert attributes(named["orchestrator.plan"])["orchestrator.plan_depth"] == 3
    assert 0 < attributes(named["reflector.diagnose"])["reflector.confidence_score"] <= 1
    assert {attributes(one)["state.level"] for one in spans if one.name == "state.advance"} == {"memory", "sql"}
    payments = [span for span in spans if span.name == "tool pay"]
    assert [one.status.message for one in payments] == ["server_error", ""]
    assert all(attributes(one)["tool.latency_ms"] > 0 for one in payments)
    assert [call.headers["traceparent"] for call in backend.calls("/pay")] == [
        f"00-{trace_id}-{one.span_id.hex()}-01" for one in payments
    ]
    assert not re.search(rb"Heathrow|Tom Price", b"".join(bodies))
    lines = [json.loads(line) for line in stage.log.read_text().splitlines()]
    assert [line["trace_id"] for line in lines if "concluded" in line["message"]] == [trace_id]


def test_alerts_fire_when_they_should_and_not_before():
    rules = [program("promtool", "Debian's prometheus"), "test", "rules", Path(__file__).with_name("alerts.test.yaml")]
    done = subprocess.run(rules, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


async def test_prometheus_scrapes_what_the_alerts_and_the_dashboard_ask_for(stage, starter, backend, tmp_path):
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write")
    backend.script("/pay", 403)
    # Its channel does not exist, so the report that is due at the second start is missed.
    starter.edit("errand.yaml", "C0SALES01", "C0NOWHERE")
    stage.env["ERRAND_TELEMETRY__METRICS_TOKEN"] = TOKEN
    await stage.start(datetime.fromisoformat("2027-01-05T08:00+08:00"))
    await stage.stop()
    await stage.start(datetime.fromisoformat("2027-01-05T10:00+08:00"))
    await click_until_taken(stage.people["oliver"], await claim_awaiting(stage, "mei", "报销打车费86元", "oliver"))
    await stage.people["sam"].until(lambda: any(one.is_card for one in stage.people["sam"].messages), PATIENCE)
    await click_until_taken(stage.people["sam"], next(one for one in stage.people["sam"].messages if one.is_card))
    await stage.people["mei"].next_message("已付款", PATIENCE)

    job = {
        "job_name": "errand",
        "authorization": {"credentials": TOKEN},
        "static_configs": [{"targets": [stage.address[7:]]}],
    }
    config = {"global": {"scrape_interval": "1s"}, "rule_files": [str(DEPLOY / "alerts.yaml")], "scrape_configs": [job]}
    (tmp_path / "prometheus.yaml").write_text(json.dumps(config))
    options = [
        f"--config.file={tmp_path}/prometheus.yaml",
        "--storage.tsdb.path=data",
        "--web.listen-address=127.0.0.1:{port}",
    ]
    with Service([program("prometheus", "Debian's prometheus"), *options]) as prometheus:
        async with aiohttp.ClientSession() as session:

            async def ask(query):
                async with session.get(
                    f"http://127.0.0.1:{prometheus.port}/api/v1/query", params={"query": query}
                ) as reply:
                    assert reply.status in (200, 503), query
                    return (await reply.json())["data"]["result"] if reply.status == 200 else []

            for _ in range(PATIENCE * 2):
                if await ask('errand_runs_total{workflow="daily-sales"}'):
                    break
                await asyncio.sleep(0.5)
            for query in (
                'errand_runs_total{workflow="expense",conclusion="done"} == 1',
                'errand_tool_calls_total{tool="pay",outcome="success"} == 1',
                'errand_report_overdue_seconds{report="daily-sales"} > 900',
                'errand_report_overdue_seconds{report="errand-weekly"} == 0',
            ):
                assert await ask(query), query
            panels = json.loads((DEPLOY / "grafana.json").read_text())["panels"]
            queries = [target["expr"].replace("$__rate_interval", "1m") for one in panels for target in one["targets"]]
            queries += [
                rule["expr"] for rule in yaml.safe_load((DEPLOY / "alerts.yaml").read_text())["groups"][0]["rules"]
            ]
            for query in queries:
                await ask(query)
            series = [one["metric"] for one in await ask('{__name__=~"errand_.+"}')]
            assert set(re.findall(r"errand_\w+", " ".join(queries))) <= {one["__name__"] for one in series}
            assert not {"mei", "oliver", "sam"} & {value for one in series for value in one.values()}
            async with session.get(f"{stage.address}/metrics") as reply:
                assert reply.status == 401
