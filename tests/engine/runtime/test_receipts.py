"""Receipts that prefill a claim, and the itinerary that a flight lacks."""

import asyncio

import pytest

from tests.support.dovecot import Dovecot
from tests.support.office import open_office
from tests.support.receipts import invoice_pdf

FIRST, SECOND = "26442000000000000001", "26442000000000000002"


@pytest.fixture
def invoices(tmp_path):
    def written(*lines):
        for number, amount, day in lines:
            (tmp_path / f"{number[-1]}.pdf").write_bytes(invoice_pdf(number, amount, day, "出租车费"))
        return [str(tmp_path / f"{number[-1]}.pdf") for number, _, _ in lines]

    return written


async def send(office, who, text, files):
    return await office.do({"as": who, "say": text, "files": files})


async def test_receipts_make_editable_lines_and_the_rules_apply_to_their_total(office, starter, invoices):
    files = invoices((FIRST, "3000.00", "2026-12-03"), (SECOND, "2500.50", "2026-12-09"))
    card = (await send(office, "mei", "我要报销", [*files, files[0]])).cards("confirmation")["mei"]
    assert [value for _, value in card.fields[:2]] == ["¥5,500.50", "打车"]
    assert "12月9日" in card.fields[2][1]
    assert (dict(card.fields)["附件"], "财务审批" in card.text) == ("1.pdf、2.pdf", True)

    assert "无法按" in (await office.say("mei", "第3张改成5")).text("mei")
    card = (await office.say("mei", "第2张改成1500")).cards("confirmation")["mei"]
    assert (card.fields[0][1], "票面 ¥2,500.50" in card.text, "财务审批" in card.text) == ("¥4,500.00", True, False)

    await office.say("mei", "删除第1张")
    approval = (await office.click("mei", "confirm")).cards("approval")["oliver"]
    assert (SECOND in approval.text, FIRST in approval.text, "1.pdf" in approval.text) == (True, False, False)
    await office.click("oliver", "approve")
    assert starter.payments == [("mei", 1500, "CNY")]


async def test_typed_amount_that_differs_is_asked_about_and_a_higher_one_warns_the_approver(office, invoices):
    await office.say("mei", "报销打车费100元")
    card = (await send(office, "mei", "", invoices((FIRST, "86.00", "2026-12-03")))).cards("clarification")["mei"]
    assert [action.label for action in card.card.actions] == ["¥100.00", "¥86.00", "填写表单…", "取消"]
    await office.click("mei", card.card.actions[0].id)
    assert "more than the receipts show" in (await office.click("mei", "confirm")).cards("approval")["oliver"].text


async def test_invoice_is_claimed_once_by_anyone_and_is_free_again_after_a_rejection(office, starter, invoices):
    files = invoices((FIRST, "86.00", "2026-12-03"))
    for who in ("mei", "hua"):
        assert (await send(office, who, "我要报销", files)).cards("confirmation")
    await asyncio.gather(office.click("mei", "confirm"), office.click("hua", "confirm"))
    runs = {run.status: run for run in await office.runs()}
    assert (sorted(runs), FIRST in runs["rejected"].ending.reason.of("zh")) == (["rejected", "running"], True)
    await office.click(runs["running"].open_questions[0].recipients[0].id, "reject")

    await send(office, "wei", "我要报销", files)
    await office.click("wei", "confirm")
    await office.click("grace", "approve")
    assert "已经报销过了" in (await send(office, "jun", "我要报销", files)).text("jun")
    # Nor does it help to send it only after confirming.
    await office.submit("tom", "Reimburse my taxi, £9")
    assert "already been claimed" in (await send(office, "tom", "", files)).text("tom")
    assert "rejected" in (await office.say("tom", "add")).text("tom")
    assert starter.payments == [("wei", 86, "CNY")]


async def test_without_a_mailbox_a_flight_only_warns(office):
    card = (await office.say("tom", "Reimburse my flight, £410")).cards("confirmation")["tom"]
    assert [action.id for action in card.card.actions] == ["confirm", "edit", "cancel"]
    assert "缺少行程单" in (await office.click("tom", "confirm")).cards("approval")["jun"].text


async def test_flight_claim_offers_to_find_its_itinerary_in_the_requesters_own_mail_and_goes_on(starter, monkeypatch):
    with Dovecot() as mail:
        for name, value in mail.variables.items():
            monkeypatch.setenv(name, value)
        mail.deliver("tom@example.com", "Your itinerary", {"trip.pdf": b"Tom's flight"})
        for month in ("11", "12"):
            mail.deliver("mei@example.com", f"{month}月行程单", {f"{month}.pdf": b"Mei's flight"})
        async with open_office(starter) as office:
            await office.say("sam", "Reimburse my flight, £300")
            for _ in range(2):
                assert "I found none" in (await office.click("sam", "find:itinerary")).text("sam")

            await office.say("tom", "Reimburse my flight, £410")
            card = (await office.click("tom", "find:itinerary")).cards("confirmation")["tom"]
            assert (dict(card.fields)["Files"], "Not attached" in card.text) == ("trip.pdf", False)
            (file,) = [file for post in await office.click("tom", "confirm") for file in post.message.attachments]
            assert await office.chat.dry_run.store.artifacts.read(file) == b"Tom's flight"
            await office.click("jun", "approve")

            await office.say("mei", "报销机票2300元")
            choices = (await office.click("mei", "find:itinerary")).cards("clarification")["mei"].card.actions
            assert [action.label for action in choices] == ["1. 12.pdf", "2. 11.pdf", "都不是"]
            assert "11.pdf" in (await office.click("mei", "attach:2")).cards("confirmation")["mei"].text
    assert starter.payments == [("tom", 410, "GBP")]
