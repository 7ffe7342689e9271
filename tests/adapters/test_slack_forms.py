"""Forms as modals, between the emulator and a stand-in for the engine."""

import asyncio
import random

import pytest
from slack_sdk.models.views import View, ViewStateValue

from adapters.pickers import DoesNotFit
from adapters.slack.emulator.blocks import checked_view
from adapters.slack.forms import modals
from adapters.slack.forms.drawing import modal_of
from adapters.slack.forms.filled import Filled, Metadata
from engine.contracts.card import Action, Card
from engine.contracts.delivery import Home, HomeSection, Message
from engine.contracts.form import Field, Form, Option
from engine.contracts.ports import FormRefused

CARD = Card(id="card", kind="confirmation", actions=[Action(id="edit", label="Edit", opens_form=True)])
MARKUP = "<!channel> *R&D* <@U0GRACE01>"


def options(*values):
    return [Option(value=value, label=value.title()) for value in values]


def field(name, widget, entry="", **details):
    return Field(name=name, widget=widget, entry=entry, **{"label": name.title()} | details)


def items(count):
    columns = [
        field("item", "text"),
        field("price", "money", options=options("GBP", "CNY")),
        field("subtotal", "money", is_read_only=True),
    ]
    return field("items", "rows", [{"item": f"no. {n}", "price": f"GBP {n}.50"} for n in range(count)], columns=columns)


EVERY_WIDGET = [
    field("note", "text", MARKUP, label=f"Note {MARKUP}"),
    field("story", "long_text", "two\nlines"),
    field("people", "number", "12.5"),
    field("fee", "money", "JPY 900", options=options("GBP", "CNY")),
    field("day", "date", "2027-01-20"),
    field("days", "period", "2027-01-20 to 2027-01-22"),
    field("half", "period", "2027-01-20 afternoon"),
    field("clock", "time", "18:30"),
    field("at", "datetime", is_required=False),
    field("span", "timespan", "2027-01-20 22:00 to 2027-01-21 02:00"),
    field("urgent", "boolean", "no"),
    field("kind", "choice", "taxi", options=options("taxi", "meal")),
    field("systems", "choices", ["vpn"], options=options("vpn", "wiki", "crm")),
    field("owner", "choice", "jun", shown="周军", options=options("amy"), is_searched=True),
    field("city", "choice", "Lhasa", options=options("beijing"), is_open=True),
    field("quote", "file", ["a.pdf", "b" * 90 + ".pdf"], endings=["pdf"]),
    items(2),
]


def form_of(fields, **details):
    defaults = {"card_id": "card", "action": "submit", "title": "Order", "submit": "Send", "zone": "Asia/Shanghai"}
    return Form(fields=fields, **defaults | details)


class Forms:
    def __init__(self, *fields):
        self.fields, self.errors, self.refusal, self.may_answer = list(fields), {}, "", asyncio.Event()
        self.may_answer.set()

    async def open(self, click):
        await self.check(click)
        return form_of(self.fields)

    async def check(self, click):
        await self.may_answer.wait()
        if self.refusal:
            raise FormRefused(self.refusal)
        return self.errors

    async def search(self, click, name, words):
        return [one for one in options(*(f"user{n}" for n in range(300))) if words.lower() in one.value]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(modals, "ENGINE_SECONDS", 2.4)


async def opened(line, *fields):
    line.inbox.forms = Forms(*fields)
    await line.send(Message(body="Order", card=CARD))
    await line.screen.clicks(await line.screen.next_card(), "Edit")
    return line.screen.open_modal


