"""What an owner's templates and conditions may hold: values, sums and comparisons, and nothing that loops or calls.

Jinja's own sandbox keeps a template from Python's insides, but not from taking for ever.
"""

import jinja2
from jinja2 import nodes

from bot.designer.working_copy import Invalid
from config.templates import parsed
from engine.i18n import _

_NODES = (
    *(nodes.Template, nodes.Output, nodes.TemplateData, nodes.If, nodes.CondExpr),
    *(nodes.Name, nodes.Getattr, nodes.Const, nodes.List, nodes.Filter, nodes.Test),
    *(nodes.Compare, nodes.Operand, nodes.And, nodes.Or, nodes.Not),
    *(nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.Neg, nodes.Concat),
)
FILTERS = (
    "abs",
    "decimal",
    "default",
    "first",
    "json",
    "last",
    "length",
    "lower",
    "map",
    "max",
    "min",
    "round",
    "sum",
    "trim",
    "upper",
)
_TESTS = ("none", "defined")
# A filter may double the length of what it is given.
_MOST_NODES, _MOST_FILTERS = 200, 8
_UNREADABLE = _("This cannot be read: {cause}. Write a value in double braces, and close every bracket and quote.")
_NOT_ALLOWED = _(
    "Here you can use fields, text, numbers, + - * /, comparisons, if, and, or, not, and these filters: {filters}."
)
_TOO_LONG = _("This formula is too long, or has more than {count} filters. Make it simpler.")
_NO_COLUMN = _("The column “{name}” of the people file is not granted to you. Ask an operator.")


def check_template(source: str, columns: list[str], key: str = "") -> None:
    """Raises Invalid. `columns` are those of the people file that it may read."""
    if "{" not in source:
        return
    try:
        found = list(parsed(source).find_all(nodes.Node))
    except jinja2.TemplateSyntaxError as error:
        raise Invalid(_UNREADABLE.format(cause=(error.message or "").rstrip(".")), key) from None
    except (RecursionError, ValueError):
        found = [nodes.Break()]
    taken = {id(node.node): node.attr for node in found if isinstance(node, nodes.Getattr)}
    filters = sum(isinstance(node, nodes.Filter) for node in found)
    if len(found) > _MOST_NODES or filters > _MOST_FILTERS:
        raise Invalid(_TOO_LONG.format(count=_MOST_FILTERS), key)
    if not all(map(_is_allowed, found)):
        raise Invalid(_NOT_ALLOWED.format(filters=", ".join(FILTERS)), key)
    for node in found:
        if isinstance(node, nodes.Name) and node.name == "requester":
            check_column(taken.get(id(node), "*"), columns, key)


def check_column(name: str, columns: list[str], key: str = "") -> None:
    """Raises Invalid."""
    if name.lower() not in columns:
        raise Invalid(_NO_COLUMN.format(name=name), key)


def _is_allowed(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Filter) and node.name == "round":
        places = [argument.value if isinstance(argument, nodes.Const) else None for argument in node.args]
        return all(count in range(7) for count in places) and not (node.kwargs or node.dyn_args or node.dyn_kwargs)
    if isinstance(node, nodes.Filter):
        # With an argument, `map` would apply any filter.
        return (
            node.name in FILTERS
            and (node.name == "default" or not node.args)
            and not (node.dyn_args or node.dyn_kwargs)
        )
    if isinstance(node, nodes.Keyword):
        return node.key == "attribute" and isinstance(node.value, nodes.Const) and str(node.value.value)[:1].isalpha()
    if isinstance(node, nodes.Test):
        return node.name in _TESTS
    return isinstance(node, _NODES) and not (isinstance(node, nodes.Getattr) and node.attr.startswith("_"))
