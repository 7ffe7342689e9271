"""What is on people's screens is true, whole, and read by colleagues alone."""

import aiohttp

from tests.support.office import NOW
from tests.support.stories import PATIENCE, claim_awaiting, command, ref_of, until


async def readiness(stage):
    async with aiohttp.ClientSession(stage.address) as session:
        response = await session.get("/readyz")
        return response.status, await response.json()


def calls_of(platform, method):
    return [call.method for call in platform.calls].count(method)


def live(person):
    return [shown.text for shown in person.messages if shown.buttons]


async def test_messages_wait_out_error_pages_in_order_and_readyz_names_the_fix(stage, starter):
    starter.without_reports()
    await stage.start(NOW)
    mei, oliver, wecom = stage.people["mei"], stage.people["oliver"], stage.wecom
    card = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    await mei.next_message("等待")
    wecom.faults.block(403)
    await oliver.clicks(card, "Approve")
    await until(lambda: starter.payments and "wecom is down" in stage.log.read_text())
    await mei.says("帮助")
    status, report = await readiness(stage)
    assert (status, "HTTP 403" in report["wecom"], "ERRAND_WECOM__PROXY" in report["wecom"]) == (503, True, True)
    wecom.faults.clear()
    await mei.next_message("我可以办理", PATIENCE)
    assert "已付款" in mei.messages[-2].text

    # Nothing can tell whether this text arrived, and it is not given up for that.
    wecom.faults.inject("message/send", "server_error", 2)
    await mei.says("待我审批")
    await mei.next_message("没有待你处理")
    await until(lambda: stage.log.read_text().count("wecom works again") == 2)
    assert (await readiness(stage))[0] == 200


async def test_nobody_is_admitted_or_refused_while_slack_cannot_say_who_is_a_guest(stage, starter):
    starter.without_reports()
    tom, priya, slack = stage.people["tom"], stage.people["priya"], stage.slack
    priya.profile.guest = True
    await stage.start(NOW)
    slack.faults.inject("users.info", "rate_limited", 2)
    slack.faults.refuse("users.info", "missing_scope")
    for person, text in [(priya, "claim £9 for a taxi"), (tom, "claim £20 for a taxi"), (tom, "*cancel*")]:
        assert (await person.says(text)).acknowledged
    await until(lambda: calls_of(slack, "users.info") >= 4)
    assert (tom.messages, priya.messages) == ([], [])
    assert "errand slack manifest" in (await readiness(stage))[1]["slack"]
    slack.faults.clear()
    await tom.next_message("Nothing was done", PATIENCE)
    await priya.next_message("I don't know this account", PATIENCE)
    assert not any(shown.is_card for shown in priya.messages)

    # A request that opens with a colleague is never quietly the sender's own.
    for number, account in enumerate(["U0OLIVER1", "U0UNKNOWN"]):
        event = {"type": "message", "channel_type": "im", "channel": tom.dm_id, "user": tom.id, "ts": f"{number}.0"}
        await slack.send_event(event | {"text": f"<@{account}> book annual leave next Monday"})
        await tom.next_message("only in your own name")


async def test_nothing_internal_is_posted_where_outsiders_read(stage, starter):
    starter.without_reports()
    tom, slack, channel = stage.people["tom"], stage.slack, stage.groups["sales_london"]
    settings = slack.channel_settings(channel.id)
    await stage.start(NOW)

    async def answered_in_private():
        await tom.mentions_bot(channel.id, "sales for last week")
        await tom.next_message(".xlsx", PATIENCE)

    settings.is_ext_shared = True
    await answered_in_private()
    settings.is_ext_shared, settings.is_pending_ext_shared = False, True
    await answered_in_private()
    await tom.mentions_bot(channel.id, "what a lovely day")
    await tom.next_message("I have not started anything")
    settings.is_pending_ext_shared = False
    slack.scopes -= {"channels:read"}
    await answered_in_private()
    assert channel.messages == []


async def test_report_reaches_a_shared_channel_only_by_its_groups_setting_and_its_owner_is_told(stage, starter):
    channel = stage.groups["sales_london"]
    stage.slack.channel_settings(channel.id).is_ext_shared = True
    await stage.start(NOW.replace(hour=0))
    await stage.stop()
    await stage.start(NOW.replace(hour=9))
    told = await until(lambda: [shown for one in stage.people.values() for shown in one.messages if shown.text])
    assert ("allow_outsiders: true" in told[0].text, channel.messages) == (True, [])
    await stage.stop()
    stage.env["ERRAND_GROUPS__SALES_LONDON__ALLOW_OUTSIDERS"] = "true"
    await command(stage, "report", "run", "daily-sales", "--send")
    await channel.next_message("Daily sales")


async def test_finished_requests_leave_no_card_that_waits_or_has_buttons(stage, starter):
    starter.without_reports()
    await stage.start(NOW)
    mei, tom, oliver, jun = (stage.people[name] for name in ("mei", "tom", "oliver", "jun"))

    async def decided_one_by_one(requester, approver, claims, status, waiting):
        cards = [await claim_awaiting(stage, requester, claim, approver) for claim in claims]
        await stage.people[requester].says(status + ref_of(cards[0]))
        await until(lambda: sum(shown.is_card for shown in stage.people[requester].messages) == 5)
        await stage.people[approver].says(waiting)
        digest = await stage.people[approver].next_card()
        await stage.people[approver].clicks(cards[0], 0)
        await until(lambda: not cards[0].buttons)
        assert digest.buttons
        await stage.people[approver].clicks(cards[1], 1)

    await decided_one_by_one("mei", "oliver", ["报销打车费86元", "报销餐费30元"], "进度 ", "waiting on me")
    await decided_one_by_one("tom", "jun", ["claim £20 for a taxi", "claim £9 for lunch"], "status ", "待我审批")
    await until(lambda: not any(map(live, (mei, tom, oliver, jun))), "every card to close")
    assert [shown.title for shown in oliver.messages] == [
        "Approved by Oliver Reed: Expense claim",
        "Rejected by Oliver Reed: Expense claim",
        "Closed: 2",
    ]
    assert [shown.title for shown in jun.messages] == ["周军已同意：费用报销", "周军已驳回：费用报销", "已结束：2 项"]
    screens = "\n".join(shown.text for shown in (*mei.messages, *tom.messages))
    assert [words for words in ("等待", "请确认", "waiting", "Please confirm") if words in screens] == []

    # WeCom drops a repeat of a text that is sent with its duplicate check.
    for _ in range(2):
        await mei.says("生成昨天的日报")
        await mei.next_message("销售日报", PATIENCE)
    assert stage.refusals == []


async def test_smart_bots_status_card_closes_at_the_first_click_that_allows_it(socket_stage, starter):
    starter.without_reports()
    await socket_stage.start(NOW)
    mei, oliver = socket_stage.people["mei"], socket_stage.people["oliver"]
    await oliver.clicks(await claim_awaiting(socket_stage, "mei", "报销打车费86元", "oliver"), "Approve")
    paid = await mei.next_message("等待")
    await mei.next_message("已付款")
    await mei.clicks(paid, "催办")
    await claim_awaiting(socket_stage, "mei", "报销餐费30元", "oliver")
    await mei.clicks(withdrawn := await mei.next_message("等待"), "撤回")
    assert (paid.title, paid.buttons) == ("费用报销：已完成", ["已结束"])
    assert ("等待" in withdrawn.text, "撤回" in withdrawn.buttons) == (False, False)
