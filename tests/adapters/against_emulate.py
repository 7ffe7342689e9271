"""The Slack adapter against Vercel's `emulate`. Only `make test-emulate` names this file, so only it runs it."""

import asyncio
import json
import os
import secrets
import socket
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import aiohttp
import pytest

from adapters.slack import blocks
from adapters.slack.api import SlackApi, SlackRefused
from adapters.slack.channel import SlackChannel
from adapters.slack.doctor import check_slack
from adapters.slack.inbound import SlackInbound
from adapters.slack.settings import Slack
from config.settings import group_model
from engine.contracts.ports import OutboundMessage
from engine.contracts.request import RemoteFile
from tests.support.postgres import free_port
from tests.support.slack_samples import made_samples

PROGRAM = Path(__file__).parents[2] / ".emulate/node_modules/emulate/dist/index.js"
# The emulator's own first channel and member.
CHANNEL, MEMBER = "C000000001", "U000000001"
TOKEN = "xoxb-test"
BOT = {"app_id": "A0000001", "bot_id": "B0000001", "bot_user_id": "U0000BOT1"}
SEED = {
    "oauth_apps": [BOT | {"client_id": "1.1", "client_secret": "x", "name": "Errand", "redirect_uris": []}],
    "tokens": [BOT | {"token": TOKEN, "type": "bot", "user_id": BOT["bot_user_id"]}],
}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return made_samples(tmp_path_factory.mktemp("samples") / "workspace")


@pytest.fixture
def origin(tmp_path):
    port, seed = free_port(), tmp_path / "seed.json"
    address = f"http://127.0.0.1:{port}"
    seed.write_text(json.dumps({"slack": SEED}))
    options = ["--service", "slack", "--host", "127.0.0.1", "--port", str(port), "--base-url", address, "--seed", seed]
    with subprocess.Popen([os.environ.get("NODE", "node"), PROGRAM, "start", *options], cwd=tmp_path) as emulator:
        try:
            while not is_listening(port):
                assert emulator.poll() is None, "The emulator did not start."
                time.sleep(0.05)
            yield address
        finally:
            emulator.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
async def api(origin):
    async with aiohttp.ClientSession() as session:
        api = SlackApi(Slack(bot_token=TOKEN, signing_secret="unused", api_url=f"{origin}/api/"), session)
        call = api.client.api_call

        async def in_the_body(method, *, http_verb="POST", params=None, **rest):
            """Slack reads arguments from the query too, where the SDK puts some. This emulator does not."""
            form = {name: value for name, value in (params or {}).items() if value is not None}
            return await call(method, **rest | ({"data": form} if form else {}))

        api.client.api_call = in_the_body
        yield api


@pytest.fixture
def channel(api, samples, monkeypatch):
    # This emulator has no rate limit to keep to.
    monkeypatch.setattr("adapters.pacing.Pace.take", lambda self, address: asyncio.sleep(0))
    return SlackChannel(api, samples.workspace.directory, samples)


def outbound(address, message):
    return OutboundMessage(secrets.token_hex(6), address, message)


async def history(api, conversation):
    return (await api.client.conversations_history(channel=conversation, limit=200))["messages"]


async def test_every_kind_of_message_is_stored_as_it_was_sent(api, channel, samples):
    parts = [part for kind in samples.messages.values() for message in kind for part in channel.split(message)]
    sent = {}
    for part in (part for part in parts if not part.attachments):
        receipt = await channel.send(outbound(MEMBER, part))
        sent[receipt["ts"]] = blocks.blocks_of(part)
    assert len(sent) > 30
    assert receipt["channel"].startswith("D")
    assert {one["ts"]: one["blocks"] for one in await history(api, receipt["channel"])} == sent


