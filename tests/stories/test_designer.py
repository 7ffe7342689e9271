"""The designer on a real server: who may use it, and what happens between a draft and the files."""

import re
from datetime import UTC, datetime, timedelta

from bot.company import load_company
from bot.console.designer.routes import ROUTES
from bot.designer.files import Files
from bot.designer.subjects import KINDS
from bot.designer.working_copy import WorkingCopy
from tests.support.designer import card_about, condition, edit, errors_of, review, send, soup_of, submit
from tests.support.stories import PATIENCE, click_until_taken, confirmation_for, history, until

MARKUP = "<script>alert()</script><img src=x onerror=alert()>\"'"
PURCHASE, TRIP = "workflows/purchase", "workflows/trip"


def limit(figure):
    return condition("when", ("input:total", "above", figure))


def files_of(starter):
    return {
        path: path.read_bytes()
        for path in starter.root.glob("[!.]*/*")
        if path.is_file() and path.parent.name != "data"
    }


def paths(change, subject="expense"):
    named = {"kind": "workflows", "name": subject, "change": change}
    for route in ROUTES:
        if not re.search("/(reports|documents)/", route.path) and set(re.findall(r"\{(\w+)", route.path)) <= set(named):
            yield route.method, route.path.format(**named)


async def test_opening_and_saving_every_panel_changes_no_byte(stage, starter, tab_of):
    await stage.start()
    company, before, count = load_company(starter.root), files_of(starter), 0
    tabs = {person: await tab_of(person) for person in ("wei", "hua", "sam")}
    for subject in (subject for kind in KINDS.values() for subject in kind.all_in(company)):
        owner = subject.people_owning(company)[0]
        parts = subject.parts(Files(WorkingCopy(company, subject, owner)))
        for part in [*parts, *(["table"] if any(part.startswith("rules/") for part in parts) else [])]:
            assert re.search(
                "Nothing was changed|没有任何修改", (await edit(tabs[owner.id], subject.key, part)).text
            ), (subject, part)
            count += 1
    assert count > 150
    assert files_of(starter) == before
    assert not starter.sql("SELECT id FROM changes", file=".errand/state.db")


async def test_every_route_is_for_its_owners_and_keeps_text_as_text(stage, starter, tab_of):
    await stage.start()
    stranger, employee, other, owner = [await tab_of(person) for person in (None, "tom", "hua", "priya")]
    both = {
        f"{key}.{code}": MARKUP
        for key in ("label", "title", "ask", "because", "done", "words")
        for code in ("en", "zh")
    }
    for part, more in {
        "settings": {},
        "inputs/+term": {"choices": f"{MARKUP}\nOther", "optional": "on"},
        "tasks/manager_approval": {},
        "checks/+": condition("expect", ("requester.office", "equals", "london")) | {"otherwise": "warn"},
        "rules/+": {"approver": "legal"},
    }.items():
        assert not errors_of(page := await edit(owner, TRIP, part, both | more)), page.text
    chat = await owner.post(
        f"/designer/{TRIP}/try", **{"as": "tom", "say": f"Business trip to Paris from London next Monday {MARKUP}"}
    )
    await owner.post(f"/designer/{TRIP}/try", action="save", title=MARKUP)
    pages = [
        chat,
        await review(owner, TRIP),
        *[await owner.get(path) for method, path in paths("none", "trip") if method == "GET"],
    ]
    for part in ("table", "rules/TripScriptAlertScriptImgSrcX2", "inputs/script_alert_script_img_src_x"):
        pages.append(page := await owner.get(f"/designer/{TRIP}/edit?part={part}"))
        assert page.status == 200, part
    while "Expect what happens now" in (page := await review(owner, TRIP)).text:
        await submit(owner, page, {"action": "record", "title": MARKUP}, "form[action$=scenario]")
    pages.append(sent := await send(owner, TRIP, note=MARKUP))
    change = sent.url.name
    pages += [await owner.get(path) for path in ("/designer", f"/designer/{TRIP}/history")]
    assert not [page.url for page in pages if re.search("<script>|<img src=x", page.html) or page.status >= 500]
    assert sum(MARKUP in page.text for page in pages) >= 12

    audit = await history(stage, "audit")
    form = {"part": "settings", "action": "go_back", "title.en": "Mine", "as": "tom", "say": "hi"}
    for method, path in paths(change, "trip"):
        for tab, allowed in ((stranger, {401}), (employee, {403, 404}), (other, {403, 404})):
            page = await (tab.post(path, **form) if method == "POST" else tab.get(path))
            is_their_own = tab is other and path in ("/designer", "/designer/new")
            assert is_their_own or page.status in allowed, (method, path)
            assert "alert()" not in page.text
        if method == "POST":
            assert (await owner.post(path, token=other.token, **form)).status == 403
    assert [
        record for record in await history(stage, "audit") if record not in audit and "draft" in record["kind"]
    ] == []
    for method, path in paths(change, "trip"):
        names = (
            "part",
            "action",
            "seen",
            "file",
            "keep",
            "digest",
            "when",
            "day",
            "percent",
            "as",
            "say",
            "click",
            "template",
        )
        page = await (
            owner.post(path, **dict.fromkeys(names, MARKUP)) if method == "POST" else owner.get(f"{path}?part={MARKUP}")
        )
        assert (page.status < 500, "<script>" in page.html) == (True, False), path


