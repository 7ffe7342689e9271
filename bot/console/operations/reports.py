"""Where each report and alert stands, and why an issue lacks data."""

from aiohttp import web

from bot.console.visitor import Visitor
from bot.status.holdups import LIKELY_CAUSE
from bot.status.survey import VERY_LATE
from config.text import Text
from engine.contracts.edition import ReportEdition
from engine.state.store import Store
from jobs.alerts.audience import onlooker
from jobs.alerts.overview import alert_standings, groups_for
from jobs.alerts.wording import AlertWording
from jobs.reports.overview import overdue_reports, overview

_SHOWN = 20


async def page(visitor: Visitor) -> web.Response:
    workspace, store, now = visitor.workspace, visitor.store, visitor.now
    alerts = [
        (alert, AlertWording(alert.watch, onlooker(alert.watch, visitor.language)), groups_for(visitor.person, alert))
        for alert in await alert_standings(workspace, store, now)
    ]
    overdue = await overdue_reports(workspace, store, now)
    return visitor.page(
        "operations/reports",
        reports=await overview(workspace, store, now),
        overdue={name: late for name, late in overdue.items() if late > VERY_LATE},
        issues=[(stored, await _reasons(stored.issue, store)) for stored in await store.issues.newest(_SHOWN)],
        alerts=alerts,
    )


async def _reasons(issue: ReportEdition, store: Store) -> list[Text]:
    """What it lacks, and what the run that built it found to be the cause."""
    if not issue.gaps.en:
        return []
    stored = await store.runs.get(issue.id)
    failed = [state for state in stored.run.tasks.values() if state.status != "done"] if stored else []
    diagnoses = [diagnosis for state in failed if (diagnosis := state.recovery.diagnosis)]
    causes = [words for one in diagnoses for words in (LIKELY_CAUSE.format(cause=one.summary), one.suggestion) if words]
    return list(dict.fromkeys([issue.gaps, *([Text.same(issue.fault)] if issue.fault else []), *causes]))
