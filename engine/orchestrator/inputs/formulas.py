"""The arithmetic of `computed`: exact, and never across currencies."""

import ast
import operator
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Any

from config import templates

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_FUNCTIONS = ("sum", "min", "max", "count", "round")


class FormulaFault(ValueError):
    """It is wrongly written, or does not fit the types of the inputs that it reads."""


class MixedCurrencies(ValueError):
    pass


@dataclass(frozen=True)
class Money:
    amount: Decimal
    currency: str


@dataclass(frozen=True)
class Formula:
    tree: ast.expr

    @property
    def references(self) -> list[tuple[str, str | None]]:
        """The inputs that it reads, each with the part or the column that is taken of it."""
        return _references(self.tree)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.references))

    @property
    def factors(self) -> set[str]:
        """The inputs, and the columns, that it multiplies."""
        products = (
            node for node in ast.walk(self.tree) if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        )
        return {part or name for product in products for name, part in _references(product)}

    def value(self, values: Mapping[str, Any]) -> Any:
        """None if an input that it needs has no value."""
        return _value(self.tree, values)


@lru_cache(maxsize=1024)
def parse(source: str) -> Formula:
    try:
        return Formula(ast.parse(source.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        raise FormulaFault(f"`{source}` is not a formula.") from None


def factors_of(sources: Iterable[str | None]) -> set[str]:
    """The inputs, and the columns, that some formula multiplies."""
    factors: set[str] = set()
    for source in filter(None, sources):
        # `errand check` names the fault.
        with suppress(FormulaFault):
            factors |= parse(source).factors
    return factors


def _references(node: ast.AST) -> list[tuple[str, str | None]]:
    match node:
        case ast.Name(name):
            return [(name, None)]
        case ast.Attribute(ast.Name(name), part):
            return [(name, part)]
    children = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    return [reference for child in children for reference in _references(child)]


def _value(node: ast.expr, values: Mapping[str, Any]) -> Any:
    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            return Decimal(str(number))
        case ast.Name(name):
            return _operand(values.get(name))
        case ast.Attribute(ast.Name(name), part):
            if isinstance(values.get(name), list):
                raise FormulaFault(f"`{name}.{part}` is a whole column, and needs sum, min or max around it.")
            if values.get(name) is None:
                return None
            return _operand(templates.fill(f"{{{{ whole.{part} }}}}", {"whole": values[name]}))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _apply(_OPERATORS[type(sign)], _value(left, values), _value(right, values), node)
        case ast.BoolOp(ast.Or(), choices):
            return next((found for choice in choices if (found := _value(choice, values)) is not None), None)
        case ast.Call(ast.Name(function), [_, *_], []) if function in _FUNCTIONS:
            return _call(function, node, values)
    raise FormulaFault(f"`{ast.unparse(node)}` cannot be used in a formula.")


def _operand(value: Any) -> Any:
    match value:
        case {"amount": amount, "currency": currency}:
            return Money(amount, currency)
        case int():
            return Decimal(value)
    return value


def _apply(sign: Callable[[Any, Any], Any], left: Any, right: Any, node: ast.expr) -> Any:
    adds = sign in (operator.add, operator.sub)
    match left, right:
        case (None, _) | (_, None):
            return None
        case Decimal(), Decimal():
            return sign(left, right)
        case Money(), Money() if sign is not operator.mul:
            currency = _one_currency([left, right])
            result = sign(left.amount, right.amount)
            return Money(result, currency) if adds else result
        # Nothing is nothing in every currency, as in `price + (delivery or 0)`.
        case Money(), Decimal() if not adds or right == 0:
            return Money(sign(left.amount, right), left.currency)
        case Decimal(), Money() if sign is operator.mul or (adds and left == 0):
            return Money(sign(left, right.amount), right.currency)
        case date(), date() if sign is operator.sub:
            return Decimal((left - right).days)
        case date(), Decimal() if adds:
            return sign(left, timedelta(days=int(right)))
    raise FormulaFault(f"`{ast.unparse(node)}` joins values that do not go together, such as money and a number.")


def _call(function: str, node: ast.Call, values: Mapping[str, Any]) -> Any:
    if function == "round":
        return _rounded(node, values)
    lists = {name for name, _ in _references(node) if isinstance(values.get(name), list)}
    if len(node.args) > 1:
        found = [_value(argument, values) for argument in node.args]
    elif len(lists) == 1:
        name = lists.pop()
        found = [_value(node.args[0], {**values, name: row}) for row in values[name]]
    elif any(values.get(name) is None for name, _ in _references(node)):
        return None
    else:
        raise FormulaFault(f"`{ast.unparse(node)}` needs the columns of one list, or several values.")
    found = [value for value in found if value is not None]
    if function == "count":
        return Decimal(len(found))
    if not found:
        return None
    kinds = {type(value) for value in found}
    if kinds not in ({Money}, {Decimal}) and (kinds != {date} or function == "sum"):
        raise FormulaFault(f"`{ast.unparse(node)}` needs numbers alone, or amounts of money alone.")
    combine: Any = {"sum": sum, "min": min, "max": max}[function]
    return Money(combine(money.amount for money in found), _one_currency(found)) if Money in kinds else combine(found)


def _rounded(node: ast.Call, values: Mapping[str, Any]) -> Any:
    match [_value(argument, values) for argument in node.args]:
        case [None, *_]:
            return None
        case [Decimal() | Money() as value]:
            return rounded(value, 0)
        case [Decimal() | Money() as value, Decimal() as places]:
            return rounded(value, int(places))
    raise FormulaFault(f"`{ast.unparse(node)}` needs a number or an amount, and then how many decimals to keep.")


def rounded(value: Any, places: int) -> Any:
    if isinstance(value, Money):
        return Money(rounded(value.amount, places), value.currency)
    return value.quantize(Decimal(10) ** -places, ROUND_HALF_UP)


def _one_currency(amounts: list[Money]) -> str:
    if len({money.currency for money in amounts}) > 1:
        raise MixedCurrencies
    return amounts[0].currency
