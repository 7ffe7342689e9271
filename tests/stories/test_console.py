"""The console on a real server: who gets in, what each may see, and what its buttons do."""

import asyncio
import io
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import openpyxl
from aiohttp import web

from bot.cli.stores import store_of
from bot.console.routes import ROUTES
from engine.state.repositories.runs import StoredRun
from engine.state.store import Change
from tests.stories.test_outside import SECRET, TAXI, configure, signed
from tests.support.console import link_of
from tests.support.states import a_run
from tests.support.stories import (
    PATIENCE,
    claim_awaiting,
    click_until_taken,
    command,
    confirmation_for,
    history,
    ref_of,
    retrained,
)

MARKUP = "<script>alert()</script><img src=x onerror=alert()>"
EVERYONES = ("", "/", "/runs", "/menu", "/people")
READERS = [("GET", "/export"), ("GET", "/workflows")]
SIGNED_IN = [route for route in ROUTES if route.path != "/logout"]


def routes(table, run="a" * 10, trace="a" * 32):
    named = {"run": run, "trace": trace, "workflow": "expense"}
    # The designer's have tests of their own.
    for route in (route for route in table if not route.path.startswith("/designer")):
        yield route.method, re.sub(r"\{(\w+)(:[^/]*)?\}", lambda found: named[found[1]], route.path)


async def visit(tab, method, path, **form):
    return await (tab.post(path, **form) if method == "POST" else tab.get(path))


async def stuck_claim(stage, starter, backend, effect="idempotent_write", status=403):
    starter.http_tool("pay", f"{backend.url}/pay", effect)
    backend.script("/pay", status)
    await stage.start()
    card = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    await click_until_taken(stage.people["oliver"], card)
    await stage.people["sam"].next_card(PATIENCE)
    return ref_of(card)


async def test_link_is_used_up_by_a_post_and_not_by_a_preview(stage, starter, tab_of):
    await stage.start()
    link, tab, other = await link_of(stage, "tom"), await tab_of(), await tab_of()
    assert ["Sign in as Tom Price" in (await tab.get(link)).text for _ in range(2)] == [True, True]
    assert (await tab.get("")).status == 401
    assert (await tab.post(link, headers={"Origin": "https://example.com"})).status == 403
    assert (await tab.post(link[:-3] + ("AAA" if link[-3:] != "AAA" else "BBB"))).status == 403
    pages = await asyncio.gather(tab.post(link), other.post(link))
    assert sorted(page.status for page in pages) == [200, 403]
    assert (await other.get(link)).status == 403

    tab, page = (tab, pages[0]) if pages[0].status == 200 else (other, pages[1])
    (cookie,) = (one for one in tab.session.cookie_jar if one.key == "errand_session")
    assert (cookie["httponly"], cookie["samesite"]) == (True, "Lax")
    assert (await tab.post("/logout", token=page.field("token"))).status == 401
    tab.session.cookie_jar.update_cookies({"errand_session": cookie.value})
    assert (await tab.get("")).status == 401


async def test_printed_link_signs_the_operator_in_and_time_or_leaving_signs_out(stage, starter, tab_of):
    # The command knows neither the server's port nor its clock.
    await stage.start(datetime.now(UTC) + timedelta(minutes=20))
    printed, sam, tom = await history(stage, "console", "login"), await tab_of(), await tab_of("tom")
    assert printed["url"].startswith(f"{stage.address}/console/login/")
    assert "Incidents" in (await sam.post(printed["url"].partition("/console")[2])).text
    unused = await link_of(stage, "priya")

    stage.env["ERRAND_HTTP__PORT"] = stage.address.rpartition(":")[2]
    await stage.stop()
    starter.write("people.csv", re.sub(r"(?m)^tom,.*\n", "", starter.read("people.csv")))
    await stage.start(datetime.now(UTC) + timedelta(minutes=31))
    assert [(await one).status for one in (sam.get(""), tom.get(""), tom.post(unused))] == [200, 401, 403]
    await stage.stop()
    await stage.start(datetime.now(UTC) + timedelta(hours=13))
    assert (await sam.get("")).status == 401


