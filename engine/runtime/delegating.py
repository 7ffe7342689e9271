"""The built-in tool that sets a delegation."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import TYPE_CHECKING

from config.tools.base import ToolSpec
from config.workspace import Workspace
from engine.contracts.ballot import Delegation
from engine.contracts.result import Call
from engine.orchestrator.planning import delegation
from engine.runtime.queues.work import WorkQueue, wake_now

if TYPE_CHECKING:
    from engine.state.store import Store


@dataclass(frozen=True)
class Delegate:
    """Without a store it can only be planned with."""

    workspace: Workspace
    store: Store | None = None
    queue: WorkQueue | None = None
    spec: ToolSpec = delegation.TOOL

    async def __call__(self, call: Call) -> object:
        assert self.store and self.queue
        person, delegate = (self.workspace.directory.get(name) for name in (call.principal.id, call.args["delegate"]))
        if call.principal.kind != "person" or not (person and delegate) or person == delegate:
            return {"is_set": False}
        zone = self.workspace.settings.offices[person.office].zone
        starts, ends = (_moment(call.args[edge]).replace(tzinfo=zone) for edge in ("starts", "ends"))
        await self.store.delegations.set(Delegation(person=person.id, delegate=delegate.id, starts=starts, ends=ends))
        await wake_now(self.queue, await self.store.waits.runs_waiting_for([person.id]))
        return {"is_set": True}


def _moment(edge: date) -> datetime:
    return edge if isinstance(edge, datetime) else datetime.combine(edge, time())
