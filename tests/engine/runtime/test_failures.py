import asyncio

import pytest
from aiohttp import web

from engine.run.machine import outcomes
from tests.support.office import open_office
from tests.support.paying import CLAIM, paying
from tests.support.postgres import free_port


async def test_independent_tasks_run_at_the_same_time(starter, backend):
    both = asyncio.Barrier(2)

    async def once_both_have_arrived():
        await both.wait()
        return {"on_hold": False, "remaining": 1000, "paid_before": 0}

    for tool in ("payee_status", "budget_status"):
        starter.http_tool(tool, f"{backend.url}/check")
    backend.script("/check", once_both_have_arrived, once_both_have_arrived)
    async with open_office(starter) as office:
        assert "jun" in (await office.submit("tom", CLAIM)).cards("approval")


async def test_idempotent_write_is_retried_with_one_key_at_3_9_and_27_seconds_and_then_escalated(starter, backend):
    async with paying(starter, backend, "idempotent_write", 503, "drop", 500, 503) as (office, _):
        for pause, calls in (("2s", 1), ("1s", 2), ("5s", 2), ("4s", 3), ("17s", 3)):
            assert (await office.wait(pause), len(backend.received)) == ([], calls)
        heard = await office.wait("10s")
        assert "the system is down" in heard.cards("escalation")["sam"].text
        assert "4 of the 4 calls" in heard.cards("escalation")["sam"].text
        assert "held up" in heard.text("tom")
        assert "has been paid" in (await office.click("sam", "retry")).text("tom")
    assert len(backend.received) == 5
    assert len({one.headers["Idempotency-Key"] for one in backend.received}) == 1


@pytest.mark.parametrize("method", ["POST", "PUT"])
@pytest.mark.parametrize("answer", [500, "drop", "stall", 302])
async def test_plain_write_with_an_unknown_outcome_is_never_repeated(starter, backend, answer, method):
    async with paying(starter, backend, "write", answer, timeout="500ms", method=method) as (office, heard):
        assert [action.id for action in heard.cards("escalation")["sam"].card.actions] == [
            "went_through",
            "retry",
            "supply",
            "abort",
        ]
        told = (await office.wait("30d")).text("tom")
        assert "failed" in told
        assert "It is not known whether “Payment” took effect" in told
    assert len(backend.received) == 1


async def test_plain_write_that_was_turned_away_is_retried_after_the_wait_it_was_given(starter, backend):
    async with paying(starter, backend, "write", web.Response(status=429, headers={"Retry-After": "120"})) as (
        office,
        _,
    ):
        assert await office.wait("119s") == []
        assert "has been paid" in (await office.wait("1s")).text("tom")


async def test_refusal_after_an_unknown_outcome_is_not_taken_for_a_failure(starter, backend):
    async with paying(starter, backend, "idempotent_write", "drop", 409) as (office, _):
        assert "It is not known" in (await office.wait("3s")).cards("escalation")["sam"].text


async def test_refused_data_fails_the_run_and_the_operator_is_told_with_nothing_to_decide(starter, backend):
    async with paying(starter, backend, "write", 422) as (_, heard):
        assert "did not accept the request's details" in heard.text("tom")
        assert "Expense claim" in heard.text("sam")
        assert not heard.cards("escalation")


async def test_tool_owner_is_asked_before_the_operators(starter, backend):
    async with paying(starter, backend, "write", 401, owner="finance") as (office, heard):
        assert sorted(heard.cards("escalation")) == ["priya", "wei"]
        assert "Priya Nair stopped the request" in (await office.click("priya", "abort")).text("tom")


async def test_operator_does_not_rule_on_their_own_payment(starter, backend):
    async with paying(starter, backend, "write", 500, requester="sam", approver="grace") as (_, heard):
        assert list(heard.cards("escalation")) == ["grace"]


@pytest.mark.parametrize(
    ("tolerance", "ending"), [("degrade", "Expense claim: partly done"), ("ignore", "Expense claim: done")]
)
async def test_tolerated_failure_lets_the_run_go_on(starter, tolerance, ending):
    starter.http_tool("archive", f"http://127.0.0.1:{free_port()}/", "write")
    starter.edit(
        "workflows/expense.yaml", "\ndone:", f"  file_it: {{tool: archive, after: pay, on_failure: {tolerance}}}\ndone:"
    )
    async with open_office(starter) as office:
        await office.submit("tom", CLAIM)
        await office.click("jun", "approve")
        told = (await office.wait("39s")).text("tom")
    assert told.startswith(ending)
    assert ("“File it” failed: the system is down" in told) == (tolerance == "degrade")
    assert starter.payments == [("tom", 42.5, "GBP")]


async def test_check_that_cannot_be_worked_out_does_not_pass(starter, backend):
    starter.http_tool("payee_status", f"{backend.url}/payee")
    async with open_office(starter) as office:
        heard = await office.submit("tom", CLAIM)
    assert "there is no `on_hold`" in heard.cards("escalation")["sam"].text
    assert heard.cards("approval") == {}


async def test_dry_run_simulates_a_write_that_is_not_marked_sandbox_and_says_so(starter):
    starter.edit("tools/pay.yaml", "sandbox: true", "")
    async with open_office(starter) as office:
        await office.submit("tom", CLAIM)
        told = (await office.click("jun", "approve")).text("tom")
    assert "only simulated" in told
    assert "has been paid" not in told
    assert starter.payments == []


async def test_write_refused_inside_a_200_is_not_reported_as_done(starter, backend):
    starter.edit(
        "workflows/expense.yaml", "    tool: pay\n", "    tool: pay\n    checks: [{expect: result.ok, refuse: No.}]\n"
    )
    async with paying(starter, backend, "write", {"ok": False}, fails_when="false") as (_, heard):
        assert "rejected" in heard.text("tom")
        assert "Already done" not in heard.text("tom")


@pytest.mark.parametrize("template", ["{{ tasks.pay.name }}", "{{ tasks.pay.rows | dictsort }}"])
async def test_odd_reply_or_faulty_wording_still_concludes_after_one_call(starter, backend, template):
    starter.edit("workflows/expense.yaml", "Your claim is approved", template)
    async with paying(starter, backend, "idempotent_write", {"name": "\ud83d", "\ud83d": 1, "rows": [1]}) as (_, heard):
        assert heard.text("tom").startswith("Expense claim: done")
    assert len(backend.received) == 1


async def test_fault_in_errand_itself_concludes_the_run_and_repeats_no_write(starter, backend, monkeypatch):
    async def pay_and_break_the_machine():
        monkeypatch.delattr(outcomes, "take_result")
        return {}

    async with paying(starter, backend, "idempotent_write", pay_and_break_the_machine) as (office, heard):
        assert "It is not known whether “Payment” took effect" in heard.text("tom")
        assert (await office.wait("30d"), len(backend.received)) == ([], 1)
