"""The HTTP interface for agents: registering, heartbeats, searching the registry, and calling tools."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError

from bot.cli.commands.tools import described
from bot.wiring import Running
from config.agents import Registration
from config.fields import Spec
from config.yaml_files import explain
from engine.contracts.base import to_plain
from engine.contracts.envelope import Envelope
from engine.contracts.result import Call, ErrorCode, Result, ToolFailure
from engine.executor.agents.gateway import Gateway
from engine.executor.kinds.http.replies import parse_json

Model = TypeVar("Model", bound=BaseModel)

HEARTBEATS_PER_SILENCE = 3
_STATUSES = {
    ErrorCode.BAD_ARGUMENTS: 400,
    ErrorCode.UNAUTHORIZED: 401,
    ErrorCode.FORBIDDEN: 403,
    ErrorCode.UNKNOWN_TOOL: 404,
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.RATE_LIMITED: 429,
    ErrorCode.LOOP: 508,
}


class Heartbeat(Spec):
    progress: dict[str, str] = {}


class AgentRoutes:
    def __init__(self, running: Running) -> None:
        self._running, self._roster = running, running.company.roster
        self._gateway = Gateway(
            self._roster, running.store.answers, lambda call: running.tools.call(call), self._snapshot
        )

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/agents/register", self._for_agents(self._register)),
            web.post("/agents/heartbeat", self._for_agents(self._heartbeat)),
            web.get("/agents/tools", self._for_agents(self._search)),
            web.post("/agents/call", self._for_agents(self._call)),
            web.get("/agents/data", self._for_agents(self._data)),
        ]

    def _snapshot(self) -> str:
        return self._running.company.workspace.definitions.snapshot

    def _for_agents(self, handle: Callable[[str, web.Request], Awaitable[web.Response]]) -> Handler:
        async def handler(request: web.Request) -> web.Response:
            scheme, _, token = request.headers.get("Authorization", "").partition(" ")
            try:
                if scheme.lower() != "bearer" or (agent := self._roster.holder_of(token.strip())) is None:
                    self._running.engine.note("agents", "request", "bad_token")
                    raise ToolFailure(ErrorCode.UNAUTHORIZED, "send this agent's token as `Authorization: Bearer`")
                return await handle(agent, request)
            except ToolFailure as failure:
                return _response(failure.result, {"type": "error", "payload": _payload(failure.result)})

        return handler

    async def _register(self, agent: str, request: web.Request) -> web.Response:
        registration, grant = _parsed(Registration, written := await request.read()), self._roster.grants[agent]
        if registration.tools and not grant.allows(registration.url):
            raise ToolFailure(ErrorCode.FORBIDDEN, f"the host of `url` is not among `agents.{agent}.hosts`")
        await self._roster.register(agent, registration, written)
        return web.json_response(
            {
                "agent": agent,
                "scopes": grant.scopes,
                "tools": [spec.name for spec in registration.specs(agent, grant)],
                "heartbeat_seconds": grant.stale_after.total_seconds() / HEARTBEATS_PER_SILENCE,
            }
        )

    async def _heartbeat(self, agent: str, request: web.Request) -> web.Response:
        if not await self._roster.beat(agent, _parsed(Heartbeat, await request.read() or b"{}").progress):
            raise ToolFailure(ErrorCode.NOT_FOUND, "this agent is not registered, so call /agents/register first")
        return web.json_response({})

    async def _search(self, agent: str, request: web.Request) -> web.Response:
        scopes, text, tools = self._roster.grants[agent].scopes, request.query.get("q", "")[:2000], self._running.tools
        if text:
            found = await asyncio.to_thread((await tools.finder(self._snapshot())).search, text, scopes)
        else:
            found = (await tools.registry(self._snapshot())).usable(scopes)
        open_to_it = [spec for spec in found if spec.risk != "high" and (spec.scopes or spec.effect == "read")]
        tags = set(request.query.getall("tag", []))
        return web.json_response([described(spec) for spec in open_to_it if tags <= set(spec.tags)])

    async def _call(self, agent: str, request: web.Request) -> web.Response:
        envelope = _parsed(Envelope, await request.read())
        call = await self._gateway.call_for(agent, envelope)
        spec = (await self._running.tools.registry(call.snapshot)).describe(call.tool)
        if spec and spec.effect != "read" and self._running.store.switches.is_paused(None):
            raise ToolFailure(ErrorCode.BUSY, "an operator has paused all writes, so nothing was done")
        result = await self._gateway.answer(agent, call, is_unrepeatable=bool(spec and spec.effect == "write"))
        return _response(result, _answer(envelope, call, result))

    async def _data(self, agent: str, request: web.Request) -> web.Response:
        call = await self._gateway.call_for(agent, Envelope(msg_id="data", to="", parent=request.query.get("parent")))
        references = self._running.tools.bus.references
        assert references
        if ref := request.query.get("file_ref"):
            return web.Response(body=await references.content_of(ref, call.principal))
        return web.json_response(to_plain(await references.data_of(request.query.get("data_ref"), call.principal)))


def _parsed(model: type[Model], body: bytes) -> Model:
    try:
        return model.model_validate(parse_json(body, "application/json"))
    except ValidationError as error:
        path, message, fix = next(iter(explain(model, error)))
        raise ToolFailure(
            ErrorCode.BAD_ARGUMENTS, f"{'.'.join(map(str, path))}: {message} {fix}".lstrip(": ")
        ) from None
    except ToolFailure:
        raise ToolFailure(ErrorCode.BAD_ARGUMENTS, "the body must be JSON, at most 50 levels deep") from None


def _payload(result: Result) -> Any:
    return {"error_code": result.error_code} | result.data if result.error_code else to_plain(result.carried)


def _answer(asked: Envelope, call: Call, result: Result) -> dict[str, Any]:
    update = {
        "sender": asked.to,
        "to": call.sender,
        "type": "error" if result.error_code else "result",
        "payload": _payload(result),
    }
    return asked.model_copy(update=update | call.model_dump(include={"trace_id", "scopes", "hops"})).model_dump()


def _response(result: Result, body: dict[str, Any]) -> web.Response:
    status = _STATUSES.get(result.error_code, 502) if result.error_code else 202 if result.accepted else 200
    return web.json_response(body, status=status)
