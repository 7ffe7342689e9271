"""The engine beside its peers: interleaved rounds, each in a new process on a new database.

Restate takes part if RESTATE_SERVER is the path of its server program.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from statistics import median
from typing import NamedTuple

from tests.support.postgres import Postgres

AT_ONCE = 50
# Restate looks for a new version when it starts, whatever its settings say.
ONLY_LOOPBACK = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


class Entry(NamedTuple):
    contender: str
    database: str
    at_once: int

    def beside(self, peer):
        return Entry(peer, "own log" if peer == "restate" else self.database, self.at_once)


# By their names in the last lines.
CASES = {
    "postgres": Entry("errand", "postgres", AT_ONCE),
    "sqlite": Entry("errand", "sqlite", AT_ONCE),
    "alone_postgres": Entry("errand", "postgres", 1),
    "alone_sqlite": Entry("errand", "sqlite", 1),
}
WRITING_CASES = {database: Entry("errand-writes", database, AT_ONCE) for database in ("postgres", "sqlite")}


def one_round(entry, postgres, runs):
    url = postgres.new_database() if entry.database == "postgres" else ""
    with tempfile.TemporaryDirectory() as folder:
        arguments = [entry.contender, folder, url, str(runs if entry.at_once > 1 else runs // 4), str(entry.at_once)]
        command = [sys.executable, "-m", "tests.benchmarks.speed.workload", *arguments]
        if entry.contender == "restate":
            command = ONLY_LOOPBACK + command
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main(rounds, runs):
    peers = ["restate", "langgraph"] if "RESTATE_SERVER" in os.environ else ["langgraph"]
    entries = {*CASES.values(), *WRITING_CASES.values()}
    entries |= {entry.beside(peer) for entry in entries for peer in [*peers, "commits"]}
    # Those that are compared run close together.
    order = ["postgres", "own log", "sqlite"]
    entries = sorted(entries, key=lambda entry: (-entry.at_once, order.index(entry.database), entry.contender))
    rates, costs = defaultdict(list), defaultdict(list)
    with Postgres(durable=True) as postgres:
        for number in range(rounds):
            for entry in reversed(entries) if number % 2 else entries:
                rate, cost = one_round(entry, postgres, runs)
                rates[entry].append(rate)
                costs[entry].append(cost)

    print(f"{'at once':>7}{'':27}{'runs/s':>8}{'range':>14}{'Python CPU ms/run':>20}")
    for entry in entries:
        name = f"{entry.at_once:>7}  {entry.database:10}{entry.contender:15}"
        spread = f"{min(rates[entry]):.0f}-{max(rates[entry]):.0f}"
        print(f"{name}{median(rates[entry]):>8.0f}{spread:>14}{median(costs[entry]):>20.1f}")

    def ratio(entry, peer):
        return median(ours / theirs for ours, theirs in zip(rates[entry], rates[entry.beside(peer)], strict=True))

    for peer in peers:
        for label, cases in ((f"{peer}_writes_ratio", WRITING_CASES), (f"{peer}_ratio", CASES)):
            print(label, *(f"{name}={ratio(entry, peer):.2f}" for name, entry in cases.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--runs", type=int, default=400, help="with fifty at once; a quarter as many one at a time")
    main(**vars(parser.parse_args()))
