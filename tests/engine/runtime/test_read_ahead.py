"""Reads may be made before the commit of the click that starts them. Nothing else may."""

import asyncio

import pytest

from engine.contracts.request import Click
from engine.runtime import processor
from tests.support.office import open_office
from tests.support.paying import CLAIM

BUDGET = {"remaining": 10**6, "paid_before": 0}


@pytest.fixture
async def office(starter, backend, monkeypatch):
    monkeypatch.setattr(processor, "_READ_AHEAD_SECONDS", 60)
    starter.http_tool("budget_status", f"{backend.url}/budget")
    starter.http_tool("pay", f"{backend.url}/pay", "write")
    async with open_office(starter) as opened:
        yield opened


async def test_check_under_a_lock_and_the_write_wait_for_their_commits(office, backend):
    stored = []

    async def note_what_is_stored():
        (run,) = await office.runs()
        stored.append((run.status, bool(run.locks), bool(run.call_owners)))
        return BUDGET

    backend.script("/budget", note_what_is_stored, note_what_is_stored)
    backend.script("/pay", note_what_is_stored)
    await office.submit("tom", CLAIM)
    assert "has been paid" in (await office.click("jun", "approve")).text("tom")
    assert stored == [("draft", False, False), ("running", True, True), ("running", True, True)]


async def test_cancellation_that_is_saved_during_the_reads_wins(office, backend):
    async def cancel_meanwhile():
        (run,) = await office.runs()
        click = Click(id="cancel", channel="terminal", account="tom", card_id=run.questions[0].id, action="cancel")
        await office.chat.dry_run.running.engine.accept(click)
        while not (await office.runs())[0].concluded:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return BUDGET

    backend.script("/budget", cancel_meanwhile)
    heard = await office.submit("tom", CLAIM)
    assert ([run.status for run in await office.runs()], heard.text("jun")) == (["withdrawn"], "")


async def test_slow_read_is_not_made_twice(office, backend, monkeypatch):
    async def answer_after_the_commit():
        while (await office.runs())[0].status == "draft":  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return BUDGET

    monkeypatch.setattr(processor, "_READ_AHEAD_SECONDS", 0.01)
    backend.script("/budget", answer_after_the_commit)
    assert "jun" in (await office.submit("tom", CLAIM)).cards("approval")
    assert len(backend.calls("/budget")) == 1
