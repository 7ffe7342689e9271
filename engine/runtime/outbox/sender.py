"""Sending stored deliveries, in order for each recipient, and recording what truly became of them."""

import asyncio
import contextlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from config.workspace import Workspace
from engine.approvals.status import superseded
from engine.contracts.card import Card
from engine.contracts.delivery import CannotTell, Delivery, DeliveryFailed, DeliveryStatus, Message, NoContact
from engine.contracts.events import Undelivered
from engine.contracts.ports import Channel, Clock, NothingToChange
from engine.contracts.result import Call
from engine.faults import describe_fault
from engine.metrics import DELIVERIES
from engine.run.effects import Deliver
from engine.runtime.leases import Worker
from engine.runtime.outbox.audience import Withheld, in_private
from engine.runtime.outbox.closing import finished_digests
from engine.runtime.outbox.linking import form_link
from engine.runtime.outbox.routes import Route, routes_to
from engine.runtime.outbox.sending import ChannelDown, Sending
from engine.runtime.outbox.text_copies import TextCopies
from engine.runtime.queues.work import Work, WorkQueue, work_left_by
from engine.state.crypto.keyring import SYSTEM
from engine.state.db.statements import Conflict
from engine.state.repositories.deliveries import DeliveryRef, StoredDelivery
from engine.state.store import Change, Store

log = logging.getLogger(__name__)

DAY_SECONDS = 86_400
# Stands for the worker of a delivery that only the leader can send.
LEADER = "leader"
_FIRST_LOOK_SECONDS, _LAST_LOOK_SECONDS = 0.05, 5
_ASK_NOTHING = ("status", "digest", "inquiry", "answer", "report")
_BEHIND = "an earlier message waits for them to write to the bot"


