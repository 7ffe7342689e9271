"""What the owner of a workflow sees: its figures, its records and their export."""

import csv
import html
import io
import re
import shutil
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import openpyxl

from bot.cli.stores import store_of
from engine.records.scanning import MOST_WORK
from engine.state.db.tables import runs
from engine.state.erasing import erase
from tests.stories.test_console import MARKUP, stuck_claim
from tests.stories.test_safe_change import roll_out
from tests.support.office import Files, open_office
from tests.support.past_requests import add_copies, hand_over

CLAIMS = "/workflows/expense/records"


async def play(starter):
    """Gives the ref of each request. None is old enough to have been reminded of twice, or to have expired."""
    refs = {}
    async with open_office(starter, datetime.now(UTC) - timedelta(hours=20)) as office:

        async def submit(name, who, text):
            await office.wait("1m")
            await office.submit(who, text)
            refs[name] = (await office.runs())[0].id

        await submit("taxi", "tom", "Reimburse my taxi, £31.99")
        await office.wait("1h")
        await office.click("jun", "approve")
        await submit("lines", "mei", "打车86元，午餐120元")
        await office.wait("2h")
        await office.click("oliver", "transfer", person="hua")
        await office.wait("30m")
        await office.click("hua", "approve")
        await submit("rejected", "tom", "Reimburse my lunch, £20")
        await office.wait("3h")
        await office.click("jun", "reject", reason=MARKUP)
        await submit("purchase", "mei", "采购3台示波器，450元一台，20根网线，5元一根，走CC100")
        await office.click("oliver", "approve")
        await office.click("jun", "approve")
        await office.click("wei", "approve", account_code=f"=6602 {MARKUP}")
        await submit("overtime", "hua", "昨天晚上7点到9点加班，赶版本上线")
        await submit("amended", "tom", "Reimburse my hotel, £90")
        await office.wait("8h")
        await office.click("jun", "send_back", reason="The invoice says £80")
        await office.say("tom", "£80")
        await submit("waiting", "mei", "报销住宿费6000元")
        await office.say("sam", "Reimburse my taxi, £3")
        await hand_over(office, starter.root)
    return refs


def cells(page, section, heading):
    """Those of the table's row that begins with the heading."""
    table = page.html.split(f'id="{section}"')[1].split("</table>")[0]
    rows = [re.findall(r"<td.*?</td>", row, re.DOTALL) for row in table.split("<tr>")]
    texts = [[" ".join(html.unescape(re.sub("<[^>]*>", " ", cell)).split()) for cell in row] for row in rows]
    return next(row[1:] for row in texts if row and row[0] == heading)


def listed(page):
    return re.findall(r"<code>(\w{10})</code>", page.html)


async def exported(tab, workflow="expense", **form):
    """By ref."""
    sheet = openpyxl.load_workbook(io.BytesIO((await tab.post("/export", workflow=workflow, **form)).body)).active
    assert "f" not in {cell.data_type for row in sheet.rows for cell in row}
    headings, *rows = sheet.values
    return {row[0]: dict(zip(headings, row, strict=True)) for row in rows}


async def test_owner_sees_figures_and_finds_and_exports_records(stage, starter, tab_of, tmp_path_factory):
    starter.edit("people.csv", "Tom Price", MARKUP)
    starter.edit("errand.yaml", "readers: {finance: [expense]}", "readers: {tech_director: [expense]}")
    refs = await play(starter)
    await stage.start()
    priya = await tab_of("priya")
    await _figures_are_right(priya)
    await _filters_find(priya, refs)
    await _export_reconciles(priya, refs)
    await _others_are_kept_out(tab_of, refs)
    await _only_an_owner_rolls_back(stage, starter, priya, tab_of, tmp_path_factory.mktemp("new"))


