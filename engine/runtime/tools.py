"""The executor as runs, agents and commands reach it: by snapshot, and with the caller verified."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from config.definitions import Definitions
from config.people import Directory
from config.workspace import Workspace
from engine.contracts.request import Principal
from engine.contracts.result import CALLER_MISSING, WHOLE, Call, ErrorCode, Result
from engine.executor.agents.roster import Roster
from engine.executor.bus import Bus
from engine.executor.finder import ToolFinder
from engine.executor.registry import Registry
from engine.nlp.embeddings import Embedder

if TYPE_CHECKING:
    from engine.state.store import Store


class Tools:
    def __init__(
        self,
        workspace: Workspace,
        store: Store | None,
        bus: Bus,
        registry_of: Callable[[Definitions], Registry],
        roster: Roster,
        embedder: Embedder | None,
    ) -> None:
        """Without a store, only the workspace's own snapshot can be used."""
        self.bus, self._workspace, self._store = bus, workspace, store
        self._registry_of, self.roster, self._embedder = registry_of, roster, embedder
        self._registries = {workspace.definitions.snapshot: registry_of(workspace.definitions)}
        self._finders: dict[str, ToolFinder] = {}

    async def call(self, call: Call) -> Result:
        directory = self._workspace.directory
        if _must_wait(call, directory):
            return CALLER_MISSING
        if call.principal.kind == "person":
            if (person := directory.get(call.principal.id)) is None and not call.is_cleanup:
                return Result.error(ErrorCode.FORBIDDEN, f"`{call.principal.id}` has left")
            call = call.model_copy(update={"caller": person.facts if person else call.caller})
        return await self.bus.call(await self.registry(call.snapshot), call)

    async def look_up(
        self, principal: Principal, snapshot: str, trace_id: str, tool: str, args: dict[str, Any], scopes: list[str]
    ) -> Result:
        """A read that is no task of a run."""
        origin = {"principal": principal, "snapshot": snapshot, "trace_id": trace_id}
        return await self.call(
            Call(tool=tool, args=args, scopes=scopes, max_effect="read", size_budget=WHOLE, **origin)
        )

    async def registry(self, snapshot: str) -> Registry:
        if snapshot not in self._registries:
            from engine.state.repositories.snapshots import SnapshotUnreadable

            assert self._store
            try:
                self._registries[snapshot] = self._registry_of(await self._store.snapshots.get(snapshot))
            except SnapshotUnreadable:
                # Its calls fail like those to any tool that is gone, and so reach a person.
                return self._registry_of(Definitions({}))
        return self._registries[snapshot]

    async def finder(self, snapshot: str) -> ToolFinder:
        registry = await self.registry(snapshot)
        finder = self._finders.setdefault(snapshot, ToolFinder(registry, self.bus.health, self._embedder))
        finder.lessons = await self._store.lessons.recent() if self._store else finder.lessons
        return finder


def _must_wait(call: Call, directory: Directory) -> bool:
    """Nothing is done for a missing person, but access still ends on time, and their reports are still posted."""
    if call.is_cleanup:
        return False
    if call.principal.kind == "person":
        return directory.is_missing(call.principal.id)
    is_write = call.max_effect != "read" and not call.is_built_in
    return is_write and (call.principal.acts_for or call.principal.owner) in directory.missing
