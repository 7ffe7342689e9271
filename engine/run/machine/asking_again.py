"""Asking people again about a request that is under way, because what they agreed to no longer stands."""

from datetime import timedelta

from config.text import Text
from engine.approvals import notices
from engine.approvals.authority import approvals_before
from engine.contracts.plan import Task
from engine.i18n import wording
from engine.run.machine.step import Step

_TO_CONFIRM = timedelta(days=14)


def approve_again(step: Step, write: Task, why: Text) -> None:
    """The write waits until its approvers have decided anew or, if it has none, until its requester confirms."""
    run, state = step.run, step.run.tasks[write.task_id]
    state.status, state.call.phase, state.call.to_recheck = "waiting", "call", []
    step.record("asked_again", write.task_id, reason=why.en, voided=[person.id for person in run.approvers])
    step.warn(why)
    needed = approvals_before(run, step.plan, write)
    # A yes covers every write of the plan, so one for a plan that has changed is void wherever it stands.
    approvals = [
        task
        for task in step.plan.tasks
        if task in needed or any(vote.digest != step.plan.digest for vote in run.tasks[task.task_id].ballot.votes)
    ]
    for approval in approvals:
        asked = run.tasks[approval.task_id]
        asked.status, asked.ballot.votes, asked.ballot.is_escalated = "waiting", [], False
    for task in step.plan.tasks:
        if task.is_manual and (card := run.question_on(task.task_id)) and is_held_back(step, task):
            step.close(card, wording.BEING_APPROVED_AGAIN)
            run.tasks[task.task_id].status = "waiting"
    if not needed and run.principal.kind == "person":
        run.to_confirm = wording.STILL_WANTED


def is_held_back(step: Step, task: Task) -> bool:
    """Whether this task waits for someone who is being asked again."""
    run = step.run
    if run.to_confirm and run.is_new_write(task):
        return True
    # Nobody is asked about a change that its requester may not want.
    if run.to_confirm and task.is_approval and run.confirmed_digest != step.plan.digest:
        return True
    return task.acts and not all(run.tasks[a.task_id].finished for a in approvals_before(run, step.plan, task))


def ask_requester(step: Step) -> None:
    run = step.run
    if not (run.to_confirm and run.contact) or any(card.kind == "confirmation" for card in run.open_questions):
        return
    notice = notices.confirmation(run, step.plan).model_copy(update={"body": run.to_confirm})
    actions = {"confirm": wording.CONFIRM, "cancel": wording.CANCEL}
    step.ask("confirmation", notice, actions, [run.contact], digest=step.plan.digest, expires_at=step.now + _TO_CONFIRM)
