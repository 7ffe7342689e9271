"""What is particular to Slack, with the traps that other bots fell into."""

import pytest

from adapters.slack import socket
from engine.contracts.card import Action, Card
from engine.contracts.delivery import Message
from engine.contracts.ports import FileUnavailable
from engine.contracts.request import RemoteFile
from tests.support.stories import until

both_transports = pytest.mark.parametrize("way", ["slack", "slack_socket"])


@both_transports
@pytest.mark.parametrize("message_first", [True, False])
async def test_mention_that_also_arrives_as_a_message_is_one_request(line_to, way, message_first):
    line = await line_to(way)
    await line.screen.mentions_bot("C0SALES01", "report", also_as_message=True, message_first=message_first)
    assert [event.text for event in line.inbox.events] == ["report"]


@both_transports
async def test_link_preview_of_the_bots_own_reply_is_acknowledged_and_does_nothing(line_to, way):
    line = await line_to(way)
    await line.send(Message(body="see http://x.test"))
    await until(lambda: line.stage.slack.callbacks)
    assert [(one.acknowledged, one.attempts) for one in line.stage.slack.callbacks] == [(True, 1)]
    assert (line.inbox.events, line.inbox.notes) == ([], [("message_changed", "ignored")])


@both_transports
async def test_event_that_no_listener_takes_is_acknowledged_at_once(line_to, way):
    line = await line_to(way)
    callback = await line.stage.slack.send_event({"type": "reaction_added", "user": "U1"})
    assert (callback.acknowledged, callback.attempts) == (True, 1)
    assert (line.inbox.events, line.inbox.notes) == ([], [("reaction_added", "ignored")])


async def test_addresses_and_entities_are_read_as_they_were_typed(line_to):
    line = await line_to("slack")
    text = "mail <mailto:a@x.test|a@x.test> about <http://x.test|x.test> &amp;lt; 5 &gt; 4"
    event = {"type": "message", "channel_type": "im", "channel": "D1", "user": "U1", "ts": "1.0", "text": text}
    await line.stage.slack.send_event(event | {"a_new_field": {"x": 1}})
    assert (await line.inbox.next()).text == "mail a@x.test about x.test &lt; 5 > 4"


@pytest.mark.parametrize("body", ["长" * 1400, "&" * 598], ids=["4,200 bytes", "near 3,000 once escaped"])
async def test_update_is_drawn_from_stored_state_and_measured_again(line_to, body):
    line, card = await line_to("slack"), Card(id="c", kind="approval", actions=[Action(id="approve", label="Yes")])
    receipt = await line.send(Message(body=body, card=card))
    closed = Message(body=body, card=Card(id="c", kind="approval", outcome="Approved"))
    await line.channel.update(line.outbound(closed), receipt, None)
    assert [(shown.body, shown.buttons) for shown in line.screen.messages] == [(f"{body}\nApproved", [])]


async def test_chart_is_shared_as_a_file_so_that_it_cannot_be_posted_too_early(line_to):
    line = await line_to("slack_channel")
    chart = await line.artifacts.save("chart", "chart.png", b"\x89PNG\r\n\x1a\n" + bytes(20))
    await line.send(Message(title="Sales", attachments=[chart]))
    await line.screen.until(lambda: len(line.screen.messages) == 2)
    assert [[file.is_image for file in shown.files] for shown in line.screen.messages] == [[], [True]]
    assert line.stage.slack.refusals == []


async def test_sign_in_page_is_never_taken_for_the_file(line_to):
    line = await line_to("slack")
    await line.screen.says("", files=[("orders.csv", b"a,b"), ("page.html", b"<!DOCTYPE html>")], stub=True)
    files = (await line.inbox.next()).files
    assert [await line.channel.fetch(file) for file in files] == [
        ("orders.csv", b"a,b"),
        ("page.html", b"<!DOCTYPE html>"),
    ]
    line.stage.slack.break_downloads()
    for file in files:
        with pytest.raises(FileUnavailable, match="files:read"):
            await line.channel.fetch(file)


async def test_token_is_sent_to_no_other_host_for_a_file(line_to, backend):
    line = await line_to("slack")
    with pytest.raises(FileUnavailable, match="not stored on Slack"):
        await line.channel.fetch(RemoteFile(name="a", locator={"url_private_download": f"{backend.url}/a"}))
    assert backend.received == []


async def test_card_holds_no_link_that_a_get_could_follow_to_a_decision(office, line_to):
    line = await line_to("slack")
    await line.send((await office.submit("mei", "报销打车费86元")).cards("approval")["oliver"])
    assert "http" not in str(line.screen.messages[0].raw["blocks"])
    assert "url" not in str(line.screen.messages[0].raw["blocks"])


@pytest.mark.parametrize("ending", ["refresh_sockets", "drop_sockets", "mute_sockets"])
async def test_socket_is_replaced_when_it_is_refreshed_dropped_or_silent(line_to, monkeypatch, caplog, ending):
    monkeypatch.setattr(socket, "PING_SECONDS", 1)
    slack = (line := await line_to("slack_socket")).stage.slack
    if ending == "mute_sockets":
        slack.mute_sockets()
    else:
        await getattr(slack, ending)()
    await until(lambda: [call[0] for call in slack.calls].count("apps.connections.open") == 2)
    await slack.until_connected()
    assert (await line.screen.says("hello")).acknowledged
    assert caplog.text.count("slack_socket is down") == (ending != "refresh_sockets")


@pytest.mark.parametrize("change", [{}, {"guest": True}, {"deleted": True}, {"team_id": "T0OUTSIDE"}])
async def test_only_full_members_are_admitted(line_to, change):
    line = await line_to("slack")
    for name, value in change.items():
        setattr(line.screen.profile, name, value)
    assert await line.channel.admits(line.address) == (not change)
