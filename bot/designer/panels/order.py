"""The order of a workflow's steps, which is written partly in its own file and partly in its rules."""

from collections.abc import Callable, Iterator

from rdflib import Literal, URIRef

from bot.designer.editing.turtle_text import Description, parts_in, put, texts_in
from bot.designer.keys import Keys
from bot.designer.panels.context import WorkflowFiles
from config.workflows import TaskSpec
from engine.orchestrator.planning.graph import ancestors, merged_specs, wait_for_approvals
from ontology.turtle import ER


def acts(context: WorkflowFiles, spec: TaskSpec) -> bool:
    tool = context.company.registry.describe(spec.tool or "")
    return bool(spec.assignee or spec.writes or (tool and tool.effect != "read"))


def as_carried_out(context: WorkflowFiles) -> dict[str, TaskSpec]:
    """Every step that a request can have, with all that it waits for."""
    specs = merged_specs(context.workflow, context.rules)
    wait_for_approvals(specs, [name for name, spec in specs.items() if acts(context, spec)])
    return specs


def additions(context: WorkflowFiles) -> Iterator[Description]:
    """The steps of its own rules."""
    rules = [*(rule for _, rule in context.own_rules()), *context.added_rules]
    return (addition for rule in rules for addition in parts_in(rule, ER.adds))


def put_names(description: Description, predicate: URIRef, names: list[str]) -> None:
    put(description, predicate, [Literal(name) for name in dict.fromkeys(names)])


def own_before(context: WorkflowFiles, name: str) -> list[str]:
    """The step itself. One that a rule adds may be absent, so then also those before it, back to a sure one."""
    if name in context.workflow.tasks:
        return [name]
    earlier = (other for first in context.steps[name].after for other in own_before(context, first))
    return list(dict.fromkeys([*earlier, name]))


def own_after(context: WorkflowFiles, name: str) -> list[str]:
    """The nearest steps after it that every request has."""
    specs = as_carried_out(context)
    later = [other for other in context.workflow.tasks if name in ancestors(specs, other)]
    return [other for other in later if ancestors(specs, other).isdisjoint(later)]


def make_wait(context: WorkflowFiles, later: str, new: str, instead_of: str = "") -> None:
    """`new` is a step of the workflow's own."""
    for name in [later] if later in context.workflow.tasks else own_after(context, later):
        task = Keys(context.data["tasks"][name])
        task.put_names("after", [*(other for other in task.names("after") if other not in (instead_of, new)), new])
    for addition in additions(context) if later not in context.workflow.tasks else ():
        if later in own_before(context, texts_in(addition, ER.task)[0]):
            put_names(
                addition, ER.after, [*(other for other in texts_in(addition, ER.after) if other != instead_of), new]
            )


def replace_step(context: WorkflowFiles, name: str, earlier: list[str], later: list[str]) -> None:
    """Whatever waited for the step waits for `earlier`, and whatever it waited for is waited for by `later`."""

    def replaced(names: list[str], others: list[str]) -> list[str]:
        return list(dict.fromkeys(new for old in names for new in (others if old == name else [old])))

    for task in map(Keys, context.data["tasks"].values()):
        if name in task.names("after"):
            task.put_names("after", replaced(task.names("after"), earlier))
    for addition in additions(context):
        own = texts_in(addition, ER.task)
        for predicate, others in ((ER.after, earlier), (ER.before, later)):
            if name in texts_in(addition, predicate):
                put_names(
                    addition,
                    predicate,
                    [new for new in replaced(texts_in(addition, predicate), others) if [new] != own],
                )


def drop_step(context: WorkflowFiles, name: str) -> None:
    """Keeps the order of those around it."""
    context.dropped_steps.add(name)

    def nearest(step: str, neighbours: Callable[[str], list[str]]) -> list[str]:
        found = (
            nearest(other, neighbours) if other in context.dropped_steps else [other] for other in neighbours(step)
        )
        return list(dict.fromkeys(other for names in found for other in names))

    earlier = nearest(name, lambda step: context.steps[step].after)
    later = nearest(name, lambda step: [other for other, spec in context.steps.items() if step in spec.after])
    replace_step(context, name, earlier, later)
