import asyncio
import base64
import hashlib
import json
from dataclasses import replace

import aiohttp
import pytest
from aiohttp import web
from yarl import URL

from adapters.emulators import FeishuEmulator, NoSuchButton
from adapters.emulators.limits import DAY
from adapters.feishu.emulator import events
from adapters.feishu.emulator.frames import CONTROL, Frame
from adapters.feishu.emulator.signed import encrypt
from tests.support.feishu_client import APPROVE, card, form, plain, words

PING = bytes.fromhex("08001000180720002a0c0a0474797065120470696e67")


def answering(bot, body, status=200, first=None):
    async def answer(request):
        if first:
            await first()
        return web.json_response(body, status=status)

    bot.answer = answer


def test_the_cipher_and_the_frames_match_feishus_own():
    vector = "P37w+VZImNgPEO1RBhJ6RtKl7n6zymIbEG1pReEzghk="
    assert encrypt("test key", b"hello world", base64.b64decode(vector)[:16]) == vector
    assert Frame.decode(PING) == Frame(7, CONTROL, {"type": "ping"})
    assert Frame.decode(PING).encode() == PING
    for broken, reason in ((PING[2:], "required field 1"), (PING[:-1], "cut short")):
        with pytest.raises(ValueError, match=reason):
            Frame.decode(broken)


async def test_an_event_is_signed_and_the_url_check_is_not(feishu, bot):
    await feishu.user("ou_mei").says("你好")
    answering(bot, {"challenge": "another"})
    assert not (await feishu.verify_url()).acknowledged
    event, check = bot.requests
    signed = event.headers["X-Lark-Request-Timestamp"] + event.headers["X-Lark-Request-Nonce"] + feishu.encrypt_key
    assert event.headers["X-Lark-Signature"] == hashlib.sha256((signed + event.body).encode()).hexdigest()
    assert "X-Lark-Signature" not in check.headers
    assert json.loads(event.body).keys() == json.loads(check.body).keys() == {"encrypt"}


async def test_a_group_message_arrives_only_with_a_mention_and_a_repeat_has_new_ids(feishu, bot):
    mei, group = feishu.user("ou_mei"), feishu.add_group("oc_sales", "Sales")
    assert not (await mei.says("lunch?", group=group, mentions_bot=False)).acknowledged
    assert bot.requests == []
    first = await mei.says("ask @Jun", group=group, mentions=[feishu.user("ou_jun")])
    message, again = first.payload["event"]["message"], (await mei.repeats(first)).payload["event"]["message"]
    assert json.loads(message["content"]) == {"text": "@_user_1 ask @_user_2"}
    assert [mention["id"]["open_id"] for mention in message["mentions"]] == [feishu.bot_open_id, "ou_jun"]
    assert [name for name in message if message[name] != again[name]] == ["message_id"]


async def test_an_event_is_sent_again_and_a_click_never(feishu, lark, bot):
    mei, shown = feishu.user("ou_mei"), await lark.shown("interactive", card(APPROVE))
    answering(bot, {}, 500)
    assert ((await mei.says("hi")).attempts, (await mei.clicks(shown, "Approve")).attempts) == (5, 1)
    feishu.clock.advance(14 * DAY + 1)
    with pytest.raises(NoSuchButton, match="14 days"):
        await mei.clicks(shown, "Approve")


async def test_a_bad_or_late_reply_is_the_clients_own_error(feishu, lark, bot, monkeypatch):
    mei, shown = feishu.user("ou_mei"), await lark.shown("interactive", card(APPROVE))
    replies = {
        "200671": ({}, 500),
        "200672": ({"card": card()}, 200),
        "200673": ({"card": {"type": "raw", "data": card({"tag": "action"})}}, 200),
        "200830": ({"card": {"type": "raw", "data": {"elements": []}}}, 200),
        "Saved": ({"toast": {"type": "success", "content": "Saved"}}, 200),
    }
    for ending, reply in replies.items():
        answering(bot, *reply)
        await mei.clicks(shown, 0)
        assert mei.toasts[-1].endswith(ending)
    monkeypatch.setattr(events, "DEADLINE_SECONDS", 0.01)
    answering(bot, {"card": {"type": "raw", "data": card()}}, first=lambda: asyncio.sleep(0.05))
    await mei.clicks(shown, 0)
    assert mei.toasts[-1].endswith("200341")
    assert len(shown.versions) == 1


