"""What an approver or an assignee enters at their step."""

from engine.approvals.secrets import note_inputs
from engine.contracts.events import Clicked
from engine.contracts.plan import Task
from engine.contracts.result import Result
from engine.i18n import wording
from engine.run.machine.step import Step
from engine.run.state.question import Question


def keep(step: Step, card: Question, event: Clicked) -> None:
    """It is not yet all there, or is still to be shown back. Whatever was shown back before no longer stands."""
    assert event.entered
    person, entered = event.person, event.entered
    card.entering[person.id] = entered.so_far
    note_inputs(step.run, entered.filled | (entered.revision.plan.inputs if entered.revision else {}))
    for read_back in step.run.open_read_backs:
        if read_back.card_id == card.id and read_back.question.recipients[0].id == person.id:
            step.close(read_back.question, wording.REPLACED)
    if entered.question:
        card.update_tokens.pop(person.id, None)
        step.reply(event.click.id, person, event.click.channel, entered.question)


def fill_in(step: Step, task: Task, event: Clicked) -> None:
    """The fields become the task's result, which later tasks can read."""
    run, state, entered = step.run, step.run.tasks[task.task_id], event.entered
    if not (entered and task.fields) or state.ballot.yeses:
        return
    state.filled = dict(entered.filled)
    state.result = Result.success(
        dict.fromkeys(task.fields) | {name: given.value for name, given in state.filled.items()}
    )
    run.attachments = [file for file in run.attachments if file.added_at != task.task_id] + entered.so_far.files
    note_inputs(run, state.filled)
    shown = {name: given.shown.en for name, given in state.filled.items()}
    step.record("filled_in", task.task_id, f"person:{event.person.id}", inputs=shown)
