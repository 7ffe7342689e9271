"""Work waits only for what it must."""

import asyncio
from datetime import UTC, datetime
from unittest import mock

import aiohttp

from bot.cli.stores import store_of
from engine.contracts.request import Request
from engine.runtime.queues.work import MOST_AT_ONCE
from tests.support.stories import PATIENCE, command, confirmation_for, until

LOOK_UP = """
    name: stock
    title: Stock
    examples: [how much stock is left, check the stock level, is the warehouse stocked, 查库存, 库存还有多少]
    keywords: [stock, 库存]
    scopes: []
    tasks: {look: {tool: stock_level}}
    done: The stock is checked.
"""


async def test_slow_tool_holds_up_nobodys_next_message(stage, starter, backend, database_url):
    answered, tom = asyncio.Event(), stage.people["tom"]

    async def slowly():
        await answered.wait()
        return {}

    starter.without_reports().write("workflows/stock.yaml", LOOK_UP)
    starter.http_tool("stock_level", f"{backend.url}/stock", timeout="200s")
    backend.script("/stock", slowly)
    stage.env["ERRAND_DATABASE_URL"] = database_url
    await stage.start()
    await tom.says("check the stock level")
    await until(lambda: backend.received)
    await tom.says("Reimburse my taxi, £18")
    assert "£18.00" in (await confirmation_for(tom)).text
    answered.set()
    await tom.next_message("The stock is checked", PATIENCE)


async def test_backlog_beyond_the_bound_is_drained_with_each_persons_messages_in_order(stage, starter, database_url):
    stage.env |= {"ERRAND_DATABASE_URL": database_url, "ERRAND_MESSAGES_PER_MINUTE": "10000"}
    starter.without_reports()
    # A stranger's messages get one kind of answer, and so cost least.
    noise = [("system", "U0NOBODY1", "")] * (MOST_AT_ONCE + 20)
    steps = ["Please reimburse my taxi", "£5", "make it £6", "make it £7"]
    with mock.patch.dict("os.environ", stage.env):
        async with store_of(starter.root) as store:
            for number, (owner, account, text) in enumerate([("person:tom", "U0TOM0001", s) for s in steps] + noise):
                message = Request(id=f"m{number}", channel="slack", account=account, text=text)
                await store.events.add(message, owner, datetime.now(UTC))
            await stage.start()
            async with asyncio.timeout(3 * PATIENCE):
                while await store.events.unhandled():  # noqa: ASYNC110 - The server is another process.
                    await asyncio.sleep(0.2)
            (run,) = await store.runs.search(9)
    assert [turn.text for turn in run.draft.turns] == steps
    await command(stage, "audit", "verify")


async def test_another_programs_variables_do_not_move_the_queues_tables(stage, postgres):
    stage.env |= {"ERRAND_DATABASE_URL": postgres.new_database(), "DB_SCHEMA": "hr", "CHANNEL": "#general"}
    await stage.start()
    await stage.people["tom"].says("Reimburse my taxi, £18")
    assert "£18.00" in (await confirmation_for(stage.people["tom"])).text


async def test_queue_that_fails_makes_the_worker_unready_and_goes_on_once_it_is_mended(stage, postgres):
    async def becomes(status):
        async with aiohttp.ClientSession(stage.address) as session, asyncio.timeout(PATIENCE):
            while (response := await session.get("/readyz")).status != status:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            return await response.json()

    url = stage.env["ERRAND_DATABASE_URL"] = postgres.new_database()
    await stage.start()
    await becomes(200)
    postgres.sql(url, "ALTER TABLE pgqueuer RENAME COLUMN entrypoint TO mislaid")
    assert "failed" in (await becomes(503))["work_queue"]
    postgres.sql(url, "DROP TABLE pgqueuer")
    await becomes(200)
    await stage.people["tom"].says("Reimburse my taxi, £18")
    assert "£18.00" in (await confirmation_for(stage.people["tom"])).text
