"""Where a system says that a write which it had accepted is finished."""

import contextlib
import hashlib

from aiohttp import web

from bot.wiring import Running
from config.secrets import Unset, expand
from engine.contracts.ports import NotStored
from engine.contracts.request import Reported
from engine.contracts.result import Result, ToolFailure
from engine.executor.kinds.http.replies import parse_json
from engine.executor.mappings import to_ours
from engine.executor.signing import TIMESTAMP, is_signed
from engine.run.state.run import run_id_of


def callback_route(running: Running) -> web.RouteDef:
    async def take(request: web.Request) -> web.Response:
        tool, body = request.match_info["tool"], await request.read()
        try:
            data = parse_json(body, "application/json")
        except ToolFailure:
            data = None
        key = data.get("idempotency_key") if isinstance(data, dict) else None
        if not isinstance(key, str):
            return web.json_response({"error": "Send a JSON object with the write's `idempotency_key`."}, status=400)
        secret, snapshot = await _secret(running, tool, key)
        if not (secret and is_signed(secret, body, request.headers, running.clock.now())):
            running.engine.note("tools", "callback", "bad_signature")
            return web.json_response({"error": "The key, the signature or its timestamp is wrong."}, status=401)
        spec = (await running.tools.registry(snapshot)).describe(tool)
        try:
            data = to_ours(data, spec.map_output if spec else {})
        except ToolFailure as failure:
            return web.json_response({"error": f"{failure}."}, status=400)
        name = f"{tool} {hashlib.sha256(body).hexdigest()} {request.headers[TIMESTAMP]}"
        try:
            await running.engine.accept(
                Reported(id=name, tool=tool, idempotency_key=key, data=Result.success(data).data)
            )
        except NotStored:
            return web.json_response({"error": "It could not be stored. Send it again."}, status=503)
        return web.json_response({})

    return web.post("/tools/{tool}/callback", take)


async def _secret(running: Running, tool: str, key: str) -> tuple[str, str]:
    """With its snapshot. Both come from the run's own plan, which outlives an edit to the tool's file."""
    stored = await running.store.runs.get(run_id_of(key)) if key.isascii() and key.isprintable() else None
    task_id = key.partition("-")[2]
    if stored and (plan := stored.run.plan) and task_id in stored.run.tasks:
        policy = plan.task(task_id).follow_ups.get(tool)
        with contextlib.suppress(Unset):
            if policy and policy.pending:
                return expand(policy.pending.callback_secret or ""), plan.snapshot
    return "", ""