async def _figures_are_right(priya):
    page = await priya.get("/workflows/expense")
    # 294.31 and 206 are done. With 184, 828 and 6,000 that is what was requested, and the draft is not.
    assert "Requests 5 done: 2 Amount done CN¥500.31 of CN¥7,512.31 requested" in page.text
    assert "rejected 1 20% CN¥184.00" in page.text
    assert cells(page, "steps", "Manager's approval")[:4] == ["4", "2 hours 45 minutes", "8 hours", "1"]
    assert cells(page, "people", "周军") == ["3", "3 hours", "8 hours", "", ""]
    # Her time began when it was passed to her.
    assert cells(page, "people", "陈华")[:2] == ["1", "30 minutes"]
    oliver = cells(page, "people", "Oliver Reed")
    assert (oliver[0], oliver[3], oliver[4].startswith("5 hours")) == ("0", "1", True)
    assert page.text.index("Oliver Reed") < page.text.index("周军") < page.text.index("陈华")
    assert ("<rect" in page.html, "/console/designer/workflows/expense" in page.html) == (True, True)

    earlier = await priya.get("/workflows/expense?first=2020-01-01&last=2020-12-31")
    assert ("No requests were made" in earlier.text, cells(earlier, "people", "Oliver Reed")[3]) == (True, "1")
    for query in ("first=2021-01-01&last=2020-01-01", "first=0001-01-01", f"last={MARKUP}"):
        assert (await priya.get(f"/workflows/expense?{query}")).status == 400


async def _filters_find(priya, refs):
    names, later = {ref: name for name, ref in refs.items()}, datetime.now(UTC).date() + timedelta(days=2)
    for workflow, query, expected in [
        ("expense", {}, "waiting amended rejected lines taxi"),
        ("expense", {"in.amount.from": "294.31", "in.amount.to": "828"}, "amended taxi"),
        ("expense", {"in.amount.currency": "CNY", "in.amount.from": "1,000"}, "waiting"),
        ("expense", {"in.category": "taxi"}, "taxi"),
        ("expense", {"in.lines.category": "taxi"}, "lines taxi"),
        # One row must have both.
        ("expense", {"in.lines.category": "taxi", "in.lines.amount.from": "100"}, "taxi"),
        ("expense", {"in.date.from": later}, ""),
        ("expense", {"in.date.to": later, "status": "done"}, "lines taxi"),
        ("expense", {"status": "amending"}, "amended"),
        ("expense", {"requester": "mei"}, "waiting lines"),
        ("expense", {"requester": "梅", "approver": "陈"}, "lines"),
        ("expense", {"approver": "jun"}, "amended rejected taxi"),
        ("expense", {"waiting_for": "oliver"}, "waiting"),
        ("expense", {"first": later}, ""),
        ("expense", {"q": "6000 oliver"}, "waiting"),
        ("purchase", {"in.items.item": "网线", "in.items.quantity.from": "20"}, "purchase"),
        ("purchase", {"in.items.item": "示波器", "in.items.quantity.from": "20"}, ""),
        ("purchase", {"in.finance_review.account_code": MARKUP, "in.cost_centre": "cc100"}, "purchase"),
    ]:
        page = await priya.get(f"/workflows/{workflow}/records?{urlencode(query)}")
        assert (page.status, " ".join(names[ref] for ref in listed(page))) == (200, expected), query
        assert "<img src=x" not in page.html
        assert list(await exported(priya, workflow, **query))[::-1] == listed(page), query

    for query, words in [
        ({"in.amount.from": MARKUP}, "is not a number"),
        ({"in.amount.from": "NaN"}, "is not a number"),
        ({"in.amount.from": "9", "in.amount.to": "1"}, "ends before it begins"),
        ({"in.date.to": "soon"}, "is not a day"),
        ({f"in.{MARKUP}": "1"}, "cannot be filtered"),
        ({"status": "draft"}, "is not a status"),
    ]:
        page = await priya.get(f"{CLAIMS}?{urlencode(query | {'q': 'kept'})}")
        assert (page.status, words in page.text, listed(page), page.field("q")) == (400, True, [], "kept"), query
        assert "<img src=x" not in page.html
        assert (await priya.post("/export", workflow="expense", **query)).status == 400


