"""What is particular to WeCom, with the traps that other bots fell into."""

import asyncio
import json
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from adapters.wecom import bot_socket
from adapters.wecom.mentions import OwnMention
from adapters.wecom.receiver import WeComReceiver
from adapters.wecom.settings import WeCom
from config.people import Directory, Person
from engine.contracts.card import Action, Card, Link
from engine.contracts.delivery import Message, NoContact, PayloadRefused, TryLater
from engine.contracts.ports import FileTooLarge, FileUnavailable
from tests.support.stories import until

VECTORS = {
    one["name"]: one
    for one in json.loads((Path(__file__).parent / "emulators/wecom-crypto-vectors.json").read_bytes())["vectors"]
}
CARD = Card(id="run-card", kind="approval", actions=[Action(id="approve", label="Yes")])
CLOSED = Message(title="审批", card=Card(id=CARD.id, kind="approval", outcome="已过期"))


async def test_wecom_callback_reads_the_published_examples():
    check, message, accepted = VECTORS["url_verification"], VECTORS["xml_text_message"], []

    class Inbox:
        async def accept(self, event):
            accepted.append(event)

        def note(self, *what):
            pass

    def query(vector):
        return {key: vector[key] for key in ("nonce", "timestamp", "msg_signature")} | {"extra": "1"}

    app = WeCom(
        corp_id=check["receive_id"], agent_id=218, secret="s", token=check["token"], aes_key=check["encoding_aes_key"]
    )
    application = web.Application()
    application.add_routes(WeComReceiver(app, Inbox()).routes)
    async with TestClient(TestServer(application)) as client:
        for vector in (check, VECTORS["full_32_byte_pad_block"]):
            echoed = await client.get("/wecom/callback", params=query(vector) | {"echostr": vector["ciphertext"]})
            assert await echoed.text() == vector["plaintext"]
        for vector, status in ((message, 200), (VECTORS["smart_bot_empty_receive_id_chinese"], 403)):
            body = f"<xml><Encrypt><![CDATA[{vector['ciphertext']}]]></Encrypt></xml>"
            assert (await client.post("/wecom/callback", params=query(vector), data=body)).status == status
    assert [(event.account, event.text) for event in accepted] == [("mycreate", "hello")]


async def test_reply_of_900_chinese_characters_arrives_whole_in_two_parts(line_to):
    line = await line_to("wecom")
    await line.send(Message(body="报" * 900))
    assert [len(shown.text) for shown in line.screen.messages] == [682, 218]


async def test_first_message_after_two_idle_hours_gets_a_new_token(line_to):
    line = await line_to("wecom")
    await line.send(Message(body="早"))
    line.stage.wecom.clock.advance(7201)
    await line.send(Message(body="午"))
    assert [shown.text for shown in line.screen.messages] == ["早", "午"]


@pytest.mark.parametrize(
    ("content", "bot_name", "meant"),
    [
        ("@Report Bot /list", "", "/list"),
        ("@Colleague @Bot /list", "", "/list @Colleague"),
        ("@Tom Price @Report Bot Reimburse my taxi", "", "Reimburse my taxi @Tom Price"),
        ("@Errand Reimburse my taxi", "", "Reimburse my taxi"),
        ("@Front Desk Reimburse my taxi", "Front Desk", "Reimburse my taxi"),
        ("@Front Desk\u2005Reimburse my taxi", "", "Reimburse my taxi"),
        ("@报销助手\u2005报销打车费86元", "", "报销打车费86元"),
        pytest.param("@Bot 86" + " @Tom Price" * 60 + " ok", "", "86" + " @Tom Price" * 60 + " ok", id="60"),
        ("@Bot 报销 86 @周军", "", "报销 86 @周军"),
        ("@周军 @小助 明天请假", "", "明天请假 @周军"),
        ("@小助 @周军 明天请假", "", "@周军 明天请假"),
        ("@周军 明天请假 @小助", "", "@周军 明天请假"),
        ("报销打车费86元 @Errand Bot", "", "报销打车费86元"),
        ("报销打车费86元@小助", "", "报销打车费86元"),
        ("@Bot 3 nights @ £80, mail a@x.test", "", "3 nights @ £80, mail a@x.test"),
        ("@小助报销86元", "小助", "报销86元"),
        ("@小助报销86元", "", "小助报销86元"),
        ("@小助报销 86元", "", "小助报销 86元"),
        ("@小助报销86元 打车", "", "小助报销86元 打车"),
        ("@小助明天请假", "", "小助明天请假"),
        ("明天请假 @财务小秘", "", "明天请假"),
        ("@报销助手请假一天", "", "请假一天"),
        ("@Errand报销86元", "", "报销86元"),
        ("@财务小秘 帮助", "", "帮助"),
    ],
)
def test_only_the_bots_own_mention_is_taken_off_a_group_message(content, bot_name, meant):
    colleagues = Directory(Person(id=name, name=name, office="london", language="en") for name in ("Tom Price", "周军"))
    assert OwnMention(bot_name).removed_from(content, colleagues) == meant


