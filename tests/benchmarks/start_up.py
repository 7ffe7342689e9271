"""How long `errand plan`, `errand check` and `errand chat`'s first answer take on the starter, against a release.

    python -m tests.benchmarks.start_up RELEASE_CHECKOUT [ROUNDS]

The runs are interleaved, and the figures are medians. Both sides have their bytecode compiled, as an installed package
has, and neither loads the sentence model. A warm run follows `errand init`. A cold run finds no cache, as after an edit
to both the examples and the rules. The chat is timed to its exit, after one message.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

REQUEST = "I need £42.50 back for a client lunch"
# The arguments, the standard input, and what the output must hold.
COMMANDS = {
    "plan": (["plan", REQUEST, "--as", "tom"], "", "manager_approval"),
    "check": (["check"], "", "The workspace is in order"),
    "chat": (["chat", "--json"], json.dumps({"as": "tom", "say": REQUEST}), "Please confirm"),
}


def timed(checkout, folder, arguments, typed="", expected=""):
    """Wall and CPU seconds."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    env |= {"PYTHONPATH": str(checkout), "PYTHONPYCACHEPREFIX": str(folder / "pyc"), "ERRAND_ROUTING__MODEL": "none"}
    command = [sys.executable, "-m", "bot", *arguments]
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, input=typed, cwd=folder, env=env, capture_output=True, text=True, check=False)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == 0, done.stderr
    assert expected in done.stdout, done.stdout
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(folder, checkouts, rounds):
    """The wall and CPU seconds of each run, by command and side."""
    samples = defaultdict(list)
    for side, checkout in checkouts.items():
        timed(checkout, folder, ["init", side])
    # The first round compiles the bytecode, and is not counted.
    for round_number in range(rounds + 1):
        for name, (arguments, typed, expected) in COMMANDS.items():
            for cache in (folder / "cold/.errand").glob("*.cache"):
                cache.unlink()
            for side, checkout in checkouts.items():
                seconds = timed(checkout, folder, [*arguments, "-w", side], typed, expected)
                if round_number:
                    samples[name, side].append(seconds)
    return samples


def main(release, rounds):
    here = Path(__file__).resolve().parents[2]
    with tempfile.TemporaryDirectory() as folder:
        samples = measure(Path(folder), {"release": release, "warm": here, "cold": here}, rounds)
    medians = {key: [statistics.median(column) for column in zip(*runs, strict=True)] for key, runs in samples.items()}
    for (name, side), (wall, cpu) in medians.items():
        base_wall, base_cpu = medians[name, "release"]
        print(f"{name:6}{side:8}wall {wall:.2f} s ({wall / base_wall:.2f})  CPU {cpu:.2f} s ({cpu / base_cpu:.2f})")
    ratios = [f"{name}={medians[name, 'warm'][0] / medians[name, 'release'][0]:.2f}" for name in COMMANDS]
    print("start_up_ratio", *ratios)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 5)
