"""A report's owner edits it, sees it on real data, and has the change approved."""

import base64
import re
from urllib.parse import quote

import pytest

from bot.company import load_company
from bot.designer.reports.subject import ReportSubject
from bot.designer.working_copy import Invalid, WorkingCopy
from tests.support.alerting import REPORT, add_calls
from tests.support.designer import card_about, edit, errors_of, review, send, soup_of, submit
from tests.support.office import NOW
from tests.support.stories import PATIENCE, click_until_taken

HEALTH, SALES, WEEKLY, ORDERS = (f"reports/{n}" for n in ("service-health", "daily-sales", "errand-weekly", "orders"))
PAGES = ("settings", "measures", "sections", "alerts", "preview")
MARKUP = "<img src=x onerror=alert(1)>{{ 7*7 }}{x}"
LIMITED = """\
name: orders
title: Orders
owner: sam
schedule: {at: "09:00", timezone: UTC}
to: sales_london
source: data/private-orders.csv  # was: SELECT secret FROM vault
date: day
value: amount
figures: {pieces: pieces}
readers: everyone
own_rows: {column: region, values: {mei: hidden-north}}
"""


@pytest.fixture(autouse=True)
def few_workflows(starter):
    starter.remove_workflows(but=["it_ticket", "service-health", "daily-sales", "errand-weekly"])


def stored(starter):
    tables = ("runs", "issues", "postings", "alerts")
    return [starter.sql(f"SELECT count(*) FROM {table}", file=".errand/state.db") for table in tables]


async def saved(tab, subject, part, changes):
    page = await edit(tab, subject, part, changes)
    assert "Saved in your draft" in page.text, errors_of(page) or page.text
    return page


async def remove(tab, subject, part):
    return await tab.post(f"/designer/{subject}/edit", part=part, action="remove")


def test_guard_refuses_what_no_panel_offers(starter):
    company, file = load_company(starter.root), f"{SALES}.yaml"
    copy = WorkingCopy(company, ReportSubject("daily-sales"), company.workspace.directory.get("sam"))
    edits = {
        "source": ("source: sales_by_day", "source: people.csv"),
        "targets": ("source: sales_targets", "source: sales_by_day"),
        "scopes": ("[sales.read]", "[sales.read, hr.read]"),
        "owner": ("owner: sam", "owner: mei"),
        "own_rows": ("date: day", "date: day\nown_rows: {column: sku, holds: id}"),
    }
    for key, swap in edits.items():
        with pytest.raises(Invalid, match=f"`{key}`"):
            assert copy.with_texts({file: copy.text(file).replace(*swap)}).company
    for texts in ({file: None}, {REPORT: "name: other"}):
        with pytest.raises(Invalid, match="only edit that report's file"):
            assert copy.with_texts(texts).company


async def test_preview_shows_the_draft_in_each_language_and_leaves_no_trace(stage, starter, tab_of):
    await stage.start(NOW)
    sam = await tab_of("sam")
    form = await sam.get(f"/designer/{SALES}/edit?part={quote('measures/+/sum')}")
    offered = [option["value"] for option in soup_of(form).select("[name=column] option")]
    assert {"amount", "sku"} < set(offered)
    assert "column" in errors_of(await submit(sam, form, {"label.en": "Best", "column": "salary"}))
    assert "only be counted" in errors_of(await submit(sam, form, {"label.en": "Best", "column": "rows"}))["column"]
    best = {"label.en": f"Best {MARKUP}", "label.zh": "最高", "kind": "max", "column": "amount", "unit": "money"}
    await saved(sam, SALES, "measures/+/sum", best | {"where": "warehouse: Wuhan", "synonyms": MARKUP})
    await saved(sam, SALES, "settings", {"title.en": MARKUP})
    await saved(sam, SALES, "dimensions/sku/values/+", {"value": MARKUP, "label.en": MARKUP})
    await saved(sam, SALES, "dimensions/warehouse/values/Wuhan", {"label.zh": "江城"})
    await saved(sam, SALES, "sections/targets", {"under_by": "25%"})
    await saved(sam, SALES, "sections/table", {"by": ["warehouse"]})
    await saved(sam, SALES, "sections/top", {"by": ""})
    await saved(sam, SALES, "alerts/+", {"measure": "sales", "window": "15m", "below": "1,000", "title.en": MARKUP})
    assert "Change that first" in (await remove(sam, SALES, "dimensions/warehouse")).text

    before = stored(starter)
    page = await sam.get(f"/designer/{SALES}/preview?first=2026-12-07&last=2026-12-09")
    days = "FROM sales WHERE day BETWEEN '2026-12-07' AND '2026-12-09'"
    ((total, most),) = starter.sql(f"SELECT SUM(amount), MAX(amount) FILTER (WHERE warehouse = 'Wuhan') {days}")
    chinese, english = (soup_of(page).select_one(f".post[lang={code}]") for code in ("zh", "en"))
    assert f"¥{total:,.2f}" in chinese.text
    assert "江城" in chinese.text
    for words in (f"CN¥{most:,.2f}", "25% under target", MARKUP):
        assert words in english.text
    assert "Top 3" not in english.text
    assert base64.b64decode(english.img["src"].partition(",")[2]).startswith(b"\x89PNG")
    assert "dates but no times" in page.text
    for period in (
        "first=soon",
        "first=2026-12-09&last=2026-12-01",
        "last=9999-12-31",
        "first=2001-01-01&last=2026-01-01",
    ):
        assert (await sam.get(f"/designer/{SALES}/preview?{period}")).status == 422
    others = [await sam.get(f"/designer/{SALES}/{name}") for name in (*PAGES[:4], "files", "edit?part=dimensions/sku")]
    for shown in (page, await review(sam, SALES), *others):
        assert shown.status == 200
        assert "<img src=x" not in shown.html
    assert stored(starter) == before
    assert not stage.groups["sales_london"].messages

    assert "Runs" in (await sam.get(f"/designer/{WEEKLY}/measures")).text
    # Grace is one of its `editors`, and Wei owns workflows.
    for person in (None, "mei", "wei", "grace"):
        tab = await tab_of(person)
        answers = [await tab.get(f"/designer/{SALES}/{page}") for page in (*PAGES, "edit?part=settings", "files")]
        answers.append(await remove(tab, SALES, "measures/sales"))
        assert {answer.status for answer in answers} <= {401, 403}, person


