"""How many questions about the starter's data are answered rightly, and how many get a wrong figure.

python -m tests.benchmarks.data_questions FILE [--misses]

Each line of the file has `turns`, and what the last one asks for: `measure`, `from` and `to` (exclusive), and perhaps
`filter`, `by`, `top` with `order`, `against` and `why`. Or else it has `decline`. The figures are worked out here, from
the database, and the reply must hold each of them on a line with its group's name.
"""

import asyncio
import json
import math
import re
import sqlite3
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.company import load_company
from bot.testing.dry_run_chat import Line, dry_run_chat
from config.scaffold import create_workspace

ZONE = ZoneInfo("Asia/Shanghai")
NOW = datetime(2027, 1, 20, 15, tzinfo=ZONE)
CHINESE = {"Shenzhen": "深圳", "Shanghai": "上海", "Beijing": "北京", "Chengdu": "成都", "Wuhan": "武汉"}
CHINESE |= {"billing": "计费", "checkout": "结账", "login": "登录", "search": "搜索"}
STEPS = {
    "hour": lambda at: at.replace(minute=0, second=0),
    "day": lambda at: at.date(),
    "week": lambda at: at.date() - timedelta(at.weekday()),
    "month": lambda at: (at.year, at.month),
}
MEASURES = {
    "sales": lambda rows: sum(Decimal(str(row["amount"])) for row in rows),
    "calls": len,
    "errors": lambda rows: sum(row["status"] >= 500 for row in rows),
    "error_rate": lambda rows: Decimal(sum(row["status"] >= 500 for row in rows)) / len(rows),
    "p95": lambda rows: sorted(row["latency_ms"] for row in rows)[math.ceil(len(rows) * 95 / 100) - 1],
}


def moment(text):
    at = datetime.fromisoformat(text)
    return at if at.tzinfo else at.replace(tzinfo=ZONE)


def read_tables(root):
    with closing(sqlite3.connect(root / "data/company.db")) as database:
        database.row_factory = sqlite3.Row
        queries = ("SELECT day AS at, * FROM sales", "SELECT * FROM service_calls")
        return [[{**row, "at": moment(row["at"])} for row in database.execute(sql)] for sql in queries]


def written(measure, amount):
    if measure == "error_rate":
        return f"{(amount * 100).quantize(Decimal('0.1'), ROUND_HALF_UP)}%"
    return f"{amount:,.2f}" if measure == "sales" else f"{amount:,}"


def expected(label, tables):
    """Each figure, with the names of which one must stand on its line."""
    measures = label["measure"] if isinstance(label["measure"], list) else [label["measure"]]
    by, wanted = label.get("by"), []
    for measure in measures:
        for period in filter(None, [label, label.get("against")]):
            groups = defaultdict(list)
            for row in tables[measure != "sales"]:
                is_kept = all(row[column] in values for column, values in (label.get("filter") or {}).items())
                if is_kept and moment(period["from"]) <= row["at"] < moment(period["to"]):
                    groups[STEPS[by](row["at"]) if by in STEPS else row.get(by)].append(row)
            amounts = {name: MEASURES[measure](rows) for name, rows in groups.items()}
            names = sorted(amounts, key=amounts.get, reverse=label.get("order") != "lowest")[: label.get("top")]
            for name in names:
                called = [name, CHINESE.get(name, name)] if isinstance(name, str) else [""]
                wanted.append((called, written(measure, amounts[name])))
    return wanted


def verdict(label, messages, tables):
    text = "\n".join(message.text for message in messages)
    sources = {message.answer.source if message.answer else None for message in messages}
    has_figures = "data" in sources or any(message.attachments for message in messages)
    if label.get("decline"):
        return "wrong figure" if has_figures else "right" if sources == {"none"} else "other reply"
    if not has_figures:
        return "declined" if sources == {"none"} else "other reply"
    if not (wanted := expected(label, tables)):
        return "right" if re.search("no data|no rows|无数据|没有数据|没有记录", text, re.IGNORECASE) else "wrong figure"
    for names, figure in wanted:
        lines = [line for line in text.splitlines() if re.search(rf"(?<![\d,.]){re.escape(figure)}(?![\d,.]\d)", line)]
        if not any(name in line for line in lines for name in names):
            return "wrong figure"
    is_explained = "•" in text or re.search("did not change|没有变化", text)
    return "right" if is_explained or not label.get("why") else "other reply"


async def replies_to(company, turns):
    who, posts = "tom" if all(map(str.isascii, turns)) or not re.search("[一-鿿]", "".join(turns)) else "mei", []
    async with dry_run_chat(company, NOW, posts.append) as chat:
        for turn in turns:
            posts.clear()
            await chat.take(Line.model_validate({"as": who, "say": turn}))
    return [post.message for post in posts if post.to == who]


async def main(path, shows_misses):
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        create_workspace(Path(folder), NOW)
        company, tables = load_company(Path(folder)), read_tables(Path(folder))
        for label in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            messages = await replies_to(company, label["turns"])
            counts[found := verdict(label, messages, tables)] += 1
            if shows_misses and found != "right":
                print(f"{found}: {json.dumps(label, ensure_ascii=False)}")
                print(*(f"    {message.text[:300]!r}" for message in messages), sep="\n")
    print(dict(counts))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), "--misses" in sys.argv))