async def test_a_patch_made_before_the_answer_is_undone(feishu, lark, bot):
    mei, shown = feishu.user("ou_mei"), await lark.shown("interactive", card(APPROVE))
    answering(bot, {}, first=lambda: lark.patch(shown, card(words("Approved"))))
    await mei.clicks(shown, "Approve")
    assert (shown.text, len(shown.versions), len(feishu.warnings)) == ("Approve", 3, 1)
    answering(bot, {"card": {"type": "raw", "data": card(words("Approved"))}})
    await mei.clicks(shown, "Approve")
    assert shown.text == "Approved"


async def test_a_form_submits_only_what_the_client_would(feishu, lark):
    options = [{"text": plain(label), "value": label.lower()} for label in ("Taxi", "Train")]
    controls = (
        {"tag": "input", "name": "why", "label": plain("Why"), "required": True},
        words("Day"),
        {"tag": "date_picker", "name": "day", "placeholder": plain("Pick")},
        {"tag": "picker_time", "name": "at", "initial_time": "18:30"},
        words("By"),
        {"tag": "multi_select_static", "name": "by", "options": options},
    )
    mei, shown = feishu.user("ou_mei"), await lark.shown("interactive", card(form(*controls)))
    assert list(mei.controls(shown)) == ["Why", "Day", "at", "By"]
    values = {"Why": "Late", "day": "2027-01-20", "By": ["Taxi", "train"]}
    impossible = {
        "required": {"Why": ""},
        "one line": {"Why": "a\nb"},
        "cannot be picked": {"day": "tomorrow"},
        "does not offer": {"By": ["Bus"]},
        "no control": {"Who": "me"},
    }
    for reason, change in impossible.items():
        with pytest.raises(ValueError, match=reason):
            await mei.clicks(shown, "Submit", values=values | change)
    action = (await mei.clicks(shown, "Submit", values=values)).payload["event"]["action"]
    assert action["form_value"] == {
        "why": "Late",
        "day": "2027-01-20 +0800",
        "at": "18:30 +0800",
        "by": ["taxi", "train"],
    }
    assert (action["name"], "value" in action) == ("go", False)


async def test_the_long_connection_sends_parts_out_of_order_and_ignores_a_bad_acknowledgement(http):
    async with FeishuEmulator(long_connection=True) as feishu:
        credentials = {"AppID": feishu.app_id, "AppSecret": feishu.app_secret}
        async with http.post(f"{feishu.origin}/callback/ws/endpoint", json=credentials) as response:
            url = URL((await response.json())["data"]["URL"])
        async with http.ws_connect(url) as socket:
            with pytest.raises(aiohttp.WSServerHandshakeError) as refusal:
                await http.ws_connect(url)
            assert refusal.value.headers["handshake-status"] == "403"
            await socket.send_bytes(PING)
            await socket.send_bytes(Frame(int(url.query["service_id"]), CONTROL, {"type": "ping"}).encode())
            assert json.loads(Frame.decode(await socket.receive_bytes()).payload) == feishu.client_config

            feishu.frame_bytes = 300
            saying = asyncio.create_task(feishu.add_user("ou_mei", "Mei").says("你好"))
            parts = [Frame.decode(await socket.receive_bytes())]
            parts += [Frame.decode(await socket.receive_bytes()) for _ in range(int(parts[0].headers["sum"]) - 1)]
            assert [part.headers["seq"] for part in parts] == ["2", "1", "0"]
            await socket.send_bytes(parts[0].encode())
            answer = replace(parts[0], headers=parts[0].headers | {"biz_rt": "1"}, payload=b'{"code":200}')
            await socket.send_bytes(answer.encode())
            callback = await saying
            assert (callback.acknowledged, callback.attempts) == (True, 1)
            assert json.loads(b"".join(part.payload for part in reversed(parts))) == callback.payload
            # The used address, the ping for another service, and the frame that came back unanswered.
            assert len(feishu.refusals) == 3
