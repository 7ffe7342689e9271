"""The pages that list a workflow's parts."""

import asyncio
from collections.abc import Callable
from typing import Any

from aiohttp import web

from bot.console.designer.editing import filled
from bot.console.designer.flow import diagram_of
from bot.console.designer.frame import DeskView, framed
from bot.console.visitor import Visitor
from bot.designer.desk import Desk
from bot.designer.files import Files
from bot.designer.panels import checks, fields, rules, terms
from bot.designer.panels.conditions import formula_in_words
from bot.designer.panels.context import WorkflowFiles
from bot.designer.panels.operands import for_formulas
from ontology.turtle import local_name

Values = dict[str, Any]


def _page(template: str, tab: str, values_of: Callable[[WorkflowFiles], Values]) -> DeskView:
    def draw(visitor: Visitor, desk: Desk) -> web.Response:
        context = WorkflowFiles.of(Files(desk.copy), desk.copy.subject.name)
        return framed(visitor, desk, template, tab, workflow=context.workflow, **values_of(context))

    return lambda visitor, desk: asyncio.to_thread(draw, visitor, desk)


def _form(context: WorkflowFiles) -> Values:
    operands = for_formulas(context, context.workflow.inputs)
    return {
        "types": fields.TYPES,
        "adding": fields.adding(context, "inputs"),
        "checks": list(zip(checks.keys(context.data, "checks"), context.workflow.checks, strict=True)),
        "in_words": lambda formula: formula_in_words(formula, operands),
    }


def _flow(context: WorkflowFiles) -> Values:
    return {"diagram": diagram_of(context), "cancelling": context.explanation.sections().get("cancel")}


def _rules(context: WorkflowFiles) -> Values:
    places = {subject: at for at, (subject, _rule) in enumerate(context.own_rules())}
    ordered = sorted(context.rules, key=lambda rule: places.get(rule.node, len(places)))  # type: ignore[call-overload]
    return {
        "rules": [
            (rules.key_of(rule.node) if rule.node in places else None, list(context.explanation.rule(rule)))
            for rule in ordered
        ]
    }


def _terms(context: WorkflowFiles) -> Values:
    trees = [
        (name, label, terms.tree_of(context, name), terms.is_editable(context, name))
        for name, label in reversed(terms.classes_of(context).items())
    ]
    return {"trees": trees, "local_name": local_name, "homes": context.homes}


def _panel(key: str) -> DeskView:
    return _page("whole", key, lambda context: {"form": filled(context.files, key)})


PAGES: dict[str, DeskView] = {
    "form": _page("form", "form", _form),
    "flow": _page("flow", "flow", _flow),
    "rules": _page("rules", "rules", _rules),
    "terms": _page("terms", "terms", _terms),
    "settings": _panel("settings"),
}
