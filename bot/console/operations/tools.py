"""Each tool's state, with its calls of the last day."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime

from aiohttp import web

from bot.console.operations.strips import Cell, hours_until
from bot.console.visitor import Visitor
from bot.status.history import DAY
from config.tools.base import ToolSpec
from engine.contracts.envelope import Passage
from engine.contracts.health import HourOfCalls, Outcome, is_healthy
from engine.i18n import _

_ORDER = ("sick", "last_failed", "healthy", "idle", "off")
_IN_AN_HOUR = _("Calls: {calls:,}. Failed: {failures:,}.")


@dataclass(frozen=True)
class Row:
    tool: ToolSpec
    standing: str
    last: Passage | None
    groups: list[HourOfCalls]
    cells: list[Cell]

    @property
    def calls(self) -> int:
        return sum(group.calls for group in self.groups)

    @property
    def success_rate(self) -> float:
        return 1 - _failures(self.groups) / self.calls

    @property
    def mean_seconds(self) -> float:
        return sum(group.milliseconds for group in self.groups) / self.calls / 1000

    @property
    def errors(self) -> list[tuple[str, int]]:
        counts = Counter[str]()
        for group in self.groups:
            if group.error_code:
                counts[group.error_code] += group.calls
        return counts.most_common(3)


async def page(visitor: Visitor) -> web.Response:
    company, log, now = visitor.running.company, visitor.store.calls, visitor.now
    hours, by_tool, rows = hours_until(now.astimezone(UTC)), defaultdict(list), []
    for group in await log.by_hour(hours[0]):
        by_tool[group.tool].append(group)
    for tool in company.registry.specs():
        standing, last = await log.standing_of(tool.name, now - DAY)
        cells = [_cell(start, by_tool[tool.name]) for start in hours]
        rows.append(Row(tool, "off" if tool.is_off else standing, last, by_tool[tool.name], cells))
    rows.sort(key=lambda row: _ORDER.index(row.standing))
    return visitor.page("operations/tools", rows=rows, roster=company.roster)


def _failures(groups: list[HourOfCalls]) -> int:
    return sum(group.calls for group in groups if Outcome(group.error_code, 0).is_fault)


def _cell(start: datetime, groups: list[HourOfCalls]) -> Cell:
    during = [group for group in groups if group.start == start]
    calls, failures = sum(group.calls for group in during), _failures(during)
    look = "bad" if not is_healthy(calls, failures) else "warn" if failures else "good" if calls else ""
    return Cell(start, look, _IN_AN_HOUR.format(calls=calls, failures=failures))
