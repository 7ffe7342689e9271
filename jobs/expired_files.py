"""Removing the files that no kept run has any more. Which run has a file is written only inside that run."""

import contextlib
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import sqlalchemy as sa

from engine.contracts.delivery import Attachment
from engine.run.state.run import RUN, Run
from engine.state.db.tables import runs
from engine.state.repositories.runs import IS_ACTIVE
from engine.state.store import Store

# A file may be sent a little before its request.
FILE_MARGIN = timedelta(days=1)
# A bucket may hold other things too. An issue's files share a folder, which stands for them all.
_OURS = re.compile(r"(?:received|results|issues|alerts)/[\w-]+")
Condition = sa.ColumnElement[bool]


@dataclass
class _Holdings:
    names: set[str] = field(default_factory=set)
    # The lifetimes of runs that cannot be read. Any file from then may be theirs.
    spans: list[tuple[datetime, datetime]] = field(default_factory=list)

    def has(self, name: str, written_at: datetime) -> bool:
        return name in self.names or any(start <= written_at <= end for start, end in self.spans)


async def files_of_runs(store: Store, wanted: Condition) -> set[str]:
    return (await _held_by(store, wanted)).names


async def remove_files(store: Store, expired: set[str], cutoff: datetime) -> None:
    """Those that expired runs had, and any older than `cutoff`, unless a kept run has them."""
    kept = await _held_by(store, _may_hold_an_old_file(cutoff))
    for ref, written_at in (await store.artifacts.shelf.listing()).items():
        if not (ours := _OURS.match(ref)):
            continue
        if (ours[0] in expired or written_at < cutoff) and not kept.has(ours[0], written_at):
            await store.artifacts.shelf.remove(ref)


def _may_hold_an_old_file(cutoff: datetime) -> Condition:
    """It spares reading all the others. A run that was started again has the files of the one that failed."""
    failed = runs.alias()
    may_follow_one = sa.exists().where(
        failed.c.owner == runs.c.owner,
        failed.c.created_at < cutoff + FILE_MARGIN,
        failed.c.workflow == runs.c.workflow,
        failed.c.status == "failed",
    )
    return IS_ACTIVE | (runs.c.created_at < cutoff + FILE_MARGIN) | may_follow_one


async def _held_by(store: Store, wanted: Condition) -> _Holdings:
    lifetimes = sa.select(runs.c.id, runs.c.created_at, runs.c.updated_at).where(runs.c.sealed.is_not(None), wanted)
    unread = {row.id: row for row in await store.database.read(lifetimes)}
    holdings = _Holdings()
    async for stored in store.runs.every(wanted):
        unread.pop(stored.run.id, None)
        holdings.names |= await _files_of(store, stored.run)
    holdings.spans = [(row.created_at - FILE_MARGIN, row.updated_at + FILE_MARGIN) for row in unread.values()]
    return holdings


async def _files_of(store: Store, run: Run) -> set[str]:
    names = {f"issues/{run.id}", *_OURS.findall(RUN.dump_json(run).decode())}
    # A large result is a file, which may name further ones.
    for state in run.tasks.values():
        if state.result and state.result.data_ref:
            with contextlib.suppress(FileNotFoundError):
                result = Attachment(name="", ref=state.result.data_ref, owner=str(run.principal))
                names.update(_OURS.findall((await store.artifacts.read(result)).decode()))
    return names
