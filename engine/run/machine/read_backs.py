"""Showing typed words back with their request, so that they decide nothing until their author confirms them."""

from config.text import Text
from engine.approvals import notices
from engine.approvals.authority import refusal_for
from engine.contracts.events import Clicked
from engine.i18n import _, pgettext, wording
from engine.run.machine import changes
from engine.run.machine.step import Step
from engine.run.state.question import Notice, Question, ReadBack

NEW_REQUEST = "new_request"
_MOST_KEPT = 30
_REASON = _("Your reason")
_REJECT = (_("Reject this?"), _("Yes, reject"))
_SEND = _("Yes, send it")
_ASKED = {
    "approve": (_("Approve this?"), _("Yes, approve")),
    "reject": _REJECT,
    "reject_why": _REJECT,
    "send_back": (_("Send this back?"), _("Yes, send back")),
    "done": (_("Is this done?"), _("Yes, it is done")),
    "cannot": (_("Give this up?"), _("Yes, it cannot be done")),
    "ask": (_("Ask them this?"), _SEND),
    "comment": (_("Add this comment?"), _SEND),
    "reply": (_("Is this your answer?"), _SEND),
}
_TITLE = pgettext("title", "{question} {title}")
_NOT_A_REASON = _("It is a new request")
_CHANGE = _("Your change")
_RETYPE_ENTRY = _("To correct one, type its label and its new value.")
_RETYPE = _("To change the reason, type it again.")


def offer(step: Step, card: Question, event: Clicked) -> None:
    run, person, click = step.run, event.person, event.click
    for earlier in run.open_read_backs:
        if earlier.card_id == card.id and earlier.question.recipients[0].id == person.id:
            step.close(earlier.question, wording.REPLACED)
    asked, agree = _ASKED[click.action]
    reason = click.said if event.entered else click.words("reason")
    notice = _notice(step, card, event, reason).model_copy(
        update={"title": _TITLE.format(question=asked, title=step.plan.title)}
    )
    actions = {"confirm": agree} | ({NEW_REQUEST: _NOT_A_REASON} if event.may_be_a_request else {})
    question = Question(
        id=step.new_id(f"read-back {click.id}"),
        kind="confirmation",
        notice=notice,
        actions=actions | {"cancel": wording.CANCEL},
        recipients=[person],
        opened_at=step.now,
        expires_at=card.expires_at,
    )
    read_back = ReadBack(
        question=question, card_id=card.id, action=click.action, reason=reason, continues=bool(event.entered)
    )
    run.read_backs = [*run.read_backs[-_MOST_KEPT:], read_back]
    step.record(
        "read_back",
        card.task_id,
        f"person:{person.id}",
        action=click.action,
        **({} if event.entered else {"reason": reason}),
    )
    step.show(question, person)


def _notice(step: Step, card: Question, event: Clicked, reason: str) -> Notice:
    if entered := event.entered:
        changed = changes.differences(step.plan, entered.revision) if entered.revision else []
        fields = [*notices.fields_of(entered.filled), *((_CHANGE, line) for line in changed)]
        return Notice(fields=fields + card.notice.fields, notes=[_RETYPE_ENTRY])
    if not reason:
        return Notice(fields=card.notice.fields, notes=card.notice.notes)
    if wording.PROMPTS.get(event.click.action, ("reason",))[0] == "reason":
        return Notice(fields=[(_REASON, Text.same(reason)), *card.notice.fields], notes=[_RETYPE])
    return Notice(body=Text.same(reason), fields=card.notice.fields)


def answered(step: Step, read_back: ReadBack, event: Clicked) -> None:
    """It only closes the card. A yes comes with a click of its own on the card that it is about."""
    question, click = read_back.question, event.click
    if refusal := refusal_for(step.run, question, event.person, click):
        step.reply(click.id, event.person, click.channel, refusal)
        return
    step.run.applied.append(click.id)
    if click.update_token:
        question.update_tokens[event.person.id] = click.update_token
    step.close(question, wording.CONFIRMED if click.action == "confirm" else wording.STILL_OPEN)


def close_outdated(step: Step) -> None:
    for read_back in step.run.open_read_backs:
        card = step.run.card(read_back.card_id)
        if outcome := card and card.outcome_for(read_back.question.recipients[0]):
            step.close(read_back.question, outcome)
