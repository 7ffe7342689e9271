"""`errand serve`."""

import asyncio
import contextlib
import logging
import signal
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from bot.commands.people import NO_SOURCE, scheduled_sync
from bot.company import load_company
from bot.messengers import Platforms, messengers_of, open_platforms
from bot.output import CommandFailed
from bot.outside.wiring import outside_channels
from bot.reloading import Reloader, files_stamp
from bot.scheduling import agenda_of
from bot.server import listening
from bot.wiring import Running, running_engine
from config.workspace import Workspace
from engine.faults import describe_fault
from engine.runtime.clocks import ShiftedClock, SystemClock
from engine.runtime.durable import DurableCarrier
from engine.state.store import Store
from jobs import drift

log = logging.getLogger(__name__)

LISTENING = "Errand is listening on "


async def run_server(root: Path, now: datetime | None) -> None:
    _set_up_logging()
    stamp = await asyncio.to_thread(lambda: files_stamp(root.resolve()))
    # Someone's leaving must not stop every other request. An approval that nobody can give opens a ticket.
    company = load_company(root, despite_vacancies=True)
    workspace, settings = company.workspace, company.workspace.settings
    for warning in company.warnings:
        log.warning("%s", warning)
    stop = asyncio.Event()
    for stopping in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stopping, stop.set)

    async with contextlib.AsyncExitStack() as stack:
        stack.enter_context(_only_server(workspace))
        store = await Store.open(workspace.root, settings)
        stack.push_async_callback(store.close)
        clock = ShiftedClock(now) if now else SystemClock()
        started = clock.now()
        platforms = await stack.enter_async_context(open_platforms(settings))
        messengers = messengers_of(workspace, platforms, store.artifacts)
        if not messengers.connections:
            log.warning("No messenger is on. Set the ERRAND_SLACK__ or ERRAND_WECOM__ credentials.")
        carrier = DurableCarrier(store.database.url, clock)
        built: asyncio.Future[Running] = asyncio.Future()
        channels = [*messengers.channels, *outside_channels(workspace, built, store.artifacts)]
        running = await stack.enter_async_context(running_engine(company, store, carrier, clock, channels))
        built.set_result(running)
        reloaded = asyncio.Event()
        engine, reloader, address = running.engine, Reloader(running, stamp, reloaded.set), "no port"
        if settings.http.enabled:
            address = await stack.enter_async_context(listening(running, messengers, reloader))
        # Noted before the server says that it is up, so that stopping it at once still leaves them in force.
        await agenda_of(running).start_due(started)
        jobs = [_follow(running, platforms, reloaded), reloader.keep_watching(), store.callbacks.keep_saving()]
        jobs += [store.calls.keep_saving(), engine.review(only_leavers=True), _watch_drift(running)]
        async with asyncio.TaskGroup() as group:
            endless = [group.create_task(job) for job in (*jobs, *(listen(engine) for listen in messengers.listeners))]
            names = ", ".join(connection.name for connection in messengers.connections)
            print(f"{LISTENING}{address} ({names or 'no messenger'})", flush=True)
            await stop.wait()
            for task in endless:
                task.cancel()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(store.calls.save(), 2)


async def _follow(running: Running, platforms: Platforms, reloaded: asyncio.Event) -> None:
    """What the clock starts, begun again for each version of the workspace."""
    async with asyncio.TaskGroup() as group:
        if every := running.company.workspace.settings.people_sync.every:
            if sync := scheduled_sync(running, platforms):
                group.create_task(sync.keep(every))
            else:
                log.warning(NO_SOURCE)
        while True:
            reloaded.clear()
            # Trains the router, so that the first person to write does not wait for it.
            running.company.dialogue.teach(await running.store.examples.by_workflow())
            group.create_task(asyncio.to_thread(running.company.dialogue.router.route, "warming up"))
            if any(task.mode for one in running.company.planner.workflows.values() for task in one.tasks.values()):
                finder = await running.tools.finder(running.company.workspace.definitions.snapshot)
                group.create_task(asyncio.to_thread(finder.warm_up))
            keeping = group.create_task(agenda_of(running).keep(running.clock))
            await reloaded.wait()
            keeping.cancel()


async def _watch_drift(running: Running) -> None:
    while True:
        try:
            watch = drift.DriftWatch(running.company.workspace, running.store, running.engine.courier)
            await watch.check(running.clock.now())
        except Exception as error:  # noqa: BLE001 - A missed look is made up for by the next.
            log.error("Error codes could not be checked for drift: %s", describe_fault(error))
        await asyncio.sleep(drift.EVERY.total_seconds())


def _set_up_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    for package in ("adapters", "bot", "engine", "jobs"):
        logging.getLogger(package).setLevel(logging.INFO)


@contextlib.contextmanager
def _only_server(workspace: Workspace) -> Iterator[None]:
    """A second server would take the first one's work in flight for the remains of a crash."""
    workspace.state_folder.mkdir(exist_ok=True, mode=0o700)
    lock = FileLock(workspace.server_lock)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise CommandFailed(f"Another `errand serve` is running on {workspace.root}. Stop it first.") from None
    try:
        yield
    finally:
        lock.release()
