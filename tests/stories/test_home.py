"""An employee's home on a real server: starting a request, deciding one, and its comments and files."""

import html
import re

import aiohttp

from tests.stories.test_console import MARKUP, stuck_claim
from tests.stories.test_outside import configure
from tests.support.console import Page
from tests.support.stories import PATIENCE, claim_awaiting, history, ref_of, until

TAXI = {"amount": "18", "amount:currency": "GBP", "category": "taxi"}
PICTURE = b"\x89PNG\r\n\x1a\n and no more"


async def start(tab, workflow, nonce="", **entries):
    fields = [name for name in entries if ":" not in name]
    form = {":token": tab.token, ":action": "submit", ":field": fields, ":nonce": nonce}
    return await tab.post(f"/new/{workflow}", **form, **entries)


def path_of(page):
    return page.url.path.removeprefix("/console")


async def press(tab, path, action, words="", card=None):
    card = card or (await tab.get(path)).field("card")
    return await tab.post(path, click=action, card=card, words=words, back=f"/console{path}")


async def upload(tab, path, files):
    form = aiohttp.FormData({"token": tab.token}, quote_fields=False, default_to_multipart=True)
    for name, content in files.items():
        form.add_field("files", content, filename=name)
    async with tab.session.post(f"/console{path}/files", data=form) as response:
        return Page(response, await response.read())


async def printed(stage, tab_of, person):
    tab, link = await tab_of(), await history(stage, "console", "login", "--as", person)
    tab.token = (await tab.post(link["url"].partition("/console")[2])).field("token")
    return tab


def banner(page):
    look, words = re.search(r'class="banner lines (\w+)" role="status">([^<]*)', page.html).groups()
    return look, html.unescape(words)


def files_on(page):
    return [html.unescape(path) for path in re.findall(r'href="/console(/runs/\w+/files[^"]+)', page.html)]


async def test_claim_is_started_discussed_and_decided_without_the_chat(stage, starter, tab_of):
    await stage.start()
    stranger, tom, jun, priya, oliver = [await tab_of(name) for name in (None, "tom", "jun", "priya", "oliver")]
    offered = re.findall(r'href="/console(/new/\w+)"', (await tom.get("")).html)
    assert ("/new/expense" in offered, "/new/onboarding" in offered) == (True, False)
    assert {(await tom.get(form)).status for form in offered} == {200}
    assert [(await tom.get(f"/new/{name}")).status for name in ("onboarding", "delegation", "%00")] == [404] * 3
    assert [(await start(tab, "onboarding")).status for tab in (stranger, tom)] == [401, 404]
    assert (await tom.post("/new/expense", **{":token": jun.token, ":action": "submit"})).status == 403
    wrong = await start(tom, "expense", **TAXI | {"amount": "", "date": MARKUP})
    assert (wrong.status, MARKUP in html.unescape(wrong.html)) == (422, True)
    assert "<script>" not in wrong.html
    assert await history(stage, "runs") == []

    draft, again = [await start(tom, "expense", **TAXI) for _ in range(2)]
    path = path_of(draft)
    assert path_of(again) == path
    assert "Please confirm: Expense claim Amount £18.00" in draft.text
    assert "Nothing is waiting" not in (await tom.get("")).text
    assert "waiting for 周军" in banner(await press(tom, path, "confirm"))[1]
    card = await stage.people["jun"].next_card(PATIENCE)

    page = await upload(tom, path, {"<b>票.html": MARKUP.encode(), "a.png": PICTURE})
    page_file, picture = files_on(page)
    for files, words in (({"b.png": PICTURE}, "Left out as copies"), ({"c.txt": b""}, "empty"), ({}, "No file")):
        assert words in banner(await upload(tom, path, files))[1]
    assert banner(await upload(jun, path, {"d.txt": b"d"}))[0] == "bad"
    assert [(await tab.get(picture)).status for tab in (tom, jun, priya, oliver, stranger)] == [200, 200, 404, 404, 401]
    file = await jun.get(page_file)
    assert (file.body.decode(), file.headers["Content-Type"]) == (MARKUP, "application/octet-stream")
    assert file.headers["Content-Disposition"] == "attachment; filename*=UTF-8''_b_%E7%A5%A8.html"

    await press(tom, path, "comment", MARKUP)
    await stage.people["jun"].next_message("Tom Price 评论", PATIENCE)
    assert "周军" in banner(await press(tom, path, "nudge"))[1]
    approval = (await jun.get("")).field("card")
    assert [(await press(tab, path, "approve", card=approval)).status for tab in (tom, priya, oliver)] == [
        409,
        409,
        404,
    ]
    assert (await press(await printed(stage, tab_of, "jun"), path, "approve", card=approval)).status == 403
    for action, words, status in (("ask", " ", 422), ("reject", "x" * 501, 422), ("transfer", "Pri", 409)):
        refused = await press(jun, path, action, words)
        assert (refused.status, words in refused.html) == (status, True)
    assert "Priya Nair (priya)" in refused.text
    assert (await press(jun, path, "transfer", "tom")).status == 409
    await press(jun, path, "ask", "Where to?")
    await press(tom, path, "reply", "Heathrow")
    page = await jun.get(path)
    assert (MARKUP in page.text, "Heathrow" in page.text, "<script>" in page.html) == (True, True, False)

    await press(jun, path, "transfer", "Priya Nair (priya)")
    new = await stage.people["priya"].next_card(PATIENCE)
    assert (await press(jun, path, "approve", card=approval)).status == 409
    page = await press(priya, "/runs/" + ref_of(card).upper(), "approve")
    assert banner(page) == ("good", "Approved by Priya Nair (for 周军)\nExpense claim: done")
    assert 'role="status"' not in (await priya.get(path + "?done=1")).html
    assert "£18.00 has been paid" in (await tom.get(path)).text.partition("Timeline")[0]
    await until(lambda: not new.buttons, "the card in chat to close")
    assert starter.payments == [("tom", 18, "GBP")]


