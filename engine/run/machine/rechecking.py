"""Running checks again just before a write, while no other run that shares them may do the same.

A warning that is new by then sends the request back to those who agreed to it without that warning.
"""

from datetime import timedelta

from config import templates
from config.text import Text
from config.workflows import Check
from engine.contracts.events import LocksFound, TakeLocks
from engine.contracts.plan import Task
from engine.contracts.result import ErrorCode, Result
from engine.i18n import wording
from engine.run.machine import asking_again, calls, duplicates
from engine.run.machine.context import values_of, worded
from engine.run.machine.results import take_result
from engine.run.machine.step import Step

# The holder wakes the next in line when it lets go. This is for when that one no longer wants its turn.
_LOOK_AGAIN_AFTER = timedelta(minutes=1)
_MOST_DOUBLINGS = 4


def is_needed(step: Step, write: Task) -> bool:
    return bool(write.rechecks or _warning_sources(step, write) or (_is_first(step) and step.plan.duplicate_when_same))


def _is_first(step: Step) -> bool:
    """After a write of its own, or one that a restore has lost, a run would be warned of itself."""
    return not step.run.has_written and step.run.doubted is None


def _warning_sources(step: Step, write: Task) -> list[str]:
    """The earlier reads that can warn, if people or time have come between them and this write."""
    earlier = step.plan.ancestors(write)
    if not (_is_first(step) and (write.delay or any(task.is_approval for task in earlier))):
        return []
    reads = [task for task in earlier if not task.is_write and any(check.warn for check in task.checks)]
    states = {task.task_id: step.run.tasks[task.task_id] for task in reads}
    return [name for name, state in states.items() if state.status == "done" and not state.call.is_supplied]


def begin(step: Step, task: Task) -> None:
    state = step.run.tasks[task.task_id]
    state.status, state.search = "choosing", state.search + 1
    step.commands.append(TakeLocks(task_id=task.task_id, search=state.search))


def locks_found(step: Step, event: LocksFound) -> None:
    state = step.run.tasks.get(event.task_id)
    if state is None or state.status != "choosing" or state.search != event.search:
        return
    task = step.plan.task(event.task_id)
    if step.run.is_halted(task):
        state.status = "waiting"
    elif not event.are_free:
        # Ever more seldom, or a long line would spend its time on looking.
        earlier_looks = state.search - step.run.counted_to - 1
        state.status, state.due = "queued", step.now + _LOOK_AGAIN_AFTER * 2 ** min(earlier_looks, _MOST_DOUBLINGS)
    elif _is_first(step) and (warning := duplicates.news_in(step, event.twins)):
        asking_again.approve_again(step, task, warning)
    else:
        state.call.locks, state.call.to_recheck = (
            task.locks,
            list(dict.fromkeys([*task.rechecks, *_warning_sources(step, task)])),
        )
        _next(step, task)


def woke(step: Step) -> None:
    for state in step.run.tasks.values():
        if state.status == "queued":
            state.status, state.due = "waiting", None


def answered(step: Step, task: Task, result: Result) -> None:
    state = step.run.tasks[task.task_id]
    source = step.plan.task(state.call.to_recheck.pop(0))
    state.end_call()
    if result.error_code and source.task_id not in task.rechecks and source.failure_tolerance_level != "block":
        _next(step, task)
        return
    if result.error_code:
        _could_not(step, task, source, result)
        return
    try:
        context = values_of(step.run) | {"result": result.data}
        failed = next(
            (check for check in source.checks if check.recheck and not templates.holds(check.expect, context)), None
        )
        refusal = worded(failed.refuse, step.run, result=result.data) if failed and failed.refuse else None
        warnings = _new_warnings(step, source, result) if _is_first(step) else []
    except templates.TemplateFault as fault:
        _could_not(step, task, source, Result.error(ErrorCode.BAD_REPLY, str(fault)))
        return
    step.record("rechecked", task.task_id, check=source.task_id, passed=not refusal)
    if refusal and step.run.may_have_written(task) and not step.run.is_halted(task):
        calls.hand_over_after_a_restore(step, task, wording.FAILS_ITS_CHECK.format(refusal=refusal))
    elif refusal:
        state.status, state.call.phase = "failed", "call"
        step.end("rejected", refusal)
    elif step.run.is_halted(task):
        state.status, state.call.phase = "waiting", "call"
    elif warnings:
        asking_again.approve_again(step, task, warnings[0])
    else:
        _next(step, task)


def _new_warnings(step: Step, source: Task, result: Result) -> list[Text]:
    """By check and not by wording, which may hold a figure that moves."""
    run, warnings = step.run, []

    def holds(check: Check, data: object) -> bool:
        return templates.holds(check.expect, values_of(run) | {"result": data})

    for number, check in enumerate(source.checks):
        name = f"{source.task_id} {number}"
        if not check.warn or name in run.warned_late or holds(check, result.data):
            continue
        if (first := run.results[source.task_id]) is None or holds(check, first):
            run.warned_late.append(name)
            step.warn(warning := worded(check.warn, run, result=result.data))
            # It is no news to whoever approved a likely duplicate.
            warnings += [] if check.finds_duplicates and run.twins else [warning]
    return warnings


def _next(step: Step, task: Task) -> None:
    state = step.run.tasks[task.task_id]
    state.call.phase = "recheck" if state.call.to_recheck else "call"
    if not state.call.to_recheck:
        calls.start(step, task)
        return
    source = step.plan.task(state.call.to_recheck[0])
    try:
        args = source.args | templates.fill(source.late_args, values_of(step.run))
    except templates.TemplateFault as fault:
        _could_not(step, task, source, Result.error(ErrorCode.BAD_ARGUMENTS, str(fault)))
        return
    calls.send(step, task, step.run.tasks[source.task_id].call.tool or next(iter(source.required_tools), ""), args)


def _could_not(step: Step, task: Task, source: Task, result: Result) -> None:
    """The write was never sent, whatever became of the read."""
    message = f"“{source.title.en}” could not be checked again: {result.data['message']}"
    take_result(step, task, result.model_copy(update={"data": result.data | {"message": message}}), was_sent=False)
