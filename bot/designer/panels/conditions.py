"""The control for a condition: rows that must all hold, or a formula where rows cannot say it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import zip_longest
from typing import Any, NamedTuple

from bot.designer.controls import Control, Form, in_quotes
from bot.designer.keys import Keys
from bot.designer.panels.operands import Operand, Operands
from bot.designer.working_copy import Invalid
from config.text import Text
from engine.i18n import _, pgettext
from engine.orchestrator.planning.explanation import ALL_HOLD, OR
from engine.orchestrator.planning.explanation import TESTS as SENTENCES
from ontology.rules import NUMBER_TESTS

MAX_ROWS = 12
TESTS = {
    "above": pgettext("test", "is above"),
    "atLeast": pgettext("test", "is at least"),
    "below": pgettext("test", "is below"),
    "atMost": pgettext("test", "is at most"),
    "equals": pgettext("test", "is"),
    "differs": pgettext("test", "is not"),
    "within": pgettext("test", "is within"),
}
_SENTENCES = SENTENCES | {"differs": _("{subject} is not {value}")}
ALWAYS = pgettext("condition", "always")
_SIGNS = {"above": ">", "atLeast": ">=", "below": "<", "atMost": "<="}
_NUMBER = r"(-?\d+)(?![.\d])|'(-?\d+\.\d+)' \| decimal"
_STRING = r'"(?:[^"\\]|\\.)*"'
_WHAT = _("Choose what each row tests, or empty the row.")
_WRONG_TEST = _("For {label}, choose one of: {tests}.")
_ONE_OR_THE_OTHER = _("Use either the rows or the formula, and empty the other.")
_NO_BRACES = _("Write the formula without braces.")
_TOO_MANY = _("A condition has at most {count} rows.")


class Test(NamedTuple):
    operand: Operand
    test: str
    # A limit, or the codes of which one must fit.
    value: Decimal | list[str]

    def typed(self, language: str) -> str:
        return f"{self.value:f}" if isinstance(self.value, Decimal) else self.operand.typed(self.value, language)

    def in_words(self, figure: str | None = None) -> Text:
        """`figure` stands in for a limit."""
        if isinstance(self.value, Decimal):
            value = Text.same("").join([Text.same(figure or f"{self.value:,f}"), self.operand.unit])
        else:
            choices = self.operand.choices
            value = OR.join(choices[code].label if code in choices else in_quotes(code) for code in self.value)
        return _SENTENCES[self.test].format(subject=self.operand.label, value=value)


def sentence(tests: list[Test]) -> Text:
    return ALL_HOLD.join(test.in_words() for test in tests) if tests else ALWAYS


@dataclass
class Conditions(Control):
    """Its value has `rows` of an operand's key, a test and a typed value, or else a `formula`."""

    widget = "conditions"
    operands: Operands = field(default_factory=dict, kw_only=True)
    takes_a_formula: bool = field(default=False, kw_only=True)
    tests = TESTS

    def read(self, form: Form) -> dict[str, Any]:
        columns = (form.getall(f"{self.name}.{part}", []) for part in ("operand", "test", "value"))
        rows = [[key, test, typed.strip()] for key, test, typed in zip_longest(*columns, fillvalue="")]
        formula = form.get(f"{self.name}.formula", "") if self.takes_a_formula else ""
        formula = formula if formula == self.value.get("formula") else formula.strip()
        value = {"rows": [row for row in rows if row[0] or row[2]], "formula": formula}
        return {part: given for part, given in value.items() if given}

    def shown(self, value: dict[str, Any]) -> Text:
        with suppress(Invalid):
            return Text.same(value["formula"]) if "formula" in value else sentence(tests_in(value, self.operands))
        return Text.same(" ".join(map(" ".join, value["rows"])))


def value_of(tests: list[Test], language: str) -> dict[str, Any]:
    return {"rows": [[test.operand.key, test.test, test.typed(language)] for test in tests]} if tests else {}