class OutboxSender:
    def __init__(
        self,
        workspace: Workspace,
        store: Store,
        queue: WorkQueue,
        clock: Clock,
        channels: Sequence[Channel],
        worker: Worker,
        patience_seconds: float = DAY_SECONDS,
    ) -> None:
        self._workspace, self._store, self._queue, self._clock = workspace, store, queue, clock
        self.channels = {channel.name: channel for channel in channels}
        self._worker, self._patience = worker, patience_seconds
        self._text_copies = TextCopies(store, self.post)

    @property
    def has_a_leaders_channel(self) -> bool:
        return any(channel.is_the_leaders for channel in self.channels.values())

    async def dispatch(self, run_id: str | None = None) -> None:
        """Queue the unsent deliveries: those of one run, or all."""
        await self._enqueue(await self._store.deliveries.last_unsent(run_id=run_id))

    async def post(self, deliveries: list[Delivery], change: Change | None = None) -> None:
        """Messages that no event of a run's has made. One whose id is already stored is dropped."""
        change = change or Change(SYSTEM)
        change = replace(change, effects=[*change.effects, *map(Deliver, deliveries)])
        await self._queue.enqueue(work_left_by(await self._store.commit(change, self._clock.now())))

    async def retry_waiting(self) -> None:
        """Another channel may have been set up since."""
        await self._enqueue(await self._store.deliveries.last_waiting(), self._clock.now())

    async def _enqueue(self, refs: list[DeliveryRef], due: datetime | None = None) -> None:
        await self._queue.enqueue([Work("deliver", ref.id, ref.partition_key, due) for ref in refs])

    async def deliver(self, call: Call, delivery: Delivery) -> tuple[DeliveryStatus, str]:
        await self.post([delivery], Change(str(call.principal), call.run_id))
        # The row is watched because another worker may do the sending. The caller's timeout ends the wait.
        while True:
            stored = await self._store.deliveries.get(delivery.id)
            if stored and stored.status not in ("pending", "sending"):
                return stored.status, stored.reason or ""
            await asyncio.sleep(0.1)

    async def send_up_to(self, ref: DeliveryRef) -> None:
        """While another worker has one of the recipient's deliveries, those behind it wait."""
        pause = _FIRST_LOOK_SECONDS
        while True:
            with contextlib.suppress(Conflict):
                return await self._send_up_to(ref)
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LAST_LOOK_SECONDS)

    async def _send_up_to(self, ref: DeliveryRef) -> None:
        """Deliveries that wait for first contact are tried again here: the reply to that contact is behind them."""
        batch, blocked = await self._store.deliveries.unsent_up_to(ref), False
        for index, stored in enumerate(batch):
            if not self._may_take(stored):
                raise Conflict
            stored.worker = self._worker.id
            # Before it is settled, so that a crash in between leaves no digest open.
            if closings := await finished_digests(stored.delivery, self._workspace.directory, self._store):
                await self.post(closings, Change(f"person:{stored.delivery.to.id}"))
            if _is_overtaken(stored, batch[index + 1 :]):
                await self._settle(stored, "unneeded", "it was out of date before it could be sent")
            elif blocked:
                await self._settle(stored, "waiting", _BEHIND)
            else:
                await self._settle(stored, *await self._outcome_of(stored))
                blocked = stored.status == "waiting"

    def _may_take(self, stored: StoredDelivery) -> bool:
        if stored.worker is None or stored.worker == self._worker.id:
            return True
        if stored.worker == LEADER:
            return self._worker.leads
        return self._worker.has_outlived(stored.worker) or self._worker.has_expired(stored.leased_until)

    async def _outcome_of(self, stored: StoredDelivery) -> tuple[DeliveryStatus, str]:
        try:
            return await self._send(stored), "this channel has no need of it"
        except NothingToChange:
            return "unneeded", "its card can no longer be changed"
        except Withheld as error:
            return await self._withhold(stored, error)
        except NoContact as error:
            return "waiting", str(error)
        except DeliveryFailed as error:
            return "failed", str(error)
        except CannotTell as error:
            return "unknown", str(error)
        except Conflict:
            raise
        except Exception as error:  # noqa: BLE001 - One delivery's bug must not block those behind it.
            log.error("Delivery %s failed unexpectedly: %s", stored.delivery.id, describe_fault(error))
            return "unknown", f"the adapter raised {type(error).__name__}"

    async def _withhold(self, stored: StoredDelivery, error: Withheld) -> tuple[DeliveryStatus, str]:
        if (private := in_private(stored)) is None:
            return "failed", str(error)
        # A request that has gone on in private says everything there too.
        others = await self._store.deliveries.of_run(stored.run_id) if stored.run_id else []
        if not any(str(other.delivery.to) == stored.owner for other in others):
            await self.post([private], Change(stored.owner, stored.run_id))
        return "unneeded", "outsiders may read there, so it was answered in private"

    async def _send(self, stored: StoredDelivery) -> DeliveryStatus:
        delivery, deliveries = stored.delivery, self._store.deliveries
        is_a_version = delivery.slot and (delivery.purpose != "message" or _is_a_status_card(delivery.message))
        original = await deliveries.shown_in_slot(delivery) if is_a_version else None
        begun = stored.channel if stored.status == "sending" or stored.parts_sent else None
        is_tied = _closes(delivery) or delivery.purpose == "renewal"
        only = begun or (original.channel if original and is_tied else None)
        routes, refusals = await self._routes(delivery, only), []
        while routes:
            route = routes.pop(0)
            shown = original if original and original.channel == route.channel.name else None
            if not _is_needed(delivery, route.channel, shown):
                return "unneeded"
            if route.channel.is_the_leaders and not self._worker.leads:
                stored.worker, stored.status = LEADER, "pending" if stored.status == "waiting" else stored.status
                await deliveries.save(stored)
                raise Conflict
            old = self._superseded(delivery, route.channel, shown)
            link = await form_link(delivery, route, self._workspace, self._store, self._clock.now())
            try:
                await Sending(
                    deliveries, self._clock, self._worker, stored, route, shown, self._patience, routes, old, link
                ).run()
            except DeliveryFailed as error:
                if stored.parts_sent or isinstance(error, Withheld):
                    raise
                stored.status, stored.as_text = "pending", False
                refusals.append(error)
                routes += [route] if isinstance(error, ChannelDown) else []
            else:
                if route.channel.may_hide_cards:
                    await self._text_copies.follow(stored)
                return "sent"
        waits = any(isinstance(error, NoContact) for error in refusals)
        raise (NoContact if waits else DeliveryFailed)("; ".join(dict.fromkeys(map(str, refusals))))

    def _superseded(self, delivery: Delivery, channel: Channel, shown: StoredDelivery | None) -> Message | None:
        """A request has one live status card, since only the newest is closed at its end."""
        is_posted_anew = delivery.purpose in ("message", "renewal") or (
            delivery.purpose == "milestone" and not channel.edits_messages
        )
        person = self._workspace.directory.get(delivery.to.id)
        if not (is_posted_anew and person and shown and _can_be_closed(shown, channel)):
            return None
        return superseded(shown.delivery.message, delivery.slot or "", person.language)

    async def _routes(self, delivery: Delivery, only: str | None) -> list[Route]:
        """One that may carry all of it comes first, then one that is up, and then the one that they last used."""
        routes = routes_to(delivery.to, self._workspace, self.channels, only)
        via = delivery.to.via or (await self._store.profiles.last_channel(delivery.to.id) if routes[1:] else None)

        def rank(route: Route) -> tuple[bool, ...]:
            is_up = route.channel.is_up or (route.channel.is_the_leaders and not self._worker.leads)
            return route.is_kept_off(delivery), not is_up, route.channel.name != via

        return sorted(routes, key=rank)

    async def _settle(self, stored: StoredDelivery, status: DeliveryStatus, reason: str) -> None:
        if status == stored.status:
            return
        delivery, card = stored.delivery, stored.delivery.message.card
        stored.status, stored.reason = status, reason
        DELIVERIES.labels(stored.channel or "none", status).inc()
        if status in ("failed", "unknown"):
            log.warning("Delivery %s ended %s: %s", delivery.id, status, reason)
        files = delivery.message.attachments if status != "waiting" else []
        card_id = delivery.goes_with if files else None
        if card and card.actions and card.kind not in _ASK_NOTHING:
            card_id = card.id
        if status == "unneeded" or card_id is None:
            await self._store.deliveries.save(stored)
            return
        # The run hears of it through an event stored in the same transaction, so a crash cannot part the two.
        event = Undelivered(
            id=f"{status}:{delivery.id}",
            card_id=card_id,
            file=files[0].name if files else None,
            person_id=delivery.to.id,
            reason=reason,
            waits=status == "waiting",
        )
        ref, insertion = await self._store.events.insertion(event, stored.owner, self._clock.now())
        works = [Work("event", ref.key)]
        await self._store.deliveries.save(stored, insertion, *self._queue.insertions(works))
        self._queue.committed(works)


