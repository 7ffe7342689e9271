"""What the templates of a workflow's pages share."""

from decimal import Decimal
from typing import Any
from urllib.parse import quote

from bot.console.visitor import Visitor
from config.workflows import Workflow
from engine.i18n.formats import show_money
from engine.nlp.masking import MASK
from engine.records.record import Field, in_language


def text_of(field: Field, visitor: Visitor) -> str:
    return MASK if field.is_hidden else in_language(field.shown, visitor.language)


def helpers_for(workflow: Workflow, visitor: Visitor) -> dict[str, Any]:
    def money(amount: Decimal) -> str:
        return show_money(amount, visitor.workspace.settings.currencies.base).of(visitor.language)

    return {
        "workflow": workflow,
        "address": f"/console/workflows/{quote(workflow.name)}",
        "money": money,
        "text_of": lambda field: text_of(field, visitor),
    }
