"""Only a mark in the people file ends anything. A lost row makes requests wait, and an id is never handed on."""

import contextlib
import re

import pytest

from bot.cli.commands.people_changes import accept_changes, mark_missing_as_left
from bot.cli.output import CommandFailed
from bot.server.reloading import Reloader
from engine.contracts.request import Intervention
from tests.support.office import NOW, Heard, open_office
from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken, command, say_until_taken, until

TAXI, HOTEL = "Reimburse my taxi, £18", "Reimburse my hotel, £900"
TOM = "tom,Tom Price,tom@example.com,london,en,jun,,,U0TOM0001"


def without(text, *ids):
    return re.sub(rf"(?m)^({'|'.join(ids)}),.*\n", "", text)


def marked(text, *ids):
    header, *rows = text.splitlines()
    return "\n".join([f"{header},status", *(f"{row},{'离职' * (row.split(',')[0] in ids)}" for row in rows), ""])


@contextlib.asynccontextmanager
async def followed(starter):
    """An office whose `saves` replaces the people file, and does what the server does next."""
    async with open_office(starter) as office:
        running, posts = office.chat.dry_run.running, office.chat.terminal.posts
        reloader = Reloader(running, [], lambda: None)

        async def saves(text):
            before = len(posts)
            starter.write("people.csv", text)
            await reloader.reload()
            await running.engine.review()
            await office.wait("1s")
            return Heard(posts[before:])

        office.saves, office.people = saves, starter.read("people.csv")
        await reloader.reload()
        yield office


async def statuses(office):
    return [run.status for run in await office.runs()]


async def test_missing_requester_is_paid_once_their_row_returns_and_not_before(starter):
    async with followed(starter) as office:
        await office.submit("tom", HOTEL)
        (run,) = await office.runs()
        assert f"Tom Price (tom): {run.id}" in (await office.saves(without(office.people, "tom"))).text("sam")
        assert (await office.saves(without(office.people, "tom") + "\n")).text("sam") == ""
        await office.click("jun", "approve")
        await office.wait("30d")
        await office.click("priya", "approve")
        await office.wait("30d")
        assert (starter.payments, await statuses(office)) == ([], ["running"])
        assert "has been paid" in (await office.saves(office.people)).text("tom")
    assert starter.payments == [("tom", 900, "GBP")]


@pytest.mark.parametrize(
    ("policy", "absent", "others"),
    [("manager", "jun", []), ("finance\n    quorum: all", "wei", ["priya"]), ("hr", "hua", [])],
)
async def test_approval_of_a_missing_person_is_neither_skipped_nor_passed_on(starter, policy, absent, others):
    starter.edit("workflows/expense.yaml", "approver: manager", f"approver: {policy}")
    async with followed(starter) as office:
        await office.submit("tom", TAXI)
        heard = await office.saves(without(office.people, absent))
        assert (heard.cards("approval"), heard.outcomes()) == ({}, {})
        for approver in others:
            await office.click(approver, "approve")
        await office.click(absent, "approve")
        assert (await office.wait("30d")).cards("approval") == {}
        assert (starter.payments, await statuses(office)) == ([], ["running"])
        await office.saves(office.people)
        await office.click(absent, "approve")
    assert len(starter.payments) == 1


async def test_card_for_a_missing_manager_is_sent_when_they_return(starter):
    async with followed(starter) as office:
        await office.saves(without(office.people, "jun"))
        heard = await office.submit("tom", TAXI)
        assert heard.cards("approval") == {}
        assert "back in the directory" in heard.text("tom") + heard.text("sam")
        assert list((await office.saves(office.people)).cards("approval")) == ["jun"]


async def test_operator_can_reassign_the_approval_of_a_missing_person(starter):
    async with followed(starter) as office:
        await office.submit("tom", TAXI)
        await office.saves(without(office.people, "jun"))
        (run,) = await office.runs()
        card = {"run_id": run.id, "card_id": run.open_questions[0].id, "holder": "jun"}
        await office.chat.dry_run.submit(Intervention(id="1", person_id="sam", action="reassign", other="hua", **card))
        await office.click("hua", "approve")
    assert len(starter.payments) == 1


async def test_timed_access_of_a_missing_person_ends_at_its_time_and_no_sooner(starter):
    async with followed(starter) as office:
        await office.submit("tom", "give me read access to the billing database for 2 days")
        await office.click("jun", "approve")
        await office.click("sam", "approve")
        await office.saves(without(office.people, "tom"))
        await office.wait("1d")
        assert await statuses(office) == ["running"]
        await office.wait("2d")
        assert await statuses(office) == ["done"]
        assert "has been revoked" in (await office.saves(office.people)).text("tom")


async def test_many_marked_left_at_once_lose_their_say_and_nothing_else(starter):
    async with followed(starter) as office:
        await office.submit("tom", TAXI)
        heard = await office.saves(marked(office.people, "tom", "jun", "mei", "oliver"))
        assert "4 of 9 people are gone or marked left" in heard.text("sam")
        await office.click("jun", "approve")
        await office.saves(office.people)
        assert starter.payments == []
        await office.click("jun", "approve")
    assert len(starter.payments) == 1


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text.replace("00042", "42"), "00042 to 42"),
        (lambda text: text.splitlines()[0], "9 of 9 people are gone"),
    ],
    ids=["zeros lost", "emptied"],
)
async def test_damaged_file_is_held_back_and_requests_go_on(starter, damage, said):
    starter.edit("people.csv", "tom,Tom", "00042,Tom")
    async with followed(starter) as office:
        await office.submit("00042", TAXI)
        told = (await office.saves(damage(office.people))).text("sam")
        assert said in told
        assert "errand people accept" in told
        await office.click("jun", "approve")
    assert [payment[0] for payment in starter.payments] == ["00042"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace("shenzhen,zh,oliver", "shenzen,zh,oliver"),
        lambda text: text.replace("Oliver Reed", '"Oliver Reed'),
        lambda text: without(text, "mei", "oliver", "priya"),
    ],
    ids=["misspelt office", "open quote", "rows lost"],
)
async def test_leaver_loses_their_say_whatever_else_is_wrong_with_the_file(starter, damage):
    async with followed(starter) as office:
        await office.submit("tom", TAXI)
        assert list((await office.saves(damage(marked(office.people, "jun")))).cards("approval")) == ["grace"]
        await office.click("jun", "approve")
    assert starter.payments == []


