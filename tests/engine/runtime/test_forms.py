"""A request's form, and inputs that depend on each other."""

import pytest

from bot.company import load_company
from engine.contracts.ports import FormRefused
from engine.contracts.request import Click
from tests.support.office import open_office
from tests.support.processes import booked, company

DESK = """
    inputs:
      people: {type: number, label: People}
      desk: {type: term, label: Desk, choices: {tool: free_desks, args: {people: "{{ people }}"}, value: name}}
      host: {type: text, label: Host, default: "{{ requester.partner }}"}
      why: {type: text, label: Why, when: people > 4}
      plan: {type: file, label: Plan, kinds: [pdf], required_when: people > 8}
    checks:
      - {expect: people != 7, refuse: "{{ people }} is unlucky."}
      - {expect: people > 1, warn: A desk for one?}
    tasks:
      boss: {approver: manager}
      book: {tool: book, args: {what: "{{ people }} {{ desk }} {{ host }} {{ why }}"}}
"""
KIT = """
    inputs:
      items: {type: list, label: Items, columns: {item: {type: text, label: Item}}}
      deposit: {type: money, label: Deposit, when: '"laptop" in items.item'}
    tasks:
      book: {tool: book, args: {what: "{{ items.item | join('+') }} {{ deposit.amount if deposit else 0 }}"}}
"""
PAPERS = """
    inputs:
      contract: {type: file, label: Contract}
      annex: {type: file, label: Annex}
      keeper: {type: text, label: Keeper, default_from: {tool: owner_of, args: {code: 1}, value: owner}}
    tasks:
      book: {tool: book, args: {what: "{{ contract[0].name }} {{ annex[0].name }} {{ keeper }}"}}
"""


@pytest.fixture
async def office(starter):
    company(starter, desk=DESK, papers=PAPERS, kit=KIT).sql("INSERT INTO desks VALUES ('Nook', 4), ('Hall', 10)")
    starter.sql("INSERT INTO owners VALUES (1, 'Archive')")
    async with open_office(starter) as opened:
        yield opened


def files(folder, *names):
    for name in names:
        (folder / name).write_text(name)
    return [str(folder / name) for name in names]


def on(card, who, action, **values):
    return Click(id="-", channel="terminal", account=who, card_id=card.card.id, action=action, values=values)


async def test_choices_conditions_and_defaults_follow_the_earlier_inputs(office, starter):
    assert "no “Desk” for that" in (await office.say("ann", "desk for 11")).text("ann")
    card = (await office.say("ann", "6")).cards("clarification")["ann"].card
    assert [action.id for action in card.actions] == ["choose:Hall", "form", "cancel"]
    assert "Why?" in (await office.click("ann", "choose:Hall")).text("ann")
    await office.say("ann", "A workshop")
    assert "7 is unlucky." in (await office.say("ann", "People: 7")).text("ann")
    confirmation = (await office.say("ann", "1")).cards("confirmation")["ann"].text
    assert ("“Why” does not apply" in confirmation, "A desk for one?" in confirmation) == (True, True)
    await office.click("ann", "confirm")
    await office.click("max", "approve")
    assert booked(starter) == ["1 Hall pat None"]


async def test_a_form_starts_from_what_was_understood_and_is_checked_again(office, starter):
    forms = office.chat.dry_run.running.engine.forms
    card = (await office.say("ann", "desk for 3")).cards("clarification")["ann"]
    form = await forms.open(on(card, "ann", "form"))
    assert {field.name: field.entry for field in form.fields} == {
        "people": "3", "desk": "", "host": "pat", "why": "", "plan": []
    }  # fmt: skip
    assert [option.value for option in form.fields[1].options] == ["Nook", "Hall"]
    assert list(await forms.check(on(card, "ann", "submit", people="6", desk="Nook"))) == ["desk"]
    assert await forms.check(on(card, "ann", "submit", people="4", desk="Nook")) == {}
    with pytest.raises(FormRefused, match="not yours"):
        await forms.open(on(card, "bob", "form"))
    assert list((await office.click("ann", "form")).cards("form")) == ["ann"]
    assert "not yours" in (await office.click("bob", "submit", "c2", people="2")).text("bob")
    assert "cannot be entered" in (await office.click("ann", "submit", requester="bob")).text("ann")
    await office.click("ann", "submit", people="4", desk="Nook", host="Why: me")
    assert "closed" in (await office.click("ann", "submit", "c2", people="2", desk="Hall")).text("ann")
    await office.click("ann", "confirm")
    await office.click("max", "approve")
    assert booked(starter) == ["4 Nook Why: me None"]


async def test_a_condition_reads_a_column_of_a_list(office, starter):
    for item, more in (("mouse", {}), ("laptop", {"deposit": "50"})):
        await office.say("ann", "kit")
        await office.click("ann", "form")
        await office.click("ann", "submit", items=[{"item": "bag"}, {"item": item}], **more)
        await office.click("ann", "confirm")
    assert booked(starter) == ["bag+mouse 0", "bag+laptop 50.00"]


async def test_reading_a_part_of_an_input_that_may_be_left_out_is_warned_of_and_reaches_the_operators(starter):
    company(starter, kit=KIT.replace(" if deposit else 0", ""))
    assert ["may be left out" in warning.message for warning in load_company(starter.root).warnings] == [True]
    async with open_office(starter) as office:
        await office.say("ann", "kit")
        assert "has a fault" in (await office.click("ann", "submit", "c1", items=[{"item": "bag"}])).text("op")


async def test_a_required_file_is_asked_for_and_taking_it_off_voids_the_request(office, tmp_path):
    await office.say("ann", "desk for 9")
    await office.click("ann", "form")
    assert "needs “Plan”" in (await office.click("ann", "submit", desk="Hall", why="All hands")).text("ann")
    assert "must be one of pdf" in (await office.do({"as": "ann", "files": files(tmp_path, "a.txt")})).text("ann")
    heard = await office.do({"as": "ann", "files": files(tmp_path, "b.pdf")})
    assert ("Plan", "b.pdf") in heard.cards("confirmation")["ann"].fields
    await office.click("ann", "confirm")
    heard = await office.say("ann", "remove b.pdf")
    assert ("max" in heard.outcomes(), "needs “Plan”" in heard.text("ann")) == (True, True)


async def test_files_that_could_be_either_input_are_asked_about(office, starter, tmp_path):
    heard = await office.do({"as": "ann", "say": "papers", "files": files(tmp_path, "x.pdf", "y.pdf")})
    assert "which file is which" in heard.text("ann")
    await office.click("ann", "choose:y.pdf")
    await office.click("ann", "choose:x.pdf")
    await office.click("ann", "confirm")
    assert booked(starter) == ["y.pdf x.pdf Archive"]
