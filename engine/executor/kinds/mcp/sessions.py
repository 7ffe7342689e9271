"""One session with each MCP server, shared by all calls."""

import asyncio
import contextlib
import contextvars
import importlib
from collections.abc import AsyncIterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from config.tools.mcp import McpServer
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.mcp.server import Address, SessionForgotten

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult, Tool

MAX_PAGES = 100
START_SECONDS = 60
CLOSE_SECONDS = 10
IDLE_SECONDS = 600


class Session:
    """A task of its own opens and closes it, since anyio's cancel scopes must end in the task that began them."""

    _client: "Client"

    def __init__(self, address: Address, root: Path) -> None:
        self.ended = asyncio.Event()
        self._settled = asyncio.Event()
        self._failure: ToolFailure | None = ToolFailure(ErrorCode.UNREACHABLE, "the MCP session was closed")
        self._tools: dict[str, Tool] = {}
        self._users, self._was_used = 0, False
        # An empty context, as it outlives the call that happens to start it.
        self.owner = asyncio.create_task(self._own(address, root), context=contextvars.Context())

    @contextlib.asynccontextmanager
    async def in_use(self) -> AsyncIterator["Session"]:
        self._users += 1
        try:
            await self._settled.wait()
            if self._failure:
                raise self._failure
            yield self
        except SessionForgotten:
            self.ended.set()
            raise
        finally:
            self._users, self._was_used = self._users - 1, True

    async def tools(self) -> list["Tool"]:
        from engine.executor.kinds.mcp.client import failure_before_call

        tools: list[Tool] = []
        cursor = None
        for _ in range(MAX_PAGES):
            try:
                page = await self._client.list_tools(cursor=cursor)
            except Exception as error:  # noqa: BLE001 - The SDK's errors quote what the server said.
                raise failure_before_call(error) from None
            tools += page.tools
            if not (cursor := page.next_cursor):
                return tools
        raise ToolFailure(ErrorCode.MISCONFIGURED, f"the MCP server lists more than {MAX_PAGES} pages of tools")

    async def offered(self, name: str) -> "Tool":
        if name not in self._tools:
            self._tools = {tool.name: tool for tool in await self.tools()}
        if name not in self._tools:
            raise ToolFailure(ErrorCode.MISCONFIGURED, f"the MCP server has no tool `{name}`")
        return self._tools[name]

    async def call(self, name: str, args: dict[str, Any], meta: Any, *, is_read: bool) -> "CallToolResult":
        from engine.executor.kinds.mcp.client import failure_of_call

        try:
            return await self._client.call_tool(name, args, meta=meta)
        except Exception as error:  # noqa: BLE001 - The SDK's errors quote what the server said.
            raise failure_of_call(error, is_read=is_read) from None

    async def close(self) -> None:
        if not (self._settled.is_set() or self.ended.is_set()):
            self.owner.cancel()
        self.ended.set()
        await asyncio.wait([self.owner])
        self._settled.set()

    async def _own(self, address: Address, root: Path) -> None:
        try:
            # Loading the SDK would hold up the event loop.
            await asyncio.to_thread(importlib.import_module, "engine.executor.kinds.mcp.client")
            await self._hold_open(address, root)
        finally:
            self.ended.set()
            self._settled.set()

    async def _hold_open(self, address: Address, root: Path) -> None:
        from engine.executor.kinds.mcp.client import connected, failure_before_call

        try:
            async with asyncio.timeout(START_SECONDS) as deadline, connected(address, root, self.ended) as self._client:
                deadline.reschedule(None)
                self._failure = None
                self._settled.set()
                await self._until_ended_or_idle()
                deadline.reschedule(asyncio.get_running_loop().time() + CLOSE_SECONDS)
        except Exception as error:  # noqa: BLE001 - Whoever waits for the session is told instead.
            self._failure = failure_before_call(error)

    async def _until_ended_or_idle(self) -> None:
        """Idleness also ends a session that an edit or a new secret has left behind."""
        while not self.ended.is_set():
            self._was_used = False
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.ended.wait(), IDLE_SECONDS)
            if not (self._users or self._was_used):
                self.ended.set()


class McpSessions:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._current: dict[Address, Session] = {}
        self._unclosed: set[Session] = set()

    def using(self, server: McpServer) -> contextlib.AbstractAsyncContextManager[Session]:
        address = Address.of(server)
        self._current = {known: session for known, session in self._current.items() if not session.ended.is_set()}
        if address not in self._current:
            session = self._current[address] = Session(address, self._root)
            self._unclosed.add(session)
            session.owner.add_done_callback(lambda _: self._unclosed.discard(session))
        return self._current[address].in_use()

    async def close(self) -> None:
        await asyncio.gather(*(session.close() for session in self._unclosed))