@pytest.mark.parametrize("status", ["已离岗", "ÀëÖ°", "gone"])
async def test_status_that_is_not_understood_takes_a_say_away_and_ends_nothing(starter, status):
    async with followed(starter) as office:
        await office.submit("tom", TAXI)
        heard = await office.saves(marked(office.people, "jun").replace("离职", status))
        assert (heard.cards("approval"), "is not a status" in heard.text("sam")) == ({}, True)
        await office.click("jun", "approve")
        assert starter.payments == []
        await office.saves(office.people)
        await office.click("jun", "approve")
    assert len(starter.payments) == 1


@pytest.mark.parametrize(
    ("meanwhile", "newcomer"),
    [
        (lambda text: marked(text, "tom"), "tom,Tom Baker,tom@example.com,london,en,jun,,,U0TOM0001"),
        (lambda text: marked(text, "tom"), "tom,Tom Price,price@example.com,london,en,jun,,,U0PERSON1"),
        (lambda text: text, "tom,Tom Baker,tom@example.com,london,en,jun,,,U0PERSON1"),
    ],
    ids=["accounts handed on", "namesake", "row overwritten"],
)
async def test_id_with_history_is_refused_for_someone_else(starter, meanwhile, newcomer):
    async with followed(starter) as office:
        await office.submit("tom", TAXI)
        await office.saves(meanwhile(office.people))
        heard = await office.saves(office.people.replace(TOM, newcomer))
        assert "the id `tom` has the history of Tom Price" in heard.text("sam")
        await office.click("jun", "approve")
        assert (await office.say("tom", TAXI)).cards("confirmation") == {}
    assert starter.payments == []


async def test_rehire_corrected_name_and_id_without_history_need_no_operator(starter):
    async with followed(starter) as office:
        await office.submit("tom", TAXI)
        await office.submit("mei", "报销打车费86元")
        await office.saves(marked(office.people, "tom", "priya"))
        edited = office.people.replace("林梅", "林玫").replace("Priya Nair", "Person 1").replace("PRIYA01", "PERSON1")
        assert (await office.saves(edited)).text("sam") == ""
        for person in ("tom", "mei", "priya"):
            assert person in (await office.say(person, "Reimburse my taxi, £19")).cards("confirmation")


async def test_restarts_change_nothing_and_an_operator_settles_what_is_held_back(stage, starter, postgres):
    stage.env["ERRAND_DATABASE_URL"] = postgres.new_database()
    people, sam, mei = starter.without_reports().read("people.csv"), stage.people["sam"], stage.people["mei"]
    await stage.start(NOW)
    card = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    await claim_awaiting(stage, "tom", TAXI, "jun")
    await stage.kill()

    starter.write("people.csv", without(people, "mei", "jun", "tom"))
    await stage.start(NOW)
    await sam.next_message("3 of 9 people are gone", PATIENCE)
    await command(stage, "people", "accept")
    await sam.next_message("are missing from people.csv", PATIENCE)
    await click_until_taken(stage.people["oliver"], card)
    await until(lambda: "Approved" in card.text)
    await stage.stop()

    starter.write("people.csv", without(people, "jun"))
    assert starter.payments == []
    await stage.start(NOW)
    await mei.next_message("已付款", PATIENCE)
    assert "missing  jun (周军). Waiting: " in await command(stage, "people", "status", code=1)
    await command(stage, "people", "left", "jun")
    await click_until_taken(stage.people["grace"], await stage.people["grace"].next_card(PATIENCE))
    await until(lambda: len(starter.payments) == 2)
    assert sum("are missing" in message.text for message in sam.messages) == 1


async def test_operator_can_vouch_for_a_returning_leaver_and_hears_of_their_own_lost_row(stage, starter):
    people, sam, tom = starter.without_reports().read("people.csv"), stage.people["sam"], stage.people["tom"]
    await stage.start(NOW)
    card = await claim_awaiting(stage, "tom", TAXI, "jun")
    starter.write("people.csv", marked(without(people, "sam"), "tom"))
    await sam.next_message("Sam Cole (sam)", PATIENCE)
    await until(
        lambda: "申请人已离职" in card.text or any("申请人已离职" in m.text for m in stage.people["jun"].messages)
    )
    starter.write("people.csv", people.replace("Tom Price", "Tom Nair"))
    await sam.next_message("errand people accept tom", PATIENCE)
    with pytest.raises(CommandFailed, match="not missing"):
        await mark_missing_as_left(starter.root, ["tom"])
    with pytest.raises(CommandFailed, match="Nothing was accepted"):
        await accept_changes(starter.root, [])
    reloads = stage.log.read_text().count("was reloaded")
    await accept_changes(starter.root, ["tom"])
    await until(lambda: stage.log.read_text().count("was reloaded") > reloads)
    await say_until_taken(tom, "Reimburse my taxi, £19")
    await tom.next_message("£19", PATIENCE)
