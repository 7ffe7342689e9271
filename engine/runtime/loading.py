"""Results that travelled by reference are loaded only if the run itself must look inside them."""

import asyncio
import re

from engine.contracts.plan import Plan
from engine.contracts.result import ErrorCode, Result, ToolFailure
from engine.executor.references import References
from engine.run.state.run import Run


async def loaded(result: Result, run: Run, task_id: str, references: References) -> Result:
    if not (result.data_ref and result.data is None and run.plan and _is_read_inside(run.plan, task_id)):
        return result
    while True:
        try:
            return result.model_copy(update={"data": await references.data_of(result.data_ref, run.principal)})
        except ToolFailure as failure:
            # An outage is waited out, as one of the database is: giving up would lose an acknowledged event.
            if failure.result.error_code != ErrorCode.UNREACHABLE:
                return result
            await asyncio.sleep(2)


async def load_results(run: Run, references: References) -> None:
    for task_id, state in run.tasks.items():
        if state.result and state.result.data_ref and not run.concluded:
            state.result = await loaded(state.result, run, task_id, references)


def _is_read_inside(plan: Plan, task_id: str) -> bool:
    """When in doubt it is. Only an argument that is the whole result can take the reference instead."""
    task, whole = plan.task(task_id), re.compile(r"\{\{ *tasks\.\w+ *\}\}")
    templates = [repr(plan.done)]
    for other in plan.tasks:
        templates += [repr(other.checks), other.only_if or ""]
        templates += [
            name.replace("result:", "tasks.") for name in (*other.approvers, *other.assignees, *other.copy_to)
        ]
        templates += [repr(arg) for arg in other.late_args.values() if not whole.fullmatch(str(arg))]
    named = re.compile(rf"\btasks\b(?!\.)|\btasks\.{task_id}\b")
    return bool(plan.is_improvised or task.checks or task.follow_ups or any(map(named.search, templates)))
