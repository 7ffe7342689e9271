import asyncio
import io
import shutil

from tests.support.office import NOW
from tests.support.stories import claim_awaiting, history, until


async def test_claim_from_wecom_approved_in_slack_after_a_restart_is_paid_once(stage, starter, database_url):
    stage.env["ERRAND_DATABASE_URL"] = database_url
    mei, oliver, tom = (stage.people[name] for name in ("mei", "oliver", "tom"))
    await stage.start(NOW)
    await mei.says("报销打车费86元")
    confirmation = await mei.next_card()
    assert confirmation.fields == [("金额", "¥86.00"), ("类别", "打车"), ("日期", "2026年12月15日 周二")]
    await mei.clicks(confirmation, "确认")
    card = await oliver.next_card()
    assert card.fields == [
        ("From", "林梅, Company/Sales"),
        ("Amount", "CN¥86.00"),
        ("Category", "Taxi"),
        ("Date", "Tue 15 Dec 2026"),
    ]
    assert card.buttons[:5] == ["Approve", "Reject", "Reject, and say why…", "Send back…", "Transfer…"]
    assert "Add a signer…" in card.buttons

    await stage.kill()
    await stage.start(NOW)
    await tom.clicks(card, "Approve")
    await tom.next_message("not yours to decide")
    assert (starter.payments, len(card.buttons)) == ([], 8)
    await asyncio.gather(oliver.clicks(card, "Approve", stale=True), oliver.clicks(card, "Approve", stale=True))

    assert "已完成" in (await mei.next_message("¥86.00 已付款")).text
    await oliver.next_message("already closed")
    assert "Approved by Oliver Reed" in card.text
    assert card.buttons == confirmation.buttons == []
    assert starter.payments == [("mei", 86, "CNY")]
    assert stage.refusals == []

    (run,) = await history(stage, "runs")
    assert (run["workflow"], run["principal"], run["status"]) == ("expense", "person:mei", "done")
    trace = await history(stage, "trace", run["id"][:6])
    decisions = [(one["kind"], one["operator"]) for one in trace["events"] if one["operator"] != "errand"]
    assert decisions == [("requested", "person:mei"), ("confirm", "person:mei"), ("approve", "person:oliver")]
    assert {one["status"] for one in trace["deliveries"]} == {"sent", "unneeded"}
    assert await stage.stop() == 0


async def test_claim_from_slack_is_approved_in_wecom_and_every_copy_of_a_card_shows_its_outcome(stage, starter):
    tom, jun, wei, priya = (stage.people[name] for name in ("tom", "jun", "wei", "priya"))
    await stage.start(NOW)
    card = await claim_awaiting(stage, "tom", "I need £600 back for a hotel", "jun")
    assert card.buttons[:5] == ["同意", "驳回", "驳回并说明…", "退回修改…", "转交…"]
    await stage.people["mei"].clicks(card, "同意")
    await stage.people["mei"].next_message("不由你决定")
    await jun.clicks(card, "同意")
    in_wecom, in_slack = await wei.next_card(), await priya.next_card()
    assert ("Approved by", "周军") in in_slack.fields
    await priya.clicks(in_slack, "Approve")

    await tom.next_message("£600.00 has been paid")
    await until(lambda: not (card.buttons or in_wecom.buttons or in_slack.buttons))
    assert "周军已同意" in card.text
    assert "Priya Nair已同意" in in_wecom.text
    assert starter.payments == [("tom", 600, "GBP")]
    assert stage.slack.refusals == stage.wecom.refusals == []


async def test_waiting_claim_keeps_its_plan_and_tools_when_the_workspace_is_emptied(stage, starter):
    await stage.start(NOW)
    card = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    await stage.kill()
    for folder in ("workflows", "rules", "tools", "reports", "questions", "phrases"):
        shutil.rmtree(starter.root / folder)
    await stage.start(NOW)
    await stage.people["oliver"].clicks(card, "Approve")
    await stage.people["mei"].next_message("已付款")
    assert starter.payments == [("mei", 86, "CNY")]