async def test_closed_card_replaces_the_open_one_and_is_posted_anew_once_that_is_deleted(api, channel, samples):
    card, closed = (channel.split(samples.messages[kind][0])[-1] for kind in ("approval", "closed approval"))
    receipt = await channel.send(outbound(MEMBER, card))
    assert await channel.update(outbound(MEMBER, closed), receipt, None) == receipt
    (shown,) = await history(api, receipt["channel"])
    assert shown["blocks"] == blocks.blocks_of(closed)
    await api.client.chat_delete(**receipt)
    again = await channel.update(outbound(MEMBER, closed), receipt, None)
    assert [one["ts"] for one in await history(api, receipt["channel"])] == [again["ts"]] != [receipt["ts"]]


async def test_post_whose_reply_was_lost_is_found_in_a_channel_and_in_a_thread(api, channel, samples):
    first = outbound(CHANNEL, samples.messages["text"][0])
    parent = await channel.send(first)
    second = outbound(f"{CHANNEL} {parent['ts']}", samples.messages["text"][0])
    reply = await channel.send(second)
    assert await channel.send(replace(first, maybe_sent=True)) == parent
    assert await channel.send(replace(second, maybe_sent=True)) == reply
    unsent = await channel.send(replace(second, id="never-arrived", maybe_sent=True))
    thread = (await api.client.conversations_replies(channel=CHANNEL, ts=parent["ts"]))["messages"]
    assert [one["ts"] for one in thread] == [parent["ts"], reply["ts"], unsent["ts"]]


async def test_reports_files_are_shared_once_and_download_unchanged(api, channel, samples):
    report = next(message for message in samples.messages["report"] if message.title.startswith("Daily"))
    parcels = [outbound(CHANNEL, part) for part in channel.split(report) if part.attachments]
    for one in parcels:
        receipt, (file,) = await channel.send(one), one.message.attachments
        fetched = await channel.fetch(RemoteFile(locator={"id": receipt["file"]}))
        assert fetched == (file.name, samples.files[file.ref])
    await channel.send(replace(parcels[0], maybe_sent=True))
    shared = [file["name"] for one in await history(api, CHANNEL) for file in one["files"]]
    assert sorted(Path(name).suffix for name in shared) == [".png", ".xlsx"]


async def test_every_home_is_published(channel, samples):
    for home in samples.homes:
        await channel.show_home(MEMBER, home)


async def test_forms_button_opens_its_modal_once_for_each_trigger(api, samples):
    class Inbox(list):
        def note(self, channel, kind, outcome):
            self.append(outcome)

    button = blocks.buttons(samples.messages["approval"][0].card)[-1]["elements"][-1]
    trigger = (await api.client.api_call("views.generateTriggerId", params={"user_id": MEMBER}))["trigger_id"]
    inbound = SlackInbound(api, Inbox(), samples.workspace.directory)
    pressed = {"type": "block_actions", "user": {"id": MEMBER}, "trigger_id": trigger, "actions": [button]}
    for _ in range(2):
        await inbound.dispatch_unsigned(pressed)
    assert inbound.inbox == ["form_opened", "form_not_opened"]


async def test_member_is_admitted_and_the_bot_is_not(channel):
    assert (await channel.admits(MEMBER), await channel.admits(BOT["bot_user_id"])) == (True, False)


async def test_unknown_channel_is_refused_with_its_fix(channel, samples):
    with pytest.raises(SlackRefused, match=r"channel_not_found.*/invite"):
        await channel.send(outbound("C0NOWHERE", samples.messages["text"][0]))


async def test_doctor_sees_the_bot_join_a_channel_and_tells_a_member_from_nobody(api, samples):
    grace, oliver = (samples.workspace.directory.get(name) for name in ("grace", "oliver"))
    people = [grace.model_copy(update={"accounts": {"slack": MEMBER}}), oliver]
    groups = {"sales": group_model()(slack_channel=CHANNEL)}
    assert (await check_slack(api, groups, people)).groups["sales"].message == "The bot is not in #general."
    await api.client.conversations_join(channel=CHANNEL)
    checkup = await check_slack(api, groups, people)
    assert (checkup.findings[0].status, checkup.groups["sales"].status) == ("ok", "ok")
    assert {person: verdict.status for person, verdict in checkup.people.items()} == {"grace": "ok", "oliver": "failed"}
