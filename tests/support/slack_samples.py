"""Every kind of message that the real engine makes, for checking our side of Slack with other people's code."""

import asyncio
import os
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import pytest

from config.scaffold import create_workspace
from config.workspace import Workspace
from engine.approvals.home import home_of
from engine.approvals.notices import render
from engine.approvals.status import status_of
from engine.contracts.delivery import Home, Message
from tests.support.office import NOW, Files, open_office


@dataclass
class Samples:
    workspace: Workspace
    # By a name such as "approval", "closed approval", "status" or "report".
    messages: dict[str, list[Message]]
    homes: list[Home]
    # The content of each attachment, by its ref.
    files: dict[str, bytes]

    async def read(self, attachment):
        return self.files[attachment.ref]


def kind_of(post):
    if card := post.message.card:
        return f"closed {card.kind}" if card.outcome else card.kind
    return "report" if post.to.startswith("sales_") else "text"


def made_samples(folder: Path) -> Samples:
    # A fixture that outlives a test is made before the suite clears the developer's own settings.
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.upper().startswith("ERRAND_")]:
            patch.delenv(name)
        patch.setenv("ERRAND_ROUTING__MODEL", "none")
        return asyncio.run(_play(folder))


async def _play(folder: Path) -> Samples:
    # A day ahead, so that tomorrow's report has figures and a chart.
    create_workspace(folder, NOW + timedelta(days=1))
    starter = Files(folder)
    starter.write("receipt <1> & *more*.txt", "A receipt for one hotel night")
    async with open_office(starter, reports=True) as office:
        workspace, artifacts = office.chat.company.workspace, office.chat.dry_run.store.artifacts
        await office.say("tom", "help")
        await office.say("tom", "Shall we get lunch?")
        await office.say("priya", "I want to claim an expense")
        await office.say("priya", "£18")
        await office.say("priya", "taxi")
        receipt = str(folder / "receipt <1> & *more*.txt")
        await office.do({"as": "tom", "say": "I need £600 back for a hotel", "files": [receipt]})
        await office.click("tom", "confirm")
        await office.submit("mei", "报销打车费86元")
        runs = await office.runs()
        homes = [
            home_of(person, runs, [run for run in runs if run.principal.id == person.id])
            for person in workspace.directory
        ]
        await office.click("oliver", "reject", reason="<!channel> *No* receipt & no date")
        await office.click("jun", "approve")
        starter.sql("DROP TABLE payments")
        await office.click("priya", "approve")
        await office.click("sam", "abort")
        await office.wait("24h")
        runs += await office.runs()
        messages = {"status": [render(status_of(run), language, run.id) for run in runs for language in ("en", "zh")]}
        for post in office.chat.terminal.posts:
            messages.setdefault(kind_of(post), []).append(post.message)
        attached = [file for post in office.chat.terminal.posts for file in post.message.attachments]
        return Samples(workspace, messages, homes, {file.ref: await artifacts.read(file) for file in attached})
