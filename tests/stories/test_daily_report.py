import asyncio
import json
from datetime import datetime
from io import BytesIO

import pytest
from openpyxl import load_workbook

from tests.stories.conftest import staged
from tests.support.forked import errand
from tests.support.office import NOW
from tests.support.stories import PATIENCE, history, until


def at(time):
    return datetime.fromisoformat(f"{time}+08:00")


def total(starter, start, end):
    return f"{starter.sql('SELECT SUM(amount) FROM sales WHERE day >= ? AND day < ?', start, end)[0][0]:,.2f}"


async def whole_report(group):
    await group.until(lambda: len(group.messages) == 3, PATIENCE)
    chart, sheet = sorted((file for one in group.messages for file in one.files), key=lambda file: not file.is_image)
    assert chart.data.startswith(b"\x89PNG")
    assert sheet.name.endswith(".xlsx")
    return group.messages[0].text


async def start_before_nine(stage, day):
    """Once well before, so that the schedule is in force however long the second start takes."""
    await stage.start(at(f"{day}T08:00"))
    await stage.stop()
    await stage.start(at(f"{day}T08:59:58"))


async def test_report_reaches_both_platforms_at_nine_and_a_restart_does_not_repeat_it(stage, starter):
    await start_before_nine(stage, "2026-12-15")
    assert f"合计：¥{total(starter, '2026-12-14', '2026-12-15')}" in await whole_report(stage.groups["sales_shenzhen"])
    assert f"Total: CN¥{total(starter, '2026-12-14', '2026-12-15')}" in await whole_report(stage.groups["sales_london"])
    await until(lambda: starter.sql("SELECT status FROM runs", file=".errand/state.db") == [("done",)])

    await stage.kill()
    await stage.start(at("2026-12-15T09:00:30"))
    (run,) = await history(stage, "runs")
    trace = await history(stage, "trace", run["trace_id"])
    assert run["principal"] == "schedule:daily-sales"
    tasks = ["query", "query_targets", "report", "notify_sales_shenzhen", "notify_sales_london"]
    assert [(task["task_id"], task["status"]) for task in trace["tasks"]] == [(task, "done") for task in tasks]
    assert [len(group.messages) for group in stage.groups.values()] == [3, 3]
    assert stage.people["sam"].messages == stage.slack.refusals == stage.wecom.refusals == []


async def test_monday_report_missed_in_downtime_comes_late_and_covers_fridays_days_too(stage, starter):
    await stage.start(at("2026-12-10T12:00"))
    await stage.stop()
    await stage.start(at("2026-12-14T11:00"))
    text = await whole_report(stage.groups["sales_london"])
    assert total(starter, "2026-12-10", "2026-12-14") in text
    assert "late" in text.lower()
    await stage.people["sam"].next_message("did not get it for: Fri 11 Dec", PATIENCE)
    assert len(await history(stage, "runs")) == 1


async def test_one_failing_group_does_not_hold_up_the_other_and_the_owner_is_told(stage):
    stage.env["ERRAND_GROUPS__SALES_LONDON__SLACK_CHANNEL"] = stage.slack.add_channel(
        "C0CLOSED1", "closed", bot_is_member=False
    ).id
    await start_before_nine(stage, "2026-12-15")
    await whole_report(stage.groups["sales_shenzhen"])
    told = await stage.people["sam"].next_message("partly done", PATIENCE)
    assert "invite the bot" in told.text


async def test_webhook_post_whose_reply_is_lost_is_reported_as_unknown_and_not_repeated(stage):
    stage.wecom.faults.inject("webhook/send", "lost_reply")
    await start_before_nine(stage, "2026-12-15")
    await stage.people["sam"].next_message("It is not known whether “Post to sales_shenzhen” took effect", PATIENCE)
    assert "销售日报" in await whole_report(stage.groups["sales_shenzhen"])


