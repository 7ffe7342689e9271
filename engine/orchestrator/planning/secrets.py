"""What the planner's own words would give away of a workflow's sensitive inputs."""

from collections.abc import Iterator, Sequence

from config.workflows import RECEIPTS, InputSpec, Workflow
from engine.contracts.plan import Ask, Plan, Proposal
from engine.contracts.redaction import Secret
from engine.orchestrator.inputs.base import redactions
from engine.orchestrator.inputs.types import type_of
from ontology.rules import Rule


def with_secrets(proposal: Proposal, workflow: Workflow, rules: Sequence[Rule]) -> Proposal:
    if not workflow.is_sensitive:
        return proposal.model_copy(update={"keep_off": workflow.keep_off}) if workflow.keep_off else proposal
    secrets: list[Secret] = list(redactions(proposal.reason)) if proposal.reason else []
    # The receipts' lines are what the inputs are read from, so they count before any is settled.
    if receipts := proposal.inputs.get(RECEIPTS):
        secrets += receipts.shown.variants.values()
    ask, plan = proposal.ask, proposal.plan
    if ask and (spec := workflow.inputs.get(ask.input or "")) and spec.sensitive:
        secrets += _in_question(ask, spec)
        if workflow.keep_off and not type_of(spec).is_closed_list:
            ask = _numbered(ask)
    if plan:
        plan = plan.model_copy(update={"secrets": list(_telling_reasons(plan, workflow, rules))})
    return proposal.model_copy(update={"keep_off": workflow.keep_off, "secrets": secrets, "ask": ask, "plan": plan})


def _in_question(ask: Ask, spec: InputSpec) -> Iterator[Secret]:
    if ask.question != spec.ask:
        yield from redactions(ask.question, kept=spec.label.variants.values())
    for choice in ask.choices:
        yield from type_of(spec).secrets_in(choice.label)


def _numbered(ask: Ask) -> Ask:
    """A choice's key is its value, and goes to the platform as the id of its button."""
    choices = [choice.model_copy(update={"key": str(number)}) for number, choice in enumerate(ask.choices, 1)]
    return ask.model_copy(update={"choices": choices})


def _telling_reasons(plan: Plan, workflow: Workflow, rules: Sequence[Rule]) -> Iterator[str]:
    """The reason for a rule on a sensitive input says which side of its condition the value is on."""
    sensitive = {name for name, spec in workflow.inputs.items() if spec.sensitive}
    sensitive |= {name for name, total in workflow.totals.items() if sensitive & {total.of, *total.same}}
    added = set()
    for rule in rules:
        inputs = {condition.name.partition(".")[0] for condition in rule.conditions if condition.source == "input"}
        if inputs & sensitive or rule.on_results:
            added |= {addition.task_id for addition in rule.additions}
    for task in plan.tasks:
        if task.task_id in added:
            yield from task.because.variants.values()
