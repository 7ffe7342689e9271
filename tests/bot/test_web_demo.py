import contextlib
import re
import socket
import sqlite3
import subprocess
import sys

import aiohttp
import pytest
from playwright.async_api import expect

from bot.demo.player import prepare
from tests.support.browser import CHECKOUT, chromium, click, play_as, say, sees, web_demo
from tests.support.office import Files

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
LINKS = "http://127.0.0.1:9/a?b=c, http://127.0.0.1.example.com/ http://127.0.0.1@example.com/"


@pytest.mark.timeout(400)
async def test_a_newcomer_plays_the_starter_in_a_browser(tmp_path):
    """One test, since the demo takes most of the time to start."""
    async with chromium() as browser, web_demo(tmp_path / "demo") as address:
        page, errors = await browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        await page.goto(address)
        await a_claim_is_paid_while_a_draft_is_kept(page)
        assert Files(tmp_path / "demo").payments == [("mei", 86, "CNY")]
        await a_suggested_question_is_answered(page)
        await a_reason_typed_in_a_modal_stays_text(page)
        await reports_come_with_their_files(page)
        await a_question_is_asked_in_a_channel(page)
        await an_attached_page_is_only_downloaded(page)
        await a_form_is_filled_in_on_a_feishu_card(page)
        await a_click_that_is_not_stored_gets_a_toast(page, tmp_path / "demo")
        await it_fits_a_phone_in_chinese(page, address)
        await other_sites_are_refused(address)
        assert errors == []
    prepare(tmp_path / "demo")
    assert [Files(tmp_path / name).payments for name in ("demo", "demo.1")] == [[], [("mei", 86, "CNY")]]


async def a_claim_is_paid_while_a_draft_is_kept(page):
    await (await play_as(page, "mei")).get_by_role("button", name="报销打车费86元").click()
    await play_as(page, "tom")
    await click(page, "mei", "确认")
    unread = page.locator('[data-pick="oliver"] .badge')
    await expect(unread).to_have_text("1 unread", timeout=30_000)
    await sees(page, "oliver", "Approval needed")
    await expect(unread).to_be_hidden()

    draft = page.locator('[data-chat="mei"] .composer textarea')
    await draft.fill("还没写完")
    # Without the mouse, which would take the focus.
    await page.get_by_role("button", name="Approve", exact=True).dispatch_event("click")
    await sees(page, "mei", "已付款")
    await sees(page, "oliver", "Approved by Oliver Reed")
    await expect(draft).to_be_focused()
    await expect(draft).to_have_value("还没写完")
    await expect(page.locator(".hints .done")).to_have_count(4)


async def a_suggested_question_is_answered(page):
    await (await play_as(page, "oliver")).get_by_role("button", name="hotel limit").click()
    await sees(page, "oliver", "Source: Staff handbook")
    await expect(page.locator(".hints .done")).to_have_count(5)


async def a_reason_typed_in_a_modal_stays_text(page):
    await say(page, "oliver", "Please reimburse my taxi, £18")
    await click(page, "oliver", "Confirm")
    await click(page, "grace", "Reject, and say why…")
    reason = page.get_by_role("dialog").get_by_role("textbox")
    await expect(reason).to_be_focused()
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("button", name="Reject, and say why…")).to_be_focused()
    await page.keyboard.press("Enter")
    await reason.fill(f"{MARKUP} {LINKS}")
    await page.get_by_role("dialog").get_by_role("button").last.click()
    told = await sees(page, "oliver", MARKUP)
    await expect(told.get_by_role("link")).to_have_text(["http://127.0.0.1:9/a?b=c"])
    await say(page, "mei", MARKUP)
    await expect(page.locator('[data-chat="mei"] .own .bubble').last).to_have_text(MARKUP)
    await expect(page.locator(".bubble b, .bubble img[src=x]")).to_have_count(0)


async def reports_come_with_their_files(page):
    for group in ("sales_shenzhen", "sales_london"):
        file = (await sees(page, group, ".xlsx")).locator(".file")
        chart = (await play_as(page, group)).locator(".picture img")
        assert await chart.evaluate("image => image.decode().then(() => image.naturalWidth)")
        async with page.expect_download() as download:
            await file.click()
        assert (await (await download.value).path()).read_bytes()[:2] == b"PK"


async def a_question_is_asked_in_a_channel(page):
    await expect(page.locator(".now")).to_contain_text(re.compile(r"In the demo it is .*20\d\d, \d\d:\d\d"))
    await play_as(page, "oliver")
    await say(page, "sales_london", "Which SKU sold least last week?")
    await expect(page.locator('[data-chat="sales_london"] .own .author')).to_have_text("Oliver Reed")
    await expect(page.locator('[data-chat="sales_london"] .own + .bot')).to_contain_text("SKU", timeout=30_000)


async def an_attached_page_is_only_downloaded(page):
    for person in ("wei", "priya", "jun@feishu"):
        chat = await play_as(page, person)
        file = {"name": "发票.html", "mimeType": "text/html", "buffer": MARKUP.encode()}
        await chat.locator("[type=file]").set_input_files(file)
        await say(page, person, "")
        await sees(page, person, "Errand")
        link = chat.locator(".own .file")
        await expect(link).to_contain_text("发票.html")
        served = await page.request.get(await link.evaluate("link => link.href"))
        assert (served.headers["content-type"], await served.text()) == ("application/octet-stream", MARKUP)


