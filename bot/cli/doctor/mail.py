"""The servers of mail tools. Each is logged in to, and no mail is sent or read."""

import asyncio

from adapters import findings
from adapters.findings import Finding
from config.tools.mail import ImapToolSpec, SmtpToolSpec
from config.workspace import Workspace
from engine.executor.kinds.mail.checking import check_mail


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
