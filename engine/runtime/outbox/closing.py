"""Closing a digest once each request on it has been decided, wherever and by whom."""

from config.people import Directory, Person
from config.text import Text
from engine.approvals import digests
from engine.contracts.delivery import Delivery
from engine.i18n import wording
from engine.run.state.run import run_id_of
from engine.state.store import Store


async def finished_digests(delivery: Delivery, directory: Directory, store: Store) -> list[Delivery]:
    """What closes them, if this delivery tells of the end of a card that a digest may list."""
    card, to = delivery.message.card, delivery.to
    if not (card and card.kind == "approval" and card.outcome and (person := directory.get(to.id))):
        return []
    closings = []
    for slot in await store.deliveries.never_replaced(digests.PREFIX, to):
        digest = await store.deliveries.first_in_slot(slot, to)
        if not (digest and digest.message.card):
            continue
        if outcome := await _outcome_of(digest.message.card.items, person, store):
            message = digests.closed_message(digest.message, person.language, outcome)
            closings.append(Delivery(id=f"{slot}-closed", to=to, message=message, purpose="outcome", slot=slot))
    return closings


async def _outcome_of(card_ids: list[str], person: Person, store: Store) -> Text | None:
    """None while one of them waits. Otherwise what became of them, if that is the same for all."""
    outcomes: set[Text | None] = set()
    # From the end, which is decided last.
    for card_id in reversed(card_ids):
        stored = await store.runs.get(run_id_of(card_id))
        for question in stored.run.questions if stored else []:
            if question.id == card_id:
                outcomes.add(question.outcome_for(person))
        if None in outcomes:
            return None
    return outcomes.pop() if len(outcomes) == 1 else wording.DEALT_WITH
