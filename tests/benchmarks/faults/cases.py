"""One case: ordinary traffic, one fault, a little more traffic, and the diagnosis of a call that the fault failed."""

import asyncio
import random
from dataclasses import dataclass

from config.text import Text
from engine.contracts.plan import Task
from engine.reflector.reflector import Reflector
from tests.benchmarks.faults import access, capacity, contents, outages
from tests.benchmarks.faults.surroundings import surroundings
from tests.benchmarks.faults.traffic import Spoilt, aftermath, ordinary_traffic, provoke
from tests.benchmarks.faults.world import world_for

MANNERS = access.MANNERS | capacity.MANNERS | contents.MANNERS | outages.MANNERS
AT_ONCE = 5
ATTEMPTS = 6


@dataclass(frozen=True)
class Outcome:
    number: int
    label: str
    manner: str
    error_code: str
    answer: str
    confidence: float
    evidence: list[str]

    @property
    def is_right(self):
        return self.answer == self.label


async def run(seed=0, cases=420) -> list[Outcome]:
    """Causes take turns, and so do the manners of each. The seed decides everything else but real time."""
    slots = asyncio.Semaphore(AT_ONCE)

    async def in_turn(number):
        async with slots:
            return await _case(seed, number, around)

    with surroundings() as around:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(in_turn(number)) for number in range(cases)]
    return [task.result() for task in tasks]


async def _case(seed, number, around):
    turn, place = divmod(number, len(MANNERS))
    label = sorted(MANNERS)[place]
    manner = MANNERS[label][(seed + turn) % len(MANNERS[label])]
    for attempt in range(ATTEMPTS):
        async with world_for(manner, random.Random(f"{seed}/{number}"), around, f"{number}-{attempt}") as world:
            try:
                result, diagnosis = await _played(world, manner)
            except Spoilt as spoilt:
                reason = spoilt
                continue
        answer = diagnosis.root_cause, diagnosis.confidence, [line.en for line in diagnosis.evidence]
        return Outcome(number, label, manner.name, str(result.error_code), *answer)
    raise RuntimeError(f"Case {number}, {label} ({manner.name}), was spoilt {ATTEMPTS} times: {reason}")


async def _played(world, manner):
    await ordinary_traffic(world)
    manner.inject(world)
    world.may_stall = manner.stalls
    result = await provoke(world)
    if world.random.random() < 0.75:
        await aftermath(world)
        result = await provoke(world)
    tool = world.asked_tool
    task = Task(task_id="call", required_tools=[tool], because=Text.same(""), title=Text.same(tool))
    return result, Reflector(world.bus.health).diagnose(task, result, tool)