async def test_every_route_turns_away_strangers_other_employees_and_forged_forms(stage, starter, tab_of):
    await stage.start()
    run = ref_of(await claim_awaiting(stage, "mei", "报销打车费86元", "oliver"))
    trace = (await history(stage, "trace", run))["trace_id"]
    stranger, tom, sam = await tab_of(), await tab_of("tom"), await tab_of("sam")
    form = {"action": "cancel", "workflow": "expense", "first": "2026-01-01", "last": "2099-01-01"}
    before = await history(stage, "audit")

    for method, path in routes(ROUTES, run, trace):
        page = await visit(stranger, method, path, **form)
        assert (page.status, run in page.html) == (401, False), path
        if method == "POST":
            assert (await sam.post(path, token=tom.token, **form)).status == 403, path
            assert (await sam.post(path, headers={"Sec-Fetch-Site": "cross-site"}, **form)).status == 403, path
        elif not path.endswith("/files"):
            assert (await sam.get(path)).status == 200, path
    for method, path in routes(route for route in ROUTES if route.for_operators):
        assert (await visit(tom, method, path, **form)).status == 403, path
    for method, path in routes([route for route in SIGNED_IN[1:] if not route.for_operators], run, trace):
        page = await visit(tom, method, path, **form)
        assert page.status == (200 if path in EVERYONES else 403 if (method, path) in READERS else 404), path
        assert "86" not in page.text
    for query in (f"q={run}", "q=mei", f"q={trace}", "workflow=expense", "status=stuck", "before=%00"):
        assert "林梅" not in (await tom.get(f"?{query}")).text
    assert await history(stage, "audit") == before

    priya = await tab_of("priya")
    assert "¥86.00" in (await priya.get(f"/runs/{run}")).text
    assert (await priya.post(f"/runs/{run}", action="cancel")).status == 403


async def test_reader_sees_no_draft_that_was_dropped(stage, tab_of):
    await stage.start()
    tom = stage.people["tom"]
    await tom.says("Reimburse my taxi, £18")
    await tom.clicks(await confirmation_for(tom), 2)
    priya, own = await tab_of("priya"), await tab_of("tom")
    (run,) = await history(stage, "runs")
    assert run["status"] == "withdrawn"
    assert [(await tab.get(f"/runs/{run['id']}")).status for tab in (priya, own)] == [404, 200]
    assert [run["id"] in (await tab.get("")).text for tab in (priya, own)] == [False, True]


async def test_odd_forms_break_nothing_and_resume_nothing(stage, tab_of):
    await stage.start()
    sam = await tab_of("sam")
    assert (await sam.post("/pause", action="pause", back="//a]")).url.path == "/console"
    assert (await sam.post("/pause", action="Pause")).status == 400
    assert "All writes are paused" in (await sam.get("")).text


async def test_trouble_that_quotes_a_sensitive_input_is_masked(stage, starter, backend, tab_of):
    starter.edit("workflows/expense.yaml", "type: money", "type: money\n    sensitive: true")
    starter.edit("workflows/expense.yaml", "en: Payment,", "en: Payment of ¥86.00,")
    run = await stuck_claim(stage, starter, backend, status=web.Response(status=403, text="Not ¥86.00"))
    sam = await tab_of("sam")
    assert "“Payment of [hidden]” failed" in (await sam.get("/incidents")).text
    assert "Not ¥86.00" not in (await sam.get(f"/runs/{run}")).text


async def test_users_text_stays_text_on_every_page_and_no_signed_link_is_shown(stage, starter, tab_of):
    starter.edit("people.csv", "Tom Price", MARKUP)
    starter.edit("workflows/expense.yaml", "en: Payment,", f'en: "{MARKUP}",')
    stage.env["ERRAND_LINKS__URL"] = "http://127.0.0.1:9"
    await stage.start()
    card = await claim_awaiting(stage, "tom", f"Reimburse my taxi, £18, {MARKUP}", "jun")
    await stage.people["jun"].next_message("signature=")
    await stage.people["tom"].says(f"zzz {MARKUP} qqq")
    run, sam, tom = ref_of(card), await tab_of("sam"), await tab_of("tom")
    trace, showing = (await history(stage, "trace", run))["trace_id"], set()
    given = dict.fromkeys(("q", "action", "workflow", "card", "other", "first", "delivery", "message", "back"), MARKUP)
    for tab in (sam, tom):
        for method, path in routes(SIGNED_IN, run, trace):
            page = await visit(tab, method, f"{path}?q={MARKUP}&symptom={MARKUP}", **given)
            assert page.status < 500, path
            assert not re.search("<script>|<img src=x|signature=", page.html), path
            assert "default-src 'none'" in page.headers["Content-Security-Policy"]
            showing |= {path} if MARKUP in page.text and tab is sam else set()
    assert {"", f"/runs/{run}", "/unclear", "/workflows/expense/rules"} <= showing


