"""The manifest, held against what the emulator demands of each call."""

import json

import pytest
from typer import Exit

from adapters.slack.commands import manifest
from adapters.slack.manifest import SCOPES
from tests.support.forked import ForkedStage, errand
from tests.support.office import NOW
from tests.support.stories import PATIENCE, until

EVENTS = ["app_home_opened", "app_mention", "message.im"]


def test_manifest_is_for_socket_mode_unless_it_is_given_an_address():
    sockets = json.loads(errand("slack", "manifest").stdout)
    assert sockets["settings"] == {
        "socket_mode_enabled": True,
        "event_subscriptions": {"bot_events": EVENTS},
        "interactivity": {"is_enabled": True},
        "token_rotation_enabled": False,
    }
    tabs = {"home_tab_enabled": True, "messages_tab_enabled": True, "messages_tab_read_only_enabled": False}
    assert (sockets["features"]["app_home"], sockets["oauth_config"]["scopes"]) == (tabs, {"bot": list(SCOPES)})

    http = json.loads(errand("slack", "manifest", "--url", "https://example.com/errand/", "--name", "跑腿").stdout)
    address = "https://example.com/errand/slack/events"
    assert http["settings"]["socket_mode_enabled"] is False
    assert http["settings"]["event_subscriptions"] == {"request_url": address, "bot_events": EVENTS}
    assert http["settings"]["interactivity"] == {
        "request_url": address,
        "message_menu_options_url": address,
        "is_enabled": True,
    }
    assert (http["display_information"]["name"], http["features"]["bot_user"]["display_name"]) == ("跑腿", "Errand")


def test_address_that_already_ends_in_the_path_is_kept(capsys):
    manifest(address := "https://example.com/slack/events")
    assert json.loads(capsys.readouterr().out)["settings"]["interactivity"]["request_url"] == address


@pytest.mark.parametrize(
    ("name", "url"), [("", None), ("E" * 36, None), ("Errand", "example.com"), ("Errand", "http://example.com")]
)
def test_name_or_address_that_slack_would_refuse_is_wrong_usage(name, url, capsys):
    with pytest.raises(Exit) as stopped:
        manifest(url, name)
    assert stopped.value.exit_code == 2
    assert ("--url" if url else "--name") in capsys.readouterr().err


async def test_claim_with_a_file_and_lost_replies_needs_no_scope_beyond_the_manifests(starter):
    starter.edit("people.csv", "london,en,jun,", "london,en,oliver,")
    async with ForkedStage(starter.without_reports().root, sockets=True) as stage:
        slack, tom, oliver = stage.slack, stage.people["tom"], stage.people["oliver"]
        slack.scopes = SCOPES
        slack.add_channel("C0PRIVATE", "private", is_private=True)
        await stage.start(NOW)
        for channel in ("C0SALES01", "C0PRIVATE"):
            slack.faults.inject("chat.postMessage", "lost_reply")
            await tom.mentions_bot(channel, "Good morning")
            await slack.channel(channel).next_message(timeout=PATIENCE)
        slack.faults.inject("chat.postMessage", "lost_reply")
        await tom.says("I need £42.50 back for a client lunch", [("receipt.pdf", b"%PDF-1.7 lunch")], stub=True)
        await tom.clicks(await tom.next_card(PATIENCE), "Confirm")
        card = await oliver.next_card(PATIENCE)
        await oliver.opens_home()
        await until(lambda: oliver.home)
        await oliver.clicks(card, "Approve")
        await tom.next_message("has been paid", PATIENCE)
        assert [file.data for one in oliver.messages for file in one.files] == [b"%PDF-1.7 lunch"]
        assert slack.refusals == []
        called = {call.method for call in slack.calls}
        assert called >= {"conversations.history", "conversations.replies", "files.info", "users.info", "chat.update"}
