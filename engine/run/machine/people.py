"""Asking people to help, and what follows when they cannot be reached or do not answer."""

from datetime import timedelta

from config.approvers import parse_selector
from config.text import Text
from engine.approvals import notices
from engine.approvals.authority import has_a_stake
from engine.approvals.people import RECIPIENT_MISSING
from engine.contracts.ballot import ASSIGNEE
from engine.contracts.conclusion import Conclusion
from engine.contracts.events import (
    FindApprovers,
    FindOperators,
    FindOwners,
    OperatorsFound,
    PeopleFound,
    Undelivered,
    Woke,
)
from engine.contracts.plan import Task
from engine.i18n import _, step_wording, wording
from engine.i18n.punctuation import COMMA
from engine.run.machine import incidents, moving
from engine.run.machine.step import Step
from engine.run.state.question import Notice, Question
from engine.run.state.task import TaskState

_AWAITS_ROW = _("The card for {names} waits until they are back in the directory, or an operator reassigns it.")


def escalate(step: Step, task: Task, trouble: Text, fault: str | None = None) -> None:
    run, state = step.run, step.run.tasks[task.task_id]
    state.status, state.trouble, state.search = "finding", trouble, state.search + 1
    state.ballot.is_reviewing, state.due = False, None
    interested = [run.principal.answerable] if has_a_stake(run, task) else []
    step.record("escalated", task.task_id, trouble=trouble.en)
    step.commands.append(
        FindOwners(
            task_id=task.task_id,
            search=state.search,
            tool=state.call.tool or next(iter(task.required_tools), None),
            excluding=interested + state.unreachable,
            fault=fault,
        )
    )


def found(step: Step, event: PeopleFound) -> None:
    run = step.run
    state = run.tasks.get(event.task_id)
    if state is None or state.status != "finding" or state.search != event.search:
        return
    task = step.plan.task(event.task_id)
    if not (state.trouble and (state.call.uncertain or not run.is_halted(task))):
        return
    state.recovery.correction = correction = event.correction
    # A write that may have been made needs a person's word first, for each run.
    if correction and correction.accepted_by and not state.call.uncertain:
        moving.move(step, task, correction, correction.accepted_by)
    else:
        _ask_for_help(step, task, state.trouble, event)


def offer_corrections(step: Step, event: Woke) -> None:
    """A ticket is made anew when the tool's file has changed, so that its owner decides on what they see."""
    for ticket in step.run.open_questions:
        state, correction = step.run.tasks.get(ticket.task_id or ""), event.corrections.get(ticket.task_id or "")
        if not (state and state.trouble and state.status == "asking" and ticket.kind == "escalation"):
            continue
        if (correction and correction.key) != (state.recovery.correction and state.recovery.correction.key):
            step.close(ticket, wording.TOOL_CHANGED)
            fault = state.recovery.incident.fault if state.recovery.incident else None
            escalate(step, step.plan.task(ticket.task_id or ""), state.trouble, fault)


def undelivered(step: Step, event: Undelivered) -> None:
    run = step.run
    question = next((question for question in run.open_questions if question.id == event.card_id), None)
    if question is None or event.person_id in question.unreachable:
        return
    if event.waits:
        _awaits_contact(step, question, event.person_id, event.reason)
        return
    if event.file:
        _file_missing(step, question, event.person_id, event.file)
        return
    question.unreachable.append(event.person_id)
    step.record("undelivered", question.task_id, person=event.person_id, reason=event.reason)
    state = run.tasks.get(question.task_id or "")
    if state:
        state.unreachable.append(event.person_id)
    if state and question.is_a_step:
        state.search, state.ballot.is_reviewing = state.search + 1, True
        step.commands.append(FindApprovers(task_id=question.task_id or "", search=state.search))
    elif not question.awaited:
        step.close(question, wording.NOT_DELIVERED)
        trouble = wording.CARD_UNDELIVERED.format(names=notices.names(question.recipients, COMMA))
        if state and state.status == "asking":
            fault = state.recovery.incident.fault if state.recovery.incident else None
            escalate(step, step.plan.task(question.task_id or ""), state.trouble or trouble, fault)
        elif state is None and question.kind != "question":
            step.end("failed", trouble)
            step.commands.append(FindOperators(alert=trouble, excluding=question.unreachable))


def resend(step: Step) -> None:
    for question in (card for card in step.run.open_questions if card.resend_at):
        question.resend_at = None
        for person in question.awaited:
            step.invite(question, person)


def expire_questions(step: Step) -> None:
    for question in step.run.open_questions:
        if question.expires_at > step.now:
            continue
        late = notices.names(question.awaited, COMMA)
        step.close(question, wording.EXPIRED)
        step.record("expired", question.task_id, card=question.kind)
        if question.kind == "question":
            continue
        if question.task_id is None:
            step.end("expired", wording.LAPSED)
            continue
        state = step.run.tasks[question.task_id]
        state.status, state.due = "failed", None
        if question.kind == "task" and state.manual:
            task, state.manual.has_lapsed, state.ballot.vacant_seat = step.plan.task(question.task_id), True, ASSIGNEE
            escalate(step, task, step_wording.NOT_DONE_IN_TIME.format(names=late, step=task.title))
        elif question.kind == "approval":
            step.end("expired", wording.NO_DECISION.format(names=late))
        elif question.kind == "clarification":
            step.end("expired", wording.NO_CHOICE)
        else:
            give_up(step, step.plan.task(question.task_id), wording.NOT_MENDED.format(trouble=state.trouble))
    if step.run.ending:
        step.close_all(wording.NOT_NEEDED)


