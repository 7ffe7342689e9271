"""The planner of the definitions that a run has pinned, by which its steps' fields are read."""

import asyncio
from dataclasses import replace

from config.cache import Cache
from config.workspace import Workspace
from engine.orchestrator.planning.planner import Planner, PlanReport
from engine.runtime.tools import Tools
from engine.state.store import Store
from ontology.rules import RuleBook


class PinnedPlanners:
    def __init__(
        self, workspace: Workspace, store: Store, tools: Tools, current: Planner, plan_report: PlanReport
    ) -> None:
        self._workspace, self._store, self._tools, self._plan_report = workspace, store, tools, plan_report
        self._planners = {current.snapshot: current}

    async def of(self, snapshot: str) -> Planner:
        """Raises WorkspaceError."""
        if snapshot not in self._planners:
            definitions = await self._store.snapshots.get(snapshot)
            rulebook = await asyncio.to_thread(RuleBook, definitions.rule_sources, Cache(self._workspace.state_folder))
            workspace, registry = (
                replace(self._workspace, definitions=definitions),
                await self._tools.registry(snapshot),
            )
            self._planners[snapshot] = Planner(workspace, rulebook, registry, self._plan_report)
        return self._planners[snapshot]
