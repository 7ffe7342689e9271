"""Reading the records of many runs, with a limit on the work and an account of what was not seen."""

from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from config.workflows import RECEIPTS, InputSpec, TaskSpec, Workflow
from config.workspace import Workspace
from engine.contracts.plan import CANCELLING
from engine.records.record import Field, RequestRecord
from engine.records.storing import (
    AT_ONCE,
    NEWEST_FIRST,
    RUNS_WITH_RECORDS,
    made_from_runs,
    older_than,
    older_than_run,
    opened,
)
from engine.state.db.tables import records, runs
from engine.state.store import Store

# In records read, which is a few seconds' work.
MOST_WORK = 60_000
# Making a record from its run takes about this many times as long as reading one.
_WORK_OF_MAKING = 40
_PAGE = 500


def specs_of(workflow: Workflow, tasks: Mapping[str, TaskSpec]) -> dict[str, InputSpec]:
    """By the names that a record's fields have."""
    filled = {f"{step}.{name}": spec for step, task in tasks.items() for name, spec in task.fields.items()}
    return workflow.inputs | filled


class Scan:
    """The records of the runs that meet the conditions, the newest first. `before` is the id of a run."""

    def __init__(
        self,
        store: Store,
        workspace: Workspace,
        *conditions: sa.ColumnElement[bool],
        before: str | None = None,
        most_work: float = MOST_WORK,
    ) -> None:
        self._store, self._most_work = store, most_work
        self._sensitive = {name: _sensitive_in(workflow) for name, workflow in workspace.definitions.workflows.items()}
        columns = (runs.c.id, runs.c.owner, runs.c.created_at, runs.c.sealed.is_not(None).label("is_kept"))
        query = sa.select(*columns, records.c.sealed).select_from(RUNS_WITH_RECORDS).where(*conditions)
        self._query = query.order_by(*NEWEST_FIRST).limit(_PAGE)
        self._before = before
        self.work = 0
        # The `id` and `created_at` of runs that cannot be read. Erasure or retention has emptied those not `is_kept`.
        self.unread: list[Any] = []
        # The last run seen, with its `id` and `created_at`, if the limit on the work kept older ones unseen.
        self.stopped_at: Any = None

    async def __aiter__(self) -> AsyncIterator[RequestRecord]:
        page, last = self._query.where(*older_than_run(self._before)), None
        while rows := await self._store.database.read(page):
            for start in range(0, len(rows), AT_ONCE):
                if last and self.work >= self._most_work:
                    self.stopped_at = last
                    return
                some = rows[start : start + AT_ONCE]
                for record in await self._records(some):
                    yield self._without_sensitive(record)
                last = some[-1]
            if len(rows) < _PAGE:
                return
            page = self._query.where(*older_than(rows[-1].created_at, rows[-1].id))

    async def _records(self, rows: Sequence[Any]) -> list[RequestRecord]:
        found = {row.id: await opened(self._store, row) for row in rows if row.is_kept}
        missing = [run_id for run_id, record in found.items() if record is None]
        found |= {run.id: record for record, run, _ in await made_from_runs(self._store, missing)}
        self.work += len(rows) + _WORK_OF_MAKING * len(missing)
        self.unread += [row for row in rows if not found.get(row.id)]
        return [record for record in found.values() if record]

    def _without_sensitive(self, record: RequestRecord) -> RequestRecord:
        """An input may have been made sensitive since the request."""
        for name in self._sensitive.get(record.workflow.removesuffix(CANCELLING), ()):
            if name in record.fields:
                record.fields[name] = Field(label=record.fields[name].label, is_hidden=True)
        return record


def _sensitive_in(workflow: Workflow) -> list[str]:
    names = [name for name, spec in specs_of(workflow, workflow.tasks).items() if spec.sensitive]
    return [*names, RECEIPTS] if names else []
