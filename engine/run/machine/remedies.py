"""Acting on a diagnosis."""

from config.text import Text
from engine.contracts.diagnosis import Diagnosis
from engine.contracts.events import Diagnosed, FindOperators
from engine.contracts.plan import Task
from engine.contracts.result import ErrorCode, Result
from engine.i18n import wording
from engine.i18n.punctuation import NEWLINE, SENTENCES
from engine.orchestrator.recovery import Recovery, recovery_for
from engine.run.effects import Advise
from engine.run.machine import calls, drafting, incidents
from engine.run.machine.people import escalate
from engine.run.machine.step import Step
from engine.run.state.run import TurnedDown


def diagnosed(step: Step, event: Diagnosed) -> None:
    run, diagnosis = step.run, event.diagnosis
    state = run.tasks.get(event.task_id)
    if not (state and state.result and state.status == "diagnosing" and state.call.attempt == event.attempt):
        return
    task, state.recovery.diagnosis = step.plan.task(event.task_id), diagnosis
    if diagnosis.advice and task.required_tools[1:]:
        step.commands.append(Advise(diagnosis.advice))
    if incidents.is_unchanged(step, task, diagnosis):
        return
    # A write's rechecks are other tools, each with retries of its own.
    if (failed := state.result.exchange) and failed.tool != state.recovery.last_failed:
        state.recovery.retries, state.recovery.last_failed = 0, failed.tool
    recovery = recovery_for(run, task, state.result, diagnosis)
    _record(step, task, state.result, diagnosis, recovery)
    _act(step, task, recovery, event)


def _record(step: Step, task: Task, result: Result, diagnosis: Diagnosis, recovery: Recovery) -> None:
    step.record(
        "diagnosed",
        task.task_id,
        **diagnosis.model_dump(include={"root_cause", "category", "confidence", "impact", "path"}),
        tool=result.exchange.tool if result.exchange else step.run.tasks[task.task_id].call.tool,
        system=result.exchange and result.exchange.system,
        summary=diagnosis.summary.en,
        suggestion=diagnosis.suggestion and diagnosis.suggestion.en,
        evidence=[line.en for line in diagnosis.evidence],
        next_step=recovery.step,
    )


def _act(step: Step, task: Task, recovery: Recovery, event: Diagnosed) -> None:
    run, state = step.run, step.run.tasks[task.task_id]
    trouble = wording.TASK_FAILED.format(step=task.title, cause=event.diagnosis.summary)
    if recovery.step == "degrade":
        state.status = "skipped"
    elif recovery.step == "fail" or (run.is_halted(task) and not state.call.uncertain):
        state.status = "failed"
        step.end("failed", _report_refusal(step, task, trouble))
    elif recovery.step == "escalate":
        escalate(step, task, trouble, incidents.fault_shared(step, task, event.diagnosis))
    elif recovery.step == "mend":
        run.repairs += 1
        why = wording.PLEASE_MEND.format(trouble=_report_refusal(step, task, trouble, wording.BACK_WITH_REQUESTER))
        why = SENTENCES.join([why, wording.APPROVALS_VOID]) if run.approvers else why
        drafting.reopen(step, wording.BEING_AMENDED, why, event.lapses_at)
    elif recovery.step in ("refresh", "switch", "recover"):
        _try_otherwise(step, task, recovery.step)
    else:
        state.status, state.due = "retrying", step.now + recovery.delay
        if recovery.step == "look_up":
            state.call.phase, state.recovery.lookups = "lookup", state.recovery.lookups + 1
        elif recovery.delay:
            state.recovery.retries, run.retries = state.recovery.retries + 1, run.retries + 1
            # One that was held back has not had its try.
            state.recovery.is_retry = state.recovery.is_retry or not (
                state.result and state.result.error_code == ErrorCode.HELD_BACK
            )


def _report_refusal(step: Step, task: Task, trouble: Text, *more: Text) -> Text:
    """Those who think that an approved write is made must learn that it is not. Adds the system's own reason."""
    run, result = step.run, step.run.tasks[task.task_id].result
    if words := result and result.clues and result.clues.reason:
        trouble = SENTENCES.join([trouble, wording.SYSTEM_SAYS.format(words=words)])
    if task.is_write and run.approvers and not run.ending:
        reason = wording.TURNED_DOWN.format(trouble=trouble)
        run.turned_down = TurnedDown(reason=reason, plan=step.plan, approvers=run.approvers)
        step.record("turned_down", task.task_id, reason=trouble.en)
        alert = NEWLINE.join([reason, *more])
        step.commands.append(FindOperators(alert=alert, excluding=[run.principal.answerable], with_readers=True))
    return trouble


def _try_otherwise(step: Step, task: Task, way: str) -> None:
    """Each way is tried once for a task."""
    state = step.run.tasks[task.task_id]
    state.status, state.recovery.tried = "waiting", [*state.recovery.tried, way]
    if way == "refresh":
        state.recovery.renews_token = True
    elif way == "switch":
        state.recovery.switched_to = next(tool for tool in task.required_tools if tool != state.call.tool)
        state.recovery.retries = 0
    elif added := step.run.follow_up(task).recovery:
        state.status = "recovering"
        step.run.tasks[added.task_id] = step.run.new_task_state()
        step.record("added", added.task_id, tool=added.required_tools[0], before=task.task_id)


def go_on_recovering(step: Step) -> None:
    """A task waits for the one that was added to mend it, however that ends."""
    for task in step.plan.tasks:
        state, added = step.run.tasks[task.task_id], step.run.follow_up(task).recovery
        if state.status != "recovering" or added is None:
            continue
        repair = step.run.tasks[added.task_id]
        if repair.status == "waiting" and not step.run.ending:
            calls.start(step, added)
        if repair.finished or step.run.ending:
            state.status = "waiting"
