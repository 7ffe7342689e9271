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
        approvals = [name for name, spec in smallest.items() if spec.approver]
        for task_id in [one.task_id for one in rule.additions] if rule else workflow.tasks:
            tool = catalog.describe(smallest[task_id].tool or "")
            risky = [one.name for one in reachable_from(tool, catalog) if one.risk == "high"] if tool else []
            waits = tool and tool.effect != "read"
            if risky and not any(
                name in ancestors(smallest, task_id) or (waits and task_id not in ancestors(largest, name))
                for name in approvals
            ):
                yield rule, task_id, risky[0]
