"""Taking a task's result."""

import contextlib

from config import templates
from config.text import Text
from engine.contracts.events import Diagnose
from engine.contracts.plan import Task
from engine.contracts.result import ErrorCode, Result
from engine.contracts.selection import Lesson
from engine.run.effects import CountAdvice, LearnLesson
from engine.run.machine.context import values_of, worded
from engine.run.machine.step import Step
from engine.run.state.question import Notice

_TRACED = {"error_code", "simulated", "summary", "served_by", "age", "conversions"}


def take_result(step: Step, task: Task, result: Result, *, was_sent: bool = True) -> None:
    state = step.run.tasks[task.task_id]
    is_unknown = state.call.uncertain or (was_sent and result.outcome_unknown)
    # Someone said that it had not been made, and the system now turns it down: it may be a duplicate.
    is_unknown = is_unknown or (
        was_sent and state.call.was_in_doubt and result.error_code == ErrorCode.REJECTED and not state.call.submitted
    )
    state.call.uncertain = task.is_write and result.status == "error" and is_unknown
    refusal = None
    if result.status == "success" and not result.simulated:
        try:
            refusal = _run_checks(step, task, result)
        except templates.TemplateFault as fault:
            # A check that cannot be worked out has not passed. A write that it follows has still been made.
            result = Result.error(ErrorCode.BAD_REPLY, f"it answered with success, but {fault}")
            state.call.uncertain = task.is_write
    state.call.was_in_doubt = state.call.was_in_doubt or state.call.uncertain
    state.status, state.result, state.call.phase = "diagnosing", result, "call"
    state.end_call()
    state.call.pending_until = None
    state.trouble = state.trouble if state.recovery.incident else None
    detail = result.model_dump(include=_TRACED, exclude_none=True)
    step.record("succeeded" if result.status == "success" else "errored", task.task_id, **detail)
    _teach(step, task, result)
    if state.call.advice is not None:
        helped = result.status == "success" and state.call.tool != task.required_tools[0]
        step.record("advice_helped" if helped else "advice_did_not_help", task.task_id)
        step.commands += [CountAdvice(number=state.call.advice, what="helped")] if helped else []
        state.call.advice = None
    if refusal:
        state.call.refused = True
        step.end("rejected", refusal)
    if result.status == "success":
        _succeed(step, task, result)
    else:
        step.commands.append(Diagnose(task_id=task.task_id, attempt=state.call.attempt, result=result))


def check_again(step: Step, task: Task) -> None:
    """A result that stands, against inputs that have changed."""
    state = step.run.tasks[task.task_id]
    try:
        if state.result and (refusal := _run_checks(step, task, state.result)):
            step.end("rejected", refusal)
    except templates.TemplateFault:
        state.status = "waiting"


def _succeed(step: Step, task: Task, result: Result) -> None:
    state = step.run.tasks[task.task_id]
    state.status = "failed" if state.call.refused else "done"
    state.recovery.diagnosis = None
    if task.tell and not (state.call.refused or result.simulated or step.run.ending):
        with contextlib.suppress(templates.TemplateFault):
            step.tell_requester(Notice(body=worded(task.tell, step.run)))


def _run_checks(step: Step, task: Task, result: Result) -> Text | None:
    for check in task.checks:
        if templates.holds(check.expect, values_of(step.run) | {"result": result.data}):
            continue
        if check.refuse:
            return worded(check.refuse, step.run, result=result.data)
        if check.warn:
            step.warn(worded(check.warn, step.run, result=result.data))
    return None


def _teach(step: Step, task: Task, result: Result) -> None:
    state = step.run.tasks[task.task_id]
    chosen = next((option for option in state.call.candidates if option.tool == state.call.tool), None)
    # An answer from elsewhere, or a call that was never made, says nothing of the choice.
    is_own = not (result.simulated or result.error_code in (ErrorCode.HELD_BACK, ErrorCode.INTERRUPTED))
    if task.need and chosen and is_own and not step.plan.is_sensitive:
        succeeded = result.status == "success" and not result.served_by and result.age is None
        step.commands.append(
            LearnLesson(lesson=Lesson(need=step.run.need_of(task), chosen=chosen, succeeded=succeeded))
        )
