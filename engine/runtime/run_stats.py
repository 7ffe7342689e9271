"""Counting what happens to a run."""

from collections.abc import Sequence

from engine.contracts.events import Record
from engine.contracts.run_stats import Counts, RunStats
from engine.i18n import wording
from engine.run.state.run import Run

_COUNTED = {
    "succeeded": ("calls",),
    "errored": ("calls", "failed_calls"),
    "escalated": ("tickets",),
    "turned_down": ("tickets",),
    "diagnosed": ("diagnoses",),
    "advice_helped": ("advised", "helped"),
    "advice_did_not_help": ("advised",),
}


def count(before: Run, run: Run, records: Sequence[Record], tool_seconds: float) -> None:
    counts = vars(run.counts).copy()
    for record in records:
        for name in _COUNTED.get(record.kind, ()):
            counts[name] += 1
        if record.kind == "diagnosed":
            counts["confidence"] += float(record.detail["confidence"])
        elif record.kind == "started" and (earlier := before.tasks.get(record.task_id or "")):
            counts["retries"] += bool(earlier.result and earlier.result.error_code)
    counts["tool_seconds"] = round(counts["tool_seconds"] + tool_seconds, 4)
    first_tickets = {card.task_id: card for card in reversed(run.questions) if card.kind == "escalation"}
    for task_id, ticket in first_tickets.items():
        if _is_over(run, task_id or "") and not _is_over(before, task_id or ""):
            counts["incidents"] += 1
            counts["incident_seconds"] += (run.updated_at - ticket.opened_at).total_seconds()
    run.counts = Counts(**counts)


def _is_over(run: Run, task_id: str) -> bool:
    return run.concluded or task_id not in run.tasks or run.tasks[task_id].finished


def stats_of(run: Run) -> RunStats:
    states = run.tasks.values()
    answered = [one for one in run.questions if one.closed_at and one.outcome != wording.EXPIRED]
    confirmation = next((one for one in answered if one.kind == "confirmation"), None)
    waits = [
        (one.closed_at - one.opened_at).total_seconds()
        for one in answered
        if one.kind == "approval" and one.closed_at and one.task_id in run.tasks
        if run.tasks[one.task_id].ballot.votes
    ]
    routed = [one for one in states if one.call.candidates and one.result]
    return RunStats(
        run_id=run.id,
        at=run.updated_at,
        workflow=run.workflow or "",
        rollout=run.rollout,
        status=run.status if run.concluded else "running",
        seconds=(run.updated_at - run.created_at).total_seconds(),
        is_refused=run.status == "rejected" and all(vote.is_yes for one in states for vote in one.ballot.votes),
        is_degraded=any(
            one.status == "skipped" or (one.result and (one.result.served_by or one.result.age is not None))
            for one in states
        ),
        was_understood=confirmation and confirmation.outcome == wording.CONFIRMED,
        approvals=len(waits),
        approval_seconds=sum(waits),
        routed=len(routed),
        routed_well=sum(
            one.status == "done"
            and not one.call.is_supplied
            and ((one.result and one.result.served_by) or one.call.tool)
            in [candidate.tool for candidate in one.call.candidates]
            for one in routed
        ),
        counts=run.counts,
    )
