"""The rules as a decision table: a row for each, a column for each thing that is tested, and one for the approver."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rdflib import URIRef

from bot.designer.controls import Control, Form
from bot.designer.editing.turtle_text import Description, parts_in, texts_in
from bot.designer.panel import Panel
from bot.designer.panels import order, rules
from bot.designer.panels.conditions import Test
from bot.designer.panels.context import WorkflowFiles
from bot.designer.panels.operands import Operand, for_rules
from bot.designer.panels.people import name_in_a_cell, selector_called
from bot.designer.panels.spreadsheets import APPROVER, WHO, Cells, cells_in, limits_in
from bot.designer.working_copy import Invalid
from config.text import Text
from engine.i18n import _, pgettext
from engine.orchestrator.planning.graph import ancestors
from ontology.turtle import ER, local_name

MAX_ROWS, _MOST_PASTED = 100, 50_000
_SPARE_ROWS = 2
_SIGNS = {"above": ">", "atLeast": "≥", "below": "<", "atMost": "≤"}
_ANY = ("", "-", "—", "–", "*", "any", "all", "任意", "不限", "全部", "所有")
_TITLE, _GRID = _("Decision table"), pgettext("table", "Rules")
_ABOUT = _(
    "Every row whose cells all fit adds its approver, on top of the steps that every request has. "
    "An empty cell fits anything. Write limits as > 5000, ≤ 8000 or 1000-5000. Empty a row to remove its rule."
)
_PASTE, _PASTE_HINT = _("Or paste a whole table, with its headings"), _("It replaces all the rows above.")
_IN_ROW = _("Row {number}: {problem}")
_NO_APPROVER = _("It names no approver.")
_BOTH_WAYS = _("Two rows ask the same approvers in opposite orders. Put them in one order.")
_TOO_MANY = _("A table has at most {count} rows.")


@dataclass
class Grid(Control):
    """Its value has the cells of each row by column. Under "" is the name of the row's rule."""

    widget = "grid"
    columns: dict[str, Text] = field(default_factory=dict, kw_only=True)
    spare_rows = _SPARE_ROWS

    def read(self, form: Form) -> list[Cells]:
        numbers = sorted(
            int(found[1]) for name in set(form) if (found := re.fullmatch(rf"{self.name}\.(\d{{1,4}})\.{WHO}", name))
        )
        rows = [{key: form.get(f"{self.name}.{at}.{key}", "").strip() for key in ("", *self.columns)} for at in numbers]
        return [
            {key: cell for key, cell in row.items() if cell} for row in rows if any(row[key] for key in self.columns)
        ]

    def shown(self, value: list[Cells]) -> Text:
        return Text.same("; ".join(" | ".join(cell for key, cell in row.items() if key) for row in value))


class Pasted(Control):
    widget = "long_text"

    def read(self, form: Form) -> str:
        # A leading tab is an empty cell.
        return pasted if (pasted := form.get(self.name, "")).strip() else ""

    def check(self, value: str) -> None:
        if len(value) > _MOST_PASTED:
            raise Invalid(_TOO_MANY.format(count=MAX_ROWS))


class _Row(NamedTuple):
    rule: str
    tests: list[Test]
    approvers: list[str]
    # True if its approvers are asked after those of the row before.
    follows: bool


def panel(context: WorkflowFiles) -> Panel | None:
    if context.workflow.report:
        return None
    table, operands = _Table(context), for_rules(context)
    cells = table.cells()
    usual = [f"input:{name}" for name in (*context.workflow.inputs, *context.workflow.totals)]
    usual = [key for key in usual if key in operands and (operands[key].choices or "above" in operands[key].tests)]
    used = [key for row in cells for key in row if key in operands]
    keys = [key for key in operands if key in (*used, *usual, "requester:department")]
    columns = {key: _heading(operands[key]) for key in keys} | {WHO: APPROVER}
    wanted: list[list[_Row]] = []
    grid = Grid("table", _GRID, cells, lambda rows: wanted.append(table.read(rows)), columns=columns)
    pasted = Pasted(
        "pasted", _PASTE, "", lambda text: wanted.append(table.read(cells_in(text, operands))), hint=_PASTE_HINT
    )
    return Panel(_TITLE, [grid, pasted], "rules", _ABOUT, finish=lambda: table.write(wanted[-1]))


