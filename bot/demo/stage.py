"""A workspace's people and groups on the emulators, with a real server process between them."""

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
from adapters.feishu.emulator import FeishuEmulator, FeishuUser
from adapters.slack.emulator import SlackEmulator, SlackUser
from adapters.wecom.emulator import BotUser, WeComEmulator, WeComUser
from bot.cli.output import CommandFailed
from config.files import read_text
from config.people import PEOPLE_FILE, Person
from config.people_file.reading import parse_people
from config.settings import SETTINGS_FILE, variable_for
from config.workspace import STATE_FOLDER
from config.yaml_files import parse_yaml

_START_SECONDS = 120


class Stage:
    def __init__(self, root: Path, *, sockets: bool = False, rate_limits: bool = True, feishu: bool = False) -> None:
        """With `sockets`, Slack is in Socket Mode, WeCom is the smart bot, and Feishu has a long connection.

        Otherwise they call the server. Feishu takes part only if it is asked for.
        """
        self._sockets, self._has_feishu = sockets, feishu
        self.root, self.log = root, root / STATE_FOLDER / "server.log"
        self.slack, self.wecom = (
            SlackEmulator(socket_mode=sockets, rate_limits=rate_limits),
            WeComEmulator(rate_limits=rate_limits),
        )
        self.feishu = FeishuEmulator(long_connection=sockets, rate_limits=rate_limits)
        # Someone with several accounts is here with the first of WeCom, Slack and Feishu.
        self.people: dict[str, SlackUser | WeComUser | BotUser | FeishuUser] = {}
        self.on_feishu: dict[str, FeishuUser] = {}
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
        if self._has_feishu:
            await self._stack.enter_async_context(self.feishu)
            self.env |= self.feishu.env
        # Group webhooks use the API's address too.
        wecom = self.wecom.bot.env | {"ERRAND_WECOM__API_URL": self.wecom.api_url} if self._sockets else self.wecom.env
        self.env |= self.slack.env | wecom | {"ERRAND_HTTP__PORT": "0", "ERRAND_ROUTING__MODEL": "none"}
        # The file alone, since the environment is not the server's.
        self.settings, _ = parse_yaml(SETTINGS_FILE, read_text(self.root, SETTINGS_FILE))
        self.directory = parse_people(read_text(self.root, PEOPLE_FILE), self.settings["offices"])
        for person in self.directory:
            self._add_person(person)
        for name, addresses in self.settings.get("groups", {}).items():
            self._add_group(name, addresses)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.kill()
        await self._stack.aclose()

    def _add_person(self, person: Person) -> None:
        if account := person.accounts.get("wecom"):
            in_app = self.wecom.add_user(account, person.name)
            self.people[person.id] = self.wecom.bot.user(account) if self._sockets else in_app
            self.platforms[self.people[person.id]] = "WeCom"
        elif account := person.accounts.get("slack"):
            self.people[person.id] = self.slack.add_user(account, person.name)
            self.platforms[self.people[person.id]] = "Slack"
        if self._has_feishu and (account := person.accounts.get("feishu")):
            user = self.on_feishu[person.id] = self.feishu.add_user(account, person.name)
            self.people.setdefault(person.id, user)
            self.platforms[user] = "Feishu"

    def _add_group(self, name: str, addresses: dict[str, str]) -> None:
        if channel := addresses.get("slack_channel"):
            group, platform = self.slack.add_channel(channel, name), "Slack"
        elif chat := addresses.get("feishu_chat"):
            group, platform = self.feishu.add_group(chat, name), "Feishu"
        else:
            key = self.env[variable_for("groups", name, "wecom_webhook")] = secrets.token_hex(16)
            group, platform = self.wecom.add_group(key, name), "WeCom"
        self.groups[name], self.platforms[group] = group, platform

    async def start(self, now: datetime | None = None, *, connected: bool = True) -> None:
        self.connect(await self.launch(["serve", "-w", str(self.root), *(["--now", now.isoformat()] if now else [])]))
        if self._sockets and connected:
            await self.slack.until_connected(_START_SECONDS)
            await self.wecom.bot.until_connected(_START_SECONDS)
            if self._has_feishu:
                await self.feishu.until_connected(_START_SECONDS)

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
        """Point the platforms at the address that the server announced."""
        if not first_line:
            raise CommandFailed(f"The server did not start:\n{self.log.read_text(encoding='utf-8')[-3000:]}")
        if address := re.search(r"http://\S+", first_line):
            self.address = address[0]
            self.slack.callback_url = f"{self.address}/slack/events"
            self.wecom.callback_url = f"{self.address}/wecom/callback"
            self.feishu.callback_url = f"{self.address}/feishu/events"

    async def stop(self) -> int:
        """As a service manager does. Gives the exit code."""
        assert self.server is not None
        self.server.terminate()
        return await self.server.wait()

    @property
    def refusals(self) -> list[str]:
        """Without those of a card that WeCom already has, which is how one cut off by a kill is found to have come."""
        refusals = self.slack.refusals + self.wecom.refusals + self.feishu.refusals
        return [text for text in refusals if not text.endswith("was used before")]

    async def kill(self) -> None:
        """As `kill -9` does."""
        if self.server and self.server.returncode is None:
            self.server.kill()
            await self.server.wait()
