"""The button with which a finished request can be cancelled."""

from datetime import datetime

from config.text import Language
from engine.approvals import notices
from engine.approvals.status import headline
from engine.contracts.card import Card
from engine.contracts.delivery import Delivery, Message, Recipient
from engine.i18n import _, pgettext
from engine.run.state.question import Notice
from engine.run.state.run import Run

CANCEL = "cancel"
_BUTTON = pgettext("a finished request", "Cancel it")
_HINT = _("To cancel it, say “cancel {id}”.")
_CLOSED = pgettext("closed", "Closed")


def card_of(run_id: str) -> str:
    return f"{run_id}-done"


def is_offered(run: Run, now: datetime) -> bool:
    until = run.plan.cancellable_until if run.plan else None
    return run.status in ("done", "partly_done") and until is not None and now < until


def with_offer(message: Message, run: Run, language: Language) -> Message:
    actions = notices.actions_of({CANCEL: _BUTTON}, language, has_primary=False)
    hint = _HINT.format(id=run.id).of(language)
    card = Card(id=card_of(run.id), kind="status", actions=actions, typed_answers=hint)
    return message.model_copy(update={"card": card, "title": message.title or notices.title_of(run).of(language)})


def closing(run: Run, delivery_id: str, update_token: str | None = None) -> Delivery:
    """It takes the button away, and says how the request now stands."""
    assert run.contact and run.plan
    language = run.contact.language
    message = notices.render(Notice(title=headline(run), fields=notices.fields_of(run.plan.inputs)), language, run.id)
    card = Card(id=card_of(run.id), kind="status", outcome=_CLOSED.of(language))
    return Delivery(
        id=delivery_id,
        to=Recipient(kind="person", id=run.contact.id, via=run.via),
        message=message.model_copy(update={"card": card}),
        purpose="outcome",
        slot=card.id,
        update_token=update_token,
        keep_off=run.keep_off,
        secrets=run.secrets,
    )