async def test_trial_shows_nothing_that_is_only_for_the_person_played_and_writes_nothing(
    stage, starter, backend, tab_of
):
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write")
    assert "sandbox: true" in starter.read("tools/pay.yaml")
    await stage.start()
    priya, address = await tab_of("priya"), "/designer/workflows/expense/try"
    for who, words, said in (
        ("hua", "What are the salary bands?", "the answer is not shown here"),
        ("tom", "Book leave next Monday", "This would start “Leave"),
    ):
        await priya.post(address, action="clear")
        page = await priya.post(address, **{"as": who, "say": words})
        assert (said in page.text, len(soup_of(page).select(".bubble"))) == (True, 1), page.text
    balance = await priya.post(address, **{"as": "mei", "say": "我还有几天年假？"})
    assert "leave_balance is not granted to you" in balance.text
    assert "so it cannot be saved" in (await priya.post(address, action="save")).text
    await priya.post(address, action="clear")
    for step in (
        {"as": "tom", "say": "Claim £12 for a taxi"},
        {"as": "tom", "click": "confirm"},
        {"as": "jun", "click": "approve"},
    ):
        page = await priya.post(address, **step)
    assert "Expense claim: done" in page.text
    assert (backend.received, stage.people["jun"].messages, await history(stage, "runs")) == ([], [], [])


async def test_edits_by_a_colleague_and_on_disk_are_merged_and_a_clash_loses_neither(stage, starter, tab_of):
    await stage.start()
    wei, priya = await tab_of("wei"), await tab_of("priya")
    await edit(priya, PURCHASE, "rules/LargePurchase", limit("90000"))
    await edit(priya, PURCHASE, "inputs/supplier", {"label.en": "Vendor"})
    await edit(wei, PURCHASE, "rules/LargePurchase", limit("80000"))
    first = await send(wei, PURCHASE)
    waiting = await send(priya, PURCHASE)
    assert not [
        message for message in stage.people["wei"].messages if "80,000" in message.text and "同意" in message.buttons
    ]
    starter.edit("workflows/purchase.yaml", "en: Quote,", "en: Offer,")
    await click_until_taken(stage.people["priya"], await card_about(stage.people["priya"], "80,000"))
    await stage.people["wei"].next_message("变更已生效", PATIENCE)
    assert "Priya Nair" in (await wei.get(first.url.path.removeprefix("/console"))).text

    await click_until_taken(stage.people["wei"], await card_about(stage.people["wei"], "待审批："))
    await stage.people["priya"].next_message("changed by someone else meanwhile", PATIENCE)
    assert "Vendor" not in starter.read("workflows/purchase.yaml")
    clash = await priya.post(waiting.url.path.removeprefix("/console"), action="reopen")
    assert [figure in clash.text for figure in ("er:above 90000", "er:above 80000")] == [True, True]
    assert (await priya.post(f"/designer/{PURCHASE}/publish")).status == 409
    await submit(priya, clash, form="form:has([value=mine])")
    assert "above 80,000 CNY → “Total” is above 90,000 CNY" in (await review(priya, PURCHASE)).text
    await send(priya, PURCHASE)
    await click_until_taken(stage.people["wei"], await card_about(stage.people["wei"], "待审批："))
    await stage.people["priya"].next_message("The change is live", PATIENCE)
    assert [words in starter.read("workflows/purchase.yaml") for words in ("en: Vendor", "en: Offer")] == [True, True]
    assert "er:above 90000" in starter.read("rules/purchase.ttl")
    assert (await wei.post(first.url.path.removeprefix("/console"), action="go_back")).status == 409
    kinds = {record["kind"] for record in await history(stage, "audit")}
    assert {"draft_edited", "draft_merged", "change_sent", "change_stopped", "change_live"} <= kinds


