"""Makes the README's first picture from the web demo: `python -m tests.support.demo_picture`."""

import asyncio
import tempfile
from pathlib import Path

from tests.support.browser import CHECKOUT, chromium, click, say, sees, web_demo


async def play(page):
    await say(page, "mei", "报销打车费86元")
    await click(page, "mei", "确认")
    await click(page, "oliver", "Approve")
    await sees(page, "mei", "已付款")
    for who, question, answer in (
        ("mei", "年假还剩几天？", "假期余额"),
        ("oliver", "What's the hotel limit?", "Source:"),
        ("oliver", "Who approves a £90 claim?", "these steps"),
        ("mei@feishu", "我的报销到哪了？", "¥86.00"),
    ):
        await say(page, who, question)
        await sees(page, who, answer)
    await say(page, "mei@feishu", "下周五请一天年假")
    await click(page, "mei@feishu", "修改")
    await page.locator(".feishu .card form").wait_for()


async def main(folder):
    async with chromium() as browser, web_demo(folder / "demo") as address:
        page = await browser.new_page(viewport={"width": 1280, "height": 1200})
        await page.goto(address)
        await play(page)
        await page.evaluate("document.activeElement.blur()")
        await page.screenshot(path=CHECKOUT / "docs/images/demo.png", animations="disabled")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
