"""Records what a release stores, so that every later release can be tested against it.

Run it with the release's own code, from a checkout of that release:

    PYTHONPATH=$PWD python PATH/TO/tests/released/record.py PATH/TO/tests/released/format-1

It plays one morning against a real server on each database, and kills the server with work in every state.
"""

import asyncio
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock

from bot.stores import store_of

from bot.demo.stage import Stage
from config.scaffold import create_workspace
from engine.contracts.request import Request
from tests.support.backend import Backend
from tests.support.office import Files
from tests.support.postgres import Postgres
from tests.support.receipts import invoice_pdf
from tests.support.stories import command, until

# Just before the daily report is due.
BEGINS = datetime.fromisoformat("2026-12-15T08:59:45+08:00")
INVOICE = ("26952000000012345678", 268, "2026-12-14")
UNCLEAR = "square me up for the cab on Monday"
BADGE = """
    name: badge
    title: Door badge
    examples: [order a new door badge, I lost my door badge, replace my badge, 补办门禁卡, 门禁卡丢了]
    keywords: [badge, 门禁卡]
    scopes: [badges.write]
    tasks:
      order: {title: Order, because: A lost badge is replaced., tool: order_badge, args: {person: "{{ requester.id }}"}}
    done: Your badge is ordered.
"""


class Morning:
    def __init__(self, stage, files, backend):
        self.stage, self.files, self.backend, self.people = stage, files, backend, stage.people
        # The message that each later click is made on, by a name for it.
        self.cards = {}

    def keep(self, name, person, card):
        self.cards[name] = {"person": person, "id": card.id}

    async def submit(self, who, text):
        await self.people[who].clicks(await self.ask(who, text), 0)

    async def ask(self, who, text):
        """Gives the confirmation."""
        person, before = self.people[who], len(self.people[who].messages)

        def found():
            return [shown for shown in person.messages[before:] if shown.buttons[:1] in (["Confirm"], ["确认"])]

        await person.says(text)
        await person.until(found)
        return found()[0]

    async def card_for(self, who, containing):
        def found():
            return [shown for shown in self.people[who].messages if shown.buttons and containing in shown.text]

        await self.people[who].until(found)
        return found()[-1]

    async def approve(self, who, containing):
        await self.people[who].clicks(await self.card_for(who, containing), 0)

    async def play(self, change):
        await self.stage.start(BEGINS)
        await self.stage.groups["sales_london"].next_message("Daily sales", 120)
        await self.learn_an_example()
        await self.grant_access()
        await self.half_a_quorum()
        await self.delegate()
        await command(
            self.stage, "rollout", "start", "expense", "--from", change, "--percent", 100, "--office", "london"
        )
        await until(lambda: "planned by its new version" in self.stage.log.read_text())
        await self.drafts()
        await self.digest()
        await self.tickets()
        await self.cut_off()

    async def learn_an_example(self):
        await self.people["oliver"].says(UNCLEAR)
        await self.people["oliver"].clicks(await self.people["oliver"].next_card(), "Expense claim")
        await self.people["oliver"].next_message("How much")
        await self.submit("oliver", "£9")
        await self.approve("grace", "£9.00")
        await self.people["oliver"].next_message("has been paid")

    async def grant_access(self):
        await self.submit("tom", "give me read access to the billing database for 2 days")
        await self.approve("jun", "计费")
        await self.approve("sam", "Billing")
        await self.people["tom"].next_message("Access granted")

    async def half_a_quorum(self):
        await self.submit("sam", "erase user 10441")
        await self.approve("grace", "10441")
        await self.people["grace"].next_message("Approved by Grace")
        self.keep("quorum", "hua", await self.card_for("hua", "10441"))

    async def delegate(self):
        await self.submit("oliver", "delegate my approvals to Priya until Friday")
        await self.people["oliver"].next_message("done")
        await self.submit("mei", "报销打车费86元")
        self.keep("delegated", "priya", await self.card_for("priya", "86.00"))

    async def drafts(self):
        self.keep("confirmation", "tom", await self.ask("tom", "Reimburse my taxi, £31"))
        await self.people["hua"].says("报销120元")
        self.keep("clarification", "hua", await self.card_for("hua", "哪一类"))

    async def digest(self):
        await self.submit("wei", "报销午餐41元")
        await self.submit("wei", "报销办公用品42元")
        await self.card_for("grace", "42.00")
        await self.people["grace"].says("waiting on me")
        self.keep("digest", "grace", await self.card_for("grace", "Waiting on you"))
        await self.submit("priya", "Reimburse my taxi, £43")
        self.keep("status", "priya", await self.card_for("priya", "waiting for"))

    async def tickets(self):
        await self.submit("mei", "12月21日请一天年假")
        await self.card_for("oliver", "Leave")
        self.files.sql("CREATE TRIGGER broken BEFORE INSERT ON leave_bookings BEGIN SELECT * FROM no_such_table; END")
        await self.approve("oliver", "Leave")
        self.keep("ticket", "sam", await self.card_for("sam", "Needs attention: Leave"))
        self.backend.script("/badges", "drop", "stall")
        await self.submit("tom", "I lost my door badge")
        self.keep("doubt", "sam", await self.card_for("sam", "It is not known"))

    async def cut_off(self):
        """With a card that Slack has not taken, and a write that has had no answer."""
        invoice = self.files.root.parent / "invoice.pdf"
        invoice.write_bytes(invoice_pdf(*INVOICE))
        await self.people["jun"].sends_file(invoice.name, invoice.read_bytes())
        await self.people["jun"].next_message("文件已收到")
        confirmation = await self.ask("jun", "报销打车费")
        await self.submit("wei", "门禁卡丢了")
        await until(lambda: len(self.backend.received) == 2)
        self.stage.slack.faults.inject("chat.postMessage", "rate_limited", 1000)
        await self.people["grace"].says("help")
        await until(lambda: self.stage.slack.faults.fired)
        await self.people["jun"].clicks(confirmation, 0)
        await self.people["jun"].next_message("等待")
        await self.stage.kill()
        self.files.sql("DROP TRIGGER broken")

    async def leave_an_event(self, now):
        """As when a server dies between storing a message and reading it."""
        message = Request(id="slack:unhandled", channel="slack", account="U0SAM0001", text="Reimburse my taxi, £57")
        with mock.patch.dict("os.environ", self.stage.env):
            async with store_of(self.files.root) as store:
                await store.events.add(message, "person:sam", now)

    def screens(self):
        """Each message as its platform holds it."""
        slack = [
            {"person": message.channel.dm_user_id, "channel": message.channel.id, "wire": message.wire}
            for message in self.stage.slack._workspace.bot_messages.values()
            if message.channel.dm_user_id
        ]
        wecom = [
            {"person": userid, "id": message_id, "card": copy.card}
            for message_id, task in self.stage.wecom._app.tasks.by_message_id.items()
            for userid, copy in task.copies.items()
            if copy.shown.buttons
        ]
        return {"slack": slack, "wecom": wecom}


