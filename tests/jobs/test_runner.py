import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from engine.runtime.clocks import ShiftedClock
from jobs.runner import job_runner

OFTEN = 0.005


async def rounds_pass(jobs, count=5):
    rounds = asyncio.Queue()
    job = jobs.every(OFTEN, lambda: rounds.put(None), "Counting")
    for _ in range(count):
        await rounds.get()
    job.remove()


async def test_failure_is_logged_once_an_outage_and_without_what_it_quotes(caplog):
    outcomes, secret, ended = [False, False, True, False, False], "hunter2", asyncio.Event()

    async def save():
        if not outcomes:
            ended.set()
        elif not outcomes.pop(0):
            raise ConnectionError(f"no answer from /?token={secret}")

    async with job_runner() as jobs:
        jobs.every(OFTEN, save, "Saving")
        await ended.wait()
    assert [message.splitlines()[0] for message in caplog.messages] == ["Saving failed: ConnectionError"] * 2
    assert secret not in caplog.text


async def test_slow_round_is_not_doubled_and_has_ended_when_the_runner_is_cancelled(caplog):
    steps, counted = [], asyncio.Event()

    async def slow():
        steps.append("started")
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(OFTEN)
            steps.append("ended")

    async def lead():
        async with job_runner() as jobs:
            jobs.every(OFTEN, slow, "Waiting")
            await rounds_pass(jobs)
            counted.set()
            await asyncio.Event().wait()

    for terms in (1, 2):
        counted.clear()
        leader = asyncio.create_task(lead())
        await counted.wait()
        leader.cancel()
        with pytest.raises(asyncio.CancelledError):
            await leader
        assert steps == ["started", "ended"] * terms
    assert caplog.messages == []


async def test_occurrence_starts_when_it_is_due_by_the_engines_clock(monkeypatch):
    monkeypatch.setattr("jobs.runner._LONGEST_WAIT", timedelta(days=1))
    clock, started = ShiftedClock(datetime(2040, 1, 1, tzinfo=UTC)), asyncio.Event()
    occurrences = [clock.now() + timedelta(seconds=seconds) for seconds in (0, 0.05, 0.1)]

    async def start_due(now):
        if not occurrences:
            started.set()
            return None
        # Given even if it has passed, as when it came round during the look.
        return occurrences.pop(0)

    async with job_runner() as jobs:
        jobs.when_due(clock, start_due, "Starting")
        await started.wait()
    assert clock.now() > datetime(2040, 1, 1, microsecond=99_000, tzinfo=UTC)


@pytest.mark.parametrize("days", [-365, 365])
async def test_jobs_go_on_when_the_machines_clock_jumps(monkeypatch, days):
    class Jumped(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days=days)

    rounds = asyncio.Queue()
    async with job_runner() as jobs:
        jobs.every(OFTEN, lambda: rounds.put(None), "Counting")
        await rounds.get()
        monkeypatch.setattr("apscheduler.schedulers.base.datetime", Jumped)
        for _ in range(5):
            await rounds.get()
