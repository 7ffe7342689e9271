"""Memory and Redis hold only what can be rebuilt, and Vault can hold the master key."""

import asyncio

import aiohttp
import asyncpg
import pytest

from config.problems import WorkspaceError
from config.workspace import read_settings
from engine.contracts.result import ErrorCode
from engine.executor.health import RecentCalls
from engine.runtime.clocks import SystemClock
from engine.state import redis_tier
from engine.state.db import postgres_driver as postgres_lane
from engine.state.repositories import runs
from engine.state.store import Store
from tests.support.office import NOW
from tests.support.services import Vault
from tests.support.states import a_run, saving


@pytest.fixture
async def workers(starter, redis, monkeypatch):
    monkeypatch.setenv("ERRAND_REDIS_URL", redis.url)
    monkeypatch.setattr(redis_tier, "_TRY_AGAIN_SECONDS", 0)
    both = [await Store.open(starter.root, read_settings(starter.root)[0]) for _ in range(2)]
    yield both
    for store in both:
        await store.close()


async def test_a_copy_in_memory_is_never_taken_for_a_newer_row_and_is_dropped_when_idle(workers, monkeypatch):
    one, other = workers
    await one.commit(saving(a_run(), 0, "a"), NOW)
    await other.commit(saving(a_run(status="running"), 1, "b"), NOW)
    assert (one.runs.remembered("runmei").run.status, (await one.runs.get("runmei")).run.status) == ("draft", "running")
    monkeypatch.setattr(runs, "IDLE_SECONDS", 0)
    one.runs.drop_idle()
    assert one.runs.remembered("runmei") is None


async def test_active_runs_follow_commits_and_are_right_after_a_flush_or_an_outage(workers, redis):
    one, other = workers
    assert await other.profiles.active_runs("mei") == []
    await one.commit(saving(a_run(), 0, "a"), NOW)
    assert await other.profiles.active_runs("mei") == ["runmei"]
    redis.ask("FLUSHALL")
    assert await other.profiles.active_runs("mei") == ["runmei"]

    redis.ask("SAVE")
    redis.stop()
    await one.commit(saving(a_run(status="done"), 1, "b"), NOW)
    assert await other.profiles.active_runs("mei") == []
    redis.start()
    assert await one.profiles.active_runs("mei") == await other.profiles.active_runs("mei") == []


async def test_workers_share_rate_limits_budgets_and_health(workers):
    tiers = [store.shared for store in workers]
    waits = [await tiers[turn % 2].take_turn("pace secret-webhook", {60: 4}) for turn in range(6)]
    assert [wait > 50 for wait in waits] == [False] * 4 + [True] * 2
    assert [await tier.add("tokens", 5, 60) for tier in tiers] == [5, 10]

    healths = [RecentCalls(SystemClock()) for _ in tiers]
    for _ in range(3):
        healths[0].record("erp", ErrorCode.TIMEOUT, 1)
    for number, (health, tier) in enumerate(zip(healths, tiers, strict=True)):
        await health.share(tier, f"worker{number}")
    assert not healths[1].is_healthy("erp")
    for _ in range(2):
        healths[1].record("erp", None, 1, drew=True)
    assert healths[1].is_healthy("erp")


async def test_keys_move_from_a_file_to_vault_and_follow_its_rotation(starter, monkeypatch):
    def opened():
        return Store.open(starter.root, read_settings(starter.root)[0])

    store = await opened()
    await store.commit(saving(a_run(), 0, "a"), NOW)
    await store.close()
    with Vault() as vault:
        async with aiohttp.ClientSession(vault.url, headers={"X-Vault-Token": vault.token}) as session:
            while not (await session.post("/v1/sys/mounts/transit", json={"type": "transit"})).ok:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            assert (await session.post("/v1/transit/keys/errand")).ok
            monkeypatch.setenv("ERRAND_VAULT__URL", vault.url)
            monkeypatch.setenv("ERRAND_VAULT__TOKEN", vault.token)
            assert starter.errand("keys", "rotate").returncode == 0
            (starter.root / ".errand/key").unlink()
            assert (await session.post("/v1/transit/keys/errand/rotate")).ok
            assert starter.errand("keys", "rotate").returncode == 0
            assert (await session.post("/v1/transit/keys/errand/config", json={"min_decryption_version": 2})).ok
        store = await opened()
        assert (await store.runs.get("runmei")).run == a_run()
        await store.close()
        monkeypatch.setenv("ERRAND_VAULT__TOKEN", "wrong-token")
        with pytest.raises(WorkspaceError, match=r"Vault did not decrypt a key \(HTTP 403\)"):
            await opened()


async def test_without_redis_a_worker_still_sees_the_runs_that_another_began(store, reopen):
    assert await store.profiles.active_runs("mei") == []
    other = await reopen()
    await other.commit(saving(a_run(), 0, "a"), NOW)
    await other.close()
    assert await store.profiles.active_runs("mei") == ["runmei"]


async def test_a_worker_frozen_in_mid_transaction_loses_its_locks(starter, postgres, monkeypatch):
    monkeypatch.setenv("ERRAND_DATABASE_URL", postgres.new_database())
    monkeypatch.setattr(postgres_lane, "LET_GO", postgres_lane.LET_GO.replace("10s", "300ms"))
    store, frozen, execute = (
        await Store.open(starter.root, read_settings(starter.root)[0]),
        asyncio.Event(),
        asyncpg.Connection.execute,
    )

    async def freezing(connection, sql, *arguments):
        rows = await execute(connection, sql, *arguments)
        if "INTO switches" in sql and not frozen.is_set():
            frozen.set()
            await asyncio.Future()
        return rows

    monkeypatch.setattr(asyncpg.Connection, "execute", freezing)
    first = asyncio.create_task(store.administer("one", "paused", NOW, store.switches.setting("pause", "one")))
    await frozen.wait()
    await asyncio.wait_for(store.administer("two", "paused", NOW, store.switches.setting("pause", "two")), 10)
    assert store.switches.pauses == {"": "two"}
    first.cancel()
    await asyncio.gather(first, return_exceptions=True)
    await store.close()
