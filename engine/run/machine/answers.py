"""A click on a card."""

from config.text import Text
from engine.approvals.authority import refusal_for, refusal_to_involve, was_asked
from engine.approvals.notices import card_message
from engine.contracts.delivery import Delivery, Recipient
from engine.contracts.events import Clicked
from engine.contracts.form import SUBMIT
from engine.i18n import step_wording, wording
from engine.run.effects import Deliver
from engine.run.machine import (
    choosing,
    decisions,
    documents,
    drafting,
    entries,
    gathering,
    read_backs,
    requester,
    thread,
    tickets,
)
from engine.run.machine.step import Step, reply_id
from engine.run.state.question import ANSWER, Question


def clicked(step: Step, event: Clicked) -> None:
    run, click, person = step.run, event.click, event.person
    if click.id in run.applied:
        return
    if click.card_id == run.status_card:
        requester.acted(step, event)
        return
    if read_back := run.read_back(click.card_id):
        read_backs.answered(step, read_back, event)
        return
    question = run.card(click.card_id)
    refusal = refusal_for(run, question, person, click) if question else wording.UNKNOWN_CARD
    if question and event.other and not refusal:
        refusal = refusal_to_involve(run, question, person, event.other, click.action)
    if question is None or refusal:
        step.reply(click.id, person, click.channel, refusal or wording.UNKNOWN_CARD)
        if question and question.outcome_for(person) and click.update_token and was_asked(question, person):
            _show_outcome_late(step, question, event)
        return
    run.applied.append(click.id)
    if click.update_token:
        question.update_tokens[person.id] = click.update_token
    _take(step, question, event)


def _take(step: Step, question: Question, event: Clicked) -> None:
    click, person = event.click, event.person
    if question.is_a_step and event.entered and (event.entered.question or event.is_tentative):
        entries.keep(step, question, event)
        if not event.entered.question:
            read_backs.offer(step, question, event)
    elif event.is_tentative:
        read_backs.offer(step, question, event)
    elif question.is_a_step:
        decisions.decided(step, question, event)
    elif question.kind == "question":
        thread.spoke(step, question, event)
    elif event.standing != "unchanged":
        step.record(event.standing, by=f"person:{person.id}")
        step.close(question, wording.WHY_PLANNED_AGAIN.get(event.standing, wording.NOT_NEEDED))
        drafting.plan_again(step)
    else:
        to = {"to": event.other.id} if event.other else {}
        step.record(
            click.action.partition(":")[0], question.task_id, f"person:{person.id}", digest=question.digest, **to
        )
        step.close(question, _outcome(question, event))
        if question.kind == "escalation":
            tickets.handled(step, question, event)
        elif question.task_id:
            choosing.picked(step, question, click.action)
        else:
            _answered(step, question, event)


def _show_outcome_late(step: Step, question: Question, event: Clicked) -> None:
    """Some platforms let a card be changed only in answer to a click, so this one may still have its buttons."""
    delivery = Delivery(
        id=reply_id(f"{event.click.id} card"),
        to=Recipient(kind="person", id=event.person.id, via=event.click.channel),
        message=card_message(step.run, question, event.person),
        purpose="outcome",
        slot=question.id,
        update_token=event.click.update_token,
        keep_off=step.run.keep_off,
        secrets=step.run.secrets,
    )
    step.commands.append(Deliver(delivery))


def _outcome(question: Question, event: Clicked) -> Text:
    action, name = event.click.action, event.person.name
    fixed = {
        ANSWER: wording.ANSWERED,
        "confirm": wording.CONFIRMED,
        "cancel": wording.CANCELLED,
        "edit": wording.REPLACED,
        "form": step_wording.FORM_OPENED,
        SUBMIT: wording.REPLACED if question.kind == "confirmation" else wording.ANSWERED,
    }
    other = wording.HANDLED_BY if question.kind == "escalation" else wording.CHOSEN
    return fixed.get(action) or other.format(
        name=name, action=question.actions[action], choice=question.actions[action]
    )


def _answered(step: Step, question: Question, event: Clicked) -> None:
    click, action = event.click, event.click.action
    if action == ANSWER:
        drafting.typed(step, question, click.typed)
    elif action == "cancel":
        step.end("withdrawn", wording.YOU_WITHDREW if step.run.tasks else wording.YOU_CANCELLED)
    elif action == SUBMIT and event.entered:
        drafting.submitted(step, event.entered.so_far)
    elif action in ("resubmit", SUBMIT):
        drafting.plan_again(step)
    elif action in ("edit", "form"):
        drafting.open_form(step, question)
    elif action == "confirm" and step.run.status == "running":
        step.run.to_confirm, step.run.confirmed_digest = None, question.digest
    elif action == "confirm":
        step.run.confirmed_digest, step.run.confirmed_at = question.digest, step.now
        step.run.confirmed_with_files = bool(step.run.attachments)
        drafting.start(step)
    elif action.startswith(drafting.FIND):
        documents.wanted(step, action.removeprefix(drafting.FIND))
    elif action.startswith(gathering.GATHER):
        gathering.picked(step, question, action.removeprefix(gathering.GATHER))
    elif action.startswith("attach:"):
        documents.picked(step, question, action.removeprefix("attach:"))
    elif question.ask:
        key = action.removeprefix(drafting.CHOOSE)
        drafting.chose(step, question.ask, next(choice for choice in question.ask.choices if choice.key == key))
