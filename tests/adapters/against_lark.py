"""Feishu's official SDK against our emulator. Only `make test-lark` names this file, so only it runs it."""

import asyncio
import json
from pathlib import Path

import pytest

from adapters.emulators import FeishuEmulator, ShownFile

ROOT = Path(__file__).parents[2]
PNG = b"\x89PNG\r\n\x1a\n" + b"pixels"


@pytest.fixture(params=["http", "long connection"])
async def feishu(request):
    async with FeishuEmulator(long_connection=request.param != "http", rate_limits=False, retry_delays=[0]) as feishu:
        command = ROOT / ".lark/bin/python", "-I", ROOT / "tests/support/lark_bot.py", json.dumps(feishu.env)
        # With no environment, no proxy variable can take the SDK off loopback.
        bot = await asyncio.create_subprocess_exec(*command, env={}, stdout=asyncio.subprocess.PIPE)
        try:
            if feishu.long_connection:
                await feishu.until_connected(120)
                await feishu.drop_connections()
                await feishu.until_connected()
                feishu.frame_bytes = 200
            else:
                feishu.callback_url = (await bot.stdout.readline()).decode().strip()
                assert (await feishu.verify_url()).acknowledged
            yield feishu
        finally:
            if bot.returncode is None:
                bot.kill()
            log, _ = await bot.communicate()
            print(log.decode())


async def said(conversation):
    return json.loads((await conversation.next_message()).body)


async def test_the_official_sdk_takes_the_emulator_for_feishu(feishu):
    feishu.add_department("od-sales", "销售部")
    feishu.add_department("od-east", "华东", "od-sales")
    jun = feishu.add_user("ou_jun", "Jun", department="od-east")
    mei = feishu.add_user("ou_mei", "李梅", email="mei@example.com", manager="ou_jun", department="od-east")
    group = feishu.add_group("oc_sales", "Sales", external=True)

    assert (await mei.says("问 @Jun", group=group, mentions=[jun])).acknowledged
    assert await said(group) == {
        "text": "@_user_1 问 @_user_2",
        "mentions": {"@_user_1": feishu.bot_open_id, "@_user_2": "ou_jun"},
        "chat": ["Sales", "group", True],
    }

    await mei.says("card")
    card = await mei.next_card()
    assert (card.body, card.buttons, len(card.versions)) == ("Taxi", ["Approve", "Reject"], 2)
    await mei.clicks(card, "Approve")
    await mei.clicks(card, "Reject", values={"Why": "太贵"})
    assert [*map(json.loads, mei.toasts)] == [["ou_mei", {"do": "yes"}, None], ["ou_mei", None, {"reason": "太贵"}]]
    assert card.text == "Rejected"

    await mei.sends_image(PNG)
    assert (await mei.next_message()).files == [ShownFile("image", PNG, is_image=True)]
    await mei.sends_file("发票.pdf", b"%PDF-1.7")
    assert (await mei.next_message()).files == [ShownFile("发票.pdf", b"%PDF-1.7", is_image=False)]

    await mei.says("directory")
    assert await said(mei) == {
        "user": ["李梅", "mei@example.com", "ou_jun", False, "华东"],
        "departments": ["销售部", "华东"],
        "colleagues": ["Jun", "李梅"],
        "range": ["od-sales"],
    }
    assert feishu.refusals == []

    await mei.says("old card")
    assert await said(mei) == 230099
    failed = await mei.says("fail")
    assert (failed.status, failed.attempts) == (500, 5)
