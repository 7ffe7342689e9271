"""A sick tool: its backup, kept answers, probes, and the retry budget."""

import pytest

from engine.run.state.run import RUN
from tests.support.office import open_office

ASK = "check the stock level"
STOCK = """
name: stock
title: Stock check
examples: [check the stock level, is it in stock, look up warehouse inventory]
tasks: {look: {tool: stock}}
done: "Level {{ tasks.look.level }}"
"""
CLAIM = "Reimburse my taxi, £{}"


@pytest.fixture
def stocked(starter, backend):
    starter.write("workflows/stock.yaml", STOCK)
    starter.http_tool("stock", f"{backend.url}/stock")
    return starter


async def test_at_40_percent_errors_reads_go_to_the_backup_until_probes_succeed(stocked, backend):
    stocked.http_tool("stock", f"{backend.url}/stock", fallback="mirror", stale_for="false")
    stocked.http_tool("mirror", f"{backend.url}/mirror")
    backend.script("/stock", *[{"level": 1}] * 3, 500, 500, *[{"level": 1}] * 9)
    backend.script("/mirror", *[{"level": 2}] * 9)
    async with open_office(stocked) as office:

        async def levels(times):
            return [(await office.say("tom", ASK)).text("tom").partition("Level ")[2][:1] for _ in range(times)]

        # One in four is not enough, and two in five is.
        assert await levels(7) == ["1", "1", "1", "", "2", "2", "2"]
        assert "Level 2" in (await office.wait("29s")).text("tom")
        assert len(backend.calls("/stock")) == 5
        await office.wait("1s")
        assert await levels(4) == ["1"] * 4


async def test_kept_answer_shows_its_age_and_is_never_another_persons_or_too_old(stocked, backend):
    backend.script("/stock", {"level": 7}, *[503] * 99)
    async with open_office(stocked) as office:
        await office.say("tom", ASK)
        await office.wait("10m")
        await office.say("sam", ASK)
        assert "Level" not in (await office.wait("39s")).text("sam")
        told = (await office.say("tom", ASK)).text("tom")
        assert "Level 7" in told
        assert "its answer from 11 minutes ago" in told
        await office.wait("50m")
        await office.say("tom", ASK)
        assert "Level" not in (await office.wait("39s")).text("tom")


async def test_check_that_gates_a_write_never_takes_a_kept_answer(starter, backend):
    starter.http_tool("payee_status", f"{backend.url}/payee")
    backend.script("/payee", {"on_hold": False}, *[503] * 99)
    async with open_office(starter) as office:
        assert (await office.submit("tom", CLAIM.format(1))).cards("approval")
        await office.submit("tom", CLAIM.format(2))
        heard = await office.wait("39s")
    assert (list(heard.cards("escalation")), heard.cards("approval")) == (["sam"], {})


@pytest.mark.parametrize(("answer", "backup_calls"), [(429, 1), (500, 0)])
async def test_write_goes_to_its_backup_only_if_it_surely_did_not_happen(starter, backend, answer, backup_calls):
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write", fallback="other_bank")
    starter.http_tool("other_bank", f"{backend.url}/other", "idempotent_write")
    backend.script("/pay", answer, *[429] * 9)
    async with open_office(starter) as office:
        await office.submit("tom", CLAIM.format(18))
        assert (await office.runs())[0].plan.task("pay").required_tools == ["pay", "other_bank"]
        await office.click("jun", "approve")
        assert ("has been paid" in (await office.wait("39s")).text("tom")) == bool(backup_calls)
    assert (len(backend.calls("/pay")), len(backend.calls("/other"))) == (4 - backup_calls, backup_calls)


async def test_write_that_may_have_happened_in_the_backup_stays_there(starter, backend):
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write", fallback="other_bank")
    starter.http_tool("other_bank", f"{backend.url}/other", "idempotent_write")
    backend.script("/pay", 429, 429, 429)
    backend.script("/other", "drop")
    async with open_office(starter) as office:
        await office.submit("tom", CLAIM.format(18))
        await office.click("jun", "approve")
        assert "has been paid" in (await office.wait("1h")).text("tom")
    assert [one.path for one in backend.received] == ["/pay"] * 3 + ["/other"] * 2


async def test_dead_backend_sees_no_more_than_the_retry_budget(stocked, backend):
    stocked.http_tool("stock", f"{backend.url}/stock", retry_budget=6)
    backend.script("/stock", *[503] * 200)
    async with open_office(stocked) as office:
        for _ in range(25):
            await office.say("tom", ASK)
            await office.wait("10s")
        await office.wait("45s")
        runs = await office.runs()
        assert sorted(run.tasks["look"].status for run in runs) == ["asking"] + ["blocked"] * 24
    # Without a budget it would have seen 100. The first call is nobody's retry.
    assert 4 <= len(backend.received) <= 1 + 6


async def test_one_run_has_nine_retries_however_many_tasks_fail(stocked, backend):
    for number in range(5):
        stocked.http_tool(f"shop{number}", f"{backend.url}/shop")
    tasks = ", ".join(f"t{number}: {{tool: shop{number}, on_failure: degrade}}" for number in range(5))
    stocked.edit("workflows/stock.yaml", "look: {tool: stock}", f"look: {{tool: stock}}, {tasks}")
    backend.script("/shop", *[503] * 99)
    async with open_office(stocked) as office:
        await office.say("tom", ASK)
        assert "partly done" in (await office.wait("39s")).text("tom")
    assert len(backend.calls("/shop")) == 5 + 9


async def test_runs_that_failed_together_do_not_return_together(stocked, backend):
    backend.script("/stock", 503, 503)
    async with open_office(stocked) as office:
        await office.say("tom", ASK)
        await office.say("sam", ASK)
        waits = {(run.wake_at - run.created_at).total_seconds() for run in await office.runs()}
    assert len(waits) == 2
    assert all(2.25 <= wait <= 3 for wait in waits)


async def test_5000_rows_travel_as_a_reference_and_can_still_be_read_inside(stocked, backend):
    rows = [{"sku": f"SKU-{number}", "level": number} for number in range(5000)]
    stocked.http_tool("total", f"{backend.url}/total", method="POST")
    backend.script("/stock", rows, rows)
    tasks = 'look: {tool: stock}, add: {tool: total, after: look, args: {rows: "{{ tasks.look }}"}}'
    stocked.edit("workflows/stock.yaml", "look: {tool: stock}", tasks)
    stocked.edit("workflows/stock.yaml", "{{ tasks.look.level }}", "{{ tasks.look[-1].level }}")
    async with open_office(stocked) as office:
        assert "Level 4999" in (await office.say("tom", ASK)).text("tom")
        (run,), log = await office.runs(), office.chat.dry_run.store.calls
        await log.save()
        travelled = {passage.tool: passage.size for passage in await log.newest(9)}
    assert backend.calls("/total")[0].body == {"rows": rows}
    assert run.tasks["look"].result.summary.startswith("5,000 rows of sku, level")
    assert travelled["stock"] < len(str(rows)) / 100
    assert len(RUN.dump_json(run).decode()) < len(str(rows)) / 10
