"""Proving that no combination of rules lets a high-risk tool be called without an approval."""

from collections.abc import Iterator, Sequence

from config.workflows import Workflow
from engine.contracts.ports import Catalog
from engine.orchestrator.planning.graph import ancestors, merged_specs
from engine.orchestrator.planning.tool_tasks import reachable_from
from ontology.rules import Rule


def unguarded(workflow: Workflow, rules: Sequence[Rule], catalog: Catalog) -> Iterator[tuple[Rule | None, str, str]]:
    """Each rule, task and tool for which there is no proof.

    Rules only add tasks and order. So an approval guards a task in every plan if it is in the smallest plan that has
    the task, and precedes it there or, for a write, does not follow it even in the largest.
    """
    certain = [rule for rule in rules if not (rule.conditions or rule.valid_from or rule.valid_until)]
    largest = merged_specs(workflow, rules)
    for rule in (None, *rules):
        smallest = merged_specs(workflow, [*certain, *filter(None, [rule])])
        approvals = [name for name, spec in smallest.items() if spec.approver and not spec.when]
        task_ids = [addition.task_id for addition in rule.additions] if rule else list(workflow.tasks)
        for task_id in task_ids:
            tool = catalog.describe(smallest[task_id].tool or "")
            if tool is None:
                continue
            risky = [called.name for called in reachable_from(tool, catalog) if called.risk == "high"]
            follows_one = not ancestors(smallest, task_id).isdisjoint(approvals)
            waits_for_one = tool.effect != "read" and any(task_id not in ancestors(largest, name) for name in approvals)
            if risky and not (follows_one or waits_for_one):
                yield rule, task_id, risky[0]
