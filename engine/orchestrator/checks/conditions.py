"""Whether a rule's condition can ever hold. One that cannot would drop its approval without a word."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

from config.problems import Fault, suggest
from config.workspace import Workspace
from engine.orchestrator.inputs.base import EQUALS
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.values import Testable
from ontology.rules import NUMBER_TESTS, Condition, RuleBook, as_number
from ontology.turtle import local_name

_ANYTHING = Testable(NUMBER_TESTS | EQUALS)
_NOUNS = {"requester": "column of people.csv", "result": "result", "input": "input"}
_HINTS = {"result": "Write TASK.FIELD, for a task of the workflow that calls a tool."}


def condition_faults(
    condition: Condition, reader: InputReader, workspace: Workspace, rulebook: RuleBook, columns: Collection[str]
) -> Iterator[Fault]:
    name, source = condition.name, condition.source
    subjects = subjects_of(condition, reader, columns)
    if name not in subjects:
        fix = suggest(name, subjects, otherwise=_HINTS.get(source, ""))
        yield (source,), f"There is no {_NOUNS[source]} called `{name}`.", fix
        return
    tests = subjects[name].tests | ({"within"} if condition.is_on_department else set())
    for test in condition.tests.keys() - tests:
        yield (test,), f"`{name}` cannot be tested with er:{test}.", f"Use er:{', er:'.join(sorted(tests))}."
    lows, highs = _limits(condition, "above", "atLeast"), _limits(condition, "below", "atMost")
    if lows and highs and max(lows) > min(highs):
        yield (source,), f"`{name}` can never be both over {max(lows)} and under {min(highs)}.", "Correct a limit."
    if source == "requester":
        yield from _directory_faults(condition, workspace)
    elif source == "input" and name in reader.inputs and (terms := reader.inputs[name].terms):
        for node in condition.tests.get("isA", ()):
            if not any(rulebook.is_a(term, node) for term in terms):
                fix = suggest(local_name(node), [local_name(term.node) for term in terms])
                yield ("isA",), f"`{name}` can never be a `{local_name(node)}`.", fix
    yield from _never_equal(condition, subjects[name].values)
    departments = workspace.directory.departments
    for value in map(str, condition.literals("within") if "within" in tests else ()):
        if departments.get(value) is None:
            fix = suggest(value, [each.name for each in departments.called(value) or departments])
            yield ("within",), f"`{value}` is not one department.", fix


def subjects_of(condition: Condition, reader: InputReader, columns: Collection[str]) -> dict[str, Testable]:
    """All that a condition of this kind can name."""
    if condition.source == "requester":
        return dict.fromkeys(columns, Testable(_ANYTHING.tests, is_in_directory=True))
    if condition.source == "result":
        task, _, field = condition.name.partition(".")
        calls = [name for name, spec in reader.workflow.tasks.items() if spec.tool or spec.fields]
        return {f"{name}.{field or 'FIELD'}": _ANYTHING for name in calls if name == task or task not in calls}
    return dict.fromkeys(reader.workflow.totals, Testable(NUMBER_TESTS)) | {
        f"{name}.{part}" if part else name: testable
        for name, kind in reader.inputs.items()
        for part, testable in kind.testable(columns).items()
    }


def _limits(condition: Condition, *tests: str) -> list[Decimal]:
    return [limit.toPython() for test in tests for limit in condition.literals(test)]


def _directory_faults(condition: Condition, workspace: Workspace) -> Iterator[Fault]:
    ids, name = [person.id for person in workspace.directory], condition.name
    listed = {"office": list(workspace.settings.offices), "id": ids, "manager": [*ids, ""]}
    yield from _never_equal(condition, listed.get(name, []))
    if condition.tests.keys() & NUMBER_TESTS:
        for person in workspace.directory:
            if person.facts.get(name) and as_number(person.facts[name]) is None:
                fix = "Write digits there, or use er:equals."
                yield ("requester",), f"The `{name}` of {person.id} is not a number.", fix
                return


def _never_equal(condition: Condition, values: Sequence[str]) -> Iterator[Fault]:
    for value in map(str, condition.tests.get("equals", ())):
        if values and value.lower() not in values:
            yield ("equals",), f"`{condition.name}` can never be `{value}`.", suggest(value, values)
