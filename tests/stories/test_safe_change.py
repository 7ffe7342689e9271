"""Replaying recorded requests through a change, and rolling one out."""

import contextlib
import re
import shutil

import pytest

from tests.support.crowd import Cluster
from tests.support.office import Files
from tests.support.stories import (
    PATIENCE,
    claim_awaiting,
    click_until_taken,
    command,
    confirmation_for,
    history,
    ref_of,
    until,
)

APPROVERS = {"tom": "jun", "mei": "oliver", "priya": "grace", "wei": "grace"}


@pytest.fixture
def change(starter, tmp_path):
    shutil.copytree(starter.without_reports().root, tmp_path / "change", ignore=shutil.ignore_patterns(".errand"))
    return Files(tmp_path / "change")


async def paid(stage, who, pounds):
    card = await claim_awaiting(stage, who, f"Reimburse my taxi, £{pounds}", APPROVERS[who])
    await click_until_taken(stage.people[APPROVERS[who]], card)
    await stage.people[who].next_message("has been paid", PATIENCE)
    return ref_of(card)


@contextlib.asynccontextmanager
async def until_planned_by(stage, version, workers=1):
    """Ends once each worker has followed what was done inside."""
    words = f"is planned by {version}"
    before = stage.log.read_text().count(words)
    yield
    await until(lambda: stage.log.read_text().count(words) >= before + workers, words)


async def roll_out(stage, change, *options):
    async with until_planned_by(stage, "its new version"):
        return await command(stage, "rollout", "start", "expense", "--from", change.root, *options)


async def test_replay_shows_what_would_differ_and_calls_nothing(stage, starter, change, backend):
    await stage.start()
    runs = {pounds: await paid(stage, "tom", pounds) for pounds in (10, 120, 400)}
    await stage.people["tom"].says("I need annual leave on 5 May 2027")
    await confirmation_for(stage.people["tom"])
    await stage.stop()

    async def differences():
        found = await history(stage, "replay", "--against", change.root, "--workflow", "expense")
        assert found["replayed"] == 3
        return {one["would"]: set(one["runs"]) for one in found["differences"]}

    assert await history(stage, "replay", "--against", change.root) == {"replayed": 4, "changed": 0, "differences": []}
    change.http_tool("pay", f"{backend.url}/pay", "idempotent_write")
    change.edit("rules/expense.ttl", "er:above 5000 ", "er:above 1000 ")
    assert await differences() == {"now need finance": {runs[120], runs[400]}}
    said = await command(stage, "replay", "--against", change.root)
    assert "Expense claim: 2 of 3 would now need finance" in said
    assert re.findall(r"The tool `(\w+)` has changed", said) == ["pay"]

    # With the budget as it was recorded, and not as it is now.
    starter.sql("UPDATE budgets SET amount = 0")
    change.edit(
        "workflows/expense.yaml",
        "amount.base <= result.remaining",
        "amount.base <= result.remaining and amount.base < 3000",
    )
    found = await differences()
    assert [ids for words, ids in found.items() if words.startswith("now be refused")] == [{runs[400]}]
    change.edit(
        "workflows/expense.yaml", 'args: {person: "{{ requester.id }}"}', 'args: {person: "{{ requester.manager }}"}'
    )
    assert (await differences())["need a result of `verify_identity` that is not on record"] == set(runs.values())
    assert (backend.received, len(starter.payments)) == ([], 3)


async def test_replay_shows_a_write_that_would_not_wait_as_it_did(stage, change):
    await stage.start()
    await claim_awaiting(stage, "tom", "give me read access to the billing database for 2 days", "jun")
    await stage.stop()
    change.edit("workflows/access.yaml", "after: manager_approval", "after: grant\n    second_person: true")
    change.edit("workflows/access.yaml", "after: it_approval", "after: manager_approval")
    change.edit("workflows/access.yaml", "duration.seconds", "duration.seconds * 100")
    assert {one["would"] for one in (await history(stage, "replay", "--against", change.root))["differences"]} == {
        "have `grant` done without waiting for it",
        "now need a second person as it",
        "have `revoke` done after another delay",
    }

    start = ("rollout", "start", "expense", "--from", change.root)
    assert "changes only workflows/access.yaml" in await command(stage, *start, code=1)
    change.edit("rules/expense.ttl", "er:above 5000 ", "er:above 1000 ")
    assert "does not try workflows/access.yaml" in await command(stage, *start)


