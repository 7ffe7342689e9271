"""What a requester can do once their request is under way: nudge, comment, amend, or withdraw."""

from datetime import timedelta

from config.text import Text
from engine.approvals import notices
from engine.approvals.authority import is_requester, may_amend, may_take_back
from engine.approvals.status import final_status, headline, superseded
from engine.contracts.delivery import Delivery, Message, Recipient
from engine.contracts.events import Clicked
from engine.contracts.request import COMMENT
from engine.i18n import wording
from engine.i18n.punctuation import COMMA
from engine.run.effects import Deliver
from engine.run.machine import drafting, thread
from engine.run.machine.step import Step, reply_id
from engine.run.state.question import Notice

NUDGE_EVERY = timedelta(hours=4)


def acted(step: Step, event: Clicked) -> None:
    run, click = step.run, event.click
    if not is_requester(run, event.person):
        step.reply(click.id, event.person, click.channel, wording.NOT_YOURS)
    elif refusal := _refusal(step, click.action):
        if run.concluded:
            _close_clicked(step, event, final_status(run, event.person.language))
        step.reply(click.id, event.person, click.channel, refusal)
    elif click.action == COMMENT:
        run.applied.append(click.id)
        thread.requester_commented(step, event)
    else:
        run.applied.append(click.id)
        step.record(click.action, by=f"person:{event.person.id}")
        if click.action != "nudge":
            language = event.person.language
            shown = notices.render(Notice(title=notices.title_of(run)), language, run.id)
            _close_clicked(step, event, superseded(shown, run.status_card, language))
        if click.action == "withdraw":
            step.close_all(wording.WITHDRAWN)
            step.end("withdrawn", wording.YOU_WITHDREW)
        elif click.action == "amend":
            drafting.reopen(step, wording.BEING_AMENDED, wording.APPROVALS_VOID, event.lapses_at)
        else:
            _nudge(step, event)


def _close_clicked(step: Step, event: Clicked, closed: Message) -> None:
    """Some platforms let a card be changed only in answer to a click on it."""
    run, click = step.run, event.click
    if not click.update_token:
        return
    delivery = Delivery(
        id=reply_id(f"{click.id} card"),
        to=Recipient(kind="person", id=event.person.id, via=click.channel),
        message=closed,
        purpose="outcome",
        update_token=click.update_token,
        keep_off=run.keep_off,
        secrets=run.secrets,
    )
    step.commands.append(Deliver(delivery))


def _refusal(step: Step, action: str) -> Text | None:
    run = step.run
    if action not in (*wording.STATUS_ACTIONS, COMMENT):
        return wording.UNKNOWN_CARD
    if run.concluded or run.ending or (run.status == "draft" and action != "withdraw"):
        return headline(run)
    if action == COMMENT:
        return None
    if action == "nudge":
        if not any(question.task_id for question in run.open_questions):
            return headline(run)
        is_recent = run.nudged_at and step.now - run.nudged_at < NUDGE_EVERY
        return wording.NUDGED_ALREADY.format(hours=NUDGE_EVERY.seconds // 3600) if is_recent else None
    if action == "amend":
        return None if may_amend(run) else wording.TOO_LATE_TO_CHANGE
    return None if may_take_back(run) else wording.TOO_LATE_TO_WITHDRAW


def _nudge(step: Step, event: Clicked) -> None:
    step.run.nudged_at, nudged = step.now, []
    for question in step.run.open_questions:
        for person in question.awaited if question.task_id else []:
            step.tell(person, notices.nudge(step.run, question), goes_with=question.id)
            nudged.append(person)
    step.reply(
        event.click.id, event.person, event.click.channel, wording.NUDGED.format(names=notices.names(nudged, COMMA))
    )
