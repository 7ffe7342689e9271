"""Slack's markup is read as its author meant it."""

from engine.contracts.card import Action, Card
from engine.contracts.delivery import Message

MEANT = {
    "Book leave ~Monday~ Tuesday next week": "Book leave Tuesday next week",
    "claim ~£200~ *£20* for a _taxi_": "claim £20 for a taxi",
    "报销 ~860元~ 86元，~餐费~，打车": "报销 86元， ，打车",
    "*~£5 a day~* *_£35_*": "£35",
    "*cancel*": "cancel",
    "**claim** ~~£5~~ £6": "claim £6",
    "`status`": "status",
    "&gt; claim £20": "claim £20",
    "```a ~b~ *c*```": "a ~b~ *c*",
    "3*50 and 2*30": "3*50 and 2*30",
    "3 * 50 * 2": "3 * 50 * 2",
    "请假3~5号和8~9号": "请假3~5号和8~9号",
    "周一~周三，下周一~周二": "周一~周三，下周一~周二",
    "~£20 or ~£25": "~£20 or ~£25",
    "access to sales_by_day and __main__": "access to sales_by_day and __main__",
    "<@U0OLIVER1> is off tomorrow": "@Oliver Reed is off tomorrow",
    "<@BOT>: <@U0TOM0001|tom> is off": "@Tom Price is off",
    "claim £20 <@BOT> for a taxi": "claim £20 for a taxi",
    "<@U0UNKNOWN> is off, <!here> in <#C1|sales>": "@U0UNKNOWN is off, @here in #sales",
    "see <https://x.test/~a~/_b_?c=1&amp;d=2|the *quote*>": "see the *quote* (https://x.test/~a~/_b_?c=1&d=2)",
    "ask <mailto:a@x.test|Ann> ~<https://x.test|here>~": "ask Ann (a@x.test)",
}


async def heard(line, **message):
    event = {"type": "message", "channel_type": "im", "channel": "D1", "user": "U1", "ts": "1.0"}
    await line.stage.slack.send_event(event | message)
    return await line.inbox.next()


async def test_marks_mentions_and_links_are_read_as_meant_and_sums_and_ranges_are_left_alone(line_to):
    line = await line_to("slack")
    bot = line.stage.slack.bot_user_id
    assert {text: (await heard(line, text=text.replace("BOT", bot))).text for text in MEANT} == MEANT


async def test_rich_text_says_what_is_struck_out_where_the_marks_alone_would_not(line_to):
    line = await line_to("slack")
    elements = [
        {"type": "user", "user_id": line.stage.slack.bot_user_id},
        {"type": "text", "text": " 请假"},
        {"type": "text", "text": "周一", "style": {"strike": True}},
        {"type": "text", "text": "周二~周三", "style": {"bold": True}},
        {"type": "user", "user_id": "U0TOM0001"},
        {"type": "text", "text": " "},
        {"type": "link", "url": "https://x.test/a", "text": "note"},
    ]
    blocks = [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}]
    request = await heard(line, text="请假~周一~*周二~周三*", blocks=blocks)
    assert request.text == "请假 周二~周三@Tom Price note (https://x.test/a)"


async def test_forwarded_message_is_read_or_said_to_be_unread(line_to):
    line, attachments = await line_to("slack"), [{"is_share": True, "text": "claim *£20*"}]
    requests = [await heard(line, text=text, attachments=attachments) for text in ("", "claim £5")]
    assert [(one.text, one.has_unread_quote) for one in requests] == [("claim £20", False), ("claim £5", True)]


async def test_nothing_above_a_button_is_folded_away(line_to):
    line, lines = await line_to("slack"), [f"line {number}" for number in range(9)]
    card = Card(id="c", kind="approval", actions=[Action(id="approve", label="Yes")])
    receipt = await line.send(Message(body="\n".join(lines), notes=[*lines, "⚠ A duplicate"], card=card))
    await line.channel.update(line.outbound(Message(notes=lines, card=card)), receipt, None)
    assert line.stage.slack.warnings == []
