import asyncio
import json
from contextlib import AsyncExitStack
from types import SimpleNamespace

import aiohttp
import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode.aiohttp import SocketModeClient

from adapters.emulators import NothingArrived, SlackEmulator
from adapters.slack.emulator import events, sockets

WHY = {"type": "plain_text", "text": "Why"}
CARD = [{"type": "actions", "elements": [{"type": "button", "text": WHY}]}]
INPUT = {"type": "input", "block_id": "why", "label": WHY, "element": {"type": "plain_text_input"}}


@pytest.fixture
async def slack():
    async with SlackEmulator(socket_mode=True, retry_delays=[0]) as slack:
        slack.add_user("UTOM", "tom")
        yield slack


@pytest.fixture
async def connect(slack, client):
    """Connects Slack's own client, which records each envelope and acknowledges it unless `silent`."""

    async def connect():
        bot = SimpleNamespace(requests=[], silent=False, payload=None)

        async def listen(socket, request):
            bot.requests.append(request)
            if not bot.silent:
                await socket.send_socket_mode_response({"envelope_id": request.envelope_id, "payload": bot.payload})

        socket = SocketModeClient(slack.env["ERRAND_SLACK__APP_TOKEN"], web_client=client, ping_interval=0.5)
        socket.proxy = None
        socket.socket_mode_request_listeners.append(listen)
        stack.push_async_callback(socket.close)
        await socket.connect()
        await slack.until_connected()
        return bot

    async with AsyncExitStack() as stack:
        yield connect


@pytest.fixture
def open_raw(slack, client, http):
    async def open_raw():
        url = (await client.apps_connections_open(app_token=slack.app_token))["url"]
        socket = await http.ws_connect(url, autoping=False, timeout=aiohttp.ClientWSTimeout(ws_close=0.2))
        return socket, await socket.receive_json()

    return open_raw


def retries(bot):
    return [(request.retry_attempt, request.retry_reason) for request in bot.requests]


async def test_settings_have_an_app_token_in_place_of_a_signing_secret(slack):
    assert sorted(slack.env) == ["ERRAND_SLACK__API_URL", "ERRAND_SLACK__APP_TOKEN", "ERRAND_SLACK__BOT_TOKEN"]
    with pytest.raises(RuntimeError, match="nothing arrives over HTTP"):
        await slack.verify_url()


async def test_each_token_works_only_for_its_own_calls(slack, client):
    with pytest.raises(SlackApiError, match="not_allowed_token_type"):
        await client.apps_connections_open(app_token=slack.bot_token)
    with pytest.raises(SlackApiError, match="not_allowed_token_type"):
        await client.chat_postMessage(token=slack.app_token, channel="UTOM", text="x")


async def test_url_says_hello_and_works_once(slack, client, http):
    url = (await client.apps_connections_open(app_token=slack.app_token))["url"]
    assert url.startswith("ws://127.0.0.1:")
    async with http.ws_connect(url) as socket:
        hello = await socket.receive_json()
        assert (hello["type"], hello["num_connections"], slack.sockets) == ("hello", 1, 1)
    with pytest.raises(aiohttp.WSServerHandshakeError):
        await http.ws_connect(url)
    assert slack.sockets == 0


async def test_event_is_acknowledged_and_can_be_redelivered(slack, connect):
    bot = await connect()
    callback = await slack.user("UTOM").says("hello")
    assert (callback.acknowledged, callback.attempts) == (True, 1)
    await callback.redeliver()
    assert [(request.type, request.payload) for request in bot.requests] == [("events_api", callback.payload)] * 2
    assert retries(bot) == [(0, ""), (1, "timeout")]


async def test_unacknowledged_event_is_retried_three_times(slack, connect, monkeypatch):
    monkeypatch.setattr(events, "DEADLINE_SECONDS", 0.1)
    bot = await connect()
    bot.silent = True
    assert not (await slack.user("UTOM").says("hello")).acknowledged
    await slack.user("UTOM").until(lambda: len(bot.requests) == 4)
    assert retries(bot) == [(0, ""), (1, "timeout"), (2, "timeout"), (3, "timeout")]


async def test_event_fails_while_no_socket_is_open(slack, connect):
    callback = await slack.user("UTOM").says("hello")
    assert (callback.acknowledged, callback.attempts) == (False, 4)
    await connect()
    assert (await callback.redeliver()).acknowledged


