"""Approvers who fill in fields, change inputs and ask questions, and tasks that people do."""

import pytest

from tests.support.office import open_office
from tests.support.processes import booked, company

ORDER = """
    inputs:
      cost: {type: money, label: Cost}
      shop: {type: text, label: Shop, default: Acme}
    checks: [{expect: cost.base >= 5, refuse: That is too little to order.}]
    tasks:
      boss: {approver: manager}
      review:
        approver: finance
        after: boss
        fields: {code: {type: text, label: Account code}}
        may_lower: cost
        may_change: shop
      top: {approver: ceo, after: review, when: cost.base > 1000}
      book: {tool: book, args: {what: "{{ cost.currency }} {{ cost.amount }} {{ shop }} {{ tasks.review.code }}"}}
"""
LOAN = """
    tasks:
      boss: {approver: manager}
      hand_over:
        assignee: it
        due: 2d
        fields:
          serial: {type: text, label: Serial}
          photo: {type: file, label: Photo, kinds: txt}
      book: {tool: book, args: {what: "{{ tasks.hand_over.serial }} {{ tasks.hand_over.photo[0].name }}"}}
    done: You have {{ tasks.hand_over.serial }}.
"""
BORROW = """
    tasks:
      lend: {assignee: "person:ian"}
      give_back: {assignee: requester, after: lend}
"""
LEAVING = """
    inputs: {day: {type: date, looks: future, label: Day}}
    tasks:
      collect: {assignee: it, on_failure: degrade, due: "{{ day }}"}
      book: {tool: book, not_before: "{{ day }} 18:00", args: {what: closed}}
"""


@pytest.fixture
async def office(starter):
    async with open_office(company(starter, order=ORDER, loan=LOAN, leaving=LEAVING, borrow=BORROW)) as opened:
        yield opened


async def to_finance(office, text):
    await office.submit("ann", text)
    return await office.click("max", "approve")


async def test_a_required_field_holds_the_approval_until_it_is_typed_and_shown_back(office, starter):
    await to_finance(office, "order £50")
    assert "Account code" in (await office.click("fin", "approve")).text("fin")
    shown = (await office.say("fin", "6602")).cards("confirmation")["fin"]
    assert (("Account code", "6602") in shown.fields, booked(starter)) == (True, [])
    await office.say("fin", "6603")
    await office.click("fin", "confirm")
    assert booked(starter) == ["GBP 50.00 Acme 6603"]


async def test_a_typed_yes_is_asked_for_the_field_too(office, starter):
    await to_finance(office, "order £50")
    assert "Account code" in (await office.say("fin", "approve")).text("fin")
    await office.say("fin", "6602")
    await office.say("fin", "yes")
    await to_finance(office, "order £60")
    await office.say("fay", "approve, 6603")
    assert len(booked(starter)) == 1
    await office.click("fay", "confirm")
    assert booked(starter) == ["GBP 50.00 Acme 6602", "GBP 60.00 Acme 6603"]


async def test_lowering_keeps_the_approvals_and_everyone_sees_it(office, starter):
    await to_finance(office, "order 50000 CNY")
    heard = await office.click("fin", "approve", code="6602", cost="20000")
    assert list(heard.cards("approval")) == ["ceo"]
    for person in ("ann", "max", "ceo"):
        assert "Fin One changed Cost: CN¥50,000.00 → CN¥20,000.00" in heard.text(person)
    assert ("Account code", "6602") in heard.cards("approval")["ceo"].fields
    await office.click("ceo", "approve")
    assert booked(starter) == ["CNY 20000.00 Acme 6602"]


async def test_the_rules_are_applied_to_the_lowered_amount(office, starter):
    await to_finance(office, "order £2000")
    await office.click("fin", "change")
    assert "Account code" in (await office.say("fin", "Cost: 900")).text("fin")
    assert "£2,000.00 → £900.00" in (await office.say("fin", "6602")).cards("confirmation")["fin"].text
    await office.click("fin", "confirm")
    assert booked(starter) == ["GBP 900.00 Acme 6602"]


async def test_what_an_approver_may_not_enter_approves_nothing(office, starter):
    await office.submit("ann", "order £50")
    assert "nothing has changed" in (await office.click("max", "approve", cost="40")).text("max")
    await office.click("max", "approve")
    for values, cause in (
        ({"cost": "60"}, "may only be lowered"),
        ({"cost": "40 CNY"}, "may only be lowered"),
        ({"cost": "1"}, "too little"),
        ({"cost": "lots"}, "could not read"),
        ({"payee": "fin"}, "cannot be entered"),
        ({"shop": "x" * 2001}, "too much"),
    ):
        assert cause in (await office.click("fin", "approve", code="1", **values)).text("fin")
    assert booked(starter) == []


