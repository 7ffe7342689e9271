"""Quorums, and every way in which a say can pass to someone else."""

import asyncio
import contextlib
import re

import pytest

from config.people import Directory
from tests.support.office import open_office

CLAIM = "Reimburse my taxi, £18"


@contextlib.asynccontextmanager
async def claimed(starter, policy="approver: manager", who="tom"):
    starter.edit("workflows/expense.yaml", "approver: manager", policy.replace("; ", "\n    "))
    async with open_office(starter) as office:
        office.asked = sorted((await office.submit(who, CLAIM)).cards("approval"))
        yield office


async def leaves(office, name, **changes):
    directory = office.chat.company.workspace.directory
    people = [one.model_copy(update=changes.get(one.id, {})) for one in directory if one.id != name]
    directory.replace(Directory(people, left=[directory.get(name)]))
    await office.chat.dry_run.running.engine.review()
    return await office.wait("1s")


@pytest.mark.parametrize(
    ("policy", "who", "asked", "yeses"),
    [
        ("approver: 'person:hua'", "tom", ["hua"], ["hua"]),
        ("approver: 'manager:2'", "tom", ["grace"], ["grace"]),
        ("approver: 'manager:3'", "tom", ["grace"], ["grace"]),
        ("approver: [manager, hr]", "tom", ["hua", "jun"], ["hua"]),
        ("approver: finance; quorum: all", "tom", ["priya", "wei"], ["wei", "priya"]),
        ("approver: [manager, finance]; quorum: all", "tom", ["jun", "priya", "wei"], ["wei", "jun"]),
        ("approver: [finance, hr]; quorum: 2", "tom", ["hua", "priya", "wei"], ["priya", "wei"]),
        # The requester's own seat is dropped, or goes up the line if it is needed.
        ("approver: finance; quorum: all", "wei", ["priya"], ["priya"]),
        ("approver: finance; quorum: 2", "wei", ["grace", "priya"], ["priya", "grace"]),
        ("approver: 'person:hua'", "hua", ["grace"], ["grace"]),
        # One person with both roles fills one seat, and the manager's goes further up.
        ("approver: [manager, tech_director]; quorum: all", "tom", ["grace", "jun"], ["jun", "grace"]),
    ],
)
async def test_it_is_paid_on_the_last_yes_that_the_policy_needs_and_no_sooner(starter, policy, who, asked, yeses):
    async with claimed(starter, policy, who) as office:
        assert office.asked == asked
        for person in yeses:
            assert starter.payments == []
            await office.click(person, "approve")
            await office.click(person, "approve")
    assert len(starter.payments) == 1


async def test_one_no_ends_all_of_but_a_numbered_quorum_only_once_it_is_out_of_reach(starter):
    async with claimed(starter, "approver: [finance, hr]; quorum: 2; copy_to: [it, 'person:oliver']") as office:
        assert (await office.click("wei", "reject")).outcomes() == {"wei": "张伟已驳回"}
        await office.click("priya", "approve")
        heard = await office.click("hua", "reject", reason="太贵")
    assert "rejected it. Reason: 太贵" in heard.text("tom")
    assert heard.text("sam").startswith("For your information")
    assert "Rejected by 陈华" in heard.text("oliver")


async def test_twenty_simultaneous_clicks_give_one_decision(starter):
    async with claimed(starter, "approver: [finance, hr, it]") as office:
        clicks = [(who, action) for who in ("wei", "priya", "hua", "sam") for action in ("approve", "reject")] * 3
        await asyncio.gather(*(office.click(*click) for click in clicks[:20]))
        (run,) = await office.runs()
    (vote,) = run.tasks["manager_approval"].ballot.votes
    assert (run.status, len(starter.payments)) == (("done", 1) if vote.is_yes else ("rejected", 0))


async def test_transfer_moves_the_say_but_never_to_the_requester_or_into_a_second_seat(starter):
    async with claimed(starter, "approver: finance; quorum: all") as office:
        for name, refusal in (
            ("tom", "cannot decide their own"),
            ("张伟", "being asked already"),
            ("nobody", "nobody"),
        ):
            assert refusal in (await office.click("priya", "transfer", person=name)).text("priya")
        await office.click("wei", "approve")
        assert "cannot count twice" in (await office.click("priya", "transfer", person="wei")).text("priya")
        heard = await office.click("priya", "transfer", person="Oliver")
        assert "You decide for Priya Nair" in heard.cards("approval")["oliver"].text
        assert "Transferred to Oliver Reed" in (await office.click("priya", "approve")).text("priya")
        assert starter.payments == []
        assert "Oliver Reed (for Priya Nair)" in (await office.click("oliver", "approve")).outcomes()["oliver"]
    assert len(starter.payments) == 1