async def test_task_high_risk_and_sensitive_requests_keep_their_limits(stage, starter, tab_of):
    starter.edit("workflows/expense.yaml", "type: money", "type: money\n    sensitive: true")
    configure(starter, "messages_per_minute: 5")
    await stage.start()
    tom, jun, sam = [await tab_of(name) for name in ("tom", "jun", "sam")]

    path = path_of(await start(tom, "it_ticket", problem=MARKUP))
    await press(tom, path, "confirm")
    form = html.unescape(re.search(r'href="/console(/form[^"]+)', (await sam.get("")).html)[1])
    done = await sam.post(form, **{":token": sam.token, ":action": "done", ":field": "resolution"}, resolution="Cable")
    assert (banner(done)[0], "Resolution Cable" in done.text, "<script>" in done.html) == ("good", True, False)

    draft = await start(sam, "erase_user", user_id="7")
    assert "high-risk" in draft.text
    assert (await press(sam, path_of(draft), "confirm")).status == 403

    path = path_of(await start(tom, "expense", **TAXI))
    await press(tom, path, "confirm")
    pages = [await jun.get(address) for address in ("", path, f"{path}?unveiled=1")]
    assert [("18.00" in page.text, 'value="approve"' in page.html) for page in pages] == [(0, 0), (0, 0), (1, 1)]
    assert "18.00" not in (await sam.get(f"{path}?unveiled=1")).text
    assert path not in (await sam.get("/runs?q=18.00")).html
    await press(jun, f"{path}?unveiled=1", "reject", "No receipt")
    await stage.people["tom"].next_message("No receipt", PATIENCE)

    # With signing in, that makes five in this minute.
    pages = [await start(tom, "it_ticket", str(number), problem="Printer") for number in range(3)]
    assert [page.status for page in pages] == [200, 200, 429]
    assert "Printer" in pages[-1].html

    await tom.post("/language", language="zh")
    assert "遇到了什么问题" in (await tom.get("/new/it_ticket")).text


