"""Mail and MCP tools, and those marked `sandbox`.

A mail server is logged in to, and an MCP server is asked for its list. No mail is sent or read, and no tool is called.
"""

import asyncio

from adapters import findings
from adapters.findings import Finding, Verdict
from config.problems import suggest
from config.secrets import is_set
from config.tools.mail import ImapToolSpec, SmtpToolSpec
from config.tools.mcp import McpToolSpec
from config.tools.sql import SqlToolSpec
from config.workspace import Workspace
from engine.contracts.result import ToolFailure
from engine.executor.kinds.mail.checking import check_mail
from engine.executor.kinds.mcp.sessions import McpSessions
from engine.executor.sandboxes import Sandboxes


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


async def check_mail_tools(workspace: Workspace) -> list[Finding]:
    people = [*workspace.directory.holders(workspace.settings.operators), *workspace.directory]
    email = next((person.email for person in people if person.email), None)

    async def check(tool: ImapToolSpec | SmtpToolSpec) -> Finding:
        subject, file = f"Tool {tool.name}", workspace.definitions.origins["tools", tool.name].file
        if tool.is_off:
            return Finding(subject, "ok", f"It is off until {', '.join(sorted(tool.variables))} are set.")
        result = await check_mail(tool, email, seconds=findings.DEADLINE_SECONDS)
        if result.error_code:
            return Finding(subject, "failed", f"It cannot be used: {result.data['message']}.", f"Check {file}.")
        return Finding(
            subject, "ok", f"Its server accepts {'the login' if result.data['login_tried'] else 'a connection'}."
        )

    tools = workspace.definitions.tools.values()
    return await asyncio.gather(*(check(tool) for tool in tools if isinstance(tool, ImapToolSpec | SmtpToolSpec)))


def check_sandboxes(workspace: Workspace) -> list[Finding]:
    """What a dry run does with each."""
    sandboxes, found = Sandboxes(workspace), []
    for spec in workspace.definitions.tools.values():
        if not spec.sandbox or spec.effect == "read":
            continue
        subject = f"Sandbox tool {spec.name}"
        if objection := sandboxes.objection(spec, workspace.definitions):
            message = f"`errand chat` and `errand test` never write to its system, since {objection}."
            fix = "If that is a real system, remove `sandbox: true` from the tool's file."
            found.append(Finding(subject, "warning", message, fix))
        elif isinstance(spec, SqlToolSpec):
            message = f"`errand chat` really writes to the workspace's own database `{spec.database}`."
            found.append(Finding(subject, "ok", message))
        else:
            message = "`errand chat` and `errand test` really make this write, and anyone can approve it there."
            fix = "Unless it reaches only a test system, remove `sandbox: true` from the tool's file."
            found.append(Finding(subject, "warning", message, fix))
    return found
