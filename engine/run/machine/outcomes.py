"""What became of a call: its answer, a look-up after a lost one, and polls and callbacks after "accepted"."""

from typing import Any

from config import templates
from config.tools.follow_up import Pending
from engine.contracts.events import FindOperators, ToolFinished
from engine.contracts.plan import Task
from engine.contracts.request import Reported
from engine.contracts.result import ErrorCode, Result
from engine.i18n import wording
from engine.run.machine import calls, incidents, rechecking
from engine.run.machine.context import after_write
from engine.run.machine.people import escalate, stop_waiting
from engine.run.machine.results import take_result
from engine.run.machine.step import Step

INTERRUPTED = Result.error(ErrorCode.INTERRUPTED, "the call was started, and its result was never recorded")
_NOT_MADE = Result.error(ErrorCode.BUSY, "no answer came, and the system has no record of the call")
_FAILED_LATER = Result.error(ErrorCode.REJECTED, "the system took it, and says that it has failed")
_POLLS_BEFORE_AN_ALERT = 3
_SETTLED = ("done", "skipped", "failed")


def finished(step: Step, event: ToolFinished) -> None:
    state = step.run.tasks.get(event.task_id)
    if state is None or state.call.attempt != event.attempt or step.run.concluded:
        return
    # A success that comes in after its lease ran out still settles the doubt.
    is_late = state.call.uncertain and state.result == INTERRUPTED and state.status not in ("running", *_SETTLED)
    if is_late and event.result.status == "success" and not state.recovery.lookups:
        state.call.phase = "call"
    elif state.status != "running":
        return
    if not state.recovery.incident:
        step.close_all(wording.NOT_NEEDED, event.task_id)
    _answered(step, step.plan.task(event.task_id), event.result)


def reported(step: Step, event: Reported) -> None:
    run = step.run
    task_id = next((name for name in run.tasks if run.idempotency_key(name) == event.idempotency_key), "")
    state = run.tasks.get(task_id)
    if (
        event.id in run.applied
        or not state
        or state.call.tool != event.tool
        or state.status in _SETTLED
        or run.concluded
    ):
        return
    task = step.plan.task(task_id)
    pending = run.follow_up(task).pending
    if not (pending and (verdict := _verdict(step, task, pending, event.data))):
        return
    run.applied.append(event.id)
    step.record("reported", task_id, by=f"tool:{event.tool}")
    if state.status == "running" and state.call.phase == "call":
        # It has overtaken the answer to the call itself.
        state.call.early_verdict = verdict
    else:
        step.close_all(wording.NOT_NEEDED, task_id)
        state.call.attempt += 1
        _settle(step, task, verdict)


def take_up_due(step: Step) -> None:
    for task_id, state in step.run.tasks.items():
        if state.due is None or state.due > step.now:
            continue
        task = step.plan.task(task_id)
        if state.status == "running":
            _answered(step, task, INTERRUPTED)
        elif state.status == "blocked":
            stop_waiting(step, task)
        elif state.status == "asking":
            incidents.try_now(step, task)
        elif state.call.phase == "call":
            state.status, state.due = "waiting", None
        elif state.call.phase == "lookup" or ((pending := step.run.follow_up(task).pending) and pending.poll):
            calls.follow_up(step, task)
        else:
            _keep_waiting(step, task)


def broke(step: Step) -> None:
    if step.run.concluded:
        return
    for task_id, state in step.run.tasks.items():
        if state.is_in_flight:
            state.status, state.call.uncertain = (
                "failed",
                step.plan.task(task_id).is_write and state.call.phase != "recheck",
            )
            state.end_call()
    step.end("failed", wording.BROKE)


def _answered(step: Step, task: Task, result: Result) -> None:
    state, pending = step.run.tasks[task.task_id], step.run.follow_up(task).pending
    if state.call.phase == "recheck":
        rechecking.answered(step, task, result)
    elif state.call.phase == "lookup":
        _looked_up(step, task, result)
    elif state.call.phase == "poll":
        _count_failed_polls(step, task, result)
        verdict = pending and result.status == "success" and _verdict(step, task, pending, result.data)
        if verdict:
            _settle(step, task, verdict)
        else:
            _keep_waiting(step, task)
    elif verdict := state.call.early_verdict:
        state.call.early_verdict, state.call.submitted = None, result.data if result.status == "success" else None
        _settle(step, task, verdict)
    elif pending and result.status == "success" and not result.simulated:
        _first_answer(step, task, pending, result)
    elif result.accepted:
        _submitted(step, task, result)
    else:
        take_result(step, task, result)


