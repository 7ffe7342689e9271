"""The engine beside LangGraph and bare commits: interleaved rounds, each in a new process on a new database."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from statistics import median

from tests.support.postgres import Postgres

CONTENDERS = ("errand", "langgraph", "commits")


def one_round(contender, url, runs):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "tests.benchmarks.speed.workload", contender, folder, url, str(runs)]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main(rounds=3, runs=400):
    found = defaultdict(list)
    with Postgres(durable=True) as postgres:
        for number in range(rounds):
            for database in ("postgres", "sqlite"):
                for contender in CONTENDERS[number % 3 :] + CONTENDERS[: number % 3]:
                    url = postgres.new_database() if database == "postgres" else ""
                    found[database, contender].append(one_round(contender, url, runs))
    print(f"{'':22}{'runs/s':>8}{'range':>14}{'CPU ms/run':>12}")
    for (database, contender), figures in sorted(found.items()):
        rates, costs = zip(*figures, strict=True)
        print(
            f"{database:10}{contender:12}{median(rates):>8.0f}{f'{min(rates):.0f}-{max(rates):.0f}':>14}{median(costs):>12.1f}"
        )
    ratios = {
        database: median(
            ours[0] / theirs[0]
            for ours, theirs in zip(found[database, "errand"], found[database, "langgraph"], strict=True)
        )
        for database in ("postgres", "sqlite")
    }
    print(f"langgraph_ratio postgres={ratios['postgres']:.2f} sqlite={ratios['sqlite']:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--runs", type=int, default=400)
    main(**vars(parser.parse_args()))
