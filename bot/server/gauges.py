"""`/metrics`: this worker's counters, and what the state says at the moment of asking."""

import asyncio
import contextlib
import hmac
from datetime import datetime

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from bot.wiring import Running
from engine.state.db import tables
from jobs.alerts.overview import STANDINGS, alert_standings
from jobs.reports.overview import overdue_reports

_PATIENCE_SECONDS = 3


async def scrape(running: Running, request: web.Request) -> web.Response:
    token = running.company.workspace.settings.telemetry.metrics_token
    given = request.headers.get("Authorization", "").encode(errors="replace")
    if token and not hmac.compare_digest(given, f"Bearer {token.get_secret_value()}".encode()):
        raise web.HTTPUnauthorized(headers={"WWW-Authenticate": "Bearer"})
    registry = CollectorRegistry()
    is_up = Gauge("errand_state_up", "1 if the state database answers", registry=registry)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await _read(running, registry, running.clock.now())
        is_up.set(not running.store.database.with_retries.is_away)
    return web.Response(
        body=generate_latest() + generate_latest(registry), headers={"Content-Type": CONTENT_TYPE_LATEST}
    )


async def _read(running: Running, registry: CollectorRegistry, now: datetime) -> None:
    store, workspace = running.store, running.company.workspace

    def gauge(name: str, about: str, *labels: str) -> Gauge:
        return Gauge(f"errand_{name}", about, labels, registry=registry)

    gauge("outbox_size", "Messages not yet sent").set((await store.deliveries.backlog()).size)
    gauge("inbox_size", "Events not yet handled").set((await store.events.backlog()).size)
    under_way = await store.runs.count(tables.runs.c.status == "running")
    gauge("runs_under_way", "Runs that have started and not concluded").set(under_way)
    gauge("rows_set_aside", "Stored rows that this worker could not read").set(len(store.documents.set_aside))
    gauge("pauses", "Pauses of writes in force").set(len(store.switches.pauses))
    gauge("leader", "1 on the leading worker").set(running.worker.leads)
    healthy = gauge("tool_healthy", "1 unless a tool's recent calls mostly fail", "tool")
    for tool in workspace.definitions.tools:
        healthy.labels(tool).set(running.tools.bus.health.is_healthy(tool))
    overdue = gauge("report_overdue_seconds", "How long a scheduled report has been due and not posted", "report")
    for report, late in (await overdue_reports(workspace, store, now)).items():
        overdue.labels(report).set(late.total_seconds())
    in_state = gauge("alert_state", "1 for the state that each of a report's alerts is in", "report", "alert", "state")
    for alert in await alert_standings(workspace, store, now):
        for standing in STANDINGS:
            in_state.labels(alert.watch.report.name, alert.watch.name, standing).set(alert.standing == standing)
