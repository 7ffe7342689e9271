"""Tools that are HTTP requests."""

from engine.executor.kinds.http.pool import HttpPool
from engine.executor.kinds.http.replies import failure_of, only_once, raise_for_status, read_body, read_json
from engine.executor.kinds.http.tool import HttpTool

__all__ = [
    "HttpPool",
    "HttpTool",
    "failure_of",
    "only_once",
    "raise_for_status",
    "read_body",
    "read_json",
]