async def test_lost_acknowledgement_repeats_an_event_but_not_a_click(slack, connect, client):
    bot, tom = await connect(), slack.user("UTOM")
    slack.lose_acks(2)
    callback = await tom.says("hello")
    assert (callback.acknowledged, callback.attempts) == (True, 3)
    await client.chat_postMessage(channel="UTOM", text="x", blocks=CARD)
    slack.lose_acks(1)
    assert not (await tom.clicks(await tom.next_card(), "Why")).acknowledged
    assert [request.type for request in bot.requests] == ["events_api"] * 3 + ["interactive"]


async def test_field_errors_travel_in_the_acknowledgement(slack, connect, client):
    bot, tom = await connect(), slack.user("UTOM")
    await client.chat_postMessage(channel="UTOM", text="x", blocks=CARD)
    click = await tom.clicks(await tom.next_card(), "Why")
    view = {"type": "modal", "title": WHY, "submit": WHY, "blocks": [INPUT]}
    await client.views_open(trigger_id=click.payload["trigger_id"], view=view)
    modal = await tom.next_modal()
    bot.payload = {"response_action": "errors", "errors": {"why": "Say more"}}
    await tom.submits(modal, "no")
    assert tom.open_modal.notes == ["Say more"]
    bot.payload = None
    await tom.submits(modal, "over budget")
    assert tom.open_modal is None
    assert [request.accepts_response_payload for request in bot.requests] == [False, True, True]


async def test_two_sockets_share_the_traffic(slack, connect):
    first, second = await connect(), await connect()
    for _ in range(4):
        await slack.user("UTOM").says("hello")
    assert (slack.sockets, len(first.requests), len(second.requests)) == (2, 2, 2)


async def test_eleventh_socket_is_turned_away(slack, open_raw):
    opened = [await open_raw() for _ in range(11)]
    assert (opened[-1][1], slack.sockets) == ({"type": "disconnect", "reason": "too_many_websockets"}, 10)


@pytest.mark.parametrize("mishap", ["refresh_sockets", "drop_sockets"])
async def test_client_comes_back_on_a_new_socket(slack, connect, mishap):
    await connect()
    await getattr(slack, mishap)()
    await slack.until_connected()
    assert (await slack.user("UTOM").says("hello")).attempts == 1
    assert [call.method for call in slack.calls] == ["apps.connections.open"] * 2


async def test_socket_that_ignores_a_refresh_is_closed(slack, open_raw, monkeypatch):
    monkeypatch.setattr(sockets, "GRACE_SECONDS", 0.05)
    socket, _ = await open_raw()
    await slack.refresh_sockets("warning")
    assert await socket.receive_json() == {"type": "disconnect", "reason": "warning"}
    assert (await socket.receive(timeout=5)).type == aiohttp.WSMsgType.CLOSED


async def test_muted_socket_stays_open_and_answers_nothing(slack, open_raw, monkeypatch):
    monkeypatch.setattr(events, "DEADLINE_SECONDS", 0.02)
    socket, _ = await open_raw()
    await socket.ping(b"first")
    assert (await socket.receive())[:2] == (aiohttp.WSMsgType.PONG, b"first")
    slack.mute_sockets()
    await socket.ping(b"second")
    assert not (await slack.user("UTOM").says("hello")).acknowledged
    with pytest.raises(TimeoutError):
        await socket.receive(timeout=0.05)
    with pytest.raises(NothingArrived):
        await slack.until_connected(timeout=0)
    assert slack.sockets == 1


async def test_close_is_answered_unless_the_socket_was_muted(slack, open_raw):
    muted, _ = await open_raw()
    slack.mute_sockets()
    later, _ = await open_raw()
    await later.close()
    await muted.close()
    assert (later.close_code, muted.close_code) == (aiohttp.WSCloseCode.OK, aiohttp.WSCloseCode.ABNORMAL_CLOSURE)
    assert slack.sockets == 0


async def test_malformed_acknowledgement_is_recorded_and_does_not_count(slack, open_raw):
    socket, _ = await open_raw()
    saying = asyncio.create_task(slack.user("UTOM").says("hello"))
    envelope_id = (await socket.receive_json())["envelope_id"]
    for text in (envelope_id, json.dumps({"id": envelope_id})):
        await socket.send_str(text)
    await socket.close()
    assert not (await saying).acknowledged
    assert slack.refusals == [
        "socket: invalid_frame: the body is not JSON in UTF-8",
        "socket: a frame without an envelope_id was ignored",
    ]


async def test_revoked_tokens_are_refused_until_restored(slack, client):
    slack.revoke_tokens()
    with pytest.raises(SlackApiError, match="token_revoked"):
        await client.apps_connections_open(app_token=slack.app_token)
    with pytest.raises(SlackApiError, match="token_revoked"):
        await client.auth_test()
    slack.restore_tokens()
    assert (await client.auth_test())["user_id"] == slack.bot_user_id
