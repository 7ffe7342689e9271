"""After every event: start what is ready, or conclude."""

from config.templates import TemplateFault, holds
from engine.approvals.authority import may_write
from engine.contracts.events import FindOperators
from engine.contracts.plan import Task
from engine.i18n import step_wording, wording
from engine.run.machine import approvals, asking_again, calls, incidents, people, rechecking, remedies, thread, undoing
from engine.run.machine.conclusion import conclude
from engine.run.machine.context import values_of
from engine.run.machine.step import Step
from engine.run.state.run import Run


def progress(step: Step) -> None:
    run = step.run
    if run.concluded:
        return
    if run.status == "running":
        incidents.settle(step)
        remedies.go_on_recovering(step)
        _start_ready(step)
        thread.close_outdated(step)
    if run.ending:
        incidents.settle(step)
        step.close_all(wording.NOT_NEEDED)
        _hand_over_doubts(step)
        if not (any(state.is_in_flight for state in run.tasks.values()) or undoing.goes_on(step)):
            conclude(step)
    elif run.status == "running" and all(state.finished for state in run.tasks.values()):
        conclude(step)
    elif run.status == "running":
        asking_again.ask_requester(step)
        step.show_status()
    _let_go(run)


def _start_ready(step: Step) -> None:
    run = step.run
    # A finished task lets nothing through while one before it is being done again.
    behind: set[str] = set()
    for task in step.plan.tasks:
        state, is_clear = run.tasks[task.task_id], behind.isdisjoint(task.depends_on)
        if is_clear and state.status == "waiting" and not (run.ending or asking_again.is_held_back(step, task)):
            _start(step, task)
        if not (is_clear and state.finished):
            behind.add(task.task_id)


def _start(step: Step, task: Task) -> None:
    run, state = step.run, step.run.tasks[task.task_id]
    is_called_for = _is_called_for(task, run) if task.only_if else True
    if is_called_for is None:
        state.status, state.trouble = "skipped", step_wording.NOT_JUDGED.format(step=task.title)
        step.record("not_needed", task.task_id, reason=state.trouble.en)
        step.commands.append(FindOperators(alert=state.trouble, excluding=[]))
    elif not is_called_for:
        state.status = "unneeded"
        step.record("not_needed", task.task_id)
    elif task.not_before and task.not_before > step.now:
        state.status, state.due = "delayed", task.not_before
    elif task.delay and not state.has_waited:
        state.status, state.due, state.has_waited = "delayed", step.now + task.delay, True
    # A write that may have been made would count against itself.
    elif task.is_write and not state.call.uncertain and rechecking.is_needed(step, task):
        rechecking.begin(step, task)
    elif task.is_manual and not may_write(run, step.plan, task):
        state.status = "failed"
        step.end("failed", wording.UNAUTHORISED_WRITE.format(step=task.title))
    elif not task.is_for_people:
        calls.start(step, task)
    # One approval at a time, so that each knows who has approved before it.
    elif task.is_manual or not any(
        other.is_approval and run.tasks[other.task_id].status in ("finding", "asking") for other in step.plan.tasks
    ):
        approvals.seek(step, task)


def _hand_over_doubts(step: Step) -> None:
    """A write that may have been made, and will now not be repeated, goes to its owner."""
    for task_id, state in step.run.tasks.items():
        task = step.plan.task(task_id)
        if (
            state.call.uncertain
            and state.status in ("retrying", "waiting", "paused")
            and state.call.phase == "call"
            and not task.undoes
        ):
            state.due = None
            people.escalate(step, task, wording.NOT_KNOWN.format(step=task.title))


def _let_go(run: Run) -> None:
    """Locks are kept through the write and its quick retries, and never while people or days are waited for."""
    for state in run.tasks.values():
        is_busy = state.status in ("choosing", "running", "diagnosing") or (
            state.status == "retrying" and state.call.uncertain
        )
        if not is_busy or state.call.phase == "poll" or run.concluded:
            state.call.locks = []


def _is_called_for(task: Task, run: Run) -> bool | None:
    """None for something that must not be done on a condition that cannot be judged."""
    must_be_sure = task.has_when and task.acts
    # Nobody can spare a request its review by typing in a result.
    if not must_be_sure and any(run.tasks[name].call.is_supplied for name in task.depends_on):
        return True
    try:
        return holds(task.only_if or "", values_of(run))
    except TemplateFault:
        # A result that cannot be judged must not spare a request its review.
        return None if must_be_sure else True