def _heading(operand: Operand) -> Text:
    label = operand.label.map(lambda words: re.sub("^“([^“]*)”$", r"\1", words))
    return (
        Text.same("{label} ({unit})").format(label=label, unit=operand.unit.map(str.strip)) if operand.signs else label
    )


class _Table:
    def __init__(self, context: WorkflowFiles) -> None:
        self._context, self._operands = context, for_rules(context)
        self.rules = {subject: rule for subject, rule in context.own_rules() if self._fits(rule)}

    def _fits(self, rule: Description) -> bool:
        """Other rules are not in the table, and stay as they are."""
        additions, tests = parts_in(rule, ER.adds), rules.tests_of(self._context, rule)
        if len(additions) != 1 or ER.approver not in additions[0] or {ER.validFrom, ER.validUntil} & rule.keys():
            return False
        try:
            return ER.quorum not in additions[0] and _same(self._tests(self._cells_of(tests)), tests)
        except Invalid:
            return False

    def cells(self) -> list[Cells]:
        """Rules with the same conditions share a row, if their approvers are asked in turn."""
        context, rows, last = self._context, list[Cells](), ""
        for subject, rule in self.rules.items():
            found = self._cells_of(rules.tests_of(context, rule))
            cells = {key: found[key] for key in self._operands if key in found}
            who = " / ".join(name_in_a_cell(context, selector) for selector in _approvers(rule))
            (step,) = texts_in(parts_in(rule, ER.adds)[0], ER.task)
            if (
                rows
                and rows[-1] == {**cells, "": rows[-1][""], WHO: rows[-1][WHO]}
                and last in ancestors(context.steps, step)
            ):
                rows[-1][WHO] += f", {who}"
            else:
                rows.append({"": local_name(subject), **cells, WHO: who})
            last = step
        return rows

    def _cells_of(self, tests: list[Test]) -> Cells:
        parts: dict[str, list[str]] = {}
        for test in tests:
            typed = test.typed(self._context.language)
            parts.setdefault(test.operand.key, []).append(
                f"{_SIGNS[test.test]} {typed}" if test.test in _SIGNS else typed
            )
        return {key: re.sub(r"^≥ (\d\S*); ≤ (\d\S*)$", r"\1-\2", "; ".join(typed)) for key, typed in parts.items()}

    def read(self, rows: list[Cells]) -> list[_Row]:
        """A cell with several approvers in turn gives a row for each. Raises Invalid."""
        if len(rows) > MAX_ROWS:
            raise Invalid(_TOO_MANY.format(count=MAX_ROWS))
        found = []
        for number, cells in enumerate(rows, 1):
            try:
                tests = self._tests(cells)
                in_turn = enumerate(self._approvals(cells.get(WHO, "")))
                found += [_Row(cells.get("", ""), tests, approvers, at > 0) for at, approvers in in_turn]
            except Invalid as invalid:
                raise Invalid(_IN_ROW.format(number=number, problem=invalid.words)) from None
        return found

    def _approvals(self, cell: str) -> Iterator[list[str]]:
        always = [spec.approver for spec in self._context.workflow.tasks.values() if not spec.when]
        in_turn = [part for part in re.split(r"[,，、;；+→&\n]|->|\bthen\b|\band\b", cell) if part.strip()]
        if not in_turn:
            raise Invalid(_NO_APPROVER)
        for part in in_turn:
            approvers = [
                selector_called(self._context, name) for name in re.split(r"/|\bor\b|或", part) if name.strip()
            ]
            # A company's own table often lists the manager in every row.
            if approvers and (approvers not in always or approvers in map(_approvers, self.rules.values())):
                yield list(dict.fromkeys(approvers))

    def _tests(self, cells: Cells) -> list[Test]:
        tests: list[Test] = []
        for key, operand in self._operands.items():
            cell = unicodedata.normalize("NFKC", cells.get(key, "")).strip()
            if cell.casefold() in _ANY:
                continue
            if "above" in operand.tests and ("equals" not in operand.tests or re.search("[<>≤≥]", cell)):
                tests += limits_in(operand, cell)
            else:
                tests.append(
                    Test(operand, "within" if "within" in operand.tests else "equals", operand.codes(cells[key]))
                )
        return tests

    def write(self, rows: list[_Row]) -> None:
        context, left = self._context, dict(self.rules)
        matched: dict[int, Description] = {}
        for is_it in (self._is_the_same, self._has_its_name, self._tests_the_same_things):
            for at, row in enumerate(rows):
                fitting = (
                    subject
                    for subject, rule in left.items()
                    if _approvers(rule) == row.approvers and is_it(subject, row)
                )
                if at not in matched and (subject := next(fitting, None)):
                    matched[at] = left.pop(subject)
        for at, row in enumerate(rows):
            if (rule := matched.get(at)) is None:
                matched[at] = self._add(row)
            elif not _same(rules.tests_of(context, rule), row.tests):
                rules.put_tests(context, rule, row.tests)
        for subject in left:
            rules.remove_rule(context, subject)
        self._put_in_order(rows, [parts_in(matched[at], ER.adds)[0] for at in range(len(rows))])

    def _add(self, row: _Row) -> Description:
        context, rule = self._context, Description()
        rule[ER.because] = []
        rules.put_tests(context, rule, row.tests)
        taken = [name for addition in order.additions(context) for name in texts_in(addition, ER.task)]
        rule[ER.adds] = [rules.new_addition(context, row.approvers, {}, taken)]
        rules.add_rule(context, rule)
        return rule

    def _put_in_order(self, rows: list[_Row], additions: list[Description]) -> None:
        """As the cells say. Otherwise steps keep their order, and new ones come last."""
        steps = self._context.steps
        names = [texts_in(addition, ER.task)[0] for addition in additions]
        pairs = {(names[at - 1], name) for at, name in enumerate(names) if rows[at].follows and names[at - 1] != name}
        if all(later in steps and earlier in ancestors(steps, later) for earlier, later in pairs) and {*names} <= {
            *steps
        }:
            return
        waiting = sorted(
            dict.fromkeys(names), key=lambda name: len(ancestors(steps, name)) if name in steps else len(steps)
        )
        ordered: list[str] = []
        while waiting:
            ready = (
                name for name in waiting if not any(earlier in waiting for earlier, later in pairs if later == name)
            )
            if (name := next(ready, None)) is None:
                raise Invalid(_BOTH_WAYS)
            waiting.remove(name)
            ordered.append(name)
        for addition in order.additions(self._context):
            if (name := texts_in(addition, ER.task)[0]) in ordered:
                after, before = (
                    [other for other in texts_in(addition, word) if other not in ordered]
                    for word in (ER.after, ER.before)
                )
                sure = [
                    other
                    for first in texts_in(addition, ER.after)
                    if first in steps
                    for other in order.own_before(self._context, first)
                ]
                order.put_names(
                    addition,
                    ER.after,
                    [
                        *(other for other in sure if other in self._context.workflow.tasks),
                        *after,
                        *ordered[: ordered.index(name)],
                    ],
                )
                order.put_names(addition, ER.before, before)

    def _is_the_same(self, subject: URIRef, row: _Row) -> bool:
        return _same(rules.tests_of(self._context, self.rules[subject]), row.tests)

    def _has_its_name(self, subject: URIRef, row: _Row) -> bool:
        return local_name(subject) == row.rule

    def _tests_the_same_things(self, subject: URIRef, row: _Row) -> bool:
        return rules.shape_of(rules.tests_of(self._context, self.rules[subject])) == rules.shape_of(row.tests)


def _approvers(rule: Description) -> list[str]:
    return texts_in(parts_in(rule, ER.adds)[0], ER.approver)


def _same(first: list[Test], second: list[Test]) -> bool:
    return len(first) == len(second) and all(test in second for test in first)