def _ask_for_help(step: Step, task: Task, trouble: Text, event: PeopleFound) -> None:
    run, state = step.run, step.run.tasks[task.task_id]
    if not event.people:
        give_up(step, task, wording.NOBODY_TO_MEND.format(trouble=trouble))
        return
    if not incidents.joins(step, task, event):
        state.status = "asking"
        # Taking over an incident does not begin its wait again.
        ends = state.recovery.gives_up_at if state.recovery.incident else None
        expires_at = max(ends, step.now + timedelta(days=1)) if ends else event.expires_at
        notice, actions = notices.escalation(run, trouble, task), _ticket_actions(task, state)
        step.ask("escalation", notice, actions, event.people, task_id=task.task_id, expires_at=expires_at)
        incidents.keep_trying(step, task, run.questions[-1])
    incidents.tell_requester(step, task, event)


def stop_waiting(step: Step, task: Task) -> None:
    """Behind an incident that has outlasted a ticket's time. A write that may have been made gets its own."""
    state = step.run.tasks[task.task_id]
    state.recovery.incident = state.due = None
    if state.call.uncertain and state.trouble:
        escalate(step, task, state.trouble)
    else:
        give_up(step, task, wording.NOT_MENDED.format(trouble=state.trouble))


def _ticket_actions(task: Task, state: TaskState) -> dict[str, Text]:
    if task.is_for_people:
        is_looked_up = any(parse_selector(selector).task for selector in (*task.approvers, *task.assignees))
        retry = {"retry": wording.RETRY} if is_looked_up or task.is_manual else {}
        skip = {"skip": wording.SKIP} if task.failure_tolerance_level != "block" else {}
        return {"reassign": wording.REASSIGN} | retry | skip | {"abort": wording.ABORT}
    may_double = state.call.uncertain and (task.effect == "write" or state.call.is_key_no_guard)
    retry = {"retry": wording.DID_NOT_HAPPEN if may_double else wording.RETRY}
    settled = {"went_through": wording.WENT_THROUGH} if state.call.uncertain else {}
    if task.undoes and not state.call.uncertain:
        settled = {"went_through": wording.UNDONE_BY_HAND}
    # The first button is the one that cannot double a write.
    actions = settled | retry if may_double else retry | settled
    if state.recovery.correction:
        move = {"move": wording.DID_NOT_HAPPEN_MOVE if state.call.uncertain else wording.MOVE}
        actions = actions | move if state.call.uncertain else move | actions
    # A result for a write says that it was made, which only doubt leaves open.
    actions |= {"supply": wording.SUPPLY} if not task.undoes and (state.call.uncertain or not task.is_write) else {}
    actions |= {"skip": wording.SKIP} if task.failure_tolerance_level != "block" else {}
    return actions | {"abort": wording.LEAVE_IT if task.undoes else wording.ABORT}


def give_up(step: Step, task: Task, reason: Text, conclusion: Conclusion = "failed") -> None:
    is_tolerated = task.failure_tolerance_level != "block"
    step.run.tasks[task.task_id].status = "skipped" if is_tolerated else "failed"
    if not is_tolerated:
        step.end(conclusion, reason)
    elif task.is_manual:
        step.warn(reason)


def operators_found(step: Step, event: OperatorsFound) -> None:
    if event.alert not in step.run.alerts:
        step.run.alerts.append(event.alert)
        for person in event.people:
            step.tell(person, notices.escalation(step.run, event.alert))


def _awaits_contact(step: Step, question: Question, person_id: str, reason: str) -> None:
    if person_id in question.not_yet_reached:
        return
    question.not_yet_reached.append(person_id)
    step.record("awaits_contact", question.task_id, person=person_id)
    words = _AWAITS_ROW if reason == RECIPIENT_MISSING else wording.AWAITS_CONTACT
    alert = words.format(
        names=notices.names(recipient for recipient in question.recipients if recipient.id == person_id)
    )
    step.commands.append(
        FindOperators(alert=wording.WITH_REASON.format(sentence=alert, reason=reason), excluding=[person_id])
    )
    if person_id != step.run.principal.id:
        step.tell_requester(Notice(body=alert))


def _file_missing(step: Step, question: Question, person_id: str, file: str) -> None:
    person = next(recipient for recipient in question.recipients if recipient.id == person_id)
    if (alert := wording.FILE_MISSING.format(file=file, name=person.name)) not in step.run.alerts:
        step.run.alerts.append(alert)
        step.record("file_undelivered", question.task_id, person=person_id, file=file)
        step.tell(person, Notice(body=alert), goes_with=question.id)
        step.tell_requester(Notice(body=alert))
