"""Whole requests on Feishu, through a real server."""

import json
from datetime import datetime, timedelta

import pytest

from tests.stories.conftest import staged
from tests.stories.test_daily_report import start_before_nine, whole_report
from tests.support.office import NOW
from tests.support.postgres import free_port
from tests.support.signing_in import Browser
from tests.support.stories import PATIENCE, click_until_taken, command, confirmation_for, until

SETTLED = "SELECT 1 FROM deliveries WHERE status IN ('pending', 'sending')"


@pytest.fixture
async def stage(starter):
    async for opened in staged(starter, feishu=True):
        yield opened


async def settled(starter):
    await until(lambda: not starter.sql(SETTLED, file=".errand/state.db"), "every delivery")


async def test_claim_made_in_feishu_is_approved_in_slack_and_wecom_and_paid_once_across_a_kill(stage, starter):
    starter.without_reports()
    mei, oliver, wei = stage.on_feishu["mei"], stage.people["oliver"], stage.people["wei"]
    await stage.start(NOW)
    await mei.says("报销住宿费6200元")
    await mei.clicks(confirmation := await confirmation_for(mei), 0)
    await click_until_taken(oliver, await oliver.next_card(PATIENCE))
    await click_until_taken(wei, card := await wei.next_card(PATIENCE))
    await stage.kill()
    await stage.start(NOW + timedelta(minutes=5))
    await click_until_taken(wei, card)
    await mei.next_message("已付款", PATIENCE)
    assert "已确认" in json.dumps(json.loads((await mei.clicks(confirmation, 0, stale=True)).body), ensure_ascii=False)
    await mei.until(lambda: not any(shown.buttons for shown in mei.messages), PATIENCE)
    await settled(starter)
    assert [payment[:2] for payment in starter.payments] == [("mei", 6200)]
    assert (sum("已付款" in shown.text for shown in mei.messages), stage.people["mei"].messages) == (1, [])
    assert stage.refusals == stage.feishu.warnings == []


async def test_purchase_is_corrected_on_its_card_and_rejected_with_a_reason(stage, starter):
    starter.without_reports().edit("people.csv", "shenzhen,zh,oliver,", "shenzhen,zh,jun,")
    starter.edit("people.csv", "demo-jun,", ",")
    mei, jun = stage.on_feishu["mei"], stage.on_feishu["jun"]
    await stage.start(NOW)
    await mei.says("采购20台显示器，单价1200元，成本中心CC200")
    await mei.sends_file("报价.pdf", b"%PDF-1.7 a quote")
    while "报价.pdf" not in (card := await confirmation_for(mei)).text:
        pass
    as_sent = card.text
    await mei.clicks(card, "修改")
    await mei.clicks(card, "返回")
    assert card.text == as_sent

    await mei.clicks(card, "修改")
    await mei.clicks(card, "添加一行", values={"1. 数量": "10"})
    cables = {"2. 物品": '线缆 <at user_id="all">', "2. 数量": "0", "2. 单价": "45"}
    await mei.clicks(card, "提交", values=cables)
    assert ("⚠" in card.text, mei.controls(card)["1. 数量"]["default_value"]) == (True, "10")
    await mei.clicks(card, "提交", values={"2. 数量": "4"})
    corrected = await confirmation_for(mei)
    assert all(words in corrected.text for words in ("12,180", "报价.pdf", cables["2. 物品"]))
    await mei.until(lambda: not card.buttons, PATIENCE)
    await mei.clicks(corrected, 0)

    approval = await jun.next_card(PATIENCE)
    await jun.clicks(approval, "驳回并说明…")
    assert "12,180" in approval.text
    await jun.clicks(approval, 0, values=dict.fromkeys(jun.controls(approval), "预算不足"))
    await mei.next_message("预算不足", PATIENCE)
    await jun.until(lambda: not approval.buttons, PATIENCE)
    await mei.says("修改申请")
    await mei.next_message("没有进行中的申请", PATIENCE)
    assert stage.refusals == stage.feishu.warnings == mei.toasts == corrected.mentions == []


