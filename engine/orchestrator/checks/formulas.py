"""Whether each `computed` can be worked out, whatever people say."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from config.problems import Fault, KeyPath, suggest
from engine.orchestrator.inputs.base import InputType
from engine.orchestrator.inputs.formulas import Formula, FormulaFault, Money, parse

# A value of each kind that a formula can give, by the widget of the input that holds it.
_SAMPLES = {"number": Decimal(1), "money": Money(Decimal(1), "XXX"), "date": date(2001, 1, 1)}
_KINDS = {Decimal: "a number", Money: "an amount of money", date: "a date"}
_HOW = "Write it like `quantity * unit_price` or `sum(items.subtotal)`."


def formula_faults(path: KeyPath, kind: InputType) -> Iterator[Fault]:
    if kind.spec.computed:
        try:
            faults = list(_faults(kind, parse(kind.spec.computed)))
        except FormulaFault as fault:
            faults = [(str(fault), _HOW)]
        yield from (((*path, "computed"), message, fix) for message, fix in faults)


def itemising_faults(path: KeyPath, kind: InputType) -> Iterator[Fault]:
    for name, mixed in kind.itemises.items():
        column, codes = kind.siblings[name], [term.code for term in kind.siblings[name].terms]
        if column.spec.computed:
            yield (*path, "itemises"), f"`{name}` is computed.", "Leave it out, and it is worked out from the totals."
        elif mixed and codes and mixed not in codes:
            yield (*path, "mixed", name), f"`{mixed}` is not a term.", suggest(mixed, codes)
    if kind.itemises and not any(column.widget == "money" for column in kind.columns.values()):
        yield (*path, "itemises"), "Lines are told apart by their amounts.", "Name an input of money among these."


def _faults(kind: InputType, formula: Formula) -> Iterator[tuple[str, str]]:
    if kind.widget not in _SAMPLES:
        yield "Only a number, an amount of money or a date can be computed.", "Change its type."
    elif kind.spec.default is not None:
        yield "A computed input has no default.", "Remove one of the two keys."
    elif not formula.names:
        yield "This formula reads no input.", "Use `default` for a fixed value."
    elif faults := list(_reference_faults(kind, formula)):
        yield from faults
    else:
        # A division by zero may come from the samples alone.
        with suppress(ArithmeticError):
            yield from _result_faults(kind, formula)


def _reference_faults(kind: InputType, formula: Formula) -> Iterator[tuple[str, str]]:
    earlier = list(kind.siblings)[: list(kind.siblings).index(kind.name)]
    for name, part in formula.references:
        if (source := kind.siblings.get(name)) is None:
            yield f"Nothing here is called `{name}`.", suggest(name, kind.siblings)
        elif source.spec.computed and name not in earlier:
            yield f"`{name}` is not yet worked out here.", "A formula can read only the computed inputs above it."
        elif part and part not in (parts := [*source.parts, *source.columns]):
            yield f"`{name}` has no `{part}`.", suggest(part, parts)


def _result_faults(kind: InputType, formula: Formula) -> Iterator[tuple[str, str]]:
    result, wanted = type(formula.value(_samples(kind.siblings, with_optional=True))), type(_SAMPLES[kind.widget])
    if result is not wanted and (result, wanted) != (Decimal, Money):
        yield f"This formula does not give {_KINDS[wanted]}.", f"Change the formula, or the input's type. {_HOW}"
    elif not kind.spec.optional and formula.value(_samples(kind.siblings, with_optional=False)) is None:
        fix = "Write such an input as `(delivery or 0)`, or make this one optional too."
        yield "This formula has no result when an optional input is left out.", fix


def _samples(inputs: Mapping[str, InputType], *, with_optional: bool) -> dict[str, Any]:
    samples: dict[str, Any] = {}
    for name, kind in inputs.items():
        if kind.spec.optional and not with_optional:
            samples[name] = None
        elif kind.columns:
            samples[name] = [_samples(kind.columns, with_optional=with_optional)]
        elif kind.widget == "money":
            samples[name] = {"amount": Decimal(1), "currency": "XXX", "base": Decimal(1)}
        elif kind.parts:
            samples[name] = dict.fromkeys(kind.parts, Decimal(1))
        else:
            samples[name] = _SAMPLES.get(kind.widget, "")
    return samples