async def test_owner_never_sees_a_source_and_is_told_why_it_fails(stage, starter, tab_of):
    (starter.root / "data").mkdir(exist_ok=True)
    (starter.root / "data/private-orders.csv").write_text("day,region,amount,pieces,fee\n2026-12-14,south,70,2,free\n")
    (starter.root / f"{ORDERS}.yaml").write_text(LIMITED)
    starter.edit(REPORT, "FROM service_calls", "FROM gone")
    await stage.start(NOW)
    sam = await tab_of("sam")
    assert "would see everyone's" in errors_of(await edit(sam, ORDERS, "settings", {"to": ["sales_shenzhen"]}))["to"]
    assert "inputs-problem" in errors_of(await edit(sam, HEALTH, "alerts/errors", {"inputs-problem": "{{ range(9) }}"}))
    await saved(sam, ORDERS, "figures/pieces", {"per": "amount"})
    await saved(sam, ORDERS, "settings", {"at": "10:30", "owner": "mei", "source": "other.csv"})
    await saved(sam, HEALTH, "sections/limits", {"above": "7%"})
    pages = [await send(sam, ORDERS)]
    card = await card_about(stage.people["grace"], "Orders")
    assert "They are not shown" in card.text
    assert "0.03" not in card.text

    await saved(sam, ORDERS, "value", {"value": "fee"})
    for subject in (ORDERS, HEALTH):
        pages += [await sam.get(f"/designer/{subject}/{name}") for name in ("preview", "files")]
        pages.append(await review(sam, subject))
    assert "free" in pages[1].text
    assert "no table or column `gone`" in pages[4].text
    assert "has no figures" in pages[6].text
    assert "above: 7%" in pages[5].text

    starter.edit(f"{ORDERS}.yaml", "date: day\nvalue: amount", "date: day\nscopes: [vault.read]\nvalue: pieces")
    pages.append(await sam.get(f"/designer/{ORDERS}/settings"))
    assert "value: pieces" in pages[-1].text
    for page in pages:
        assert not re.search("SELECT|private-orders|vault|hidden-north", page.html), page.url


async def test_approved_schedule_and_alert_hold_in_the_running_server_until_they_are_taken_back(stage, starter, tab_of):
    add_calls(starter, "mail", -60, 30)
    # About one call in 25 fails, which is between the old limit and the new.
    add_calls(starter, "mail", -5, -4, errors=6)
    original = starter.read(REPORT)
    await stage.start(NOW)
    sam, grace = await tab_of("sam"), stage.people["grace"]
    await saved(sam, HEALTH, "settings", {"schedule": "every day at 17:40", "to": ["sales_london"]})
    await saved(sam, HEALTH, "alerts/errors", {"above": "3%", "to.names": "Tom Price"})
    await saved(sam, HEALTH, "measures/p95", {"percentile": "50"})
    page = await review(sam, HEALTH)
    live, draft = map(int, re.findall(r"would have fired (\d+) time", page.text))
    assert draft > live
    was, becomes = map(int, re.search(r"p95 latency: (\d+) ms → p95 latency: (\d+) ms", page.text).groups())
    assert becomes < was

    change = await send(sam, HEALTH)
    card = await card_about(grace, "Service health")
    assert f"{was} ms → p95 latency: {becomes} ms" in card.text
    assert starter.read(REPORT) == original
    await click_until_taken(grace, card)
    alert = await card_about(stage.people["tom"], "mail")
    # Sam reads the time in London.
    assert "2026-12-15 09:40" in (await sam.get("/reports")).text
    assert len(set(starter.read(REPORT).splitlines()) - set(original.splitlines())) == 5

    assert "is live again" in (await sam.post(change.url.path.removeprefix("/console"), action="go_back")).text
    assert starter.read(REPORT) == original
    await stage.people["tom"].until(lambda: "definition was changed" in alert.text, PATIENCE)
    assert "09:40" not in (await sam.get("/reports")).text
