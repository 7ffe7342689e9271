"""What an operator has set for every worker. A server reads them again every second."""

from datetime import datetime

import sqlalchemy as sa

from engine.contracts.rollout import Rollout
from engine.state.database import Database
from engine.state.statements import Prepared, Write, rare
from engine.state.tables import switches

# Every write, and with a colon and its name, those of one workflow.
PAUSE = "pause"
# Changes when a key is rotated or destroyed.
KEYS = "keys"
RESTORING, RESTORED_AT = "restoring", "restored_at"
# Set while a backup's rows are in, and its runs' writes are not yet in doubt.
HALF_RESTORED = "half_restored"
_ROLLOUT = "rollout:"
_ALL = Prepared(sa.select(switches.c.name, switches.c.value))


def pause_of(workflow: str | None) -> str:
    return f"{PAUSE}:{workflow}" if workflow else PAUSE


class Switches:
    def __init__(self, database: Database) -> None:
        self._database = database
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
        found = (Rollout.model_validate_json(value) for name, value in self.values.items() if name.startswith(_ROLLOUT))
        return {rollout.workflow: rollout for rollout in found}

    def setting_rollout(self, rollout: Rollout) -> sa.Insert | sa.Delete:
        return self.setting(_ROLLOUT + rollout.workflow, rollout.model_dump_json())

    def changing_rollout(self, old: Rollout, new: Rollout) -> Write:
        same = (switches.c.name == _ROLLOUT + old.workflow, switches.c.value == old.model_dump_json())
        return rare(switches.update().where(*same).values(value=new.model_dump_json()), is_guard=True)

    def was_restored_after(self, time: datetime) -> bool:
        return RESTORED_AT in self.values and datetime.fromisoformat(self.values[RESTORED_AT]) > time
