"""The stored state as a whole, and the one transaction in which a run changes."""

import secrets
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from config.artifacts import ArtifactSettings
from config.databases import async_url
from config.master_key import KEY_BYTES, KEY_FILE, read_key, write_new_key
from config.settings import Settings
from config.workspace import STATE_FOLDER
from engine.contracts.delivery import Delivery
from engine.contracts.diagnosis import Advice
from engine.contracts.events import CountAdvice, Record, Reminder
from engine.contracts.inquiry import Inquiry
from engine.contracts.selection import Lesson
from engine.state import tables
from engine.state.agents import Agents, Answers
from engine.state.artifacts import open_artifacts
from engine.state.audit import AuditLog
from engine.state.call_log import CallLog
from engine.state.callbacks import Callbacks
from engine.state.database import Database, StateUnavailable
from engine.state.deliveries import Deliveries
from engine.state.events import EventRef, Events, Inbound
from engine.state.examples import Example, Examples
from engine.state.invoices import Invoices
from engine.state.issues import Issues, Subscriptions
from engine.state.keyring import SYSTEM, Keyring
from engine.state.learning import Advices, Inquiries
from engine.state.lessons import Lessons
from engine.state.runs import Runs, StoredRun
from engine.state.schedules import Schedules
from engine.state.snapshots import Snapshots
from engine.state.waits import Delegations, Waits


class Conflict(Exception):
    """The run or the event changed since it was read. Nothing was written: read again, and apply again."""


class Answer(NamedTuple):
    inquiry_id: str
    answer: str
    person_id: str
    at: datetime


@dataclass
class Change:
    # Whose key seals the deliveries.
    owner: str
    run_id: str | None = None
    # Left out when the run itself did not change.
    run: StoredRun | None = None
    records: list[Record] = field(default_factory=list)
    deliveries: list[Delivery] = field(default_factory=list)
    example: Example | None = None
    lessons: list[Lesson] = field(default_factory=list)
    inquiries: list[Inquiry] = field(default_factory=list)
    answer: Answer | None = None
    advice: list[Advice] = field(default_factory=list)
    advice_uses: list[CountAdvice] = field(default_factory=list)
    # The invoices that the run takes, and whether it gives up those that it held.
    claims: list[str] = field(default_factory=list)
    releases: bool = False
    locks: set[str] = field(default_factory=set)
    unlocks: set[str] = field(default_factory=set)
    # The people and the locks, if they are not what they were.
    waits_for: tuple[set[str], set[str]] | None = None
    follow_ups: list[Inbound] = field(default_factory=list)
    ends_delegations_of: str | None = None
    # Runs to wake once it is saved.
    wakes: list[str] = field(default_factory=list)
    # The stored event that this change handles, and how.
    event_key: str | None = None
    outcome: str = "applied"


class Store:
    def __init__(self, database: Database, master_key: bytes, files: Path, bucket: ArtifactSettings) -> None:
        self.database = database
        self._keyring = keyring = Keyring(database, master_key)
        self.events = Events(database, keyring)
        self.runs = Runs(database, keyring)
        self.deliveries = Deliveries(database, keyring)
        self.audit = AuditLog(database, keyring)
        self.snapshots = Snapshots(database, keyring)
        self.examples = Examples(database, keyring)
        self.calls = CallLog(database)
        self.agents = Agents(database, keyring)
        self.answers = Answers(database, keyring)
        self.invoices = Invoices(database, keyring)
        self.waits = Waits(database, keyring)
        self.delegations = Delegations(database)
        self.lessons = Lessons(database, keyring)
        self.inquiries = Inquiries(database, keyring)
        self.advice = Advices(database)
        self.issues = Issues(database, keyring)
        self.subscriptions = Subscriptions(database)
        self.schedules = Schedules(database)
        self.callbacks = Callbacks(database)
        self.artifacts = open_artifacts(bucket, files, keyring)

    @classmethod
    async def open(cls, root: Path, settings: Settings) -> Self:
        key = read_key(root, settings)
        database = Database(async_url(settings.database_url, root))
        await database.migrate()
        try:
            # A workspace fresh from git has no key yet. A new one is right only while nothing is sealed.
            if key is None and not await database.read(sa.select(tables.keys.c.owner).limit(1)):
                write_new_key(root)
                key = read_key(root, settings)
            if key is None:
                raise StateUnavailable(
                    f"{KEY_FILE} is missing.", "Restore it from your backup, or set ERRAND_MASTER_KEY."
                )
            store = cls(database, key, root / STATE_FOLDER / "files", settings.artifacts)
            await store._keyring.cipher(SYSTEM)
        except StateUnavailable:
            await database.close()
            raise
        return store

    @classmethod
    async def scratch(cls, folder: Path) -> Self:
        """State that is thrown away afterwards."""
        database = Database(sa.URL.create("sqlite+aiosqlite", database=str(folder / "state.db")), durable=False)
        await database.migrate()
        return cls(database, secrets.token_bytes(KEY_BYTES), folder / "files", ArtifactSettings())

    async def close(self) -> None:
        await self.database.close()

    async def commit(self, change: Change, now: datetime) -> list[EventRef]:
        """Write all of the change or, raising Conflict, none of it. Gives its follow-ups."""
        guarded: list[sa.Executable] = []
        if change.event_key:
            guarded.append(self.events.handling(change.event_key, change.outcome, change.run_id))
        guarded += [await self.invoices.claiming(one, change.run_id or "") for one in change.claims]
        others: list[sa.Executable] = [self.invoices.releasing(change.run_id or "")] if change.releases else []
        others += [await self.deliveries.insertion(one, change.run_id, change.owner, now) for one in change.deliveries]
        run_id = change.run_id or ""
        guarded += [await self.waits.locking(name, run_id) for name in sorted(change.locks)]
        others += [await self.waits.unlocking(name, run_id) for name in change.unlocks]
        others += await self.waits.replacing(run_id, *change.waits_for) if change.waits_for else []
        others += [self.delegations.ending(change.ends_delegations_of)] if change.ends_delegations_of else []
        # A reminder is nobody's own doing, and must not be sealed under the key of whichever request set it off.
        follow_ups = [
            await self.events.insertion(one, SYSTEM if isinstance(one, Reminder) else change.owner, now)
            for one in change.follow_ups
        ]
        others += [statement for _, statement in follow_ups]
        others += [await self.lessons.insertion(one, change.owner, now) for one in change.lessons]
        others += [await self.examples.insertion(change.example)] if change.example else []
        guarded += [self.inquiries.answering(*change.answer)] if change.answer else []
        others += [await self.inquiries.insertion(one) for one in change.inquiries]
        others += [self.advice.insertion(one) for one in change.advice]
        others += [self.advice.counting(one.number, one.what) for one in change.advice_uses]
        if change.run:
            guarded.append(await self.runs.saving(change.run))
            others += [await self.audit.insertion(change.run.run, change.records)] if change.records else []

        async def work(connection: AsyncConnection) -> None:
            for statement in guarded:
                if not (await connection.execute(statement)).rowcount:
                    raise Conflict
            for statement in others:
                await connection.execute(statement)

        if guarded or others:
            await self.database.transact(work)
        return [ref for ref, _ in follow_ups]
