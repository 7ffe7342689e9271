"""What a condition can test: its name in a rule, its spelling in a formula, and the values that it can have."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from babel.numbers import get_currency_symbol
from rdflib import URIRef

from bot.designer.controls import NO, YES, in_quotes, parse_number
from bot.designer.panels.context import WorkflowFiles
from bot.designer.panels.terms import tree_of
from bot.designer.working_copy import Invalid
from config import catalogues
from config.text import Text
from config.workflows import InputSpec
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.inputs.values import Testable
from engine.orchestrator.planning.explanation import REQUESTERS
from ontology.rules import NUMBER_TESTS

_LIMITS = ("above", "atLeast", "below", "atMost")
_BETWEEN_VALUES = re.compile(r"\s*(?:[,，、;；/]|\bor\b|或者?)\s*")
_NO_SUCH_VALUE = _("{label} cannot be “{words}”. Write one of: {choices}.")
_NO_VALUE = _("Give a value for {label}.")
_NO_BRACES = _("A value cannot hold a brace. Remove it.")
_OF_STEP = _("“{label}” in “{step}”")
_MOST_LISTED = 12


@dataclass(frozen=True)
class Choice:
    label: Text
    words: tuple[str, ...] = ()
    # The term that stands for it and for those below it.
    node: URIRef | None = None


@dataclass(frozen=True)
class Operand:
    # In a rule, SOURCE:NAME. In a formula, its expression.
    key: str
    label: Text
    tests: tuple[str, ...]
    unit: Text = Text.same("")  # noqa: RUF009 - A text never changes.
    # By code. Without any, it takes any text.
    choices: Mapping[str, Choice] = field(default_factory=dict)
    # Other names for it in a spreadsheet's heading, and what may stand beside a figure there.
    headings: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    # In a formula: the input that must be there for it to have a value, and how its values are written.
    needs: str | None = None
    is_a_list: bool = False
    is_yes_or_no: bool = False

    def number(self, typed: str) -> Decimal:
        """Raises Invalid."""
        typed = unicodedata.normalize("NFKC", typed).strip()
        if not typed:
            raise Invalid(_NO_VALUE.format(label=self.label))
        for sign in sorted(self.signs, key=len, reverse=True):
            typed = re.sub(rf"(?i)^{re.escape(sign)}|{re.escape(sign)}$", "", typed).strip()
        return parse_number(typed)

    def codes(self, typed: str) -> list[str]:
        """Raises Invalid."""
        parts = [typed] if self._code_of(typed) else list(filter(None, _BETWEEN_VALUES.split(typed)))
        if not self.choices:
            parts = list(filter(None, map(str.strip, re.split("[,，、]", typed))))
        if not parts:
            raise Invalid(_NO_VALUE.format(label=self.label))
        if re.search("[{}]", typed):
            raise Invalid(_NO_BRACES)
        for part in (part for part in parts if self.choices and self._code_of(part) is None):
            listed = COMMA.join(choice.label for choice in list(self.choices.values())[:_MOST_LISTED])
            raise Invalid(_NO_SUCH_VALUE.format(label=self.label, words=part[:40], choices=listed))
        return list(dict.fromkeys(self._code_of(part) or part for part in parts))

    def typed(self, codes: list[str], language: str) -> str:
        """Words that `codes` reads back."""
        labels = [self.choices[code].label.of(language) if code in self.choices else code for code in codes]
        is_clear = [
            self._code_of(label) == code and not _BETWEEN_VALUES.search(label)
            for label, code in zip(labels, codes, strict=True)
        ]
        return ", ".join(label if clear else code for label, code, clear in zip(labels, codes, is_clear, strict=True))

    def _code_of(self, typed: str) -> str | None:
        return self._codes.get(typed.strip().casefold())

    @cached_property
    def _codes(self) -> dict[str, str]:
        """By every word for them. A code wins over a label, and that over a synonym."""
        choices = list(self.choices.items())[::-1]
        synonyms = {word: code for code, choice in choices for word in choice.words}
        labels = {word: code for code, choice in choices for word in choice.label.variants.values()}
        words = [*synonyms.items(), *labels.items(), *((code, code) for code in self.choices)]
        return {word.casefold(): code for word, code in words}


Operands = dict[str, Operand]


def for_rules(context: WorkflowFiles) -> Operands:
    """Whatever its rules test already is among them."""
    if for_rules not in context.files.memo:
        context.files.memo[for_rules] = {operand.key: operand for operand in _for_rules(context)}
    operands: Operands = context.files.memo[for_rules]
    return operands


def _for_rules(context: WorkflowFiles) -> Iterator[Operand]:
    workflow, granted = context.workflow, [name for name in context.grant.columns if name in context.checker.columns]
    in_use = {(condition.source, condition.name) for rule in context.rules for condition in rule.conditions}
    testable = {
        ("input", f"{name}.{part}" if part else name): test
        for name, kind in context.checker.reader.inputs.items()
        for part, test in kind.testable(context.checker.columns).items()
        if not (part and test.is_in_directory) or part in granted or ("input", f"{name}.{part}") in in_use
    }
    testable |= {("input", name): Testable(NUMBER_TESTS) for name in workflow.totals}
    anything = Testable(NUMBER_TESTS | {"equals"})
    testable |= {("requester", name): anything for name in granted if name not in ("name", "email", "language")}
    testable |= dict.fromkeys(sorted(in_use - testable.keys()), anything)
    specs = workflow.inputs_and_columns
    for (source, name), test in testable.items():
        label, unit, _terms = context.explanation.tested(source, name)
        spec, total = (specs.get(name), workflow.totals.get(name)) if source == "input" else (None, None)
        own = spec.label if spec else total.label if total else None
        operand = Operand(f"{source}:{name}", in_quotes(own) if own else label, _tests_of(test), unit)
        operand = replace(operand, headings=(name, *(own.variants.values() if own else ())), signs=_signs(unit))
        if source == "requester" or name.endswith((".office", ".department")):
            operand = _of_directory(context, operand, name.rpartition(".")[2])
        elif spec and spec.directory_column == "department":
            operand = _of_directory(context, operand, "department")
        elif "equals" in operand.tests:
            operand = replace(operand, choices=_choices(context, spec, test.values, with_classes=True))
        yield operand


def for_formulas(context: WorkflowFiles, inputs: Mapping[str, InputSpec], steps: Sequence[str] = ()) -> Operands:
    """`steps` are those whose fields it can read."""
    found = [_in_a_formula(context, name, spec, in_quotes(spec.label)) for name, spec in inputs.items()]
    for step in steps:
        for name, spec in context.workflow.tasks[step].fields.items():
            label = _OF_STEP.format(label=spec.label, step=context.step_titles[step])
            found.append(_in_a_formula(context, f"tasks.{step}.{name}", spec, label))
    for name in (name for name in REQUESTERS if name in context.checker.columns):
        operand = _of_directory(context, Operand(f"requester.{name}", REQUESTERS[name], ()), name)
        found.append(replace(operand, tests=("equals", "differs")))
    return {operand.key: operand for operand in found if operand}


def _in_a_formula(context: WorkflowFiles, name: str, spec: InputSpec, label: Text) -> Operand | None:
    needs = name if spec.optional or spec.when or spec.computed else None
    kind = type_of(spec)
    if kind.size is not None:
        unit = kind.unit(context.workspace.settings.currencies.base)
        return Operand(name + kind.size, label, _LIMITS, unit, signs=_signs(unit), needs=needs)
    if spec.column_specs:
        label = kind.part_wording["count"].format(label=spec.label)
        return Operand(f"{name} | length", label, _LIMITS, needs=needs)
    if not kind.equals_words:
        return None
    operand = Operand(name, label, ("equals", "differs"), choices=_choices(context, spec, (), with_classes=False))
    if spec.directory_column == "department":
        return replace(_of_directory(context, operand, "department"), tests=operand.tests)
    if getattr(spec, "several", False):
        return replace(operand, tests=("equals",), is_a_list=True)
    return replace(operand, tests=("equals",), is_yes_or_no=True) if kind.widget == "boolean" else operand


def _tests_of(testable: Testable) -> tuple[str, ...]:
    return tuple(test for test in (*_LIMITS, "equals") if test in testable.tests)


def _choices(
    context: WorkflowFiles, spec: InputSpec | None, values: Sequence[str], *, with_classes: bool
) -> dict[str, Choice]:
    if (spec and type_of(spec).widget == "boolean") or tuple(values) == ("true", "false"):
        return {"true": Choice(YES), "false": Choice(NO)}
    if spec and spec.term_class and not getattr(spec, "open", False):
        terms = [term for term in tree_of(context, spec.term_class) if term.has_code or with_classes]
        return {term.code: Choice(term.label, tuple(term.synonyms), term.node) for term in terms}
    return {value: Choice(Text.same(value)) for value in values}


def _of_directory(context: WorkflowFiles, operand: Operand, column: str) -> Operand:
    if column == "office":
        offices = context.workspace.settings.offices.items()
        choices = {name: Choice(Text.same(name), tuple(office.also_called)) for name, office in offices}
        return replace(operand, tests=("equals",), choices=choices, headings=(*operand.headings, "办公室"))
    if column == "department":
        departments = context.workspace.directory.departments
        choices = {
            each.name: Choice(Text.same(each.name), (departments.path_of(each)[-1], *each.also_called))
            for each in departments
        }
        return replace(operand, tests=("within", "equals"), choices=choices, headings=(*operand.headings, "部门"))
    return replace(operand, tests=("equals",)) if column in ("id", "manager") else operand


def _signs(unit: Text) -> tuple[str, ...]:
    """The unit, and if that is a currency, its symbols."""
    words = [words.strip() for words in unit.variants.values() if words.strip()]
    symbols = [get_currency_symbol(word, language) for word in words for language in catalogues.languages()]
    return tuple({unicodedata.normalize("NFKC", sign) for sign in (*words, *symbols, *(["元"] * ("CNY" in words)))})
