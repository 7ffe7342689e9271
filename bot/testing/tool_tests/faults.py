"""What Errand makes of a timeout, an empty reply and an error from a tool. A stand-in gives them, never the system."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta

from aiohttp import web

from adapters.findings import Finding, Verdict
from bot.testing.tool_tests.trial import Trial
from config.secrets import VARIABLE
from config.tools.base import ToolSpec
from config.tools.http import HttpToolSpec
from config.tools.http_auth import Auth
from engine.contracts.ports import Tool
from engine.contracts.result import Call, ErrorCode, Result, ToolFailure
from engine.executor.kinds.http import HttpPool, HttpTool

_STALL_FOR = timedelta(milliseconds=50)
_FAULTS = ("timeout", "empty reply", "error")


@dataclass(frozen=True)
class _StandIn:
    spec: ToolSpec
    fault: str

    async def __call__(self, call: Call) -> object:
        if self.fault == "timeout":
            await asyncio.Event().wait()
        if self.fault == "error":
            raise ToolFailure(ErrorCode.SERVER_ERROR, "the system failed")
        return {}


async def fault_findings(trial: Trial, pool: HttpPool) -> list[Finding]:
    findings = []
    for fault in _FAULTS:
        spec = trial.spec.model_copy(update={"timeout": _STALL_FOR}) if fault == "timeout" else trial.spec
        async with _standing_in(spec, fault, pool) as tool:
            result = await trial.send(tool, trial.fitting_args())
        findings.append(_verdict(spec, fault, result).on(f"{spec.name} {fault}"))
    return findings


@asynccontextmanager
async def _standing_in(spec: ToolSpec, fault: str, pool: HttpPool) -> AsyncIterator[Tool]:
    if not isinstance(spec, HttpToolSpec):
        yield _StandIn(spec, fault)
        return

    async def answer(request: web.BaseRequest) -> web.Response:
        if fault == "timeout":
            await asyncio.sleep(1)
        return web.json_response({}, status=500 if fault == "error" else 200)

    runner = web.ServerRunner(web.Server(answer, access_log=None), shutdown_timeout=0.01)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        # Without its credentials, which a stand-in has no use for.
        path = VARIABLE.sub("x", re.sub(r"^(https?://)?[^/?]*", "", spec.url))
        local = {"url": f"http://127.0.0.1:{runner.addresses[0][1]}{path}", "headers": {}, "auth": Auth()}
        yield HttpTool(spec.model_copy(update=local), pool)
    finally:
        await runner.cleanup()


def _verdict(spec: ToolSpec, fault: str, result: Result) -> Verdict:
    if result.status == "success":
        if fault != "empty reply":
            return Verdict("failed", "It would be taken for a success.", "Report this as a bug in Errand.")
        if spec.kind in ("sql", "smtp", "imap"):
            return Verdict("ok", "Errand itself builds its result, so an empty one is true.")
        fix = "Say in `output` what a result must have"
        if isinstance(spec, HttpToolSpec) and spec.loose_output:
            fix += ", and remove `loose_output`"
        return Verdict("warning", "`{}` would be taken for a result.", f"{fix}.")
    if spec.effect == "read":
        return Verdict("ok", "It would be an error, and never taken for no data.")
    if spec.effect == "idempotent_write":
        return Verdict("ok", "The write would not count as done, and any repeat would carry the same key.")
    return Verdict("ok", f"The write would not be repeated, and {'be looked up' if spec.lookup else 'go to a person'}.")
