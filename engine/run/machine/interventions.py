"""What an operator can do to a run from the console. None of it stands in for an approval."""

from config.text import Text
from engine.approvals.authority import has_a_stake, is_requester, may_take_back, may_withdraw, refusal_to_involve
from engine.approvals.status import headline
from engine.contracts.events import Clicked, Intervened
from engine.contracts.request import CONSOLE, Click
from engine.i18n import _, wording
from engine.run.machine import approvals, manual_tasks, tickets
from engine.run.machine.step import Step
from engine.run.state.question import Question

_ON_TICKETS = ("retry", "move", "went_through", "skip", "abort", "reassign")
_NEEDS_REFERENCE = _("Give the reference that the other system has for it, so that it can be found again.")


def intervened(step: Step, event: Intervened) -> None:
    run, asked, name = step.run, event.intervention, event.person.name
    if asked.id in run.applied:
        return
    question = next((card for card in run.open_questions if card.id == asked.card_id), None)
    by, task_id = f"person:{event.person.id}", question.task_id if question else None
    run.applied.append(asked.id)
    if refusal := _refusal(step, question, event):
        reasons = {f"reason_{language}": words for language, words in refusal.variants.items() if words != refusal.en}
        step.record("console_refused", task_id, by, action=asked.action, reason=refusal.en, id=asked.id, **reasons)
        return
    details = {"from": asked.holder, "to": event.other and event.other.id, "reference": asked.reference}
    step.record(asked.action, task_id, by, via=CONSOLE, **{key: value for key, value in details.items() if value})
    if task_id and asked.action == "went_through":
        run.tasks[task_id].call.reference = asked.reference
    if question is None:
        step.close_all(wording.WITHDRAWN)
        step.end("withdrawn", wording.CANCELLED_BY.format(name=name))
    elif asked.action == "resend":
        for person in question.awaited:
            step.invite(question, person)
    elif question.kind == "task" and event.other:
        outcome = wording.REASSIGNED_BY.format(name=name, other=event.other.name)
        manual_tasks.hand_to(step, step.plan.task(task_id or ""), event.other.id, outcome)
    elif question.kind == "approval":
        _reassign(step, question, event)
    else:
        step.close(question, wording.HANDLED_BY.format(name=name, action=question.actions[asked.action]))
        click = Click(id=asked.id, channel=CONSOLE, account=event.person.id, card_id=question.id, action=asked.action)
        tickets.handled(
            step, question, Clicked(click=click, person=event.person, lapses_at=step.now, other=event.other)
        )


def _refusal(step: Step, question: Question | None, event: Intervened) -> Text | None:
    run, action = step.run, event.intervention.action
    if action == "cancel" and not event.intervention.card_id:
        may_end = may_take_back(run) if is_requester(run, event.person) else may_withdraw(run)
        return None if may_end else headline(run) if run.concluded else wording.TOO_LATE_TO_WITHDRAW
    if question is None:
        return wording.CARD_GONE
    if action == "resend":
        return None
    if not (question.task_id and (action == "reassign" if question.is_a_step else action in question.actions)):
        return wording.UNKNOWN_CARD
    task, state = step.plan.task(question.task_id), run.tasks[question.task_id]
    if not question.is_a_step and (question.kind != "escalation" or action not in _ON_TICKETS):
        return wording.UNKNOWN_CARD
    if state.status != "asking":
        return wording.BEING_TRIED
    if is_requester(run, event.person) and (
        has_a_stake(run, task) or (action in ("skip", "move") and run.has_requester)
    ):
        return wording.NOT_ON_OWN_REQUEST
    if action == "went_through" and state.call.uncertain and not event.intervention.reference:
        return _NEEDS_REFERENCE
    if action != "reassign":
        return None
    if question.kind == "approval" and event.intervention.holder not in (person.id for person in question.awaited):
        return wording.CARD_GONE
    if event.other is None:
        return wording.NO_SUCH_COLLEAGUE
    if question.kind == "approval" and event.other.id == event.intervention.holder:
        return wording.ALREADY_ASKED.format(name=event.other.name)
    return refusal_to_involve(run, question, event.person, event.other, action)


def _reassign(step: Step, question: Question, event: Intervened) -> None:
    """As if the holder had transferred it."""
    assert question.task_id and event.other
    holder = next(person for person in question.awaited if person.id == event.intervention.holder)
    state = step.run.tasks[question.task_id]
    state.ballot.transfers += [(name, event.other.id) for name in (holder.id, event.stands_in_for) if name]
    state.ballot.moved_by.append(event.person.id)
    state.unreachable = [name for name in state.unreachable if name != event.other.id]
    step.excuse(question, holder, wording.REASSIGNED_BY.format(name=event.person.name, other=event.other.name))
    approvals.seek(step, step.plan.task(question.task_id))