async def test_change_waits_for_its_day_across_a_kill_and_going_back_later_needs_approval(stage, starter, tab_of):
    await stage.start(now := datetime.now(UTC))
    priya, before = await tab_of("priya"), files_of(starter)
    await edit(priya, PURCHASE, "rules/LargePurchase", limit("90000"))
    assert "Choose a day after today" in (await send(priya, PURCHASE, when="date", day="2020-01-01")).text
    page = (await send(priya, PURCHASE, when="date", day=f"{now + timedelta(days=3):%Y-%m-%d}")).url.path.removeprefix(
        "/console"
    )
    await click_until_taken(stage.people["wei"], await card_about(stage.people["wei"], "待审批："))
    await stage.people["priya"].until(lambda: any("✓" in message.text for message in stage.people["priya"].messages))
    assert "Approved, not yet live" in (await priya.get(page)).text
    await stage.kill()
    assert files_of(starter) == before

    await stage.start(now + timedelta(days=4))
    await stage.people["priya"].next_message("The change is live", PATIENCE)
    await stage.stop()
    await stage.start(now + timedelta(days=12))
    assert "Going back is sent for approval" in (await (await tab_of("priya")).post(page, action="go_back")).text
    assert files_of(starter) != before
    await click_until_taken(stage.people["wei"], await card_about(stage.people["wei"], "待审批："))
    await stage.people["priya"].next_message("The change is live", PATIENCE)
    assert files_of(starter) == before


async def test_rollout_reaches_some_people_and_is_then_taken_back_or_written(stage, starter, tab_of):
    await stage.start()
    priya, before = await tab_of("priya"), files_of(starter)
    await edit(priya, PURCHASE, "rules/LargePurchase", limit("10"))

    async def rolled_out():
        page = await send(priya, PURCHASE, when="rollout", percent="50")
        await click_until_taken(stage.people["wei"], await card_about(stage.people["wei"], "待审批："))
        await stage.people["priya"].next_message("now goes to 50%", PATIENCE)
        return page.url.path.removeprefix("/console")

    page = await rolled_out()
    await until(lambda: "by its new version for 5 people" in stage.log.read_text())
    await edit(priya, PURCHASE, "inputs/supplier", {"label.en": "Vendor"})
    assert "is being rolled out" in (await send(priya, PURCHASE)).text
    await priya.post(f"/designer/{PURCHASE}/discard")
    await priya.post(page, action="roll_back")
    await stage.people["priya"].next_message("was taken back", PATIENCE)
    assert files_of(starter) == before
    await priya.post(page, action="reopen")
    page, wei = await rolled_out(), await tab_of("wei")
    starter.edit("people.csv", "en,grace,finance,", "en,grace,,")
    assert "发起人已不再负责" in (await wei.post(page, action="finish")).text
    assert [rollout["state"] for rollout in await history(stage, "rollout", "status")] == ["rolled_back"]
    starter.edit("people.csv", "en,grace,,,U0PRIYA", "en,grace,finance,,U0PRIYA")
    await priya.post(page, action="reopen")
    assert "The change is live" in (await priya.post(await rolled_out(), action="finish")).text
    assert "er:above 10 " in starter.read("rules/purchase.ttl")
    await stage.people["tom"].says("buy 2 docks at £90 each, cost centre CC200")
    assert "CEO" in (await confirmation_for(stage.people["tom"])).text
    await stage.people["sam"].next_message("now the workspace's own", PATIENCE)


async def test_failing_scenario_shows_no_answer_that_is_for_someone_else(stage, starter, tab_of):
    steps = "[{as: hua, say: What are the salary bands, expect: [{to: hua, card: confirmation}]},"
    steps += " {as: tom, say: Claim £5 for a taxi}]"
    starter.write("scenarios/nosy.yaml", f"title: Nosy\nnow: 2027-01-05T10:00+00:00\nsteps: {steps}\n")
    await stage.start()
    priya = await tab_of("priya")
    await edit(
        priya,
        "workflows/expense",
        "rules/LargeClaim",
        condition("when", ("input:amount", "above", "4000")) | {"alike": []},
    )
    shown = soup_of(page := await review(priya, "workflows/expense")).select(".scenario pre")
    assert "- to: hua, card: confirmation\n+ to hua" in [re.sub(", answer card$", "", block.text) for block in shown]
    assert "had the limit 5,000, and it has moved in only one" in page.text
