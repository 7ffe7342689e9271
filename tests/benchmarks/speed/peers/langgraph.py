"""LangGraph, which flushes a checkpoint after each step."""

import asyncio
import contextlib
import operator
from typing import Annotated, TypedDict

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool


class State(TypedDict):
    number: int
    done: Annotated[list, operator.add]


@contextlib.asynccontextmanager
async def contender(folder, url):
    def step(name):
        async def act(state):
            return {"done": [name]}

        return act

    async def approved_step(state):
        return {"done": ["e"] if interrupt("approve?") else []}

    builder = StateGraph(State)
    for name in "abcd":
        builder.add_node(name, step(name))
    builder.add_node("e", approved_step)
    for edge in ((START, "a"), ("a", "b"), ("a", "c"), (["b", "c"], "d"), ("d", "e"), ("e", END)):
        builder.add_edge(*edge)
    async with contextlib.AsyncExitStack() as stack:
        if url:
            options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
            saver = AsyncPostgresSaver(
                await stack.enter_async_context(AsyncConnectionPool(url, max_size=10, kwargs=options, open=False))
            )
        else:
            saver = await stack.enter_async_context(AsyncSqliteSaver.from_conn_string(str(folder / "graph.db")))
            await saver.conn.execute("PRAGMA synchronous = FULL")
        await saver.setup()
        graph = builder.compile(checkpointer=saver)

        async def run(number, lane):
            config = {"configurable": {"thread_id": str(number)}}
            await graph.ainvoke({"number": number, "done": []}, config, durability="sync")
            assert len((await graph.ainvoke(Command(resume=True), config, durability="sync"))["done"]) == 5

        yield run, lambda: asyncio.sleep(0)
