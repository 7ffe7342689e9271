"""What to do about a failed call, given its diagnosis."""

import random
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from engine.contracts.diagnosis import Diagnosis
from engine.contracts.plan import Task
from engine.contracts.result import ErrorCode, Result
from engine.run.state.run import Run
from engine.run.state.task import TaskState

BACKOFF_SECONDS = (3, 9, 27)
# Each wait is shortened by up to this share, so that runs which failed together do not return together.
JITTER = 0.25
RETRIES_PER_RUN = 9
MORE_WHILE_OTHERS_WORK = 2
_OTHERS_WORK = {"comes_and_goes", "only_this_caller", "system_works"}
MAX_RETRY_AFTER_SECONDS = 3600
MAX_LOOKUPS = 4
MAX_REPAIRS = 2
# Restarts say nothing about the tool, so they have their own, larger allowance.
MAX_ATTEMPTS_ACROSS_RESTARTS = 20

Step = Literal["retry", "refresh", "recover", "look_up", "switch", "mend", "degrade", "escalate", "fail"]


@dataclass(frozen=True)
class Recovery:
    step: Step
    delay: timedelta = timedelta(0)


def is_repeatable(run: Run, task: Task) -> bool:
    """Decided from the tool's declared effect alone: no diagnosis, however confident, may repeat a write."""
    return (task.effect != "write" or not run.tasks[task.task_id].call.uncertain) and not run.is_halted(task)


def recovery_for(run: Run, task: Task, result: Result, diagnosis: Diagnosis) -> Recovery:
    state, policy = run.tasks[task.task_id], run.follow_up(task)
    if is_repeatable(run, task) and (again := _another_try(run, task, result, diagnosis)):
        return again
    if state.call.uncertain and policy.lookup and state.recovery.lookups < MAX_LOOKUPS:
        return Recovery("look_up", policy.lookup.after)
    # A write that may have been made stays with the tool that it may have been made in.
    is_free = not (state.call.uncertain or state.call.submitted or run.is_halted(task))
    if is_free and task.required_tools[1:] and diagnosis.fault and "switch" not in state.recovery.tried:
        return Recovery("switch")
    if task.failure_tolerance_level != "block":
        return Recovery("escalate" if task.ask_owner or (task.repairs and state.call.uncertain) else "degrade")
    if state.call.uncertain or task.undoes or task.delay or diagnosis.impact == "escalate":
        return Recovery("escalate")
    return Recovery("mend" if is_free and diagnosis.category == "data" and _may_repair(run) else "fail")


def _another_try(run: Run, task: Task, result: Result, diagnosis: Diagnosis) -> Recovery | None:
    state, policy = run.tasks[task.task_id], run.follow_up(task)
    if result.error_code == ErrorCode.INTERRUPTED and state.call.attempt < MAX_ATTEMPTS_ACROSS_RESTARTS:
        return Recovery("retry")
    if "recover" not in state.recovery.tried and {*policy.recovers_from} & {*diagnosis.path, *result.codes}:
        return Recovery("recover")
    # After a 401 the call itself has tried a new token.
    is_stale = diagnosis.root_cause == "expired_credentials" and "http_401" not in result.codes
    if is_stale and policy.has_token and "refresh" not in state.recovery.tried:
        return Recovery("refresh")
    allowed = len(BACKOFF_SECONDS) + (MORE_WHILE_OTHERS_WORK if _OTHERS_WORK & {*diagnosis.signs} else 0)
    if diagnosis.transient and state.recovery.retries < allowed and run.retries < RETRIES_PER_RUN:
        share = random.Random(f"{run.seed} {task.task_id} {state.call.attempt}").uniform(1 - JITTER, 1)
        asked_for = min(result.data.get("retry_after", 0), MAX_RETRY_AFTER_SECONDS)
        return Recovery(
            "retry", timedelta(seconds=max(BACKOFF_SECONDS[: state.recovery.retries + 1][-1] * share, asked_for))
        )
    return None


def _may_repair(run: Run) -> bool:
    """Only while nothing has been written, since a new plan would not know of it."""
    assert run.plan
    has_inputs = run.principal.kind == "person" and run.draft and run.plan.is_editable and not run.has_manual_work
    writes = [state for task_id, state in run.tasks.items() if run.plan.task(task_id).is_write and state.call.tool]
    return bool(has_inputs) and all(map(_surely_not_made, writes)) and run.repairs < MAX_REPAIRS


def _surely_not_made(state: TaskState) -> bool:
    is_refused = state.result and state.result.error_code and not state.met_a_conflict
    return bool(is_refused) and not (
        state.call.was_in_doubt or state.call.submitted or state.status in ("running", "done")
    )
