"""A check: a condition that must hold of the form, or of a tool's result, and what people are told if it does not."""

from collections.abc import Iterator
from typing import Any

from bot.designer.controls import Choice, Wording
from bot.designer.editing.yaml_text import Data
from bot.designer.keys import Keys, insert, wording_in
from bot.designer.panel import Panel
from bot.designer.panels.conditions import formula_control, formula_in_words
from bot.designer.panels.context import WorkflowFiles
from bot.designer.panels.operands import for_formulas
from engine.contracts.hashes import short_hash
from engine.i18n import _

HEADING, ADD = _("Checks"), _("Add a check")
_TITLE, _NEW = _("Check that {condition}"), _("A new check")
_EXPECT, _OTHERWISE, _WORDING = _("It must hold that"), _("Otherwise"), _("And say")
_CONSEQUENCES = {"refuse": _("refuse the request"), "warn": _("warn the requester and the approvers")}


def keys(holder: Data, path: str) -> Iterator[str]:
    """A check goes by its condition, since its place changes when another is removed."""
    return (f"{path}/{short_hash(str(check['expect']))}" for check in holder.get("checks", []))


def panel(context: WorkflowFiles, holder: Data, name: str) -> Panel | None:
    """`holder` is the workflow, or one of its tasks."""
    checks = holder.get("checks", [])
    found = [check for check in checks if short_hash(str(check["expect"])) == name]
    if not found and name != "+":
        return None
    data: dict[str, Any] = found[0] if found else {}
    consequence, tab = "warn" if "warn" in data else "refuse", "form" if holder is context.data else "flow"

    def key() -> str:
        return "warn" if "warn" in data else "refuse"

    def choose(chosen: str) -> None:
        if key() in data:
            at = list(data).index(key())
            insert(data, chosen, data.pop(key()), at)

    def add() -> None:
        if "checks" not in holder:
            insert(holder, "checks", [], list(holder).index("tasks") if "tasks" in holder else len(holder))
        holder["checks"].append(data)

    def remove() -> None:
        Keys(holder).put("checks", [check for check in checks if check is not data])

    operands = for_formulas(context, context.workflow.inputs)
    wording = wording_in(data.get(consequence))
    controls = [
        formula_control(Keys(data), "expect", _EXPECT, operands, context.language, is_required=True),
        Wording("words", _WORDING, wording, lambda words: data.update({key(): words}), is_required=True),
        Choice("otherwise", _OTHERWISE, consequence, choose, options=_CONSEQUENCES),
    ]
    if not found:
        return Panel(_NEW, controls, tab, add=add)
    title = _TITLE.format(condition=formula_in_words(str(data["expect"]), operands))
    return Panel(title, controls, tab, unshown=Keys(data).besides(controls, *_CONSEQUENCES), actions={"remove": remove})
