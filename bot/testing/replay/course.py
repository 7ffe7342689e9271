"""The course that a plan takes, given a recorded run's results and every approval."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from config import templates
from config.text import Text
from engine.contracts.plan import Plan, Task
from engine.contracts.result import Result
from engine.i18n import _
from engine.run.machine.context import values_of
from engine.run.state.run import Run
from engine.run.state.task import TaskState

_UNWORKABLE = _("the check `{check}` cannot be worked out")


@dataclass
class Course:
    # Each by its task: who approves, and the tools and arguments of a write.
    approvals: dict[str, str] = field(default_factory=dict)
    writes: dict[str, tuple[list[str], dict[str, Any]]] = field(default_factory=dict)
    reads: set[str] = field(default_factory=set)
    # The approvals that an earlier approver may not give.
    by_another: set[str] = field(default_factory=set)
    # For a write: the approvals that it waits for, by their tasks, and how long it waits after them.
    gates: dict[str, set[str]] = field(default_factory=dict)
    delays: dict[str, timedelta | None] = field(default_factory=dict)
    # As the workflow words them, with nobody's values filled in.
    refusal: Text | None = None
    warnings: set[Text] = field(default_factory=set)
    # The tasks whose results would matter, and are not on record.
    unknown: set[str] = field(default_factory=set)


def course_of(plan: Plan, recorded: Run) -> Course:
    course = Course()
    run = replace(recorded, plan=plan, tasks={task.task_id: TaskState(status="waiting") for task in plan.tasks})
    for task in plan.tasks:
        state = run.tasks[task.task_id]
        if task.only_if and not _is_called_for(task, run, course):
            state.status = "unneeded"
            continue
        state.status = "done"
        if task.is_for_people:
            state.result = recorded.tasks[task.task_id].result if task.task_id in recorded.tasks else None
            course.approvals[task.task_id] = _deciders(task)
            if task.second_person:
                course.by_another.add(task.task_id)
            continue
        if task.is_write:
            course.writes[task.task_id] = task.required_tools, task.args | task.late_args
            course.gates[task.task_id] = {
                ancestor.task_id for ancestor in plan.ancestors(task)
            } & course.approvals.keys()
            course.delays[task.task_id] = task.delay
        else:
            course.reads.add(task.task_id)
        state.result = _result_for(task, recorded)
        _check(task, state.result, run, course)
        if course.refusal:
            break
    return course


def _deciders(task: Task) -> str:
    quorum = "" if task.quorum == "any" else f"{task.quorum} of "
    return f"{quorum}{task.required_role or ', '.join(task.assignees)}"


def _result_for(task: Task, recorded: Run) -> Result | None:
    """Only of the very same question. Another one might have had another answer."""
    for old in recorded.started_tasks:
        result = recorded.tasks[old.task_id].result
        asked, asked_then = (
            (version.required_tools[:1], version.need, version.args, version.late_args) for version in (task, old)
        )
        if asked == asked_then and result and result.status == "success":
            return result
    return None


def _is_called_for(task: Task, run: Run, course: Course) -> bool:
    if lacking := [name for name in task.depends_on if name in course.reads and not run.tasks[name].result]:
        course.unknown.update(lacking)
        return False
    try:
        return templates.holds(task.only_if or "", values_of(run))
    except templates.TemplateFault:
        return True


def _check(task: Task, result: Result | None, run: Run, course: Course) -> None:
    if task.checks and result is None:
        course.unknown.add(task.task_id)
    for check in task.checks if result else []:
        try:
            if templates.holds(check.expect, values_of(run) | {"result": result and result.data}):
                continue
        except templates.TemplateFault:
            course.refusal = _UNWORKABLE.format(check=check.expect)
            return
        if check.refuse:
            course.refusal = check.refuse
            return
        course.warnings.update([check.warn] if check.warn else [])
