"""Cancelling a finished request: a workflow of its own, made from the `cancel` block and planned from that request."""

from collections.abc import Mapping
from datetime import UTC, datetime, time, tzinfo
from typing import Any

from config import templates
from config.text import Text
from config.workflows import Workflow
from engine.contracts.plan import CANCELLING, ORIGINAL, Input
from engine.i18n import _
from engine.orchestrator.planning.moments import moment_of
from engine.run.state.run import Run

_NEVER = datetime(9000, 1, 1, tzinfo=UTC)
_TITLE = _("Cancellation of “{title}”")
_LABEL = _("Request")
_DONE = _("Your request {reference} is cancelled.").format(reference=f"{{{{ {ORIGINAL} }}}}")


def cancellation_of(workflow: Workflow) -> Workflow:
    """It has the workflow's inputs, scopes, role and tables, and nothing else that shapes a request."""
    assert workflow.cancel
    kept = {"examples", "role", "keep_off", "scopes", "inputs", "tables"} & Workflow.model_fields.keys()
    return Workflow.model_construct(
        **{key: getattr(workflow, key) for key in kept},
        name=workflow.name + CANCELLING,
        title=_TITLE.format(title=workflow.title),
        tasks=workflow.cancel.tasks,
        done=workflow.cancel.done or _DONE,
    )


def with_cancellations(workflows: Mapping[str, Workflow]) -> dict[str, Workflow]:
    cancellations = (cancellation_of(workflow) for workflow in workflows.values() if workflow.cancel)
    return {**workflows, **{workflow.name: workflow for workflow in cancellations}}


def cancellable_until(workflow: Workflow, inputs: Mapping[str, Input], zone: tzinfo) -> datetime | None:
    """None if a request with these inputs can never be cancelled, as when `until` gives neither a day nor a time."""
    if workflow.cancel is None:
        return None
    if workflow.cancel.until is None:
        return _NEVER
    context = dict.fromkeys(workflow.inputs) | {name: given.value for name, given in inputs.items()}
    try:
        return moment_of(workflow.cancel.until, context, zone, day_at=time.max) or _NEVER
    except templates.TemplateFault:
        return None


def inputs_from(original: Run, cancellation: Workflow) -> dict[str, Input]:
    """Being an input, `original` is shown on the cards and covered by the approvals."""
    assert original.plan
    # A write that was never made has no key, so that nothing takes it back.
    tasks = [task for task in original.plan.tasks if original.tasks[task.task_id].status == "done"]
    value: dict[str, Any] = {
        "id": original.id,
        "keys": {task.task_id: original.idempotency_key(task.task_id) for task in tasks},
    }
    # Results can be large, and are nobody's business unless a task needs them.
    if f"{ORIGINAL}.tasks" in repr(cancellation.tasks):
        value["tasks"] = original.results
    return {ORIGINAL: Input(label=_LABEL, value=value, shown=Text.same(original.id)), **original.plan.inputs}