async def _export_reconciles(priya, refs):
    rows = await exported(priya)
    taxi, lines, rejected, amended = (rows[refs[name]] for name in ("taxi", "lines", "rejected", "amended"))
    assert (taxi["Amount"], taxi["Amount in CNY"], taxi["Amount: exchange rate"]) == (31.99, 294.31, 9.2)
    assert re.fullmatch(r"payment_id=\d+", taxi["Outside references"])
    assert round((taxi["Last write made"] - taxi["Requested"]) / timedelta(minutes=1)) == 60
    assert lines["Approvers"] == "陈华 (hua) for Oliver Reed (oliver)"
    assert [line.split(" · ")[-1] for line in lines["Decisions"].splitlines()] == ["transferred", "approved"]
    assert (rejected["Rejected by"], MARKUP in rejected["Reason"]) == ("周军 (jun)", True)
    # As it was submitted, since its requester has yet to confirm the £80.
    assert (amended["Status"], amended["Amount"]) == ("being amended", 90)

    page = await priya.post("/export", workflow="purchase", format="csv")
    (row,) = csv.DictReader(io.StringIO(page.body.decode("utf-8-sig")))
    assert (row["Total"], row["Account code"], row["Requester"]) == ("1450.00", f"'=6602 {MARKUP}", "林梅")
    assert row["Outside references"].startswith("order_no=")
    assert (await priya.post("/export", workflow="expense", format="exe")).status == 400


async def _others_are_kept_out(tab_of, refs):
    stranger, employee, other_owner, reader = [await tab_of(who) for who in (None, "oliver", "hua", "jun")]
    for path in ("/workflows/expense", "/workflows/expense/rules", CLAIMS):
        statuses = [(await tab.get(path)).status for tab in (stranger, employee, other_owner, reader)]
        assert statuses == [401, 404, 404, 200], path
    for path in ("/export", "/rollback"):
        assert [(await tab.post(path, workflow="expense")).status for tab in (employee, other_owner)] == [404, 404]
    assert (await employee.get("/workflows")).status == 403
    theirs = (await other_owner.get("/workflows")).html
    assert ("/workflows/leave" in theirs, "/workflows/expense" in theirs) == (True, False)
    assert "/console/designer/workflows" not in (await reader.get("/workflows/expense")).html
    assert (await reader.get(f"/runs/{refs['amended']}")).status == 200
    for query, expected in (
        ("in.span.length.to=2", [refs["overtime"]]),
        ("in.span.length.from=2.5", []),
    ):
        assert listed(await other_owner.get(f"/workflows/overtime/records?{query}")) == expected


async def _only_an_owner_rolls_back(stage, starter, priya, tab_of, folder):
    change = Files(shutil.copytree(starter.root, folder / "change", ignore=shutil.ignore_patterns(".errand")))
    change.edit("rules/expense.ttl", "er:above 5000 ", "er:above 1000 ")
    await roll_out(stage, change)
    reader = await tab_of("jun")
    assert ["/console/rollback" in (await tab.get("/workflows/expense")).html for tab in (priya, reader)] == [
        True,
        False,
    ]
    assert (await reader.post("/rollback", workflow="expense")).status == 403
    page = await priya.post("/rollback", workflow="expense", back="/console/workflows/expense")
    assert ("Expense claim is rolled back" in page.text, "New version rolled back" in page.text) == (True, True)
    assert (await priya.post("/rollback", workflow="expense")).status == 409


async def test_input_that_is_or_was_sensitive_can_be_neither_seen_nor_probed(stage, starter, tab_of):
    amount, category = "    type: money\n", "    of: ExpenseCategory"
    starter.edit("workflows/expense.yaml", amount, amount + "    sensitive: true\n")
    async with open_office(starter, datetime.now(UTC) - timedelta(hours=1)) as office:
        await office.submit("tom", "Reimburse my hotel, £317.77")
        await office.click("jun", "approve")
        (run,) = await office.runs()
        await hand_over(office, starter.root)
    starter.edit("workflows/expense.yaml", amount + "    sensitive: true\n", amount)
    starter.edit("workflows/expense.yaml", category, "    sensitive: true\n" + category)
    await stage.start()
    priya = await tab_of("priya")

    pages = [await priya.get(CLAIMS), await priya.get("/workflows/expense")]
    pages.append(await priya.post("/export", workflow="expense", format="csv"))
    assert (listed(pages[0]), pages[0].text.count("[hidden]"), run.id in pages[2].html) == ([run.id], 2, True)
    assert not any(re.search(r"317\.77|2,?923\.48|Hotel", page.html) for page in pages)
    for query in ("in.amount.from=0", "in.amount.currency=GBP", "q=317.77", "q=2923.48", "q=hotel"):
        assert listed(await priya.get(f"{CLAIMS}?{query}")) == [], query
    for query in ("in.category=hotel", "in.category=taxi", "in.lines.category=hotel"):
        assert (await priya.get(f"{CLAIMS}?{query}")).status == 400


