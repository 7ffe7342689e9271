"""The stored state as a whole, and the one transaction in which a run changes."""

import contextlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

import sqlalchemy as sa

from config.artifacts import ArtifactSettings
from config.databases import async_url
from config.master_key import KEY_BYTES, read_keys, write_new_key
from config.problems import WorkspaceError
from config.settings import Settings
from config.workspace import STATE_FOLDER
from engine.contracts.delivery import Delivery
from engine.contracts.diagnosis import Advice
from engine.contracts.events import CountAdvice, Record, Reminder
from engine.contracts.inquiry import Inquiry
from engine.contracts.run_stats import RunStats
from engine.contracts.selection import Lesson
from engine.local_tier import LocalTier
from engine.state.artifacts import open_artifacts
from engine.state.audit.chain import AuditChain
from engine.state.audit.log import CHANGED, AuditLog
from engine.state.crypto.keyring import SYSTEM, Keyring, Master
from engine.state.crypto.masters import LocalMaster, master_for
from engine.state.db import tables
from engine.state.db.database import Database
from engine.state.db.documents import Documents
from engine.state.db.statements import Write, rare
from engine.state.repositories.agents import Agents, Answers
from engine.state.repositories.call_log import CallLog
from engine.state.repositories.callbacks import Callbacks
from engine.state.repositories.deliveries import Deliveries, DeliveryRef, last_in_lanes
from engine.state.repositories.editions import Editions, Subscriptions
from engine.state.repositories.events import EventRef, Events, Inbound
from engine.state.repositories.examples import Example, Examples
from engine.state.repositories.learning import Advices, Inquiries
from engine.state.repositories.lessons import Lessons
from engine.state.repositories.people import KnownPeople
from engine.state.repositories.profiles import Profiles
from engine.state.repositories.reservations import Reservations
from engine.state.repositories.run_stats import RunStatsTable
from engine.state.repositories.runs import Runs, StoredRun
from engine.state.repositories.schedules import Schedules
from engine.state.repositories.sessions import Sessions
from engine.state.repositories.snapshots import Snapshots
from engine.state.repositories.switches import Switches
from engine.state.repositories.waits import Delegations, Waits, WaitsFor
from engine.state.repositories.workers import Workers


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
    tally: RunStats | None = None
    # The places, among the run's questions, of those that this change closes.
    closed_cards: list[int] = field(default_factory=list)
    example: Example | None = None
    lessons: list[Lesson] = field(default_factory=list)
    inquiries: list[Inquiry] = field(default_factory=list)
    answer: Answer | None = None
    advice: list[Advice] = field(default_factory=list)
    advice_uses: list[CountAdvice] = field(default_factory=list)
    # The reservations that the run takes, and those that it gives up.
    claims: list[str] = field(default_factory=list)
    releases: list[str] = field(default_factory=list)
    locks: set[str] = field(default_factory=set)
    unlocks: set[str] = field(default_factory=set)
    # What it waited for and what it waits for now, if they differ.
    waits: tuple[WaitsFor, WaitsFor] | None = None
    # The version of the rules, for a run that has pinned none yet.
    rules: str | None = None
    follow_ups: list[Inbound] = field(default_factory=list)
    ends_delegations_of: str | None = None
    # Runs to wake once it is saved.
    wakes: list[str] = field(default_factory=list)
    # The stored event that this change handles, and how.
    event_key: str | None = None
    outcome: str = "applied"


class Stored(NamedTuple):
    """What a commit leaves to be done."""

    events: list[EventRef]
    deliveries: list[DeliveryRef]


