"""A task that a person does: keeping it with those who may, reminding them, and taking their word that it is done."""

from datetime import timedelta

from config.text import Text
from engine.approvals import notices
from engine.contracts.ballot import ASSIGNEE, Panel
from engine.contracts.events import Clicked
from engine.contracts.plan import Task
from engine.i18n import step_wording, wording
from engine.i18n.formats import show_deadline
from engine.i18n.punctuation import COMMA, SENTENCES
from engine.run.machine import entries
from engine.run.machine.people import escalate, give_up
from engine.run.machine.step import Step
from engine.run.state.question import Notice, Question
from engine.run.state.task import ManualState

# Reminders of a task begin about this many days before it is due.
_DAYS_OF_NOTICE = 2


def follow(step: Step, task: Task, panel: Panel) -> Question | None:
    """Bring the task and its card into line with the panel. Gives the card that is then open."""
    run, state = step.run, step.run.tasks[task.task_id]
    card, manual = run.question_on(task.task_id), _manual(step, task)
    if panel.requester_left:
        step.close_all(wording.REQUESTER_LEFT)
        step.end("withdrawn", wording.REQUESTER_LEFT)
    elif manual.has_lapsed:
        return card
    elif panel.is_feasible:
        return _offer(step, task, card, panel)
    elif card is None or card.kind == "task":
        step.close_all(wording.REASSIGNED, task.task_id)
        state.ballot.vacant_seat = ASSIGNEE
        nobody = step_wording.NOBODY_CAN_DO.format(step=task.title)
        escalate(step, task, SENTENCES.join(filter(None, [nobody, panel.vacancy])))
    else:
        return card
    return None


def tell_of_delay(step: Step, task: Task, card: Question, panel: Panel) -> None:
    manual = _manual(step, task)
    if not (manual.due and card.escalate_at and card.escalate_at <= step.now):
        return
    card.escalate_at, manual.is_overdue = None, True
    step.record("overdue", task.task_id, people=[person.id for person in card.awaited])
    managers = [panel.above[person.id] for person in card.awaited if person.id in panel.above]
    requester = [step.run.contact] if step.run.contact else []
    for person in {person.id: person for person in (*card.awaited, *managers, *requester)}.values():
        details = {"title": step.plan.title, "step": task.title, "names": notices.names(card.awaited, COMMA)}
        overdue = step_wording.TASK_OVERDUE.format(due=show_deadline(manual.due, task.zone), **details)
        step.tell(person, Notice(body=overdue), goes_with=card.id if person in card.awaited else None)


def acted(step: Step, task: Task, event: Clicked, reason: str) -> None:
    """The click is that of someone who may do it now."""
    state, manual, person, action = step.run.tasks[task.task_id], _manual(step, task), event.person, event.click.action
    details = {"to": event.other and event.other.id, "reason": reason, "via": event.click.channel}
    step.record(action, task.task_id, f"person:{person.id}", **{key: value for key, value in details.items() if value})
    if action == "done":
        entries.fill_in(step, task, event)
        state.status, manual.done_by = "done", person
        step.close_all(step_wording.DONE_BY.format(name=person.name), task.task_id)
    elif action == "cannot":
        step.close_all(step_wording.NOT_DONE_BY.format(name=person.name), task.task_id)
        sentence = step_wording.COULD_NOT.format(name=person.name, step=task.title)
        give_up(step, task, wording.WITH_REASON.format(sentence=sentence, reason=reason), "rejected")
    elif event.other:
        state.ballot.transfers.append((person.id, event.other.id))
        hand_to(step, task, event.other.id, wording.TRANSFERRED.format(name=event.other.name))
    else:
        # A new card, since its buttons are others, and some platforms cannot change one that is open.
        manual.taken_by = person.id if action == "claim" else None
        outcome = step_wording.TAKEN_BY if action == "claim" else step_wording.PUT_BACK
        step.close_all(outcome.format(name=person.name), task.task_id)
        state.status = "waiting"


def hand_to(step: Step, task: Task, person_id: str, outcome: Text) -> None:
    state = step.run.tasks[task.task_id]
    step.close_all(outcome, task.task_id)
    state.status, state.ballot.reassigned[ASSIGNEE], _manual(step, task).taken_by = "waiting", person_id, None
    state.unreachable = [name for name in state.unreachable if name != person_id]


def _manual(step: Step, task: Task) -> ManualState:
    state = step.run.tasks[task.task_id]
    if state.manual is None:
        due = step.now + task.due_in if task.due_in else task.due_at
        state.manual = ManualState(due=due)
    return state.manual


def _offer(step: Step, task: Task, card: Question | None, panel: Panel) -> Question:
    run, state, manual = step.run, step.run.tasks[task.task_id], _manual(step, task)
    holders, state.status, state.trouble = panel.holders, "asking", None
    if manual.taken_by not in holders:
        manual.taken_by = None
    notice, actions = notices.manual_task(run, step.plan, task), _actions(step, manual, len(holders))
    if card is None or card.kind != "task" or card.actions != actions:
        step.close_all(wording.REASSIGNED if card and card.kind == "task" else wording.NOT_NEEDED, task.task_id)
        forms = ["done"] if task.fields else []
        card = step.open("task", notice, actions, task_id=task.task_id, forms=forms, expires_at=step.now)
        card.digest, card.escalate_at = step.plan.digest, None if manual.is_overdue else manual.due
    step.keep_with(card, notice, holders)
    awaited = {person.id for person in card.awaited}
    if fresh := [holder.person for name, holder in holders.items() if name not in awaited]:
        step.record("asked", task.task_id, card="task", people=[person.id for person in fresh])
    until_due = max(timedelta(0), manual.due - step.now) if manual.due else timedelta(0)
    for person in fresh:
        timing = panel.timing[person.id]
        card.remind_at[person.id] = timing.remind_at + timedelta(days=max(0, until_due.days - _DAYS_OF_NOTICE))
        card.expires_at = max(card.expires_at, timing.expires_at + until_due)
        step.invite(card, person)
    return card


def _actions(step: Step, manual: ManualState, holders: int) -> dict[str, Text]:
    offered = {"claim": holders > 1, "release": manual.taken_by is not None, "ask": step.run.can_be_asked}
    return {name: label for name, label in step_wording.TASK_ACTIONS.items() if offered.get(name, True)}
