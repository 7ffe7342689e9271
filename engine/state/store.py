"""The stored state as a whole, and the one transaction in which a run changes."""

import contextlib
import secrets
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from config.artifacts import ArtifactSettings
from config.databases import async_url
from config.master_key import KEY_BYTES, read_keys, write_new_key
from config.problems import WorkspaceError
from config.settings import Settings
from config.workspace import STATE_FOLDER, is_being_served
from engine.contracts.events import Record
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
from engine.state.repositories.alerts import Alerts
from engine.state.repositories.call_log import CallLog
from engine.state.repositories.callbacks import Callbacks
from engine.state.repositories.changes import Changes
from engine.state.repositories.deliveries import Deliveries, DeliveryRef
from engine.state.repositories.editions import Editions, Subscriptions
from engine.state.repositories.events import EventRef, Events
from engine.state.repositories.examples import Examples
from engine.state.repositories.learning import Advices, Inquiries
from engine.state.repositories.leases import Leases
from engine.state.repositories.lessons import Lessons
from engine.state.repositories.people import KnownPeople
from engine.state.repositories.profiles import Profiles
from engine.state.repositories.referrals import Referrals
from engine.state.repositories.reservations import Reservations
from engine.state.repositories.run_stats import RunStatsTable
from engine.state.repositories.runs import Runs, StoredRun
from engine.state.repositories.schedules import Schedules
from engine.state.repositories.sessions import Sessions
from engine.state.repositories.snapshots import Snapshots
from engine.state.repositories.status import Episodes, Workers
from engine.state.repositories.summaries import Summaries
from engine.state.repositories.switches import Switches
from engine.state.repositories.waits import Delegations, Waits


class Effect(ABC):
    """Something that is stored along with a run. `engine.run.effects` has them all."""

    @abstractmethod
    async def add_to(self, transaction: "Transaction") -> None: ...


@dataclass
class Change:
    """All that one commit stores."""

    # Whose key encrypts it.
    owner: str
    run_id: str | None = None
    # Left out when the run itself did not change.
    run: StoredRun | None = None
    records: list[Record] = field(default_factory=list)
    effects: Sequence[Effect] = ()
    # The version of the rules, for a run that has pinned none yet.
    rules: str | None = None
    # The stored event that this change handles, and how.
    event_key: str | None = None
    outcome: str = "applied"


class Transaction:
    """A change as statements, and the work that it leaves to be done."""

    def __init__(self, store: "Store", change: Change, now: datetime) -> None:
        self.store, self.owner, self.run_id, self.now = store, change.owner, change.run_id, now
        self._saved = change.run
        self.writes: list[Write] = []
        self.events: list[EventRef] = []
        # The last to each recipient. Sending it sends those before it.
        self.deliveries: dict[str, DeliveryRef] = {}
        self.wakes: list[str] = []

    @property
    def run(self) -> str:
        """For an effect that only a run can have."""
        assert self.run_id
        return self.run_id

    def execute(self, statement: sa.ClauseElement) -> None:
        self.writes.append(rare(statement))

    def require(self, statement: sa.ClauseElement) -> None:
        """The whole transaction is a Conflict unless this changes a row."""
        self.writes.append(rare(statement, is_guard=True))

    async def commit(self) -> None:
        """Writes all of it or, raising Conflict, none of it. Memory and Redis follow."""
        if self.writes:
            await self.store.database.commit(self.writes)
        if self._saved:
            run, version = self._saved.run, self._saved.version
            self.store.runs.remember(StoredRun(run, version + 1))
            if run.principal.kind == "person" and (run.concluded or not version):
                await self.store.profiles.note(run)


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
        self.summaries = Summaries(database, documents)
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
        self.referrals = Referrals(database, documents)
        self.alerts = Alerts(database, documents)
        self.changes = Changes(database, documents)
        self.advice = Advices(database)
        self.issues = Editions(database, documents)
        self.subscriptions = Subscriptions(database, documents)
        self.schedules = Schedules(database)
        self.callbacks = Callbacks(database)
        self.switches = Switches(database, documents)
        self.leases = Leases(database)
        self.workers = Workers(database, documents)
        self.episodes = Episodes(database, documents)
        self.run_stats = RunStatsTable(database, documents)
        self.people = KnownPeople(database, documents)
        self.sessions = Sessions(database, keyring)

    @classmethod
    async def open(cls, root: Path, settings: Settings) -> Self:
        has_key = bool(read_keys(root, settings) or settings.vault.url)
        database = Database(async_url(settings.database_url, root))
        await database.migrate(lambda: is_being_served(root))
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

    async def prepare(self, change: Change, now: datetime) -> Transaction:
        transaction = Transaction(self, change, now)
        if change.event_key:
            transaction.writes.append(self.events.handling(change.event_key, change.outcome, change.run_id))
        if change.run:
            transaction.writes.append(await self.runs.saving(change.run))
            transaction.writes += await self.audit.insertions(
                change.run.run, change.records or [CHANGED], change.rules, now
            )
        elif change.records and not change.run_id:
            transaction.writes += await self.audit.insertions(None, change.records, change.rules, now)
        for effect in change.effects:
            await effect.add_to(transaction)
        return transaction

    async def commit(self, change: Change, now: datetime) -> Transaction:
        """For a change that queues no work with it."""
        transaction = await self.prepare(change, now)
        await transaction.commit()
        return transaction

    async def administer(
        self, by: str, kind: str, now: datetime, *statements: sa.ClauseElement | Write, **detail: object
    ) -> None:
        """Something done to Errand itself, in one transaction with its audit record."""
        records = await self.audit.insertions(None, [Record(kind=kind, operator=by, detail=detail)], None, now)
        await self.database.commit(
            [*(given if isinstance(given, Write) else rare(given) for given in statements), *records]
        )
        await self.switches.refresh()


def _shared_tier(redis_url: str, keyring: Keyring) -> LocalTier:
    if not redis_url:
        return LocalTier()
    from engine.state.redis_tier import RedisTier

    return RedisTier(redis_url, keyring)
