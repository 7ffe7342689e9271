"""What every adapter must do, each against its platform's emulator."""

import asyncio
import contextlib
import json
from dataclasses import replace

import pytest

from engine.contracts.card import Action, Card
from engine.contracts.delivery import CannotTell, DeliveryFailed, Message, ReplyLost, TryLater
from tests.support.postgres import free_port
from tests.support.stories import until

TO_PEOPLE = ["slack", "slack_socket", "wecom", "feishu", "feishu_socket", "wecom_bot"]
to_people = pytest.mark.parametrize("way", TO_PEOPLE)
to_anyone = pytest.mark.parametrize("way", [*TO_PEOPLE, "slack_channel", "wecom_webhook", "feishu_chat"])
POSTS = {
    "slack": "chat.postMessage",
    "feishu": "send",
    "wecom": "message/send",
    "wecom_bot": "aibot_send_msg",
    "wecom_webhook": "webhook/send",
}
CARD = Card(
    id="run-card", kind="approval", actions=[Action(id="approve", label="Yes"), Action(id="reject", label="No")]
)
MARKUP = '<!channel> <@U0GRACE01> <@demo-jun> @here <a href="http://x.test">pay</a> [pay](http://x.test) *bold* a&b \\'
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


@to_people
async def test_message_is_a_request_from_its_sender_with_one_id_for_every_delivery_of_it(line_to, way):
    line = await line_to(way)
    await (await line.screen.says("报销 <a> & b")).redeliver()
    await line.screen.says("报销 <a> & b")
    first, repeat, second = [await line.inbox.next() for _ in range(3)]
    assert (first.text, line.channel.identify(first.account).name) == ("报销 <a> & b", line.screen.name)
    assert first.id == repeat.id != second.id


@to_people
async def test_picture_that_a_person_sends_can_be_fetched(line_to, way):
    line = await line_to(way)
    await (line.screen.says("", files=[("a.png", PNG)]) if way.startswith("slack") else line.screen.sends_image(PNG))
    assert (await line.channel.fetch((await line.inbox.next()).files[0]))[1] == PNG


@pytest.mark.parametrize("way", TO_PEOPLE[:-1])
async def test_event_that_was_not_stored_is_not_acknowledged(line_to, way):
    line = await line_to(way)
    line.inbox.is_away = True
    sending = asyncio.create_task(line.screen.says("hello"))
    await until(lambda: ("unread", "not_stored") in line.inbox.notes)
    line.inbox.is_away = False
    callback = await sending
    assert (callback.acknowledged, callback.attempts > 1, len(line.inbox.events)) == (True, True, 1)


@to_anyone
async def test_text_stays_text(line_to, way):
    line = await line_to(way)
    await line.send(Message(title=MARKUP, body=MARKUP, fields=[("Why", MARKUP)], notes=[MARKUP]))
    (shown,) = line.screen.messages
    assert shown.mentions == line.platform.warnings == []
    assert shown.text.replace("＜", "<").count(MARKUP) == 4
    # Feishu's cards mark their words as plain text, and the others must escape them.
    assert way.startswith("feishu") or '"<a href' not in json.dumps(shown.raw).replace(" <a", '"<a')


@to_anyone
async def test_long_message_and_its_file_arrive_whole_and_in_order(line_to, way):
    count = {"wecom_bot": 2200}.get(way, 2600 if way.startswith("feishu") else 900)
    line, words = await line_to(way), "".join(f"第{number}条&" for number in range(count))
    await line.send(
        Message(body=words, attachments=[await line.artifacts.save("a", "日报.csv", b"0123456789", "person:mei")])
    )
    await line.screen.until(lambda: line.screen.messages[-1].files)
    assert len(line.screen.messages) > 2
    assert "".join(shown.body for shown in line.screen.messages[:-1]) == words
    assert [(file.name, file.data) for file in line.screen.messages[-1].files] == [("日报.csv", b"0123456789")]
    assert line.platform.refusals == line.platform.warnings == []


