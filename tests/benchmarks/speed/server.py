"""The whole server over the wire: empty and with many approvals waiting, under a steady load, and then under more."""

import argparse
import asyncio
import contextlib
import os
import re
import statistics
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import aiohttp

from bot.demo.stage import Stage
from bot.server.tuning import tune_interpreter
from config.scaffold import create_workspace
from config.workspace import read_workspace
from engine.contracts.request import Principal
from engine.run.state.run import WaitsFor
from engine.state.repositories.runs import StoredRun
from engine.state.store import Store
from tests.benchmarks.speed.load import Crowd, cpu_seconds, megabytes
from tests.support.crowd import populate
from tests.support.office import Files, open_office
from tests.support.postgres import Postgres


async def seed(files, env, people, count):
    """Copies of one real claim that waits for its manager, spread over everyone."""
    os.environ |= {
        name: value for name, value in env.items() if name in ("ERRAND_DATABASE_URL", "ERRAND_ROUTING__MODEL")
    }
    async with open_office(files, datetime.now(UTC)) as office:
        await office.submit("p0", "Reimburse my taxi, £7")
        (model,) = await office.runs()
    workspace = read_workspace(files.root)
    store = await Store.open(files.root, workspace.settings)

    async def add(number):
        person, manager = (workspace.directory.get(f"p{number % people + step}") for step in (0, 1))
        name, asked = f"w{number:09}", model.open_questions[0]
        own = {
            "id": f"{name}-card",
            "recipients": [manager],
            "remind_at": {manager.id: asked.due + timedelta(seconds=number)},
        }
        update = {
            "id": name,
            "trace_id": f"{number:032x}",
            "principal": Principal(kind="person", id=person.id),
            "contact": person,
        }
        run = replace(model, **update, questions=[replace(asked, **own)])
        waiting = await store.waits.changing(name, WaitsFor(set(), set()), run.waits_for)
        await store.database.commit([await store.runs.saving(StoredRun(run)), *waiting])

    for start in range(0, count, 500):
        await asyncio.gather(*map(add, range(start, min(start + 500, count))))
        store.runs.drop_idle()
    await store.close()


async def at_rest(stage, seconds):
    starts = []
    for _ in range(3):
        if stage.server and stage.server.returncode is None:
            await stage.stop()
        began = time.monotonic()
        await stage.start()
        starts.append(time.monotonic() - began)
    await asyncio.sleep(6)
    before = cpu_seconds(stage.server.pid)
    await asyncio.sleep(seconds)
    return (
        statistics.median(starts),
        (cpu_seconds(stage.server.pid) - before) / seconds * 100,
        megabytes(stage.server.pid),
    )


async def state_times(stage):
    async with aiohttp.ClientSession() as session, session.get(f"{stage.address}/metrics") as response:
        found = re.findall(r'errand_state_seconds_bucket\{le="(.+?)",operation="(\w+)"\} (\S+)', await response.text())
    return {(operation, float(bound)): float(count) for bound, operation, count in found}


async def under_load(stage, crowd, calls_a_second, seconds):
    before, cpu, own_cpu = await state_times(stage), cpu_seconds(stage.server.pid), time.process_time()
    outcome = await crowd.send(calls_a_second, seconds)
    busy = (cpu_seconds(stage.server.pid) - cpu) / seconds, (time.process_time() - own_cpu) / seconds
    counts = {key: count - before[key] for key, count in (await state_times(stage)).items()}
    p99 = {
        operation: min(
            bound
            for (name, bound), count in counts.items()
            if name == operation and count >= 0.99 * counts[operation, float("inf")]
        )
        for operation in ("read", "write")
    }
    print(
        f"{calls_a_second:>4} calls/s for {seconds} s: {outcome}; state p99 within {p99['read'] * 1000:g} ms to read, "
        f"{p99['write'] * 1000:g} ms to write; "
        f"server {busy[0]:.0%} of a core and {megabytes(stage.server.pid):.0f} MB, emulators {busy[1]:.0%}",
        flush=True,
    )
    return outcome.holds


async def main(people, waiting, seconds, step_seconds, rest_seconds, postgres):
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(durable=True) if postgres else contextlib.nullcontext() as server,
    ):
        create_workspace(Path(folder), datetime.now(UTC))
        files = Files(Path(folder))
        async with Stage(files.root, rate_limits=False) as stage:
            crowd = Crowd(populate(files, stage, people))
            stage.env |= {"ERRAND_DATABASE_URL": server.new_database()} if server else {}
            empty = await at_rest(stage, rest_seconds)
            await stage.stop()
            await seed(files, stage.env, people, waiting)
            full = await at_rest(stage, rest_seconds)
            for name, alone, loaded in zip(("start-up, s", "idle CPU, %", "memory, MB"), empty, full, strict=True):
                print(
                    f"{name:12} empty {alone:7.2f}   {waiting:,} waiting {loaded:7.2f}   ratio {loaded / alone:.2f}",
                    flush=True,
                )
            tune_interpreter()
            await under_load(stage, crowd, 23, seconds)
            rate = 35
            while step_seconds and await under_load(stage, crowd, rate, step_seconds):
                rate = round(rate * 1.35)
            print(*[line for line in stage.log.read_text().splitlines() if " ERROR " in line][:5], sep="\n", end="")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in {
        "people": 5000,
        "waiting": 100_000,
        "seconds": 600,
        "step-seconds": 30,
        "rest-seconds": 20,
    }.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    parser.add_argument("--postgres", action="store_true")
    asyncio.run(main(**vars(parser.parse_args())))
