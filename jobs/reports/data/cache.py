"""Datasets that are kept for a while, so that questions and alerts do not load the same rows again and again."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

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

# Rows of a day that is not over are asked for again sooner.
FRESH_FOR, OPEN_FRESH_FOR = timedelta(minutes=5), timedelta(minutes=1)
_MOST_KEPT = 3


@dataclass(frozen=True)
class _Kept:
    # The report, whose rows they are if the source goes by its caller, and the state of its files.
    key: tuple[object, ...]
    intervals: Sequence[Interval]
    at: datetime
    loading: "asyncio.Task[Dataset]"

    def serves(self, intervals: Sequence[Interval], now: datetime, zone: ZoneInfo, report: Report) -> bool:
        is_open = any(interval.bounds(zone)[1] > self.at for interval in intervals)
        if not timedelta() <= now - self.at < (OPEN_FRESH_FOR if is_open else FRESH_FOR):
            return False
        if any(source.is_instant for source in report.row_sources.values()):
            return exact_bounds(intervals, zone) <= exact_bounds(self.intervals, zone)
        days = {day for interval in self.intervals if isinstance(interval, Period) for day in interval.days}
        return all(
            interval in self.intervals or (isinstance(interval, Period) and {*interval.days} <= days)
            for interval in intervals
        )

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
        self, report: Report, intervals: Sequence[Interval], principal: Principal, only: Sequence[str] = ()
    ) -> "Dataset":
        """Afresh, and with `only` just the sources of these tasks. The dataset says which of its sources failed."""
        # The engine is slow to import, and most commands never need it.
        from jobs.reports.data.dataset import Dataset
        from jobs.reports.data.loading import Wanted

        zone, days = office_of(self.workspace, report).zone, days_around(intervals)
        tasks = list(only or report.row_sources)
        rows = await asyncio.gather(*(self._rows(report, task_id, intervals, principal) for task_id in tasks))
        wanted = Wanted(zone, self.workspace.settings.currencies.accepted, days, days)
        return await asyncio.to_thread(Dataset, report, wanted, dict(zip(tasks, rows, strict=True)))

    async def recent(
        self, report: Report, intervals: Sequence[Interval], principal: Principal, now: datetime
    ) -> tuple["Dataset", datetime]:
        """With when its rows were asked for. The loading goes on if the caller stops waiting."""
        zone, key = office_of(self.workspace, report).zone, self._key(report, principal)
        self.forget_old(now)
        kept = next((one for one in self._kept if one.key == key and one.serves(intervals, now, zone, report)), None)
        if kept is None:
            kept = _Kept(key, intervals, now, asyncio.create_task(self.load(report, intervals, principal)))
            self._kept[:] = [kept, *self._kept][:_MOST_KEPT]
        return await asyncio.shield(kept.loading), kept.at

    def forget_old(self, now: datetime) -> None:
        self._kept[:] = [one for one in self._kept if now - one.at < FRESH_FOR and not one.has_failed]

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

    async def _rows(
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
