"""The list of requests, and searching it."""

import re
from datetime import datetime
from typing import NamedTuple, get_args

import sqlalchemy as sa
from aiohttp import web

from bot.console.runs.rows import row_of
from bot.console.visitor import Visitor
from engine.contracts.conclusion import Conclusion
from engine.records.matching import mentions
from engine.records.scanning import Scan
from engine.records.storing import older_than_run
from engine.run.state.run import Run
from engine.state.db.tables import runs

FILTERS = {"q", "status", "workflow", "before", "mine"}
_PAGE = 50
_STATUSES = ("stuck", "running", "draft", *get_args(Conclusion))
_WHOLE_ID = re.compile(r"[0-9a-z]{10}|[0-9a-f]{32}")


class _Found(NamedTuple):
    runs: list[Run]
    # The id of the run after which the next page begins, if there is one.
    last: str | None = None
    # Set if a search gave up before it had seen the requests older than this.
    searched_to: datetime | None = None


async def listing(visitor: Visitor) -> web.Response:
    words = visitor.given.get("q", "")
    found = await _search(visitor, words) if words else await _browse(visitor, visitor.visible_runs)
    return visitor.page(
        "runs/listing",
        rows=[row_of(run, visitor) for run in found.runs],
        older=visitor.request.rel_url.update_query(before=found.last) if found.last else None,
        searched_to=found.searched_to,
        stuck="" if visitor.given.get("status") else await count_stuck(visitor),
        statuses=_STATUSES,
        workflows=visitor.workspace.definitions.workflows,
    )


async def count_stuck(visitor: Visitor) -> str:
    """As it is shown to those who watch over others' requests. Empty if there are none."""
    stuck = await visitor.store.runs.stuck(_PAGE + 1, visitor.visible_runs) if visitor.reads else []
    return f"{_PAGE}+" if stuck[_PAGE:] else str(len(stuck) or "")


def _paged(found: list[Run]) -> _Found:
    return _Found(found[:_PAGE], found[_PAGE - 1].id if found[_PAGE:] else None)


async def _browse(visitor: Visitor, *conditions: sa.ColumnElement[bool]) -> _Found:
    fetch = visitor.store.runs.stuck if visitor.given.get("status") == "stuck" else visitor.store.runs.newest
    found: list[Run] = []
    last = visitor.given.get("before")
    while len(found) <= _PAGE:
        some = await fetch(_PAGE + 1, *_filters(visitor), *conditions, *older_than_run(last))
        found += filter(visitor.may_see, some)
        if len(some) <= _PAGE:
            break
        last = some[-1].id
    return _paged(found)


async def _search(visitor: Visitor, words: str) -> _Found:
    # An index finds these however old they are, and also for someone who only had a step in them.
    if _WHOLE_ID.fullmatch(name := words.lower()):
        exact = await _browse(visitor, (runs.c.id == name) | (runs.c.trace_id == name))
        if exact.runs:
            return exact
    store, conditions = visitor.store, [visitor.visible_runs, *_filters(visitor)]
    if visitor.given.get("status") == "stuck":
        conditions.append(runs.c.id.in_([run.id for run in await store.runs.stuck(None, *conditions)]))
    scan = Scan(store, visitor.workspace, *conditions, before=visitor.given.get("before"))
    found: list[Run] = []
    async for record in scan:
        if mentions(record, words) and (stored := await store.runs.get(record.id)) and visitor.may_see(stored.run):
            found.append(stored.run)
        if found[_PAGE:]:
            break
    stopped = scan.stopped_at
    return _Found(found, stopped.id, stopped.created_at) if stopped else _paged(found)


def _filters(visitor: Visitor) -> list[sa.ColumnElement[bool]]:
    given, wanted = visitor.given, []
    if given.get("mine"):
        wanted.append(runs.c.owner == f"person:{visitor.person.id}")
    if given.get("workflow"):
        wanted.append(runs.c.workflow == given["workflow"])
    if given.get("status") not in (None, "", "stuck"):
        wanted.append(runs.c.status == given["status"])
    return wanted