async def test_approval_that_ran_out_while_the_server_was_down_expires(stage, starter):
    starter.without_reports()
    await stage.start(NOW)
    card = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    await stage.kill()
    await stage.start(NOW.replace(year=2027, month=2))
    await stage.people["mei"].next_message("已过期")
    await stage.people["oliver"].clicks(card, "Approve", stale=True)
    await stage.people["oliver"].next_message("already closed: Expired")
    assert starter.payments == []


async def test_leaver_cannot_use_the_card_that_they_were_sent(stage, starter):
    await stage.start(NOW)
    card = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    await stage.kill()
    starter.edit(
        "people.csv", "oliver,Oliver Reed,oliver@example.com,london,en,grace,,,U0OLIVER1,Company/Sales,yes,\n", ""
    )
    starter.edit("people.csv", "zh,oliver", "zh,grace")
    await stage.start(NOW)
    await stage.people["oliver"].clicks(card, "Approve")
    await stage.people["oliver"].next_message("I don't know this account")
    assert starter.payments == []


async def test_card_that_cannot_be_delivered_goes_to_an_operator_who_cannot_approve_it(stage, starter):
    starter.edit("people.csv", "U0OLIVER1", "U0WRONG01")
    await stage.start(NOW)
    escalation = await claim_awaiting(stage, "mei", "报销打车费86元", "sam")
    assert "The card for Oliver Reed could not be delivered" in escalation.text
    assert escalation.buttons == ["Reassign…", "Stop the request"]
    await stage.people["mei"].next_message("暂时受阻")

    await stage.kill()
    starter.edit("people.csv", "U0WRONG01", "U0OLIVER1")
    await stage.start(NOW)
    await stage.people["sam"].clicks(escalation, "Reassign…")
    await stage.people["sam"].submits(await stage.people["sam"].next_modal(), "Oliver Reed")
    card = await stage.people["oliver"].next_card()
    assert starter.payments == []
    await stage.people["oliver"].clicks(card, "Approve")
    await stage.people["mei"].next_message("已付款")


async def test_what_people_wrote_is_in_no_file_log_or_table(stage, starter, database_url, request):
    stage.env["ERRAND_DATABASE_URL"] = database_url
    await stage.start(NOW)
    await claim_awaiting(stage, "tom", "Please reimburse my taxi, £1234.56, to ZEBRACROSSING", "jun")
    await stage.kill()
    stored = io.BytesIO()
    for path in (starter.root / ".errand").glob("*.*"):
        stored.write(path.read_bytes())
    if database_url.startswith("postgresql"):
        stored.write(request.getfixturevalue("postgres").dump(database_url).encode())
    assert b"person:tom" in stored.getvalue()
    secrets = [stage.env["ERRAND_SLACK__BOT_TOKEN"], stage.env["ERRAND_WECOM__SECRET"]]
    for words in ["ZEBRACROSSING", "1234.56", "1,234.56", "Tom Price", *secrets]:
        assert words.encode() not in stored.getvalue()
        assert words.encode().hex().encode() not in stored.getvalue()


async def test_directory_is_read_again_at_the_click(stage, starter):
    await stage.start(NOW)
    of_the_leaver = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    of_the_old_manager = await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun")
    await stage.kill()
    starter.edit("people.csv", "feishu\n", "feishu,status\n")
    starter.edit("people.csv", "ou_demo_mei\n", "ou_demo_mei,left\n")
    starter.edit("people.csv", "en,jun", "en,grace")
    await stage.start(NOW)
    await stage.people["oliver"].clicks(of_the_leaver, "Approve")
    await stage.people["jun"].clicks(of_the_old_manager, "同意")
    await stage.people["grace"].next_card()
    await until(lambda: "the requester has left" in of_the_leaver.text and "审批人已变更" in of_the_old_manager.text)
    assert starter.payments == []
