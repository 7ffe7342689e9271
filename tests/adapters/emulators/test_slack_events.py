import asyncio
import json
from urllib.parse import parse_qs

import pytest
from aiohttp import web
from slack_sdk.signature import SignatureVerifier

from adapters.emulators import NoSuchButton
from adapters.slack.emulator import events

APPROVE = {"type": "button", "text": {"type": "plain_text", "text": "Approve"}, "action_id": "yes", "value": "req7"}
CARD = [{"type": "actions", "block_id": "ask7", "elements": [APPROVE]}]


def is_signed(slack, request):
    verifier = SignatureVerifier(slack.env["ERRAND_SLACK__SIGNING_SECRET"])
    return verifier.is_valid_request(request.body, dict(request.headers))


def retry_headers(bot):
    return [(each.headers.get("X-Slack-Retry-Num"), each.headers.get("X-Slack-Retry-Reason")) for each in bot.requests]


def answering(**response):
    async def answer(request):
        return web.Response(**response)

    return answer


async def test_dm_arrives_signed_and_escaped(slack, bot):
    callback = await slack.user("UTOM").says("<!here> R&D: tom@x.test or https://x.test/a?b&c")
    [request] = bot.requests
    event = json.loads(request.body)["event"]
    assert is_signed(slack, request)
    assert event["text"] == "&lt;!here&gt; R&amp;D: <mailto:tom@x.test|tom@x.test> or <https://x.test/a?b&amp;c>"
    assert (event["type"], event["channel_type"], event["user"]) == ("message", "im", "UTOM")
    assert (callback.acknowledged, callback.status, callback.attempts) == (True, 200, 1)


async def test_mention_arrives_as_app_mention_and_can_be_answered_in_its_thread(slack, bot, client):
    await slack.user("UTOM").mentions_bot("CSALES", "report")
    event = json.loads(bot.requests[0].body)["event"]
    assert (event["type"], event["text"]) == ("app_mention", f"<@{slack.bot_user_id}> report")
    await client.chat_postMessage(channel=event["channel"], thread_ts=event["ts"], text="On it")
    assert [message.body for message in slack.channel("CSALES").messages] == ["On it"]


async def test_failed_event_is_retried_three_times_unchanged(slack, bot):
    bot.answer = answering(status=500)
    callback = await slack.user("UTOM").says("hello")
    assert (callback.acknowledged, callback.status, callback.attempts) == (False, 500, 4)
    assert retry_headers(bot) == [(None, None), ("1", "http_error"), ("2", "http_error"), ("3", "http_error")]
    assert len({request.body for request in bot.requests}) == 1


async def test_bot_can_decline_retries(slack, bot):
    bot.answer = answering(status=500, headers={"x-slack-no-retry": "1"})
    assert (await slack.user("UTOM").says("hello")).attempts == 1


async def test_redirect_is_not_followed(slack, bot):
    bot.answer = answering(status=307, headers={"Location": bot.url})
    assert ((await slack.user("UTOM").says("hello")).status, len(bot.requests)) == (307, 4)


async def test_late_answer_does_not_count(slack, bot, monkeypatch):
    async def slow_at_first(request):
        await asyncio.sleep(3 if len(bot.requests) == 1 else 0)
        return web.Response()

    monkeypatch.setattr(events, "DEADLINE_SECONDS", 2)
    bot.answer = slow_at_first
    assert (await slack.user("UTOM").says("hello")).acknowledged
    assert retry_headers(bot) == [(None, None), ("1", "http_timeout")]


async def test_event_for_a_stopped_bot_fails_and_can_be_redelivered(slack, bot, dead_url):
    slack.callback_url = dead_url
    callback = await slack.user("UTOM").says("hello")
    assert (callback.acknowledged, callback.status, callback.attempts) == (False, None, 4)
    slack.callback_url = bot.url
    await callback.redeliver()
    assert (callback.acknowledged, retry_headers(bot)) == (True, [("3", "connection_failed")])


@pytest.mark.parametrize("forgery", [{"signed": False}, {"age_seconds": 301}])
async def test_forged_or_old_event_fails_verification(slack, bot, forgery):
    await slack.send_event({"type": "app_home_opened"}, **forgery)
    assert not is_signed(slack, bot.requests[0])


