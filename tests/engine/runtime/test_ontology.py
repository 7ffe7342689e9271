"""What rules and inputs can do beyond the starter's."""

from datetime import timedelta

import pytest

from tests.support.office import NOW, open_office
from tests.support.planning import graph, plan, with_rule

CLAIM = "Reimburse my taxi, £18"
VISIT = """
name: visit
title: Site visit
examples: [arrange a site visit, plan a visit to a warehouse, schedule an inspection visit, 安排现场考察]
inputs:
  site:
    type: term
    label: Site
    choices: {tool: sites, args: {office: "{{ requester.office }}"}, value: code, label: name}
  host: {type: person, label: Host}
  length: {type: duration, label: Length, default: 2 hours}
tasks: {look: {tool: sites, args: {site: "{{ site }}", host: "{{ host }}", seconds: "{{ length.seconds }}"}}}
done: "{{ site }} with {{ host }}"
"""


async def test_rule_is_in_force_from_its_first_day_to_its_last_in_the_requesters_office(starter):
    company = with_rule(starter, 'er:validFrom "2026-12-15" ; er:validUntil "2026-12-16" ;')
    early = NOW.replace(hour=1)
    cases = [("tom", early), ("mei", early), ("mei", NOW + timedelta(days=1)), ("mei", early + timedelta(days=2))]
    assert ["extra" in graph(await plan(company, CLAIM, *case)) for case in cases] == [False, True, True, False]


async def test_rule_can_compare_a_directory_column_and_an_empty_cell_meets_no_test(starter):
    starter.edit("people.csv", "feishu\n", "feishu,grade\n")
    starter.edit("people.csv", "ou_demo_mei\n", "ou_demo_mei,9\n")
    starter.edit("people.csv", "Engineering,,\n", "Engineering,,,10\n")
    company = with_rule(starter, 'er:when [ er:requester "grade" ; er:below 10 ] ;')
    assert ["extra" in graph(await plan(company, CLAIM, who)) for who in ("mei", "tom", "hua")] == [True, False, False]


@pytest.mark.parametrize(
    ("test", "result", "reviewed"),
    [
        ("er:equals false", {"score": False}, True),
        ("er:equals false", {"score": 0}, True),
        ("er:equals false", {"score": True}, False),
        ('er:equals "Forged"', {"score": "forged"}, True),
        ("er:above 0.1", {"score": 0.1}, False),
        ("er:above 0.1", {"score": "0.11"}, True),
        # What cannot be judged is reviewed.
        ("er:above 0.1", {}, True),
        ("er:equals false", {}, True),
        ("er:equals false", {"score": None}, True),
        ("er:equals false", {"score": "false"}, True),
        ("er:equals 1", {"score": 1.0}, True),
    ],
)
async def test_rule_on_a_result_adds_a_review_to_the_running_graph(starter, backend, test, result, reviewed):
    starter.http_tool("payee_status", f"{backend.url}/payee")
    backend.script("/payee", *[result | {"on_hold": False}] * 2)
    with_rule(
        starter,
        f'er:when [ er:result "verify_identity.score" ; {test} ] ;',
        'er:approver "hr" ; er:after "manager_approval"',
    )
    async with open_office(starter) as office:
        await office.submit("tom", CLAIM)
        heard = await office.click("jun", "approve")
        assert (list(heard.cards("approval")), len(starter.payments)) == ((["hua"], 0) if reviewed else ([], 1))
        if reviewed:
            assert "has been paid" in (await office.click("hua", "approve")).text("tom")


async def test_choices_come_from_a_tool_and_two_people_of_one_name_mean_a_question(starter, backend):
    starter.http_tool("sites", f"{backend.url}/sites")
    starter.write("workflows/visit.yaml", VISIT)
    starter.edit("people.csv", "Sam Cole", "Tom Price")
    backend.script("/sites", *[[{"code": "W1", "name": "Dock Road"}, {"code": "W2", "name": "Mill Lane"}]] * 3, {}, 500)
    async with open_office(starter) as office:
        sites = (await office.say("grace", "arrange a site visit with Tom Price")).cards("clarification")["grace"]
        assert [action.label for action in sites.card.actions] == ["Dock Road", "Mill Lane", "Use a form…", "Cancel"]
        hosts = (await office.say("grace", "mill lane")).cards("clarification")["grace"]
        assert sorted(action.label for action in hosts.card.actions[:-2]) == ["Tom Price (sam)", "Tom Price (tom)"]
        assert "Mill Lane with Tom Price (sam)" in (await office.click("grace", "choose:sam")).text("grace")
        assert "could not be fetched" in (await office.say("grace", "arrange a site visit")).text("grace")
    assert backend.received[0].query == [("office", "london")]
    assert backend.received[3].query == [("site", "W2"), ("host", "sam"), ("seconds", "7200")]


async def test_draft_is_confirmed_again_once_a_rule_has_come_into_force(starter):
    with_rule(starter, 'er:validFrom "2026-12-16" ;')
    async with open_office(starter) as office:
        await office.say("mei", "报销12月14日打车费86元")
        await office.wait("24h")
        assert "Extra" in (await office.click("mei", "confirm")).cards("confirmation")["mei"].text
        assert (await office.click("mei", "confirm")).cards("approval")