async def test_pages_leave_out_no_record_and_say_what_they_could_not_read(stage, starter, tab_of):
    async with open_office(starter, datetime.now(UTC) - timedelta(hours=1)) as office:
        await office.submit("mei", "报销打车费86元")
        await office.submit("tom", "Reimburse my taxi, £18")
        await office.click("jun", "approve")
        paid = next(run for run in await office.runs() if run.concluded)
        await hand_over(office, starter.root)
    copies = [f"r{number:09}" for number in range(110)]
    async with store_of(starter.root) as store:
        await add_copies(store, paid, copies)
        await store.database.write(runs.update().where(runs.c.id == copies[0]).values(sealed=b"damaged"))
        await erase(store, "person:mei", "test", datetime.now(UTC))
    await stage.start()
    priya, queries, seen = await tab_of("priya"), ["?in.category=taxi"], []
    assert "Found: 110 · CN¥18,216.00" in (await priya.get(CLAIMS)).text
    while queries:
        page = await priya.get(CLAIMS + html.unescape(queries[0]))
        seen += listed(page)
        queries = re.findall(r'rel="next" href="([^"]*)"', page.html)
    assert seen == sorted([paid.id, *copies[1:]], reverse=True)
    text = (await priya.get("/workflows/expense")).text
    assert ("cannot be read: 1." in text, "no longer kept: 1." in text) == (True, True)
    statuses = sorted(row["Status"] for row in (await exported(priya)).values())
    assert statuses == ["cannot be read", *["done"] * 110, "erased, or no longer kept"]

    # Emptied runs are the quickest to make, and count towards the limit as others do.
    now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
    columns = "id, version, trace_id, owner, workflow, status, created_at, updated_at"
    values = f"i, 1, '', '', 'expense', 'done', datetime('{now}', (-i / 100) || ' seconds') || '.000000', '{now}'"
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {MOST_WORK + 100})"
    starter.sql(f"{numbers} INSERT INTO runs ({columns}) SELECT {values} FROM n", file=".errand/state.db")
    page = await priya.get(f"{CLAIMS}?q={paid.id}")
    assert ("Older requests may match too" in page.text, "No request matches" in page.text) == (True, False)
    further = html.unescape(re.search(r'href="([^"]*)">Search further back', page.html)[1])
    assert listed(await priya.get(CLAIMS + further)) == [paid.id]
    assert "These figures cover only those since" in (await priya.get("/workflows/expense")).text


async def test_payment_in_doubt_is_not_shown_as_well_and_is_exported_with_its_reference(
    stage, starter, backend, tab_of
):
    run = await stuck_claim(stage, starter, backend, "write", 503)
    priya, sam = await tab_of("priya"), await tab_of("sam")
    assert "until an operator acts: 1" in (await priya.get("/workflows/expense")).text
    assert f"{run} " in (text := (await priya.get(CLAIMS)).text)
    assert "needs attention" in text
    row = (await exported(priya))[run]
    assert (row["Status"], row["Writes"], row["Last write made"]) == ("needs attention", "pay: unknown", None)

    card = (await sam.get(f"/runs/{run}")).field("card")
    await sam.post(f"/runs/{run}", action="went_through", card=card, reference="BANK-77")
    row = (await exported(priya))[run]
    assert (row["Writes"], row["Outside references"]) == ("pay: done", "reference=BANK-77")
    assert row["Last write made"]
