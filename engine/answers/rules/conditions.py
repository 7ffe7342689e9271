"""A task's `when` in words, if it only compares inputs with fixed values."""

import ast
from collections.abc import Mapping

from config.text import Text
from engine.i18n import _
from engine.orchestrator.inputs.base import FIGURES, InputType
from engine.orchestrator.planning.explanation import AND, OR

_TESTS: dict[type[ast.cmpop], Text] = {
    ast.Gt: _("{subject} is above {value}"),
    ast.GtE: _("{subject} is at least {value}"),
    ast.Lt: _("{subject} is below {value}"),
    ast.LtE: _("{subject} is at most {value}"),
    ast.Eq: _("{subject} is {value}"),
    ast.NotEq: _("{subject} is not {value}"),
}
_QUOTED = Text.same("“{label}”")


def in_words(when: str, inputs: Mapping[str, InputType]) -> Text | None:
    # This much of the templates' language is Python's too.
    try:
        whole = ast.parse(when.strip().removeprefix("{{").removesuffix("}}").strip(), mode="eval").body
    except SyntaxError:
        return None
    if not isinstance(whole, ast.BoolOp):
        return _comparison(whole, inputs)
    parts = [_comparison(part, inputs) for part in whole.values]
    return (AND if isinstance(whole.op, ast.And) else OR).join(filter(None, parts)) if all(parts) else None


def _comparison(node: ast.expr, inputs: Mapping[str, InputType]) -> Text | None:
    match node:
        case ast.Compare(ast.Name(name), [test], [ast.Constant(int() | float() | str() as value)]) if (
            name in inputs and type(test) in _TESTS
        ):
            kind = inputs[name]
            is_a_count = type(value) in (int, float) and kind.family == FIGURES and not kind.parts
            shown = f"{value:,}" if is_a_count else next((one.label for one in kind.terms if one.code == value), None)
            subject = _QUOTED.format(label=kind.spec.label)
            return _TESTS[type(test)].format(subject=subject, value=shown) if shown else None
    return None
