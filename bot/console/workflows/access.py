"""The workflows that a visitor may open."""

from graphlib import TopologicalSorter

from bot.console.visitor import Refused, Visitor, not_found
from config.text import Text
from config.workflows import TaskSpec, Workflow
from engine.i18n import _
from engine.orchestrator.planning.graph import merged_specs, title_of

_NONE = _("This page is for those who own a workflow, or whose role is among “console.readers”.")


def readable_workflows(visitor: Visitor) -> list[Workflow]:
    names = visitor.reads
    if not (names or visitor.is_operator):
        raise Refused(403, _NONE)
    return [workflow for name, workflow in visitor.workspace.definitions.workflows.items() if name in names]


def readable_workflow(visitor: Visitor) -> Workflow:
    """The one in the address, or else in the form. Someone else's looks the same as one that does not exist."""
    name = visitor.request.match_info.get("workflow") or visitor.given.get("workflow", "")
    if name in visitor.reads and (workflow := visitor.workspace.definitions.workflows.get(name)):
        return workflow
    raise not_found()


def steps_of(workflow: Workflow, visitor: Visitor) -> dict[str, TaskSpec]:
    """With those that rules add."""
    return merged_specs(workflow, visitor.running.company.rulebook.rules.get(workflow.name, []))


def step_titles(workflow: Workflow, visitor: Visitor) -> dict[str, Text]:
    """In the order in which the steps happen."""
    steps = steps_of(workflow, visitor)
    order = TopologicalSorter({name: spec.after for name, spec in steps.items()}).static_order()
    return {name: title_of(name, steps[name]) for name in order}