async def test_late_message_is_read_as_of_then_and_an_old_card_is_issued_again(stage, starter):
    starter.without_reports().edit("people.csv", "shenzhen,zh,oliver,", "shenzhen,zh,jun,")
    starter.edit("people.csv", "demo-jun,", ",")
    mei, jun, after_midnight = stage.on_feishu["mei"], stage.on_feishu["jun"], "2027-01-13T02:00+08:00"
    await stage.start(began := datetime.fromisoformat(after_midnight))
    await mei.says("报销昨天的打车费86元", seconds_ago=6 * 3600)
    assert "1月11日" in (await confirmation_for(mei)).text
    await mei.says("日期改成前天", seconds_ago=5 * 3600)
    card = await confirmation_for(mei)
    assert "1月10日" in card.text
    await mei.says("确认", seconds_ago=3600)
    await mei.next_message("没有改动任何内容", PATIENCE)
    assert (card.buttons[0], jun.messages) == ("确认", [])

    for overtaken in ("改成120元", "算了", "撤回我的报销"):
        await mei.says(overtaken, seconds_ago=7 * 3600)
    await mei.until(lambda: sum("没有改动任何内容" in shown.text for shown in mei.messages) == 4, PATIENCE)
    assert ("¥86.00" in card.text, card.buttons[0]) == (True, "确认")

    await mei.clicks(card, "修改")
    day = next(label for label, control in mei.controls(card).items() if control["tag"] == "date_picker")
    await mei.clicks(card, "提交", values={day: "2027-01-08"})
    await mei.clicks(await confirmation_for(mei), 0)
    old = await jun.next_card(PATIENCE)
    assert "1月8日" in old.text
    await settled(starter)
    await stage.stop()

    stage.feishu.clock.advance(13.5 * 86_400)
    await stage.start(began + timedelta(days=13.5))
    await jun.until(lambda: not old.buttons, PATIENCE)
    await settled(starter)
    stage.feishu.clock.advance(5 * 86_400)
    (renewed,) = [shown for shown in jun.messages if shown.buttons and shown.title == old.title]
    team = stage.feishu.add_group("oc_team", "team")
    await jun.says("同意林梅的报销", group=team)
    await jun.next_message("确认同意", PATIENCE)
    assert (team.messages, starter.payments) == ([], [])
    await jun.clicks(renewed, 0)
    await mei.next_message("已付款", PATIENCE)
    await jun.until(lambda: not renewed.buttons, PATIENCE)
    assert len(starter.payments) == 1


async def test_card_whose_closing_failed_is_not_issued_again(stage, starter):
    starter.without_reports().edit("people.csv", "shenzhen,zh,oliver,,demo-mei,", "shenzhen,zh,jun,,,")
    starter.edit("people.csv", "demo-jun,", ",")
    mei, jun = stage.on_feishu["mei"], stage.on_feishu["jun"]
    await stage.start(NOW)
    await mei.says("报销住宿费6200元")
    await mei.clicks(await confirmation_for(mei), 0)
    card = await jun.next_card(PATIENCE)
    status = await mei.next_card(PATIENCE)
    stage.feishu.faults.refuse("patch", 230022)
    await jun.clicks(card, 0)
    await stage.people["wei"].next_card(PATIENCE)
    await settled(starter)
    await stage.stop()
    stage.feishu.faults.clear()
    await stage.start(NOW + timedelta(days=13.5))
    await mei.until(lambda: not status.buttons, PATIENCE)
    await settled(starter)
    assert [shown for shown in jun.messages if shown.buttons] == [card]


async def test_report_the_doctor_a_sync_and_signing_in(starter):
    starter.edit("errand.yaml", "  sales_shenzhen:\n", "  sales_shenzhen:\n    feishu_chat: oc_sales\n")
    async for stage in staged(starter, feishu=True, sockets=True):
        address, feishu = f"http://127.0.0.1:{(port := free_port())}", stage.feishu
        stage.env |= {"ERRAND_FEISHU__SIGN_IN": "true", "ERRAND_HTTP__PORT": str(port), "ERRAND_CONSOLE__URL": address}
        feishu.redirect_uris = [f"{address}/console/sign-in/feishu/callback"]
        await start_before_nine(stage, "2026-12-15")
        assert "合计" in await whole_report(stage.groups["sales_shenzhen"])

        stranger = feishu.add_user("ou_new", "何岚", email="lan@example.com", manager="ou_demo_jun")
        stage.on_feishu["jun"].freeze()
        for visitor, status in ((stage.on_feishu["mei"], 200), (stranger, 403), (stage.on_feishu["jun"], 403)):
            feishu.signed_in = visitor
            async with Browser() as browser:
                page = await browser.click(await browser.open(f"{address}/console"), "Sign in with Feishu")
                page = await browser.click(page, "Allow") if "Allow" in page.text else page
                assert page.status == status, visitor.name

        findings = json.loads(await command(stage, "doctor", "--json"))["findings"]
        said = [(finding["subject"], finding["status"], finding["message"]) for finding in findings]
        assert {("Feishu app", "ok"), ("Feishu long connection", "ok")} <= {finding[:2] for finding in said}
        assert [message for _, _, message in said if "frozen" in message]
        stage.on_feishu["jun"].profile.is_frozen = False
        assert "何岚" in await command(stage, "people", "sync")
