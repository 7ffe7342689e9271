"""How many model-labelled requests to the starter are planned exactly right.

    python -m tests.benchmarks.starter_requests [FILE]

The rows were written from a description of the workflows, without sight of their examples. A row without `tasks`
labels only some inputs, and is right if those are.
"""

import asyncio
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from bot.cli.commands.plan import as_data, propose
from bot.company import load_company
from config.scaffold import create_workspace
from tests.support.office import NOW


def verdict(row, got):
    if got["workflow"] is None:
        return "right" if row["workflow"] is None else "asked which job" if got["outcome"] == "ask" else "refused"
    if got["workflow"] != row["workflow"]:
        return "acted wrongly"
    if "tasks" not in row:
        return verdict_on_inputs(row["inputs"], got)
    inputs = json.loads(json.dumps(got["inputs"]).replace("T12:00:00", "T12:00"))
    if any(row["inputs"].get(name) != value for name, value in inputs.items()):
        return "acted wrongly" if got["outcome"] == "plan" else "misread while asking"
    if set(got["missing"]) != set(row["missing"]):
        return "asked for what was said" if got["outcome"] == "ask" else "acted wrongly"
    same = inputs == row["inputs"] and {task["task_id"] for task in got["tasks"]} == set(row["tasks"])
    return "right" if same else "acted wrongly" if got["outcome"] == "plan" else "misread while asking"


def verdict_on_inputs(labelled, got):
    inputs = got["inputs"] | ({"rows": len(got["inputs"]["items"])} if "items" in got["inputs"] else {})
    if any(inputs[name] != value for name, value in labelled.items() if name in inputs):
        return "acted wrongly" if got["outcome"] == "plan" else "misread while asking"
    if got["outcome"] == "refuse":
        return "refused"
    # A room is chosen from those that are free, and a message cannot hold a file.
    is_complete = labelled.keys() <= inputs.keys() and set(got["missing"]) <= {"room", "document", "quote"}
    return "right" if is_complete else "asked for what was said"


async def main(file):
    rows, counts = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()], Counter()
    with tempfile.TemporaryDirectory() as folder:
        create_workspace(Path(folder), NOW)
        company = load_company(Path(folder))
        for row in rows:
            got = as_data(await propose(company, row["text"], company.workspace.directory.get(row["as"]), NOW), "en")
            counts[judged := verdict(row, got)] += 1
            counts["of those right, asked which job where none was meant"] += (
                judged == "right" and bool(got["choices"]) and not row["workflow"]
            )
            if judged != "right":
                print(f"{judged}: {row['text']}\n    wanted {row['workflow']} {row['inputs']}")
                print(f"    got {got['workflow']} {got['inputs']} {got['missing']}")
    print(f"{counts['right']} of {len(rows)} right ({counts['right'] / len(rows):.1%}): {dict(counts)}")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_suffix(".jsonl")))
