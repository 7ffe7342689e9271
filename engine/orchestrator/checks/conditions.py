"""Whether a rule's condition can ever hold. One that cannot would drop its approval without a word."""

from collections.abc import Collection, Iterator

from config.problems import Fault, suggest
from config.workflows import Workflow
from config.workspace import Workspace
from engine.orchestrator.inputs.types import DAY_PARTS
from ontology.rules import NUMBER_TESTS, Condition, RuleBook, as_number
from ontology.turtle import local_name

_BOUNDS = (("above", "atLeast"), ("below", "atMost"))
_EITHER = NUMBER_TESTS | {"equals"}


def condition_faults(
    condition: Condition, workflow: Workflow, workspace: Workspace, rulebook: RuleBook, columns: Collection[str]
) -> Iterator[Fault]:
    name, here = condition.name, (condition.source,)
    noun, testable = _testable(condition, workflow, columns)
    if name not in testable:
        yield (
            here,
            f"There is no {noun} called `{name}`.",
            suggest(name, testable, otherwise=_HINTS.get(condition.source, "")),
        )
        return
    for test in condition.tests.keys() - testable[name]:
        yield (test,), f"`{name}` cannot be tested with er:{test}.", f"Use er:{', er:'.join(sorted(testable[name]))}."
    lows, highs = ([one.toPython() for test in tests for one in condition.literals(test)] for tests in _BOUNDS)
    if lows and highs and max(lows) > min(highs):
        yield here, f"`{name}` can never be both over {max(lows)} and under {min(highs)}.", "Correct a limit."
    if condition.source == "requester":
        yield from _directory_faults(condition, workspace)
    elif condition.source == "input" and name.removesuffix(".currency") in _money_inputs(workflow):
        yield from _never_equal(condition, [code.lower() for code in workspace.settings.currencies.accepted])
    elif condition.source == "input" and (spec := workflow.inputs.get(name)) and spec.of:
        terms = rulebook.terms(spec.of)
        for node in condition.tests.get("isA", ()):
            if terms and not any(rulebook.is_a(term, node) for term in terms):
                fix = suggest(local_name(node), [local_name(term.node) for term in terms])
                yield ("isA",), f"`{name}` can never be a `{local_name(node)}`.", fix
        yield from _never_equal(condition, [term.code.lower() for term in terms])


def _money_inputs(workflow: Workflow) -> list[str]:
    return [name for name, spec in workflow.inputs.items() if spec.type == "money"]


_HINTS = {"result": "Write TASK.FIELD, for a task of the workflow that calls a tool."}


def _testable(
    condition: Condition, workflow: Workflow, columns: Collection[str]
) -> tuple[str, dict[str, frozenset[str]]]:
    """What this kind of condition tests, and the tests that suit each."""
    if condition.source == "requester":
        return "column of people.csv", dict.fromkeys(columns, _EITHER)
    if condition.source == "result":
        task, _, field = condition.name.partition(".")
        calls = [name for name, spec in workflow.tasks.items() if spec.tool]
        return "result", {f"{name}.{field or 'FIELD'}": _EITHER for name in calls if name == task or task not in calls}
    text, found = frozenset({"equals"}), {}
    for name, spec in workflow.inputs.items():
        is_number = spec.type in ("money", "number", "period", "duration")
        found[name] = NUMBER_TESTS if is_number else text | {"isA"} if spec.of else text
        parts = {
            "money": {"currency": text},
            "person": dict.fromkeys(columns, _EITHER),
            **dict.fromkeys(("date", "period"), dict.fromkeys(DAY_PARTS, NUMBER_TESTS)),
        }
        found |= {f"{name}.{part}": tests for part, tests in parts.get(spec.type, {}).items()}
    return "input", found


def _directory_faults(condition: Condition, workspace: Workspace) -> Iterator[Fault]:
    ids, name = [person.id for person in workspace.directory], condition.name
    listed = {"office": list(workspace.settings.offices), "id": ids, "manager": [*ids, ""]}
    yield from _never_equal(condition, listed.get(name, []))
    if condition.tests.keys() & NUMBER_TESTS:
        odd = [one for one in workspace.directory if one.facts.get(name) and as_number(one.facts[name]) is None]
        for person in odd[:1]:
            yield (
                ("requester",),
                f"The `{name}` of {person.id} is not a number.",
                "Write digits there, or use er:equals.",
            )


def _never_equal(condition: Condition, values: list[str]) -> Iterator[Fault]:
    for value in map(str, condition.tests.get("equals", ())):
        if values and value.lower() not in values:
            yield ("equals",), f"`{condition.name}` can never be `{value}`.", suggest(value, values)
