"""Runs that one fault holds up. The first has the ticket and keeps trying. The others wait behind it."""

from datetime import timedelta

from engine.approvals import notices
from engine.contracts.diagnosis import Diagnosis
from engine.contracts.events import PeopleFound, Woke
from engine.contracts.plan import Task
from engine.i18n import wording
from engine.orchestrator.recovery import is_repeatable
from engine.run.machine.step import Step
from engine.run.state.question import Notice, Question
from engine.run.state.recovery import Incident
from engine.run.state.task import TaskState

# Between tries: a quarter of the time so far, within these.
SOONEST, LATEST = timedelta(minutes=1), timedelta(hours=4)
# No try begins so late that its ticket could expire during it.
_BEFORE_EXPIRY = timedelta(hours=1)


def fault_shared(step: Step, task: Task, diagnosis: Diagnosis) -> str | None:
    """An undo, and a write that only a person can settle, each need a ticket of their own."""
    state = step.run.tasks[task.task_id]
    return diagnosis.fault if is_repeatable(step.run, task) and not (task.undoes or state.call.submitted) else None


def is_led_here(step: Step, name: str) -> bool:
    return any(incident.leads and incident.name == name for incident in step.run.incidents)


def joins(step: Step, task: Task, event: PeopleFound) -> bool:
    """True if it now waits behind another. Otherwise it has taken the lead, if there is an incident to lead."""
    state, name = step.run.tasks[task.task_id], event.incident
    if state.recovery.incident and state.recovery.incident.name != name:
        let_go(step, state)
    if name is None:
        return False
    leads = bool(state.recovery.incident) or not (event.is_open or is_led_here(step, name))
    state.recovery.held_since = state.recovery.held_since or step.now
    state.recovery.incident = Incident(name=name, fault=event.fault or "", leads=leads, tried_at=step.now)
    if leads:
        return False
    state.recovery.gives_up_at = state.recovery.gives_up_at or event.expires_at
    state.status, state.due = "blocked", state.recovery.gives_up_at
    step.record("joined_incident", task.task_id, fault=event.fault)
    return True


def keep_trying(step: Step, task: Task, question: Question) -> None:
    state = step.run.tasks[task.task_id]
    if state.recovery.incident and state.recovery.held_since and state.result:
        asked_for = timedelta(seconds=state.result.data.get("retry_after", 0))
        due = step.now + min(max((step.now - state.recovery.held_since) / 4, asked_for, SOONEST), LATEST)
        state.status, state.recovery.incident.tried_at = "asking", step.now
        state.due = due if due < question.expires_at - _BEFORE_EXPIRY else None


def try_now(step: Step, task: Task) -> None:
    """Its ticket stays open meanwhile."""
    state = step.run.tasks[task.task_id]
    state.status, state.due, state.recovery.switched_to, state.recovery.is_retry = "waiting", None, None, True
    if ticket := step.run.question_on(task.task_id):
        ticket.expires_at = max(ticket.expires_at, step.now + _BEFORE_EXPIRY)


def is_unchanged(step: Step, task: Task, diagnosis: Diagnosis) -> bool:
    """After a try that failed. If the ticket no longer fits, it is closed and the failure is dealt with afresh."""
    state, ticket = step.run.tasks[task.task_id], step.run.question_on(task.task_id)
    if not (state.recovery.incident and ticket):
        return False
    if fault_shared(step, task, diagnosis) and state.call.uncertain == ("went_through" in ticket.actions):
        keep_trying(step, task, ticket)
        return True
    step.close(ticket, wording.NOT_NEEDED)
    return False


def woke(step: Step, event: Woke) -> None:
    for task_id, state in step.run.tasks.items():
        if not (incident := state.recovery.incident):
            continue
        task = step.plan.task(task_id)
        if not incident.leads:
            if incident.name not in event.open_incidents and not is_led_here(step, incident.name):
                _resume(state)
        elif (ticket := step.run.question_on(task.task_id)) and state.status == "asking":
            if state.due and state.call.tool in event.working:
                state.due = min(state.due, incident.tried_at + SOONEST)
            _show_count(step, task, ticket, incident, event.behind.get(incident.name, 0))


def settle(step: Step) -> None:
    """The lead is given up once its task is over, or its system has taken the write."""
    for task_id, state in step.run.tasks.items():
        if not state.recovery.incident:
            continue
        if step.run.ending and state.status in ("blocked", "asking"):
            state.status, state.due = "waiting" if state.status == "blocked" else "asking", None
        if step.run.ending or state.finished or state.status in ("failed", "pending"):
            if state.status in ("done", "pending") and (ticket := step.run.question_on(task_id)):
                step.close(ticket, wording.RECOVERED)
                step.record("recovered", task_id, fault=state.recovery.incident.fault)
            let_go(step, state)


def tell_requester(step: Step, task: Task, event: PeopleFound) -> None:
    state = step.run.tasks[task.task_id]
    if not (state.status == "blocked" and state.recovery.was_told):
        words = wording.HELD_UP.format(title=step.plan.title, trouble=state.trouble, names=notices.names(event.people))
        step.tell_requester(Notice(body=words, notes=[wording.GOES_ON_BY_ITSELF] if state.recovery.incident else []))
    state.recovery.was_told = True


def let_go(step: Step, state: TaskState) -> None:
    incident, state.recovery.incident = state.recovery.incident, None
    for other in step.run.tasks.values():
        if incident and incident.leads and other.recovery.incident and other.recovery.incident.name == incident.name:
            _resume(other)


def _resume(state: TaskState) -> None:
    state.status, state.due, state.recovery.incident, state.trouble = "waiting", None, None, None
    state.recovery.retries, state.recovery.switched_to = 0, None


def _show_count(step: Step, task: Task, ticket: Question, incident: Incident, behind: int) -> None:
    state = step.run.tasks[task.task_id]
    if behind != incident.behind and state.trouble:
        incident.behind = behind
        ticket.notice = notices.escalation(step.run, state.trouble, task)
        for person in ticket.awaited:
            step.show(ticket, person, purpose="status")
