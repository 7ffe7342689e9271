"""A workspace's people and groups on both emulators, with a real server process between them."""

import asyncio
import os
import re
import secrets
import sys
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path
from typing import Self

from adapters.emulators import Conversation
from adapters.slack.emulator import SlackEmulator, SlackUser
from adapters.wecom.emulator import BotUser, WeComEmulator, WeComUser
from bot.cli.output import CommandFailed
from config.files import read_text
from config.people import PEOPLE_FILE
from config.people_file.reading import parse_people
from config.settings import SETTINGS_FILE, variable_for
from config.workspace import STATE_FOLDER
from config.yaml_files import parse_yaml

_START_SECONDS = 120


class Stage:
    def __init__(self, root: Path, *, sockets: bool = False, rate_limits: bool = True) -> None:
        """With `sockets`, Slack is in Socket Mode and WeCom is the smart bot. Otherwise both call the server."""
        self._sockets = sockets
        self.root, self.log = root, root / STATE_FOLDER / "server.log"
        self.slack, self.wecom = (
            SlackEmulator(socket_mode=sockets, rate_limits=rate_limits),
            WeComEmulator(rate_limits=rate_limits),
        )
        self.people: dict[str, SlackUser | WeComUser | BotUser] = {}
        self.groups: dict[str, Conversation] = {}
        self.platforms: dict[Conversation, str] = {}
        # None of the caller's own settings or proxies, so that nothing can reach a real platform or database.
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not (name.upper().startswith(("ERRAND_", "SLACK_", "PGQUEUER_")) or name.upper().endswith("_PROXY"))
        }
        self.address = ""
        self.server: asyncio.subprocess.Process | None = None
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        await self._stack.enter_async_context(self.slack)
        await self._stack.enter_async_context(self.wecom)
        # Group webhooks use the API's address too.
        wecom = self.wecom.bot.env | {"ERRAND_WECOM__API_URL": self.wecom.api_url} if self._sockets else self.wecom.env
        self.env |= self.slack.env | wecom | {"ERRAND_HTTP__PORT": "0", "ERRAND_ROUTING__MODEL": "none"}
        # The file alone, since the environment is not the server's.
        self.settings, _ = parse_yaml(SETTINGS_FILE, read_text(self.root, SETTINGS_FILE))
        self.directory = parse_people(read_text(self.root, PEOPLE_FILE), self.settings["offices"])
        for person in self.directory:
            if account := person.accounts.get("wecom"):
                in_app = self.wecom.add_user(account, person.name)
                self.people[person.id] = self.wecom.bot.user(account) if self._sockets else in_app
                self.platforms[self.people[person.id]] = "WeCom"
            elif account := person.accounts.get("slack"):
                self.people[person.id] = self.slack.add_user(account, person.name)
                self.platforms[self.people[person.id]] = "Slack"
        for name, group in self.settings.get("groups", {}).items():
            if channel := group.get("slack_channel"):
                self.groups[name] = self.slack.add_channel(channel, name)
            else:
                key = self.env[variable_for("groups", name, "wecom_webhook")] = secrets.token_hex(16)
                self.groups[name] = self.wecom.add_group(key, name)
            self.platforms[self.groups[name]] = "Slack" if channel else "WeCom"
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.kill()
        await self._stack.aclose()

    async def start(self, now: datetime | None = None, *, connected: bool = True) -> None:
        self.connect(await self.launch(["serve", "-w", str(self.root), *(["--now", now.isoformat()] if now else [])]))
        if self._sockets and connected:
            await self.slack.until_connected(_START_SECONDS)
            await self.wecom.bot.until_connected(_START_SECONDS)

    async def launch(self, arguments: list[str]) -> str:
        """Start the server's process, and give the first line that it prints."""
        # -P keeps a folder called config or bot, where the caller stands, from hiding ours.
        command = [sys.executable, "-P", "-m", "bot", *arguments]
        with self.log.open("ab") as log:
            self.server = await asyncio.create_subprocess_exec(
                *command, env=self.env, stdout=asyncio.subprocess.PIPE, stderr=log
            )
        assert self.server.stdout is not None
        return (await asyncio.wait_for(self.server.stdout.readline(), _START_SECONDS)).decode()

    def connect(self, first_line: str) -> None:
        """Point both platforms at the address that the server announced."""
        if not first_line:
            raise CommandFailed(f"The server did not start:\n{self.log.read_text(encoding='utf-8')[-3000:]}")
        if address := re.search(r"http://\S+", first_line):
            self.address = address[0]
            self.slack.callback_url = f"{self.address}/slack/events"
            self.wecom.callback_url = f"{self.address}/wecom/callback"

    async def stop(self) -> int:
        """As a service manager does. Gives the exit code."""
        assert self.server is not None
        self.server.terminate()
        return await self.server.wait()

    @property
    def refusals(self) -> list[str]:
        """Without those of a card that WeCom already has, which is how one cut off by a kill is found to have come."""
        return [text for text in self.slack.refusals + self.wecom.refusals if not text.endswith("was used before")]

    async def kill(self) -> None:
        """As `kill -9` does."""
        if self.server and self.server.returncode is None:
            self.server.kill()
            await self.server.wait()
