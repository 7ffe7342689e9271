"""The time from a message to its plan: in the starter, and with 150 workflows and a 2 MB ontology, interleaved.

python -m tests.benchmarks.planning
"""

import asyncio
import random
import statistics
import tempfile
import time
from pathlib import Path

from bot.cli.commands.plan import propose
from bot.company import load_company
from config.scaffold import create_workspace
from tests.support.office import NOW, Files

WORKFLOWS, ONTOLOGY_BYTES, ROUNDS = 150, 2_000_000, 40
REQUESTS = [
    ("mei", "报销昨天的住宿费60000元"),
    ("tom", "I need £42.50 back for a client lunch"),
    ("mei", "下周一请假三天"),
    ("tom", "off from 4 to 6 January"),
    ("hua", "帮新员工王磊办入职，高级算法工程师，海外硕士，3月29日到岗"),
]


def enlarge(files):
    """Each made-up workflow has its own words, five rules and a class of terms. Expenses get as many more terms."""
    dice = random.Random(1)

    def english():
        return "".join(dice.choice("bdfgklmnprstvz") + dice.choice("aeiou") for _ in range(4))

    def chinese():
        return "".join(chr(dice.randrange(0x6400, 0x7400)) for _ in range(4))

    rules = ["".join(files.read("rules/expense.ttl").splitlines(keepends=True)[:4])]
    for number in range(WORKFLOWS - 3):
        words = [english() for _ in range(4)], [chinese() for _ in range(4)]
        phrases = [
            f"{start} {' '.join(dice.sample(words[0], 2))}" for start in ("I need a", "please", "request", "book a", "")
        ]
        phrases += [start + "".join(dice.sample(words[1], 2)) for start in ("我要", "帮我", "申请", "办理", "")]
        inputs = f"amount: {{type: money, label: Amount}}, kind: {{type: term, of: Class{number}, label: Kind}}"
        lines = [f"name: job{number}", f"title: {words[0][0]}", f"examples: {phrases}", f"inputs: {{{inputs}}}"]
        files.write(f"workflows/job{number}.yaml", "\n".join([*lines, "tasks: {ask: {approver: manager}}"]))
        rules += [
            f':Rule{number}_{step} a er:Rule ; er:workflow "job{number}" ; er:because "Large." ; '
            f'er:when [ er:input "amount" ; er:above {step}000 ] ; '
            f'er:adds [ er:task "t{step}" ; er:approver "finance" ] .\n'
            for step in range(1, 6)
        ]
    size, classes = (
        sum(len(rule.encode()) for rule in rules),
        ["ExpenseCategory", *(f"Class{n}" for n in range(WORKFLOWS - 3))],
    )
    while size < ONTOLOGY_BYTES:
        rules.append(
            f':Term{len(rules)} rdfs:subClassOf :{classes[len(rules) % len(classes)]} ; skos:notation "{english()}" ;\n'
            f'    rdfs:label "{english()}"@en, "{chinese()}"@zh ;\n    skos:altLabel "{english()}", "{chinese()}" .\n'
        )
        size += len(rules[-1].encode())
    files.write("rules/large.ttl", "".join(rules))


async def main(folder):
    companies, times = {}, {"starter": [], "large": []}
    for name in times:
        create_workspace(folder / name, NOW)
        if name == "large":
            enlarge(Files(folder / name))
        started = time.perf_counter()
        companies[name] = load_company(folder / name)
        companies[name].dialogue.router.route("warming up")
        print(f"{name}: loaded, checked and trained in {time.perf_counter() - started:.1f} s")
    for who, text in REQUESTS * ROUNDS:
        for name, company in companies.items():
            started = time.perf_counter()
            proposal = await propose(company, text, company.workspace.directory.get(who), NOW)
            times[name].append((time.perf_counter() - started) * 1000)
            assert proposal.outcome == "plan", (name, text, proposal.outcome)
    p95 = {name: statistics.quantiles(found, n=20)[-1] for name, found in times.items()}
    for name, found in times.items():
        print(f"{name}: median {statistics.median(found):.1f} ms, p95 {p95[name]:.1f} ms")
    print(f"p95 ratio {p95['large'] / p95['starter']:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
