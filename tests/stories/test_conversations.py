import asyncio
import re

from tests.support.office import NOW
from tests.support.stories import claim_awaiting, history, until

PDF = b"%PDF-1.7 a receipt"


async def test_answers_are_typed_in_modals(stage, starter):
    sam, grace = stage.people["sam"], stage.people["grace"]
    await stage.start(NOW)
    await sam.says("Please reimburse my taxi")
    question = await sam.next_card()
    await sam.clicks(question, "Type an answer…")
    await sam.submits(await sam.next_modal(), "£18")
    await sam.clicks(await sam.next_card(), "Confirm")
    card = await grace.next_card()
    assert (question.buttons, dict(card.fields)["Amount"]) == ([], "£18.00 (≈ CN¥165.60)")

    await sam.clicks(card, "Reject, and say why…")
    await sam.submits(await sam.next_modal(), "mine")
    await sam.next_message("your own request")
    await grace.clicks(card, "Reject, and say why…")
    await grace.submits(await grace.next_modal(), "No receipt <!channel>")
    assert (await sam.next_message("Reason: No receipt <!channel>")).mentions == []
    assert starter.payments == stage.slack.refusals == []


async def test_home_shows_what_waits_on_me_and_my_requests_and_decides(stage, starter):
    oliver = stage.people["oliver"]
    await stage.start(NOW)
    card = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    await claim_awaiting(stage, "oliver", "Reimburse my taxi, £18", "grace")
    await oliver.opens_home()
    await stage.people["tom"].opens_home()
    home = await until(lambda: oliver.home)
    assert re.search(r"CN¥86\.00.*My requests.*waiting for Grace Hall.*£18\.00", home.text, re.DOTALL)
    assert "86" not in (await until(lambda: stage.people["tom"].home)).text

    await oliver.clicks(home, "Approve")
    await until(lambda: not home.buttons and not card.buttons)
    assert (starter.payments, stage.slack.refusals) == ([("mei", 86, "CNY")], [])


async def test_status_is_one_living_message_in_slack_and_one_for_each_wait_in_wecom(stage):
    tom, mei, priya = (stage.people[name] for name in ("tom", "mei", "priya"))
    await stage.start(NOW)
    card = await claim_awaiting(stage, "tom", "I need £600 back for a hotel", "jun")
    status = await tom.next_message("waiting for 周军")
    await stage.people["jun"].clicks(card, "同意")
    await tom.until(lambda: "waiting for Priya Nair or 张伟" in status.text)
    assert "✓ Manager's approval (周军)\n▶ Finance's approval\n○ Payment" in status.text
    await priya.clicks(await priya.next_card(), "Approve")
    await tom.next_message("has been paid")
    assert ("✓ Payment" in status.text, len(tom.messages)) == (True, 3)

    await stage.people["oliver"].clicks(await claim_awaiting(stage, "mei", "报销住宿费6000元", "oliver"), "Approve")
    await priya.clicks(await priya.next_card(), "Approve")
    await mei.next_message("已付款")
    assert [(shown.title, shown.notes[-1], shown.buttons) for shown in mei.messages[1:-1]] == [
        ("费用报销", "最新进度见下方", []),
        ("费用报销：已完成", "已结束", []),
    ]


async def test_files_cross_platforms_whether_sent_with_or_after_their_message(stage):
    tom, jun, mei, oliver = (stage.people[name] for name in ("tom", "jun", "mei", "oliver"))
    await stage.start(NOW)
    await tom.says("Reimburse my taxi, £18", files=[("收据.pdf", PDF), ("收据.pdf", PDF * 2)])
    await tom.clicks(await tom.next_card(), "Confirm")
    assert ("附件", "收据.pdf、收据-2.pdf") in (await jun.next_card()).fields
    assert [(file.name, file.data) for shown in jun.messages for file in shown.files] == [
        ("收据.pdf", PDF),
        ("收据-2.pdf", PDF * 2),
    ]

    await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    stage.wecom.expire_tokens()
    await mei.sends_file("发票.pdf", PDF * 3)
    await mei.next_message("是补充给单号")
    await mei.says("添加")
    await mei.next_message("已添加附件：发票.pdf")
    await oliver.next_message("林梅 has added to this request")
    await until(lambda: [file.data for shown in oliver.messages for file in shown.files] == [PDF * 3])

    stage.slack.break_downloads()
    await tom.says("", files=[("orders.csv", b"a,b")])
    await tom.next_message("I could not download “orders.csv”")


