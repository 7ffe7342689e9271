"""One round of one contender, in a process of its own. It prints its runs a second and its CPU time a run.

A run is five trivial tasks, two of them in parallel, with one approval before the last.
Fifty are under way at once, or one.
"""

import asyncio
import contextlib
import importlib
import json
import sys
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import uvloop

from bot.server.tuning import tune_interpreter

AT_ONCE, WARM_UP = 50, 50
HEAD = """
name: job
title: Job
examples: [one, two, three]
scopes: [bench]
inputs: {number: {type: number, label: Number}}
tasks:"""
FOUR_READS = """
  a: {tool: look, args: {number: "{{ number }}"}}
  b: {tool: look, after: a, args: {number: "{{ number }}"}}
  c: {tool: look, after: a, args: {number: "{{ number }}"}}
  d: {tool: look, after: [b, c], args: {number: "{{ number }}"}}
  approval: {approver: manager, after: d}
  e: {tool: act, after: approval, args: {number: "{{ number }}"}}
"""
# Every write comes after the approval.
FIVE_WRITES = """
  approval: {approver: manager}
  a: {tool: act, after: approval, args: {number: "{{ number }}"}}
  b: {tool: act, after: a, args: {number: "{{ number }}"}}
  c: {tool: act, after: a, args: {number: "{{ number }}"}}
  d: {tool: act, after: [b, c], args: {number: "{{ number }}"}}
  e: {tool: act, after: d, args: {number: "{{ number }}"}}
"""
WORKFLOWS = {"errand": HEAD + FOUR_READS, "errand-writes": HEAD + FIVE_WRITES}
TOOLS = """
async def look(number: int) -> dict:
    return {"number": number}


async def act(number: int, idempotency_key: str) -> dict:
    return {"number": number}
"""


def write_workspace(root, workflow):
    from config.scaffold import create_workspace

    create_workspace(root, datetime.now(UTC), blank=True)
    people = [f"p{n},P{n},main,en,m{n},,U{n:08}\nm{n},M{n},main,en,,admin,W{n:08}" for n in range(AT_ONCE)]
    (root / "people.csv").write_text("\n".join(["id,name,office,language,manager,roles,slack", *people]))
    (root / "workflows/job.yaml").write_text(workflow)
    (root / "tools/steps.py").write_text(TOOLS)
    for name, effect in (("look", "read"), ("act", "idempotent_write")):
        spec = {
            "name": name,
            "description": name,
            "kind": "python",
            "effect": effect,
            "function": f"tools/steps.py:{name}",
        }
        (root / f"tools/{name}.yaml").write_text(json.dumps(spec | {"scopes": ["bench"]}))


@contextlib.asynccontextmanager
async def errand(folder, url, workflow):
    """The server's engine, with its queue, encryption, the audit log and its sealing, and each card stored and sent."""
    import os

    from adapters.terminal import Terminal
    from bot.company import load_company
    from bot.wiring import queue_for, running_engine
    from engine.contracts.draft import Draft, Turn
    from engine.contracts.request import Click, Job, Principal
    from engine.runtime.clocks import SystemClock
    from engine.runtime.leases import ServerWorker
    from engine.state.store import Store
    from jobs.housekeeping import Housekeeping
    from jobs.runner import job_runner

    os.environ |= {"ERRAND_ROUTING__MODEL": "none"} | ({"ERRAND_DATABASE_URL": url} if url else {})
    write_workspace(folder, workflow)
    company, clock = load_company(folder), SystemClock()
    workspace, cards, ends = company.workspace, defaultdict(asyncio.Queue), defaultdict(asyncio.Event)
    store = await Store.open(folder, workspace.settings)
    remember = store.runs.remember

    def watched(committed):
        remember(committed)
        if committed.run.status == "done":
            ends[committed.run.id].set()

    def show(post):
        terminal.posts.clear()
        terminal._card_names.clear()
        if not post.is_update:
            cards[post.to].put_nowait(post.message.card.id)

    store.runs.remember, terminal = watched, Terminal(workspace.directory, show)
    # Planned once, as LangGraph's graph is compiled once. Each run gets a copy, so that it hashes its own.
    draft = Draft(workflow="job", turns=[Turn(at=clock.now())], inherited={"number": "number: 7"})
    plans = [company.planner.propose(draft, workspace.directory.get(f"p{n}")).plan for n in range(AT_ONCE)]
    worker = ServerWorker(store, workspace.workers_folder, workspace.settings.workers.dead_after)
    queue = queue_for(store.database, clock, workspace.settings.workers)
    async with (
        worker.started(),
        running_engine(company, store, queue, clock, [terminal], worker=worker) as running,
        job_runner() as jobs,
    ):
        housekeeping = Housekeeping(running.engine)
        housekeeping.add_worker_jobs(jobs)
        housekeeping.add_leader_jobs(jobs)
        chores = [asyncio.create_task(worker.keep_renewing())]

        async def run(number, lane):
            principal = Principal(kind="api", id=f"key{lane}", owner=f"p{lane}")
            await running.engine.accept(Job(id=f"job{number}", principal=principal, plan=plans[lane].model_copy()))
            card = await cards[f"m{lane}"].get()
            await running.engine.accept(
                Click(id=f"click{number}", channel="terminal", account=f"m{lane}", card_id=card, action="approve")
            )
            await ends[card.partition("-")[0]].wait()

        async def finish():
            while await store.deliveries.last_unsent():  # noqa: ASYNC110
                await asyncio.sleep(0.005)
            await store.calls.save()
            await store.chain.seal(clock.now())

        yield run, finish
        for chore in chores:
            chore.cancel()
        assert not (await store.chain.verify()).problems
    await store.close()


def opened(name, folder, url):
    if name in WORKFLOWS:
        return errand(folder, url, WORKFLOWS[name])
    return importlib.import_module(f"tests.benchmarks.speed.peers.{name}").contender(folder, url)


async def measure(contender, folder, url, runs, at_once):
    async with opened(contender, folder, url) as (run, finish):

        async def drive(numbers):
            async def one_after_another(lane):
                for number in numbers:
                    await run(number, lane)

            await asyncio.gather(*map(one_after_another, range(at_once)))
            await finish()

        await drive(iter(range(WARM_UP)))
        # For every contender alike.
        tune_interpreter()
        started, cpu = time.perf_counter(), time.process_time()
        await drive(iter(range(WARM_UP, WARM_UP + runs)))
        print(json.dumps([runs / (time.perf_counter() - started), (time.process_time() - cpu) / runs * 1000]))


if __name__ == "__main__":
    # The same event loop for every contender.
    uvloop.run(measure(sys.argv[1], Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]), int(sys.argv[5])))
