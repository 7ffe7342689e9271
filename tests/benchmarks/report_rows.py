"""A report's time and memory as its source grows, and how long chat waits meanwhile.

python -m tests.benchmarks.report_rows [ROWS...]
"""

import asyncio
import csv
import random
import re
import sys
import tempfile
import time
from pathlib import Path

from bot.demo.stage import Stage
from config.scaffold import create_workspace
from tests.support.office import NOW, Files

SOURCES = {
    "sql": "{database: company, sql: SELECT * FROM orders}",
    "csv": "data/orders.csv",
}


def write_orders(files, count):
    dice = random.Random(1)
    rows = [
        (
            f"2026-12-{dice.randint(1, 14):02}",
            f"W{dice.randrange(200)}",
            f"S{dice.randrange(50)}",
            dice.randrange(10**6) / 100,
        )
        for _ in range(count)
    ]
    with (files.root / "data/orders.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("day", "warehouse", "sku", "amount"), *rows])
    files.sql("CREATE TABLE orders (day, warehouse, sku, amount)")
    files.sql_many("INSERT INTO orders VALUES (?, ?, ?, ?)", rows)
    return sum(round(amount * 100) for day, _, _, amount in rows if day == "2026-12-14") / 100


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1000


async def measure(source, count):
    with tempfile.TemporaryDirectory() as folder:
        create_workspace(Path(folder), NOW)
        files = Files(Path(folder)).without_reports()
        total = write_orders(files, count)
        files.edit("reports/daily-sales.yaml", "source: sales_by_day", f"source: {SOURCES[source]}")
        async with Stage(files.root, rate_limits=False) as stage:
            stage.env["ERRAND_MESSAGES_PER_MINUTE"] = "10000"
            await stage.start(NOW)
            tom, mei, waits = stage.people["tom"], stage.people["mei"], []
            await mei.says("你好")
            await mei.next_message()
            before, started = peak_megabytes(stage.server), time.monotonic()
            await tom.says("sales for yesterday")
            report = asyncio.create_task(tom.next_message("Daily sales", 600))
            while not report.done():
                asked = time.monotonic()
                await mei.says("帮助")
                await mei.next_message(timeout=120)
                waits.append(time.monotonic() - asked)
                await asyncio.wait([report], timeout=2.1)
            assert f"{total:,.2f}" in report.result().text, report.result().text
            return time.monotonic() - started, peak_megabytes(stage.server) - before, max(waits)


async def main(counts):
    print(f"{'source':8}{'rows':>10}{'seconds':>9}{'added MB':>10}{'slowest chat reply, s':>23}")
    for source in SOURCES:
        for count in counts:
            seconds, megabytes, wait = await measure(source, count)
            print(f"{source:8}{count:>10,}{seconds:>9.1f}{megabytes:>10.0f}{wait:>23.2f}", flush=True)


if __name__ == "__main__":
    asyncio.run(main(list(map(int, sys.argv[1:])) or [100_000, 1_000_000]))
