"""The inbox: every event is stored here before its platform is acknowledged."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import Field, TypeAdapter

from config.text import STORED
from engine.contracts.delivery import Attachment
from engine.contracts.events import Inbound
from engine.contracts.request import Click, FromAccount, Job, Request, conversation_of
from engine.contracts.status import Backlog
from engine.state.crypto.keyring import SYSTEM, Keyring
from engine.state.db.database import Database
from engine.state.db.documents import Documents, Kind
from engine.state.db.statements import Conflict, Prepared, Write, given, rare
from engine.state.db.tables import events
from engine.state.db.upgrades import format_2
from engine.state.repositories.callbacks import Arrived

_INBOUND: TypeAdapter[Inbound] = TypeAdapter(Annotated[Inbound, Field(discriminator="type")])
_KIND = Kind(
    events.name,
    partial(_INBOUND.dump_json, context=STORED),
    _INBOUND.validate_json,
    {2: format_2.upgrade_event},
    is_cached=True,
)
_MOST_GONE_ON_FROM = 10
_ASKED = ("answered", "answered_from_data", "outside_the_data", "not_understood", "not_understood_private")
# The outcome of a late message that started nothing.
OVERTAKEN = "overtaken"
# Written as its index has it.
_WAS_UNCLEAR = events.c.outcome.op("IN", is_comparison=True)(sa.literal_column("('not_understood', 'labelled')"))
_INSERT = Prepared(
    events.insert().inline().values(given("key", "lane", "owner", "sealed", "received_at", "part_of")), once=True
)
_GET = Prepared(sa.select(events).where(events.c.key == sa.bindparam("key")))
_HANDLE = Prepared(
    events.update()
    .where(events.c.key == sa.bindparam("event"), events.c.outcome.is_(None))
    .values(given("outcome", "run_id"))
)
_UNHANDLED = Prepared(
    sa.select(events.c.key, events.c.lane, events.c.received_at)
    .where(events.c.outcome.is_(None))
    .order_by(events.c.seq)
)
_PLACE = sa.func.coalesce(events.c.part_of, events.c.seq)
_OWN_PLACE, _OWN_SEQ = (
    sa.select(column).where(events.c.key == sa.bindparam("key")).correlate(None).scalar_subquery()
    for column in (_PLACE, events.c.seq)
)
_IS_BEFORE = sa.tuple_(_PLACE, events.c.seq) < sa.tuple_(_OWN_PLACE, _OWN_SEQ)
# The lane is compared as an expression, so that the few unhandled rows are searched and not the lane's whole history.
_UNHANDLED_BEFORE = Prepared(
    sa.select(events.c.key)
    .where(events.c.outcome.is_(None), _IS_BEFORE, events.c.lane.concat("") == sa.bindparam("lane"))
    .order_by(_PLACE, events.c.seq)
)
_UNHANDLED_PARTS = Prepared(
    sa.select(events.c.key)
    .where(events.c.outcome.is_(None), events.c.seq > _OWN_SEQ, events.c.part_of == _OWN_SEQ)
    .order_by(events.c.seq)
)
_EARLIER_IN_LANE = Prepared(
    sa.select(events)
    .where(events.c.lane == sa.bindparam("lane"), events.c.received_at > sa.bindparam("since"), _IS_BEFORE)
    .order_by(_PLACE.desc(), events.c.seq.desc())
)
_EARLIER_OF_OWNER = Prepared(
    sa.select(events)
    .where(events.c.owner == sa.bindparam("owner"), events.c.seq < sa.bindparam("seq"))
    .order_by(events.c.seq.desc())
    .limit(20)
)
_LAST_CLICKS = Prepared(
    sa.select(events)
    .where(events.c.owner == sa.bindparam("owner"), events.c.lane.is_(None))
    .order_by(events.c.seq.desc())
    .limit(200)
)


@dataclass(frozen=True)
class EventRef:
    key: str
    # Set for a message: one conversation's messages are taken in order.
    partition_key: str | None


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

    @property
    def written_at(self) -> datetime:
        return self.received_at - self.event.delay if isinstance(self.event, Request) else self.received_at


class Events:
    def __init__(self, database: Database, keyring: Keyring, documents: Documents) -> None:
        self._database, self._keyring, self._documents = database, keyring, documents

    async def insertion(
        self, event: Inbound, owner: str, now: datetime, part_of: int | None = None
    ) -> tuple[EventRef, Write]:
        key, lane = _key_of(event.id), None
        if isinstance(event, Request) or (isinstance(event, Click) and event.starts_a_request):
            sender = f"{event.channel} {event.account}" if owner == SYSTEM else owner
            lane = await self._keyring.blind_index(SYSTEM, f"from {sender}")
        row = {
            "key": key,
            "lane": lane,
            "owner": owner,
            "sealed": await self._sealed(event, owner, key),
            "received_at": now,
            "part_of": part_of,
        }
        return EventRef(key, lane), _INSERT.write(**row)

    async def add(
        self, event: Inbound, owner: str, now: datetime, enqueuing: Callable[[EventRef], list[Write]] = lambda _: []
    ) -> tuple[EventRef, bool]:
        """Also says whether it is new. `enqueuing` gives the writes that queue it, for the same transaction."""
        ref, insertion = await self.insertion(event, owner, now)
        try:
            await self._database.commit([insertion._replace(is_guard=True), *enqueuing(ref)])
        except Conflict:
            return ref, False
        return ref, True

    async def get(self, key: str) -> StoredEvent | None:
        rows = await self._database.fetch(_GET, key=key)
        return await self.opened(rows[0]) if rows else None

    async def find(self, event_id: str) -> StoredEvent | None:
        return await self.get(_key_of(event_id))

    async def rewrite(self, stored: StoredEvent, event: Inbound) -> None:
        sealed = await self._sealed(event, stored.owner, stored.key)
        await self._database.write(events.update().where(events.c.key == stored.key).values(sealed=sealed))

    async def unhandled(self, before: datetime | None = None) -> list[EventRef]:
        rows = await self._database.fetch(_UNHANDLED)
        return [EventRef(row.key, row.lane) for row in rows if before is None or row.received_at < before]

    async def backlog(self) -> Backlog:
        query = sa.select(sa.func.count(), sa.func.min(events.c.received_at)).where(events.c.outcome.is_(None))
        return Backlog(*(await self._database.read(query))[0])

    async def unhandled_before(self, ref: EventRef) -> list[str]:
        """The keys of those in the same lane."""
        rows = (
            await self._database.fetch(_UNHANDLED_BEFORE, lane=ref.partition_key, key=ref.key)
            if ref.partition_key
            else []
        )
        return [row.key for row in rows]

    async def unhandled_parts(self, key: str) -> list[str]:
        return [row.key for row in await self._database.fetch(_UNHANDLED_PARTS, key=key)]

    async def outcomes_before(self, stored: StoredEvent, since: datetime) -> list[str | None]:
        """Of whole messages."""
        return [row.outcome for row in await self._earlier_in_lane(stored, since) if row.part_of is None]

    async def loose_files(self, stored: StoredEvent, since: datetime) -> list[Attachment]:
        """What the sender attached since their last message that had to do with a run."""
        found: list[Attachment] = []
        for row in await self._earlier_in_lane(stored, since):
            if row.outcome == "applied":
                break
            if isinstance(earlier := await self._event_in(row), Request):
                found = earlier.attachments + found
        return found

    async def last_questions(self, stored: StoredEvent, since: datetime) -> list[str]:
        """What the sender has asked since their last message of another kind, the newest first."""
        found = []
        for row in await self._earlier_in_lane(stored, since):
            if row.outcome not in _ASKED or not isinstance(earlier := await self._event_in(row), Request):
                break
            found.append(earlier.text)
        return found

    async def last_messages(self, stored: StoredEvent, since: datetime) -> list[StoredEvent]:
        """The newest first."""
        rows = (await self._earlier_in_lane(stored, since))[:_MOST_GONE_ON_FROM]
        return [earlier for row in rows if (earlier := await self.opened(row))]

    async def open_prompt(self, stored: StoredEvent, since: datetime) -> Click | None:
        """The click that was answered with a question, if its sender has done nothing since but fail to answer it."""
        earlier = await self._database.fetch(_EARLIER_OF_OWNER, owner=stored.owner, seq=stored.seq)
        rows = [
            row
            for row in earlier
            if row.received_at > since and row.outcome not in (None, "prompted_again", "home", "reminded", OVERTAKEN)
        ]
        event = await self._event_in(rows[0]) if rows and rows[0].outcome == "prompted" else None
        return event if isinstance(event, Click) else None

    async def is_overtaken(self, stored: StoredEvent) -> bool:
        """Whether its sender did something after writing it, which arrived before it."""
        for row in await self._database.fetch(_EARLIER_OF_OWNER, owner=stored.owner, seq=stored.seq):
            other = await self.opened(row) if row.received_at > stored.written_at else None
            if other and isinstance(other.event, Request | Click | Job) and other.written_at > stored.written_at:
                return True
        return False

    async def has_clicked(self, owner: str, channel: str) -> bool:
        """Whether they have lately pressed a real button there. Only that brings a token for changing the card."""
        for row in await self._database.fetch(_LAST_CLICKS, owner=owner):
            event = await self._event_in(row)
            if isinstance(event, Click) and event.channel == channel and event.update_token:
                return True
        return False

    async def newest(self, limit: int) -> list[Arrived]:
        found = []
        for row in await self._database.read(sa.select(events).order_by(events.c.seq.desc()).limit(limit)):
            if isinstance(event := await self._event_in(row), FromAccount):
                sender, outcome = event.account if row.owner == SYSTEM else row.owner, row.outcome or "not handled yet"
                group = conversation_of(event.place) if isinstance(event, Request) and event.place else None
                found.append(Arrived(row.received_at, event.channel, event.type, outcome, 1, sender, row.run_id, group))
        return found

    async def unclear(self, outcome: Literal["not_understood", "labelled"], limit: int) -> list[StoredEvent]:
        """The newest first."""
        query = sa.select(events).where(_WAS_UNCLEAR, events.c.outcome == outcome)
        rows = await self._database.read(query.order_by(events.c.seq.desc()).limit(limit))
        return [stored for row in rows if (stored := await self.opened(row))]

    def labelling(self, key: str) -> Write:
        """A Conflict if it is not waiting for a label."""
        unlabelled = events.update().where(events.c.key == key, events.c.outcome == "not_understood")
        return rare(unlabelled.values(outcome="labelled"), is_guard=True)

    async def labelled_key(self, start: str) -> str | None:
        """An example's id is the first ten characters of its message's key."""
        is_it = (_WAS_UNCLEAR, events.c.outcome == "labelled", sa.func.substr(events.c.key, 1, 10) == start)
        return next((row.key for row in await self._database.read(sa.select(events.c.key).where(*is_it))), None)

    def unlabelling(self, key: str) -> sa.Update:
        return (
            events.update().where(events.c.key == key, events.c.outcome == "labelled").values(outcome="not_understood")
        )

    def handling(self, key: str, outcome: str, run_id: str | None) -> Write:
        """A Conflict if someone else has handled it."""
        return _HANDLE.guard(event=key, outcome=outcome, run_id=run_id)

    async def _earlier_in_lane(self, stored: StoredEvent, since: datetime) -> list[Any]:
        return await self._database.fetch(_EARLIER_IN_LANE, lane=stored.lane, since=since, key=stored.key)

    async def _sealed(self, event: Inbound, owner: str, key: str) -> bytes:
        return await self._documents.encrypt(_KIND, event, owner, key)

    async def _event_in(self, row: Any) -> Inbound | None:
        return await self._documents.decrypt(_KIND, row.sealed, row.owner, row.key)

    async def opened(self, row: Any) -> StoredEvent | None:
        if (event := await self._event_in(row)) is None:
            return None
        return StoredEvent(event, row.seq, row.key, row.lane, row.owner, row.received_at, row.outcome, row.run_id)


def _key_of(event_id: str) -> str:
    return hashlib.sha256(event_id.encode()).hexdigest()[:32]
