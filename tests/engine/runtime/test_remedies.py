"""What follows a diagnosis: each remedy, incidents, advice, and the question about the cause."""

import re

import pytest
from aiohttp import web

from tests.benchmarks.passing_faults import load
from tests.support.language_model import assisted
from tests.support.office import open_office
from tests.support.paying import CLAIM, paying

DOWN = [503] * 400


def keys(backend, path="/pay"):
    return [one.headers["Idempotency-Key"] for one in backend.calls(path)]


async def claims(office, count):
    heard = []
    for number in range(count):
        await office.submit("tom", f"Reimburse my taxi, £{number + 1}")
        heard += await office.click("jun", "approve")
    return heard + await office.wait("45s")


def tickets(posts):
    return [one for one in posts if one.message.card and one.message.card.kind == "escalation" and not one.is_update]


async def statuses(office):
    return [run.status for run in await office.runs()]


async def test_runs_blocked_by_one_cause_make_one_card_and_all_resume_when_the_tool_recovers(starter, backend):
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write")
    backend.script("/pay", *DOWN)
    async with open_office(starter) as office:
        heard = await claims(office, 12) + await office.wait("2h")
        assert [one.to for one in tickets(heard)] == ["sam"]
        (ticket,) = [one for run in await office.runs() for one in run.open_questions]
        assert "Requests waiting behind it: 11." in [note.en for note in ticket.notice.notes]
        assert sum("It goes on by itself" in one.message.text for one in heard if one.to == "tom") == 12
        assert len(backend.received) < 60
        backend.script("/pay")
        before, heard = len(backend.received), await office.wait("1h")
        assert await statuses(office) == ["done"] * 12
        assert (tickets(heard), "It works again" in heard.outcomes()["sam"]) == ([], True)
    assert len(keys(backend)[before:]) == len(set(keys(backend))) == 12


async def test_another_runs_success_ends_an_incident_at_once(starter, backend):
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write")
    backend.script("/pay", *DOWN)
    async with open_office(starter) as office:
        await claims(office, 2)
        await office.wait("20h")
        backend.script("/pay")
        await claims(office, 1)
        await office.wait("1m")
        assert await statuses(office) == ["done"] * 3


async def test_stopping_the_first_request_hands_the_ticket_on_and_all_conclude_if_nothing_is_mended(starter, backend):
    starter.http_tool("pay", f"{backend.url}/pay", "write")
    backend.script("/pay", *[401] * 400)
    async with open_office(starter) as office:
        assert len(tickets(await claims(office, 3))) == 1
        heard = await office.click("sam", "abort") + await office.wait("3m")
        assert (len(tickets(heard)), sorted(await statuses(office))) == (1, ["failed", "running", "running"])
        await office.wait("20d")
        assert await statuses(office) == ["failed"] * 3


async def test_write_that_becomes_doubtful_during_an_incident_is_never_tried_again(starter, backend):
    async with paying(starter, backend, "write", 401, "drop") as (office, _):
        (ticket,) = tickets(await office.wait("1h"))
        assert ticket.message.card.actions[0].id == "went_through"
        await office.wait("5d")
    assert len(backend.received) == 2


async def test_each_doubtful_write_has_its_own_ticket(starter, backend):
    starter.http_tool("pay", f"{backend.url}/pay", "write")
    backend.script("/pay", 500, 500)
    async with open_office(starter) as office:
        assert len(tickets(await claims(office, 2))) == 2


async def test_withdrawing_from_behind_an_incident_pays_nothing(starter, backend):
    starter.http_tool("pay", f"{backend.url}/pay", "write")
    backend.script("/pay", *[401] * 9)
    async with open_office(starter) as office:
        await claims(office, 2)
        behind = next(run for run in await office.runs() if not run.open_questions)
        await office.say("tom", f"withdraw {behind.id}")
        backend.script("/pay")
        before = len(backend.received)
        await office.wait("1h")
        assert (sorted(await statuses(office)), len(backend.received) - before) == (["done", "withdrawn"], 1)


async def test_refused_input_is_mended_by_its_requester_and_approved_anew_under_a_new_key(starter, backend):
    async with paying(starter, backend, "idempotent_write", 422) as (office, heard):
        assert "Please check the details. Any approvals so far are void." in heard.cards("clarification")["tom"].text
        heard = await office.submit("tom", "£40")
        assert (list(heard.cards("approval")), len(backend.received)) == (["jun"], 1)
        assert "has been paid" in (await office.click("jun", "approve")).text("tom")
    assert len(set(keys(backend))) == 2