async def test_anyone_can_click_and_a_click_is_never_retried(slack, bot, client):
    posted = await client.chat_postMessage(channel="UOLIVER", text="Claim", blocks=CARD)
    bot.answer = answering(status=500)
    callback = await slack.user("UTOM").clicks(await slack.user("UOLIVER").next_card(), "Approve")
    [request] = bot.requests
    payload = json.loads(parse_qs(request.body)["payload"][0])
    assert is_signed(slack, request)
    assert not callback.acknowledged
    assert (payload["type"], payload["user"]["id"]) == ("block_actions", "UTOM")
    assert (payload["channel"]["id"], payload["container"]["message_ts"]) == (posted["channel"], posted["ts"])
    assert [payload["actions"][0][key] for key in ("block_id", "action_id", "value")] == ["ask7", "yes", "req7"]


async def test_removed_button_can_only_be_clicked_stale(slack, client):
    oliver = slack.user("UOLIVER")
    await client.chat_postMessage(channel="UOLIVER", text="Claim", blocks=CARD)
    card = await oliver.next_card()
    await client.chat_update(channel=oliver.dm_id, ts=card.id, text="Approved")
    with pytest.raises(NoSuchButton):
        await oliver.clicks(card, 0)
    assert (await oliver.clicks(card, 0, stale=True)).payload["actions"][0]["value"] == "req7"


async def test_url_is_verified_only_by_echoing_the_challenge(slack, bot):
    async def echo(request):
        return web.json_response({"challenge": json.loads(request.body)["challenge"]})

    assert not await slack.verify_url()
    bot.answer = echo
    assert await slack.verify_url()


@pytest.mark.parametrize(
    ("message_first", "order"), [(False, ["app_mention", "message"]), (True, ["message", "app_mention"])]
)
async def test_mention_can_arrive_twice_under_different_event_ids(slack, bot, message_first, order):
    tom = slack.user("UTOM")
    mention = await tom.mentions_bot("CSALES", "report", also_as_message=True, message_first=message_first)
    payloads = [json.loads(request.body) for request in bot.requests]
    assert [payload["event"]["type"] for payload in payloads] == order
    assert {payload["event"]["ts"] for payload in payloads} == {mention.payload["event"]["ts"]}
    assert len({payload["event_id"] for payload in payloads}) == 2
    assert [callback.payload for callback in slack.callbacks] == payloads


async def test_mention_in_a_thread_names_the_parent_to_reply_to(slack, client):
    parent = (await client.chat_postMessage(channel="CSALES", text="Daily"))["ts"]
    event = (await slack.user("UTOM").mentions_bot("CSALES", "why?", thread_ts=parent)).payload["event"]
    await client.chat_postMessage(channel="CSALES", text="Because", thread_ts=event["thread_ts"])
    assert [message.thread_ts for message in slack.channel("CSALES").messages] == [None, parent]
    with pytest.raises(ValueError, match="top-level"):
        await slack.user("UTOM").mentions_bot("CSALES", "and?", thread_ts=event["ts"])


async def test_only_a_post_with_a_link_is_followed_by_a_change(slack, client):
    await client.chat_postMessage(channel="UTOM", text="no link")
    link = {"type": "section", "text": {"type": "mrkdwn", "text": "<https://x.test/r|Report>"}}
    posted = await client.chat_postMessage(channel="UTOM", text="Report", blocks=[link])
    await slack.user("UTOM").until(lambda: slack.callbacks)
    [event] = [callback.payload["event"] for callback in slack.callbacks]
    assert (event["subtype"], event["channel_type"], event["message"]["ts"]) == ("message_changed", "im", posted["ts"])
    assert event.keys() & {"user", "text"} == set()


async def test_outsider_is_known_by_their_team_and_not_by_the_envelope(slack, client):
    jun = slack.add_user("UJUN", "jun", team_id="TOTHER")
    mention = (await jun.mentions_bot("CSALES", "report")).payload
    assert (mention["event"]["user_team"], mention["is_ext_shared_channel"]) == ("TOTHER", True)
    assert mention["authorizations"][0]["team_id"] == slack.team_id
    await client.chat_postMessage(channel="CSALES", text="Claim", blocks=CARD)
    click = (await jun.clicks(await slack.channel("CSALES").next_card(), "Approve")).payload
    assert (click["user"]["team_id"], click["team"]["id"]) == ("TOTHER", slack.team_id)


async def test_lost_acknowledgement_brings_the_event_again(slack, bot):
    slack.lose_acks(1)
    assert (await slack.user("UTOM").says("hello")).acknowledged
    assert retry_headers(bot) == [(None, None), ("1", "http_timeout")]
