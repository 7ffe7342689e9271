"""One delivery on one channel: part by part, with each step stored before it is taken."""

import asyncio
import contextlib
import logging
from dataclasses import dataclass

from engine.approvals.privacy import redacted
from engine.contracts.card import Link
from engine.contracts.delivery import (
    CannotTell,
    DeliveryFailed,
    DeliveryStatus,
    Message,
    NoContact,
    PayloadRefused,
    ReplyLost,
    TryLater,
)
from engine.contracts.ports import Clock, GatewayFailed, NothingToChange, Outage, OutboundMessage, Receipt
from engine.runtime.leases import Worker
from engine.runtime.outbox.audience import check_audience
from engine.runtime.outbox.routes import Route
from engine.state.repositories.deliveries import Deliveries, StoredDelivery

log = logging.getLogger(__name__)

MAX_PAUSE_SECONDS = 60
MAX_REPEATS = 5
MENDING_SECONDS = 600


class ChannelDown(DeliveryFailed):
    """Nothing was sent, and another channel is up."""


@dataclass
class Sending:
    deliveries: Deliveries
    clock: Clock
    worker: Worker
    stored: StoredDelivery
    route: Route
    # What it replaces, if that was shown.
    original: StoredDelivery | None
    patience_seconds: float
    other_routes: list[Route]
    # The card that it makes out of date without replacing it, as that card should now look.
    superseded: Message | None = None
    link: Link | None = None
    _repeats: int = 0
    _knows_audience: bool = False

    async def run(self) -> None:
        if self.superseded and self.stored.status != "sending" and not self.stored.parts_sent:
            await self._retire(self.superseded)
        try:
            await self._send_parts()
        except PayloadRefused as refusal:
            if self.stored.as_text or self.stored.delivery.message.attachments:
                raise
            log.warning("Delivery %s goes as plain text: %s", self.stored.delivery.id, refusal)
            self.stored.as_text, self.stored.status, self.stored.parts_sent = True, "pending", 0
            self.stored.reason = f"sent as plain text. {refusal}"
            await self._send_parts()

    async def _retire(self, closed: Message) -> None:
        """Whatever becomes of the old card, the new one is sent."""
        with contextlib.suppress(NothingToChange, CannotTell, DeliveryFailed):
            await self._persist(closed, maybe_sent=False, replaces=True)
        self.stored.status = "pending"

    @property
    def _replaces(self) -> bool:
        delivery, channel = self.stored.delivery, self.route.channel
        if delivery.purpose in ("message", "renewal") or (self.original and self.original.as_text):
            return False
        return delivery.purpose in ("outcome", "status") or (self.original is not None and channel.edits_messages)

    @property
    def _another_is_up(self) -> bool:
        return any(other.channel.is_up for other in self.other_routes)

    async def _send_parts(self) -> None:
        stored, channel = self.stored, self.route.channel
        message = stored.delivery.message
        message = redacted(message, stored.delivery.secrets) if self.route.is_kept_off(stored.delivery) else message
        if self.link and message.card:
            message = message.model_copy(update={"card": message.card.model_copy(update={"link": self.link})})
        if message.card and message.card.outcome and not channel.edits_messages:
            # There a card is changed once, which takes all its buttons away.
            card = message.card.model_copy(update={"actions": [], "typed_answers": ""})
            message = message.model_copy(update={"card": card})
        message = message if channel.shows_buttons else message.without_buttons()
        as_text = stored.as_text or (self.original is not None and self.original.as_text)
        parts = channel.split(message.as_plain_text() if as_text else message)
        # Of a card that took several posts, only the last has buttons to take away.
        parts = parts[-1:] if self._replaces else parts
        # Found in this state, the part was begun before a crash and may have arrived.
        maybe_sent = stored.status == "sending"
        for index in range(stored.parts_sent, len(parts)):
            stored.parts_sent = index
            await self._send_part(parts[index], maybe_sent)
            maybe_sent = False
        if stored.in_doubt:
            raise CannotTell(stored.reason)
        stored.status, stored.parts_sent = "sent", len(parts)
        await self.deliveries.save(stored)

    async def _send_part(self, part: Message, maybe_sent: bool) -> None:
        """One part in doubt does not hold back the rest."""
        stored, card = self.stored, self.stored.delivery.message.card
        try:
            stored.receipt = await self._persist(part, maybe_sent, replaces=self._replaces)
        except (CannotTell, DeliveryFailed) as doubt:
            if self._can_do_without(part):
                stored.reason = f"sent, perhaps without its {'button' if part.card else 'chart'}: {doubt}"
                return
            if isinstance(doubt, DeliveryFailed):
                raise
            if not (card and card.actions and self.route.channel.shows_buttons) or card.is_an_extra:
                stored.in_doubt, stored.reason = True, str(doubt)
                return
            if part.card and part.card.actions:
                raise
            # Nobody may be asked to decide without the words that go with the card, and reading them twice is harmless.
            stored.reason = f"the text before the card may have arrived twice: {doubt}"
            self._repeats += 1
            if self._repeats > MAX_REPEATS:
                raise
            await self._send_part(part, maybe_sent=False)

    def _can_do_without(self, part: Message) -> bool:
        """A report's button, and an alert's chart."""
        card = self.stored.delivery.message.card
        if part.attachments:
            return card is not None and card.kind == "alert" and part.text == part.footer
        return part.card is not None and part.card.is_an_extra and self.stored.parts_sent > 0

    async def _persist(self, part: Message, maybe_sent: bool, *, replaces: bool) -> Receipt:
        """Keep trying one part. The wait is in place, because a delayed delivery would be overtaken."""
        waited, pause, is_gateways_doubt = 0.0, 0.5, False
        while True:
            if not maybe_sent:
                await self._mark("sending")
            elif not waited:
                # So that no other worker looks for it, and sends it again, at the same time.
                await self._save()
            if await self.worker.was_cut_off():
                # A Conflict if it has been taken over meanwhile.
                await self._save()
            try:
                return await self._attempt(part, maybe_sent, replaces)
            except CannotTell:
                if not is_gateways_doubt:
                    raise
                # Behind an error page hardly anything arrives, and an outage must not cost every message sent in it.
                self.stored.reason = "sent again after a gateway's error, so it may have arrived twice"
                maybe_sent, is_gateways_doubt = False, False
                continue
            except (DeliveryFailed, TryLater, ReplyLost) as error:
                if isinstance(error, ReplyLost):
                    is_gateways_doubt = isinstance(error, GatewayFailed)
                maybe_sent = maybe_sent or isinstance(error, ReplyLost)
                wait = self._wait_after(error, maybe_sent, waited, pause)
            if not maybe_sent:
                # Nothing is in flight during the wait, and a restart must not take it for lost.
                await self._mark("pending")
            await asyncio.sleep(wait)
            self._knows_audience = False
            waited, pause = waited + wait, min(pause * 2, MAX_PAUSE_SECONDS)

    def _wait_after(self, error: Exception, maybe_sent: bool, waited: float, pause: float) -> float:
        """Raises if there is to be no further attempt on this channel."""
        is_final = isinstance(error, DeliveryFailed) and not isinstance(error, Outage)
        is_down = not (is_final or self.route.channel.is_up)
        if is_down and not (maybe_sent or self.stored.parts_sent) and self._another_is_up:
            raise ChannelDown(str(error)) from error
        wait = max(pause, error.retry_after if isinstance(error, TryLater) else 0)
        # A command does not stay for as long as an operator needs.
        is_hopeless = isinstance(error, Outage) and self.patience_seconds < MENDING_SECONDS
        if is_final or is_hopeless or waited + wait > self.patience_seconds:
            # Whoever cannot be written to now did not get the earlier attempt either.
            if maybe_sent and not isinstance(error, NoContact):
                raise CannotTell(f"an attempt may have arrived, and then: {error}") from error
            raise error if isinstance(error, DeliveryFailed) else DeliveryFailed(str(error))
        if waited < MAX_PAUSE_SECONDS <= waited + wait:
            log.warning("Delivery %s is delayed: %s", self.stored.delivery.id, error)
        return wait

    async def _mark(self, status: DeliveryStatus) -> None:
        stored = self.stored
        stored.status, stored.channel, stored.attempted_at = status, self.route.channel.name, self.clock.now()
        await self._save()

    async def _save(self) -> None:
        self.stored.leased_until = self.worker.lease_end()
        await self.deliveries.save(self.stored)

    async def _attempt(self, part: Message, maybe_sent: bool, replaces: bool) -> Receipt:
        stored, delivery = self.stored, self.stored.delivery
        if not self._knows_audience:
            await check_audience(delivery.to, self.route)
            self._knows_audience = True
        age = (self.clock.now() - (stored.attempted_at or stored.created_at)).total_seconds()
        part_id = f"{delivery.id}-{'t' if stored.as_text else ''}{stored.parts_sent}"
        # Another request may rightly say the same words, unless they hold this one's reference.
        is_whole = part.text == delivery.message.text
        unique = delivery.unique and is_whole and bool(stored.run_id and stored.run_id in part.text)
        outbound = OutboundMessage(part_id, self.route.address, part, unique, maybe_sent, age)
        if replaces:
            receipt = self.original.receipt if self.original else {}
            return await self.route.channel.update(outbound, receipt, delivery.update_token)
        return await self.route.channel.send(outbound)
