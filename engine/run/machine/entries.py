"""What an approver or an assignee enters at their step."""

from config.people import Person
from engine.approvals import notices
from engine.approvals.secrets import note_inputs, note_secrets
from engine.contracts.events import Clicked
from engine.contracts.plan import Task
from engine.contracts.result import Result
from engine.i18n import step_wording, wording
from engine.orchestrator.inputs.base import redactions
from engine.run.machine.step import Step
from engine.run.state.question import Notice, Question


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
        # It may quote what was typed, or offer it back.
        note_secrets(step.run, redactions(entered.question) if step.plan.is_sensitive else [])
        card.update_tokens.pop(person.id, None)
        step.reply(event.click.id, person, event.click.channel, entered.question)


def fill_in(step: Step, task: Task, event: Clicked) -> None:
    """The fields become the task's result, which later tasks can read."""
    run, state, entered = step.run, step.run.tasks[task.task_id], event.entered
    if not (entered and task.fields) or state.result:
        return
    state.filled = dict(entered.filled)
    state.result = Result.success(
        dict.fromkeys(task.fields) | {name: given.value for name, given in state.filled.items()}
    )
    run.attachments = [file for file in run.attachments if file.added_at != task.task_id] + entered.so_far.files
    note_inputs(run, state.filled)
    shown = {name: given.shown.en for name, given in state.filled.items()}
    step.record("filled_in", task.task_id, f"person:{event.person.id}", inputs=shown)
    if (card := run.question_on(task.task_id)) and (task.quorum != "any" or state.ballot.signers):
        _tell_the_others(step, card, event.person)


def _tell_the_others(step: Step, card: Question, by: Person) -> None:
    """They approve what has now been filled in, and not what they may have typed themselves."""
    assert card.task_id
    outcome, card.entering = step_wording.FILLED_IN_BY.format(name=by.name), {}
    for read_back in step.run.open_read_backs:
        if read_back.card_id == card.id:
            step.close(read_back.question, outcome)
    notice = Notice(title=step.run.title, body=outcome, fields=notices.fields_of(step.run.tasks[card.task_id].filled))
    for person in card.awaited:
        if person.id != by.id:
            step.tell(person, notice, goes_with=card.id)