async def test_bot_learns_where_its_name_ends_from_a_mention_with_a_space(line_to):
    bot = (line := await line_to("wecom_bot")).stage.wecom.bot
    bot.name = "小助"
    bot.add_group("wrTeam", "team")
    await line.screen.mentions_bot("wrTeam", "帮助")
    await line.screen.mentions_bot("wrTeam", "进度", gap="")
    assert [(await line.inbox.next()).text for _ in range(2)] == ["帮助", "进度"]


async def test_quoted_files_are_attached_and_quoted_words_are_read_or_said_to_be_unread(line_to):
    line = await line_to("wecom_bot")
    line.stage.wecom.bot.add_group("wrTeam", "team")
    await line.screen.mentions_bot("wrTeam", "报销", quote=b"a picture")
    await line.screen.says("报销", quote=("发票.pdf", b"an invoice"))
    await line.screen.mentions_bot("wrTeam", "", quote="报销打车费86元")
    await line.screen.says("报销餐费30元", quote="上次是86元")
    picture, file, bare, beside = [await line.inbox.next() for _ in range(4)]
    assert (await line.channel.fetch(picture.files[0]))[1] == b"a picture"
    assert await line.channel.fetch(file.files[0]) == ("发票.pdf", b"an invoice")
    assert [(request.text, request.has_unread_quote) for request in (picture, bare, beside)] == [
        ("报销", False),
        ("报销打车费86元", False),
        ("报销餐费30元", True),
    ]


@pytest.mark.parametrize("way", ["wecom", "wecom_bot"])
async def test_label_that_a_client_would_cut_off_is_shown_whole_in_the_cards_text(line_to, way):
    line = await line_to(way)
    for label in ("费用归属成本中心", "Cost centre", "成本中心"):
        await line.send(Message(title="审批", fields=[("金额", "¥86"), (label, "研发")], card=CARD))
    assert [(shown.body, shown.fields) for shown in line.screen.messages] == [
        ("金额：¥86\n费用归属成本中心：研发", []),
        ("金额：¥86\nCost centre: 研发", []),
        ("", [("金额", "¥86"), ("成本中心", "研发")]),
    ]
    assert line.stage.wecom.warnings == []


@pytest.mark.parametrize(("way", "method"), [("wecom", "message/send"), ("wecom_bot", "aibot_send_msg")])
async def test_every_code_for_a_bad_card_lets_text_follow(line_to, way, method):
    line = await line_to(way)
    for code in (41016, 42014, 42027, 42035, 42038, 42044, 42051):
        line.stage.wecom.faults.refuse(method, code)
        with pytest.raises(PayloadRefused):
            await line.send(Message(title="审批", card=CARD))
        assert line.channel.is_up


async def test_used_response_code_gives_way_to_the_next_and_then_to_a_message(line_to):
    line = await line_to("wecom")
    receipt = await line.send(Message(title="审批", card=CARD))
    await line.screen.clicks(card := line.screen.messages[0], "Yes")
    token = (await line.inbox.next()).update_token
    for _ in range(3):
        await line.channel.update(line.outbound(CLOSED), receipt, token)
    assert (len(card.versions), [shown.text for shown in line.screen.messages[1:]]) == (3, ["审批\n已过期"])


async def test_file_whose_key_has_43_characters_is_decrypted_and_a_failed_download_is_an_error(line_to):
    line = await line_to("wecom_bot")
    await line.screen.sends_file("日报.csv", "日期,金额\n".encode())
    (file,) = (await line.inbox.next()).files
    assert len(file.locator["aeskey"]) == 43
    assert await line.channel.fetch(file) == ("日报.csv", "日期,金额\n".encode())
    line.stage.wecom.clock.advance(301)
    with pytest.raises(FileUnavailable, match="403"):
        await line.channel.fetch(file)


async def test_file_over_the_limit_is_refused(line_to):
    line = await line_to("wecom_bot")
    await line.screen.sends_file("big.zip", bytes(20_000_100))
    with pytest.raises(FileTooLarge):
        await line.channel.fetch((await line.inbox.next()).files[0])


async def test_voice_is_read_as_its_transcript_and_a_mixed_message_as_words_and_pictures(line_to):
    line = await line_to("wecom_bot")
    await line.screen.speaks("报销打车费八十六块")
    await line.screen.sends_mixed("两张发票", [b"one picture", b"another"])
    spoken, mixed = await line.inbox.next(), await line.inbox.next()
    assert (spoken.text, mixed.text) == ("报销打车费八十六块", "两张发票")
    assert [(await line.channel.fetch(file))[1] for file in mixed.files] == [b"one picture", b"another"]


