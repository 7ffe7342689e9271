"""What an operator has set for every worker. A server reads them again every second."""

from datetime import datetime

import sqlalchemy as sa

from engine.contracts.rollout import Rollout
from engine.state.db.database import Database
from engine.state.db.documents import Documents, model_kind
from engine.state.db.statements import Prepared, Write, rare
from engine.state.db.tables import switches

# Every write, and with a colon and its name, those of one workflow.
PAUSE = "pause"
# Changes when a key is rotated or destroyed.
KEYS = "keys"
RESTORING, RESTORED_AT = "restoring", "restored_at"
# Set while a backup's rows are in, and its runs' writes are not yet in doubt.
HALF_RESTORED = "half_restored"
# When an operator last said that they know of the messages that have failed.
FAILURES_SEEN = "failures_seen"
_ROLLOUT, _CORRECTION = "rollout:", "correction:"
_KIND = model_kind(switches.name, Rollout)
_ALL = Prepared(sa.select(switches.c.name, switches.c.value))


def pause_of(workflow: str | None) -> str:
    return f"{PAUSE}:{workflow}" if workflow else PAUSE


class Switches:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents
        self.values: dict[str, str] = {}
        # Counted at every reading, since a pause can begin and end between two looks of whoever wakes its runs.
        self.pauses_lifted = 0

    async def refresh(self) -> None:
        rows = await self._database.fetch(_ALL)
        paused, self.values = self.pauses, {row.name: row.value for row in rows}
        self.pauses_lifted += len(paused.keys() - self.pauses.keys())

    def setting(self, name: str, value: str | None) -> sa.Insert | sa.Delete:
        """None removes it."""
        if value is None:
            return switches.delete().where(switches.c.name == name)
        return self._database.upsert(switches, name=name, value=value)

    def is_paused(self, workflow: str | None) -> bool:
        return PAUSE in self.values or pause_of(workflow) in self.values

    @property
    def pauses(self) -> dict[str, str]:
        """Who paused each, by workflow. "" stands for all."""
        return {name.partition(":")[2]: by for name, by in self.values.items() if name.partition(":")[0] == PAUSE}

    @property
    def rollouts(self) -> dict[str, Rollout]:
        """The last of each workflow."""
        stored = {name: value for name, value in self.values.items() if name.startswith(_ROLLOUT)}
        found = (self._documents.read(_KIND, value.encode(), name) for name, value in stored.items())
        return {rollout.workflow: rollout for rollout in found if rollout}

    def setting_rollout(self, rollout: Rollout) -> sa.Insert | sa.Delete:
        return self.setting(_ROLLOUT + rollout.workflow, _KIND.encode(rollout).decode())

    def changing_rollout(self, old: Rollout, new: Rollout) -> Write:
        """A Conflict if it has changed since `old` was read. It is compared as stored, which may be an older format."""
        name = _ROLLOUT + old.workflow
        as_read = self.values[name] if self.rollouts.get(old.workflow) == old else ""
        same = (switches.c.name == name, switches.c.value == as_read)
        return rare(switches.update().where(*same).values(value=_KIND.encode(new).decode()), is_guard=True)

    def accepting(self, correction: str, by: str) -> sa.Insert | sa.Delete:
        return self.setting(_CORRECTION + correction, by)

    async def who_accepted(self, correction: str) -> str | None:
        """From the table, since the runs behind an incident ask within the same second."""
        rows = await self._database.read(sa.select(switches.c.value).where(switches.c.name == _CORRECTION + correction))
        return rows[0].value if rows else None

    def was_restored_after(self, time: datetime) -> bool:
        return RESTORED_AT in self.values and datetime.fromisoformat(self.values[RESTORED_AT]) > time
