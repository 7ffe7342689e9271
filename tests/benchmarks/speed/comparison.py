"""Two deployments take the same claims in turn: first a steady load, for the cost of a claim, and then ever more."""

import argparse
import asyncio
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from adapters.emulators import screen
from bot.demo.stage import Stage
from bot.server.tuning import tune_interpreter
from tests.benchmarks.speed.load import CALLS_A_CLAIM, Crowd, cpu_seconds
from tests.support.crowd import Cluster, populate
from tests.support.office import Files

HERE = Path(__file__).parents[3]
CPU = "server CPU, ms"
# Two million a day.
STEADY_CALLS_A_SECOND = 23
# Everything that a claim waits for wakes its screen, and polling would take CPU from the servers.
screen.POLL_SECONDS = 5


class Deployment:
    def __init__(self, name, cluster, crowd, postgres):
        self.name, self.cluster, self.crowd, self._postgres = name, cluster, crowd, postgres

    def _server_seconds(self):
        return sum(cpu_seconds(worker.pid) for worker in self.cluster.workers)

    def _meters(self):
        meters = Counter({CPU: self._server_seconds() * 1000, "emulators' CPU, ms": time.process_time() * 1000})
        if self._postgres:
            query = """
                SELECT pg_snapshot_xmax(pg_current_snapshot()), pg_current_wal_insert_lsn() - '0/0',
                    pg_database_size(current_database())"""
            figures = self._postgres.sql(self.cluster.stage.env["ERRAND_DATABASE_URL"], query).split("|")
            meters["PostgreSQL CPU, ms"] = cpu_seconds(self._postgres.pid) * 1000
            names = ("commits that write", "bytes of write-ahead log", "bytes of database growth")
            meters.update(dict(zip(names, map(int, figures), strict=True)))
        return meters

    async def take(self, calls_a_second, seconds):
        """Gives the outcome, and each meter's cost a claim."""
        before = self._meters()
        outcome = await self.crowd.send(calls_a_second, seconds)
        await self._settle()
        costs = {name: (reading - before[name]) / outcome.claims for name, reading in self._meters().items()}
        figures = "; ".join(f"{name} {cost:,.1f}" for name, cost in costs.items())
        print(f"{self.name:12}{calls_a_second:>4.0f} calls/s: {outcome}\n{'':18}a claim: {figures}", flush=True)
        return outcome, costs

    async def _settle(self):
        """Work that is left over must count here, and not slow the other deployment's turn."""
        for _ in range(200):
            before = self._server_seconds()
            await asyncio.sleep(0.3)
            if self._server_seconds() - before < 0.05:
                return


@contextlib.asynccontextmanager
async def deployed(name, people, *, checkout=HERE, workers=1, postgres=None):
    """That checkout's servers on its own starter workspace, between this checkout's emulators."""
    with tempfile.TemporaryDirectory() as folder:
        source = {"PYTHONPATH": str(checkout.resolve())}
        init = [sys.executable, "-P", "-m", "bot", "init", folder]
        await asyncio.to_thread(subprocess.run, init, env=os.environ | source, check=True, stdout=subprocess.DEVNULL)
        files = Files(Path(folder))
        async with Stage(files.root, rate_limits=False) as stage, Cluster(stage) as cluster:
            crowd = Crowd(populate(files, stage, people))
            stage.env |= source
            if postgres:
                stage.env["ERRAND_DATABASE_URL"] = postgres.new_database()
            for _ in range(workers):
                await cluster.add()
            # The first claims build indexes and fill caches.
            await crowd.send(STEADY_CALLS_A_SECOND, 2)
            yield Deployment(name, cluster, crowd, postgres)
            errors = [line for line in stage.log.read_text().splitlines() if " ERROR " in line]
            if errors:
                print(f"{name} logged {len(errors)} errors. The first:", *errors[:3], sep="\n")


async def steady_costs(deployments, rounds, seconds):
    costs = {deployment: [] for deployment in deployments}
    for number in range(rounds):
        for deployment in reversed(deployments) if number % 2 else deployments:
            outcome, cost = await deployment.take(STEADY_CALLS_A_SECOND, seconds)
            assert not outcome.failed, "A claim failed under the steady load."
            costs[deployment].append(cost)
    return costs


async def highest_loads(first_rates, seconds, factor):
    """Each goes up from its first rate until it breaks or, if it breaks at once, down until it holds."""
    rates, held, broken = dict(first_rates), {}, set()
    while rates:
        for deployment, rate in list(rates.items()):
            outcome, _ = await deployment.take(rate, seconds)
            if outcome.holds:
                held[deployment] = rate
                rates[deployment] *= factor
            else:
                broken.add(deployment)
                rates[deployment] /= factor
                assert rate > STEADY_CALLS_A_SECOND, f"{deployment.name} does not bear even the steady load."
            if deployment in held and deployment in broken:
                del rates[deployment]
    return held


async def compare(baseline, candidate, *, rounds, seconds, step_seconds, step_factor):
    """Prints a table, and gives the candidate's ratios to the baseline."""
    tune_interpreter()
    costs = await steady_costs([baseline, candidate], rounds, seconds)
    table = {}
    for meter in costs[baseline][0]:
        theirs, ours = ([cost[meter] for cost in costs[deployment]] for deployment in (baseline, candidate))
        ratio = median(our / max(their, 1e-9) for our, their in zip(ours, theirs, strict=True))
        table[meter] = median(theirs), median(ours), ratio
    ratios = {"cpu": table[CPU][2]}
    if step_seconds:
        # What one core would bear at the steady cost, so that both reach their limits at about the same time.
        first_rates = {
            deployment: CALLS_A_CLAIM * 1000 / cost
            for deployment, cost in zip((baseline, candidate), table[CPU], strict=False)
        }
        held = await highest_loads(first_rates, step_seconds, step_factor)
        ratios["load"] = held[candidate] / held[baseline]
        table["highest load, calls/s"] = held[baseline], held[candidate], ratios["load"]
    print(f"\n{f'A claim, at {STEADY_CALLS_A_SECOND} calls/s':28}{baseline.name:>14}{candidate.name:>14}{'ratio':>8}")
    for meter, (theirs, ours, ratio) in table.items():
        print(f"{meter:28}{theirs:>14,.1f}{ours:>14,.1f}{ratio:>8.2f}")
    return " ".join(f"{name}={ratio:.2f}" for name, ratio in ratios.items())


def parser_for(description, *, step_seconds, step_factor):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--people", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=3, help="of the steady load")
    parser.add_argument("--seconds", type=int, default=10, help="of each round")
    parser.add_argument("--step-seconds", type=int, default=step_seconds, help="of each higher load; 0 for none")
    parser.add_argument("--step-factor", type=float, default=step_factor, help="from one load to the next")
    return parser
