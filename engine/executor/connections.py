"""The pools that tools share, and the tool of each kind that uses them."""

from config.definitions import Definitions
from config.tools.base import ToolSpec
from config.tools.http import HttpToolSpec
from config.tools.mail import ImapToolSpec, SmtpToolSpec
from config.tools.mcp import McpToolSpec
from config.tools.python import PythonToolSpec
from config.tools.sql import SqlToolSpec
from config.tools.table_file import TableFileSpec
from config.workspace import Workspace
from engine.contracts.ports import Tool
from engine.executor.kinds.http import HttpPool, HttpTool
from engine.executor.kinds.mail.imap import ImapTool
from engine.executor.kinds.mail.smtp import SmtpTool
from engine.executor.kinds.mcp.sessions import McpSessions
from engine.executor.kinds.mcp.tool import McpTool
from engine.executor.kinds.python.tool import python_tool
from engine.executor.kinds.sql.tool import SqlPools, SqlTool
from engine.executor.kinds.table.tool import TableFileTool
from engine.executor.sandboxes import Sandboxes


class Connections:
    """Shared by every snapshot: addresses of databases are settings, so a run never pins them."""

    def __init__(self, workspace: Workspace) -> None:
        self.http = HttpPool()
        self.sql = SqlPools(workspace.settings.databases, workspace.root)
        self.mcp = McpSessions(workspace.root)
        self._root, self._sandboxes = workspace.root, Sandboxes(workspace)

    def tool(self, spec: ToolSpec, definitions: Definitions) -> Tool:
        if spec.sandbox and self._sandboxes.objection(spec, definitions):
            spec = spec.model_copy(update={"sandbox": False})
        match spec:
            case SqlToolSpec():
                return SqlTool(spec, self.sql)
            case SmtpToolSpec():
                return SmtpTool(spec, self.http)
            case ImapToolSpec():
                return ImapTool(spec, self.http)
            case McpToolSpec():
                return McpTool(spec, self.mcp)
            case TableFileSpec():
                return TableFileTool(spec, self._root)
            case PythonToolSpec():
                return python_tool(spec, definitions, self._root)
        assert isinstance(spec, HttpToolSpec)
        return HttpTool(spec, self.http)

    async def close(self) -> None:
        await self.http.close()
        await self.sql.close()
        await self.mcp.close()
