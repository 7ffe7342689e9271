"""An MCP server made with the official SDK. Run as a program, it speaks over stdio."""

import asyncio
import contextlib
import json
import os
import socket
import sys
from pathlib import Path
from typing import Annotated, Any

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field
from starlette.responses import Response


def new_server(calls):
    server = MCPServer("warehouse", log_level="CRITICAL")

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    async def stock(
        context: Context, sku: str, price: Annotated[float, Field(ge=1e-7, le=2**63)] = 1, user: str = ""
    ) -> dict[str, Any]:
        """Stock level of a SKU: 库存"""
        calls.append(sku)
        meta = {key: value for key, value in context.request_context.meta.items() if key.startswith("errand/")}
        meta["trace"] = context.request_context.meta.get("traceparent", "")[3:35]
        return {"sku": sku, "price": price, "user": user, "meta": meta, "pid": os.getpid()}

    @server.tool(name="text.say")
    async def say(texts: list[str], times: int = 1) -> CallToolResult:
        return CallToolResult(content=[TextContent(type="text", text=text * times) for text in texts])

    @server.tool()
    async def surroundings() -> dict[str, Any]:
        return {"env": dict(os.environ), "folder": str(Path.cwd())}

    @server.tool()
    async def fail() -> CallToolResult:
        return CallToolResult(content=[TextContent(type="text", text="hunter2")], is_error=True)

    @server.tool()
    async def stall() -> None:
        await asyncio.Event().wait()

    @server.tool()
    async def die() -> None:
        assert __name__ == "__main__"
        os._exit(1)

    return server


class HttpServer:
    """`legacy` makes it a server with sessions, as before protocol 2026-07-28. `answer` replaces its replies."""

    def __init__(self, *, legacy=False, json_response=False):
        self.calls, self.headers, self.answer, self.port = [], [], None, 0
        self._legacy, self._json_response = legacy, json_response

    async def __aenter__(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/mcp"
        self._app = new_server(self.calls).streamable_http_app(json_response=self._json_response)
        config = uvicorn.Config(self._handle, interface="asgi3", log_config=None, log_level="critical", ws="none")
        config.timeout_graceful_shutdown = 0.1
        self._server = uvicorn.Server(config)
        self._server.capture_signals = contextlib.nullcontext
        self._serving = asyncio.create_task(self._server.serve([listener]))
        while not self._server.started:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return self

    async def __aexit__(self, *exception):
        for connection in list(self._server.server_state.connections):
            connection.transport.abort()
        self._server.should_exit = True
        await self._serving

    async def _handle(self, scope, receive, send):
        app = self._app
        if scope["type"] == "http":
            self.headers.append(headers := {name.decode(): value.decode() for name, value in scope["headers"]})
            is_probe = headers.get("mcp-method") == "server/discover"
            app = self.answer or (Response(status_code=400) if self._legacy and is_probe else app)
        await app(scope, receive, send)


COMMAND = json.dumps([sys.executable, __file__])

if __name__ == "__main__":
    print("hunter2 on stderr", file=sys.stderr, flush=True)
    print("hunter2 on stdout", flush=True)
    new_server([]).run()
