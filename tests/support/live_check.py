"""`errand doctor --live` in a process of its own, and someone who answers it on every emulator."""

import asyncio
import contextlib
import json
import os
import secrets
import socket

from adapters.feishu.emulator import FeishuUser
from adapters.slack.emulator import SlackUser
from adapters.wecom.emulator import BotUser
from tests.support.forked import ForkedStage, _fork
from tests.support.stories import until

SLACK_ID = "U0MEI0001"


class LiveCheck:
    """Mei has an account on each messenger."""

    def __init__(self, stage):
        self.stage, self.name = stage, secrets.token_hex(4)
        self.screens = {"slack": stage.slack.add_user(SLACK_ID, "林梅"), "wecom": stage.people["mei"]}
        self.screens["feishu"] = stage.on_feishu["mei"]
        self.record, self.out, self.err = (stage.root / ".errand" / f"{self.name}.{end}" for end in "roe")
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        stage.env["ERRAND_HTTP__PORT"] = str(self.port)
        stage.connect(f"http://127.0.0.1:{self.port}")

    def start(self, *options):
        for file in (self.out, self.err):
            file.write_text("")
        arguments = ["doctor", "--live", "--as", "mei", "--json", "--record", self.record, "-w", self.stage.root]
        self.process = _fork([*arguments, *options], self.stage.env, os.devnull, self.out, self.err)

    async def findings(self):
        """By subject, once it has ended."""
        await asyncio.to_thread(self.process.join, 120)
        assert "Traceback" not in self.err.read_text(), self.err.read_text()
        report = json.loads(self.out.read_text())
        assert self.process.exitcode == (0 if report["ok"] else 1)
        return {finding["subject"]: finding for finding in report["findings"]}

    async def answered(self, *, sends_back=True):
        people = [asyncio.create_task(self._answer(screen, sends_back)) for screen in self.screens.values()]
        findings = await self.findings()
        await asyncio.gather(*people)
        return findings

    async def greet(self):
        """The smart bot cannot write first."""
        if isinstance(mei := self.screens["wecom"], BotUser):
            await until(lambda: "say hello" in self.err.read_text() or self.process.exitcode is not None)
            await mei.says("你好")

    async def _answer(self, screen, sends_back):
        if isinstance(screen, BotUser):
            await self.greet()
        seen = 0
        while self.process.exitcode is None:
            for shown in screen.messages[seen:]:
                seen += 1
                if shown.buttons:
                    await press_first_button(screen, shown)
                for file in shown.files if sends_back else []:
                    if not file.is_image:
                        await send_file(screen, file.name, file.data)
            await asyncio.sleep(0.05)


async def press_first_button(screen, shown):
    await screen.clicks(shown, 0)
    if isinstance(screen, SlackUser) and screen.open_modal:
        await screen.submits(screen.open_modal)
    elif isinstance(screen, FeishuUser) and shown.buttons[:1] == ["提交"]:
        await screen.clicks(shown, 0)


async def send_file(screen, name, data):
    return await (screen.says("", [(name, data)]) if isinstance(screen, SlackUser) else screen.sends_file(name, data))


@contextlib.asynccontextmanager
async def live_check(root, *, sockets):
    people = root / "people.csv"
    people.write_text(people.read_text().replace(",demo-mei,,", f",demo-mei,{SLACK_ID},"))
    async with ForkedStage(root, sockets=sockets, feishu=True) as stage:
        check = LiveCheck(stage)
        try:
            yield check
        finally:
            if hasattr(check, "process"):
                check.process.kill()
