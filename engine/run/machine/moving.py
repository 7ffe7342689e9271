"""Moving a stuck run from the tool that it pinned to the corrected one."""

from config import templates
from engine.contracts.correction import Correction
from engine.contracts.plan import Task
from engine.i18n import wording
from engine.run.effects import AcceptCorrection
from engine.run.machine import asking_again, incidents
from engine.run.machine.context import values_of
from engine.run.machine.step import Step


def move(step: Step, task: Task, correction: Correction, by: str) -> None:
    """The approvals stand only if the write still gets the arguments that they covered."""
    run, state = step.run, step.run.tasks[task.task_id]
    has_other_args = _has_other_args(step, task, correction)
    before, was_confirmed = run.snapshot_of(correction.tool), run.confirmed_digest == step.plan.digest
    moved = _corrected(task, correction, has_other_args=has_other_args)
    tasks = [moved if other.task_id == task.task_id else other for other in step.plan.tasks]
    scopes = list(dict.fromkeys([*step.plan.scopes, *correction.scopes]))
    run.plan = step.plan.model_copy(update={"tasks": tasks, "scopes": scopes})
    run.moved_tools |= dict.fromkeys([correction.tool, *correction.helpers], correction.snapshot)
    # The requester confirmed the inputs, and those are the same.
    run.confirmed_digest = run.plan.digest if was_confirmed else run.confirmed_digest
    detail = {"tool": correction.tool, "was": before, "now": correction.snapshot, "difference": correction.difference}
    step.record("moved", task.task_id, by, correction=correction.key, **detail)
    step.commands.append(AcceptCorrection(correction.key, by))
    state.recovery.correction = None
    incidents.let_go(step, state)
    state.status, state.recovery.retries, state.recovery.lookups, state.recovery.switched_to, run.retries = (
        "waiting",
        0,
        0,
        None,
        0,
    )
    state.trouble, state.due, state.recovery.is_by_hand = None, None, True
    is_the_write = task.is_write and correction.tool in task.required_tools
    if is_the_write and not task.undoes and (has_other_args or correction.takes_other_args):
        why = wording.SENT_DIFFERENTLY.format(step=task.title, difference=" ".join(correction.difference))
        asking_again.approve_again(step, moved, why)


def _has_other_args(step: Step, task: Task, correction: Correction) -> bool:
    if correction.args is None:
        return False
    try:
        values = values_of(step.run)
        return bool(templates.fill(correction.args, values) != task.args | templates.fill(task.late_args, values))
    except templates.TemplateFault:
        return True


def _corrected(task: Task, correction: Correction, *, has_other_args: bool) -> Task:
    update: dict[str, object] = {"timeout": max(task.timeout, correction.timeout)}
    if correction.effect == "write" and correction.tool in task.required_tools:
        update["effect"] = "write"
    if correction.tool in task.required_tools:
        others = {tool: policy for tool, policy in task.follow_ups.items() if tool != correction.tool}
        update["follow_ups"] = others | ({correction.tool: correction.follow_up} if correction.follow_up else {})
    if has_other_args:
        update |= {"args": {}, "late_args": correction.args}
    return task.model_copy(update=update)
