"""The tools that one snapshot of a workspace can call."""

from collections.abc import Collection, Iterable

from config.definitions import Definitions
from config.tools.base import ToolSpec
from engine.contracts.ports import Tool
from engine.executor.agents.roster import Roster
from engine.executor.agents.tool import AgentTool
from engine.executor.connections import Connections


class Registry:
    def __init__(
        self, definitions: Definitions, connections: Connections, roster: Roster, built_in: Iterable[Tool] = ()
    ) -> None:
        self._configured = {name: connections.tool(spec, definitions) for name, spec in definitions.tools.items()}
        of_reports = [connections.tool(spec, definitions) for spec in definitions.report_tools.values()]
        self._built_in = {tool.spec.name: tool for tool in (*built_in, *of_reports)}
        self._roster, self._pool = roster, connections.http

    def get(self, name: str) -> Tool | None:
        if spec := self._roster.describe(name):
            return AgentTool(spec, self._roster, self._pool)
        return self._built_in.get(name) or self._configured.get(name)

    def describe(self, name: str) -> ToolSpec | None:
        tool = self.get(name)
        return tool.spec if tool else None

    def specs(self) -> list[ToolSpec]:
        """The workspace's and its agents'. Built-in tools are Errand's own business."""
        return [*(tool.spec for tool in self._configured.values()), *self._roster]

    def usable(self, scopes: Collection[str]) -> list[ToolSpec]:
        absent = {spec.name for spec in self._roster if self._roster.absence(spec.agent)}
        return [
            spec for spec in self.specs() if {*spec.scopes} <= {*scopes} and not (spec.is_off or spec.name in absent)
        ]
