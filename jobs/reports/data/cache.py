"""Datasets that are kept for a while, so that questions and alerts do not load the same rows again and again."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from config.calendars import DAY
from config.reports import REPORT_SCOPE, Report
from config.tools.base import is_supplied
from config.tools.sql import SqlToolSpec
from config.workspace import Workspace
from engine.contracts.request import Principal
from engine.contracts.result import WHOLE, Call, Result
from engine.contracts.rows import Rows
from engine.executor.kinds.table.tool import locate
from jobs.reports.data.arguments import exact_bounds, source_args
from jobs.reports.orders import office_of
from jobs.reports.period import Interval, Period, days_around
from jobs.reports.planning import source_tools

if TYPE_CHECKING:
    from jobs.reports.data.dataset import Dataset

# Rows of a day that is not over are asked for again sooner. A file's are kept until it changes.
_FRESH_FOR, _OPEN_FRESH_FOR, _FILES_KEPT_FOR = timedelta(minutes=5), timedelta(minutes=1), timedelta(hours=1)
# More days than a question needs are loaded for the next one. A file is read whole in any case.
_DAYS_LOADED, _DAYS_OF_FILES = 15, 400
_MOST_KEPT = 3


def _is_of_files(report: Report) -> bool:
    return all(source.file for source in report.row_sources.values())


def _widened(report: Report, intervals: Sequence[Interval], today: date) -> Sequence[Interval]:
    if any(source.promql for source in report.row_sources.values()):
        return intervals
    days, lately = days_around(intervals), today - DAY * (_DAYS_OF_FILES if _is_of_files(report) else _DAYS_LOADED)
    return [Period(min(days.start, lately), today + DAY)] if days.end > lately else [days]


@dataclass(frozen=True, eq=False)
class _Kept:
    report: Report
    # Whose rows they are if the source goes by its caller, and the state of the report's files.
    key: tuple[object, ...]
    intervals: Sequence[Interval]
    at: datetime
    loading: "asyncio.Task[Dataset]"

    def serves(self, intervals: Sequence[Interval], now: datetime, zone: ZoneInfo) -> bool:
        is_open = any(interval.bounds(zone)[1] > self.at for interval in intervals)
        lifetime = _FILES_KEPT_FOR if _is_of_files(self.report) else _OPEN_FRESH_FOR if is_open else _FRESH_FOR
        is_same_day = now.astimezone(zone).date() == self.at.astimezone(zone).date()
        if not (is_same_day and timedelta() <= now - self.at < lifetime):
            return False
        if any(source.promql for source in self.report.row_sources.values()):
            return exact_bounds(intervals, zone) <= exact_bounds(self.intervals, zone)
        return {*days_around(intervals).days} <= {*days_around(self.intervals).days}

    @property
    def has_failed(self) -> bool:
        if not self.loading.done():
            return False
        if self.loading.cancelled() or self.loading.exception():
            return True
        dataset = self.loading.result()
        return dataset.report.row_sources.keys() != dataset.loaded.keys()


@dataclass(frozen=True)
class Datasets:
    workspace: Workspace
    call: Callable[[Call], Awaitable[Result]]
    _kept: list[_Kept] = field(default_factory=list)

    async def load(
        self, report: Report, intervals: Sequence[Interval], principal: Principal, only: Collection[str] = ()
    ) -> "Dataset":
        """Afresh, and with `only` just the sources of these tasks. The dataset says which of its sources failed."""
        # The engine is slow to import, and most commands never need it.
        from jobs.reports.data.dataset import Dataset
        from jobs.reports.data.wanted import Wanted

        zone, days = office_of(self.workspace, report).zone, days_around(intervals)
        tasks = list(only or report.row_sources)
        rows = await asyncio.gather(*(self.rows(report, task_id, intervals, principal) for task_id in tasks))
        wanted = Wanted(zone, self.workspace.settings.currencies.accepted, days, days)
        return await asyncio.to_thread(Dataset, report, wanted, dict(zip(tasks, rows, strict=True)))

    async def recent(
        self,
        report: Report,
        intervals: Sequence[Interval],
        principal: Principal,
        now: datetime,
        since: datetime | None = None,
    ) -> tuple["Dataset", datetime]:
        """With when its rows were asked for, which is after `since`. Loading goes on if the caller stops waiting."""
        zone, key = office_of(self.workspace, report).zone, self._key(report, principal)
        self._kept[:] = [one for one in self._kept if not one.has_failed]
        fresh = (one for one in self._kept if not since or one.at > since or _is_of_files(report))
        kept = next((one for one in fresh if one.key == key and one.serves(intervals, now, zone)), None)
        if kept is None:
            wider = _widened(report, intervals, now.astimezone(zone).date())
            kept = _Kept(report, key, wider, now, asyncio.create_task(self.load(report, wider, principal)))
            self._kept[:] = [kept, *self._kept][:_MOST_KEPT]
            lifetime = _FILES_KEPT_FOR if _is_of_files(report) else _FRESH_FOR
            asyncio.get_running_loop().call_later(lifetime.total_seconds(), self._forget, report.name, now)
        return await asyncio.shield(kept.loading), now if _is_of_files(report) else kept.at

    def _forget(self, name: str, at: datetime) -> None:
        self._kept[:] = [one for one in self._kept if (one.report.name, one.at) != (name, at)]

    def _key(self, report: Report, principal: Principal) -> tuple[object, ...]:
        tools, key = source_tools(self.workspace.definitions), list[object]([report.name])
        for task_id, source in report.row_sources.items():
            tool = tools.get(report.tool_for(task_id))
            if source.file and (path := locate(self.workspace.root, source.file)).is_file():
                key.append((path.stat().st_mtime_ns, path.stat().st_size))
            # A tool may give each caller other rows. Only of a query can it be told that it does not.
            is_for_all = (
                not any(map(is_supplied, tool.parameters)) if isinstance(tool, SqlToolSpec) else not source.tool
            )
            key += [] if is_for_all else [principal]
        return tuple(key)

    async def rows(
        self, report: Report, task_id: str, intervals: Sequence[Interval], principal: Principal
    ) -> Rows | None:
        call = Call(
            tool=report.tool_for(task_id),
            args=source_args(report, task_id, intervals, office_of(self.workspace, report).zone),
            principal=principal,
            scopes=[*report.scopes, REPORT_SCOPE],
            snapshot=self.workspace.definitions.snapshot,
            trace_id=secrets.token_hex(16),
            max_effect="read",
            is_bulk=True,
            size_budget=WHOLE,
        )
        result = await self.call(call)
        return result.data if isinstance(result.data, Rows) else None
