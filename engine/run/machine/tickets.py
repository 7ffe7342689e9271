"""What the owner of a ticket can do. None of it stands in for an approval."""

import json
from decimal import Decimal
from typing import Any

from config.approvers import parse_selector
from engine.approvals.inquiries import about_cause, message_of
from engine.contracts.events import Clicked
from engine.contracts.hashes import short_hash
from engine.contracts.inquiry import PREFIX
from engine.contracts.plan import Task
from engine.contracts.request import CONSOLE, TICKETS
from engine.contracts.result import Result
from engine.i18n import wording
from engine.run.effects import Inquire
from engine.run.machine import moving
from engine.run.machine.results import take_result
from engine.run.machine.step import Step, recipient_for
from engine.run.state.question import Question


def supplied_in(event: Clicked) -> Any:
    """Raises ValueError."""
    try:
        data = json.loads(event.click.typed, parse_float=Decimal, parse_constant=lambda _: None)
    except RecursionError:
        raise ValueError from None
    if not isinstance(data, dict | list) or sum(map(event.click.typed.count, "[{")) > 100:
        raise ValueError
    return data


def handled(step: Step, question: Question, event: Clicked) -> None:
    task, action = step.plan.task(question.task_id or ""), event.click.action
    state = step.run.tasks[task.task_id]
    trouble, state.trouble, state.due = state.trouble, None, None
    _ask_for_the_cause(step, question, event)
    if state.manual:
        state.manual.has_lapsed, state.manual.taken_by = False, None
    if action == "abort":
        state.status = "failed"
        step.end("failed", wording.STOPPED_BY.format(trouble=trouble, name=event.person.name))
    elif action == "skip":
        state.status = "skipped"
    elif action == "supply":
        _supply(step, task, event)
    elif action == "went_through":
        state.status, state.call.uncertain = "done", False
        state.result = Result.success(state.call.submitted) if state.call.submitted else state.result
    elif action == "move" and state.recovery.correction:
        state.call.uncertain = state.call.is_key_no_guard = False
        moving.move(step, task, state.recovery.correction, f"person:{event.person.id}")
    elif action == "reassign" and event.other:
        state.ballot.reassigned[state.ballot.vacant_seat or ""] = event.other.id
        state.ballot.moved_by.append(event.person.id)
        state.ballot.transfers = [(source, to) for source, to in state.ballot.transfers if source != event.other.id]
        state.status, state.unreachable = "waiting", [name for name in state.unreachable if name != event.other.id]
    elif task.is_for_people:
        _look_up_again(step, task)
    else:
        state.status, state.recovery.retries, state.recovery.lookups, state.unreachable = "waiting", 0, 0, []
        state.recovery.is_by_hand, state.recovery.switched_to, step.run.retries = True, None, 0
        # A recovery may be a write, which this click does not cover.
        state.recovery.tried = [way for way in state.recovery.tried if way == "recover"]
        # For a write that cannot be repeated safely, this button is the person's word that it did not happen.
        is_their_word = task.effect == "write" or state.call.is_key_no_guard or step.run.is_halted(task)
        state.call.uncertain, state.call.is_key_no_guard = state.call.uncertain and not is_their_word, False


def _look_up_again(step: Step, task: Task) -> None:
    """The system that names who is asked may have been mended. Only a read is repeated."""
    state = step.run.tasks[task.task_id]
    state.status, state.unreachable = "waiting", []
    for name in {parse_selector(selector).task for selector in (*task.approvers, *task.assignees)} & {*step.run.tasks}:
        source, before = step.plan.task(name or ""), step.run.tasks[name or ""]
        if not (source.is_write or source.is_for_people):
            again = step.run.tasks[source.task_id] = step.run.new_task_state()
            again.search, again.call.attempt = before.search, before.call.attempt
            _reconsider_after(step, source)


def _reconsider_after(step: Step, source: Task) -> None:
    """What was decided, or read, on its old result."""
    for task in step.plan.tasks:
        state = step.run.tasks[task.task_id]
        is_derived_read = task.late_args and not (task.acts or task.is_approval) and state.status == "done"
        if (state.status == "unneeded" or is_derived_read) and source in step.plan.ancestors(task):
            state.status = "waiting"


def _ask_for_the_cause(step: Step, question: Question, event: Clicked) -> None:
    state = step.run.tasks[question.task_id or ""]
    if state.recovery.diagnosis and state.recovery.diagnosis.symptom and state.call.tool and event.person != TICKETS:
        inquiry = about_cause(
            PREFIX + short_hash(question.id), step.now, event.person, state.call.tool, state.recovery.diagnosis
        )
        step.commands.append(Inquire(inquiry))
        step.send(
            recipient_for(event.person, None if event.click.channel == CONSOLE else event.click.channel),
            message_of(inquiry, event.person),
            slot=inquiry.id,
        )


def _supply(step: Step, task: Task, event: Clicked) -> None:
    """The task's checks still apply to it, and whoever approves later is told where it came from."""
    state = step.run.tasks[task.task_id]
    state.call.is_supplied, state.call.attempt = True, state.call.attempt + 1
    step.warn(wording.SUPPLIED_BY.format(step=task.title, name=event.person.name))
    take_result(step, task, Result.success(supplied_in(event)))
