"""Cards as text too, for people whose client may show none. Only a click proves that it does."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from engine.contracts.delivery import Delivery
from engine.faults import describe_fault
from engine.state.repositories.deliveries import StoredDelivery
from engine.state.store import Change, Store

log = logging.getLogger(__name__)

# How long someone has for their first click, before they are taken to see no cards.
FIRST_CLICK_SECONDS = 30
_SLOT = "as-text"
# Not a sender's own, because each edit of the workspace replaces the sender.
_WAITING: set[asyncio.Task[None]] = set()


class TextCopies:
    def __init__(self, store: Store, post: Callable[[list[Delivery], Change], Awaitable[None]]) -> None:
        self._store, self._post = store, post
        self._clickers: set[str] = set()

    async def follow(self, sent: StoredDelivery) -> None:
        delivery, card = sent.delivery, sent.delivery.message.card
        if card is None or card.is_an_extra or sent.as_text or delivery.update_token or delivery.to.kind != "person":
            return
        has_news = card.actions or (card.outcome and card.kind not in ("status", "digest"))
        if not has_news or await self._has_clicked(sent):
            return
        if await self._store.deliveries.first_in_slot(_SLOT, delivery.to):
            await self._copy(sent)
        elif card.actions and card.kind != "status":
            _WAITING.add(task := asyncio.create_task(self._copy_if_unanswered(sent)))
            task.add_done_callback(_WAITING.discard)

    async def _copy_if_unanswered(self, sent: StoredDelivery) -> None:
        """A restart forgets this wait. The next card, or the reminder of this one, begins it again."""
        await asyncio.sleep(FIRST_CLICK_SECONDS)
        try:
            if not (await self._has_clicked(sent) or await self._store.deliveries.shown_in_slot(sent.delivery)):
                await self._copy(sent)
        except Exception as error:  # noqa: BLE001 - Nobody awaits this task.
            log.error("The text of card %s could not be sent: %s", sent.delivery.id, describe_fault(error))

    async def _has_clicked(self, sent: StoredDelivery) -> bool:
        person = str(sent.delivery.to)
        if person not in self._clickers and await self._store.events.has_clicked(person, sent.channel or ""):
            self._clickers.add(person)
        return person in self._clickers

    async def _copy(self, sent: StoredDelivery) -> None:
        delivery = sent.delivery
        message = delivery.message
        if message.card and message.card.outcome:
            message = message.model_copy(update={"body": "", "fields": [], "notes": []})
        copy = {
            "id": f"{delivery.id}-text",
            "to": delivery.to.model_copy(update={"via": sent.channel}),
            "message": message.as_plain_text(),
            "purpose": "message",
            "slot": _SLOT,
            "unique": False,
        }
        await self._post([delivery.model_copy(update=copy)], Change(sent.owner, sent.run_id))
