"""Putting an engine together from its parts."""

import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from adapters.sign_in import IdentityProvider
from bot.cli.stores import store_of
from bot.company import Company
from bot.console.links import SignIn
from config import knowledge
from config.databases import is_sqlite
from config.operations import WorkerSettings
from engine.answers.base import Context, Source
from engine.answers.directory import People
from engine.answers.documents.library import Library
from engine.answers.documents.reranker import open_reranker
from engine.answers.documents.source import Documents
from engine.answers.documents.synonyms import Synonyms
from engine.answers.requests.source import OwnRequests
from engine.answers.rules.source import Rules
from engine.answers.tools.source import ToolQuestions
from engine.contracts.answer import SourceName
from engine.contracts.ports import Artifacts, Channel, Clock, Commands, Tool
from engine.contracts.request import TICKETS_CHANNEL, Arrival
from engine.conversation.entries import Entries
from engine.conversation.forms import CardForms
from engine.conversation.messages import Messages
from engine.conversation.open_cards import CardHandler
from engine.conversation.questions import Questions
from engine.conversation.router import InboundRouter
from engine.conversation.teaching import Teaching
from engine.executor.bus import Bus
from engine.executor.health import RecentCalls
from engine.executor.references import References
from engine.orchestrator.llm.assistance import Assistant
from engine.orchestrator.llm.language_model import LanguageModel
from engine.orchestrator.planning.versions import Version, Versions
from engine.runtime.clocks import VirtualClock
from engine.runtime.delegating import Delegate
from engine.runtime.engine import Engine
from engine.runtime.leases import SoleWorker, Worker
from engine.runtime.outbox.sender import DAY_SECONDS, OutboxSender
from engine.runtime.pinned import PinnedPlanners
from engine.runtime.queues.local import LocalQueue
from engine.runtime.queues.virtual import VirtualQueue
from engine.runtime.queues.work import WorkQueue
from engine.runtime.resolver import QueryResolver
from engine.runtime.services import Services
from engine.state.db.database import Database
from engine.state.store import Store
from jobs.alerts.clicks import AlertClicks
from jobs.reports.activity import Activity
from jobs.reports.commands import ReportCommands
from jobs.reports.data.cache import Datasets
from jobs.reports.pipeline import BuildReport, NotifyGroup
from jobs.reports.planning import plan_workflow
from jobs.reports.questions.source import DataQuestions
from jobs.reports.subscriptions import Subscribe
from jobs.reports.why_clicks import WhyClicks

# How long a command, unlike the server, keeps trying a platform.
_COMMAND_PATIENCE_SECONDS = 70


@dataclass
class Running:
    """An engine, and the version of the workspace that it runs."""

    company: Company
    store: Store
    queue: WorkQueue
    clock: Clock
    channels: Sequence[Channel]
    is_dry_run: bool
    new_bus: Callable[..., Bus] = Bus
    # Where reports' issues are kept, if not in `store`.
    archive: Store | None = None
    worker: Worker = field(default_factory=SoleWorker)
    # Where the server listens, once it does.
    address: str | None = None
    identity_providers: Sequence[IdentityProvider] = ()
    # The built-in tools that only a server has.
    server_tools: Sequence[Callable[["Running"], Tool]] = ()
    # Takes in any edit to the workspace's files now, and gives the errors that keep it from being used.
    catch_up: Callable[[], Awaitable[list[str]]] | None = None

    def __post_init__(self) -> None:
        health = RecentCalls(self.clock)
        self._bus = self.new_bus(health, self.store.artifacts, self.store.calls, is_dry_run=self.is_dry_run)
        self.model = LanguageModel(self.company.workspace.settings.llm, self.clock, self.store.shared)
        self.company.connections.http.tokens.shared = self.store.shared
        workspace = self.company.workspace
        reranker = open_reranker(workspace.settings.routing, workspace.root)
        self._library = Library(
            workspace.root / knowledge.FOLDER, workspace.state_folder, self.company.embedder, reranker
        )
        self.engine = Engine(self._services())

    async def use(self, company: Company) -> None:
        await _take_in(company, self.store, self.clock)
        self.company = company
        self.engine.rewire(self._services())

    def _services(self) -> Services:
        company, store, workspace = self.company, self.store, self.company.workspace
        patience = _COMMAND_PATIENCE_SECONDS if self.is_dry_run else DAY_SECONDS
        outbox = OutboxSender(workspace, store, self.queue, self.clock, self.channels, self.worker, patience)
        archive = self.archive or store
        built_in: list[Tool] = [
            BuildReport(store.snapshots.get, References(store.artifacts), archive, self.clock, self.model.reword),
            NotifyGroup(outbox, archive, self.clock),
            # Scratch state has no runs to report on.
            Activity(partial(store_of, workspace.root) if self.is_dry_run else lambda: nullcontext(store)),
            Subscribe(workspace, store, self.clock),
            Delegate(workspace, store, self.queue),
            *(tool(self) for tool in self.server_tools),
        ]
        company.roster.grant(workspace.settings.agents)
        self.tools = company.tools(self._bus, store, built_in)
        self.versions = Versions(Version(company.planner))
        resolver = QueryResolver(
            workspace, store, self.versions, self.tools, has_tickets=TICKETS_CHANNEL in outbox.channels
        )
        assistant = Assistant(self.model, company.planner, workspace.settings.llm.enabled)
        context = Context(
            workspace, store, company.planner, lambda: company.dialogue.router, self.tools.look_up, self.model
        )
        self.documents = Documents(context, self._library, Synonyms(company.rulebook.synonyms), self.is_dry_run)
        sources: dict[SourceName, Source] = {
            "requests": OwnRequests(context),
            "rules": Rules(context),
            "directory": People(context),
            "tool": ToolQuestions(context),
            "documents": self.documents,
        }
        data = DataQuestions(context, Datasets(workspace, self.tools.call))
        questions = Questions(store, sources, workspace.directory, data)
        messages = Messages(
            workspace, store, company.dialogue, store.artifacts, assistant, questions, self.versions, self.is_dry_run
        )
        # On a clock that stands still, every message would come in the same minute.
        per_minute = None if self.is_dry_run else workspace.settings.messages_per_minute
        teaching = Teaching(workspace, store, self.model, self.is_dry_run)
        commands: list[Commands] = [SignIn(workspace, store, lambda: self.address), ReportCommands(workspace, store)]
        pinned = PinnedPlanners(workspace, store, self.tools, company.planner, partial(plan_workflow, workspace))
        entries = Entries(self.versions, pinned.of, self.tools.look_up, store)
        forms = CardForms(workspace, store, entries, outbox.channels, self.clock)
        cards: list[CardHandler] = [WhyClicks(workspace, archive, data), AlertClicks(workspace, store, outbox.channels)]
        inbound = InboundRouter(
            workspace, store, messages, teaching, entries, outbox.channels, per_minute, commands, cards
        )
        return Services(workspace, store, self.clock, self.queue, outbox, resolver, inbound, self.worker, forms)


