"""The calls to tools that one execution of a piece of work makes."""

import asyncio
import time

from engine.contracts.events import Event, ToolFinished
from engine.contracts.result import Call
from engine.run.machine.outcomes import INTERRUPTED
from engine.run.state.call import LeaseOwner
from engine.run.state.run import Run, recovery_of
from engine.runtime.queues.work import wake_now
from engine.runtime.services import Services


class Calls:
    def __init__(self, services: Services, owner: LeaseOwner) -> None:
        self._services, self._owner = services, owner
        # By task and attempt.
        self._begun: set[tuple[str, int]] = set()
        self._under_way: list[asyncio.Task[ToolFinished]] = []

    @property
    def are_under_way(self) -> bool:
        return bool(self._under_way)

    def to_begin(self, run: Run) -> dict[str, Call]:
        """By task. Only those that this very execution has the lease on: anyone's would double a write in flight."""
        return {
            task_id: state.call.request
            for task_id, state in run.tasks.items()
            if state.call.request and state.call.owner == self._owner
            if (task_id, state.call.attempt) not in self._begun
        }

    def begin(self, run: Run, calls: dict[str, Call]) -> None:
        for task_id, call in calls.items():
            attempt = run.tasks[task_id].call.attempt
            self._begun.add((task_id, attempt))
            self._under_way.append(asyncio.create_task(self._make(run, task_id, attempt, call)))

    async def next_results(self, seconds: float | None = None) -> list[Event]:
        """All that have come by the time that the first has. There are none if `seconds` pass."""
        done, _ = await asyncio.wait(self._under_way, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        results: list[Event] = [task.result() for task in self._under_way if task in done]
        self._under_way = [task for task in self._under_way if task not in done]
        return results

    def abandon(self) -> None:
        for task in self._under_way:
            task.cancel()
        self._under_way, self._begun = [], set()

    async def _make(self, run: Run, task_id: str, attempt: int, call: Call) -> ToolFinished:
        services = self._services
        if call.max_effect != "read" and not await self._still_has_lease(run, task_id):
            return ToolFinished(task_id=task_id, attempt=attempt, result=INTERRUPTED)
        began = time.perf_counter()
        result = await services.resolver.tools.call(call)
        seconds = time.perf_counter() - began
        if services.resolver.has_just_recovered(call.tool):
            await wake_now(services.queue, await services.store.waits.runs_waiting_for_lock(recovery_of(call.tool)))
        return ToolFinished(task_id=task_id, attempt=attempt, result=result, seconds=seconds)

    async def _still_has_lease(self, run: Run, task_id: str) -> bool:
        """After an outage of the database someone else may have taken the task up, or be about to."""
        if await self._services.worker.was_cut_off():
            stored = await self._services.store.runs.get(run.id)
            if not (stored and task_id in stored.run.tasks and stored.run.tasks[task_id].call.owner == self._owner):
                return False
        lease_end = run.tasks[task_id].due
        assert run.plan and lease_end
        return self._services.clock.now() + run.plan.task(task_id).timeout < lease_end
