"""The outbox: every message is stored here before it is sent, and keeps its true status."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from engine.contracts.card import Card
from engine.contracts.delivery import Delivery, DeliveryStatus, Recipient
from engine.contracts.ports import Receipt
from engine.contracts.status import Backlog
from engine.nlp.masking import mask_numbers
from engine.state.crypto.keyring import SYSTEM, Keyring
from engine.state.db.database import Database
from engine.state.db.documents import Documents, json_kind, model_kind
from engine.state.db.statements import Prepared, Write, given
from engine.state.db.tables import deliveries
from engine.state.db.upgrades import format_2

_DELIVERY = replace(model_kind(deliveries.name, Delivery), upgrades={2: format_2.upgrade_attachments}, is_cached=True)
_RECEIPT = json_kind(deliveries.name)
# At the end of the id of a copy that an operator has sent.
AGAIN = "-again"
_UNSENT = ("pending", "sending")
_PROGRESS = (
    "status",
    "channel",
    "as_text",
    "in_doubt",
    "parts_sent",
    "attempted_at",
    "reason",
    "worker",
    "leased_until",
)
# Written out, so that the planner sees how few rows they are.
_IS_UNSENT = deliveries.c.status.op("IN", is_comparison=True)(sa.literal_column("('pending', 'sending')"))
_IS_OPEN = deliveries.c.status.op("IN", is_comparison=True)(sa.literal_column("('pending', 'sending', 'waiting')"))
_IS_TROUBLED = deliveries.c.status.in_(["failed", "unknown", "waiting"])
_NEW = {"status": "pending", "as_text": False, "in_doubt": False, "parts_sent": 0, "version": 0}
_INSERT = Prepared(
    deliveries.insert().inline().values(given("id", "run_id", "slot", "lane", "owner", "sealed", "created_at") | _NEW),
    once=True,
)
# The second case is a commit whose answer was lost, and which is made again.
_IS_AS_READ = (deliveries.c.version == sa.bindparam("was")) | (
    (deliveries.c.version == sa.bindparam("version")) & (deliveries.c.worker == sa.bindparam("worker"))
)
_SAVE = Prepared(
    deliveries.update()
    .where(deliveries.c.id == sa.bindparam("delivery"), _IS_AS_READ)
    .values(given(*_PROGRESS, "sealed_receipt", "version"))
)
_HELD = deliveries.update().where(_IS_UNSENT, deliveries.c.worker == sa.bindparam("holder"))
_RENEW = Prepared(_HELD.where(deliveries.c.leased_until < sa.bindparam("stale")).values(given("leased_until")))
# Two versions on, so that a late save of its worker's is not taken for one that is made again.
_RELEASE = Prepared(_HELD.values(worker=sa.null(), version=deliveries.c.version + 2))
_ALL = sa.select(deliveries).order_by(deliveries.c.seq)
_REFS = sa.select(deliveries.c.id, deliveries.c.lane, deliveries.c.worker).order_by(deliveries.c.seq)
_OF_SLOT = _ALL.where(deliveries.c.slot == sa.bindparam("slot"), deliveries.c.lane == sa.bindparam("lane"))
_IN_SLOT, _FIRST_IN_SLOT = Prepared(_OF_SLOT), Prepared(_OF_SLOT.limit(1))
_OWN_SEQ = sa.select(deliveries.c.seq).where(deliveries.c.id == sa.bindparam("delivery")).scalar_subquery()
_UNSENT_UP_TO = Prepared(_ALL.where(_IS_OPEN, deliveries.c.lane == sa.bindparam("lane"), deliveries.c.seq <= _OWN_SEQ))
_NEVER_REPLACED = Prepared(
    sa.select(deliveries.c.slot)
    .where(deliveries.c.lane == sa.bindparam("lane"), deliveries.c.slot.like(sa.bindparam("pattern")))
    .group_by(deliveries.c.slot)
    .having(sa.func.count() == 1)
)
_ANY_SLOT_LIKE = Prepared(
    sa.select(deliveries.c.slot)
    .where(deliveries.c.lane == sa.bindparam("lane"), deliveries.c.slot.like(sa.bindparam("pattern")))
    .limit(1)
)
_ALL_UNSENT = Prepared(_REFS.where(_IS_UNSENT))
_UNSENT_OF_RUN = Prepared(_REFS.where(_IS_UNSENT, deliveries.c.run_id == sa.bindparam("run_id")))


@dataclass
class StoredDelivery:
    delivery: Delivery
    run_id: str | None
    owner: str
    created_at: datetime
    status: DeliveryStatus
    channel: str | None = None
    # True once its card was refused, and goes as text.
    as_text: bool = False
    # True once any of its parts may or may not have arrived.
    in_doubt: bool = False
    parts_sent: int = 0
    attempted_at: datetime | None = None
    receipt: Receipt = field(default_factory=dict)
    reason: str | None = None
    worker: str | None = None
    leased_until: datetime | None = None
    version: int = 0


@dataclass(frozen=True)
class DeliveryRef:
    id: str
    partition_key: str


class Deliveries:
    def __init__(self, database: Database, keyring: Keyring, documents: Documents) -> None:
        self._database, self._keyring, self._documents = database, keyring, documents

    async def insertion(
        self, delivery: Delivery, run_id: str | None, owner: str, now: datetime
    ) -> tuple[DeliveryRef, Write]:
        # The answer to a click has only seconds, so it queues behind nothing.
        lane = delivery.id if delivery.update_token else await self._partition_key(delivery.to)
        sealed = await self._documents.encrypt(_DELIVERY, delivery, owner, delivery.id)
        row = {"id": delivery.id, "run_id": run_id, "slot": delivery.slot, "lane": lane, "owner": owner}
        return DeliveryRef(delivery.id, lane), _INSERT.write(**row, sealed=sealed, created_at=now)

    async def save(self, stored: StoredDelivery, *together: Write) -> None:
        """Raises Conflict if another worker has saved it since it was read."""
        name, sealed_receipt = stored.delivery.id, None
        stored.worker = stored.worker if stored.status in _UNSENT else None
        row = {column: getattr(stored, column) for column in _PROGRESS} | {
            "reason": stored.reason and mask_numbers(stored.reason)
        }
        if stored.receipt:
            sealed_receipt = await self._documents.encrypt(_RECEIPT, stored.receipt, stored.owner, f"{name} receipt")
        saving = _SAVE.guard(
            **row, sealed_receipt=sealed_receipt, delivery=name, was=stored.version, version=stored.version + 1
        )
        await self._database.commit([saving, *together])
        stored.version += 1

    def renewing(self, worker: str, until: datetime, older_than: timedelta) -> Write:
        """Fresh leases are left alone. Their rows are about to be saved, and locking them could deadlock with that."""
        return _RENEW.write(holder=worker, leased_until=until, stale=until - older_than)

    def releasing(self, worker: str) -> Write:
        return _RELEASE.write(holder=worker)

    async def get(self, delivery_id: str) -> StoredDelivery | None:
        return next(iter(await self._where(deliveries.c.id == delivery_id)), None)

    async def of_run(self, run_id: str) -> list[StoredDelivery]:
        return await self._where(deliveries.c.run_id == run_id)

    async def troubled(self, limit: int) -> list[StoredDelivery]:
        """The newest first."""
        query = sa.select(deliveries).where(_IS_TROUBLED)
        return await self._readable(await self._database.read(query.order_by(deliveries.c.seq.desc()).limit(limit)))

    async def failures(self, since: datetime) -> Counter[str]:
        """By reason. Of one that has been sent again, only the copy counts."""
        copy = deliveries.alias()
        has_a_copy = sa.exists().where(copy.c.id == deliveries.c.id.concat(AGAIN))
        is_recent = sa.func.coalesce(deliveries.c.attempted_at, deliveries.c.created_at) > since
        query = sa.select(deliveries.c.reason, sa.func.count()).where(_IS_TROUBLED, is_recent, ~has_a_copy)
        rows = await self._database.read(query.group_by(deliveries.c.reason))
        return Counter({reason or "": count for reason, count in rows})

    async def queued(self, limit: int) -> list[StoredDelivery]:
        """The oldest first."""
        return await self._readable(await self._database.read(_ALL.where(_IS_UNSENT).limit(limit)))

    async def backlog(self) -> Backlog:
        query = sa.select(sa.func.count(), sa.func.min(deliveries.c.created_at)).where(_IS_UNSENT)
        return Backlog(*(await self._database.read(query))[0])

    async def shown_in_slot(self, delivery: Delivery) -> StoredDelivery | None:
        """The recipient's copy of the card or status that this delivery would replace."""
        return await self.last_shown(delivery.slot or "", delivery.to, besides=delivery.id)

    async def last_shown(self, slot: str, to: Recipient, besides: str = "") -> StoredDelivery | None:
        rows = await self._database.fetch(_IN_SLOT, slot=slot, lane=await self._partition_key(to))
        shown = [row for row in rows if row.id != besides and row.status in ("sent", "sending", "unknown")]
        return await self.opened(shown[-1]) if shown else None

    async def has_slot_with(self, mark: str, to: Recipient) -> bool:
        """It reads only an index, so it is far quicker than `last_slot`."""
        lane = await self._partition_key(to)
        return bool(await self._database.fetch(_ANY_SLOT_LIKE, lane=lane, pattern=f"%{mark}%"))

    async def last_slot(self, to: Recipient, at: datetime) -> str | None:
        """The card at the bottom of their chat at that time, if the last thing there was one or went with one."""
        was_sent = (deliveries.c.status == "sent", deliveries.c.attempted_at <= at)
        newest = sa.select(deliveries).where(deliveries.c.lane == await self._partition_key(to), *was_sent)
        for stored in await self._readable(
            await self._database.read(newest.order_by(deliveries.c.seq.desc()).limit(9))
        ):
            if stored.delivery.purpose in ("message", "milestone", "renewal"):
                return stored.delivery.slot or stored.delivery.goes_with
        return None

    async def last_cited(self, to: Recipient, since: datetime) -> list[str]:
        """What the last answer to them rested on, unless a request has told them something since."""
        theirs = deliveries.c.lane == await self._partition_key(to), deliveries.c.created_at >= since
        newest = sa.select(deliveries).where(*theirs).order_by(deliveries.c.seq.desc()).limit(4)
        for row in await self._database.read(newest):
            if row.run_id:
                break
            if (stored := await self.opened(row)) and stored.delivery.message.answer:
                return stored.delivery.message.answer.cites
        return []

    async def card_ending_in(self, code: str, to: Recipient) -> Card | None:
        found = await self._where(deliveries.c.lane == await self._partition_key(to), deliveries.c.slot.endswith(code))
        return found[-1].delivery.message.card if found else None

    async def newest_slot_like(self, start: str, end: str) -> str | None:
        """Whoever it was sent to."""
        like = sa.select(deliveries.c.slot).where(deliveries.c.slot.like(f"{start}%{end}"))
        rows = await self._database.read(like.order_by(deliveries.c.seq.desc()).limit(1))
        return rows[0].slot if rows else None

    async def first_in_slot(self, slot: str, to: Recipient) -> Delivery | None:
        found = await self._readable(
            await self._database.fetch(_FIRST_IN_SLOT, lane=await self._partition_key(to), slot=slot)
        )
        return found[0].delivery if found else None

    async def never_replaced(self, prefix: str, to: Recipient) -> list[str]:
        """The recipient's slots with this prefix that still hold only their first message."""
        rows = await self._database.fetch(_NEVER_REPLACED, lane=await self._partition_key(to), pattern=f"{prefix}%")
        return [row.slot for row in rows]

    async def unsent_up_to(self, ref: DeliveryRef) -> list[StoredDelivery]:
        return await self._readable(await self._database.fetch(_UNSENT_UP_TO, lane=ref.partition_key, delivery=ref.id))

    async def last_unsent(self, *, run_id: str | None = None, worker: str | None = None) -> list[DeliveryRef]:
        """The last to each recipient, of one run or worker, or of all. Sending it sends those before it."""
        rows = await self._database.fetch(_UNSENT_OF_RUN if run_id else _ALL_UNSENT, run_id=run_id)
        return last_of_each_partition(DeliveryRef(row.id, row.lane) for row in rows if worker in (None, row.worker))

    async def last_waiting(self) -> list[DeliveryRef]:
        query = _REFS.where(deliveries.c.status == "waiting")
        return last_of_each_partition(DeliveryRef(row.id, row.lane) for row in await self._database.read(query))

    async def _partition_key(self, to: Recipient) -> str:
        return await self._keyring.blind_index(SYSTEM, f"to {to}")

    async def _where(self, *conditions: sa.ColumnElement[bool]) -> list[StoredDelivery]:
        return await self._readable(await self._database.read(_ALL.where(*conditions)))

    async def _readable(self, rows: Iterable[Any]) -> list[StoredDelivery]:
        return [stored for row in rows if (stored := await self.opened(row))]

    async def opened(self, row: Any) -> StoredDelivery | None:
        delivery = await self._documents.decrypt(_DELIVERY, row.sealed, row.owner, row.id)
        receipt: Receipt | None = {}
        if row.sealed_receipt:
            receipt = await self._documents.decrypt(_RECEIPT, row.sealed_receipt, row.owner, f"{row.id} receipt")
        if delivery is None or receipt is None:
            return None
        progress = {column: getattr(row, column) for column in (*_PROGRESS, "version")}
        return StoredDelivery(delivery, row.run_id, row.owner, row.created_at, receipt=receipt, **progress)


def last_of_each_partition(refs: Iterable[DeliveryRef]) -> list[DeliveryRef]:
    return list({ref.partition_key: ref for ref in refs}.values())
