"""Several workers on one PostgreSQL database."""

import asyncio
from datetime import datetime

import pytest

from tests.benchmarks.chaos import chaos, is_sound
from tests.stories.conftest import staged
from tests.support.crowd import Cluster
from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken, history, until


@pytest.mark.service
@pytest.mark.timeout(500)
async def test_chaos_loses_nothing_and_doubles_nothing(tmp_path):
    found = await chaos(tmp_path / "workspace", runs=36, seed=3, pause=1.5, workers=2, faults=5)
    assert is_sound(found), found


async def test_one_worker_holds_the_bots_socket_sends_for_both_and_is_succeeded(starter, postgres, redis):
    async for stage in staged(starter.without_reports(), sockets=True):
        stage.env |= {"ERRAND_DATABASE_URL": postgres.new_database(), "ERRAND_REDIS_URL": redis.url}
        stage.env["ERRAND_WORKERS__DEAD_AFTER"] = "8s"
        async with Cluster(stage) as cluster:
            stage.env["ERRAND_SLACK__APP_TOKEN"], app_token = "", stage.env["ERRAND_SLACK__APP_TOKEN"]
            stage.env["ERRAND_SLACK__SIGNING_SECRET"] = "unused-by-the-emulator"
            leader = await cluster.add()
            await stage.wecom.bot.until_connected(PATIENCE)
            # Slack's clicks reach only the second, which has to leave its WeCom messages to the first.
            stage.env["ERRAND_SLACK__APP_TOKEN"] = app_token
            await cluster.add()
            await stage.slack.until_connected(PATIENCE)
            await click_until_taken(
                stage.people["oliver"], await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
            )
            await stage.people["mei"].next_message("已付款", PATIENCE)

            card = await claim_awaiting(stage, "mei", "报销打车费87元", "oliver")
            await cluster.kill(leader)
            await click_until_taken(stage.people["oliver"], card)
            assert "87.00" in (await stage.people["mei"].next_message("已付款", PATIENCE)).text
        assert "another program has connected" not in stage.log.read_text()


async def test_a_schedule_fires_once_and_a_stopping_worker_finishes_its_call(stage, starter, postgres, backend):
    async def slowly():
        stage.server.terminate()
        await asyncio.sleep(4)
        return {}

    starter.http_tool("pay", f"{backend.url}/pay", "write", timeout="20s")
    backend.script("/pay", slowly)
    stage.env["ERRAND_DATABASE_URL"] = postgres.new_database()
    await stage.start(datetime.fromisoformat("2026-12-15T08:00+08:00"))
    await stage.stop()
    nine = datetime.fromisoformat("2026-12-15T09:00:01+08:00")
    await stage.start(nine)
    first = stage.server
    try:
        await stage.start(nine)
        await click_until_taken(
            stage.people["jun"], await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun")
        )
        assert await stage.server.wait() == 0
        await stage.people["tom"].next_message("has been paid", PATIENCE)
        await until(lambda: len(stage.groups["sales_london"].messages) == 3)
        assert sorted(run["workflow"] for run in await history(stage, "runs")) == ["daily-sales", "expense"]
        assert (len(backend.calls("/pay")), stage.people["sam"].messages) == (1, [])
    finally:
        first.kill()


async def test_queue_takes_a_write_back_from_a_machine_that_died_and_it_is_repeated_with_its_key(
    stage, starter, postgres, backend
):
    starter.without_reports().http_tool("pay", f"{backend.url}/pay", "idempotent_write", timeout="8s")
    backend.script("/pay", "stall")
    url = stage.env["ERRAND_DATABASE_URL"] = postgres.new_database()
    await stage.start()
    await click_until_taken(stage.people["jun"], await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun"))
    await until(lambda: backend.received)
    stage.server.kill()
    await stage.server.wait()
    # The next worker cannot see that this one has exited, and no timer will end the call's lease.
    for lock in (starter.root / ".errand/workers").iterdir():
        lock.unlink()
    postgres.sql(url, "UPDATE runs SET wake_at = NULL")
    stage.env["ERRAND_WORKERS__DEAD_AFTER"] = "8s"
    await stage.start()
    await stage.people["tom"].next_message("has been paid", PATIENCE)
    first, second = (call.headers["Idempotency-Key"] for call in backend.calls("/pay"))
    assert first == second