async def _take_in(company: Company, store: Store, clock: Clock) -> None:
    await store.snapshots.add(company.workspace.definitions, clock.now())
    company.dialogue.teach(await store.examples.by_workflow())


def queue_for(database: Database, clock: Clock, workers: WorkerSettings) -> WorkQueue:
    local = LocalQueue(clock, workers.drain_for)
    if is_sqlite(database.url):
        return local
    from engine.runtime.queues.postgres import PostgresQueue

    return PostgresQueue(database, local, workers.dead_after)


@asynccontextmanager
async def running_engine(
    company: Company,
    store: Store,
    queue: WorkQueue,
    clock: Clock,
    channels: Sequence[Channel],
    *,
    is_dry_run: bool = False,
    new_bus: Callable[..., Bus] = Bus,
    archive: Store | None = None,
    worker: Worker | None = None,
    server_tools: Sequence[Callable[[Running], Tool]] = (),
    before_work: Callable[[Running], Awaitable[None]] | None = None,
) -> AsyncIterator[Running]:
    await _take_in(company, store, clock)
    await company.roster.open(store.agents, clock, store.shared)
    worker = worker or SoleWorker()
    running = Running(
        company, store, queue, clock, channels, is_dry_run, new_bus, archive, worker, server_tools=server_tools
    )
    try:
        if before_work:
            await before_work(running)
        await running.engine.start()
        yield running
    finally:
        await running.engine.stop()
        await running.model.close()
        await company.connections.close()


@dataclass(frozen=True)
class DryRun:
    """The real engine on scratch state and a virtual clock."""

    running: Running
    store: Store
    queue: VirtualQueue
    clock: VirtualClock

    async def submit(self, event: Arrival) -> None:
        """Returns when nothing more can happen without time passing."""
        await self.running.engine.accept(event)
        await self.settle()

    async def settle(self) -> None:
        await self.running.engine.accepted()
        await self.queue.run_until(self.clock.now())


@asynccontextmanager
async def start_dry_run(
    company: Company,
    now: datetime,
    channels: Callable[[Artifacts], Sequence[Channel]],
    new_bus: Callable[..., Bus] = Bus,
    archive: Store | None = None,
) -> AsyncIterator[DryRun]:
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="errand-")))
        store, clock = await Store.scratch(folder), VirtualClock(now)
        stack.push_async_callback(store.close)
        queue = VirtualQueue(clock)
        running = running_engine(
            company,
            store,
            queue,
            clock,
            channels((archive or store).artifacts),
            is_dry_run=True,
            new_bus=new_bus,
            archive=archive,
        )
        yield DryRun(await stack.enter_async_context(running), store, queue, clock)
