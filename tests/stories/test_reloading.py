import asyncio
import re

import aiohttp

from tests.support.forked import errand
from tests.support.office import NOW
from tests.support.stories import claim_awaiting, history, retrained, until


async def reloaded(stage, times):
    await until(lambda: stage.log.read_text().count("was reloaded") == times, "the reload")


async def test_edit_takes_effect_without_a_restart_and_a_broken_one_leaves_the_last_good_running(stage, starter):
    tom = stage.people["tom"]
    await stage.start(NOW)
    waiting = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    starter.edit("rules/expense.ttl", "er:above 5000 ", "er:above 50 ")
    starter.edit("people.csv", "en,jun", "en,grace")
    await reloaded(stage, 1)
    await stage.people["oliver"].clicks(waiting, "Approve")
    await stage.people["mei"].next_message("已付款")

    line = starter.edit("workflows/expense.yaml", "tool: pay\n", "tool: pai\n")
    assert f"workflows/expense.yaml:{line}" in (await stage.people["sam"].next_message("last good version")).text
    async with aiohttp.ClientSession(stage.address) as session:
        response = await session.get("/readyz")
        assert (response.status, "`pai`" in (await response.json())["workspace"]) == (200, True)
        await stage.people["grace"].clicks(await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "grace"), 0)
        await tom.next_message("Priya Nair")

        starter.edit("workflows/expense.yaml", "tool: pai\n", "tool: pay\n")
        await reloaded(stage, 2)
        assert "workspace" not in await (await session.get("/readyz")).json()


async def test_choice_on_a_card_becomes_an_example_once_its_run_completes_and_can_be_removed(stage, starter):
    tom, phrase = stage.people["tom"], "sort me out for Friday"

    async def is_asked_which_job():
        before = len(tom.messages)
        await tom.says(phrase)
        while (card := await tom.next_card()) not in tom.messages[before:]:
            pass
        return card, "Expense claim" in card.buttons

    await stage.start(NOW)
    card, asked = await is_asked_which_job()
    assert asked
    await tom.clicks(card, "Expense claim")
    await tom.next_card()
    await tom.says("£18 for a taxi")
    await tom.clicks(await tom.next_card(), "Confirm")
    approval = await stage.people["jun"].next_card()
    assert await history(stage, "examples", "list") == []
    await stage.people["jun"].clicks(approval, 0)
    await tom.next_message("has been paid")

    (example,) = await history(stage, "examples", "list")
    assert (example["workflow"], example["text"]) == ("expense", phrase)
    await retrained(stage, examples=1)
    assert not (await is_asked_which_job())[1]
    await tom.says("cancel")
    await tom.next_message("Nothing was done")
    await asyncio.to_thread(errand, "examples", "remove", example["id"], "-w", stage.root, env=stage.env)
    await retrained(stage, examples=0)
    assert (await is_asked_which_job())[1]


async def test_server_starts_though_a_leaver_has_left_a_role_empty(stage, starter):
    starter.write("people.csv", re.sub(r"(?m)^hua,.*\n", "", starter.read("people.csv")))
    assert "Nobody holds the role `hr`" in starter.errand("check").stdout + starter.errand("check").stderr
    await stage.start(NOW)
    assert (await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun")).buttons


async def test_leaver_loses_their_say_even_though_their_role_is_left_empty(stage, starter):
    await stage.start(NOW)
    waiting = await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun")
    starter.edit("people.csv", "en,jun", "en,grace")
    starter.edit("people.csv", "feishu\n", "feishu,status\n")
    starter.edit("people.csv", "ou_demo_jun", "ou_demo_jun,left")
    await stage.people["sam"].next_message("last good version")
    await stage.people["jun"].clicks(waiting, 0)
    await claim_awaiting(stage, "tom", "Reimburse my taxi, £19", "grace")
    assert starter.payments == []


async def test_server_answers_from_a_document_until_it_is_limited(stage, starter):
    tom = stage.people["tom"]
    await stage.start(NOW)
    for head, expected in (("", "opens at 7"), ("---\nroles: [hr]\n---\n", "do not know")):
        starter.write("knowledge/gym.md", f"{head}## Gym\nThe gym opens at 7.")
        await tom.says("when does the gym open?")
        assert ("Gym" in (await tom.next_message(expected)).text) == (not head)
