import asyncio

import aiohttp
import pytest

from tests.support.office import NOW
from tests.support.stories import claim_awaiting, history, until

PNG = b"\x89PNG\r\n\x1a\n" + b"ZEBRACROSSING" * 20


async def test_claim_story_passes_with_no_inbound_port(socket_stage, starter):
    stage = socket_stage
    stage.env["ERRAND_HTTP__ENABLED"] = "false"
    mei, oliver, tom, jun = (stage.people[name] for name in ("mei", "oliver", "tom", "jun"))
    await stage.start(NOW)
    assert stage.address == ""
    await mei.sends_image(PNG)
    await mei.next_message("文件已收到")
    await mei.speaks("报销打车费八十六块")
    confirmation = await mei.next_card()
    assert ("附件", "image.png") in confirmation.fields
    assert (await mei.clicks(confirmation, "确认")).acknowledged
    card = await oliver.next_card()
    await until(lambda: [file.data for shown in oliver.messages for file in shown.files] == [PNG])
    await mei.next_message("等待 Oliver Reed")

    await stage.kill()
    assert not any(
        b"ZEBRACROSSING" in path.read_bytes() for path in (starter.root / ".errand").rglob("*") if path.is_file()
    )
    await stage.start(NOW)
    await tom.clicks(card, "Approve")
    await tom.next_message("not yours to decide")
    await asyncio.gather(oliver.clicks(card, "Approve", stale=True), oliver.clicks(card, "Approve", stale=True))
    await mei.next_message("已付款")
    await until(lambda: "Approved by Oliver Reed" in card.text and not card.buttons)

    await jun.says("你好")
    card = await claim_awaiting(stage, "tom", "I need £42.50 back for a client lunch", "jun")
    assert (await jun.clicks(card, "同意")).acknowledged
    assert card.buttons == ["周军已同意"]
    assert (await jun.clicks(card, "驳回", stale=True)).acknowledged
    await jun.next_message("已处理")
    await tom.next_message("has been paid")
    assert starter.payments == [("mei", 86, "CNY"), ("tom", 42.5, "GBP")]
    assert stage.refusals == []
    assert await stage.stop() == 0


@pytest.mark.parametrize("lost_attempts", [0, 1])
async def test_card_for_someone_who_never_wrote_to_the_bot_waits_across_a_restart(socket_stage, lost_attempts):
    stage = socket_stage
    tom, jun = stage.people["tom"], stage.people["jun"]
    await stage.start(NOW)
    stage.wecom.faults.inject("aibot_send_msg", "dropped", lost_attempts)
    await tom.says("I need £42.50 back for a client lunch")
    await tom.clicks(await tom.next_card(), "Confirm")
    for told in (tom, stage.people["sam"]):
        await told.next_message("The card for 周军 cannot be sent until they have written to me")
    trace = await history(stage, "trace", (await history(stage, "runs"))[0]["id"])
    assert [one["status"] for one in trace["deliveries"] if one["to"] == "person:jun"] == ["waiting"]

    await stage.kill()
    await stage.start(NOW)
    await jun.says("你好")
    await jun.clicks(await jun.next_card(), "同意")
    await tom.next_message("has been paid")
    assert jun.messages[0].is_card


async def test_card_that_closed_before_first_contact_is_never_sent(socket_stage):
    stage = socket_stage
    await stage.start(NOW)
    await stage.people["grace"].says("", files=[("receipt.png", PNG)])
    await stage.people["priya"].clicks(await claim_awaiting(stage, "grace", "Reimburse my taxi, £18", "priya"), 0)
    await stage.people["grace"].next_message("has been paid")
    await stage.people["wei"].says("你好")
    await stage.people["wei"].next_message("你好")
    assert len(stage.people["wei"].messages) == 1


