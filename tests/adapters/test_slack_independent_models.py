"""Our Slack payloads, validated by slack_sdk's own models."""

import json

import pytest
from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block
from slack_sdk.models.views import View

from adapters.slack import blocks, views
from adapters.slack.api import SlackApi
from adapters.slack.channel import SlackChannel
from adapters.slack.settings import Slack
from engine.contracts.card import Action
from engine.contracts.delivery import Home, HomeSection
from tests.support.slack_samples import made_samples

CARDS = ("confirmation", "clarification", "approval", "escalation")
KINDS = (*CARDS, *(f"closed {card}" for card in CARDS), "answer", "status", "report", "text")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return made_samples(tmp_path_factory.mktemp("samples") / "workspace")


def parts_of(message):
    return SlackChannel(SlackApi(Slack(api_url="http://127.0.0.1/"), None), None, None).split(message)


def assert_valid(sent):
    """The models validate as they are written out, and drop whatever they do not know."""
    assert [block.to_dict() for block in Block.parse_all(sent)] == sent


def assert_valid_view(view):
    assert View(**view).to_dict() == view


def forms_in(sent):
    buttons = [button for block in sent if block["type"] == "actions" for button in block["elements"]]
    return [json.loads(button["value"]) for button in buttons if button["action_id"].startswith(blocks.OPENS_FORM)]


def test_every_kind_of_message_passes(samples):
    assert set(samples.messages) == set(KINDS)
    for messages in samples.messages.values():
        for part in (part for message in messages for part in parts_of(message) if not part.attachments):
            assert_valid(blocks.content_of(part)["blocks"])


def test_app_home_passes_empty_and_with_cards(samples):
    shown = [views.home_view(home) for home in samples.homes]
    assert {bool(forms_in(view["blocks"])) for view in shown} == {True, False}
    for view in shown:
        assert_valid_view(view)


def test_modals_for_a_reason_and_for_an_answer_pass(samples):
    cards = [message for kind in CARDS for message in samples.messages[kind]]
    forms = [form for message in cards for form in forms_in(blocks.blocks_of(message))]
    assert {form["key"] for form in forms} == {"reason", "text", "person", "question"}
    for form in forms:
        assert_valid_view(views.form_view(form, from_home=False))


@pytest.mark.parametrize("filler", ["报", "&", "<@U0GRACE01> "])
def test_card_stretched_past_every_limit_passes_once_split(samples, filler):
    real, long = samples.messages["approval"][0], filler * 4000
    actions = [Action(id=f"choose:{number}", label=long[:200]) for number in range(40)]
    form = real.card.actions[-1].form.model_copy(update={"label": long})
    card = real.card.model_copy(update={"actions": actions, "form": form})
    stretched = real.model_copy(update={"title": long, "body": long, "fields": [("Note", long)], "card": card})
    parts = parts_of(stretched)
    for part in parts:
        assert_valid(blocks.blocks_of(part))
    (form,) = forms_in(blocks.blocks_of(parts[-1]))
    assert_valid_view(views.form_view(form, from_home=False))
    assert_valid_view(views.home_view(Home(sections=[HomeSection(title="Waiting on me", items=[stretched])])))
    with pytest.raises(SlackObjectFormationError):
        assert_valid(blocks.blocks_of(stretched))
