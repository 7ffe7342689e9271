"""What is well written and yet suspect.

A rule may apply to nobody today, or its wording give another figure. A task may send what a tool ignores, or read what
it never gives.
"""

import operator
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from rdflib import Literal

from config.problems import Fault, KeyPath, suggest
from config.templates import references
from config.tools.sql import SqlToolSpec
from config.workflows import TaskSpec
from config.workspace import Workspace
from engine.contracts.ports import Catalog
from engine.nlp.numbers import CHINESE, number_of
from engine.orchestrator.checks.conditions import subjects_of
from engine.orchestrator.checks.templates import stray_characters
from engine.orchestrator.inputs.base import InputType
from engine.orchestrator.inputs.reader import InputReader
from ontology.rules import Condition, Rule, RuleBook, as_number

_DIGITS = re.compile(r"(?<![a-z0-9.])[0-9]+(?:[,.][0-9]+)*(?: ?[百千万亿]+|[kw](?![a-z]))?")
_COMPARED = re.compile(
    r"(?:above|over|below|under|than|at least|at most|up to|exceed\w*|超过|超出|高于|低于|大于|小于|不足|达到|满)"
    rf"[\s£$¥€]*({_DIGITS.pattern}|[{CHINESE}]+)"
)
# A percentage for a fraction, and days for hours.
_OTHER_UNITS = (Decimal(1), Decimal("0.01"), Decimal(24))
_ALL_MUST_HOLD = "A rule applies only when all its conditions hold: for either of two, write two rules."
_COMPARE = {"above": operator.gt, "atLeast": operator.ge, "below": operator.lt, "atMost": operator.le}


def rule_doubts(
    rule: Rule, reader: InputReader, workspace: Workspace, rulebook: RuleBook, columns: Collection[str]
) -> Iterator[Fault]:
    yield from _stale_figures(rule, workspace.settings.currencies.accepted.values())
    by_subject: dict[tuple[str, str], list[Condition]] = {}
    for condition in rule.conditions:
        subject = "" if condition.source == "requester" else condition.name
        by_subject.setdefault((condition.source, subject), []).append(condition)
    for (source, name), conditions in by_subject.items():
        testable = subjects_of(conditions[0], reader, columns)[conditions[0].name]
        terms = reader.inputs[name].terms if source == "input" and name in reader.inputs else ()
        if terms and not reader.inputs[name].is_closed_list:
            # A name that is on no list, or several choices together, may meet them.
            continue
        if testable.is_in_directory:
            yield from _nobody_fits(conditions, workspace)
        elif terms:
            departments = workspace.directory.departments
            if not any(all(rulebook.holds(test, term, departments) for test in conditions) for term in terms):
                yield (source,), f"No `{name}` meets all the conditions.", _ALL_MUST_HOLD
        elif not _some_value_fits(conditions, testable.least, testable.most):
            yield (source,), f"No possible `{name}` meets the conditions.", f"Correct a limit. {_ALL_MUST_HOLD}"


def lapsed(rule: Rule, rules: Sequence[Rule], today: date) -> Iterator[Fault]:
    """One that has been succeeded by another is kept for requests about earlier days."""
    in_force = [other for other in rules if not other.valid_until or other.valid_until >= today]
    # One that tests more, and has always stood beside it, is for other requests.
    tested = {condition.name for condition in rule.conditions}
    heirs = [other for other in in_force if other.valid_from or all(test.name in tested for test in other.conditions)]
    still_added = {addition.task_id for other in heirs for addition in other.additions}
    if gone := [addition.task_id for addition in rule.additions if addition.task_id not in still_added]:
        message = f"The rule ended on {rule.valid_until}, and no other adds `{gone[0]}`."
        yield ("validUntil",), message, "Correct the date, write its successor, or remove it."


def _nobody_fits(conditions: Sequence[Condition], workspace: Workspace) -> Iterator[Fault]:
    def by_name(written: str) -> str:
        """A department may be written by its path or an alias."""
        department = workspace.directory.departments.get(written)
        return department.name if department else written

    people = [
        person.facts | {"department": by_name(person.facts.get("department", ""))} for person in workspace.directory
    ]
    conditions = [
        replace(test, tests={**test.tests, "equals": tuple(Literal(by_name(each)) for each in test.literals("equals"))})
        if test.is_on_department
        else test
        for test in conditions
    ]
    faults: list[Fault] = []
    for condition in conditions:
        column = _column(condition)
        cells = {facts.get(column, "").lower() for facts in people}
        for value in map(str, condition.literals("equals")):
            if value.lower() not in cells:
                fix = f"{suggest(value.lower(), cells - {''})} Or correct people.csv."
                faults.append((("equals",), f"Nobody's `{column}` is `{value}` today.", fix))
    fitting = (all(_meets(test, facts.get(_column(test), "")) for test in conditions) for facts in people)
    if not (faults or any(fitting)):
        message = "Nobody in people.csv meets the conditions today, so the rule never applies."
        faults.append(((conditions[0].source,), message, f"Correct one of the two. {_ALL_MUST_HOLD}"))
    yield from faults


def _column(condition: Condition) -> str:
    return condition.name if condition.source == "requester" else condition.name.partition(".")[2] or "id"


