"""Taking back the finished writes of a run that will not complete, the last one first."""

from engine.run.machine import calls
from engine.run.machine.step import Step
from engine.run.state.task import TaskState


def goes_on(step: Step) -> bool:
    """Starts the next undo, if any. False once none is left."""
    run = step.run
    tasks = run.started_tasks
    failed = [task for task in tasks if run.tasks[task.task_id].status == "failed"]
    if failed and all(run.follow_up(task).notifies for task in failed):
        return False
    for task in reversed(tasks):
        state, undo = run.tasks[task.task_id], run.follow_up(task).undo
        if not undo or not (state.status == "done" or state.call.refused) or (state.result and state.result.simulated):
            continue
        undoing = run.tasks.setdefault(undo.task_id, TaskState(status="waiting"))
        if undoing.status == "waiting":
            calls.start(step, undo)
        if undoing.status not in ("done", "failed"):
            return True
    return False
