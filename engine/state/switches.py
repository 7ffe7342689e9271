"""What an operator has set for every worker. A server reads them again every second."""

from datetime import datetime

import sqlalchemy as sa

from engine.state.database import Database
from engine.state.statements import Prepared
from engine.state.tables import switches

# Every write, and with a colon and its name, those of one workflow.
PAUSE = "pause"
# Changes when a key is rotated or destroyed.
KEYS = "keys"
RESTORING, RESTORED_AT = "restoring", "restored_at"
_ALL = Prepared(sa.select(switches.c.name, switches.c.value))


def pause_of(workflow: str | None) -> str:
    return f"{PAUSE}:{workflow}" if workflow else PAUSE


class Switches:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.values: dict[str, str] = {}

    async def refresh(self) -> None:
        self.values = {row.name: row.value for row in await self._database.fetch(_ALL)}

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

    def was_restored_after(self, time: datetime) -> bool:
        return RESTORED_AT in self.values and datetime.fromisoformat(self.values[RESTORED_AT]) > time