async def a_form_is_filled_in_on_a_feishu_card(page):
    mei = "mei@feishu"
    await page.get_by_role("button", name="writes in Feishu").click()
    await page.keyboard.press("Enter")
    await sees(page, mei, "¥86.00")
    await expect(page.locator(".hints .done")).to_have_count(6)

    await say(page, mei, "明天晚上7点到9点加班")
    await click(page, mei, "修改")
    form = page.locator(".feishu .card form")
    await expect(form.locator("[type=time]").first).to_have_value("19:00")
    await form.locator("[type=time]").last.fill("22:30")
    await form.locator("[type=time]").last.press("Enter")
    await sees(page, mei, "22:30")

    await say(page, mei, "买2台显示器，每台1500元，成本中心CC200")
    await sees(page, mei, "¥3,000.00")
    await click(page, mei, "修改")
    await click(page, mei, "添加一行")
    await form.get_by_label("2. 物品").fill(MARKUP)
    await form.get_by_label("2. 数量").fill("3")
    await form.get_by_label("2. 单价").fill("10")
    await form.locator(".primary").click()
    await expect(await sees(page, mei, "¥3,030.00")).to_contain_text(MARKUP)


async def a_click_that_is_not_stored_gets_a_toast(page, root):
    confirm = page.locator(".feishu").get_by_role("button", name="确认", exact=True).last
    with contextlib.closing(sqlite3.connect(root / ".errand/state.db", timeout=30)) as state:
        state.execute("BEGIN IMMEDIATE")
        await confirm.click()
        await expect(page.locator('[data-chat="mei@feishu"] .toast')).to_be_visible(timeout=30_000)


async def it_fits_a_phone_in_chinese(page, address):
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.goto(f"{address}/?lang=zh")
    await sees(page, "mei", "已付款")
    await expect(page.get_by_role("heading", name="企业微信")).to_be_visible()
    await expect(page.get_by_role("heading", name="飞书")).to_be_visible()
    assert await page.evaluate("document.documentElement.scrollWidth") == 360


async def other_sites_are_refused(address):
    async with aiohttp.ClientSession(address) as client:

        async def status(method, path, data=None, **headers):
            async with client.request(method, path, data=data, headers=headers) as response:
                return response.status

        words, rebound = {"text": "from elsewhere"}, "example.com:" + address.rpartition(":")[2]
        for path in ("/", "/state", "/static/page.js"):
            assert [await status("GET", path), await status("GET", path, Host=rebound)] == [200, 403]
        for headers in (
            {},
            {"Origin": "null"},
            {"Origin": "http://example.com"},
            {"Origin": "http://127.0.0.1:9"},
            {"Origin": f"http://{rebound}", "Host": rebound},
        ):
            assert await status("POST", "/people/tom/say", words, **headers) == 403
        assert await status("GET", "/people/tom/say") == 405
        assert await status("POST", "/people/nobody/say", words, Origin=address) == 404
        assert await status("POST", "/people/tom/say", {"text": " "}, Origin=address) == 400
        assert await status("POST", "/people/tom/click", "{", Origin=address) == 400
        async with client.get("/state") as response:
            assert (await response.json())["chats"]["tom"]["messages"] == []


def test_a_busy_port_is_named_and_leaves_the_folder_alone(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = ["--web", "--port", str(taken.getsockname()[1]), "--dir", tmp_path / "demo"]
        command = [sys.executable, "-m", "bot", "demo", *options]
        done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "--port" in done.stderr
    assert not (tmp_path / "demo").exists()


@pytest.mark.timeout(400)
async def test_a_claim_fails_in_the_demo_and_the_operator_retries_it_in_the_console(tmp_path):
    async with chromium() as browser, web_demo(tmp_path / "demo") as address:
        page, files = await browser.new_page(), Files(tmp_path / "demo")
        await page.goto(address)
        files.sql("ALTER TABLE payments RENAME COLUMN category TO kind")
        await say(page, "mei", "报销打车费86元")
        await click(page, "mei", "确认")
        await click(page, "oliver", "Approve")
        await sees(page, "sam", "Needs attention")
        files.sql("ALTER TABLE payments RENAME COLUMN kind TO category")

        await say(page, "sam", "console")
        async with page.expect_popup() as opened:
            await (await sees(page, "sam", "/console/login/")).get_by_role("link").click()
        console = await opened.value
        await console.set_viewport_size({"width": 360, "height": 740})
        await console.get_by_role("button", name="Sign in as Sam Cole").press("Enter")
        await console.get_by_role("link", name="need attention").press("Enter")
        await console.get_by_role("row").filter(has_text="林梅").get_by_role("link").press("Enter")
        await expect(console.get_by_role("heading", name="“Payment” failed")).to_be_visible()
        assert await console.evaluate("document.documentElement.scrollWidth") == 360
        assert files.payments == []
        await console.get_by_role("button", name="Try again").press("Enter")
        await expect(console.get_by_role("status")).to_contain_text("“Payment” has succeeded.")
        await sees(page, "mei", "已付款")
        assert files.payments == [("mei", 86, "CNY")]
