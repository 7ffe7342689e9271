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
    answered = [card for card in run.questions if card.closed_at and card.outcome != wording.EXPIRED]
    confirmation = next((card for card in answered if card.kind == "confirmation"), None)
    waits = [
        (card.closed_at - card.opened_at).total_seconds()
        for card in answered
        if card.kind == "approval" and card.closed_at and card.task_id in run.tasks
        if run.tasks[card.task_id].ballot.votes
    ]
    routed = [state for state in states if state.call.candidates and state.result]
    return RunStats(
        run_id=run.id,
        at=run.updated_at,
        workflow=run.workflow or "",
        rollout=run.rollout,
        status=run.status if run.concluded else "running",
        seconds=(run.updated_at - run.created_at).total_seconds(),
        is_refused=run.status == "rejected" and all(vote.is_yes for state in states for vote in state.ballot.votes),
        is_degraded=any(
            state.status == "skipped" or (state.result and (state.result.served_by or state.result.age is not None))
            for state in states
        ),
        was_understood=confirmation and confirmation.outcome == wording.CONFIRMED,
        approvals=len(waits),
        approval_seconds=sum(waits),
        routed=len(routed),
        routed_well=sum(
            state.status == "done"
            and not state.call.is_supplied
            and ((state.result and state.result.served_by) or state.call.tool)
            in [candidate.tool for candidate in state.call.candidates]
            for state in routed
        ),
        counts=run.counts,
    )
