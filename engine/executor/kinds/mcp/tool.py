"""Tools that an MCP server offers."""

import json
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING

from config.secrets import VARIABLE, value_of
from config.tools.base import CALLER, IDEMPOTENCY_KEY
from config.tools.mcp import McpToolSpec
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.executor.kinds.limits import MAX_REPLY_BYTES, refuse_deep_nesting, too_large
from engine.executor.kinds.mcp.server import SessionForgotten
from engine.executor.kinds.mcp.sessions import McpSessions
from engine.executor.masking import Mask
from engine.executor.schemas import as_json
from engine.tracing import context_of

if TYPE_CHECKING:
    from mcp.types import CallToolResult


@dataclass(frozen=True)
class McpTool:
    spec: McpToolSpec
    sessions: McpSessions

    async def __call__(self, call: Call) -> object:
        try:
            result = await self._ask(call)
        except SessionForgotten:
            result = await self._ask(call)
        if result.is_error:
            # Its text can quote data or secrets, and does not say how far a write got.
            code = ErrorCode.REJECTED if self.spec.effect == "read" else ErrorCode.SERVER_ERROR
            raise ToolFailure(code, "the MCP server reports that the tool failed; see the server's log")
        given = VARIABLE.findall(repr([self.spec.env, self.spec.headers, self.spec.command]))
        return Mask((), map(value_of, given))(_data(result))

    async def _ask(self, call: Call) -> "CallToolResult":
        spec, supplied = self.spec, call.supplied
        if lacking := sorted(name for name in spec.bind.values() if name != IDEMPOTENCY_KEY and not supplied.get(name)):
            # Without it, a server may well answer for everyone.
            raise ToolFailure(ErrorCode.FORBIDDEN, f"the caller has no {', '.join(lacking)}")
        args = call.args | {argument: supplied[name] for argument, name in spec.bind.items()}
        meta = {f"errand/{name}": supplied[name] for name in (CALLER, IDEMPOTENCY_KEY) if supplied[name]}
        meta |= context_of(call.trace_id, call.span_key)
        async with self.sessions.using(spec) as session:
            offered = await session.offered(spec.remote_name)
            plain = as_json(args, spec.input or offered.input_schema)
            return await session.call(offered.name, plain, meta, is_read=spec.effect == "read")


def _data(result: "CallToolResult") -> object:
    if result.structured_content is not None:
        texts = [json.dumps(result.structured_content, ensure_ascii=False, separators=(",", ":"))]
    else:
        texts = [block.text for block in result.content if block.type == "text"]
    if sum(len(text.encode()) for text in texts) > MAX_REPLY_BYTES:
        raise too_large()
    try:
        parts = [json.loads(text, parse_float=Decimal, parse_constant=lambda _: None) for text in texts]
    except (ValueError, RecursionError):
        parts = []
    if not parts:
        return {"text": "\n".join(texts)}
    refuse_deep_nesting(parts)
    # Servers send a list as one block for each item.
    return parts if parts[1:] else parts[0]
