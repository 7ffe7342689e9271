"""A real browser, the web demo, and what a person does on its page."""

import asyncio
import contextlib
import os
import re
import signal
import sys
from pathlib import Path

from playwright.async_api import async_playwright, expect

from tests.support.programs import program

CHECKOUT = Path(__file__).parents[2]
PATIENCE_MILLISECONDS = 30_000
_START_SECONDS, _STOP_SECONDS = 120, 30
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    # No name resolves, so whatever the other switches miss stays on this machine too.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@contextlib.asynccontextmanager
async def chromium():
    path = program("chromium", "Debian's chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=_OFFLINE)
        try:
            yield browser
        finally:
            await browser.close()


@contextlib.asynccontextmanager
async def web_demo(folder):
    """Gives the page's address. Ends with Ctrl-C, which must stop the demo quietly and leave no process behind."""
    command = [sys.executable, "-P", "-m", "bot", "demo", "--web", "--dir", str(folder)]
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
    env = os.environ | {"PYTHONPATH": str(CHECKOUT)}
    # In a group of its own, as a terminal would start it.
    demo = await asyncio.create_subprocess_exec(*command, env=env, process_group=0, **pipes)
    errors = asyncio.create_task(demo.stderr.read())
    try:
        address = await asyncio.wait_for(_address(demo), _START_SECONDS)
        assert address, (await errors).decode()
        yield address
        os.killpg(demo.pid, signal.SIGINT)
        assert (await asyncio.wait_for(demo.wait(), _STOP_SECONDS), (await errors).decode()) == (0, "")
    finally:
        left_behind = _kill_group(demo.pid)
        await demo.wait()
        await errors
    assert not left_behind


async def play_as(page, person_id):
    """Picks a person, or a group by its name, and gives that chat's locator."""
    chat = page.locator(f'[data-chat="{person_id}"]')
    if not await chat.is_visible():
        await page.locator(f'[data-pick="{person_id}"]').click()
    await expect(chat).to_be_visible()
    return chat


async def say(page, person_id, text):
    box = (await play_as(page, person_id)).locator(".composer textarea")
    await box.fill(text)
    async with page.expect_response(re.compile(r"/say\b")) as sent:
        await box.press("Enter")
    assert (await sent.value).ok


async def click(page, person_id, label):
    """The newest such button on a card, or the one in the open modal. Waits for it to arrive."""
    chat = await play_as(page, person_id)
    button = chat.locator(".buttons").get_by_role("button", name=label, exact=True).last
    async with page.expect_response(re.compile(r"/people/")) as sent:
        await button.click(timeout=PATIENCE_MILLISECONDS)
    assert (await sent.value).ok


async def sees(page, person_id, words):
    """Waits for a message from the bot that holds the words, and gives the locator of the newest."""
    message = (await play_as(page, person_id)).locator(".message.bot").filter(has_text=words).last
    await expect(message).to_be_visible(timeout=PATIENCE_MILLISECONDS)
    return message


async def _address(demo):
    async for line in demo.stdout:
        if found := re.search(r"http://127\.0\.0\.1:\d+", line.decode()):
            return found[0]
    return None


def _kill_group(leader):
    try:
        os.killpg(leader, signal.SIGKILL)
    except ProcessLookupError:
        return False
    return True
