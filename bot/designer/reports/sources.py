"""Reading a report's sources for its owner, who is told why one fails, but not what or where it is."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from datetime import datetime

from bot.company import Company
from config.calendars import DAY
from config.reports import Report
from config.text import Text
from config.tools.table_file import TableFileSpec
from engine.contracts.result import Call, ErrorCode, Result, ToolFailure
from engine.contracts.rows import Rows
from engine.executor.bus import Bus
from engine.executor.health import RecentCalls
from engine.executor.kinds.table.tool import TableFileTool
from engine.i18n import _
from engine.runtime.clocks import VirtualClock
from engine.state.store import Store
from jobs.reports.activity import Activity
from jobs.reports.data.cache import Datasets
from jobs.reports.period import Interval, Period, days_around
from jobs.reports.timing import usual_period
from jobs.scheduler import principal_of

_DAYS_SEARCHED = 31
_FAILS = _("A source cannot be read: {cause}")
_CAUSES = {
    (ErrorCode.UNREACHABLE, ErrorCode.DNS, ErrorCode.TLS, ErrorCode.CONNECTION_LOST): _("it cannot be reached."),
    (ErrorCode.TIMEOUT, ErrorCode.BUSY, ErrorCode.RATE_LIMITED): _("it is busy, or too slow. Try a shorter period."),
    (ErrorCode.UNAUTHORIZED, ErrorCode.FORBIDDEN): _("it does not let Errand in."),
    (ErrorCode.BAD_STATEMENT,): _("the database refuses its query."),
    (ErrorCode.TOO_LARGE,): _("it gives too many rows. Try a shorter period."),
}
_OTHER_CAUSE = _("it fails with the error `{code}`.")
_LACKS = _("the database has no table or column `{name}`.")
# The only part of a database's message that is passed on, since the rest may quote the query.
_MISSING = re.compile(r'no such (?:table|column): ([\w.]+)|(?:relation|column) "([\w.]+)" does not exist')


def without_paths(report: Report, words: str) -> str:
    for path in sorted(filter(None, (source.file for source in report.reads.values())), key=len, reverse=True):
        words = words.replace(path, "…")
    return words


class Sources:
    """On a bus of its own, so that a draft's failures never count against the tools of the live report."""

    def __init__(self, company: Company, name: str, store: Store, now: datetime) -> None:
        self.workspace, self.now = company.workspace, now
        self.report = self.workspace.definitions.reports[name]
        self.causes: list[Text] = []
        self._tools = company.tools(Bus(RecentCalls(VirtualClock(now))), None, [Activity(lambda: nullcontext(store))])

    async def call(self, call: Call) -> Result:
        result = await self._tools.call(call)
        if result.error_code:
            self.causes.append(_FAILS.format(cause=self._cause(call, result.error_code, str(result.data["message"]))))
        return result

    async def rows(self, task_id: str, intervals: Sequence[Interval]) -> Rows | None:
        return await Datasets(self.workspace, self.call).rows(
            self.report, task_id, intervals, principal_of(self.report)
        )

    async def columns(self) -> dict[str, list[str]]:
        """By task. A source that fails has none."""
        return {task_id: await self._columns(task_id) for task_id in self.report.row_sources}

    async def _columns(self, task_id: str) -> list[str]:
        if spec := self._file(self.report.tool_for(task_id)):
            # A file's rows have only the columns that the report uses.
            with suppress(ToolFailure, OSError):
                return await asyncio.to_thread(TableFileTool(spec, self.workspace.root).headings)
            return []
        period = usual_period(self.workspace, self.report, self.now)
        rows = await self.rows(task_id, [period])
        if rows and not rows.columns:
            # A tool names its columns only in its rows.
            days = days_around([period])
            rows = await self.rows(task_id, [Period(days.start - _DAYS_SEARCHED * DAY, days.end + 7 * DAY)])
        return rows.columns if rows else []

    def _file(self, tool: str) -> TableFileSpec | None:
        spec = self.workspace.definitions.report_tools.get(tool)
        return spec if isinstance(spec, TableFileSpec) else None

    def _cause(self, call: Call, code: ErrorCode, message: str) -> Text:
        if self._file(call.tool):
            return Text.same(without_paths(self.report, message).removeprefix("…: "))
        if code == ErrorCode.BAD_STATEMENT and (found := _MISSING.search(message)):
            return _LACKS.format(name=found[1] or found[2])
        return next((words for codes, words in _CAUSES.items() if code in codes), _OTHER_CAUSE.format(code=code.value))
