"""Checking each alert when it is due. Only the leader does, but two that both think they lead do no harm."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from config.workspace import Workspace
from engine.contracts.alert import AlertState, Group
from engine.contracts.delivery import Delivery
from engine.contracts.ports import Clock
from engine.contracts.result import Call, Result
from engine.faults import describe_fault
from engine.i18n import _
from engine.state.crypto.keyring import SYSTEM
from engine.state.db.statements import Conflict
from engine.state.store import Change, Store
from jobs.alerts.machine import Check
from jobs.alerts.posts import Posts
from jobs.alerts.reader import MOST_GROUPS, Reader, Unreadable
from jobs.alerts.telling import Telling
from jobs.alerts.watch import Watch, watches_of
from jobs.progress import CLOCK_SKEW

log = logging.getLogger(__name__)

# A card that is due waits this long for a check under way, which may find that it has recovered.
_PATIENCE_SECONDS = 20
_CHANGED = _("The alert's definition was changed. If the new condition holds, a new card follows.")
_REMOVED = _("The alert was removed, so it is not known how it ended.")


@dataclass
class _Progress:
    reader: Reader
    checked_at: datetime | None = None
    task: asyncio.Task[None] | None = None
    begun: float = 0


class Watcher:
    """For one version of the workspace."""

    def __init__(
        self,
        workspace: Workspace,
        store: Store,
        clock: Clock,
        call: Callable[[Call], Awaitable[Result]],
        post: Callable[[list[Delivery], Change], Awaitable[None]],
    ) -> None:
        self._store, self._clock, self._post = store, clock, post
        self._watches = watches_of(workspace)
        self._progress = {name: _Progress(Reader(watch, call)) for name, watch in self._watches.items()}

    @contextlib.asynccontextmanager
    async def watching(self) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        """Gives what to call every second or so. Checks that are under way at the end are given up."""
        async with asyncio.TaskGroup() as group:
            yield partial(self._look, group)
            for task in filter(None, (progress.task for progress in self._progress.values())):
                task.cancel()

    async def _look(self, group: asyncio.TaskGroup) -> None:
        """Each check is a task of its own in `group`, so that a slow source holds nothing else up."""
        now, stored = self._clock.now(), await self._store.alerts.in_force()
        for alert_id, (terms, _due_at) in stored.items():
            if alert_id not in self._watches or self._watches[alert_id].terms != terms:
                await self._retire(alert_id)
        for alert_id, progress in self._progress.items():
            watch, last = self._watches[alert_id], progress.checked_at
            if progress.task is None and not (last and last <= now < watch.next_check(last)):
                progress.checked_at, progress.begun = now, time.monotonic()
                progress.task = group.create_task(self._check(progress))
        await self._follow_up({alert_id: due_at for alert_id, (_terms, due_at) in stored.items()})

    async def settle(self, send: Callable[[], Awaitable[None]], *, may_check: bool) -> datetime | None:
        """For a clock that stands still: does all that is due, and gives the time at which a card next is."""
        if may_check:
            async with asyncio.TaskGroup() as group:
                await self._look(group)
        while self._watches:
            await send()
            due = {alert_id: due_at for alert_id, (_terms, due_at) in (await self._store.alerts.in_force()).items()}
            if (first := min(filter(None, due.values()), default=None)) is None or first > self._clock.now():
                return first
            await self._follow_up(due)
        return None

    def next_check(self, after: datetime) -> datetime | None:
        return min((watch.next_check(after) for watch in self._watches.values()), default=None)

    async def _follow_up(self, due: dict[str, datetime | None]) -> None:
        now = self._clock.now()
        for alert_id, progress in self._progress.items():
            is_being_checked = progress.task and time.monotonic() - progress.begun < _PATIENCE_SECONDS
            if (due_at := due.get(alert_id)) and due_at <= now and not is_being_checked:
                with contextlib.suppress(_Overtaken):
                    await self._change(progress.reader.watch, Telling.follow_up)

    async def _check(self, progress: _Progress) -> None:
        try:
            with contextlib.suppress(_Overtaken):
                await self._read_and_tell(progress.reader)
        except Exception as error:  # noqa: BLE001 - The other alerts go on, and the next check makes up for it.
            log.error("The alert %s could not be checked: %s", progress.reader.watch.name, describe_fault(error))
        finally:
            progress.task = None

    async def _read_and_tell(self, reader: Reader) -> None:
        watch = reader.watch
        before, end = await self._state(watch), watch.end_at(self._clock.now())
        # An earlier window would bring back what is over. A clock that has gone back far was wrong, though.
        if before.end and end < before.end <= watch.end_at(self._clock.now() + CLOCK_SKEW):
            end = before.end
        readings, fault = [], None
        try:
            readings = await reader.readings(end, _remembered(before))
        except Unreadable as error:
            fault = str(error)
        except Exception as error:  # noqa: BLE001 - An alert that is not watched must say so, whatever the cause.
            log.error("The alert %s could not be read: %s", watch.name, describe_fault(error))
            fault = f"Errand failed with {type(error).__name__}. The server's log has more."

        async def apply(telling: Telling) -> None:
            state = telling.posts.state
            if state.checked_at != before.checked_at:
                raise _Overtaken
            check = Check(state, watch.alert, end, telling.posts.now)
            news = check.failed(fault) if fault else check.read(readings)
            for firing in (firing for firing in news.fired if not firing.readings[1:]):
                firing.trend = await reader.trend(end, firing.readings[0])
            await telling.tell(news, end)

        await self._change(watch, apply)

    async def _state(self, watch: Watch) -> AlertState:
        """One that cannot be read is begun afresh, since an alert that stays silent is worse than a repeat."""
        alerts = self._store.alerts
        version = await alerts.version_of(watch.id)
        state = await alerts.get(watch.id) or AlertState(watch.id, watch.report.name, watch.name, version)
        if state.terms not in ("", watch.terms):
            raise _Overtaken
        state.terms = watch.terms
        return state

    async def _change(self, watch: Watch, apply: Callable[[Telling], Awaitable[None]]) -> None:
        """After a conflict, such as with a click, it is worked out again from what is stored."""
        while True:
            posts = Posts(await self._state(watch), self._clock.now(), watch.workflow)
            await apply(Telling(watch, posts, self._store.artifacts))
            with contextlib.suppress(Conflict):
                return await self._save(posts)

    async def _retire(self, alert_id: str) -> None:
        """Closes what is open under terms that no longer hold."""
        watch, state = self._watches.get(alert_id), await self._store.alerts.get(alert_id)
        if state is None or (watch and watch.terms == state.terms):
            return
        posts = Posts(AlertState(state.id, state.report, state.name, state.version), self._clock.now())
        for firing in state.firings:
            posts.withdraw(firing, _CHANGED if watch else _REMOVED)
        with contextlib.suppress(Conflict):
            await self._save(posts)

    async def _save(self, posts: Posts) -> None:
        await self._post([], Change(SYSTEM, records=posts.records, effects=posts.effects))


class _Overtaken(Exception):
    """Another worker has checked it meanwhile, or has other terms for it."""


def _remembered(state: AlertState) -> list[Group]:
    """Those that are firing, and the most recent of the others. Groups that come and go must not pile up."""
    firing = [group for one in state.firings for group in one.open_groups]
    recent = sorted(state.groups, key=lambda one: one.last_seen, reverse=True)[:MOST_GROUPS]
    kept = {*firing, *(one.reading.group for one in recent)}
    return [one.reading.group for one in state.groups if one.reading.group in kept]