async def test_mending_is_bounded(starter, backend):
    async with paying(starter, backend, "write", 422, 422, 422) as (office, _):
        for _ in range(2):
            await office.click("tom", "resubmit")
            await office.click("tom", "confirm")
            await office.click("jun", "approve")
        assert await statuses(office) == ["failed"]


async def test_write_switches_to_its_backup_only_if_it_surely_was_not_made(starter, backend):
    starter.http_tool("other_bank", f"{backend.url}/other", "write")
    async with paying(starter, backend, "write", 403, "drop", fallback="other_bank") as (office, heard):
        assert "has been paid" in heard.text("tom")
        await claims(office, 1)
    assert [one.path for one in backend.received] == ["/pay", "/other", "/pay"]


async def test_token_that_expires_inside_a_200_is_renewed_once(starter, backend, monkeypatch):
    monkeypatch.setenv("SECRET", "s3cret-value")
    auth = f"{{oauth2: {{token_url: '{backend.url}/token', client_id: e, client_secret: '${{SECRET}}'}}}}"
    backend.script("/token", {"access_token": "first-token"}, {"access_token": "second-token"})
    expired = {"errcode": 42001, "errmsg": "access_token expired"}
    async with paying(starter, backend, "idempotent_write", expired, auth=auth) as (_, heard):
        assert "has been paid" in heard.text("tom")
    assert [one.headers["Authorization"] for one in backend.calls("/pay")] == [
        "Bearer first-token",
        "Bearer second-token",
    ]


@pytest.mark.parametrize(
    "reply",
    [
        {"errcode": 60001, "errmsg": "x"},
        {"ok": False, "error": "nope"},
        {"error": {"code": "E1"}},
        {"success": False, "message": "insufficient funds", "balance": 3},
        {"ok": False},
        {"success": False, "code": 7},
    ],
)
async def test_error_inside_a_200_is_neither_paid_nor_repeated(starter, backend, reply):
    async with paying(starter, backend, "write", reply) as (office, heard):
        assert (list(heard.cards("escalation")), "has been paid" in heard.text("tom")) == (["sam"], False)
        await office.wait("1d")
    assert len(backend.received) == 1


@pytest.mark.parametrize(
    "reply",
    [
        {"errcode": "0000", "id": 7},
        {"errcode": 0.0},
        {"success": True, "error": "1"},
        {"error": "none"},
        {"error": None},
    ],
)
async def test_reply_that_says_there_is_no_error_is_a_success(starter, backend, reply):
    async with paying(starter, backend, "write", reply) as (_, heard):
        assert "has been paid" in heard.text("tom")


async def test_words_of_an_error_reach_nobody(starter, backend):
    refusal = web.json_response(
        {"error": "tom.price_E123", "message": "no permission for 110101199003071234"}, status=403
    )
    async with paying(starter, backend, "write", refusal) as (_, heard):
        assert "speaks of a permission" in heard.text("sam")
        assert not re.search("tom.price|110101", heard.text("sam") + heard.text("tom"))


async def test_nothing_is_mended_after_a_write_that_someone_said_went_through(starter, backend):
    starter.http_tool("ledger", f"{backend.url}/ledger", "write")
    starter.edit("workflows/expense.yaml", "\ndone:", "  post: {tool: ledger, after: pay}\ndone:")
    backend.script("/ledger", 422)
    async with paying(starter, backend, "write", "drop") as (office, _):
        assert "Already done: Payment" in (await office.click("sam", "went_through")).text("tom")
        assert await statuses(office) == ["failed"]


async def test_refusal_of_a_write_that_was_once_in_doubt_goes_back_to_its_owner(starter, backend):
    async with paying(starter, backend, "write", "drop", 409) as (office, _):
        heard = await office.click("sam", "retry")
        assert (heard.cards("escalation")["sam"].card.actions[0].id, heard.cards("clarification")) == (
            "went_through",
            {},
        )


async def test_conflict_is_not_mended_under_a_new_key(starter, backend):
    async with paying(starter, backend, "write", 409) as (office, _):
        assert await statuses(office) == ["failed"]


async def test_tool_says_for_itself_what_an_error_is(starter, backend):
    async with paying(
        starter, backend, "write", {"ret": 0, "errcode": 1}, {"ret": 3}, fails_when="result.ret != 0"
    ) as (office, heard):
        assert "has been paid" in heard.text("tom")
        assert len(tickets(await claims(office, 1))) == 1