async def test_mention_is_answered_in_its_thread_and_only_a_public_workflow_shows_its_result_there(stage, starter):
    tasks = "tasks: {look: {tool: sales_targets}}\ndone: '{{ tasks.look | length }} targets'"
    starter.write(
        "workflows/targets.yaml",
        f"name: targets\ntitle: Targets\npublic: true\nscopes: sales.read\n"
        f"examples: [show the targets, list sales targets, 销售目标]\n{tasks}",
    )
    tom, channel = stage.people["tom"], stage.groups["sales_london"]
    await stage.start(NOW)
    for text, answer in (
        ("Reimburse my taxi, £18", "in private"),
        ("show the targets", "20 targets"),
        ("hi", "I can do"),
    ):
        mention = await tom.mentions_bot(channel.id, text, also_as_message=True)
        assert (await channel.next_message(answer)).thread_ts == mention.payload["event"]["ts"]
    assert ("Amount", "£18.00") in (await tom.next_card()).fields
    assert not any("£18.00" in shown.text for shown in channel.messages)


async def test_card_that_a_platform_refuses_goes_as_text_and_is_answered_by_typing(stage, starter, monkeypatch):
    monkeypatch.setattr("adapters.slack.emulator.blocks.MAX_BLOCKS_CHARACTERS", 10)
    oliver, mei = stage.people["oliver"], stage.people["mei"]
    await stage.start(NOW)
    await mei.says("报销打车费86元")
    await mei.clicks(await mei.next_card(), "确认")
    text = await oliver.next_message("Amount: CN¥86.00")
    approve = re.search(r"Reply with “(Approve \w+)”", text.text)[1]
    await stage.people["tom"].says(approve)
    await stage.people["tom"].next_message("None of your cards has the code")
    assert starter.payments == text.buttons == []
    await oliver.says(approve.upper())
    await oliver.next_message("Approved by Oliver Reed")
    await mei.next_message("已付款")


async def test_slow_handling_is_acknowledged_at_once_and_holds_up_nobody_else(stage, starter, backend):
    release = asyncio.Event()

    async def slow():
        await release.wait()
        return {"on_hold": False}

    starter.http_tool("payee_status", f"{backend.url}/payee", timeout="60s")
    backend.script("/payee", slow)
    mei, stage.slack.slow_seconds = stage.people["mei"], 60
    await stage.start(NOW)
    stage.slack.faults.inject("chat.postMessage", "slow")
    await stage.people["tom"].says("hello")
    await until(lambda: stage.slack.faults.fired)
    await mei.says("报销打车费86元")
    click = await mei.clicks(await mei.next_card(), "确认")
    await until(lambda: backend.received)
    assert (click.acknowledged, click.attempts) == (True, 1)
    release.set()
    await stage.people["oliver"].next_card()


async def test_guest_in_the_directory_is_refused_and_a_flood_is_told_so_once(stage, starter):
    stage.env["ERRAND_MESSAGES_PER_MINUTE"] = "3"
    stage.people["tom"].profile.guest, mei = True, stage.people["mei"]
    await stage.start(NOW)
    await stage.people["tom"].says("Reimburse my taxi, £18")
    await stage.people["sam"].next_message("U0TOM0001: it is in people.csv, but is a guest")
    repeated = [await mei.says("你好") for _ in range(6)][-1]
    await repeated.redeliver()
    await stage.wecom.send_event({"MsgType": "event", "Event": "enter_agent"})
    await stage.wecom.send_event({"MsgType": "text"}, signed=False)
    await mei.next_message("超过了 3 条")
    # Callbacks are logged in batches, and the one with the wrong signature came last.
    logged = "SELECT 1 FROM callbacks WHERE outcome = 'wrong_signature'"
    await until(lambda: starter.sql(logged, file=".errand/state.db") and len(mei.messages) >= 4)
    assert sorted(callback["outcome"] for callback in await history(stage, "callbacks")) == [
        "ignored",
        "not_a_member",
        "repeat",
        *["small_talk"] * 3,
        *["too_many"] * 3,
        "wrong_signature",
    ]
    assert len(mei.messages) == 4
    assert await history(stage, "runs") == []


async def test_no_card_goes_to_a_guest_and_a_file_that_fails_is_reported(stage):
    stage.people["oliver"].profile.guest = True
    stage.slack.scopes.remove("files:write")
    await stage.start(NOW)
    assert "could not be delivered" in (await claim_awaiting(stage, "mei", "报销打车费86元", "sam")).text
    assert stage.people["oliver"].messages == []
    await stage.people["hua"].sends_file("发票.pdf", PDF)
    await claim_awaiting(stage, "hua", "报销打车费86元", "grace")
    await stage.people["grace"].next_message("“发票.pdf” may not have reached Grace Hall")
    await stage.people["hua"].next_message("可能没有送达")
