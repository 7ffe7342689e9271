"""Each thing that an approver, a requester or an owner can do, with the two on different platforms."""

import asyncio
from datetime import timedelta

import pytest

from tests.support.office import NOW
from tests.support.stories import claim_awaiting, until

# The requester, their manager, a colleague on the requester's platform, and the words that each of them reads.
PAIRS = {
    "mei": {"manager": "oliver", "other": "hua", "claim": "报销打车费{}元", "sum": "{}元", "paid": "已付款"},
    "tom": {"manager": "jun", "other": "sam", "claim": "Reimburse my taxi, £{}", "sum": "£{}", "paid": "has been paid"},
}
APPROVE, REJECT, REJECT_WHY, SEND_BACK, TRANSFER = range(5)
NUDGE, AMEND, WITHDRAW = range(3)


async def clicks_and_types(person, card, button, words):
    """In a form where there is one, and otherwise in answer to the question that follows."""
    shown = len(person.messages)
    await person.clicks(card, button)
    if hasattr(person, "next_modal"):
        await person.submits(await person.next_modal(), words)
    else:
        await person.until(lambda: any("回复" in message.text for message in person.messages[shown:]))
        await person.says(words)
        if button in (SEND_BACK, REJECT_WHY):
            # A typed reason is read back first.
            await person.clicks(await person.next_message(words), 0)


async def closed(card, *words):
    await until(lambda: not card.buttons, "the card to close")
    assert any(word in card.text for word in words), card.text


@pytest.mark.parametrize("who", PAIRS)
async def test_approvers_and_requesters_actions(stage, starter, who):
    pair = PAIRS[who]
    starter.edit("workflows/expense.yaml", "approver: manager", "approver: manager\n    copy_to: person:priya")
    me, manager, other = (stage.people[name] for name in (who, pair["manager"], pair["other"]))
    await stage.start(NOW)

    async def claim(amount):
        return await claim_awaiting(stage, who, pair["claim"].format(amount), pair["manager"])

    async def corrected_to(amount):
        await me.next_message("要修改什么" if who == "mei" else "What should change")
        return await claim_awaiting(stage, who, pair["sum"].format(amount), pair["manager"])

    first = await claim(11)
    status = await me.next_message("催办" if who == "mei" else "Nudge")
    await me.clicks(status, NUDGE)
    await manager.next_message("is waiting for you" if who == "mei" else "催你处理")
    await me.clicks(status, AMEND, stale=True)
    await closed(first, "is changing it", "正在修改")
    await clicks_and_types(manager, await corrected_to(12), SEND_BACK, "one more")
    second = await corrected_to(13)

    await clicks_and_types(manager, second, "Add a signer…" if who == "mei" else "加签…", "grace")
    await clicks_and_types(manager, second, TRANSFER, other.name)
    await closed(second, "Transferred to", "已转交")
    await other.clicks(await other.next_card(), APPROVE)
    grace = stage.people["grace"]
    await grace.clicks(await grace.next_card(), APPROVE)
    await me.next_message(pair["paid"])
    await stage.people["priya"].next_message("For your information")
    assert [payment[:2] for payment in starter.payments] == [(who, 13)]

    await clicks_and_types(manager, await claim(14), REJECT_WHY, "no receipt")
    await me.next_message("no receipt")
    third = await claim(15)
    await me.says("撤回")
    await closed(third, "Withdrawn", "已撤回")

    for amount in (16, 17):
        await claim(amount)
    await manager.says("waiting on me")
    await clicks_and_types(manager, await manager.next_message("2. "), 1, "2")
    await until(lambda: len(starter.payments) == 2, "the second payment")
    await manager.says(f"delegate my approvals to @{pair['other']} today")
    await manager.clicks(await manager.next_card(), 0)
    await other.clicks(await other.next_card(), APPROVE)
    await until(lambda: len(starter.payments) == 3, "the third payment")
    assert sorted(payment[1] for payment in starter.payments) == [13, 16, 17]
    assert stage.slack.refusals == stage.wecom.refusals == []


async def test_timed_access_is_revoked_though_the_server_was_down_and_the_workflow_is_gone(stage, starter):
    await stage.start(NOW)
    card = await claim_awaiting(stage, "mei", "申请计费数据库的只读权限，两天", "oliver")
    await stage.kill()
    for file in ("workflows/access.yaml", "tools/grant_access.yaml", "tools/revoke_access.yaml", "rules/access.ttl"):
        await asyncio.to_thread((starter.root / file).unlink)
    await stage.start(NOW + timedelta(days=2))
    await stage.people["oliver"].next_message("Waiting on you: 1")
    await stage.people["oliver"].clicks(card, APPROVE)
    await stage.people["sam"].clicks(await stage.people["sam"].next_card(), APPROVE)
    await stage.people["mei"].next_message("权限已开通")
    await stage.kill()
    assert starter.sql("SELECT person, revoked_by FROM access_grants") == [("mei", None)]
    await stage.start(NOW + timedelta(days=9))
    await stage.people["mei"].next_message("权限已到期收回")
    assert starter.sql("SELECT person FROM access_grants WHERE revoked_by IS NOT NULL") == [("mei",)]
