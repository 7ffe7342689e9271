"""The MCP SDK's client, and what its errors mean. Importing this loads the SDK."""

import asyncio
import contextlib
import logging
import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, StdioServerParameters, stdio_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from mcp.types import INVALID_PARAMS

from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.mcp.server import Address, SessionForgotten
from engine.executor.kinds.mcp.transport import HttpTrouble, over_http

# They quote addresses, and whatever a server sends.
for _name in ("mcp", "client", "httpx2", "httpcore2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


def connected(address: Address, root: Path, ended: asyncio.Event) -> Client:
    """`ended` is set when the server's process goes, so that no call is sent to a dead one."""
    transport = over_http(address) if address.url else _over_stdio(address, root, ended)
    # The bus checks a result, against the schema in the tool's own file.
    return Client(transport, cache=None, validate_tool_results=False)


@contextlib.asynccontextmanager
async def _over_stdio(address: Address, root: Path, ended: asyncio.Event) -> AsyncIterator[tuple[Any, Any]]:
    program, *args = address.command
    # To `env` the SDK adds only HOME, LOGNAME, PATH, SHELL, TERM and USER.
    server = StdioServerParameters(command=program, args=args, env=dict(address.env), cwd=root)
    forward, forwarded = anyio.create_memory_object_stream[Any]()

    async def watch(messages: Any) -> None:
        with forward, contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for message in messages:
                await forward.send(message)
        ended.set()

    with forward, forwarded, Path(os.devnull).open("w") as nowhere:  # noqa: ASYNC230 - It is no file on a disk.
        async with stdio_client(server, errlog=nowhere) as (read, write), anyio.create_task_group() as watching:
            watching.start_soon(watch, read)
            yield forwarded, write
            watching.cancel_scope.cancel()


def failure_of_call(error: Exception, *, is_read: bool) -> ToolFailure:
    match error:
        case SessionNotFoundError():
            return SessionForgotten()
        case ConnectionClosedError(__cause__=HttpTrouble() as trouble):
            return trouble.failure
        case ConnectionClosedError():
            return ToolFailure(ErrorCode.CONNECTION_LOST, "the connection to the MCP server broke")
        case MCPError():
            # A server can raise any code, or pass one on, halfway through a write.
            code = ErrorCode.BAD_ARGUMENTS if is_read and error.code == INVALID_PARAMS else ErrorCode.SERVER_ERROR
            return ToolFailure(code, f"the MCP server answered with error {error.code}")
    return ToolFailure(ErrorCode.BAD_REPLY, f"the MCP server's reply cannot be read ({type(error).__name__})")


def failure_before_call(error: Exception) -> ToolFailure:
    """Of connecting or listing, so its code always says that nothing happened."""
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    match error:
        case ToolFailure():
            return error
        case TimeoutError():
            return ToolFailure(ErrorCode.UNREACHABLE, "the MCP server did not start in time")
        case UnicodeError():
            return ToolFailure(ErrorCode.MISCONFIGURED, "a header has a character that HTTP does not allow")
        case OSError():
            return ToolFailure(ErrorCode.MISCONFIGURED, f"the MCP server's command cannot be run: {error.strerror}")
        case ConnectionClosedError(__cause__=None):
            return ToolFailure(ErrorCode.UNREACHABLE, "the MCP server ended before it answered")
    failure = failure_of_call(error, is_read=False)
    return ToolFailure(ErrorCode.UNREACHABLE, str(failure)) if failure.result.outcome_unknown else failure