async def test_operator_finds_a_stuck_run_sees_why_and_retries_it(stage, starter, backend, tab_of):
    run, sam = await stuck_claim(stage, starter, backend), await tab_of("sam")
    assert "need attention: 1" in (await sam.get("")).text
    assert [run in (await sam.get(path)).text for path in ("?status=stuck", "/incidents", "?q=林", "?q=tom")] == [
        1,
        1,
        1,
        0,
    ]
    assert "Requests held up by a fault: 1" in (await sam.get("/status")).text
    assert "still held up: 1" in (await sam.get("/causes")).text
    page, mei = await sam.get(f"/runs/{run}"), await tab_of("mei")
    assert "“Payment” failed" in page.text
    assert "confidence" in page.text
    assert (await mei.post(f"/runs/{run}", action="retry", card=page.field("card"))).status == 403
    assert (await sam.post(f"/runs/{run}", action="went_through", card=page.field("card"))).status == 409

    answers = [await sam.post(f"/runs/{run}", action="retry", card=page.field("card")) for _ in range(2)]
    assert [answer.status for answer in answers] == [200, 409]
    await stage.people["mei"].next_message("已付款", PATIENCE)
    assert len({call.headers["Idempotency-Key"] for call in backend.calls("/pay")}) == 1
    assert len(backend.calls("/pay")) == 2
    events = (await history(stage, "trace", run))["events"]
    assert [(one["operator"], one["detail"]) for one in events if one["kind"] == "retry"] == [
        ("person:sam", {"via": "console"})
    ]
    assert run not in (await sam.get("?status=stuck")).text


async def test_failed_run_starts_again_once_and_needs_its_approval_anew(stage, starter, backend, tab_of):
    run, sam = await stuck_claim(stage, starter, backend), await tab_of("sam")
    await sam.post(f"/runs/{run}", action="abort", card=(await sam.get(f"/runs/{run}")).field("card"))
    assert [(await sam.post(f"/runs/{run}", action="start_again")).status for _ in range(2)] == [200, 409]
    confirmation = await confirmation_for(stage.people["mei"])
    assert run in confirmation.text
    await click_until_taken(stage.people["mei"], confirmation)
    approval = await stage.people["oliver"].next_card(PATIENCE)
    assert len(backend.calls("/pay")) == 1
    await click_until_taken(stage.people["oliver"], approval)
    await stage.people["mei"].next_message("已付款", PATIENCE)


async def test_run_whose_payment_may_have_been_made_does_not_start_again(stage, starter, backend, tab_of):
    run, sam = await stuck_claim(stage, starter, backend, "write", 500), await tab_of("sam")
    page = await sam.get(f"/runs/{run}")
    assert "may have taken effect" in page.text
    assert "Someone must look it up" in (await sam.get("/incidents")).text
    assert "Writes that may or may not have been made: 1" in (await sam.get("/status")).text
    assert (await sam.post(f"/runs/{run}", action="cancel")).status == 409
    assert "start_again" not in (await sam.post(f"/runs/{run}", action="abort", card=page.field("card"))).html
    assert (await sam.post(f"/runs/{run}", action="start_again")).status == 409
    assert len(backend.calls("/pay")) == 1


async def test_payment_refused_as_a_conflict_does_not_start_again(stage, starter, backend, tab_of):
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write")
    backend.script("/pay", 409)
    await stage.start()
    card = await claim_awaiting(stage, "tom", "Reimburse my taxi, £9", "jun")
    await click_until_taken(stage.people["jun"], card)
    await stage.people["tom"].next_message("failed", PATIENCE)
    assert (await (await tab_of("sam")).post(f"/runs/{ref_of(card)}", action="start_again")).status == 409


async def test_failed_run_of_a_key_is_for_its_system_to_ask_again(stage, starter, backend, tab_of):
    configure(starter, "api_keys:", "  erp: {owner: tom, workflows: [expense]}")
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write")
    backend.script("/pay", 403)
    stage.env["ERRAND_API_KEYS__ERP__SECRET"] = SECRET
    await stage.start()
    order = {"workflow": "expense", "inputs": TAXI, "idempotency_key": "1"}
    path = f"/runs/{(await signed(stage, '/api/runs', order, key='erp'))[1]['id']}"
    await click_until_taken(stage.people["jun"], await stage.people["jun"].next_card(PATIENCE))
    await stage.people["tom"].next_card(PATIENCE)
    sam = await tab_of("sam")
    assert (await sam.post(path, action="abort", card=(await sam.get(path)).field("card"))).status == 200
    assert (await sam.post(path, action="start_again")).status == 409


