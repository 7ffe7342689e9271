"""The servers of MCP tools. Each is connected to and asked for its list, and no tool is called."""

import asyncio

from adapters import findings
from adapters.findings import Finding, Verdict
from config.problems import suggest
from config.secrets import is_set
from config.tools.mcp import McpToolSpec
from config.workspace import Workspace
from engine.contracts.result import ToolFailure
from engine.executor.kinds.mcp.sessions import McpSessions


async def check_mcp_tools(workspace: Workspace) -> list[Finding]:
    sessions = McpSessions(workspace.root)

    async def check(tool: McpToolSpec) -> Finding:
        file = workspace.definitions.origins["tools", tool.name].file
        return (await _verdict_on(tool, file, sessions)).on(f"Tool {tool.name}")

    tools = [tool for tool in workspace.definitions.tools.values() if isinstance(tool, McpToolSpec)]
    try:
        return await asyncio.gather(*map(check, tools))
    finally:
        await sessions.close()


async def _verdict_on(tool: McpToolSpec, file: str, sessions: McpSessions) -> Verdict:
    if unset := ", ".join(sorted(name for name in tool.variables if not is_set(name))):
        if tool.optional:
            return Verdict("untested", f"It is off, as it lacks {unset}.")
        return Verdict("failed", f"It lacks {unset}.", "Set each variable where Errand runs.")
    fix = (
        f"Check the server, and `url` and `headers` in {file}."
        if tool.url
        else f"Run the `command` of {file} in the workspace's folder, with its `env`, to see what it prints."
    )
    try:
        async with asyncio.timeout(findings.DEADLINE_SECONDS), sessions.using(tool) as session:
            offered = [offer.name for offer in await session.tools()]
    except TimeoutError:
        return Verdict("failed", f"Its server did not answer in {findings.DEADLINE_SECONDS:g} s.", fix)
    except ToolFailure as failure:
        return Verdict("failed", f"Its server cannot be used: {failure}.", fix)
    if tool.remote_name not in offered:
        return Verdict("failed", f"Its server has no tool `{tool.remote_name}`.", suggest(tool.remote_name, offered))
    return Verdict("ok", "Its server offers it.")
