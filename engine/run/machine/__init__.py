"""A run as a pure function: no I/O, no clock of its own and no randomness."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from engine.approvals.authority import may_withdraw
from engine.contracts import events
from engine.contracts.events import Event
from engine.contracts.request import Reported
from engine.contracts.result import CALLER_MISSING
from engine.i18n import wording
from engine.run.machine import (
    answers,
    approvals,
    choosing,
    documents,
    drafting,
    files,
    gathering,
    incidents,
    interventions,
    missing,
    outcomes,
    people,
    read_backs,
    rechecking,
    remedies,
)
from engine.run.machine.progress import progress
from engine.run.machine.step import Command, Step
from engine.run.state.run import Run


def _woke(step: Step, event: events.Woke) -> None:
    if event.requester_left and step.run.status == "running" and may_withdraw(step.run):
        step.close_all(wording.REQUESTER_LEFT)
        step.end("withdrawn", wording.REQUESTER_LEFT)
    for state in step.run.tasks.values():
        if state.status == "paused" and not (step.is_paused or (state.awaits_requester and event.requester_missing)):
            state.status, state.awaits_requester = "waiting", False
    people.resend(step)
    documents.woke(step)
    gathering.woke(step)
    rechecking.woke(step)
    people.offer_corrections(step, event)
    incidents.woke(step, event)
    approvals.review(step)


def _finished(step: Step, event: events.ToolFinished) -> None:
    if event.result == CALLER_MISSING:
        missing.hold_call(step, event)
    else:
        outcomes.finished(step, event)


_HANDLERS: dict[type, Callable[[Step, Any], None]] = {
    events.Drafted: drafting.drafted,
    events.Commissioned: drafting.commissioned,
    events.Said: drafting.said,
    events.Planned: drafting.planned,
    events.Clicked: answers.clicked,
    events.Intervened: interventions.intervened,
    events.PeopleFound: people.found,
    events.PanelFound: approvals.found,
    events.LocksFound: rechecking.locks_found,
    events.OperatorsFound: people.operators_found,
    events.Undelivered: people.undelivered,
    events.Attached: files.attached,
    events.Detached: files.detached,
    events.DocumentsFound: documents.found,
    events.GatheringBegun: gathering.begun,
    events.FilesGathered: gathering.gathered,
    events.ToolChosen: choosing.chosen,
    events.ToolFinished: _finished,
    Reported: outcomes.reported,
    events.Diagnosed: remedies.diagnosed,
    events.Woke: _woke,
    events.Broke: lambda step, _: outcomes.broke(step),
}


def advance(run: Run, event: Event, now: datetime, *, is_paused: bool = False) -> tuple[Run, list[Command]]:
    """The run after the event, and what must be done about it. An event applied twice changes nothing."""
    # Never backwards: a timer's id holds its due time, so no later timer may be given a time already used.
    moment, after = max(now, run.updated_at), run.copy()
    commands = advance_in_place(after, event, moment, is_paused=is_paused)
    if after != run:
        after.updated_at = moment
    return after, commands


def advance_in_place(run: Run, event: Event, now: datetime, *, is_paused: bool) -> list[Command]:
    """For further events of the same commit. It changes the copy that `advance` gave."""
    step = Step(run, now, is_paused)
    if isinstance(event, events.Woke):
        missing.put_off_deadlines(step, event)
    # What is overdue happens first, so a click cannot beat an expiry just because the timer ran late.
    people.expire_questions(step)
    _HANDLERS[type(event)](step, event)
    people.expire_questions(step)
    outcomes.take_up_due(step)
    progress(step)
    step.show_excused()
    read_backs.close_outdated(step)
    return step.commands
