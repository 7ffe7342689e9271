"""An approver's change to a request's inputs, and what it does to the approvals so far."""

import contextlib
from collections.abc import Iterator

from config.people import Person
from config.templates import TemplateFault
from config.text import Text
from engine.approvals import notices
from engine.approvals.secrets import note_plan
from engine.contracts.draft import Turn
from engine.contracts.plan import Plan, Revision, Task
from engine.i18n import step_wording
from engine.i18n.punctuation import COMMA
from engine.run.machine import drafting, results, thread
from engine.run.machine.context import worded
from engine.run.machine.step import Step
from engine.run.state.question import Notice
from engine.run.state.run import Run
from engine.run.state.task import TaskState


def apply(step: Step, task: Task, by: Person, revision: Revision) -> None:
    """The approver's own yes has been counted, and stands or falls with the others."""
    run, before, after, keeps = step.run, step.plan, revision.plan, revision.keeps_approvals
    approvers = run.approvers
    step.close_all((step_wording.CHANGED_AND_APPROVED if keeps else step_wording.CHANGED_BY).format(name=by.name))
    outdated = [*revision.outdated, *_warnings_of_reads(run)]
    run.plan, run.warnings = after, [warning for warning in run.warnings if warning not in outdated]
    note_plan(run, after)
    _record(step, task, by, before, revision, [person.id for person in approvers])
    run.counted_to = max(max(state.call.attempt, state.search) for state in run.tasks.values())
    standing = {
        later.task_id: state
        for later in after.tasks
        if keeps and later.asks_the_same_as(before) and (state := run.tasks[later.task_id]).status == "done"
    }
    run.tasks = {later.task_id: _state_for(step, later, task, keeps=keeps) for later in after.tasks} | standing
    for task_id in standing:
        results.check_again(step, after.task(task_id))
    if run.draft:
        # So that it is still there if the requester amends something else.
        drafting.revise(
            step,
            turns=[*run.draft.turns, *(Turn.giving(name, typed, step.now) for name, typed in revision.typed.items())],
        )
    run.may_have = run.may_have or (None if run.doubted is None else "changed")
    for warning in revision.warnings:
        step.warn(warning)
    if keeps and run.confirmed_digest == before.digest:
        run.confirmed_digest = after.digest
    elif not keeps:
        run.to_confirm = step_wording.CONFIRM_CHANGE.format(name=by.name)
    comment = thread.add(step, "change", by, COMMA.join(differences(before, revision)))
    notice = Notice(
        title=step_wording.CHANGE_TITLE.format(title=after.title),
        body=notices.said(comment),
        notes=[step_wording.APPROVALS_KEPT if keeps else step_wording.APPROVED_ANEW],
    )
    copied = [person for state in run.tasks.values() for person in state.ballot.copy_to]
    for person in {person.id: person for person in (run.contact, *approvers, *copied) if person}.values():
        step.tell(person, notice)


def differences(before: Plan, revision: Revision) -> list[Text]:
    lines = []
    for name in revision.changed:
        old, new = before.inputs.get(name), revision.plan.inputs.get(name)
        label = next(given.label for given in (new, old) if given)
        shown = [given.shown if given else step_wording.BLANK for given in (old, new)]
        lines.append(step_wording.FROM_TO.format(label=label, before=shown[0], after=shown[1]))
    return lines


def _warnings_of_reads(run: Run) -> Iterator[Text]:
    """Each that a read could have given. Its checks run again, and give those that still hold."""
    for task in run.started_tasks:
        for check in task.checks:
            with contextlib.suppress(TemplateFault):
                yield from [worded(check.warn, run, result=run.results.get(task.task_id))] if check.warn else []


def _state_for(step: Step, task: Task, changed_at: Task, *, keeps: bool) -> TaskState:
    old, new = step.run.tasks.get(task.task_id), step.run.new_task_state()
    if old is None or not task.is_for_people:
        return new
    new.ballot.signers, new.ballot.copy_to, new.filled = old.ballot.signers, old.ballot.copy_to, old.filled
    if keeps and old.ballot.votes:
        new.ballot, new.result = old.ballot, old.result
        new.ballot.votes = [vote.model_copy(update={"digest": step.plan.digest}) for vote in old.ballot.votes]
        new.ballot.is_reviewing = False
        new.status = "done" if old.status == "done" and task.task_id != changed_at.task_id else "waiting"
    return new


def _record(step: Step, task: Task, by: Person, before: Plan, revision: Revision, approvers: list[str]) -> None:
    def shown(plan: Plan) -> dict[str, str]:
        return {name: plan.inputs[name].shown.en for name in revision.changed if name in plan.inputs}

    step.record(
        "revised",
        task.task_id,
        f"person:{by.id}",
        was=shown(before),
        inputs=shown(revision.plan),
        tasks=[later.task_id for later in revision.plan.tasks],
        digest=revision.plan.digest,
        **{"kept" if revision.keeps_approvals else "voided": approvers},
    )
