"""Callbacks from people to the smart bot."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from adapters.emulators.ledger import Ledger
from adapters.emulators.screen import Json
from adapters.emulators.server import Emulator
from adapters.wecom.emulator.bot import protocol
from adapters.wecom.emulator.bot.chats import Chat, Request, Requests
from adapters.wecom.emulator.bot.gateway import Gateway
from adapters.wecom.emulator.directory import Profile
from adapters.wecom.emulator.tasks import Task

MAX_IN_PROGRESS = 3
# Waiting polls, since a test may end it by advancing the clock.
POLL_SECONDS = 0.005


class BotCallback:
    """One message or event on its way to the bot. Its attributes describe the latest attempt."""

    def __init__(self, payload: Json, send: Callable[[], Awaitable[bool]]) -> None:
        self.payload = payload
        self.acknowledged = False
        self.attempts = 0
        self.seconds = 0.0
        self._send = send

    async def redeliver(self) -> "BotCallback":
        """Send the same msgid once more, under a new req_id."""
        started = time.monotonic()
        self.attempts += 1
        self.acknowledged = await self._send()
        self.seconds = time.monotonic() - started
        return self

    def __repr__(self) -> str:
        return f"BotCallback(acknowledged={self.acknowledged}, attempts={self.attempts})"


class Inbound:
    def __init__(self, emulator: Emulator, gateway: Gateway, requests: Requests, ledger: Ledger) -> None:
        self.encrypts_userids = False
        self._emulator = emulator
        self._gateway = gateway
        self._requests = requests
        self._ledger = ledger

    async def message(
        self, sender: Profile, chat: Chat, kind: str, body: Json, quote: Json | None = None
    ) -> BotCallback:
        # WeCom has seen the message even if the bot never does.
        chat.has_written = True
        response_url = f"{self._emulator.origin}/cgi-bin/aibot/response?response_code={secrets.token_urlsafe(16)}"
        fields: Json = {"msgtype": kind, kind: body, "response_url": response_url}
        if quote:
            fields["quote"] = quote
        return await self._deliver(sender, Request(protocol.RESPOND, chat, sender.userid), fields)

    async def event(
        self, sender: Profile, chat: Chat, event: Json, *, answer: str = "", clicked: Task | None = None
    ) -> BotCallback:
        request = Request(answer, chat, sender.userid, clicked)
        return await self._deliver(sender, request, {"msgtype": "event", "event": event})

    async def _deliver(self, sender: Profile, request: Request, fields: Json) -> BotCallback:
        chat = request.chat
        place = {"chattype": "group", "chatid": chat.id} if chat.is_group else {"chattype": "single"}
        userid = sender.open_userid if self.encrypts_userids else sender.userid
        body = self._gateway.stamped({**place, "from": {"userid": userid}, **fields})
        return await BotCallback(body, lambda: self._attempt(replace(request, streams={}), body)).redeliver()

    async def _attempt(self, request: Request, body: Json) -> bool:
        # Stated only for the URL mode, so it is enforced here too.
        if request.command == protocol.RESPOND and self._requests.in_progress(request.sender) >= MAX_IN_PROGRESS:
            reason = f"dropped: {request.sender} has {MAX_IN_PROGRESS} messages with unfinished streams"
            self._ledger.refuse(protocol.MESSAGE_CALLBACK, reason)
            return False
        written = await self._gateway.push(self._requests.open(request), body)
        if not written or request.clicked is None:
            return written
        while not request.answered and self._requests.is_fresh(request):  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)
        return request.answered