def tests_in(value: dict[str, Any], operands: Operands) -> list[Test]:
    """Raises Invalid."""
    if len(rows := value.get("rows", [])) > MAX_ROWS:
        raise Invalid(_TOO_MANY.format(count=MAX_ROWS))
    tests = []
    for key, test, typed in rows:
        if (operand := operands.get(key)) is None:
            raise Invalid(_WHAT)
        if test not in operand.tests:
            raise Invalid(
                _WRONG_TEST.format(label=operand.label, tests=OR.join(in_quotes(TESTS[name]) for name in operand.tests))
            )
        tests.append(Test(operand, test, operand.number(typed) if test in NUMBER_TESTS else operand.codes(typed)))
    return tests


def formula_control(keys: Keys, key: str, label: Text, operands: Operands, language: str, **more: Any) -> Conditions:
    """For a key whose value is a Jinja expression, such as `when`."""

    def write(value: dict[str, Any]) -> None:
        if len(value) > 1:
            raise Invalid(_ONE_OR_THE_OTHER)
        if re.search("[{}]", value.get("formula", "")):
            raise Invalid(_NO_BRACES)
        keys.put(key, value.get("formula") or " and ".join(map(_expression, tests_in(value, operands))))

    written = str(keys.data.get(key, ""))
    tests = tests_of_formula(written, operands)
    value = {"formula": written} if tests is None else value_of(tests, language)
    return Conditions(key, label, value, write, operands=operands, takes_a_formula=True, **more)


def formula_in_words(formula: str, operands: Operands) -> Text:
    tests = tests_of_formula(formula, operands)
    return Text.same(formula) if tests is None else sentence(tests)


def _expression(test: Test) -> str:
    operand, value = test.operand, test.value
    if isinstance(value, Decimal):
        # A bare 0.1 would be a float, which no decimal equals.
        limit = f"{value:f}" if value == int(value) else f"'{value:f}' | decimal"
        return f"{_guard(operand)}{operand.key} {_SIGNS[test.test]} {limit}"
    texts = [code if operand.is_yes_or_no else json.dumps(code, ensure_ascii=False) for code in value]
    if operand.is_a_list:
        return f"({' or '.join(f'{text} in ({operand.key} or [])' for text in texts)})"
    if len(texts) == 1:
        return f"{operand.key} {'==' if test.test == 'equals' else '!='} {texts[0]}"
    return f"{operand.key} {'in' if test.test == 'equals' else 'not in'} [{', '.join(texts)}]"


def _guard(operand: Operand) -> str:
    return f"{operand.needs} is not none and " if operand.needs else ""


def tests_of_formula(formula: str, operands: Operands) -> list[Test] | None:
    """None unless it is written as the designer would write these tests."""
    tests, rest = [], formula.strip()
    while rest:
        written = ((test, text) for test in _candidates(rest, operands) for text in _spellings(test))
        found = next((pair for pair in written if rest == pair[1] or rest.startswith(f"{pair[1]} and ")), None)
        if found is None:
            return None
        tests.append(found[0])
        rest = rest.removeprefix(found[1]).removeprefix(" and ")
    return tests


def _spellings(test: Test) -> tuple[str, str]:
    return _expression(test), _expression(test).removeprefix(_guard(test.operand))


def _candidates(formula: str, operands: Operands) -> Iterator[Test]:
    """What its start might say, going by the first figure or the first texts in it."""
    limit = re.search(rf"[<>]=? (?:{_NUMBER})", formula)
    texts = []
    with suppress(ValueError):
        texts = [json.loads(text) for text in re.findall(_STRING, formula)]
    for operand in (operand for operand in operands.values() if operand.key in formula):
        for test in operand.tests:
            if test in NUMBER_TESTS:
                yield from [Test(operand, test, Decimal(limit[1] or limit[2]))] if limit else []
            elif operand.is_yes_or_no:
                yield from (Test(operand, test, [code]) for code in operand.choices)
            else:
                lists = (texts[:count] for count in range(1, len(texts) + 1))
                yield from (Test(operand, test, codes) for codes in lists if _are_typable(operand, codes))


def _are_typable(operand: Operand, codes: list[str]) -> bool:
    with suppress(Invalid):
        return operand.codes(operand.typed(codes, "")) == codes
    return False
