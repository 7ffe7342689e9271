"""An approver's change: the plan with those inputs replaced, and with its rules applied again."""

from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from config import templates
from config.approvers import parse_selector
from config.people import Person
from engine.contracts.plan import Ask, Input, Plan, Revision, Task
from engine.i18n import _
from engine.orchestrator.inputs.base import LEAVE_OUT, InputType
from engine.orchestrator.inputs.computing import computed_readings, sources_of
from engine.orchestrator.inputs.conditions import Settled, apply_checks
from engine.orchestrator.inputs.fields import as_input
from engine.orchestrator.inputs.values import Reading, Unusable
from engine.orchestrator.planning.facts import facts_of, restored_fact
from engine.orchestrator.planning.planner import Planner

_ONLY_LOWER = _("“{label}” may only be lowered, and not changed to another currency. It is {shown} now.")
_SEND_BACK = _("The request would then need “{label}”. Please send it back instead.")


def revised(
    planner: Planner, plan: Plan, task: Task, changes: Mapping[str, Reading | None], decided: Collection[str]
) -> Revision:
    """None clears an input. `decided` are the steps that have had a say. Raises Unusable or TemplateFault."""
    assert plan.basis
    workflow, day = planner.workflow_of(plan), plan.basis.day
    requester = Person(id="", name="", office=planner.office_of(plan), language="en")
    # A computed input that is changed by hand stays as it was typed.
    specs = workflow.inputs | {name: workflow.inputs[name].model_copy(update={"computed": None}) for name in changes}
    reader = planner.new_reader(workflow.model_copy(update={"inputs": specs}), requester)
    changed = _with_computed(reader.inputs, plan, changes, day)
    settled = Settled(reader, {"today": day, "requester": plan.requester}, _readings(plan, changed))
    changed |= dict.fromkeys(_no_longer_applying(settled))
    lowered = {name for name, reading in changed.items() if _is_lower(reading, plan.inputs.get(name))}
    for name in changes.keys() - lowered - set(task.may_change):
        shown = plan.inputs[name].shown if name in plan.inputs else "–"
        reason = _ONLY_LOWER.format(label=specs[name].label, shown=shown)
        raise Unusable(reason, ask=Ask(input=name, question=reason))
    settled.readings = _readings(plan, changed)
    if refusal := apply_checks(settled, workflow.checks, day):
        raise Unusable(refusal)
    if settled.asks:
        raise Unusable(next(iter(settled.asks.values())).question)
    keeps_approvals = lowered == changed.keys() and changes.keys() <= set(task.may_lower)
    new = {name: reading for name, reading in changed.items() if reading}
    inputs = {
        name: as_input(reader.inputs[name], new[name]) if name in new else plan.inputs[name]
        for name in (*specs, *plan.inputs)
        if name in settled.readings
    }
    standing = {key: fact for key, fact in plan.basis.facts.items() if key.partition(".")[0] not in changed}
    facts = {key: restored_fact(key, fact, reader.inputs) for key, fact in standing.items()} | facts_of(new)
    revision = planner.builder.rebuild(workflow, plan, inputs, facts, decided if keeps_approvals else ())
    if keeps_approvals and not _is_covered(revision, plan, decided):
        keeps_approvals, revision = False, planner.builder.rebuild(workflow, plan, inputs, facts, ())
    before = Settled(reader, settled.around, _readings(plan, {}))
    apply_checks(before, [check for check in workflow.checks if check.warn], day)
    typed = {
        name: reading.typed if reading else LEAVE_OUT
        for name, reading in changes.items()
        if not workflow.inputs[name].computed
    }
    return Revision(
        plan=revision,
        changed=list(changed),
        typed=typed,
        keeps_approvals=keeps_approvals,
        warnings=settled.warnings,
        outdated=before.warnings,
    )


def _is_covered(new: Plan, old: Plan, decided: Collection[str]) -> bool:
    """Not if it has a write that nobody has agreed to, or if a system could now name others for a decided step."""
    known = {task.task_id for task in old.tasks}
    selectors = [selector for task in new.tasks if task.task_id in decided for selector in task.approvers]
    sources = {parse_selector(selector).task for selector in selectors} & known
    are_the_same = all(task.asks_the_same_as(old) for task in new.tasks if task.task_id in sources and not task.fields)
    return are_the_same and all(task.task_id in known for task in new.tasks if task.acts)


def _readings(plan: Plan, changed: Mapping[str, Reading | None]) -> dict[str, Reading]:
    facts = [(*key.partition("."), fact) for key, fact in plan.basis.facts.items()] if plan.basis else []
    readings = {
        name: Reading(given.value, given.shown, given.typed, {part: fact for of, _, part, fact in facts if of == name})
        for name, given in plan.inputs.items()
    }
    return {name: reading for name, reading in (readings | dict(changed)).items() if reading}


def _with_computed(
    inputs: Mapping[str, InputType], plan: Plan, changes: Mapping[str, Reading | None], day: date
) -> dict[str, Reading | None]:
    """Only what is worked out from a changed input is worked out again, so that an earlier change stands."""
    values = {name: reading.value for name, reading in _readings(plan, changes).items()}
    results, changed = computed_readings(inputs, values, day), dict(changes)
    for name, kind in inputs.items():
        result, before = results.get(name), plan.inputs.get(name)
        is_affected = (kind.spec.computed or (result and name not in changes)) and not changes.keys().isdisjoint(
            sources_of(name, inputs)
        )
        if is_affected and (result and result.typed) != (before and before.typed):
            changed[name] = result
    return changed


def _no_longer_applying(settled: Settled) -> list[str]:
    """Raises Unusable if an input that only the requester can give has become necessary."""
    names = []
    for name, kind in settled.reader.inputs.items():
        spec = kind.spec
        if spec.when and not templates.holds(spec.when, settled.context):
            names += [name] if settled.readings.pop(name, None) else []
            continue
        is_required = not spec.optional or (spec.required_when and templates.holds(spec.required_when, settled.context))
        if is_required and name not in settled.readings and not spec.computed:
            raise Unusable(_SEND_BACK.format(label=spec.label))
    return names


def _is_lower(reading: Reading | None, before: Input | None) -> bool:
    if reading is None or before is None:
        return False
    new, old = _measure(reading.value), _measure(before.value)
    return new is not None and old is not None and new[1] == old[1] and new[0] < old[0]


def _measure(value: Any) -> tuple[Any, str] | None:
    """A quantity with its unit. Nothing else can be lowered."""
    match value:
        case {"amount": amount, "currency": currency}:
            return amount, currency
        case {"seconds": seconds}:
            return seconds, "seconds"
    return (value, "") if isinstance(value, int | Decimal) and not isinstance(value, bool) else None
