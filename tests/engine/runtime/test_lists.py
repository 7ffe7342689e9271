"""Rows in a dialogue: typed, on a form, and from receipts."""

from decimal import Decimal

import pytest

from engine.contracts.receipt import Receipt
from engine.contracts.request import Click
from engine.conversation import examining


def fields(heard, who):
    return dict(heard.cards("confirmation")[who].fields)


async def test_edits_go_to_the_open_draft_and_a_form_starts_from_its_rows(office):
    card = (await office.say("tom", "buy 20 monitors at £180 each and 2 docks")).cards("clarification")["tom"].card
    opening = Click(id="-", channel="terminal", account="tom", card_id=card.id, action="form")
    items, total, *_ = (await office.chat.dry_run.running.engine.forms.open(opening)).fields
    assert (items.entry[1], total.is_read_only) == ({"item": "docks", "quantity": "2"}, True)
    await office.say("tom", "90, CC200")
    for edit in ("add 2 mice at £10 each", "make it 25 monitors", "remove line 2", "make it CC100"):
        shown = fields(await office.say("tom", edit), "tom")
    assert (shown["Total"], shown["Cost centre"], len(await office.runs())) == ("£4,520.00", "CC100", 1)

    await office.click("tom", "edit")
    row = {"item": "Desk, oak", "quantity": 2, "unit_price": "150"}
    assert "at most 50 lines" in (await office.click("tom", "submit", items=[row] * 51)).text("tom")
    assert "no column “total”" in (await office.click("tom", "submit", items=[row | {"total": "1"}])).text("tom")
    assert fields(await office.click("tom", "submit", items=[row]), "tom")["Total"] == "£300.00"


async def test_a_short_sum_is_a_price_and_a_hint_stays_with_the_requester(office):
    await office.say("tom", "buy 2 monitors at £900 each, CC100")
    assert fields(await office.say("tom", "change the monitors to 1.1k"), "tom")["Total"] == "£2,200.00"
    assert "⚠" in (await office.say("tom", "change the monitors to 1000")).text("tom")
    approval = (await office.click("tom", "confirm")).cards("approval")
    assert ["⚠" in card.text for card in approval.values()] == [False]


@pytest.fixture
def send(office, tmp_path, monkeypatch):
    async def read(content):
        description, amount = content.decode().split()
        return Receipt(amount=Decimal(amount), currency="GBP", description=description)

    async def sending(text, *receipts):
        for receipt in receipts:
            (tmp_path / f"{receipt}.pdf").write_text(receipt)
        files = [str(tmp_path / f"{receipt}.pdf") for receipt in receipts]
        return fields(await office.do({"as": "tom", "say": text, "files": files}), "tom")

    monkeypatch.setattr(examining, "read_receipt", read)
    return sending


async def test_receipts_and_typed_lines_make_one_list_and_nothing_counts_twice(office, starter, send):
    shown = await send("I want to claim an expense", "taxi 18.00", "lunch 12.00")
    assert (shown["Amount"], shown["Category"], "2. Meal, £12.00" in shown["Lines"]) == ("£30.00", "Other", True)
    assert (await send("add a train for £40"))["Amount"] == "£70.00"
    assert (await send("", "rail 40.00"))["Amount"] == "£70.00"
    shown = await send("remove the lunch")
    assert (shown["Amount"], "lunch" in shown["Files"]) == ("£58.00", False)
    assert "the receipt says £18.00" in (await send("line 1: 15"))["Receipts"]
    await office.click("tom", "confirm")
    await office.click("jun", "approve")
    assert starter.payments == [("tom", 55, "GBP")]
