"""Where an MCP server is, and the failure that says it has restarted."""

from dataclasses import dataclass

from config.secrets import expand
from config.tools.mcp import McpServer
from engine.contracts.result import ErrorCode, ToolFailure


class SessionForgotten(ToolFailure):
    """The server has restarted, and turned the request away unread."""

    def __init__(self) -> None:
        super().__init__(ErrorCode.UNREACHABLE, "the MCP server does not keep its session")


@dataclass(frozen=True, repr=False)
class Address:
    """With its variables filled in, so that a rotated secret gets a new session."""

    command: tuple[str, ...]
    env: frozenset[tuple[str, str]]
    url: str
    headers: frozenset[tuple[str, str]]

    @classmethod
    def of(cls, server: McpServer) -> "Address":
        env, headers = (
            frozenset((name, expand(value)) for name, value in pairs.items()) for pairs in (server.env, server.headers)
        )
        return cls(tuple(map(expand, server.command)), env, expand(server.url or ""), headers)
