"""What follows when a stored row turns out to be unreadable: people are told, and nothing waits behind it."""

import hashlib
from dataclasses import dataclass, field

from engine.approvals.notices import to_each
from engine.i18n import _, wording
from engine.runtime.engine import Engine
from engine.runtime.queues.work import wake_now
from engine.state.db import tables
from engine.state.db.documents import SetAside
from engine.state.repositories.runs import IS_ACTIVE

_MOST_LISTED = 5
_TO_OPERATORS = _(
    "Stored rows that cannot be read: {count}. They are set aside, and all else goes on. See `errand verify`."
)


@dataclass
class SetAsideReporter:
    engine: Engine
    _reported: set[SetAside] = field(default_factory=set)

    async def report(self) -> None:
        services = self.engine.services
        if not (rows := sorted({*services.store.documents.set_aside.values()} - self._reported, key=str)):
            return
        for row in rows:
            if row.table == tables.runs.name:
                await self._put_on_hold(row)
        # Named for its rows, so that neither another worker nor a restart tells of them again.
        name = hashlib.sha256(str(rows).encode()).hexdigest()[:24]
        words, listed = _TO_OPERATORS.format(count=len(rows)), [str(row) for row in rows[:_MOST_LISTED]]
        operators = services.workspace.directory.holders(services.workspace.settings.operators)
        await services.outbox.post(to_each(operators, f"unreadable-{name}", words, listed))
        self._reported.update(rows)

    async def _put_on_hold(self, row: SetAside) -> None:
        services = self.engine.services
        if not await services.store.runs.count(tables.runs.c.id == row.key, IS_ACTIVE):
            return
        await wake_now(services.queue, await services.store.waits.release_locks_of(row.key))
        if requester := services.workspace.directory.get(row.owner.removeprefix("person:")):
            words = wording.REQUEST_UNREADABLE.format(id=row.key)
            await services.outbox.post(to_each([requester], f"unreadable-{row.key}", words))
