"""A purchase on the form page, from the link on its card to its order."""

import html
import re
from urllib.parse import parse_qs, urlsplit

import aiohttp
import pytest
from playwright.async_api import expect

from adapters.wecom.emulator.sign_in import USER_AGENT as IN_WECOM
from engine.contracts.request import MAX_FILE_BYTES
from tests.support.browser import PATIENCE_MILLISECONDS, chromium
from tests.support.postgres import free_port
from tests.support.signing_in import Browser
from tests.support.stories import PATIENCE, click_until_taken, history, ref_of, until

PHONE = {"width": 360, "height": 740}
QUOTE = {"name": "报价.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4 a quote"}


async def form_link(person):
    card = await person.next_message("/console/form?", PATIENCE)
    return card, re.search(r"http\S+", card.text)[0].partition("/console")[2]


async def fill_in_on_a_phone(address):
    async with chromium() as browser:
        page = await browser.new_page(viewport=PHONE)
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        await page.goto(address)
        await expect(page.get_by_label("物品")).to_have_value("示波器")
        for _ in range(2):
            await page.get_by_role("button", name="添加一行").click()
        await page.get_by_role("button", name="移除").last.click()
        second = page.get_by_role("group", name="第 2 行")
        for label, words in {"物品": "<b>探头</b>", "数量": "2", "单价": "40000"}.items():
            await second.get_by_label(label).fill(words)
        await expect(page.get_by_label("合计")).to_contain_text("215,000", timeout=PATIENCE_MILLISECONDS)

        await second.get_by_label("数量").fill("0")
        await page.get_by_label("报价单").set_input_files(QUOTE)
        await page.get_by_role("button", name="提交").click()
        await expect(second.get_by_label("数量")).to_have_attribute("aria-invalid", "true")
        await expect(page.get_by_role("checkbox", name="报价.pdf")).to_be_checked()
        assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

        await second.get_by_label("数量").fill("2")
        await page.get_by_role("button", name="提交").click()
        for words in ("215,000", "<b>探头</b>", "报价.pdf"):
            await expect(page.locator("dl")).to_contain_text(words)
        await page.get_by_role("button", name="确认").click()
        await expect(page.get_by_role("status")).to_contain_text("Oliver Reed")


async def assert_only_its_link_opens(path, stranger, colleague):
    card, key = (parse_qs(urlsplit(path).query)[name][0] for name in ("card", "key"))
    expires, _, rest = key.partition(".")
    for forged in ("", key[:-1] + "x", f"{int(expires) + 1}.{rest}", key.replace("wecom", ""), "²"):
        assert (await stranger.post(f"/form?card={card}&key={forged}", **{":action": "confirm"})).status == 403
    assert (await stranger.post(path, {"Sec-Fetch-Site": "cross-site"}, **{":action": "confirm"})).status == 403
    assert (await stranger.get(f"{path}&:action=confirm")).status == 200
    assert [(await stranger.get(other)).status for other in ("", f"/form?card={card}")] == [401, 401]
    assert (await colleague.get(f"/form?card={card}")).status == 404

    upload = aiohttp.FormData({":field": "quote", ":action": "submit"})
    upload.add_field("quote", b"x" * (MAX_FILE_BYTES + 1), filename="big.pdf")
    async with stranger.session.post(f"/console{path}", data=upload) as response:
        assert (response.status, "未能添加“big.pdf”" in await response.text()) == (422, True)


@pytest.mark.service
@pytest.mark.filterwarnings("ignore:Sending a large body")
async def test_purchase_is_filled_in_confirmed_and_reviewed_on_the_page(stage, starter, tab_of):
    port = free_port()
    stage.env |= {"ERRAND_HTTP__PORT": str(port), "ERRAND_LINKS__URL": f"http://127.0.0.1:{port}"}
    stage.env |= stage.wecom.sign_in_env
    stage.wecom.sign_in.trusted_domain = f"127.0.0.1:{port}"
    await stage.start()
    stranger, tom, people = await tab_of(), await tab_of("tom"), stage.people
    await people["mei"].says("采购3台示波器，45000元一台，走CC100")
    card, path = await form_link(people["mei"])
    await assert_only_its_link_opens(path, stranger, tom)
    await fill_in_on_a_phone(f"{stage.address}/console{path}")
    assert (await stranger.post(path, **{":action": "cancel"})).status == 409

    for approver in ("oliver", "jun"):
        await click_until_taken(people[approver], await people[approver].next_card(PATIENCE))
    _, path = await form_link(people["wei"])
    link = re.search(r"/approve\S+", (await people["wei"].next_message("/approve?", PATIENCE)).text)[0]
    async with stranger.session.post(link, data={"action": "approve"}) as response:
        assert (response.status, "/console/form?" in await response.text()) == (409, True)

    # Signed in, with a link from chat, with one that an operator printed, and by the messenger.
    wei, operator, run = await tab_of("wei"), await tab_of(), f"/runs/{ref_of(card)}"
    await operator.post((await history(stage, "console", "login", "--as", "wei"))["url"].partition("/console")[2])
    form = html.unescape(re.search(r'href="/console(/form[^"]+)', (await wei.get(run)).html)[1])
    assert [(await operator.get(form)).status, (await tom.get(run)).status] == [403, 404]
    stage.wecom.sign_in.visitor = {"userid": people["wei"].id}
    async with Browser(IN_WECOM) as phone:
        assert (await phone.open(f"{stage.address}/console{form}")).status == 200
    entries = {":action": "approve", ":field": ["account_code", "total"], "account_code": "6602", "total": "300000元"}
    assert (await wei.post(form, **entries)).status == 403
    assert (await wei.post(form, **entries, **{":token": wei.token})).status == 422
    entries |= {":token": wei.token, "total": "210000元"}
    assert ["210,000" in (await wei.post(form, **entries)).text for _ in range(2)] == [True, True]

    await click_until_taken(people["grace"], await people["grace"].next_card(PATIENCE))
    orders = await until(lambda: starter.sql("SELECT total, account_code FROM purchase_orders"))
    assert [(float(total), code) for total, code in orders] == [(210000, "6602")]
    page = await wei.get(run)
    for words in ("<td>&lt;b&gt;探头&lt;/b&gt;</td>", "6602", "修改了申请"):
        assert words in page.html
