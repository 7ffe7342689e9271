"""Issuing open cards again, on a platform whose cards stop working after some days."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from engine.contracts.delivery import Delivery
from engine.run.state.run import Run
from engine.runtime.services import Services
from engine.state.repositories.deliveries import StoredDelivery
from engine.state.store import Change

# So that the old card can still be closed.
_EARLY_BY = timedelta(days=1)


async def renew_cards(services: Services) -> None:
    store, now = services.store, services.clock.now()
    for channel in services.outbox.channels.values():
        if channel.cards_last is None:
            continue
        since = now - channel.cards_last + _EARLY_BY
        for run_id in await store.runs.active_since(since):
            old = list(_posted_by(since, await store.deliveries.of_run(run_id), channel.name))
            stored = await store.runs.get(run_id) if old else None
            for last in old:
                if stored and _is_open(last.delivery, stored.run):
                    await services.outbox.post([_renewal(last, now)], Change(last.owner, run_id))


def _posted_by(then: datetime, of_run: Sequence[StoredDelivery], channel: str) -> Iterator[StoredDelivery]:
    """The latest version of each card that was first posted by then. A change does not lengthen a card's life."""
    shown = [stored for stored in of_run if stored.status == "sent" and stored.delivery.slot]
    for last in {(stored.delivery.slot, str(stored.delivery.to)): stored for stored in shown}.values():
        first = next(stored for stored in shown if stored.receipt == last.receipt)
        if last.channel == channel and not last.as_text and (first.attempted_at or first.created_at) <= then:
            yield last


def _is_open(delivery: Delivery, run: Run) -> bool:
    """The run is asked too, since a card's closing may have failed."""
    card = delivery.message.card
    if not (card and (card.actions or card.form)):
        return False
    awaiting = [question.id for question in run.open_questions if delivery.to.id not in question.excused]
    return card.kind == "status" or card.id in awaiting


def _renewal(last: StoredDelivery, now: datetime) -> Delivery:
    changes = {
        # With the day, so that one that has failed is tried again tomorrow.
        "id": f"{last.delivery.id.partition('-renewed')[0]}-renewed-{now:%Y%m%d}",
        "to": last.delivery.to.model_copy(update={"via": last.channel}),
        "message": last.delivery.message.model_copy(update={"attachments": []}),
        "purpose": "renewal",
        "unique": False,
    }
    return last.delivery.model_copy(update=changes)
