"""Departments and people as inputs: what is heard, what is offered, and the rules about them."""

import pytest

from bot.company import load_company
from config.problems import WorkspaceError
from tests.support.office import NOW
from tests.support.planning import PREFIXES, plan
from tests.support.processes import company

DEPARTMENTS = """
departments:
  研发中心: {also_called: [R&D]}
  研发中心/算法部: {}
  研发中心/综合部: {}
  海外部/综合部: {}
  IT: {}
"""
RULES = f"""{PREFIXES}
:A a er:Rule ; er:workflow "move" ; er:because "So." ; er:when [ er:input "it" ; er:within "r&d" ] ;
    er:adds [ er:task "into" ; er:approver "ceo" ] .
:B a er:Rule ; er:workflow "move" ; er:because "So." ; er:when [ er:requester "department" ; er:within "研发中心" ] ;
    er:adds [ er:task "out_of" ; er:approver "ceo" ] .
"""


def asking(spec):
    return f"inputs: {{it: {{label: Choice, {spec}}}}}\ntasks: {{ok: {{approver: ceo}}}}"


@pytest.fixture
def files(starter):
    company(
        starter,
        move=asking("type: department"),
        review=asking("type: person, among: [Finance, 'person:vee']"),
        farewell=asking("type: person, may_have_left: true"),
        greet=asking("type: person"),
        promote=asking("type: person, among: director"),
    )
    starter.write("errand.yaml", starter.read("errand.yaml") + DEPARTMENTS)
    starter.edit("people.csv", "partner", "department")
    starter.edit("people.csv", "U4,pat", "U4,算法部")
    starter.write("rules/move.ttl", RULES)
    return starter


async def heard(loaded, text, who="max"):
    """The value, or else those on the buttons."""
    proposal = await plan(loaded, text, who)
    return [choice.value for choice in proposal.ask.choices] if proposal.ask else proposal.inputs["it"].value


async def test_a_department_or_person_is_heard_or_asked_for_and_never_guessed(files):
    loaded = load_company(files.root)
    for text, expected in {
        "move 到算法部": "算法部",
        "start a move: r&d": "研发中心",
        "start a move: IT": "IT",
        "start a move: 海外部的综合部": "海外部/综合部",
        "start a move: 综合部": ["研发中心/综合部", "海外部/综合部"],
        "review by Fay": "fay",
        "review": ["fin", "fay", "vee"],
        "start a review by Ann": ["fin", "fay", "vee"],
        "start a farewell: Gus's last day": "gus",
        "start a farewell: Ivy Tech": "ivy",
        "start a greet: Gus Gone": [],
    }.items():
        assert await heard(loaded, text) == expected, text
    assert await heard(loaded, "review by Fay", "fay") == ["fin", "vee"]
    assert "for you to choose" in (await plan(loaded, "promote", "vee")).reason.en

    for who, text, added in [
        ("ann", "move IT", {"out_of"}),
        ("max", "move 算法部", {"into"}),
        ("max", "move IT", set()),
    ]:
        assert {task.task_id for task in (await plan(loaded, text, who)).plan.tasks} == {"ok", *added}

    fay = loaded.workspace.directory.get("fay")
    for name, words, expected in [
        ("review", "", ["fin", "vee"]),
        ("greet", "asker", ["ann", "bob"]),
        ("farewell", "gone", ["gus"]),
        ("move", "综合", ["研发中心/综合部", "海外部/综合部"]),
    ]:
        reader = loaded.planner.reader(loaded.planner.workflow(name), fay)
        kind = reader.inputs["it"]
        assert [option.value for option in kind.options(words, "en")] == expected
        (candidate,) = reader.read_entry("it", kind.form_field(expected[0], "en").entry, NOW.date())
        assert kind.accept(candidate, NOW.date()).value == expected[0]


def test_a_set_or_a_rule_that_names_nothing_is_an_error(files):
    files.edit("rules/move.ttl", "r&d", "综合部")
    files.edit("workflows/review.yaml", "Finance", "finanse")
    with pytest.raises(WorkspaceError, match=r"(?s)`综合部` is not one department.*Did you mean `finance`"):
        load_company(files.root)