async def test_request_kept_off_a_platform_is_its_requesters_alone_and_a_sent_back_one_returns(stage, starter, tab_of):
    starter.edit("workflows/purchase.yaml", "name: purchase", "name: purchase\nkeep_off: wecom")
    await stage.start()
    tom, jun = await tab_of("tom"), await tab_of("jun")
    form = aiohttp.FormData({":token": tom.token, ":action": "submit", "cost_centre": "CC100", "items:row": "0"})
    for name, entry in {"item": "Desk", "quantity": "2", "unit_price": "£90"}.items():
        form.add_field(f"items.0.{name}", entry)
    form.add_fields(*((":field", name) for name in ("items", "cost_centre", "quote")))
    form.add_field("quote", b"%PDF-1.4 a quote", filename="quote.pdf")
    async with tom.session.post("/console/new/purchase", data=form) as response:
        draft = Page(response, await response.read())
    assert draft.status == 200, draft.text
    (quote,) = files_on(await press(tom, path_of(draft), "confirm"))
    assert ((await tom.get(quote)).body, (await jun.get(quote)).status) == (b"%PDF-1.4 a quote", 404)
    page = await jun.get(path_of(draft))
    assert ("请使用聊天中的卡片" in page.text, 'name="click"' in page.html) == (True, False)

    path = path_of(await start(tom, "expense", **TAXI))
    await press(tom, path, "confirm")
    await press(jun, path, "send_back", "Wrong day")
    assert "Wrong day" in (await tom.get("")).text
    await press(tom, path, "resubmit")
    await press(tom, path, "confirm")
    assert 'value="approve"' in (await jun.get("")).html
    await press(tom, path, "amend")
    assert "Nothing is waiting" not in (await tom.get("")).text
    assert 'value="approve"' not in (await jun.get("")).html


async def test_pages_say_what_really_happened(stage, starter, backend, tab_of):
    run = await stuck_claim(stage, starter, backend, "write", 403)
    sam, mei, path = await tab_of("sam"), await tab_of("mei"), f"/runs/{run}"
    backend.script("/pay", 500)
    page = await sam.post(path, action="retry", card=(await sam.get(path)).field("card"))
    look, words = banner(page)
    assert (look, "did not succeed" in words) == ("bad", True)
    assert ("outcome unknown" in page.text, "does nothing more by itself" in page.text) == (True, True)
    # Each of the ticket's buttons only unfolds a question.
    ticket = re.search(r'<section class="trouble">.*?</section>', page.html, re.S)[0]
    assert "<button" not in re.sub(r"(?s)<details.*?</details>", "", ticket)
    assert (await sam.post(path, action="went_through", card=page.field("card"))).status == 409
    page = await sam.post(path, action="went_through", card=page.field("card"), reference="BANK-77")
    assert (banner(page)[0], "Reference BANK-77" in page.text) == ("good", True)

    stage.slack.faults.block(503)
    draft = await start(mei, "expense", **{"amount": "6000", "amount:currency": "CNY", "category": "hotel"})
    await press(mei, path_of(draft), "confirm")
    other = draft.url.name
    page = await sam.get(f"/runs/{other}")
    assert "Manager's approval: card made Oliver Reed (not sent yet)" in page.text
    assert "approval: card sent" not in page.text
    page = await sam.post(f"/runs/{other}", action="cancel")
    assert ("Manager's approval stopped" in page.text, "with a person" in page.text) == (True, False)
    stage.slack.faults.clear()

    for words, found in {
        "打车": [run],
        "6000": [other],
        "oliver 86": [run],
        "BANK-77": [run],
        run.upper(): [run],
    }.items():
        assert re.findall(r"<code>(\w{10})</code>", (await sam.get(f"?q={words}")).html) == found, words
    page = await sam.post("/language", language="zh", back="/console?q=6000&status=withdrawn")
    assert (page.url.query_string, "¥6,000.00" in page.text) == ("q=6000&status=withdrawn", True)
    for ref in (run, other):
        timeline = re.search(r"时间线</summary>(.*?)</table>", (await sam.get(f"/runs/{ref}")).html, re.S)[1]
        words = re.sub(r"<code>.*?</code>|<[^>]*>|Oliver Reed|Sam Cole|BANK", "", timeline)
        assert re.findall("[A-Za-z]+", words) == []
    missing = await sam.get("/runs/nothing")
    assert (missing.status, "返回首页" in missing.text) == (404, True)