@pytest.mark.parametrize("way", ["slack", "slack_socket"])
async def test_every_widget_starts_from_what_was_understood_and_gives_back_what_was_picked(line_to, way):
    line = await line_to(way)
    modal, oliver = await opened(line, *EVERY_WIDGET), line.screen
    assert View(**modal.raw["view"]).to_dict() == modal.raw["view"]
    assert (dict(modal.fields)[f"Note {MARKUP}"], dict(modal.fields)["Owner"]) == (MARKUP, "周军")
    assert len(await oliver.searches(modal, "Owner", "")) == 100
    assert await oliver.searches(modal, "Owner", "nobody") == []

    await oliver.fills(modal, {"2. Item": "dock", "Quote": [("c.pdf", b"%PDF-")], "At: date": "2027-02-01"})
    await oliver.clicks(modal, "Remove row 1")
    await oliver.clicks(modal, "Add a row")
    assert [dict(modal.fields)[label] for label in ("1. Item", "2. Item")] == ["dock", ""]
    answers = {"2. Item": "cable", "2. Price": "3", "2. Price: currency": "CNY", "Urgent": "Yes", "City": "Köln"}
    answers |= {
        "Systems": ["Wiki", "Crm"],
        "Owner": "User277",
        "Quote: files to keep": ["1"],
        "Span: end time": "03:15",
    }
    await oliver.submits(modal, answers)
    assert (oliver.modal_errors, line.inbox.events) == ({"at:time": "Fill this in too."}, [])

    line.inbox.forms.errors = {"days": "Too long.", "": "They clash."}
    await oliver.submits(modal, {"At: time": "09:00"})
    assert (oliver.modal_errors, line.inbox.events) == (
        {"days:start_date": "Too long.", "note:value": "They clash."},
        [],
    )

    line.inbox.forms.errors, line.inbox.is_away = {}, True
    assert not (await oliver.submits(modal)).acknowledged
    line.inbox.is_away = False
    sent = (await oliver.submits(modal)).payload["view"]["state"]["values"]
    assert all(state.keys() <= ViewStateValue.attributes for block in sent.values() for state in block.values())
    (click,) = line.inbox.events
    assert click.values == {one.name: one.entry for one in EVERY_WIDGET} | {
        "at": "2027-02-01 09:00",
        "span": "2027-01-20 22:00 to 2027-01-21 03:15",
        "urgent": "yes",
        "systems": ["wiki", "crm"],
        "owner": "user277",
        "city": "Köln",
        "quote": ["b" * 90 + ".pdf"],
        "items": [{"item": "dock", "price": "GBP 1.50"}, {"item": "cable", "price": "CNY 3"}],
    }
    assert [await line.channel.fetch(file) for file in click.files["quote"]] == [("c.pdf", b"%PDF-")]
    assert (click.card_id, click.action, oliver.open_modal, line.stage.slack.refusals) == ("card", "submit", None, [])


async def test_rows_beyond_a_modals_room_are_left_to_the_chat(line_to):
    line = await line_to("slack")
    assert await opened(line, items(25)) is None
    assert (await line.inbox.next()).action == "edit"
    modal = await opened(line, items(24))
    await line.screen.clicks(modal, "Add a row")
    assert "type the others in the chat" in modal.text
    await line.screen.submits(modal)
    assert (await line.inbox.next()).values == {"items": items(24).entry}


async def test_entries_can_bring_up_other_choices_and_a_closed_form_says_so(line_to):
    line = await line_to("slack")
    modal, forms = await opened(line, field("people", "number"), field("room", "choice")), line.inbox.forms
    forms.fields[1], forms.errors = field("room", "choice", options=options("oak")), {"room": "Which room?"}
    await line.screen.submits(modal, {"People": "6"})
    assert "Which room?" in modal.text
    forms.refusal = "This was withdrawn."
    await line.screen.submits(modal, {"Room": "Oak"})
    assert (modal.body, modal.fields, line.inbox.events) == ("This was withdrawn.", [], [])


async def test_slow_engine_costs_neither_the_modal_nor_the_submission(line_to, monkeypatch):
    monkeypatch.setattr(modals, "ENGINE_SECONDS", 0.01)
    line = await line_to("slack")
    forms = line.inbox.forms = Forms(field("people", "number", "3"))
    home = Home(sections=[HomeSection(title="Mine", items=[Message(body="Order", card=CARD)])])
    await line.channel.show_home(line.address, home)
    forms.may_answer.clear()
    assert (await line.screen.clicks(line.screen.home, "Edit")).acknowledged
    modal = line.screen.open_modal
    assert modal.body == "Getting the form…"
    forms.may_answer.set()
    await line.screen.until(lambda: modal.fields)
    forms.may_answer.clear()
    await line.screen.submits(modal)
    click = await line.inbox.next()
    assert (click.values, click.from_home) == ({"people": "3"}, True)


def test_any_form_is_within_slacks_limits_and_comes_back_unchanged_or_is_not_drawn():
    dice, drawn = random.Random(16), 0

    def words():
        return dice.choice(["x", "报", "&", MARKUP]) * dice.choice([1, 1, 1, 20, 75, 76, 3001])

    def stretched(one):
        changes = {"label": words(), "hint": words(), "is_required": dice.random() < 0.5}
        if one.widget == "rows":
            return items(dice.choice([1, 3, 20, 50])).model_copy(update=changes)
        if dice.random() < 0.5:
            changes["entry"] = [words(), "other"] if isinstance(one.entry, list) else words()
        if one.options:
            changes["options"] = [Option(value=f"V{n}", label=words()) for n in range(dice.choice([0, 1, 100]))]
        return one.model_copy(update=changes)

    for _ in range(80):
        fields = list(map(stretched, dice.sample(EVERY_WIDGET, 3)))
        form = form_of(fields, title=words()[:200], submit=words(), about=[("About", words()[:3000])])
        try:
            view = modal_of(form, "zh", Metadata(card="card", action="submit", home=False), {})
        except DoesNotFit:
            continue
        drawn += 1
        entries = Filled(checked_view(view, "modal", {}), is_submitted=True).entries
        assert entries == {one.name: one.entry for one in fields}
    assert drawn > 40
