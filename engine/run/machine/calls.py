"""Starting a call to a tool, under a lease."""

from datetime import timedelta
from typing import Any

from config import templates
from config.text import Text
from engine.approvals.authority import approvals_before, may_write
from engine.contracts.events import CallTool, ChooseTool
from engine.contracts.plan import Task
from engine.contracts.result import BUILT_IN, Call, ErrorCode, Result
from engine.i18n import wording
from engine.i18n.punctuation import SENTENCES
from engine.run.machine.context import after_write, values_of
from engine.run.machine.people import escalate
from engine.run.machine.results import take_result
from engine.run.machine.step import Step

# Beyond the tool's own timeout, for recording the result.
LEASE_MARGIN = timedelta(seconds=60)
_RESTORED = Result.error(ErrorCode.INTERRUPTED, "the state was restored from a backup, and it may have been made since")


def start(step: Step, task: Task) -> None:
    run, state = step.run, step.run.tasks[task.task_id]
    if task.is_write and not may_write(run, step.plan, task):
        state.status = "failed"
        step.end("failed", wording.UNAUTHORISED_WRITE.format(step=task.title))
        return
    # Errand's own tools only post reports and keep its own settings.
    if step.is_paused and task.is_write and not all(name.startswith(BUILT_IN) for name in task.required_tools):
        state.status, state.call.phase = "paused", "call"
        step.record("paused", task.task_id)
        return
    try:
        context = after_write(run, other) if (other := task.undoes or task.repairs) else values_of(run)
        args = task.args | templates.fill(task.late_args, context)
    except templates.TemplateFault as fault:
        # In a dry run, what a simulated write would have returned is not there to be read.
        simulated = Result(status="success", data={}, simulated=True) if run.simulated else None
        fail_at_once(step, task, simulated or Result.error(ErrorCode.BAD_ARGUMENTS, str(fault)))
        return
    # A write that may have happened stays with the tool that it may have happened in.
    if state.call.tool and (state.call.uncertain or state.call.is_chosen_by_hand):
        dispatch(step, task, state.call.tool, args)
    elif state.recovery.switched_to:
        dispatch(step, task, state.recovery.switched_to, args)
    elif not task.required_tools or task.required_tools[1:]:
        state.status, state.call.args, state.search = "choosing", args, state.search + 1
        step.commands.append(ChooseTool(task_id=task.task_id, search=state.search))
    else:
        dispatch(step, task, task.required_tools[0], args)


def fail_at_once(step: Step, task: Task, result: Result) -> None:
    step.run.tasks[task.task_id].call.attempt += 1
    take_result(step, task, result)


def dispatch(step: Step, task: Task, tool: str, args: dict[str, Any]) -> None:
    state = step.run.tasks[task.task_id]
    state.call.tool, state.call.args = tool, args if tool in task.follow_ups else {}
    if not step.run.may_have_written(task):
        send(step, task, tool, args)
    elif step.run.is_beyond_its_key(task):
        hand_over_after_a_restore(step, task)
    else:
        step.run.doubted = [*(step.run.doubted or []), task.task_id]
        fail_at_once(step, task, _RESTORED)


def hand_over_after_a_restore(step: Step, task: Task, *more: Text) -> None:
    run, state = step.run, step.run.tasks[task.task_id]
    run.doubted = [*(run.doubted or []), task.task_id]
    state.call.uncertain = state.call.was_in_doubt = state.call.is_key_no_guard = True
    state.call.tool, state.call.phase = state.call.tool or task.required_tools[0], "call"
    # An earlier ticket says nothing of this.
    step.close_all(wording.NOT_NEEDED, task.task_id)
    why = [
        wording.PERHAPS_DONE_SINCE.format(step=task.title),
        *([wording.MAY_HAVE[run.may_have]] if run.may_have else []),
    ]
    # Neither system knows of the other's keys.
    why += [wording.IN_EITHER_SYSTEM.format(tools=" / ".join(task.required_tools))] if task.required_tools[1:] else []
    escalate(step, task, SENTENCES.join([*why, *more]))


def follow_up(step: Step, task: Task) -> None:
    """Ask the system what became of the write."""
    state, policy = step.run.tasks[task.task_id], step.run.follow_up(task)
    asking = policy.lookup if state.call.phase == "lookup" else policy.pending and policy.pending.poll
    assert asking
    try:
        send(step, task, asking.tool, templates.fill(asking.args, after_write(step.run, task.task_id)))
    except templates.TemplateFault as fault:
        state.call.phase, state.call.uncertain = "call", True
        fail_at_once(step, task, Result.error(ErrorCode.UNSETTLED, f"`{asking.tool}` could not be asked: {fault}"))


def send(step: Step, task: Task, tool: str, args: dict[str, Any]) -> None:
    run, state = step.run, step.run.tasks[task.task_id]
    state.call.attempt, state.call.owner = state.call.attempt + 1, None
    asks_after_a_write = state.call.phase in ("lookup", "poll")
    state.status, state.due = "running", step.now + task.timeout + LEASE_MARGIN
    state.call.request = Call(
        tool=tool,
        args=args,
        principal=run.principal,
        scopes=step.plan.scopes,
        idempotency_key=run.idempotency_key(task.task_id),
        msg_id=f"{run.idempotency_key(task.task_id)}-{state.call.attempt}",
        run_id=run.id,
        trace_id=run.trace_id,
        snapshot=run.snapshot_of(tool),
        timeout=task.timeout,
        max_effect=task.effect if state.call.phase == "call" else "read",
        is_approved=any(
            run.tasks[approval.task_id].status == "done" for approval in approvals_before(run, step.plan, task)
        ),
        is_cleanup=bool(task.undoes or task.delay) or asks_after_a_write,
        # Only the system that took the write can say what became of it.
        may_use_backup=not asks_after_a_write,
        caller=step.plan.requester if run.principal.kind == "person" else {},
        is_bulk=task.is_bulk,
        is_retry=state.recovery.is_retry,
        is_by_hand=state.recovery.is_by_hand,
        renews_token=state.recovery.renews_token and state.call.phase == "call",
        may_be_stale=not (task.is_write or step.plan.gates_a_write(task)),
    )
    if state.call.phase != "recheck":
        state.recovery.is_retry = state.recovery.is_by_hand = state.recovery.renews_token = False
    kind = {"call": "started", "recheck": "rechecking", "lookup": "looked_up", "poll": "polled"}[state.call.phase]
    step.record(kind, task.task_id, tool=tool, attempt=state.call.attempt)
    step.commands.append(CallTool(task_id=task.task_id, attempt=state.call.attempt, call=state.call.request))
