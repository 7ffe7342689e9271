"""One worker leads at a time, and a dead worker's messages are free for another."""

import asyncio
import contextlib
from datetime import UTC, datetime, timedelta

import pytest

from engine.runtime.leases import Fenced, ServerWorker
from engine.state.repositories.switches import RESTORED_AT
from tests.support.office import NOW
from tests.support.states import a_run, saving
from tests.support.stories import until

TERM = timedelta(seconds=1)


@contextlib.asynccontextmanager
async def renewing(worker):
    task = asyncio.create_task(worker.keep_renewing())
    yield task
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


async def test_silent_leader_is_succeeded_and_learns_that_it_is_fenced(store, tmp_path):
    leader, other = (ServerWorker(store, tmp_path / machine, TERM) for machine in "ab")
    async with leader.started(), other.started():
        # On SQLite the server's own lock says that any earlier one is gone.
        assert (leader.leads, other.leads) == (True, store.database.url.get_backend_name() == "sqlite")
        async with renewing(other):
            await until(lambda: other.leads)
        with pytest.raises(Fenced):
            await leader.keep_renewing()


async def test_worker_that_stops_leaves_the_lead_and_its_messages_at_once(store, tmp_path):
    await store.commit(saving(a_run(), 0, "card"), NOW)
    stored = await store.deliveries.get("card")
    first, second = (ServerWorker(store, tmp_path / machine, timedelta(hours=1)) for machine in "ab")
    async with first.started():
        stored.status, stored.worker = "sending", first.id
        await store.deliveries.save(stored)
    async with second.started():
        assert (second.leads, (await store.deliveries.get("card")).worker) == (True, None)


async def test_lease_on_a_message_is_renewed_while_its_worker_lives(store, tmp_path):
    await store.commit(saving(a_run(), 0, "card"), NOW)
    stored, worker = await store.deliveries.get("card"), ServerWorker(store, tmp_path, TERM)
    async with worker.started(), renewing(worker):
        ended = datetime.now(UTC)
        stored.status, stored.worker, stored.leased_until = "sending", worker.id, ended
        await store.deliveries.save(stored)
        while (await store.deliveries.get("card")).leased_until == ended:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        await until(lambda: worker.has_expired(ended))
        assert not worker.has_expired(ended + timedelta(hours=1))
        # Its own next save is no conflict.
        await store.deliveries.save(stored)


async def test_worker_that_slept_through_a_restore_is_fenced(store, tmp_path):
    worker = ServerWorker(store, tmp_path, TERM)
    async with worker.started():
        await store.database.write(store.switches.setting(RESTORED_AT, NOW.isoformat()))
        with pytest.raises(Fenced):
            await worker.keep_renewing()
