"""What a committed change tells the metrics, the run's trace and the log."""

import logging
from datetime import datetime

from engine import metrics
from engine.run.state.run import Run
from engine.state.repositories.runs import StoredRun
from engine.state.store import Change
from engine.tracing import ROOT, TRACER, Attributes

log = logging.getLogger(__name__)


def observe(change: Change, before: StoredRun | None, began: datetime, saved: datetime) -> None:
    if change.event_key:
        metrics.EVENTS.labels(change.outcome).inc()
    if change.run is None:
        return
    run, workflow = change.run.run, change.run.run.workflow or ""
    for record in change.records:
        if record.kind == "diagnosed":
            metrics.CONFIDENCE.observe(float(record.detail["confidence"]))
        elif record.kind == "escalated":
            metrics.TICKETS.labels(workflow).inc()
            log.info("Run %s needs a person for `%s`.", run.id, record.task_id)
        elif record.kind == "concluded":
            metrics.RUNS.labels(workflow, run.status).inc()
            metrics.RUN_SECONDS.labels(workflow).observe((run.updated_at - run.created_at).total_seconds())
            log.info("Run %s has concluded: %s.", run.id, run.status)
    if TRACER.is_on and before:
        _trace(change, before.run, run, began, saved)


def _trace(change: Change, before: Run, run: Run, began: datetime, saved: datetime) -> None:
    assert change.run
    version = change.run.version

    def span(name: str, key: object, start: datetime, attributes: Attributes) -> None:
        TRACER.span(name, run.trace_id, f"{name} {version} {key}", start, saved, attributes)

    happened = " ".join(record.kind for record in change.records)
    span("state.advance", "", began, {"state.level": change.run.level, "errand.happened": happened})
    for number, record in enumerate(change.records):
        if record.kind == "planned" and run.plan:
            shape = {"orchestrator.plan_depth": run.plan.depth, "orchestrator.tasks": len(run.plan.tasks)}
            span("orchestrator.plan", number, began, shape)
        elif record.kind == "diagnosed":
            found = {f"reflector.{name}": record.detail[name] for name in ("root_cause", "impact", "next_step")}
            found |= {"reflector.confidence_score": float(record.detail["confidence"]), "errand.task": record.task_id}
            span("reflector.diagnose", number, began, found)
    closed_before = {card.id for card in before.questions if card.outcome}
    for number, card in enumerate(run.questions):
        if card.outcome and card.id not in closed_before:
            span(f"card {card.kind}", number, card.opened_at, {"errand.task": card.task_id})
    if any(record.kind == "concluded" for record in change.records):
        about: Attributes = {
            "errand.run": run.id,
            "errand.workflow": run.workflow,
            "errand.conclusion": run.status,
            "errand.rules": run.plan.snapshot if run.plan else None,
            "orchestrator.plan_depth": run.plan.depth if run.plan else None,
        }
        error = run.status if run.status in ("failed", "partly_done") else ""
        TRACER.span(f"run {run.workflow or ''}".strip(), run.trace_id, ROOT, run.created_at, saved, about, error)