async def test_group_mention_is_answered_there_and_continues_in_private(socket_stage):
    stage = socket_stage
    group, mei = stage.wecom.bot.add_group("wrTeam", "team"), stage.people["mei"]
    await stage.start(NOW)
    await mei.mentions_bot("wrTeam", "报销打车费86元", before="@周军")
    assert "86" not in (await group.next_message("私聊")).text
    await mei.says("在吗")
    assert ("金额", "¥86.00") in (await mei.next_card()).fields


async def test_with_the_app_beside_the_bot_encrypted_ids_are_converted_and_the_app_writes_first(socket_stage, starter):
    stage = socket_stage
    stage.env |= stage.wecom.env
    stage.wecom.bot.encrypts_userids = True
    starter.edit("people.csv", "zh,oliver", "zh,jun")
    mei, jun_in_the_app = stage.people["mei"], stage.wecom.user("demo-jun")
    await stage.start(NOW)
    stage.wecom.faults.inject("batch/openuserid_to_userid", "busy")
    await mei.says("报销打车费86元")
    await mei.clicks(await mei.next_card(), "确认")
    card = await jun_in_the_app.next_card()
    await mei.next_message("等待 周军")

    await stage.wecom.bot.take_over()
    await jun_in_the_app.clicks(card, "同意")
    await stage.wecom.user("demo-mei").next_message("已付款")
    async with aiohttp.ClientSession(stage.address) as session:
        response = await session.get("/readyz")
        ready = await response.json()
    assert (response.status, "another program" in ready.pop("wecom_bot")) == (503, True)
    assert ready == dict.fromkeys(["database", "wecom", "slack", "slack_socket"], "ok")


async def test_encrypted_id_that_cannot_be_converted_is_refused_and_shown(socket_stage):
    stage = socket_stage
    stage.wecom.bot.encrypts_userids, mei = True, stage.people["mei"]
    await stage.start(NOW)
    for _ in range(2):
        await mei.says("报销打车费86元")
        assert "Sam Cole" in (await mei.next_message(mei.profile.open_userid)).text
    await stage.people["sam"].next_message(mei.profile.open_userid)
    assert [mei.profile.open_userid in shown.text for shown in stage.people["sam"].messages] == [True]
    assert [(one["sender"], one["outcome"]) for one in await history(stage, "callbacks")] == [
        (mei.profile.open_userid, "stranger")
    ] * 2


async def test_long_card_still_comes_when_the_text_before_it_is_in_doubt(socket_stage, starter):
    stage, jun = socket_stage, socket_stage.people["jun"]
    starter.edit("workflows/expense.yaml", "所有报销都需要主管审批。", "很长的说明" * 40)
    await stage.start(NOW)
    await jun.says("你好")
    await jun.next_message()
    stage.wecom.faults.inject("aibot_send_msg", "dropped")
    card = await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun")
    assert ["£18.00" in shown.text for shown in jun.messages] == [False, True, False]
    assert card.buttons[:2] == ["同意", "驳回"]


async def test_message_held_during_an_outage_is_sent_after_a_restart(socket_stage, starter):
    stage = socket_stage
    await stage.start(NOW)
    card = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    await stage.people["mei"].next_message("等待")
    await stage.wecom.bot.take_over()
    await stage.people["oliver"].clicks(card, "Approve")
    held = "SELECT 1 FROM deliveries WHERE status = 'pending' AND channel = 'wecom_bot'"
    await until(lambda: starter.sql(held, file=".errand/state.db"))
    await stage.kill()
    await stage.start(NOW)
    await stage.people["mei"].next_message("已付款")


async def test_waiting_card_goes_out_once_the_app_is_added(socket_stage):
    stage, tom = socket_stage, socket_stage.people["tom"]
    await stage.start(NOW)
    await tom.says("Reimburse my taxi, £18")
    await tom.clicks(await tom.next_card(), "Confirm")
    await tom.next_message("cannot be sent until")
    await stage.stop()
    stage.env |= stage.wecom.env
    await stage.start(NOW)
    await stage.wecom.user("demo-jun").next_card()
