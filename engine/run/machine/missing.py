"""Waiting for someone whose row is missing from the people file. That is no proof that they have left."""

from datetime import timedelta

from engine.contracts.events import ToolFinished, Woke
from engine.run.machine.step import Step

_BEFORE_ESCALATION, _BEFORE_EXPIRY = timedelta(days=4), timedelta(days=7)


def hold_call(step: Step, event: ToolFinished) -> None:
    state = step.run.tasks.get(event.task_id)
    if state and state.call.attempt == event.attempt and state.status == "running" and not step.run.concluded:
        state.status, state.call.phase, state.awaits_requester = "paused", "call", True
        state.end_call()
        step.record("paused", event.task_id, missing=step.run.principal.answerable)


def put_off_deadlines(step: Step, event: Woke) -> None:
    """No card expires, or goes up the line, because of someone who cannot answer it."""
    for question in step.run.open_questions:
        if question.id in event.held_cards:
            question.expires_at = max(question.expires_at, step.now + _BEFORE_EXPIRY)
            question.escalate_at = question.escalate_at and max(question.escalate_at, step.now + _BEFORE_ESCALATION)
