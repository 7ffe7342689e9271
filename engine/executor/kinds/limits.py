"""How much an HTTP tool or an MCP server may answer."""

from engine.contracts.result import ErrorCode, ToolFailure

MAX_REPLY_BYTES = 5_000_000
MAX_REPLY_DEPTH = 50


def too_large() -> ToolFailure:
    return ToolFailure(ErrorCode.TOO_LARGE, "the reply is larger than 5 MB")


def too_deep() -> ToolFailure:
    return ToolFailure(ErrorCode.TOO_LARGE, f"the reply nests deeper than {MAX_REPLY_DEPTH} levels")
