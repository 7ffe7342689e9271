"""The rules as a decision table: a row for each, a column for each thing that is tested, and one for the approver."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rdflib import URIRef

from bot.designer.controls import Control, Form, parse_number
from bot.designer.editing.turtle_text import Description, parts_in, texts_in
from bot.designer.panel import Panel
from bot.designer.panels import order, rules
from bot.designer.panels.conditions import Test
from bot.designer.panels.context import WorkflowFiles
from bot.designer.panels.operands import Operand, for_rules
from bot.designer.panels.people import selector_called
from bot.designer.working_copy import Invalid
from config.approvers import person_in
from config.text import Text
from engine.i18n import _, pgettext
from engine.i18n.punctuation import COMMA
from engine.orchestrator.planning.graph import ancestors
from ontology.turtle import ER, local_name

MAX_ROWS, _MOST_PASTED = 100, 50_000
WHO = "who"
_SPARE_ROWS = 2
_SIGNS = {"above": ">", "atLeast": "≥", "below": "<", "atMost": "≤"}
# What stands before a figure, and after it. 以上 and 以下 take the figure in, as they do in law.
_BEFORE = {
    "atLeast": "≥|>=|at least|from|不低于|不少于|至少|大于等于|满",
    "atMost": "≤|<=|at most|up to|不超过|不高于|至多|小于等于",
    "above": ">|above|over|more than|超过|大于|高于",
    "below": "<|below|under|less than|小于|低于|不足|不满|少于",
}
_AFTER = {"atLeast": r"\+|or more|and above|and over|及?以上", "atMost": "or less|and below|and under|及?以下|以内"}
_ANY = ("", "-", "—", "–", "*", "any", "all", "任意", "不限", "全部", "所有")
_APPROVER_HEADINGS = ("approver", "approvers", "who", "审批人", "审批", "批准人")
_TITLE, _GRID, APPROVER = _("Decision table"), pgettext("table", "Rules"), pgettext("table", "Also approved by")
_ABOUT = _(
    "Every row whose cells all fit adds its approver, on top of the steps that every request has. "
    "An empty cell fits anything. Write limits as > 5000, ≤ 8000 or 1000-5000. Empty a row to remove its rule."
)
_PASTE, _PASTE_HINT = _("Or paste a whole table, with its headings"), _("It replaces all the rows above.")
_IN_ROW = _("Row {number}: {problem}")
_NO_LIMIT = _("“{words}” does not say above or below. Write it as > 5000, ≤ 5000 or 1000-5000.")
_NO_APPROVER = _("It names no approver.")
_NO_HEADING = _("No field is called “{words}”. The headings can be: {headings}.")
_NO_APPROVER_COLUMN = _("The first row must have the headings, and one of them must be “{heading}”.")
_HEADING_TWICE = _("Two headings mean “{words}”. Make one column of them.")
_BOTH_WAYS = _("Two rows ask the same approvers in opposite orders. Put them in one order.")
_TOO_MANY = _("A table has at most {count} rows.")

Cells = dict[str, str]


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
    cells = [table.cells(subject) for subject in table.rules]
    usual = [f"input:{name}" for name in (*context.workflow.inputs, *context.workflow.totals)]
    usual = [key for key in usual if key in operands and (operands[key].choices or "above" in operands[key].tests)]
    used = [key for row in cells for key in row if key in operands]
    keys = [key for key in operands if key in (*used, *usual, "requester:department")]
    columns = {key: _heading(operands[key]) for key in keys} | {WHO: APPROVER}
    wanted: list[list[_Row]] = []
    grid = Grid("table", _GRID, cells, lambda rows: wanted.append(table.read(rows)), columns=columns)
    pasted = Pasted(
        "pasted", _PASTE, "", lambda text: wanted.append(table.read(table.cells_in(text), 2)), hint=_PASTE_HINT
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

    def cells(self, subject: URIRef) -> Cells:
        rule, directory = self.rules[subject], self._context.workspace.directory
        names = [who if directory.get(person_in(who)) is None else str(person_in(who)) for who in _approvers(rule)]
        cells = self._cells_of(rules.tests_of(self._context, rule))
        return {
            "": local_name(subject),
            **{key: cells[key] for key in self._operands if key in cells},
            WHO: " / ".join(names),
        }

    def _cells_of(self, tests: list[Test]) -> Cells:
        parts: dict[str, list[str]] = {}
        for test in tests:
            typed = test.typed(self._context.language)
            parts.setdefault(test.operand.key, []).append(
                f"{_SIGNS[test.test]} {typed}" if test.test in _SIGNS else typed
            )
        return {key: "; ".join(typed) for key, typed in parts.items()}

    def cells_in(self, pasted: str) -> list[Cells]:
        """As a spreadsheet copies them. Raises Invalid."""
        text = pasted.lstrip("\ufeff\n").replace("\r", "\n")
        delimiter = next((sign for sign in "\t|;" if sign in text.partition("\n")[0]), ",")
        rows = [row for row in csv.reader(io.StringIO(text), delimiter=delimiter) if "".join(row).strip(" -:")]
        headings, *rest = rows or [[]]
        keys = [self._key_of(heading) for heading in headings]
        if WHO not in keys:
            raise Invalid(_NO_APPROVER_COLUMN.format(heading=APPROVER))
        for key, heading in zip(keys, headings, strict=True):
            if key and keys.count(key) > 1:
                raise Invalid(_HEADING_TWICE.format(words=heading[:40]))
        for row in rest:
            for cell in (cell for at, cell in enumerate(row) if cell.strip() and not "".join(keys[at : at + 1])):
                raise Invalid(_NO_HEADING.format(words=cell[:40], headings=self._headings))
        return [{key: cell.strip() for key, cell in zip(keys, row, strict=False) if key} for row in rest]

    @property
    def _headings(self) -> Text:
        return COMMA.join([*(operand.label for operand in self._operands.values() if "." not in operand.key), APPROVER])

    def _key_of(self, heading: str) -> str:
        names = {key: (*operand.headings, *operand.label.variants.values()) for key, operand in self._operands.items()}
        names[WHO] = (*_APPROVER_HEADINGS, *APPROVER.variants.values())
        whole, bare, unit = (
            _folded(heading),
            *map(_folded, re.sub(r"[)）]\s*$", "", heading).replace("（", "(").partition("(")[::2]),
        )
        for key, called in names.items():
            signs = map(_folded, self._operands[key].signs) if key != WHO else ()
            # Another unit, such as 万元, would change every figure below it.
            if whole in map(_folded, called) or (bare in map(_folded, called) and unit in signs):
                return key
        if whole:
            raise Invalid(_NO_HEADING.format(words=heading[:40], headings=self._headings))
        return ""

    def read(self, rows: list[Cells], first: int = 1) -> list[_Row]:
        """A cell with several approvers in turn gives a row for each. Raises Invalid."""
        if len(rows) > MAX_ROWS:
            raise Invalid(_TOO_MANY.format(count=MAX_ROWS))
        found = []
        for number, cells in enumerate(rows, first):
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
                tests += _limits(operand, cell)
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


def _limits(operand: Operand, cell: str) -> Iterator[Test]:
    parts = re.split(
        r"\s*(?:;|,(?!\d{3})|\band\b(?! (?:above|over|below|under))|且|(?<=\S) (?=[<>≤≥]))\s*", cell.casefold()
    )
    for part in filter(None, parts):
        if span := re.fullmatch(r"(?:from )?([^<>≤≥]*\d[^-~–—]*?) ?(?:[-~–—到至]|\bto\b) ?(\D{0,4}\d.*)", part):
            low, high = map(operand.number, span.groups())
            # In 1-5万 the scale is that of both ends, and in 3000-2万 it is not.
            scale = re.search("万|k", span[2])
            if scale and not re.search("万|k", span[1]) and (scaled := parse_number(f"{low}{scale[0]}")) < high:
                low = scaled
            yield from (Test(operand, "atLeast", low), Test(operand, "atMost", high))
            continue
        forms = [
            *((test, f"(?:{words})(.+)") for test, words in _BEFORE.items()),
            *((test, f"(.+?)(?:{words})") for test, words in _AFTER.items()),
        ]
        found = next(((test, match[1]) for test, form in forms if (match := re.fullmatch(form, part))), None)
        if found is None:
            raise Invalid(_NO_LIMIT.format(words=cell[:40]))
        yield Test(operand, found[0], operand.number(found[1]))


def _approvers(rule: Description) -> list[str]:
    return texts_in(parts_in(rule, ER.adds)[0], ER.approver)


def _same(first: list[Test], second: list[Test]) -> bool:
    return len(first) == len(second) and all(test in second for test in first)


def _folded(words: str) -> str:
    return re.sub(r"[\s_“”\"*]", "", unicodedata.normalize("NFKC", words)).casefold()