async def test_nothing_in_the_console_approves_and_reassigning_moves_the_card(stage, starter, tab_of):
    await stage.start()
    await stage.people["priya"].says("Delegate my approvals to Sam until next Friday")
    await click_until_taken(stage.people["priya"], await confirmation_for(stage.people["priya"]))
    await stage.people["priya"].next_message("done", PATIENCE)
    old = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    path, sam = f"/runs/{ref_of(old)}", await tab_of("sam")
    card = {"card": (await sam.get(path)).field("card"), "holder": "oliver"}
    for action in ("approve", "confirm", "skip", "retry", "went_through", "supply", "cancel"):
        assert (await sam.post(path, action=action, **card)).status == 409, action
    for other in ("sam", "mei", "oliver", "nobody"):
        assert (await sam.post(path, action="reassign", other=other, **card)).status == 409, other
    assert (await sam.post(path, action="resend", **card)).status == 200
    await stage.people["oliver"].next_card(PATIENCE)
    assert (await sam.post(path, action="reassign", other="Priya Nair", **card)).status == 200
    new = await stage.people["priya"].next_card(PATIENCE)
    await click_until_taken(stage.people["oliver"], old)
    await stage.people["oliver"].next_message("Sam Cole has reassigned", PATIENCE)
    assert starter.payments == []

    assert "are paused" in (await sam.post("/pause", action="pause", workflow="expense")).text
    await click_until_taken(stage.people["priya"], new)
    await stage.people["mei"].next_message("已暂停", PATIENCE)
    assert starter.payments == []
    await sam.post("/pause", action="resume", workflow="expense")
    await stage.people["mei"].next_message("已付款", PATIENCE)
    # Not even as the delegate of whoever he chose.
    assert not any(one.is_card for one in stage.people["sam"].messages)
    kinds = [one["kind"] for one in await history(stage, "audit", "--person", "sam")]
    assert [kind for kind in kinds if kind != "console_refused"] == [
        "signed_in",
        "resend",
        "reassign",
        "paused",
        "resumed",
    ]

    own = ref_of(await claim_awaiting(stage, "sam", "Reimburse my taxi, £9", "grace"))
    card = {"card": (await sam.get(f"/runs/{own}")).field("card"), "holder": "grace"}
    assert (await sam.post(f"/runs/{own}", action="reassign", other="tom", **card)).status == 409
    assert "withdrawn" in (await sam.post(f"/runs/{own}", action="cancel")).text


async def test_finance_exports_amounts_approvers_and_references(stage, starter, backend, tab_of):
    starter.edit("people.csv", "Tom Price", "=1+1")
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write")
    backend.script("/pay", {"data": {"payment_id": "BANK-77", "account_no": "31926819", "note": "paid"}})
    await stage.start()
    card = await claim_awaiting(stage, "tom", "Reimburse my taxi, £18.50", "jun")
    await click_until_taken(stage.people["jun"], card)
    await stage.people["tom"].next_message("has been paid", PATIENCE)
    await stage.people["tom"].says("Reimburse my taxi, £3")
    priya, period = await tab_of("priya"), {"first": "2020-01-01", "last": "2099-01-01"}

    async def rows(**form):
        sheet = openpyxl.load_workbook(
            io.BytesIO((await priya.post("/export", workflow="expense", **form)).body)
        ).active
        assert "f" not in {cell.data_type for row in sheet.rows for cell in row}
        heading, *cells = sheet.values
        return [dict(zip(heading, row, strict=True)) for row in cells]

    (row,) = await rows(**period)
    assert (row["Ref"], row["Requester"], row["Status"], row["Approvers"]) == (
        ref_of(card),
        "=1+1",
        "done",
        "周军 (jun)",
    )
    assert (row["Amount"], row["Amount: currency"], row["Amount in CNY"]) == (18.5, "GBP", 170.2)
    assert row["Idempotency keys"] == backend.calls("/pay")[0].headers["Idempotency-Key"]
    assert row["Outside references"] == "payment_id=BANK-77"
    assert await rows(first="2020-01-01", last="2020-01-31") == []
    assert (await priya.post("/export", workflow="leave", **period)).status == 404
    assert (await priya.post("/export", workflow="expense", first="2021-01-01", last="2020-01-01")).status == 400