@pytest.mark.parametrize(("last", "paid"), [("approve", 1), ("reject", 0)])
async def test_added_signer_must_approve_too(starter, last, paid):
    async with claimed(starter) as office:
        await office.click("jun", "add_signer")
        assert list((await office.say("jun", "陈华")).cards("approval")) == ["hua"]
        await office.click("jun", "approve")
        assert starter.payments == []
        await office.click("hua", last)
    assert len(starter.payments) == paid


async def test_delegate_decides_only_in_the_time_given_and_never_their_own_request(office, starter):
    await office.submit("tom", CLAIM)
    await office.submit("hua", "报销打车费86元")
    assert "hua" not in (await office.submit("grace", "delegate my approvals to 陈华 today")).cards("approval")
    assert (await office.submit("jun", "明天审批委托给陈华")).cards("approval") == {}
    assert "你代 周军 审批" in (await office.wait("14h")).cards("approval")["hua"].text
    assert "hua" in (await office.say("jun", "取消委托")).outcomes()
    await office.click("hua", "approve")
    assert starter.payments == []
    await office.submit("jun", "今天审批委托给陈华")
    await office.click("hua", "approve")
    assert [payment[0] for payment in starter.payments] == ["tom"]
    assert "other than yourself" in (await office.submit("tom", "delegate to Tom tomorrow")).text("tom")


async def test_delegate_with_a_seat_of_their_own_counts_once(starter):
    async with claimed(starter, "approver: finance; quorum: all") as office:
        await office.submit("priya", "delegate my approvals to 张伟 today")
        await office.click("wei", "approve")
        await office.click("wei", "approve")
        assert starter.payments == []
        await office.click("priya", "approve")
    assert len(starter.payments) == 1


@pytest.mark.parametrize("policy", ["approver: manager", "approver: 'person:jun'"])
async def test_leavers_open_approval_moves_on(starter, policy):
    async with claimed(starter, policy) as office:
        await leaves(office, "jun", tom={"manager": "grace"})
        await office.click("grace", "approve")
    assert len(starter.payments) == 1


async def test_stuck_approval_offers_only_reassign_or_abort_and_no_operator_can_take_it(starter):
    async with claimed(starter, "approver: hr") as office:
        await leaves(office, "hua")
        assert list((await office.runs())[0].open_questions[0].actions) == ["reassign", "abort"]
        assert "other than yourself" in (await office.click("sam", "reassign", person="sam")).text("sam")
        assert "their own" in (await office.click("sam", "reassign", person="tom")).text("sam")
        assert "not valid" in (await office.click("sam", "approve", "c3")).text("sam")
        await office.click("sam", "reassign", person="oliver")
        await office.click("oliver", "approve")
    assert len(starter.payments) == 1


async def test_amendment_plans_again_and_voids_earlier_approvals(office, starter):
    await office.submit("tom", "Reimburse my hotel, £900")
    await office.click("jun", "approve")
    assert sorted((await office.click("tom", "amend")).outcomes()) == ["priya", "wei"]
    assert "is changing it" in (await office.click("priya", "approve")).text("priya")
    assert list((await office.submit("tom", "£9000")).cards("approval")) == ["jun"]
    for approver in ("jun", "wei", "grace"):
        assert starter.payments == []
        await office.click(approver, "approve")
    assert starter.payments == [("tom", 9000, "GBP")]


async def test_request_that_is_partly_carried_out_can_be_withdrawn_but_not_changed(office):
    heard = await office.submit("hua", "帮新员工王磊办入职，高级算法工程师，3月1日到岗")
    assert "send_back" not in [action.id for action in heard.cards("approval")["jun"].card.actions]
    assert "无法修改" in (await office.say("hua", "修改申请")).text("hua")
    assert "已执行：入职登记" in (await office.say("hua", "撤回")).text("hua")


async def test_only_the_requester_nudges_or_withdraws_and_a_nudge_is_rationed(starter):
    async with claimed(starter) as office:
        assert "not yours" in (await office.click("sam", "withdraw", "s1")).text("sam")
        assert "催你处理" in (await office.click("tom", "nudge")).text("jun")
        assert (await office.click("tom", "nudge")).text("jun") == ""
        assert (await office.click("tom", "withdraw")).outcomes() == {"jun": "已撤回"}
        await office.click("jun", "approve")
    assert starter.payments == []


