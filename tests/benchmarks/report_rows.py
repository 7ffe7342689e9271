"""A report's time and memory as its source grows, by the command and in chat, and how long chat waits meanwhile.

python -m tests.benchmarks.report_rows [--rows N] [--against FOLDER] [--only command|chat] [SOURCE...]

FOLDER holds another version of Errand, which is then given the same work.
"""

import argparse
import asyncio
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from bot.demo.stage import Stage
from tests.support.office import NOW, Files
from tests.support.postgres import Postgres

HERE = Path(__file__).parents[2]
HEADER = "day,warehouse,sku,amount\n"


class Taken(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    slowest_reply: float = 0


def orders(count):
    """The day of December, the warehouse, the SKU and the cents."""
    dice = random.Random(1)
    for _ in range(count):
        yield dice.randint(1, 14), f"W{dice.randrange(200)}", f"S{dice.randrange(50)}", dice.randrange(10**6)


def plain_rows(count):
    return ((f"2026-12-{day:02}", warehouse, sku, cents / 100) for day, warehouse, sku, cents in orders(count))


def csv(files, count, stack):
    with (files.root / "data/orders.csv").open("w") as file:
        file.write(HEADER)
        file.writelines(",".join(map(str, row)) + "\n" for row in plain_rows(count))
    return "data/orders.csv"


def saved(files, count, stack):
    """As a spreadsheet saves it: GBK, a title, semicolons, 14/12/2026, 1.234,50, some blanks, and a total."""

    def written(cents):
        return f"{cents // 100:,}".replace(",", ".") + f",{cents % 100:02}"

    with (files.root / "data/orders.csv").open("w", encoding="gbk", newline="\r\n") as file:
        file.write("销售明细\n\n" + HEADER.replace(",", ";"))
        total = 0
        for number, (day, warehouse, sku, cents) in enumerate(orders(count)):
            name, is_blank = f"仓库{warehouse}" if number % 9999 else "", day == 1 and number % 999 == 0
            file.write(f"{day:02}/12/2026;{name};{sku};{'' if is_blank else written(cents)}\n")
            total += 0 if is_blank else cents
        file.write(f"合计;;;{written(total)}\n")
    return "{file: data/orders.csv, encoding: gbk}"


def times(files, count, stack):
    """Each row has an id and a moment of its own."""
    with (files.root / "data/orders.csv").open("w", encoding="utf-8-sig") as file:
        file.write(f"id,{HEADER}")
        for number, (day, warehouse, sku, cents) in enumerate(orders(count)):
            clock = f"{number % 24:02}:{number // 24 % 60:02}:{number // 1440 % 60:02}.{number % 997:03}"
            file.write(f'A{number},2026-12-{day:02}T{clock}+08:00,{warehouse},{sku},"{cents / 100:,.2f}"\n')
    return "data/orders.csv"


def parquet(files, count, stack):
    csv(files, count, stack)
    # In a process of its own, since a child's peak memory starts from its parent's.
    convert = "import duckdb; duckdb.read_csv('orders.csv').write_parquet('orders.parquet')"
    subprocess.run([sys.executable, "-c", convert], cwd=files.root / "data", check=True)
    return "data/orders.parquet"


def sqlite(files, count, stack):
    files.sql("CREATE TABLE orders (day, warehouse, sku, amount)")
    files.sql_many("INSERT INTO orders VALUES (?, ?, ?, ?)", plain_rows(count))
    return "{database: company, sql: SELECT * FROM orders}"


def postgresql(files, count, stack):
    server = stack.enter_context(Postgres())
    url = server.new_database()
    server.sql(url, "CREATE TABLE orders (day date, warehouse text, sku text, amount numeric(12, 2))")
    with (files.root / csv(files, count, stack)).open() as rows:
        subprocess.run(["psql", url, "-qc", "COPY orders FROM STDIN CSV HEADER"], stdin=rows, check=True)
    files.edit("errand.yaml", "databases:\n", f"databases:\n  orders: {url}\n")
    return "{database: orders, sql: SELECT * FROM orders}"


SOURCES = {write.__name__: write for write in (csv, saved, times, parquet, sqlite, postgresql)}


def errand(version, *arguments):
    command = [sys.executable, "-P", "-m", "bot", *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": str(version), "ERRAND_ROUTING__MODEL": "none"}
    return subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def by_command(version, files, total):
    started, out = time.monotonic(), files.root.parent / "out"
    process = errand(version, "report", "run", "daily-sales", "-w", files.root, "--date", "2026-12-14", "--out", out)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - started
    if process.returncode or total not in (out / "report.md").read_text():
        return None
    return Taken(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def used_by(process):
    """Seconds of CPU, and megabytes at its peak."""
    user, system = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
    peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK"), int(peak) / 1000


async def in_chat(version, files, total):
    async with Stage(files.root, rate_limits=False) as stage:
        stage.env |= {"ERRAND_MESSAGES_PER_MINUTE": "10000", "PYTHONPATH": str(version)}
        await stage.start(NOW)
        tom, mei, waits = stage.people["tom"], stage.people["mei"], []
        await mei.says("你好")
        await mei.next_message()
        # The server goes on preparing for a while after it has started.
        while True:
            before, _ = used_by(stage.server)
            await asyncio.sleep(1)
            if used_by(stage.server)[0] - before < 0.1:
                break
        (before, _), started = used_by(stage.server), time.monotonic()
        await tom.says("sales for yesterday")
        report = asyncio.create_task(tom.next_message("Daily sales", 600))
        while not report.done():
            asked = time.monotonic()
            await mei.says("帮助")
            await mei.next_message(timeout=120)
            waits.append(time.monotonic() - asked)
            await asyncio.wait([report], timeout=0.5)
        cpu, peak = used_by(stage.server)
        taken = Taken(time.monotonic() - started, cpu - before, peak, max(waits))
        return taken if total in report.result().text else None


ROUTES = {"command": by_command, "chat": lambda *given: asyncio.run(in_chat(*given))}


def measured(version, source, options, total):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        errand(version, "init", root := Path(folder) / "workspace").wait()
        files = Files(root).without_reports()
        written = SOURCES[source](files, options.rows, stack)
        files.edit("reports/daily-sales.yaml", "source: sales_by_day", f"source: {written}")
        # A workspace's first command fills its caches.
        errand(version, "check", "-w", root).wait()
        return {route: run(version, files, total) for route, run in ROUTES.items() if options.only in (None, route)}


def shown(taken):
    return "{:.1f} s, {:.1f} s of CPU, {:.0f} MB".format(*taken) if taken else "no figure, or a wrong one"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=list(SOURCES))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--only", choices=ROUTES)
    options = parser.parse_args()
    total = f"{Decimal(sum(cents for day, *_, cents in orders(options.rows) if day == 14)) / 100:,.2f}"
    for source in options.sources:
        ours = measured(HERE, source, options, total)
        can_compare = options.against and source != "parquet"
        theirs = measured(options.against, source, options, total) if can_compare else {}
        for route, own in ours.items():
            line = f"{source}, {route}: {shown(own)}"
            if own and own.slowest_reply:
                line += f", slowest other reply {own.slowest_reply:.2f} s"
            if theirs:
                line += f". Against {shown(other := theirs[route])}"
                if own and other:
                    line += f": {other.seconds / own.seconds:.1f} times as fast, {other.cpu / own.cpu:.1f} by CPU"
            print(line, flush=True)


if __name__ == "__main__":
    main()
