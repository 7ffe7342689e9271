"""The pools that tools share, and the tool of each kind that uses them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from config.definitions import Definitions
from config.tools.base import ToolSpec
from config.tools.http import HttpToolSpec
from config.tools.mail import ImapToolSpec, SmtpToolSpec
from config.tools.mcp import McpToolSpec
from config.tools.prometheus import PrometheusToolSpec
from config.tools.python import PythonToolSpec
from config.tools.sql import SqlToolSpec
from config.tools.table_file import TableFileSpec
from config.workspace import Workspace
from engine.contracts.ports import Tool
from engine.contracts.result import Call
from engine.executor.kinds.http import HttpPool, HttpTool
from engine.executor.kinds.mcp.sessions import McpSessions
from engine.executor.kinds.mcp.tool import McpTool
from engine.executor.kinds.prometheus.tool import PrometheusTool
from engine.executor.kinds.python.tool import python_tool
from engine.executor.kinds.table.tool import TableFileTool
from engine.executor.sandboxes import Sandboxes

if TYPE_CHECKING:
    from engine.executor.kinds.sql.tool import SqlPools


@dataclass(frozen=True)
class _LazyTool:
    """It imports its drivers when it is called, so a command that only reads the spec does not wait for them."""

    spec: ToolSpec
    build: Callable[[], Tool]

    async def __call__(self, call: Call) -> object:
        return await self.build()(call)


class Connections:
    """Shared by every snapshot: addresses of databases are settings, so a run never pins them."""

    def __init__(self, workspace: Workspace) -> None:
        self.http = HttpPool()
        self._sql: SqlPools | None = None
        self._databases = workspace.settings.databases
        self.prometheus = workspace.settings.prometheus
        self.mcp = McpSessions(workspace.root)
        self._root, self._sandboxes = workspace.root, Sandboxes(workspace)

    def tool(self, spec: ToolSpec, definitions: Definitions) -> Tool:
        if spec.sandbox and self._sandboxes.objection(spec, definitions):
            spec = spec.model_copy(update={"sandbox": False})
        match spec:
            case SqlToolSpec():
                return _LazyTool(spec, partial(self._sql_tool, spec))
            case SmtpToolSpec() | ImapToolSpec():
                return _LazyTool(spec, partial(self._mail_tool, spec))
            case McpToolSpec():
                return McpTool(spec, self.mcp)
            case TableFileSpec():
                return TableFileTool(spec, self._root)
            case PrometheusToolSpec():
                return PrometheusTool(spec, self.prometheus, self.http)
            case PythonToolSpec():
                return python_tool(spec, definitions, self._root)
        assert isinstance(spec, HttpToolSpec)
        return HttpTool(spec, self.http)

    async def close(self) -> None:
        await self.http.close()
        if self._sql:
            await self._sql.close()
        await self.mcp.close()

    def _sql_tool(self, spec: SqlToolSpec) -> Tool:
        from engine.executor.kinds.sql.tool import SqlPools, SqlTool

        self._sql = self._sql or SqlPools(self._databases, self._root)
        return SqlTool(spec, self._sql)

    def _mail_tool(self, spec: SmtpToolSpec | ImapToolSpec) -> Tool:
        from engine.executor.kinds.mail.imap import ImapTool
        from engine.executor.kinds.mail.smtp import SmtpTool

        return SmtpTool(spec, self.http) if isinstance(spec, SmtpToolSpec) else ImapTool(spec, self.http)