async def test_labelled_message_is_understood_afterwards(stage, tab_of):
    await stage.start()
    tom, sam = stage.people["tom"], await tab_of("sam")
    await tom.says("wibble my zorkmids")
    await tom.next_message()
    key = (await sam.get("/unclear")).field("message")
    assert [(await sam.post("/unclear", message=key, workflow="expense")).status for _ in range(2)] == [200, 409]
    assert "zorkmids" in await command(stage, "examples", "list")
    await retrained(stage, examples=1)
    await tom.says("wibble my zorkmids")
    assert "Expense claim" in (await tom.next_card()).text

    grace, question = stage.people["grace"], f"Who flurbs the {MARKUP} grommet?"
    await grace.says(question)
    await grace.next_message()
    page = await sam.get("/unclear")
    key = page.field("message")
    assert re.search(r'<select name="workflow" required[^>]*>\s*<option value="">Choose', page.html)
    assert (await sam.post("/unclear", message=key, workflow="")).status == 400
    assert "There is nothing to label" in (await sam.post("/unclear", message=key, workflow="-")).text
    assert question in (await sam.get("/unclear/labels")).text
    await sam.post("/unclear/labels", example=key[:10])
    assert "starts “Leave" in (await sam.post("/unclear", message=key, workflow="leave")).text
    await grace.says(question)
    await grace.next_message("Leave")

    assert question not in (await sam.post("/unclear/labels", example=key[:10])).text
    assert (await sam.post("/unclear/labels", example=key[:10])).status == 404
    assert question in (await sam.get("/unclear")).text
    await retrained(stage, examples=1)
    await stage.people["priya"].says(question)
    await stage.people["priya"].next_message("I do not know")


async def test_failed_message_is_sent_again_once(stage, starter, tab_of):
    starter.edit("people.csv", "demo-hua", "demo-gone")
    starter.edit("workflows/expense.yaml", "approver: manager", "approver: manager\n    copy_to: hr")
    await stage.start()
    await click_until_taken(stage.people["oliver"], await claim_awaiting(stage, "mei", "报销打车费86元", "oliver"))
    await stage.people["mei"].next_message("已付款", PATIENCE)
    sam = await tab_of("sam")
    page, hua = await sam.get("/deliveries"), stage.wecom.add_user("demo-gone", "陈华")
    assert "failed" in page.text
    assert "did not arrive, or may not have: 1" in (await sam.get("/status")).text
    for _ in range(2):
        await sam.post("/deliveries", delivery=page.field("delivery"))
    assert "¥86.00" in (await hua.next_message()).text
    assert "Sent again" in (await sam.get("/deliveries")).text
    assert len(hua.messages) == 1
    assert "Mark as seen" not in (await sam.get("/deliveries")).text


async def test_words_typed_beside_a_sensitive_draft_are_not_offered_for_labelling(stage, starter, tab_of):
    starter.edit("workflows/expense.yaml", "    type: money\n", "    type: money\n    sensitive: true\n")
    await stage.start()
    tom = stage.people["tom"]
    await tom.says("wibble before")
    await tom.says("Reimburse my taxi, £18")
    await confirmation_for(tom)
    await tom.says("wibble after my zorkmids")
    await tom.until(lambda: len(tom.messages) == 3)
    page = await (await tab_of("sam")).get("/unclear")
    assert ("wibble before" in page.text, "wibble after" in page.text) == (True, False)


async def test_pages_of_runs_leave_none_out_though_they_began_at_one_moment(stage, starter, tab_of):
    async with store_of(starter.root) as store:
        for number in range(120):
            run = replace(a_run("tom", status="done"), id=f"r{number:09}")
            await store.commit(Change("person:tom", run.id, StoredRun(run)), run.created_at)
    await stage.start()
    tom, query, seen = await tab_of("tom"), ["?before="], []
    while query:
        page = await tom.get(query[0])
        seen += re.findall(r"<code>(r\d+)</code>", page.html)
        query = re.findall(r'href="/console(\?before=\w+)"', page.html)
    assert seen == [f"r{number:09}" for number in reversed(range(120))]
