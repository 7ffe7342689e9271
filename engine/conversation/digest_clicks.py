"""A click on a digest, which decides several requests."""

from config.people import Person
from engine.approvals import digests
from engine.approvals.authority import refusal_for
from engine.contracts.card import Card
from engine.contracts.delivery import Delivery
from engine.contracts.request import Click
from engine.conversation.routed import RoutedEvent, prompt, reply
from engine.i18n import wording
from engine.i18n.punctuation import SENTENCES
from engine.run.effects import AddEvent
from engine.run.machine.step import recipient_for, reply_id
from engine.run.state.run import run_id_of
from engine.state.store import Store


async def decide_together(store: Store, click: Click, person: Person, *, is_typed: bool) -> RoutedEvent:
    """Each request gets a click of its own on its own card, so it is decided on exactly what was listed."""
    shown = await store.deliveries.first_in_slot(click.card_id, recipient_for(person, None))
    card, action = shown and shown.message.card, click.action.removesuffix("_some")
    if not (shown and card) or action not in ("approve", "reject"):
        return RoutedEvent("refused", [reply(click, person, wording.UNKNOWN_CARD if card else wording.NOT_YOURS)])
    chosen = _chosen(card, click, action)
    if chosen is None:
        return prompt(click, person, wording.PROMPTS[f"{action}_some"][1], is_typed=is_typed)
    (card_ids, reason), clicks = chosen, []
    shared = {
        "action": action,
        "values": {"reason": reason},
        "in_batch": True,
        "update_token": None,
        "from_home": False,
    }
    for card_id in card_ids:
        single = click.model_copy(update={**shared, "id": f"{click.id} {card_id}", "card_id": card_id})
        if stored := await store.runs.get(run_id_of(card_id)):
            question = next(question for question in stored.run.questions if question.id == card_id)
            if not refusal_for(stored.run, question, person, single):
                clicks.append(single)
    words = (wording.APPROVING if action == "approve" else wording.REJECTING).format(count=len(clicks))
    if left := len(card_ids) - len(clicks):
        words = SENTENCES.join([words, wording.LEFT_OUT.format(count=left)])
    replies = [reply(click, person, words)]
    if len(card_ids) == len(card.items):
        message = digests.closed_message(shown.message, person.language)
        details = {"purpose": "outcome", "slot": card.id, "update_token": click.update_token}
        replies.insert(
            0, Delivery(id=reply_id(f"{click.id} card"), to=recipient_for(person, None), message=message, **details)
        )
    return RoutedEvent("batch", replies, effects=[AddEvent(each) for each in clicks])


def _chosen(card: Card, click: Click, action: str) -> tuple[list[str], str] | None:
    is_whole = click.action == "approve" and not click.typed.strip()
    if is_whole or (click.action == "reject" and len(card.items) == 1):
        return card.items, click.typed
    found = digests.selected(card, click.typed)
    # Words after the numbers of an approval may be "not 3".
    return None if found and found[1] and action == "approve" else found