async def test_send_on_a_socket_that_lost_its_subscription_goes_through_after_subscribing_again(line_to):
    line = await line_to("wecom_bot")
    line.stage.wecom.bot.forget_subscription()
    with pytest.raises(TryLater):
        await line.send(Message(body="一"))
    await until(lambda: line.stage.wecom.bot.subscriptions == 2 and line.channel.is_up)
    await line.send(Message(body="一"))
    assert [shown.text for shown in line.screen.messages] == ["一"]


@pytest.mark.parametrize("ending", ["drop", "close", "mute"])
async def test_bot_comes_back_after_its_socket_ends_or_goes_silent(line_to, monkeypatch, caplog, ending):
    monkeypatch.setattr(bot_socket, "PING_SECONDS", 0.2)
    monkeypatch.setattr(bot_socket, "ACK_SECONDS", 1)
    bot = (line := await line_to("wecom_bot")).stage.wecom.bot
    await (getattr(bot, ending)() or asyncio.sleep(0))
    await until(lambda: bot.subscriptions == 2 and line.channel.is_up)
    await line.screen.says("还在吗")
    assert (await line.inbox.next()).text == "还在吗"
    assert caplog.text.count("wecom_bot is down") == 1


async def test_bot_stays_away_when_another_program_takes_its_connection(line_to):
    bot = (line := await line_to("wecom_bot")).stage.wecom.bot
    await bot.take_over()
    await until(lambda: "another program" in (line.connections["wecom_bot"].problem or ""))
    await asyncio.sleep(1)
    assert bot.subscriptions == 1


async def test_bot_cannot_write_first(line_to):
    line = await line_to("wecom_bot")
    with pytest.raises(NoContact):
        await line.channel.send(line.outbound(Message(title="审批", card=CARD), address="demo-jun"))


async def test_large_upload_goes_in_chunks(line_to):
    line, data = await line_to("wecom_bot"), bytes(range(256)) * 5000
    await line.send(Message(attachments=[await line.artifacts.save("a", "日报.csv", data)]))
    assert [(file.name, file.data) for file in line.screen.messages[0].files] == [("日报.csv", data)]
    assert [call[0] for call in line.stage.wecom.calls].count("aibot_upload_media_chunk") == 3


@pytest.mark.parametrize("way", ["wecom", "wecom_bot"])
async def test_card_that_can_no_longer_be_changed_has_its_outcome_posted(line_to, way):
    line = await line_to(way)
    receipt = await line.send(Message(title="审批", card=CARD))
    line.stage.wecom.clock.advance(73 * 3600)
    await line.channel.update(line.outbound(CLOSED), receipt, "part-1-0 too-late")
    assert line.screen.messages[-1].text == "审批\n已过期"


@pytest.mark.parametrize(("way", "allowed"), [("wecom", 30), ("wecom_bot", 30), ("wecom_webhook", 20)])
async def test_messages_past_the_rate_limit_are_held_back_and_not_dropped(line_to, way, allowed):
    line = await line_to(way)
    for _ in range(allowed):
        await line.send(Message(body="一样的话"))
    with pytest.raises(TryLater):
        await line.send(Message(body="一样的话"))
    assert (len(line.screen.messages), line.stage.wecom.refusals) == (allowed, [])


@pytest.mark.parametrize("way", ["wecom", "wecom_bot"])
async def test_card_with_nine_actions_a_link_and_a_long_list_loses_none_of_them(line_to, way):
    line, url = await line_to(way), "https://errand.example.com/console/form?card=run-card&key=k"
    names = ["approve", "reject", "reject_why", "send_back", "transfer", "add_signer", "change", "ask", "comment"]
    actions = [Action(id=name, label=name) for name in names]
    card = CARD.model_copy(update={"actions": actions, "link": Link(label="表单", text="打开表单", url=url)})
    rows = [f"第{number}行 示波器 × 3" for number in range(50)]
    for fields in ([("明细", "\n".join(rows[:2]))], [(f"项{number}", "值") for number in range(6)]):
        await line.send(Message(title="审批", fields=fields, card=card))
        assert [url in value for _, value in line.screen.messages[-1].fields] == [True]
    await line.send(Message(title="审批", fields=[("明细", "\n".join(rows))], card=card))
    *text, shown = line.screen.messages[2:]
    assert all(row in "\n".join(part.text for part in text) for row in rows)
    assert url in shown.text
    assert shown.buttons == [*names[:4], "change", "ask", "transfer", "add_signer", "comment"]

    # The smart bot's click waits for an update of the card.
    clicking = asyncio.create_task(line.screen.clicks(shown, "comment"))
    assert (await line.inbox.next()).action == "comment"
    clicking.cancel()
