"""The `{{ … }}` templates and the conditions of workflow files.

Only the workspace's own files are ever compiled. What people type in a request is data in the context.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sized
from contextlib import contextmanager
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

Context = Mapping[str, Any]
WHOLE = ""
_LONGEST_REPEAT = 1000
Node = TypeVar("Node", bound=nodes.Node)


class TemplateFault(ValueError):
    """A template is wrongly written, or does not fit the values that it was given."""


class _Rows(list[dict[str, Any]]):
    """`items.item` is that column of every row."""


def with_columns(values: Mapping[str, Any]) -> dict[str, Any]:
    """Inputs, as templates read them."""
    return {name: _Rows(value) if _is_rows(value) else value for name, value in values.items()}


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


class _Environment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset("*")

    def call_binop(self, context: jinja2.runtime.Context, operator: str, left: Any, right: Any) -> Any:
        for repeated, times in ((left, right), (right, left)):
            if isinstance(repeated, Sized) and isinstance(times, int) and len(repeated) * times > _LONGEST_REPEAT:
                raise ValueError(f"it repeats something to a length of over {_LONGEST_REPEAT:,}")
        return super().call_binop(context, operator, left, right)

    def getattr(self, obj: Any, attribute: str) -> Any:
        # `result.items` means the column of that name, never the method of a dict.
        if isinstance(obj, dict):
            return obj[attribute] if attribute in obj else self.undefined(f"there is no `{attribute}`")
        if isinstance(obj, _Rows) and attribute in obj[0]:
            return [row[attribute] for row in obj]
        return super().getattr(obj, attribute)


def _is_same(value: Any, wanted: str) -> bool:
    """Whatever type a tool gave: 1, 1.0, "1" and true are one value."""
    if value is None:
        raise ValueError("it is empty")
    texts = (str(side).strip().lower() for side in (value, wanted))
    left, right = ({"true": "1", "false": "0"}.get(text, text) for text in texts)
    try:
        return left == right or Decimal(left) == Decimal(right)
    except InvalidOperation:
        return False


def _is_yes(value: Any) -> bool:
    """Of rows, it goes by the first value of the first."""
    if isinstance(value, dict | list):
        return _is_yes(next(iter(value.values() if isinstance(value, dict) else value), None))
    return bool(value) and str(value).strip().lower() not in ("0", "false", "f", "no", "n")


def _in_json(value: Any) -> str:
    """A decimal stays exact as a string."""
    return value.isoformat() if isinstance(value, date) else str(value)


_ENVIRONMENT = _Environment(undefined=jinja2.StrictUndefined)
_ENVIRONMENT.globals.clear()
_ENVIRONMENT.filters["decimal"] = lambda value: Decimal(str(value))
_ENVIRONMENT.filters["json"] = lambda value: json.dumps(_defined(value), ensure_ascii=False, default=_in_json)
_ENVIRONMENT.filters["is_same"] = _is_same
_ENVIRONMENT.filters["is_yes"] = _is_yes
_ONE_EXPRESSION = re.compile(r"\{\{((?:(?!\}\}).)*)\}\}", re.DOTALL)


@contextmanager
def _faults_of(source: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A filter can raise anything on data that it did not expect.
        raise TemplateFault(f"`{source}` cannot be worked out: {error}") from error


@lru_cache(maxsize=4096)
def _compiled(source: str) -> Callable[[Context], Any]:
    if whole := _ONE_EXPRESSION.fullmatch(source.strip()):
        return _ENVIRONMENT.compile_expression(whole[1], undefined_to_none=False)
    return _ENVIRONMENT.from_string(source).render


def fill(template: Any, context: Context) -> Any:
    """Fill every string in `template`. One that is a single `{{ … }}` keeps the type of its value."""
    if isinstance(template, dict):
        return {key: fill(item, context) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, context) for item in template]
    if not isinstance(template, str):
        return template
    with _faults_of(template):
        return _defined(_compiled(template)(context))


def as_template(condition: str) -> str:
    return condition if _ONE_EXPRESSION.fullmatch(condition.strip()) else f"{{{{ {condition} }}}}"


def holds(condition: str, context: Context) -> bool:
    return bool(fill(as_template(condition), context))


def references(template: Any) -> set[tuple[str, str | None]]:
    """The names that a template reads, each with None, with every attribute taken of it, and with WHOLE if used so."""
    if isinstance(template, dict | list):
        items = template.values() if isinstance(template, dict) else template
        return {reference for item in items for reference in references(item)}
    return set(_references(template)) if isinstance(template, str) else set()


@lru_cache(maxsize=4096)
def _references(source: str) -> frozenset[tuple[str, str | None]]:
    with _faults_of(source):
        tree = _ENVIRONMENT.parse(source)
        names = meta.find_undeclared_variables(tree)
    attributes = {
        (node.node.name, node.attr)
        for node in tree.find_all(nodes.Getattr)
        if isinstance(node.node, nodes.Name) and node.node.name in names
    }
    parts = {id(node.node) for node in tree.find_all((nodes.Getattr, nodes.Getitem))}  # type: ignore[attr-defined]
    # Asking whether it was given is no use of the whole.
    parts |= {id(node.test) for node in tree.find_all((nodes.CondExpr, nodes.If))}  # type: ignore[attr-defined]
    parts |= {id(node.node) for node in tree.find_all((nodes.Not, nodes.Test))}  # type: ignore[attr-defined]
    parts |= {id(node.left) for node in tree.find_all(nodes.And)}
    whole = {(node.name, WHOLE) for node in tree.find_all(nodes.Name) if node.name in names and id(node) not in parts}
    return frozenset({(name, None) for name in names} | attributes | whole)


class Comparison(NamedTuple):
    # As in `tasks.review.risk`.
    names: tuple[str, ...]
    # False if the text is looked for in it.
    is_equality: bool
    text: str


def comparisons(source: str) -> list[Comparison]:
    """Each test of something that is read against a text that is written there. None in a faulty template."""
    found = []
    for compare in _nodes_in(source, nodes.Compare):
        left, operand = compare.expr, compare.ops[0]
        is_equality = operand.op in ("eq", "ne")
        if is_equality or operand.op in ("in", "notin"):
            found += [
                Comparison(_chain(left), True, text)
                for text in _texts(operand.expr)
                if is_equality or not isinstance(operand.expr, nodes.Const)
            ]
            found += [Comparison(_chain(operand.expr), is_equality, text) for text in _texts(left)]
    return [comparison for comparison in found if comparison.names]


def chains(template: Any) -> set[tuple[str, ...]]:
    """Each name that is read by dots, with its attributes."""
    if isinstance(template, dict | list):
        return {
            chain for item in (template.values() if isinstance(template, dict) else template) for chain in chains(item)
        }
    return {_chain(node) for node in _nodes_in(template, nodes.Getattr)} if isinstance(template, str) else set()


def _nodes_in(source: str, kind: type[Node]) -> list[Node]:
    try:
        return list(parsed(source).find_all(kind)) if "{" in source else []
    except jinja2.TemplateSyntaxError:
        return []


@lru_cache(maxsize=4096)
def parsed(source: str) -> nodes.Template:
    return _ENVIRONMENT.parse(source)


def _chain(node: nodes.Expr) -> tuple[str, ...]:
    if isinstance(node, nodes.Getattr) and (start := _chain(node.node)):
        return *start, node.attr
    return (node.name,) if isinstance(node, nodes.Name) else ()


def _texts(node: nodes.Expr) -> list[str]:
    items = node.items if isinstance(node, nodes.List | nodes.Tuple) else [node]
    return [item.value for item in items if isinstance(item, nodes.Const) and isinstance(item.value, str)]


def literal_text(source: str) -> str:
    """What stands outside every `{{ … }}`."""
    return "".join(text for _, kind, text in _ENVIRONMENT.lex(source) if kind == "data") if "{" in source else source


def is_tuple(source: str) -> bool:
    """Whether it prints values that only a comma holds together."""
    outputs = _ENVIRONMENT.parse(source).find_all(nodes.Output) if "," in source else ()
    return any(isinstance(node, nodes.Tuple) for output in outputs for node in output.nodes)


def _defined(value: Any) -> Any:
    if isinstance(value, jinja2.Undefined):
        str(value)  # Raises, naming what is undefined.
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            _defined(item)
    return value


def is_always_true(condition: str) -> bool:
    """As one in doubled quotes is. A condition with a fault is not."""
    try:
        return not references(as_template(condition)) and holds(condition, {})
    except TemplateFault:
        return False
