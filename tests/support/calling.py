"""Calling a workspace's tools through the real bus."""

import contextlib

from config.workspace import read_workspace
from engine.contracts.request import Principal
from engine.contracts.result import Call
from engine.executor.agents.roster import Roster
from engine.executor.bus import Bus
from engine.executor.connections import Connections
from engine.executor.health import RecentCalls
from engine.executor.registry import Registry
from engine.runtime.clocks import SystemClock

TRACE_ID = "ab" * 16


def call_of(tool, args, scopes=(), key="key-1", who="mei"):
    ids = {"run_id": "r", "trace_id": TRACE_ID, "snapshot": "s", "principal": Principal(kind="person", id=who)}
    caller = {"id": who, "email": f"{who}@example.com"}
    return Call(tool=tool, args=args, scopes=list(scopes), idempotency_key=key, caller=caller, **ids)


@contextlib.asynccontextmanager
async def calling(files):
    workspace = read_workspace(files.root)
    connections = Connections(workspace)
    bus, registry = (
        Bus(RecentCalls(SystemClock())),
        Registry(workspace.definitions, connections, Roster({}, SystemClock())),
    )

    async def call(tool, scopes=(), key="key-1", who="mei", **args):
        return await bus.call(registry, call_of(tool, args, scopes, key, who))

    try:
        yield call
    finally:
        await connections.close()