async def test_report_is_sent_by_command(stage, starter):
    stage.log.touch()
    arguments = (
        "report",
        "run",
        "daily-sales",
        "--date",
        "2026-12-01",
        "--send",
        "-w",
        stage.root,
        "--now",
        NOW.isoformat(),
    )
    done = await asyncio.to_thread(errand, *arguments, env=stage.env)
    assert (done.returncode, done.stdout.splitlines()) == (0, ["Sent to sales_shenzhen", "Sent to sales_london"])
    for group in stage.groups.values():
        assert total(starter, "2026-12-01", "2026-12-02") in await whole_report(group)

    (issue,) = await history(stage, "report", "issues")
    starter.sql("UPDATE sales SET amount = amount + 1")
    await history(stage, "report", "reissue", issue["id"], "--reason", "VAT <!channel>")
    correction = await stage.groups["sales_london"].next_message("Correction: Daily sales")
    assert total(starter, "2026-12-01", "2026-12-02") in correction.text
    assert f"That one gave CN¥{float(issue['total']):,.2f}" in correction.text
    assert correction.mentions == []

    shown = await history(stage, "report", "show", issue["id"], "--out", stage.root / "kept")
    assert shown["replaced_by"]
    assert shown["queries"][0]["args"] == {"start": "2026-11-17", "end": "2026-12-03"}
    assert "FROM sales" in shown["queries"][0]["query"]
    rows = list(map(json.loads, starter.read("kept/query.jsonl").splitlines()))
    assert round(sum(float(row["amount"]) for row in rows if row["day"] == "2026-12-01"), 2) == float(issue["total"])
    (listed,) = [
        one
        for one in (await history(stage, "report", "list", "--now", NOW.isoformat()))["reports"]
        if one["name"] == "daily-sales"
    ]
    assert listed["next"][0] == "2026-12-16T09:00:00+08:00"
    assert [one["last"]["status"] for one in listed["destinations"]] == ["sent", "sent"]


async def test_five_thousand_exceptions_take_three_messages_and_are_all_in_the_sheet(stage, starter):
    skus = "WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n WHERE i < 5000)"
    starter.sql("DELETE FROM targets")
    starter.sql(f"INSERT INTO targets {skus} SELECT '华南仓', '货号-' || i, 99 FROM n")
    stage.log.touch()
    await history(stage, "report", "run", "daily-sales", "--send", "--now", NOW.isoformat())
    for group in stage.groups.values():
        assert "4,990" in await whole_report(group)
        book = load_workbook(BytesIO(group.messages[-1].files[0].data), read_only=True)
        assert book.worksheets[1].max_row == 5001
    assert stage.refusals == []


@pytest.mark.parametrize("sockets", [False, True])
async def test_report_asked_for_in_chat_is_answered_there_with_its_files(starter, sockets):
    async for stage in staged(starter.without_reports(), sockets=sockets):
        await stage.start(NOW)
        for who, words, days in [("mei", "生成昨天的日报", ("14", "15")), ("tom", "sales for last week", ("07", "14"))]:
            await stage.people[who].says(words)
            assert total(starter, *(f"2026-12-{day}" for day in days)) in await whole_report(stage.people[who])
        assert stage.refusals == []


async def test_why_under_a_groups_report_answers_each_reader_in_private(socket_stage, starter):
    stage, chat = socket_stage, socket_stage.wecom.bot.add_group("sales-chat", "Sales")
    starter.edit("reports/daily-sales.yaml", "readers: everyone", "readers: [mei, oliver]")
    del stage.env["ERRAND_GROUPS__SALES_SHENZHEN__WECOM_WEBHOOK"]
    stage.env["ERRAND_GROUPS__SALES_SHENZHEN__WECOM_CHAT"] = chat.id
    mei, oliver, tom = (stage.people[name] for name in ("mei", "oliver", "tom"))
    chat.has_written = mei.has_written = stage.wecom.bot.allows_group_push = True
    await start_before_nine(stage, "2026-12-15")
    in_slack, in_wecom = await stage.groups["sales_london"].next_card(PATIENCE), await chat.next_card(PATIENCE)
    assert (in_slack.buttons, in_wecom.buttons) == (["Why?"], ["为什么？"])
    assert [bool(one.files) for one in chat.messages] == [False, True, True, False]

    await tom.clicks(in_slack, 0)
    await tom.next_message("You may not see this report", PATIENCE)
    await oliver.clicks(in_slack, 0)
    await oliver.next_message("14 Dec", PATIENCE)
    await oliver.says(f"Why? {in_slack.find_button(0).definition['value'][-6:]}")
    await oliver.next_message("14 Dec", PATIENCE)
    clicking = asyncio.create_task(mei.clicks(in_wecom, 0))
    await mei.next_message("12月14日", PATIENCE)
    clicking.cancel()
    assert (in_slack.buttons, in_wecom.buttons, stage.refusals) == (["Why?"], ["为什么？"], [])