class Store:
    def __init__(
        self, database: Database, master: Master, files: Path, bucket: ArtifactSettings, redis_url: str = ""
    ) -> None:
        self.database = database
        self.keyring = keyring = Keyring(database, master)
        self.documents = documents = Documents(keyring)
        self.shared = _shared_tier(redis_url, keyring)
        self.artifacts = open_artifacts(bucket, files, keyring)
        self.events = Events(database, keyring, documents)
        self.runs = Runs(database, keyring, documents)
        self.profiles = Profiles(self.shared, self.runs)
        self.deliveries = Deliveries(database, keyring, documents)
        self.audit = AuditLog(database, keyring)
        self.chain = AuditChain(database, keyring, self.artifacts)
        self.snapshots = Snapshots(database, documents)
        self.examples = Examples(database, documents)
        self.calls = CallLog(database)
        self.agents = Agents(database, documents)
        self.answers = Answers(database, keyring, documents)
        self.reservations = Reservations(database, keyring)
        self.waits = Waits(database, keyring)
        self.delegations = Delegations(database)
        self.lessons = Lessons(database, documents)
        self.inquiries = Inquiries(database, documents)
        self.advice = Advices(database)
        self.issues = Editions(database, documents)
        self.subscriptions = Subscriptions(database, documents)
        self.schedules = Schedules(database)
        self.callbacks = Callbacks(database)
        self.switches = Switches(database, documents)
        self.workers = Workers(database)
        self.run_stats = RunStatsTable(database, documents)
        self.people = KnownPeople(database, documents)
        self.sessions = Sessions(database, keyring)

    @classmethod
    async def open(cls, root: Path, settings: Settings) -> Self:
        has_key = bool(read_keys(root, settings) or settings.vault.url)
        database = Database(async_url(settings.database_url, root))
        await database.migrate()
        redis_url = settings.redis_url.get_secret_value() if settings.redis_url else ""
        store = cls(database, master_for(root, settings), root / STATE_FOLDER / "files", settings.artifacts, redis_url)
        try:
            # A workspace fresh from git has no key yet. A new one is right only while nothing is sealed.
            if not (has_key or await database.read(sa.select(tables.keys.c.owner).limit(1))):
                with contextlib.suppress(FileExistsError):
                    write_new_key(root)
            await store.keyring.first(SYSTEM)
            await store.switches.refresh()
        except WorkspaceError:
            await store.close()
            raise
        return store

    @classmethod
    async def scratch(cls, folder: Path) -> Self:
        """State that is thrown away afterwards."""
        database = Database(sa.URL.create("sqlite+aiosqlite", database=str(folder / "state.db")), durable=False)
        await database.create_scratch_tables()
        key = secrets.token_bytes(KEY_BYTES)
        return cls(database, LocalMaster(lambda: [key]), folder / "files", ArtifactSettings())

    async def close(self) -> None:
        await self.shared.close()
        await self.database.close()

    async def commit(
        self, change: Change, now: datetime, enqueuing: Callable[[Stored], list[Write]] = lambda _: []
    ) -> Stored:
        """Write all of the change or, raising Conflict, none of it. The other two tiers follow.

        `enqueuing` gives the writes that queue the work which the change leaves.
        """
        run_id, run = change.run_id or "", change.run.run if change.run else None
        writes = [self.events.handling(change.event_key, change.outcome, change.run_id)] if change.event_key else []
        writes += [await self.runs.saving(change.run)] if change.run else []
        writes += [await self.waits.locking(name, run_id) for name in sorted(change.locks)]
        writes += [await self.waits.unlocking(name, run_id) for name in change.unlocks]
        writes += await self.waits.changing(run_id, *change.waits) if change.waits else []
        writes += [self.run_stats.saving(change.tally)] if change.tally else []
        records = (change.records or [CHANGED]) if run else [] if run_id else change.records
        writes += await self.audit.insertions(run, records, change.rules, now) if records else []
        deliveries = [
            await self.deliveries.insertion(one, change.run_id, change.owner, now) for one in change.deliveries
        ]
        # A reminder is nobody's own doing, and must not be sealed under the key of whichever request set it off.
        follow_ups = [
            await self.events.insertion(one, SYSTEM if isinstance(one, Reminder) else change.owner, now)
            for one in change.follow_ups
        ]
        writes += [write for _, write in (*deliveries, *follow_ups)] + await self._rare_writes(change, now)
        stored = Stored([ref for ref, _ in follow_ups], last_in_lanes(ref for ref, _ in deliveries))
        writes += enqueuing(stored)
        if writes:
            await self.database.commit(writes)
        if change.run and run:
            self.runs.remember(StoredRun(run, change.run.version + 1))
            if run.principal.kind == "person" and (run.concluded or not change.run.version):
                await self.profiles.note(run)
        return stored

    async def administer(
        self, by: str, kind: str, now: datetime, *statements: sa.ClauseElement | Write, **detail: object
    ) -> None:
        """Something done to Errand itself, in one transaction with its audit record."""
        records = await self.audit.insertions(None, [Record(kind=kind, operator=by, detail=detail)], None, now)
        await self.database.commit([*(one if isinstance(one, Write) else rare(one) for one in statements), *records])
        await self.switches.refresh()

    async def _rare_writes(self, change: Change, now: datetime) -> list[Write]:
        run_id = change.run_id or ""
        guards: list[sa.ClauseElement] = [await self.reservations.reserving(one, run_id, now) for one in change.claims]
        guards += [self.inquiries.answering(*change.answer)] if change.answer else []
        others: list[sa.ClauseElement] = [await self.reservations.releasing(held, run_id) for held in change.releases]
        others += [self.delegations.ending(change.ends_delegations_of)] if change.ends_delegations_of else []
        others += [await self.lessons.insertion(one, change.owner, now) for one in change.lessons]
        others += [await self.examples.insertion(change.example)] if change.example else []
        others += [await self.inquiries.insertion(one) for one in change.inquiries]
        moves = [record for record in change.records if record.kind == "moved"]
        others += [self.switches.accepting(move.detail["correction"], move.operator) for move in moves]
        others += [self.advice.insertion(one) for one in change.advice]
        others += [self.advice.counting(one.number, one.what) for one in change.advice_uses]
        return [rare(one, is_guard=True) for one in guards] + [rare(one) for one in others]


def _shared_tier(redis_url: str, keyring: Keyring) -> LocalTier:
    if not redis_url:
        return LocalTier()
    from engine.state.redis_tier import RedisTier

    return RedisTier(redis_url, keyring)