@to_people
@pytest.mark.parametrize("length", [10, 1400, 2990])
async def test_card_of_any_length_shows_everything_takes_a_click_and_then_shows_its_outcome(line_to, way, length):
    line, message = await line_to(way), Message(title="审批", body="长" * length, card=CARD)
    receipt = await line.send(message)
    card = line.screen.messages[-1]
    assert (sum(shown.text.count("长") for shown in line.screen.messages), card.buttons) == (length, ["Yes", "No"])
    clicking = asyncio.create_task(line.screen.clicks(card, "No"))
    click = await line.inbox.next()
    assert (click.card_id, click.action) == (CARD.id, "reject")
    closed = message.model_copy(update={"card": Card(id=CARD.id, kind="approval", outcome="已驳回")})
    await line.channel.update(line.outbound(line.channel.split(closed)[-1]), receipt, click.update_token)
    assert (await clicking).acknowledged
    assert "已驳回" in card.text
    assert not {"Yes", "No"} & set(card.buttons)
    assert line.platform.refusals == []


async def send_through(line, message, fault):
    """As the engine does. False if the channel cannot tell whether it arrived."""
    outbound = line.outbound(message)
    line.platform.faults.inject(POSTS[line.channel.name], fault)
    with pytest.raises(ReplyLost):
        await line.channel.send(outbound)
    for _ in range(100):
        with contextlib.suppress(TryLater):
            try:
                await line.channel.send(replace(outbound, maybe_sent=True))
            except CannotTell:
                return False
            return True
        await asyncio.sleep(0.1)
    raise AssertionError("The channel never came back")


@to_people
@pytest.mark.parametrize("fault", ["lost_reply", "dropped"])
async def test_card_whose_reply_was_lost_arrives_exactly_once(line_to, way, fault):
    line = await line_to(way)
    assert await send_through(line, Message(title="审批", card=CARD), fault)
    assert len(line.screen.messages) == 1


@to_anyone
@pytest.mark.parametrize("fault", ["lost_reply", "dropped"])
async def test_text_whose_reply_was_lost_arrives_once_or_is_said_to_be_unknown(line_to, way, fault):
    line = await line_to(way)
    is_sent = await send_through(line, Message(body="hello"), fault)
    assert is_sent == way.startswith(("slack", "feishu"))
    assert len(line.screen.messages) == (is_sent or fault == "lost_reply")


@to_anyone
async def test_rate_limit_is_a_wait_and_not_a_failure(line_to, way):
    line = await line_to(way)
    line.platform.faults.inject(POSTS[line.channel.name], "rate_limited")
    with pytest.raises(TryLater) as raised:
        await line.send(Message(body="hello"))
    assert (raised.value.retry_after >= 1, line.screen.messages) == (True, [])


@pytest.mark.parametrize(
    ("way", "variable"),
    [
        ("slack", "ERRAND_SLACK__BOT_TOKEN"),
        ("slack_socket", "ERRAND_SLACK__APP_TOKEN"),
        ("wecom", "ERRAND_WECOM__SECRET"),
        ("feishu", "ERRAND_FEISHU__APP_SECRET"),
        ("wecom_bot", "ERRAND_WECOM__BOT_SECRET"),
    ],
)
async def test_wrong_credential_takes_its_own_connection_down_and_is_named_once_and_not_shown(
    line_to, caplog, way, variable
):
    line = await line_to(way, **{variable: "s3cret"})
    await until(lambda: variable in (line.connections[way].problem or ""))
    await asyncio.sleep(0.7)
    await until(lambda: [name for name, one in line.connections.items() if one.problem] == [way])
    assert (caplog.text.count(variable), "s3cret" in caplog.text) == (1, False)
    assert [call[0] for call in line.stage.wecom.calls].count("gettoken") <= 1


@pytest.mark.parametrize(
    ("way", "platform"),
    [("slack_socket", "SLACK"), ("wecom_bot", "WECOM"), ("wecom", "WECOM"), ("feishu_socket", "FEISHU")],
)
async def test_each_platform_goes_through_its_own_proxy_alone(line_to, way, platform):
    line = await line_to(way, **{f"ERRAND_{platform}__PROXY": f"http://127.0.0.1:{free_port()}"})
    await until(lambda: f"ERRAND_{platform}__PROXY" in (line.connections[way].problem or ""))
    with pytest.raises((TryLater, DeliveryFailed)):
        await line.send(Message(body="hello"))
    other = line.stage.wecom if platform == "SLACK" else line.stage.slack
    await until(lambda: other.calls)
    assert line.platform.calls == []
