"""The operator's home: whether all is well, what to do first, and the last day."""

import asyncio
import contextlib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from aiohttp import web

from bot.console.operations.strips import HOUR, Cell, hours_until
from bot.console.visitor import Visitor
from bot.status.monitor import AREAS, LOOKS, MONITOR, State, Status
from bot.status.peers import name_of
from bot.status.vitals import title_of
from config.databases import is_sqlite
from config.text import Text
from engine.contracts.status import Area, Episode, Problem
from engine.i18n import _, pgettext

# The page must open with what is known, however slow the database is.
_PATIENCE_SECONDS = 1.5
_MOST_EPISODES = 50
# A shorter one may only mean that another worker has not saved its account yet.
_SHORTEST_GAP = timedelta(minutes=1)
# Each one's name, and its own page.
_AREAS: dict[Area, tuple[Text, str | None]] = {
    "database": (pgettext("status", "Database"), None),
    "workers": (pgettext("status", "Workers"), None),
    "messengers": (pgettext("status", "Messengers"), None),
    "workspace": (pgettext("status", "Workspace"), None),
    "tools": (_("Tools"), "/console/tools"),
    "incidents": (_("Incidents"), "/console/incidents"),
    "messages": (pgettext("status", "Messages"), "/console/deliveries"),
    "reports": (_("Reports"), "/console/reports"),
    "alerts": (pgettext("status", "Alerts"), "/console/reports"),
}
_STATES: dict[State, Text] = {
    "broken": pgettext("status", "broken"),
    "attention": pgettext("status", "needs attention"),
    "pending": pgettext("status", "not known yet"),
    "well": pgettext("status", "well"),
}
_UNWATCHED = pgettext("status", "no record")
_STOPPED = Problem(
    key="stopped", area="workers", severity="attention", title=_("No server was running"), fix=Text.same("")
)


@dataclass(frozen=True)
class Row:
    title: Text
    link: str | None
    state: State
    summary: Text | None
    cells: list[Cell]


async def page(visitor: Visitor) -> web.Response:
    monitor, history = visitor.request.app[MONITOR], None
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await monitor.refresh()
    await monitor.note()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            history = _with_gaps(await monitor.history.last_day(visitor.now))
    status, now = monitor.status, visitor.now
    summaries = monitor.survey.summaries | _summaries(visitor, status)
    rows = []
    for area in AREAS:
        worst = next((problem.title for problem in status.problems if problem.area == area), None)
        # An area that has not been looked at is not known to be well.
        state = status.state_of(area) if worst or area in summaries else "pending"
        cells = [_cell(area, start, history or [], status, now) for start in hours_until(now.astimezone(UTC))]
        rows.append(Row(*_AREAS[area], state, worst or summaries.get(area), cells))
    episodes = [episode for episode in history or [] if episode.problem]
    newest = {episode.problem.key: episode for episode in reversed(episodes) if episode.problem}
    ongoing = {problem.key: newest[problem.key] for problem in status.problems if problem.key in newest}
    return visitor.page(
        "operations/status",
        current=status,
        rows=rows,
        episodes=None if history is None else episodes[:_MOST_EPISODES],
        ongoing={key: episode for key, episode in ongoing.items() if episode.lasts_until(now)},
        states=_STATES,
        looks=LOOKS,
    )


def _summaries(visitor: Visitor, status: Status) -> dict[Area, Text]:
    connections = dict.fromkeys(name for worker in status.workers for name in worker.connections)
    definitions = visitor.workspace.definitions
    return {
        "database": Text.same("SQLite" if is_sqlite(visitor.store.database.url) else "PostgreSQL"),
        "workers": Text.same(", ".join(map(name_of, status.workers))),
        "messengers": Text.same(", ".join(map(title_of, connections))),
        "workspace": _("Version {version}").format(version=definitions.snapshot[:12]),
    }


def _with_gaps(history: list[Episode]) -> list[Episode]:
    watched = [episode for episode in history if episode.problem is None]
    gaps = [
        Episode(id="", since=earlier.until, until=later.since, problem=_STOPPED)
        for later, earlier in pairwise(watched)
        if later.since - earlier.until > _SHORTEST_GAP
    ]
    return sorted([*history, *gaps], key=lambda episode: episode.since, reverse=True)


def _cell(area: Area, start: datetime, history: list[Episode], status: Status, now: datetime) -> Cell:
    during = [episode.problem for episode in history if episode.since < start + HOUR and episode.until >= start]
    during += [None, *status.problems] if start + HOUR > now else []
    for severity in ("broken", "attention"):
        for problem in during:
            if problem and (problem.area, problem.severity) == (area, severity):
                return Cell(start, LOOKS[problem.severity], problem.title)
    return Cell(start, "good", _STATES["well"]) if None in during else Cell(start, "", _UNWATCHED)
