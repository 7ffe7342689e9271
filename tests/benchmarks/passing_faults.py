"""Starter runs while a share of all tool calls meets a passing fault, with the reflector on and off.

python -m tests.benchmarks.passing_faults [RUNS] [SEED]
"""

import asyncio
import os
import random
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from unittest import mock

from bot.company import load_company
from bot.testing.dry_run_chat import dry_run_chat
from config.calendars import Calendar
from config.scaffold import create_workspace
from engine.contracts.diagnosis import UNKNOWN, Diagnosis
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.bus import Bus
from engine.reflector.reflector import Reflector
from tests.support.office import NOW, Files, Office

SHARE = 0.2
REFUSALS = [ErrorCode.UNREACHABLE, ErrorCode.RATE_LIMITED, ErrorCode.BUSY]
# Half of these come after the tool has done its work.
LOSSES = [ErrorCode.TIMEOUT, ErrorCode.CONNECTION_LOST, ErrorCode.SERVER_ERROR]
# Each run writes one row to each table of its workflow.
TABLES = {
    "expense": ["payments"],
    "leave": ["leave_bookings"],
    "onboarding": ["new_hires", "accounts", "welcome_letters"],
    "access": ["access_grants"],
}


@dataclass
class Flaky:
    tool: object
    dice: random.Random
    counts: Counter

    @property
    def spec(self):
        return self.tool.spec

    async def __call__(self, call):
        self.counts["calls"] += 1
        if self.dice.random() >= SHARE:
            return await self.tool(call)
        self.counts["faults"] += 1
        code = self.dice.choice(REFUSALS + LOSSES)
        if code in LOSSES and self.dice.random() < 0.5:
            await self.tool(call)
        raise ToolFailure(code, "a passing fault")


class FlakyBus(Bus):
    def __init__(self, dice, counts, *parts, **options):
        super().__init__(*parts, **options)
        self.dice, self.counts = dice, counts

    async def _made(self, tool, call):
        return await super()._made(Flaky(tool, self.dice, self.counts), call)


def request(number):
    day = Calendar("GB-ENG").shifted(date(2027, 1, 4), number // 6)
    return [
        ("mei", f"报销打车费{number + 1}元"),
        ("tom", f"Reimburse my taxi, £{number + 1}"),
        ("oliver", f"I need £{number + 1} back for a hotel"),
        ("tom", f"annual leave on {day:%d %B %Y}"),
        ("hua", "帮新员工王磊办入职，销售，国内本科，2月15日到岗"),
        ("tom", f"give me read access to the billing database for {number % 3 + 1} hours"),
    ][number % 6]


def without_diagnosis(diagnose, reflector, task, result, *more):
    if result.status == "success":
        return diagnose(reflector, task, result)
    return Diagnosis(root_cause=UNKNOWN, summary="it failed", confidence=0, impact="escalate")


async def load(root, runs, seed):
    """A new request every 20 s. Approvers say yes within one such step, and no operator ever acts."""
    create_workspace(root, NOW)
    files, counts, posts = Files(root).without_reports(), Counter(), []
    files.sql("UPDATE budgets SET amount = 1e9")
    files.sql("UPDATE leave_allowances SET days = 1000")
    before = {table: len(files.sql(f"SELECT 1 FROM {table}")) for tables in TABLES.values() for table in tables}
    bus = partial(FlakyBus, random.Random(seed), counts)
    async with dry_run_chat(load_company(root), NOW, posts.append, bus) as chat:
        office = Office(chat)

        async def approve():
            while posts:
                post = posts.pop(0)
                if post.message.card and post.message.card.kind == "approval" and not post.is_update:
                    await office.click(post.to, "approve", post.card_name)

        for number in range(runs):
            await office.submit(*request(number))
            await approve()
            await office.wait("20s")
        for _ in range(12):
            await approve()
            await office.wait("20m")
        found = await chat.dry_run.store.runs.search(runs)
    ticketed = {run.id for run in found for one in run.questions if one.kind == "escalation"}
    counts["runs"] = len(found)
    counts["finished"] = sum(run.status == "done" for run in found)
    counts["finished with no ticket"] = sum(run.status == "done" and run.id not in ticketed for run in found)
    counts["tickets"] = len(ticketed)
    for workflow, tables in TABLES.items():
        for table in tables:
            keys = files.sql(f"SELECT idempotency_key FROM {table} ORDER BY rowid")[before[table] :]
            rows = Counter(key.partition("-")[0] for (key,) in keys)
            counts["doubled writes"] += sum(times > 1 for times in rows.values())
            done = [run for run in found if run.workflow == workflow and run.status == "done"]
            counts["missing writes"] += sum(not rows[run.id] for run in done)
    return counts


async def main(runs=600, seed=0):
    os.environ["ERRAND_ROUTING__MODEL"] = "none"
    with tempfile.TemporaryDirectory() as folder:
        print("reflector on ", dict(await load(Path(folder, "on"), runs, seed)), flush=True)
        diagnose = Reflector.diagnose
        with mock.patch.object(Reflector, "diagnose", lambda *given, **_: without_diagnosis(diagnose, *given)):
            print("reflector off", dict(await load(Path(folder, "off"), runs, seed)))


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