async def test_reassigning_to_someone_without_the_role_is_warned_of(stage, starter, tab_of):
    starter.edit("workflows/expense.yaml", "approver: manager", "approver: finance")
    await stage.start()
    path = f"/runs/{ref_of(await claim_awaiting(stage, 'mei', '报销打车费86元', 'priya'))}"
    sam = await tab_of("sam")
    assert (await sam.get("/people?q=PRI")).html == '["Tom Price (tom)", "Priya Nair (priya)"]'
    form = {"action": "reassign", "card": (await sam.get(path)).field("card"), "holder": "priya", "other": "Tom Price"}
    warned = await sam.post(path, **form)
    assert (warned.status, "“finance”, which Tom Price does not have" in warned.text) == (409, True)
    assert not any(message.is_card for message in stage.people["tom"].messages)
    assert "moved to Tom Price" in banner(await sam.post(path, **form, anyway=warned.field("anyway")))[1]
    await stage.people["tom"].next_card(PATIENCE)


async def test_sensitive_list_and_files_are_only_for_whoever_decides_now(stage, starter, tab_of):
    starter.edit("workflows/purchase.yaml", "type: list", "type: list\n    sensitive: true")
    await stage.start()
    tom, jun, sam = [await tab_of(name) for name in ("tom", "jun", "sam")]
    rows = {"items:row": "0", "items.0.item": "Wheelchair", "items.0.quantity": "2", "items.0.unit_price": "£93"}
    form = {":token": tom.token, ":action": "submit", ":field": ["items", "cost_centre"], "cost_centre": "CC100"}
    path = path_of(await tom.post("/new/purchase", **form, **rows))
    await press(tom, path, "confirm")
    (file,) = files_on(await upload(tom, path, {"note.png": PICTURE}))
    assert "Wheelchair" in (await tom.get(path)).text
    assert "Wheelchair" in (await jun.get(f"{path}?unveiled=1")).text
    leaks = [
        (address, word)
        for tab, address in ((sam, path), (sam, "/runs"), (jun, path), (jun, ""))
        for word in ("Wheelchair", "93.00", "186.00")
        if word in (await tab.get(address)).text
    ]
    assert leaks == []
    assert (await jun.get(file)).status == 200
    await press(jun, f"{path}?unveiled=1", "transfer", "priya")
    assert [(await tab.get(file)).status for tab in (jun, await tab_of("priya"))] == [404, 200]
    assert f'href="/console{path}"' in (await jun.get(f"/runs?q={path[-10:]}")).html
    assert f'href="/console{path}"' not in (await (await tab_of("mei")).get(f"/runs?q={path[-10:]}")).html


async def test_printed_session_says_nothing_in_anothers_name(stage, starter, tab_of):
    await stage.start()
    tom, jun = await tab_of("tom"), await tab_of("jun")
    path = path_of(await start(tom, "expense", **TAXI))
    await press(tom, path, "confirm")
    own_card = (await tom.get(path)).field("card")
    await press(jun, path, "ask", "Where to?")
    question = (await tom.get(path)).field("card")

    as_tom = await printed(stage, tab_of, "tom")
    answers = [
        await start(as_tom, "expense", **TAXI),
        await press(as_tom, path, "reply", "Heathrow", card=question),
        await press(as_tom, path, "comment", "Hurry", card=own_card),
        await press(as_tom, path, "amend", card=own_card),
    ]
    assert [page.status for page in answers] == [403] * 4
    assert banner(await upload(as_tom, path, {"a.png": PICTURE}))[0] == "bad"
    assert 'name="click"' not in (await as_tom.get(path)).html
    assert (await start(await printed(stage, tab_of, "sam"), "expense", **TAXI)).status == 200


async def test_session_is_of_no_use_once_the_chat_account_is_deactivated(stage, starter, tab_of):
    await stage.start()
    path = f"/runs/{ref_of(await claim_awaiting(stage, 'mei', '报销打车费86元', 'oliver'))}"
    oliver = await tab_of("oliver")
    card = (await oliver.get(path)).field("card")
    stage.people["oliver"].profile.deleted = True
    # A server that has just started remembers no account as a member.
    stage.env["ERRAND_HTTP__PORT"] = stage.address.rpartition(":")[2]
    await stage.stop()
    await stage.start()
    answers = [
        await press(oliver, path, "approve", card=card),
        await oliver.get(path),
        await oliver.get("/new/expense"),
    ]
    assert [page.status for page in answers] == [403] * 3
    assert starter.payments == []
    assert (await oliver.post("/logout")).status == 401
