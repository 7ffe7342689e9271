"""A request's steps, and where each stands."""

from dataclasses import dataclass
from datetime import datetime

from bot.console.graphs import Box, Picture, top_down
from bot.console.wording import word
from config.people import Person
from engine.contracts.events import Record
from engine.contracts.plan import Task
from engine.run.state.run import Run
from engine.run.state.task import TaskState

Story = list[tuple[datetime, Record]]


@dataclass(frozen=True)
class Step:
    task: Task
    state: TaskState | None
    status: str
    awaited: list[Person]
    seconds: float | None
    retries: int


def tasks_of(run: Run) -> list[Task]:
    """With the undoings and recoveries that were added."""
    if run.plan is None:
        return []
    return [run.plan.task(name) for name in run.tasks] or run.plan.tasks


def steps_of(run: Run, story: Story) -> list[Step]:
    return [_step(task, run, story) for task in tasks_of(run)]


def graph_of(steps: list[Step]) -> Picture | None:
    boxes, after = [], {}
    for step in steps:
        task = step.task
        boxes.append(Box(task.task_id, task.title, word(step.status), step.status, is_manual=task.is_manual))
        after[task.task_id] = [other] if (other := task.undoes or task.repairs) else task.depends_on
    return top_down(boxes, after, (150, 64)) if boxes else None


def _step(task: Task, run: Run, story: Story) -> Step:
    own = [(at, record.kind) for at, record in story if record.task_id == task.task_id]
    card = run.question_on(task.task_id)
    return Step(
        task=task,
        state=run.tasks.get(task.task_id),
        status=_status(task, run),
        awaited=card.awaited if card else [],
        seconds=(own[-1][0] - own[0][0]).total_seconds() if own[1:] else None,
        retries=max(0, sum(kind == "started" for _, kind in own) - 1),
    )


def _status(task: Task, run: Run) -> str:
    """The engine leaves a task as it was when its run ended, which says nothing of how things are now."""
    state = run.tasks.get(task.task_id)
    status = state.status if state else "waiting"
    if state and state.call.uncertain and (state.trouble or run.concluded):
        return "in_doubt"
    if status == "failed" and task.is_approval and run.status in ("rejected", "expired"):
        return run.status
    if state and (state.finished or status == "failed"):
        return status
    if run.concluded or (run.is_halted(task) and not (state and state.is_in_flight)):
        return "not_started" if status in ("waiting", "delayed", "queued", "paused") else "stopped"
    return "stuck" if state and state.trouble and status == "asking" else status