def _is_overtaken(stored: StoredDelivery, later: list[StoredDelivery]) -> bool:
    """A card, or what goes with it, that closed while it waited for first contact, or a status with a newer one."""
    delivery, slot = stored.delivery, stored.delivery.slot or stored.delivery.goes_with
    same_slot = [
        other
        for other in later
        if slot and other.delivery.slot == slot and other.delivery.purpose not in ("message", "renewal")
    ]
    if stored.status == "waiting" or (stored.status == "pending" and delivery.purpose == "status"):
        return bool(same_slot)
    return False


def _is_a_status_card(message: Message) -> bool:
    return message.card is not None and message.card.kind == "status"


def _closes(delivery: Delivery) -> bool:
    return bool(delivery.message.card and delivery.message.card.outcome)


def _can_be_closed(shown: StoredDelivery, channel: Channel) -> bool:
    card = shown.delivery.message.card
    return _has_controls(card, channel) and not shown.as_text and (channel.edits_messages or channel.closes_cards)


def _has_controls(card: Card | None, channel: Channel) -> bool:
    return card is not None and bool(card.actions or (card.form and channel.opens_forms))


def _is_needed(delivery: Delivery, channel: Channel, shown: StoredDelivery | None) -> bool:
    """Where a message cannot be changed, only what is news is posted, so that the chat is not flooded."""
    if delivery.purpose == "renewal":
        # Not if the card has changed since.
        return shown is not None and delivery.message == shown.delivery.message.model_copy(update={"attachments": []})
    if delivery.purpose == "status":
        is_last = _closes(delivery) and not (delivery.message.card and delivery.message.card.actions)
        return shown is not None and (channel.edits_messages or (is_last and _can_be_closed(shown, channel)))
    if delivery.purpose == "outcome":
        if _is_a_status_card(delivery.message) and not channel.shows_buttons:
            return False
        card = shown.delivery.message.card if shown else None
        was_closed = card is not None and card.outcome is not None and channel.edits_messages
        return _has_controls(card, channel) or was_closed or delivery.update_token is not None
    return True
