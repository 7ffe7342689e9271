"""The inbox: every event is stored here before its platform is acknowledged."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field, TypeAdapter

from engine.contracts.delivery import Attachment
from engine.contracts.events import Reminder, Undelivered
from engine.contracts.request import Arrival, Click, FromAccount, Request, conversation_of
from engine.state.callbacks import Arrived
from engine.state.database import Database
from engine.state.keyring import SYSTEM, Keyring
from engine.state.tables import events

Inbound = Arrival | Undelivered | Reminder
_INBOUND: TypeAdapter[Inbound] = TypeAdapter(Annotated[Inbound, Field(discriminator="type")])


@dataclass(frozen=True)
class EventRef:
    key: str
    # Set for a message: one conversation's messages are taken in order.
    lane: str | None


@dataclass(frozen=True)
class StoredEvent:
    event: Inbound
    seq: int
    key: str
    lane: str | None
    owner: str
    received_at: datetime
    outcome: str | None
    run_id: str | None


class Events:
    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database, self._keyring = database, keyring

    async def insertion(self, event: Inbound, owner: str, now: datetime) -> tuple[EventRef, sa.Insert]:
        key, lane = _key_of(event.id), None
        if isinstance(event, Request):
            sender = f"{event.channel} {event.account}" if owner == SYSTEM else owner
            lane = (await self._keyring.cipher(SYSTEM)).blind(f"from {sender}")
        row = {
            "key": key,
            "lane": lane,
            "owner": owner,
            "sealed": await self._sealed(event, owner, key),
            "received_at": now,
        }
        return EventRef(key, lane), self._database.insert_once(events).values(row)

    async def add(self, event: Inbound, owner: str, now: datetime) -> tuple[EventRef, bool]:
        """Also says whether it is new."""
        ref, statement = await self.insertion(event, owner, now)
        return ref, bool(await self._database.write(statement))

    async def get(self, key: str) -> StoredEvent:
        (row,) = await self._database.read(sa.select(events).where(events.c.key == key))
        return await self._opened(row)

    async def find(self, event_id: str) -> StoredEvent | None:
        rows = await self._database.read(sa.select(events).where(events.c.key == _key_of(event_id)))
        return await self._opened(rows[0]) if rows else None

    async def rewrite(self, stored: StoredEvent, event: Inbound) -> None:
        sealed = await self._sealed(event, stored.owner, stored.key)
        await self._database.write(events.update().where(events.c.key == stored.key).values(sealed=sealed))

    async def unhandled(self, *conditions: sa.ColumnElement[bool]) -> list[EventRef]:
        query = sa.select(events.c.key, events.c.lane).where(events.c.outcome.is_(None), *conditions)
        return [EventRef(*row) for row in await self._database.read(query.order_by(events.c.seq))]

    async def unhandled_before(self, ref: EventRef) -> list[EventRef]:
        """Those of the same lane."""
        own = sa.select(events.c.seq).where(events.c.key == ref.key).scalar_subquery()
        return await self.unhandled(events.c.lane == ref.lane, events.c.seq < own) if ref.lane else []

    async def outcomes_before(self, stored: StoredEvent, since: datetime) -> list[str | None]:
        query = sa.select(events.c.outcome).where(*_earlier_in_lane(stored, since))
        return [row.outcome for row in await self._database.read(query)]

    async def loose_files(self, stored: StoredEvent, since: datetime) -> list[Attachment]:
        """What the sender attached since their last message that had to do with a run."""
        query = sa.select(events).where(*_earlier_in_lane(stored, since)).order_by(events.c.seq.desc())
        found: list[Attachment] = []
        for row in await self._database.read(query):
            if row.outcome == "applied":
                break
            if isinstance(earlier := (await self._opened(row)).event, Request):
                found = earlier.attachments + found
        return found

    async def open_prompt(self, stored: StoredEvent, since: datetime) -> Click | None:
        """The click that was answered with a question, if its sender has done nothing since but fail to answer it."""
        earlier = (events.c.owner == stored.owner, events.c.seq < stored.seq, events.c.received_at > since)
        theirs = events.c.outcome.not_in(["prompted_again", "home", "reminded"])
        rows = await self._database.read(
            sa.select(events).where(*earlier, theirs).order_by(events.c.seq.desc()).limit(1)
        )
        event = (await self._opened(rows[0])).event if rows and rows[0].outcome == "prompted" else None
        return event if isinstance(event, Click) else None

    async def newest(self, limit: int) -> list[Arrived]:
        found = []
        for row in await self._database.read(sa.select(events).order_by(events.c.seq.desc()).limit(limit)):
            if isinstance(event := (await self._opened(row)).event, FromAccount):
                sender, outcome = event.account if row.owner == SYSTEM else row.owner, row.outcome or "not handled yet"
                group = conversation_of(event.place) if isinstance(event, Request) and event.place else None
                found.append(Arrived(row.received_at, event.channel, event.type, outcome, 1, sender, row.run_id, group))
        return found

    def handling(self, key: str, outcome: str, run_id: str | None) -> sa.Update:
        """Changes no row if someone else has handled it."""
        unhandled = events.update().where(events.c.key == key, events.c.outcome.is_(None))
        return unhandled.values(outcome=outcome, run_id=run_id)

    async def _sealed(self, event: Inbound, owner: str, key: str) -> bytes:
        return (await self._keyring.cipher(owner)).seal(event.model_dump_json().encode(), key)

    async def _opened(self, row: sa.Row[*tuple[Any, ...]]) -> StoredEvent:
        event = _INBOUND.validate_json((await self._keyring.cipher(row.owner)).open(row.sealed, row.key))
        return StoredEvent(event, row.seq, row.key, row.lane, row.owner, row.received_at, row.outcome, row.run_id)


def _key_of(event_id: str) -> str:
    return hashlib.sha256(event_id.encode()).hexdigest()[:32]


def _earlier_in_lane(stored: StoredEvent, since: datetime) -> list[sa.ColumnElement[bool]]:
    return [events.c.lane == stored.lane, events.c.received_at > since, events.c.seq < stored.seq]
