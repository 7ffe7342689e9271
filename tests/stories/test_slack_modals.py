import json

import pytest

from tests.support.office import NOW
from tests.support.stories import PATIENCE, confirmation_for, until

QUOTE = b"%PDF-1.7 a quote"


async def form_behind(person, card, button):
    await person.clicks(card, button)
    modal = await person.next_modal(PATIENCE)
    # On a slow machine, a notice comes first.
    await until(lambda: "Getting the form" not in modal.text)
    return modal


@pytest.mark.service
async def test_a_purchase_is_corrected_and_approved_in_modals_and_a_stale_or_forged_one_changes_nothing(stage, starter):
    starter.without_reports().edit("people.csv", "london,en,jun,", "london,en,oliver,")
    tom, oliver, priya, sam = (stage.people[name] for name in ("tom", "oliver", "priya", "sam"))
    await stage.start(NOW)
    await tom.says("buy 20 monitors at £180 each and 2 docks at £90 each, cost centre CC200")
    modal = await form_behind(tom, await confirmation_for(tom), "Edit")
    assert [dict(modal.fields)[label] for label in ("1. Quantity", "2. Quantity")] == ["20", "2"]
    stale = tom.modal_view

    await tom.clicks(modal, "Remove row 2")
    await until(lambda: "2. Item" not in modal.text)
    await tom.clicks(modal, "Add a row")
    await until(lambda: "2. Item" in modal.text)
    cables = {"2. Item": "cables <!here>", "2. Quantity": "0", "2. Unit price": "4.50"}
    await tom.submits(modal, {"1. Quantity": "10", **cables, "Quote": [("quote.pdf", QUOTE)]})
    # The third row that this modal has had.
    assert list(tom.modal_errors) == ["items.2.quantity:number"]
    await tom.submits(modal, {"2. Quantity": "5"})
    corrected = await confirmation_for(tom)
    assert ("£1,822.50" in corrected.text, "cables <!here>" in corrected.text, corrected.mentions) == (True, True, [])
    await tom.clicks(corrected, "Confirm")
    card = await oliver.next_card(PATIENCE)
    await until(lambda: [file.data for shown in oliver.messages for file in shown.files] == [QUOTE])

    async def is_refused(person, view):
        return json.loads((await person.sends("view_submission", {"view": view})).body)["response_action"] == "update"

    assert await is_refused(tom, stale)
    await oliver.clicks(card, "Approve")
    await priya.next_card(PATIENCE)
    await priya.opens_home()
    modal = await form_behind(priya, await until(lambda: priya.home), "Approve")
    await priya.fills(modal, {"Account code": "9999"})
    for outsider in (tom, sam):
        assert await is_refused(outsider, priya.modal_view)
    forged = priya.modal_view
    forged["state"]["values"]["cost_centre:value"] = {"text": {"type": "plain_text_input", "value": "CC100"}}
    assert await is_refused(priya, forged | {"id": "V0FORGED"})

    await priya.submits(modal, {"Account code": "6602", "Total": "5000"})
    assert (list(priya.modal_errors), starter.sql("SELECT * FROM purchase_orders")) == (["total:number"], [])
    await priya.submits(modal, {"Total": "1800"})
    await tom.next_message("has been placed", PATIENCE)
    orders = starter.sql("SELECT person, total, cost_centre, account_code FROM purchase_orders")
    assert (orders, stage.slack.refusals) == ([("tom", 1800, "CC200", "6602")], [])
