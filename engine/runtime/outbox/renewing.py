"""Issuing open cards again, on a platform whose cards stop working after some days."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from engine.contracts.delivery import Delivery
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
            of_run = await store.deliveries.of_run(run_id)
            for stored, renewal in _renewals(of_run, channel.name, since):
                await services.outbox.post([renewal], Change(stored.owner, run_id))


def _renewals(
    of_run: Sequence[StoredDelivery], channel: str, since: datetime
) -> Iterator[tuple[StoredDelivery, Delivery]]:
    shown = [stored for stored in of_run if stored.status == "sent" and stored.delivery.slot]
    for last in {(stored.delivery.slot, str(stored.delivery.to)): stored for stored in shown}.values():
        card = last.delivery.message.card
        if last.channel != channel or last.as_text or not (card and (card.actions or card.form)):
            continue
        # A change in place does not lengthen a card's life.
        first = next(stored for stored in shown if stored.receipt == last.receipt)
        if (first.attempted_at or first.created_at) <= since:
            changes = {
                "id": f"{last.delivery.id.partition('-renewed')[0]}-renewed-{of_run.index(last)}",
                "to": last.delivery.to.model_copy(update={"via": channel}),
                "message": last.delivery.message.model_copy(update={"attachments": []}),
                "purpose": "renewal",
                "unique": False,
            }
            yield last, last.delivery.model_copy(update=changes)