def _first_answer(step: Step, task: Task, pending: Pending, result: Result) -> None:
    """Whatever its status, it is unfinished until something says otherwise."""
    if _holds(step, task, pending.failed, result.data):
        _settle(step, task, _FAILED_LATER)
    elif not result.accepted and (
        _holds(step, task, pending.done, result.data)
        or (pending.when and _holds(step, task, pending.when, result.data) is False)
    ):
        take_result(step, task, result)
    else:
        _submitted(step, task, result)


def _count_failed_polls(step: Step, task: Task, result: Result) -> None:
    state = step.run.tasks[task.task_id]
    state.call.failed_polls = state.call.failed_polls + 1 if result.error_code else 0
    if result.error_code:
        step.record("poll_failed", task.task_id, error=result.data["message"])
    if state.call.failed_polls == _POLLS_BEFORE_AN_ALERT:
        alert = wording.POLLS_FAIL.format(step=task.title, error=result.data["message"])
        step.commands.append(FindOperators(alert=alert, excluding=[]))


def _submitted(step: Step, task: Task, result: Result) -> None:
    state, pending = step.run.tasks[task.task_id], step.run.follow_up(task).pending
    state.call.submitted, state.call.uncertain, state.result, state.recovery.diagnosis = result.data, False, None, None
    state.call.phase, state.call.pending_until = "poll", step.now + pending.give_up_after if pending else step.now
    step.record("submitted", task.task_id, conversions=result.conversions)
    _keep_waiting(step, task)


def _keep_waiting(step: Step, task: Task) -> None:
    state, pending = step.run.tasks[task.task_id], step.run.follow_up(task).pending
    state.end_call()
    if pending and state.call.pending_until and step.now < state.call.pending_until:
        next_poll = step.now + pending.every if pending.poll else state.call.pending_until
        state.status, state.due = "pending", min(next_poll, state.call.pending_until)
        return
    state.call.phase, state.call.uncertain = "call", True
    escalate(step, task, (wording.NEVER_FINISHED if pending else wording.ONLY_ACCEPTED).format(step=task.title))


def _looked_up(step: Step, task: Task, result: Result) -> None:
    state, policy = step.run.tasks[task.task_id], step.run.follow_up(task)
    assert policy.lookup
    found = _holds(step, task, policy.lookup.found, result.data) if result.status == "success" else None
    if result.error_code == ErrorCode.NOT_FOUND and policy.lookup.not_found_means_no:
        found = False
    if found is None:
        cause = result.data["message"] if result.error_code else "its answer could not be judged"
        take_result(step, task, Result.error(ErrorCode.UNSETTLED, f"the look-up failed: {cause}"))
    elif not found:
        state.call.uncertain = False
        take_result(step, task, _NOT_MADE)
    elif verdict := _verdict(step, task, policy.pending, result.data) if policy.pending else result:
        _settle(step, task, verdict)
    else:
        _submitted(step, task, result)


def _verdict(step: Step, task: Task, pending: Pending, data: Any) -> Result | None:
    if _holds(step, task, pending.failed, data):
        return _FAILED_LATER
    return Result.success(data) if _holds(step, task, pending.done, data) else None


def _settle(step: Step, task: Task, verdict: Result) -> None:
    state = step.run.tasks[task.task_id]
    # Later tasks, and an undo, may need the id that came with "accepted".
    if verdict.status == "success" and isinstance(state.call.submitted, dict) and isinstance(verdict.data, dict):
        verdict = Result.success(state.call.submitted | verdict.data)
    state.call.uncertain = False
    take_result(step, task, verdict)


def _holds(step: Step, task: Task, condition: str | None, data: Any) -> bool | None:
    """None if it cannot be worked out."""
    try:
        return condition is not None and templates.holds(
            condition, after_write(step.run, task.task_id) | {"result": data}
        )
    except templates.TemplateFault:
        return None
