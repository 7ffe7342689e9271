"""How much an HTTP tool or an MCP server may answer."""

from typing import Any

from engine.contracts.result import ErrorCode, ToolFailure

MAX_REPLY_BYTES = 5_000_000
MAX_REPLY_DEPTH = 50


def too_large() -> ToolFailure:
    return ToolFailure(ErrorCode.TOO_LARGE, "the reply is larger than 5 MB")


def refuse_deep_nesting(values: list[Any]) -> None:
    level = values
    for _ in range(MAX_REPLY_DEPTH):
        containers = [value for value in level if isinstance(value, dict | list)]
        level = [item for value in containers for item in (value.values() if isinstance(value, dict) else value)]
    if level:
        raise ToolFailure(ErrorCode.TOO_LARGE, f"the reply nests deeper than {MAX_REPLY_DEPTH} levels")