async def test_two_claims_approved_at_one_moment_cannot_overspend_one_budget(office, starter):
    starter.sql("UPDATE budgets SET amount = 100")
    for who in ("mei", "hua", "wei"):
        await office.submit(who, "报销打车费50元")
    cards = [("oliver", "c2"), ("grace", "c4"), ("grace", "c6")]
    await asyncio.gather(*(office.click(who, "approve", card) for who, card in cards))
    assert sorted(run.status for run in await office.runs()) == ["done", "done", "rejected"]
    assert len(starter.payments) == 2


async def test_recheck_that_cannot_be_made_holds_the_write_and_never_counts_as_one(starter, backend):
    starter.http_tool("payee_status", f"{backend.url}/payee")
    backend.script("/payee", {"on_hold": False}, *[500] * 4, {"on_hold": True})
    async with claimed(starter) as office:
        await office.click("jun", "approve")
        card = (await office.wait("39s")).cards("escalation")["sam"]
        assert [action.id for action in card.card.actions] == ["retry", "abort"]
        assert "on hold" in (await office.click("sam", "retry")).text("tom")
    assert starter.payments == []


async def test_access_ends_at_once_when_its_holder_leaves(office, starter):
    await office.submit("tom", "give me read access to the billing database for 2 days")
    await office.click("jun", "approve")
    await office.click("sam", "approve")
    await leaves(office, "tom")
    assert starter.sql("SELECT person FROM access_grants WHERE revoked_by IS NOT NULL") == [("tom",)]


@pytest.mark.parametrize("has_voted", [False, True])
async def test_reassigning_fills_the_seat_that_a_numbered_quorum_lacks(starter, has_voted):
    async with claimed(starter, "approver: finance; quorum: 2") as office:
        if has_voted:
            await office.click("wei", "approve")
        await leaves(office, "priya")
        await office.click("sam", "reassign", person="oliver")
        await office.click("oliver", "approve")
        if not has_voted:
            assert starter.payments == []
            await office.click("wei", "approve")
    assert len(starter.payments) == 1


@pytest.mark.parametrize("words", ["算了，不转给张伟了", "not Priya, she is away"])
async def test_name_inside_a_sentence_is_no_transfer(starter, words):
    async with claimed(starter) as office:
        heard = await office.click("jun", "transfer", person=words)
        assert (heard.cards("approval"), "只回复姓名" in heard.text("jun")) == ({}, True)
        assert list((await office.click("jun", "transfer", person="转给张伟吧")).cards("approval")) == ["wei"]


async def test_added_signer_must_approve_after_an_amendment_too(starter):
    async with claimed(starter) as office:
        await office.click("jun", "add_signer", person="wei")
        await office.say("tom", "amend")
        await office.click("tom", "resubmit")
        assert sorted((await office.click("tom", "confirm")).cards("approval")) == ["jun", "wei"]


async def test_added_signer_is_asked_though_they_approved_an_earlier_step(starter):
    async with open_office(starter) as office:
        await office.submit("tom", "give me read access to the billing database for 2 days")
        await office.click("jun", "approve")
        assert "jun" in (await office.click("sam", "add_signer", person="jun")).cards("approval")


async def test_withdrawing_never_cancels_a_revocation_that_nothing_replaces(starter):
    starter.write(
        "tools/grant_access.yaml", re.sub(r"(?m)^undo:.*\n(?: .*\n)*", "", starter.read("tools/grant_access.yaml"))
    )
    async with open_office(starter) as office:
        await office.submit("tom", "give me read access to the billing database for 2 days")
        await office.click("jun", "approve")
        await office.click("sam", "approve")
        assert "can no longer be withdrawn" in (await office.say("tom", "withdraw")).text("tom")
        await leaves(office, "tom")
        await office.wait("3d")
        assert (await office.runs())[0].status == "done"


async def test_withdrawing_by_name_leaves_other_requests_alone(starter):
    async with claimed(starter) as office:
        await office.click("jun", "approve")
        await office.submit("tom", "give me read access to the billing database for 2 days")
        assert "done" in (await office.say("tom", "withdraw my claim")).text("tom")
        assert sorted(run.status for run in await office.runs()) == ["done", "running"]
        await office.say("tom", "same as last time")
        assert "tom" in (await office.say("tom", "the first one")).cards("confirmation")