async def test_any_other_change_voids_the_approvals_and_the_requester_confirms_it(office, starter):
    await to_finance(office, "order £50")
    heard = await office.click("fin", "approve", code="6602", shop="Zenith", cost="40")
    assert (list(heard.cards("approval")), list(heard.cards("confirmation"))) == ([], ["ann"])
    await office.click("ann", "confirm")
    await office.click("max", "approve")
    assert booked(starter) == []
    await office.click("fay", "approve")
    assert booked(starter) == ["GBP 40.00 Zenith 6602"]


async def test_a_question_voids_nothing_and_later_approvers_read_the_thread(office, starter):
    await office.submit("ann", "order £2000")
    await office.click("max", "send_back", reason="Get a second quote")
    await office.click("ann", "resubmit")
    await office.click("ann", "confirm")
    await office.click("max", "approve", reason="Fine now")
    assert list((await office.click("fin", "ask", question="What is it for?")).cards("question")) == ["ann"]
    assert "Ann Asker answered: A new lathe" in (await office.say("ann", "A new lathe")).text("fin")
    await office.click("fin", "ask", question="Which?")
    # It reads like a request, so it is shown back first.
    assert "fin" not in {post.to for post in await office.say("ann", "order £2000")}
    await office.click("ann", "confirm")
    await office.click("fay", "comment", text="Over budget")
    card = (await office.click("fin", "approve", code="1")).cards("approval")["ceo"]
    for words in ("Get a second quote", "Fine now", "What is it for?", "A new lathe", "order £2000", "Over budget"):
        assert words in card.text
    await office.click("ceo", "approve")
    assert len(booked(starter)) == 1


async def test_a_task_waits_for_the_approvals_is_taken_by_one_and_done_by_chat(office, starter, tmp_path):
    assert not (await office.submit("ann", "loan")).cards("task")
    assert set((await office.click("max", "approve")).cards("task")) == {"ian", "ivy"}
    assert (await office.click("ivy", "claim")).outcomes()["ian"] == "Taken by Ivy Tech"
    assert "closed" in (await office.click("ian", "done", serial="X")).text("ian")
    assert "Serial" in (await office.click("ivy", "done")).text("ivy")
    assert "Photo" in (await office.say("ivy", "SN-1")).text("ivy")
    for name in ("a.exe", "b.txt"):
        (tmp_path / name).write_text(name)
        heard = await office.do({"as": "ivy", "files": [str(tmp_path / name)]})
    assert "b.txt" in heard.cards("confirmation")["ivy"].text
    assert "You have SN-1." in (await office.click("ivy", "confirm")).text("ann")
    assert booked(starter) == ["SN-1 b.txt"]


async def test_a_task_that_nobody_does_is_chased_and_then_goes_to_an_operator(office, starter):
    await office.submit("ann", "loan")
    await office.click("max", "approve")
    heard = await office.wait("3d")
    assert "Waiting on you" in heard.text("ian")
    assert all("was due" in heard.text(person) for person in ("ian", "ivy", "vee", "ann"))
    assert "in time" in (await office.wait("20d")).cards("escalation")["op"].text
    assert list((await office.click("op", "reassign", person="pat")).cards("task")) == ["pat"]
    assert "out of stock" in (await office.click("pat", "cannot", reason="out of stock")).text("ann")
    assert ([run.status for run in await office.runs()], booked(starter)) == (["rejected"], [])


async def test_whoever_owes_a_return_cannot_withdraw_and_a_late_word_for_it_is_shown_back(office):
    await office.submit("ann", "borrow")
    await office.say("ian", "done")
    assert "no longer be withdrawn" in (await office.say("ann", "withdraw")).text("ann")
    assert list((await office.say("ann", "done")).cards("confirmation")) == ["ann"]
    assert "borrow: done" in (await office.click("ann", "confirm")).text("ann")


async def test_a_write_waits_for_its_moment_and_not_for_a_task_beside_it(office, starter):
    await office.submit("ian", "leaving 18 December")
    assert "Waiting on you" not in (await office.wait("1d")).text("ivy")
    await office.wait("2d15h")
    assert booked(starter) == []
    await office.wait("1h")
    assert booked(starter) == ["closed"]
    await office.click("ivy", "cannot", reason="lost")
    assert [run.status for run in await office.runs()] == ["partly_done"]