def workspace_in(folder):
    create_workspace(folder / "workspace", BEGINS)
    files = Files(folder / "workspace")
    files.write("workflows/badge.yaml", BADGE)
    files.http_tool("order_badge", "${BADGES_URL}/badges", "write", scopes="[badges.write]", timeout="60s")
    change = Files(shutil.copytree(files.root, folder / "change"))
    change.edit("workflows/expense.yaml", "has been paid.", "has been paid. Cheers!")
    return files, change.root


async def record(folder, out, postgres=None):
    files, change = workspace_in(folder)
    async with Backend() as backend, Stage(files.root, rate_limits=False) as stage:
        stage.env["BADGES_URL"] = backend.url
        if postgres:
            stage.env["ERRAND_DATABASE_URL"] = postgres.new_database()
        morning = Morning(stage, files, backend)
        began = time.monotonic()
        await morning.play(change)
        ends = BEGINS + timedelta(seconds=time.monotonic() - began)
        await morning.leave_an_event(ends)
        if postgres:
            dump = postgres.dump(stage.env["ERRAND_DATABASE_URL"])
            # Only the newest psql knows these commands.
            (folder / "state.sql").write_text(re.sub(r"(?m)^\\(un)?restrict .*\n", "", dump), encoding="utf-8")
        else:
            await command(stage, "backup", folder / "backup.zip")
            shutil.move(folder / "backup.zip", out / "backup.zip")
        commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()  # noqa: ASYNC221
        recording = {"commit": commit, "ends": ends.isoformat(), "cards": morning.cards, "screens": morning.screens()}
    (folder / "recording.json").write_text(json.dumps(recording, ensure_ascii=False), encoding="utf-8")
    shutil.rmtree(change)
    stage.log.unlink()
    with tarfile.open(out / f"{'postgresql' if postgres else 'sqlite'}.tar.xz", "w:xz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name)


def main(out):
    out.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(record(Path(folder), out))
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres:
        asyncio.run(record(Path(folder), out, postgres))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
