"""Finding out whether the tool that a run is stuck on has been corrected in the workspace since."""

import contextlib
import hashlib
from dataclasses import dataclass

from config.definitions import Definitions
from engine.contracts.correction import Correction
from engine.contracts.plan import Task
from engine.orchestrator.planning.cancellation import with_cancellations
from engine.orchestrator.planning.tool_tasks import reachable_from, taken_from
from engine.run.state.run import Run
from engine.runtime.tool_differences import changed_lines, sends_the_same
from engine.runtime.tools import Tools
from engine.state.repositories.snapshots import SnapshotUnreadable
from engine.state.store import Store


@dataclass(frozen=True)
class Corrections:
    current: Definitions
    store: Store
    tools: Tools

    async def for_task(self, run: Run, task_id: str) -> Correction | None:
        assert run.plan
        task, state = run.plan.task(task_id), run.tasks[task_id]
        # It may be a recheck's tool that failed, and not the task's own.
        failed = state.result.exchange.tool if state.result and state.result.exchange else state.call.tool
        spec, pinned = self.current.tools.get(failed or ""), run.snapshot_of(failed or "")
        if not (spec and state.result and state.result.error_code) or pinned == self.current.snapshot:
            return None
        old = Definitions({})
        with contextlib.suppress(SnapshotUnreadable):
            old = await self.store.snapshots.get(pinned)
        was, is_own = old.tools.get(spec.name), spec.name in task.required_tools
        if (spec.effect != "read") != (is_own and task.is_write):
            return None
        args = _args_in(self.current, run, task) if is_own else None
        args = None if args == _args_in(old, run, task) else args
        before, after = _lines_of(old, spec.name), _lines_of(self.current, spec.name)
        if args is not None:
            before += [f"{name}: {value}" for name, value in (_args_in(old, run, task) or {}).items()]
            after += [f"{name}: {value}" for name, value in args.items()]
        if before == after:
            return None
        key = hashlib.sha256(repr((before, after)).encode()).hexdigest()[:32]
        workflow = with_cancellations(self.current.workflows).get(run.plan.workflow)
        catalog = await self.tools.registry(self.current.snapshot)
        reached = reachable_from(spec, catalog)
        taken = taken_from(spec, task_id, task.title, catalog, is_undo=bool(task.undoes))
        return Correction(
            tool=spec.name,
            snapshot=self.current.snapshot,
            key=key,
            difference=changed_lines(before, after, [spec, was or spec]),
            effect=spec.effect,
            timeout=taken["timeout"],
            follow_up=taken["follow_ups"].get(spec.name),
            helpers=[helper.name for helper in reached if helper.name not in task.required_tools],
            scopes=[scope for tool in reached for scope in tool.scopes if workflow and scope in workflow.scopes],
            args=args,
            takes_other_args=not (was and sends_the_same(was, spec)),
            accepted_by=await self.store.switches.who_accepted(key),
        )


def _args_in(definitions: Definitions, run: Run, task: Task) -> dict[str, object] | None:
    workflow = with_cancellations(definitions.workflows).get(run.workflow or "")
    spec = workflow and workflow.tasks.get(task.task_id)
    return spec.args if spec and spec.tool in task.required_tools else None


def _lines_of(definitions: Definitions, tool: str) -> list[str]:
    """With the workspace's Python, for a tool that may run any of it."""
    if tool not in definitions.tools:
        return []
    texts = [definitions.sources[definitions.origins["tools", tool].file]]
    texts += definitions.python_sources.values() if definitions.tools[tool].kind == "python" else []
    return [line for text in texts for line in text.splitlines()]
