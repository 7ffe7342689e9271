"""`errand serve`."""

import asyncio
import contextlib
import logging
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from bot.cli.output import CommandFailed
from bot.cli.pretending import note_the_clock, refuse_on_real_state
from bot.designer.disk import finish_interrupted_write
from bot.designer.publishing import Publish
from bot.known_people import company_to_serve
from bot.messengers import messengers_of, open_platforms
from bot.server.app import listening
from bot.server.background_jobs import BackgroundJobs
from bot.server.logs import set_up_logging
from bot.server.reloading import Reloader, files_stamp
from bot.server.rollouts import Rollouts
from bot.server.side_channels import outside_channels
from bot.server.tuning import tune_interpreter
from bot.status.monitor import Monitor
from bot.status.vitals import Vitals
from bot.wiring import Running, queue_for, running_engine
from config.databases import async_url, is_sqlite
from config.messengers import credentials_hint
from config.workspace import Workspace
from engine.contracts.ports import Clock
from engine.runtime.clocks import ShiftedClock, SystemClock
from engine.runtime.leases import Fenced, ServerWorker
from engine.state.crypto.masters import VaultMaster
from engine.state.db.database import RetryPolicy
from engine.state.store import Store
from engine.tracing import TRACER

log = logging.getLogger(__name__)

LISTENING = "Errand is listening on "
# Of the silence after which others take over, which began at the last heartbeat before the freeze.
_FROZEN_AT = 0.8


async def run_server(root: Path, now: datetime | None) -> None:
    await asyncio.to_thread(finish_interrupted_write, root)
    stamp = await asyncio.to_thread(lambda: files_stamp(root.resolve()))
    company = await company_to_serve(root)
    workspace, settings = company.workspace, company.workspace.settings
    set_up_logging(as_json=settings.telemetry.logs == "json")
    for warning in company.warnings:
        log.warning("%s", warning)

    # Left in the reverse order: the port closes, work in hand ends, and only then do the sockets and the leases.
    async with contextlib.AsyncExitStack() as stack:
        stack.enter_context(_only_server(workspace))
        store = await Store.open(workspace.root, settings)
        stack.push_async_callback(store.close)
        await store.shared.check()
        if isinstance(store.keyring.master, VaultMaster):
            store.keyring.master.with_retries = RetryPolicy("Vault")
        if now:
            await refuse_on_real_state(store, settings)
        await note_the_clock(store, is_pretended=now is not None)
        clock = ShiftedClock(now) if now else SystemClock()
        platforms = await stack.enter_async_context(open_platforms(settings, store.shared))
        messengers = messengers_of(workspace, platforms, store.artifacts)
        if not (connections := messengers.connections + messengers.leaders_connections):
            log.warning("No messenger is on. Set %s.", credentials_hint())
        worker = ServerWorker(store, workspace.workers_folder, settings.workers.dead_after)
        await stack.enter_async_context(worker.started())
        stack.enter_context(TRACER.exporting(settings.telemetry, worker.id))
        stop = asyncio.Event()
        for stopping in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stopping, stop.set)
        stack.push_async_callback(_last_saves, store, clock)

        lasting = await stack.enter_async_context(_until_the_end())
        start_anew = partial(_start_anew, workspace, now, stop)
        lasting(_unless_fenced(worker.keep_renewing(), start_anew))
        queue = queue_for(store.database, clock, settings.workers)
        built: asyncio.Future[Running] = asyncio.Future()
        channels = [*messengers.channels, *outside_channels(workspace, built, store, clock)]
        running = await stack.enter_async_context(
            running_engine(
                company,
                store,
                queue,
                clock,
                channels,
                worker=worker,
                server_tools=[Publish],
                before_work=_follow_rollouts,
            )
        )
        built.set_result(running)
        for listen in messengers.leaders_listeners:
            lasting(worker.while_leading(partial(listen, running.engine)))

        reloaded = asyncio.Event()
        reloader, address = Reloader(running, stamp, reloaded.set), "no port"
        running.catch_up = reloader.catch_up
        monitor = Monitor(Vitals(running, messengers, reloader))
        if settings.http.enabled:
            address = await stack.enter_async_context(listening(running, messengers, monitor))
        await monitor.start()
        stack.push_async_callback(monitor.stop)
        background = BackgroundJobs(running, platforms, reloader, reloaded, monitor)
        await background.before_listening()
        start = await stack.enter_async_context(_until_the_end())
        start(worker.while_leading(background.as_the_leader))
        for job in (background.as_a_worker(), *(listen(running.engine) for listen in messengers.listeners)):
            start(job)
        tune_interpreter()
        if not is_sqlite(store.database.url):
            lasting(_watch_for_a_freeze(settings.workers.dead_after.total_seconds() * _FROZEN_AT, start_anew))
        print(
            f"{LISTENING}{address} ({', '.join(connection.name for connection in connections) or 'no messenger'})",
            flush=True,
        )
        await stop.wait()


async def _follow_rollouts(running: Running) -> None:
    """The messages that were stored before a restart must be planned by them too."""
    await Rollouts(running).follow()


@contextlib.asynccontextmanager
async def _until_the_end() -> AsyncIterator[Callable[[Coroutine[None, None, None]], None]]:
    """Gives a way to start jobs that run until the block ends. One that fails ends the server."""
    tasks: list[asyncio.Task[None]] = []
    async with asyncio.TaskGroup() as group:
        yield lambda job: tasks.append(group.create_task(job))
        for task in tasks:
            task.cancel()


def _start_anew(workspace: Workspace, now: datetime | None, stop: asyncio.Event, *_: object) -> None:
    """A worker that others may have given up must not finish anything that it began, so it replaces its process."""
    signal.setitimer(signal.ITIMER_REAL, 0)
    if stop.is_set():
        os._exit(0)
    log.warning("This worker was silent for too long, or the state is being restored. It starts anew.")
    options = ["-w", str(workspace.root), *(["--now", now.isoformat()] if now else [])]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "bot", "serve", *options])


async def _unless_fenced(job: Coroutine[None, None, None], start_anew: Callable[[], None]) -> None:
    try:
        await job
    except Fenced:
        start_anew()


async def _watch_for_a_freeze(seconds: float, start_anew: Callable[..., None]) -> None:
    """A signal's handler runs before anything else does, even a request that was about to be sent."""
    signal.signal(signal.SIGALRM, start_anew)
    try:
        while True:
            signal.setitimer(signal.ITIMER_REAL, seconds)
            await asyncio.sleep(seconds / 20)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


async def _last_saves(store: Store, clock: Clock) -> None:
    with contextlib.suppress(TimeoutError, OSError):
        async with asyncio.timeout(2):
            await store.calls.save()
            await store.chain.seal(clock.now())


@contextlib.contextmanager
def _only_server(workspace: Workspace) -> Iterator[None]:
    workspace.state_folder.mkdir(exist_ok=True, mode=0o700)
    lock = FileLock(workspace.server_lock)
    try:
        if is_sqlite(async_url(workspace.settings.database_url, workspace.root)):
            lock.acquire(timeout=1)
    except Timeout:
        fix = "Stop it first. Several workers need PostgreSQL."
        raise CommandFailed(f"Another `errand serve` is running on {workspace.root}. {fix}") from None
    try:
        yield
    finally:
        lock.release()
