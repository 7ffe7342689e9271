"""A type of input is one class, and nothing else knows it by name."""

import ast
import json
import re
from decimal import Decimal
from pathlib import Path

import jsonschema
import pytest
import yaml

from bot.company import load_company
from config import input_types
from config.problems import WorkspaceError
from config.schemas import file_schemas, write_schemas
from config.text import Text
from config.workflows import InputSpec
from engine.orchestrator.inputs import base, values
from engine.orchestrator.inputs.types import TYPES
from engine.orchestrator.planning.explanation import Explanation
from ontology.rules import NUMBER_TESTS
from tests.support.office import open_office
from tests.support.planning import PREFIXES

ROOT = Path(__file__).parents[3]
WORKFLOW = """
name: parcel
title: Parcel
examples: [Ship a parcel of 3 kg, Please ship this parcel, I want to ship a parcel]
keywords: [parcel]
inputs:
  weight: {type: weight, heaviest: 30, label: Weight, ask: "How heavy is it?"}
tasks:
  ship: {tool: ship, args: {grams: "{{ weight.grams }}"}}
done: "{{ weight }} is on its way."
"""
RULE = """
:Heavy a er:Rule ; er:workflow "parcel" ; er:because "It is heavy." ; er:when [ er:input "weight" ; er:above 10 ] ;
    er:adds [ er:task "approval" ; er:approver "manager" ; er:before "ship" ] .
"""
TOOL = "name: ship\nkind: python\ndescription: Ships it\nfunction: tools/ship.py:ship\neffect: write\nsandbox: true\n"


@pytest.fixture
def parcels(starter):
    class Weight(base.InputType, name="weight"):
        class Spec(InputSpec):
            heaviest: int = 100

        parts = ("grams",)

        def hear(self, said):
            return [Decimal(kilos) for kilos in re.findall(r"([0-9.]+) ?kg", said.text)]

        def accept(self, candidate, today):
            if candidate > self.spec.heaviest:
                raise values.Unusable(Text.same("That is too heavy."))
            typed = f"{candidate} kg"
            return values.Reading({"grams": int(candidate * 1000)}, Text.same(typed), typed, {"": candidate})

        def testable(self, columns):
            return {"": values.Testable(NUMBER_TESTS)}

        @classmethod
        def unit(cls, base_currency):
            return Text.same(" kg")

    starter.write("workflows/parcel.yaml", WORKFLOW)
    starter.write("rules/parcel.ttl", PREFIXES + RULE)
    starter.write("tools/ship.yaml", TOOL)
    starter.write("tools/ship.py", "def ship(grams: int) -> dict:\n    return {}\n")
    file_schemas.cache_clear()
    yield starter
    del TYPES["weight"], input_types.SPECS["weight"]
    file_schemas.cache_clear()


async def test_one_class_makes_a_type_that_is_asked_for_ruled_on_and_sent_to_a_tool(parcels):
    async with open_office(parcels) as office:
        assert "How heavy is it?" in (await office.say("tom", "Please ship this parcel")).text("tom")
        assert "That is too heavy." in (await office.say("tom", "31 kg")).text("tom")
        assert "12.5 kg" in (await office.say("tom", "12.5kg")).text("tom")
        (manager,) = (await office.click("tom", "confirm")).cards("approval")
        assert "12.5 kg is on its way." in (await office.click(manager, "approve")).text("tom")
        (run,) = await office.runs()
        assert run.plan.task("ship").args == {"grams": 12500}


def test_the_same_class_gives_it_checks_an_explanation_and_an_editor_schema(parcels):
    company = load_company(parcels.root)
    _, rules = Explanation(company.planner.workflow("parcel"), company.rulebook, "CNY").sections()["rules"]
    assert "“Weight” is above 10 kg" in rules[0].en

    write_schemas(parcels.root)
    editor = jsonschema.Draft202012Validator(json.loads(parcels.read(".schemas/workflow.json")))
    assert editor.is_valid(yaml.safe_load(WORKFLOW))
    assert not editor.is_valid(yaml.safe_load(WORKFLOW.replace("heaviest: 30", "looks: past")))

    parcels.edit("workflows/parcel.yaml", "weight.grams", "weight.gram")
    with pytest.raises(WorkspaceError, match="Did you mean `grams`"):
        load_company(parcels.root)