@pytest.mark.parametrize(
    ("answers", "paths", "is_paid"), [([404], "pay enrol pay", True), ([404, 404], "pay enrol pay", False)]
)
async def test_recovery_task_is_added_once(starter, backend, answers, paths, is_paid):
    starter.http_tool("enrol", f"{backend.url}/enrol", "idempotent_write")
    recover = "{when: not_found, tool: enrol, args: {who: '{{ args.person }}'}}"
    async with paying(starter, backend, "write", *answers, recover=recover) as (office, heard):
        assert ("has been paid" in heard.text("tom")) == is_paid
        assert (await office.runs())[0].tasks["recover-pay"].status == "done"
    assert [one.path[1:] for one in backend.received] == paths.split()
    assert backend.received[1].body == {"who": "tom"}


def test_recovery_of_a_read_cannot_write(starter):
    starter.write(
        "tools/payee_status.yaml", starter.read("tools/payee_status.yaml") + "recover: {when: not_found, tool: pay}\n"
    )
    done = starter.errand("check")
    assert (done.returncode, "`pay` writes" in done.stdout + done.stderr) == (1, True)


async def test_three_failures_in_a_row_steer_later_runs_for_a_while_and_that_is_recorded(starter, backend):
    starter.http_tool("other_bank", f"{backend.url}/other", "idempotent_write")
    async with paying(starter, backend, "idempotent_write", *["stall"] * 3, fallback="other_bank", timeout="300ms") as (
        office,
        _,
    ):
        await office.wait("6m")
        await claims(office, 2)
        await office.wait("15m")
        await claims(office, 1)
        (advice,) = await office.chat.dry_run.store.advice.newest(5)
        assert await office.activity("runs", "advised", "advice_helped") == [4, 2, 2]
    assert [one.path[1:] for one in backend.received] == ["pay"] * 4 + ["other"] * 2 + ["pay"]
    assert (advice["tool"], advice["taken"], advice["helped"], advice["declined"]) == ("pay", 2, 2, 0)


async def test_whoever_closes_a_ticket_corrects_the_cause_and_the_next_diagnosis_has_it(starter, backend):
    async with paying(starter, backend, "write", 401, web.Response(status=200), 401) as (office, heard):
        assert "expired_credentials" in heard.cards("escalation")["sam"].text
        asked = (await office.click("sam", "retry")).cards("inquiry")["sam"]
        assert "1. the system did not accept Errand's credentials" in asked.text
        assert "Type one of" in (await office.click("sam", "other_cause", text="gremlins")).text("sam")
        assert "does not allow" in (await office.say("sam", "missing permission")).outcomes()["sam"]
        assert "already closed" in (
            await office.click("sam", "dismiss", office.chat.terminal.posts[-1].card_name)
        ).text("sam")
        await office.wait("10m")
        await office.submit("tom", CLAIM)
        ticket = (await office.click("jun", "approve")).cards("escalation")["sam"].text
        assert ("missing_permission" in ticket, "People have named this cause" in ticket) == (True, True)


async def test_only_an_operator_describes_a_cause_and_a_dry_run_writes_no_file(starter, office):
    words = "新故障：VPN 断开时，pay 超时"
    assert "Only an operator" in (await office.say("tom", words)).text("tom")
    assert "Only for: pay" in (await office.say("sam", words)).cards("inquiry")["sam"].text
    assert "rehearsal" in (await office.click("sam", "add_cause")).outcomes()["sam"]
    assert not (starter.root / "causes").exists()


async def test_passing_faults_double_no_write_and_seldom_need_anyone(tmp_path):
    counts = await load(tmp_path / "workspace", 30, seed=1)
    assert counts["faults"] >= 10
    assert (counts["finished"], counts["doubled writes"], counts["missing writes"]) == (30, 0, 0)
    assert counts["tickets"] <= 2


async def test_model_words_a_described_cause_and_the_rules_do_without_it(starter, monkeypatch):
    said = {
        "cause_en": "the ledger is closed",
        "cause_zh": "账期已关闭",
        "symptom": "busy",
        "category": "tool",
        "passes": "yes",
    }
    async with assisted(starter, monkeypatch, said, 500) as (office, model):
        card = (await office.say("sam", "new cause: pay sulks at month end")).cards("inquiry")["sam"]
        assert (card.body, card.notes[0]) == ("the ledger is closed", "→ the system says that it is busy")
        card = (await office.say("sam", "new cause: when the VPN drops, pay times out")).cards("inquiry")["sam"]
        assert (card.body, len(model.asked)) == ("the VPN drops", 2)
