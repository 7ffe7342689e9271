"""A workspace that a test can edit, and the real engine running on it in a dry run."""

import contextlib
import re
import sqlite3
import textwrap
from datetime import datetime, timedelta

from bot.company import load_company
from bot.testing.dry_run_chat import Line, dry_run_chat
from jobs.reports.activity import row_of
from tests.support.forked import errand

# A Tuesday, and a working day in both offices.
NOW = datetime.fromisoformat("2026-12-15T10:00+08:00")


class Files:
    def __init__(self, root):
        self.root = root

    def write(self, file, text):
        (self.root / file).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def read(self, file):
        return (self.root / file).read_text(encoding="utf-8")

    def edit(self, file, old, new):
        """Gives the line on which the edit starts."""
        text = self.read(file)
        (self.root / file).write_text(text.replace(old, new, 1), encoding="utf-8")
        return text[: text.index(old)].count("\n") + 1

    def remove_workflows(self, *, but=()):
        """With the rules, phrases, questions, scenarios and reports that go with them. The tools stay."""
        for folder in ("workflows", "rules", "phrases", "questions", "scenarios", "reports"):
            for path in self.root.glob(f"{folder}/*"):
                if path.stem not in but:
                    path.unlink()

    def replace_workflow(self, name, text):
        """The starter's phrases for it go, since they mark the inputs of the starter's version."""
        (self.root / f"phrases/{name}.txt").unlink(missing_ok=True)
        self.write(f"workflows/{name}.yaml", text)

    def sql(self, statement, *parameters, file="data/company.db"):
        with contextlib.closing(sqlite3.connect(self.root / file, timeout=30)) as database, database:
            return database.execute(statement, parameters).fetchall()

    def sql_many(self, statement, rows):
        with contextlib.closing(sqlite3.connect(self.root / "data/company.db")) as database, database:
            database.executemany(statement, rows)

    @property
    def payments(self):
        return self.sql("SELECT person, amount, currency FROM payments ORDER BY id")

    def without_reports(self):
        return self.without_alerts()._cut_from_reports(r"(?m)^schedule: .*\n")

    def without_alerts(self):
        return self._cut_from_reports(r"(?m)^alerts:(\n .*)+\n")

    def _cut_from_reports(self, pattern):
        for path in self.root.glob("reports/*"):
            path.write_text(re.sub(pattern, "", path.read_text(encoding="utf-8")), encoding="utf-8")
        return self

    def http_tool(self, name, url, effect="read", **more):
        keys = {"method": "GET" if effect == "read" else "POST", "sandbox": "true", "timeout": "30s"} | more
        lines = [f"name: {name}", "description: A test's tool", "kind: http", f"effect: {effect}", f'url: "{url}"']
        self.write(f"tools/{name}.yaml", "\n".join(lines + [f"{key}: {value}" for key, value in keys.items()]))

    def errand(self, *arguments, stdin=None):
        return errand(*arguments, "-w", self.root, stdin=stdin)


class Heard(list):
    """What people received after one act."""

    def text(self, person):
        return "\n".join(post.message.text for post in self if post.to == person and not post.is_update)

    def cards(self, kind):
        return {
            post.to: post.message
            for post in self
            if post.message.card and post.message.card.kind == kind and not post.is_update
        }

    def outcomes(self):
        return {post.to: post.message.card.outcome for post in self if post.is_update}


class Office:
    def __init__(self, chat):
        self.chat = chat

    async def do(self, line):
        before = len(self.chat.terminal.posts)
        await self.chat.take(Line.model_validate(line))
        return Heard(self.chat.terminal.posts[before:])

    async def say(self, who, text):
        return await self.do({"as": who, "say": text})

    async def click(self, who, action, card=None, **values):
        return await self.do({"as": who, "click": action, "card": card, "values": values})

    async def wait(self, duration):
        return await self.do({"wait": duration})

    async def submit(self, who, text):
        heard = await self.say(who, text)
        assert who in heard.cards("confirmation"), (text, heard.text(who))
        return await self.click(who, "confirm")

    async def activity(self, *columns):
        """Their sums in the weekly report's rows."""
        tallies = self.chat.dry_run.store.run_stats.between(NOW, NOW + timedelta(days=999))
        rows = [row_of(one) async for one in tallies]
        return [sum(row[column] for row in rows) for column in columns]

    async def runs(self):
        return await self.chat.dry_run.store.runs.search(100)


@contextlib.asynccontextmanager
async def open_office(files, now=NOW, *, reports=False):
    # Checking them would add a second to each long wait.
    files.without_alerts()
    if not reports:
        files.without_reports()
    async with dry_run_chat(load_company(files.root), now, lambda post: None) as chat:
        yield Office(chat)