async def test_bad_version_is_rolled_back_by_itself_and_its_waiting_runs_conclude(stage, starter, change, backend):
    change.http_tool("payee_status", f"{backend.url}/payee")
    # More refusals than claims, since a read is made again if two of one person's claims are confirmed at once.
    backend.script("/payee", {"on_hold": False}, *[403] * 20)
    await stage.start()
    await roll_out(stage, change, "--percent", "100", "--office", "london")
    waiting, tom, sam = (
        await claim_awaiting(stage, "tom", "Reimburse my taxi, £11", "jun"),
        stage.people["tom"],
        stage.people["sam"],
    )
    elsewhere = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    assert len(backend.received) == 1
    await stage.people["priya"].says("Reimburse my taxi, £7")
    unconfirmed = await confirmation_for(stage.people["priya"])
    # No more than a rollback needs: a fourth might be confirmed after it, and so be planned anew.
    async with until_planned_by(stage, "the workspace's own"):
        for pounds in range(12, 15):
            await tom.says(f"Reimburse my taxi, £{pounds}")
            await click_until_taken(tom, await confirmation_for(tom))
    assert "needed a ticket" in (await sam.next_message("is rolled back", PATIENCE)).text
    assert [one["state"] for one in await history(stage, "rollout", "status")] == ["rolled_back"]

    backend.script("/payee", *[{"on_hold": False}] * 20)
    calls = len(backend.received)
    await click_until_taken(stage.people["priya"], unconfirmed)
    await click_until_taken(stage.people["priya"], await confirmation_for(stage.people["priya"]))
    await click_until_taken(stage.people["grace"], await stage.people["grace"].next_card(PATIENCE))
    await stage.people["priya"].next_message("has been paid", PATIENCE)
    assert len(backend.received) == calls

    await click_until_taken(stage.people["jun"], waiting)
    await click_until_taken(stage.people["oliver"], elsewhere)
    # They are one incident, with one ticket.
    await click_until_taken(sam, await sam.next_card(PATIENCE))
    for _ in range(3):
        await click_until_taken(stage.people["jun"], await stage.people["jun"].next_card(PATIENCE))
    for _ in range(4):
        await tom.next_message("has been paid", PATIENCE)
    assert [run["status"] for run in await history(stage, "runs")] == ["done"] * 6


async def test_every_worker_follows_a_rollback_that_the_leader_makes(stage, change, backend, postgres):
    change.http_tool("payee_status", f"{backend.url}/payee")
    backend.script("/payee", *[403] * 99)
    stage.env["ERRAND_DATABASE_URL"], tom = postgres.new_database(), stage.people["tom"]
    async with Cluster(stage) as cluster:
        await cluster.add()
        cluster.only(await cluster.add())
        async with until_planned_by(stage, "its new version", workers=2):
            await command(stage, "rollout", "start", "expense", "--from", change.root, "--percent", "100")
        async with until_planned_by(stage, "the workspace's own", workers=2):
            for pounds in range(12, 15):
                await tom.says(f"Reimburse my taxi, £{pounds}")
                await click_until_taken(tom, await confirmation_for(tom))
        await paid(stage, "priya", 7)
        await stage.people["sam"].next_message("is rolled back", PATIENCE)
    assert sum("is rolled back" in one.text for one in stage.people["sam"].messages) == 1


async def test_good_version_steps_up_keeps_later_rules_and_is_taken_back_by_one_command(stage, starter, change):
    change.edit("workflows/expense.yaml", "has been paid.", "has been paid. Cheers!")
    await stage.start()
    assert "1% of everyone" in await roll_out(stage, change)
    await roll_out(stage, change, "--percent", "99", "--runs", "2")
    for pounds in (10, 11):
        await paid(stage, "tom", pounds)
    await stage.people["sam"].next_message("now goes to 100%", PATIENCE)

    await until(lambda: stage.log.read_text().count("is planned by its new version") == 3)
    async with until_planned_by(stage, "its new version"):
        starter.edit("rules/expense.ttl", "er:above 5000 ", "er:above 500 ")
    await click_until_taken(stage.people["jun"], await claim_awaiting(stage, "tom", "Reimburse my taxi, £99", "jun"))
    await click_until_taken(stage.people["priya"], await stage.people["priya"].next_card(PATIENCE))
    await stage.people["tom"].next_message("Cheers!", PATIENCE)

    async with until_planned_by(stage, "the workspace's own"):
        await command(stage, "rollout", "back", "expense")
    await paid(stage, "tom", 12)
    assert sum("Cheers!" in one.text for one in stage.people["tom"].messages) == 3

    await roll_out(stage, change)
    for folder in ("workflows", "rules"):
        shutil.copytree(change.root / folder, starter.root / folder, dirs_exist_ok=True)
    await stage.people["sam"].next_message("the workspace's own", PATIENCE)


def test_check_holds_a_workflow_to_its_requirement_card(starter):
    starter.edit("workflows/expense.yaml", "samples: [", "samples: [I want next Friday off, what is the weather, ")
    for path in starter.root.glob("scenarios/expense*"):
        path.unlink()
    checked = starter.errand("check")
    assert checked.returncode == 1
    for words in (
        "“I want next Friday off” starts `leave`",
        "“what is the weather” is not understood",
        "No scenario covers `expense`",
    ):
        assert words in checked.stdout
