"""The Prometheus servers. Each report's query is tried on the last minutes."""

import asyncio
import time

from adapters import findings
from adapters.findings import Finding, Verdict
from config.prometheus import setting_of
from config.settings import variable_for
from config.tools.prometheus import PrometheusToolSpec, over
from config.workspace import Workspace
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.http import HttpPool
from engine.executor.kinds.prometheus.client import client_for

_WINDOW_SECONDS = 900


async def check_prometheus(workspace: Workspace) -> list[Finding]:
    settings, pool = workspace.settings.prometheus, HttpPool()

    async def verdict_on(server: str | None, query: str, seconds: int = _WINDOW_SECONDS) -> Verdict:
        setting = setting_of(server)
        fix = f"Check that it is running, and `{'.'.join(setting)}` or {variable_for(*setting, 'url')}."
        try:
            async with asyncio.timeout(findings.DEADLINE_SECONDS):
                found = await client_for(settings, server, pool).instant(over(query, seconds), int(time.time()))
        except TimeoutError:
            return Verdict("failed", f"It did not answer in {findings.DEADLINE_SECONDS:g} s.", fix)
        except ToolFailure as failure:
            is_the_query = failure.result.error_code == ErrorCode.BAD_STATEMENT
            return Verdict("failed", f"It cannot be used: {failure}.", "Correct `promql`." if is_the_query else fix)
        if not found:
            fix = "Check the metric's name and labels, and that `step` is at least four scrape intervals."
            return Verdict("warning", "Its query gives no series now.", fix)
        return Verdict("ok", "It answers.")

    checks = {
        f"Prometheus {name or ''}".strip(): verdict_on(name, "1")
        for name in (None, *settings.servers)
        if settings.server(name)
    }
    for name, tool in workspace.definitions.report_tools.items():
        if isinstance(tool, PrometheusToolSpec):
            seconds = int(tool.step.total_seconds()) if tool.step else _WINDOW_SECONDS
            checks[f"Source {name}"] = verdict_on(tool.server, tool.query, seconds)
    try:
        verdicts = await asyncio.gather(*checks.values())
    finally:
        await pool.close()
    return [verdict.on(subject) for subject, verdict in zip(checks, verdicts, strict=True)]
