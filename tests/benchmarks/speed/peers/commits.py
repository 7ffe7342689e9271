"""No engine: eight commits of one small row, each flushed by itself."""

import asyncio
import contextlib
import sqlite3

import asyncpg


@contextlib.asynccontextmanager
async def contender(folder, url):
    async with contextlib.AsyncExitStack() as stack:
        if url:
            execute = (await stack.enter_async_context(asyncpg.create_pool(url, max_size=10))).execute
        else:
            database = stack.enter_context(
                contextlib.closing(sqlite3.connect(folder / "bare.db", isolation_level=None))
            )
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")

            async def execute(statement):
                database.execute(statement)

        await execute("CREATE TABLE steps (run INTEGER, step INTEGER, PRIMARY KEY (run, step))")

        async def run(number, lane):
            for step in range(8):
                await execute(f"INSERT INTO steps VALUES ({number}, {step})")

        yield run, lambda: asyncio.sleep(0)
