"""A run that is stuck on the tool file that it pinned."""

import pytest
from aiohttp import web

from bot.company import company_of
from config.workspace import read_workspace
from tests.support.office import open_office
from tests.support.paying import paying


async def reload(office, starter):
    running = office.chat.dry_run.running
    await running.use(company_of(read_workspace(starter.root), running.company))


async def approved(office, *amounts):
    for amount in amounts:
        await office.submit("tom", f"Reimburse my taxi, £{amount}")
        await office.click("jun", "approve")


async def test_owner_sees_the_difference_and_one_click_moves_every_stuck_run(starter):
    starter.edit("tools/pay.yaml", "INTO payments", "INTO paymnts")
    async with open_office(starter) as office:
        await approved(office, 11, 12, 13)
        await office.submit("tom", "Reimburse my taxi, £14")
        starter.edit("tools/pay.yaml", "INTO paymnts", "INTO payments")
        await reload(office, starter)
        ticket = (await office.click("sam", "retry")).cards("escalation")["sam"]
        assert ("- INSERT INTO paymnts" in ticket.text, "+ INSERT INTO payments" in ticket.text) == (True, True)
        assert (ticket.card.actions[0].id, starter.payments) == ("move", [])
        await office.click("sam", "move")
        await office.click("jun", "approve")
        assert sorted(amount for _, amount, _ in starter.payments) == [11, 12, 13, 14]
        for run in await office.runs():
            story = await office.chat.dry_run.store.audit.of_run(run)
            assert [record.operator for _, record in story if record.kind == "moved"] == ["person:sam"]


@pytest.mark.parametrize(
    ("file", "old", "new", "paid"),
    [
        (
            "workflows/expense.yaml",
            'after: [manager_approval]\n    args:\n      person: "{{ requester.id }}"',
            'after: [manager_approval]\n    args:\n      person: "{{ requester.manager }}"',
            ("jun", 11, "GBP"),
        ),
        (
            "tools/pay.yaml",
            ":amount, :currency, :amount_cny",
            ":amount_cny, :currency, :amount_cny",
            ("tom", 101.2, "GBP"),
        ),
        ("tools/pay.yaml", ":amount, :currency, :amount_cny", ":amount_cny, :currency, :amount", ("tom", 101.2, "GBP")),
        ("tools/pay.yaml", "amount, currency, amount_cny", "amount_cny, currency, amount", ("tom", 101.2, "GBP")),
        ("tools/pay.yaml", ":office, :amount,", ":office, :amount * 2,", ("tom", 22, "GBP")),
    ],
)
async def test_correction_that_changes_the_arguments_is_approved_again(starter, file, old, new, paid):
    starter.edit("tools/pay.yaml", "INTO payments", "INTO paymnts")
    async with open_office(starter) as office:
        await approved(office, 11)
        starter.edit("tools/pay.yaml", "INTO paymnts", "INTO payments")
        starter.edit(file, old, new)
        await reload(office, starter)
        assert "sam" in (await office.wait("2m")).cards("escalation")
        assert "可能与审批时不同" in (await office.click("sam", "move")).cards("approval")["jun"].text
        assert starter.payments == []
        await office.click("jun", "approve")
    assert starter.payments == [paid]


async def test_broken_read_is_corrected_too_and_never_by_the_requester(starter):
    starter.edit("tools/budget_status.yaml", "FROM budgets", "FROM budget")
    starter.edit("people.csv", "ceo admin", "ceo admin ops")
    async with open_office(starter) as office:
        await office.submit("sam", "Reimburse my taxi, £5")
        starter.edit("tools/budget_status.yaml", "FROM budget ", "FROM budgets ")
        await reload(office, starter)
        await office.wait("2m")
        assert "your own request" in (await office.click("sam", "move")).text("sam")
        await office.click("grace", "move")
        await office.click("grace", "approve")
    assert starter.payments == [("sam", 5, "GBP")]


async def test_write_in_doubt_moves_only_on_the_word_that_it_did_not_happen_and_shows_no_secret(starter, backend):
    async with paying(starter, backend, "write", "drop") as (office, _):
        headers = '{X-Api-Key: hunter2a, X-Auth: "Bearer hunter2b", Cookie: sid=hunter2c}'
        starter.http_tool("pay", f"{backend.url}/v2/pay?key=hunter2d", "write", headers=headers)
        await reload(office, starter)
        await office.chat.dry_run.running.engine.review()
        ticket = (await office.wait("1s")).cards("escalation")["sam"]
        assert (ticket.card.actions[0].id, "/v2/pay" in ticket.text) == ("went_through", True)
        assert "hunter2" not in ticket.text
        assert "hunter2" not in (await office.click("sam", "move")).text("jun")
        await office.click("jun", "approve")
    assert [call.path for call in backend.received] == ["/pay", "/v2/pay"]


async def test_moved_write_is_followed_up_as_the_corrected_tool_says(starter, backend):
    async with paying(starter, backend, "write", *[405] * 9) as (office, _):
        starter.http_tool("transfer", f"{backend.url}/transfer")
        pending = """{poll: {tool: transfer}, done: result.state == "paid", failed: result.state == "bounced"}"""
        starter.http_tool("pay", f"{backend.url}/v2/pay", "write", pending=pending)
        backend.script("/v2/pay", {"state": "queued"})
        backend.script("/transfer", {"state": "queued"}, {"state": "paid"})
        await reload(office, starter)
        await office.wait("2m")
        assert "has been paid" not in (await office.click("sam", "move")).text("tom")
        assert "has been paid" in (await office.wait("21m")).text("tom")


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (422, {"message": "invalid account: closed"}, "invalid account: closed"),
        (400, {"error": {"code": "E12", "message": "收款户名与账号不符，参数无效"}}, "收款户名与账号不符"),
        (422, {"errors": [{"detail": "Card 6222021234567890128 must be active"}]}, "must be active"),
    ],
)
async def test_approved_payment_that_the_bank_refuses_reaches_operators_and_finance(
    starter, backend, status, body, reason
):
    async with paying(starter, backend, "write", web.json_response(body, status=status)) as (office, heard):
        assert [reason in heard.text(who) for who in ("tom", "sam", "priya", "wei", "hua")] == [True] * 4 + [False]
        assert "6222021234567890128" not in heard.text("sam")
        assert len(await office.chat.dry_run.store.runs.stuck(9)) == 1
        await office.submit("tom", "£40")
        assert await office.chat.dry_run.store.runs.stuck(9) == []