@pytest.mark.parametrize(
    ("keys", "line", "told"),
    [
        ("type: dat\n    looks: past", 0, "`dat` is not a type of input.\n  fix: Did you mean `date`?"),
        ("type: date\n    look: past", 1, "`look` is not a known key.\n  fix: Did you mean `looks`?"),
        ("type: date\n    looks: back", 1, "It should be 'past' or 'future'."),
        ("type: time\n    usual_hours: 9-5", 1, "is not a range of hours within one day.\n  fix: Write it as 08:00"),
        ("type: text\n    looks: past", 1, " or a timespan has `looks`."),
        ("type: term", -1, "a term needs its choices."),
        ("type: number", -1, "the default is not a number."),
    ],
)
def test_a_mistake_in_an_input_is_named_with_its_line_and_its_fix(starter, keys, line, told):
    start = starter.read("workflows/expense.yaml").splitlines().index("    type: date") + 1
    starter.edit("workflows/expense.yaml", "type: date\n    looks: past", keys)
    with pytest.raises(WorkspaceError) as raised:
        load_company(starter.root)
    (problem,) = raised.value.problems
    assert told in str(problem)
    assert problem.line == start + line


def test_keys_that_any_type_could_have_to_no_effect_still_load(starter):
    starter.edit("workflows/expense.yaml", "type: money", "type: money\n    max: 5\n    working_days: false")
    assert load_company(starter.root).planner.workflow("expense")


def names_in(node):
    return {part.value for part in ast.walk(node) if isinstance(part, ast.Constant) and part.value in TYPES}


def is_a_type(node):
    return isinstance(node, ast.Attribute) and node.attr == "type"


def switches(source):
    """The lines that tell types apart: by their names, by a table of them, or by their classes."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Compare() if any(map(is_a_type, [node.left, *node.comparators])):
                is_of_an_input = re.search(r"\b(spec|kind|inputs|wanted)\b", ast.unparse(node))
                found = is_of_an_input and not all(map(is_a_type, [node.left, *node.comparators]))
                found = found or names_in(node) - {"text"}
            case ast.Match() if any(map(is_a_type, ast.walk(node.subject))):
                found = names_in(node)
            case ast.Subscript(slice=key) | ast.Call(func=ast.Attribute(attr="get"), args=[key, *_]):
                table = ast.unparse(node)
                found = names_in(key) if table.startswith("TYPES") else re.search(r"spec\.type$", ast.unparse(key))
            case ast.ImportFrom(module=str(module)):
                found = module.startswith("engine.orchestrator.inputs.types.")
            case _:
                found = False
        if found:
            yield node.lineno


@pytest.mark.parametrize(
    "source",
    [
        "field.type == 'money'",
        "spec.type in _WORDS",
        "match spec.type, value:\n    case 'term', _: pass",
        "_UNITS.get(spec.type)",
        "TYPES['date']",
        "from engine.orchestrator.inputs.types.money import MoneyInput",
    ],
)
def test_each_way_of_switching_on_a_type_is_noticed(source):
    assert list(switches(source))


def test_no_other_file_switches_on_a_type():
    packages = ("adapters", "bot", "config", "engine", "jobs", "ontology")
    files = [file for package in packages for file in (ROOT / package).rglob("*.py")]
    others = [file for file in files if file.parent != ROOT / "engine/orchestrator/inputs/types"]
    assert len(others) < len(files)
    assert [f"{file}:{line}" for file in others for line in switches(file.read_text("utf-8"))] == []