def _meets(condition: Condition, cell: str) -> bool:
    """As the rule book would judge, without a query for each of ten thousand people."""
    wanted = [str(value).lower() for value in condition.literals("equals")]
    if wanted and cell.lower() not in wanted:
        return False
    number = as_number(cell)
    return all(number is not None and _COMPARE[test](number, limit) for test, limit in condition.limits.items())


def _some_value_fits(conditions: Sequence[Condition], least: Decimal | None, most: Decimal | None) -> bool:
    edges = [limit for condition in conditions for limit in condition.limits.values()]
    if not edges:
        texts = [str(value) for condition in conditions for value in condition.literals("equals")]
        return not texts or any(all(_meets(condition, text) for condition in conditions) for text in texts)
    edges += [edge for edge in (least, most) if edge is not None]
    # If any number fits, then so does an edge, a number beyond one, or the middle of two.
    trials = {edge + step for edge in edges for step in (-1, 0, 1)} | {(a + b) / 2 for a in edges for b in edges}
    possible = [trial for trial in trials if (least is None or trial >= least) and (most is None or trial <= most)]
    return any(all(_meets(condition, f"{trial:f}") for condition in conditions) for trial in possible)


def _stale_figures(rule: Rule, rates: Collection[Decimal]) -> Iterator[Fault]:
    limits = [(test, limit) for condition in rule.conditions for test, limit in condition.limits.items()]
    because = rule.additions[0].task.because
    factors = {*_OTHER_UNITS, *rates}
    for words in dict.fromkeys(because.variants.values() if because else ()):
        compared = _figures(_COMPARED.findall(words.lower()))
        figures = _figures(_DIGITS.findall(words.lower())) | compared
        meant = {figure * factor for figure in figures.values() for factor in factors}
        unsaid = [test for test, limit in limits if limit not in meant]
        known = {limit for _, limit in limits} | {addition.task.quorum for addition in rule.additions}
        # Once every limit is said, a figure that is not compared with anything is something else, such as a clause.
        for written, figure in (figures if unsaid else compared).items():
            if not any(figure * factor in known for factor in factors):
                fix = f"Write {{{{ {unsaid[0]} }}}} there, which stands for the limit." if unsaid else "Correct it."
                yield ("because",), f"The wording says {written}, and no condition of the rule does.", fix
                break


def _figures(written: Sequence[str]) -> dict[str, Decimal]:
    return {words: figure for words in written if (figure := number_of(words)) is not None}


def task_doubts(task: TaskSpec, tasks: Mapping[str, TaskSpec], catalog: Catalog) -> Iterator[Fault]:
    """`tasks` are all that its workflow may have."""
    tool = _sql_tool(task, catalog)
    follow_ups = repr((tool.undo, tool.lookup, tool.pending, tool.recover)) if tool else ""
    for name, argument in task.args.items():
        yield from stray_characters(("args", name), argument)
        if tool and name not in tool.required_args and name not in follow_ups:
            fix = f"Remove it, or use :{name} in the tool's SQL."
            yield ("args", name), f"`{tool.name}` does not use the argument `{name}`.", fix
        for earlier, field in re.findall(r"\btasks\.(\w+)\.(\w+)", repr(argument)):
            if earlier in tasks:
                yield from _absent(("args", name), field, _sql_tool(tasks[earlier], catalog))
    for index, check in enumerate(task.checks):
        for field in re.findall(r"\bresult\.(\w+)", check.expect):
            yield from _absent(("checks", index, "expect"), field, tool)


def input_doubts(task: TaskSpec, inputs: Mapping[str, InputType], catalog: Catalog) -> Iterator[Fault]:
    """Arguments that would fail for some requests, once those had been approved."""
    for argument, template in task.args.items():
        whole = re.fullmatch(r"\{\{ *(\w+) *\}\}", str(template))
        kind = inputs.get(whole[1]) if whole else None
        if kind and kind.widget in ("choices", "rows") and _sql_tool(task, catalog):
            fix = f"Write {{{{ {kind.name} | json }}}}."
            yield ("args", argument), f"`{kind.name}` is a list, which a column of a database may not take.", fix
        for name, part in references(template):
            spec = inputs[name].spec if name in inputs else None
            if not (part and spec and (spec.when or (spec.optional and spec.default is None))):
                continue
            is_tested = re.search(rf"\b{name}\b(?!\.)|\bdefault\(", f"{template} {task.when}")
            if not (is_tested or (spec.when and spec.when == task.when)):
                fix = f"Write {{{{ {name}.{part} if {name} else none }}}}."
                yield ("args", argument), f"`{name}` may be left out, and then has no `{part}`.", fix


def _sql_tool(task: TaskSpec, catalog: Catalog) -> SqlToolSpec | None:
    """Only if no other tool may be called in its place."""
    tool = catalog.describe(task.tool or "")
    return tool if isinstance(tool, SqlToolSpec) and not (task.needs or tool.fallback) else None


def _absent(path: KeyPath, field: str, tool: SqlToolSpec | None) -> Iterator[Fault]:
    # A star or a procedure gives columns that the SQL does not name, and a poll gives a result of its own.
    if tool is None or tool.pending or field.isdigit() or re.search(r"(?i)(?<!\()\*|^\s*(call|exec)", tool.sql):
        return
    words = set(re.findall(r"\w+", tool.sql))
    if field not in (fields := {*words, *map(str.lower, words), *tool.map_output, "changed"}):
        yield path, f"The SQL of `{tool.name}` gives no `{field}`.", suggest(field, fields)
