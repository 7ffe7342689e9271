"""The smart bot as tests and the demo hold it."""

import asyncio
import ssl
import time

from adapters.emulators.ledger import Ledger
from adapters.emulators.screen import NothingArrived
from adapters.emulators.server import Emulator
from adapters.wecom.emulator.bot import protocol
from adapters.wecom.emulator.bot.cards import BotCards
from adapters.wecom.emulator.bot.chats import Chat, Requests
from adapters.wecom.emulator.bot.connection import Connection
from adapters.wecom.emulator.bot.downloads import Downloads
from adapters.wecom.emulator.bot.gateway import Gateway
from adapters.wecom.emulator.bot.inbound import POLL_SECONDS, Inbound
from adapters.wecom.emulator.bot.outbound import Allowance, Outbound
from adapters.wecom.emulator.bot.uploads import Uploads
from adapters.wecom.emulator.bot.users import BotUser, Client
from adapters.wecom.emulator.directory import Directory
from adapters.wecom.emulator.media import MediaStore


class SmartBot:
    """The controls that break a connection do nothing while there is none."""

    def __init__(
        self, emulator: Emulator, directory: Directory, downloads: Downloads, ledger: Ledger, *, rate_limits: bool
    ) -> None:
        clock = emulator.clock
        requests, cards = Requests(clock), BotCards(directory, clock, ledger)
        media = MediaStore(protocol.UPLOAD_FINISH, protocol.MEDIA_KINDS, clock, ledger)
        uploads = Uploads(media, Allowance(clock, enforced=rate_limits), clock)
        allowance = Allowance(clock, enforced=rate_limits)
        self._outbound = Outbound(directory, requests, cards, media, allowance, clock, ledger)
        self._gateway = Gateway(emulator, ledger, rate_limits=rate_limits)
        self._gateway.handlers = {
            protocol.RESPOND: self._outbound.respond,
            protocol.WELCOME: self._outbound.welcome,
            protocol.UPDATE: self._outbound.update,
            protocol.SEND: self._outbound.send,
            protocol.UPLOAD_INIT: uploads.begin,
            protocol.UPLOAD_CHUNK: uploads.add_chunk,
            protocol.UPLOAD_FINISH: uploads.finish,
        }
        self._inbound = Inbound(emulator, self._gateway, requests, ledger)
        self._client = Client(self, self._inbound, downloads, cards, clock)
        self._directory = directory
        self._users: dict[str, BotUser] = {}
        self.name = "Errand Bot"
        self.bot_id = self._gateway.bot_id
        self.secret = self._gateway.secret

    async def start(self, ssl_context: ssl.SSLContext | None) -> None:
        await self._gateway.start(ssl_context)

    async def stop(self) -> None:
        await self._gateway.stop()

    @property
    def url(self) -> str:
        if self._gateway.url is None:
            raise RuntimeError("The emulator has an address only inside `async with`.")
        return self._gateway.url

    @property
    def env(self) -> dict[str, str]:
        return {
            "ERRAND_WECOM__BOT_ID": self.bot_id,
            "ERRAND_WECOM__BOT_SECRET": self.secret,
            "ERRAND_WECOM__BOT_URL": self.url,
        }

    @property
    def allows_group_push(self) -> bool:
        """WeCom documents pushes to groups, but people report them refused, so they are off at first."""
        return self._outbound.allows_group_push

    @allows_group_push.setter
    def allows_group_push(self, allowed: bool) -> None:
        self._outbound.allows_group_push = allowed

    @property
    def encrypts_userids(self) -> bool:
        """Senders arrive as open_userids, as when someone other than a super administrator made the bot."""
        return self._inbound.encrypts_userids

    @encrypts_userids.setter
    def encrypts_userids(self, encrypts: bool) -> None:
        self._inbound.encrypts_userids = encrypts

    def user(self, userid: str) -> BotUser:
        key = userid.lower()
        if key not in self._users:
            self._users[key] = self._outbound.chats[key] = BotUser(self._directory.profiles[key], self._client)
        return self._users[key]

    def add_group(self, chatid: str, name: str) -> Chat:
        group = Chat(chatid, name, is_group=True)
        if self._outbound.chats.setdefault(group.key, group) is not group:
            raise ValueError(f"The bot is already in a group with the chatid {chatid!r}.")
        return group

    def group(self, chatid: str) -> Chat:
        return self._outbound.chats[f"group:{chatid}"]

    @property
    def connected(self) -> bool:
        """Whether a message sent now would reach a bot: one is subscribed, and its socket is not muted."""
        return self._gateway.subscriber is not None and self._gateway.subscriber.is_live

    @property
    def subscriptions(self) -> int:
        return self._gateway.subscriptions

    async def until_connected(self, timeout: float = 30) -> None:
        deadline = time.monotonic() + timeout
        while not self.connected:
            if time.monotonic() >= deadline:
                raise NothingArrived(f"No bot subscribed in {timeout:g} s; {self.subscriptions} did before.")
            await asyncio.sleep(POLL_SECONDS)

    async def drop(self) -> None:
        """Cut the connection without a close frame."""
        for connection in self._unsubscribe_all():
            connection.abort()

    async def close(self) -> None:
        for connection in self._unsubscribe_all():
            await connection.close()

    async def take_over(self) -> None:
        """Push the bot out, as another instance does by subscribing."""
        for connection in self._unsubscribe_all():
            await self._gateway.evict(connection)

    def mute(self) -> None:
        """The open socket carries nothing either way from now on. A new one works."""
        for connection in self._gateway.connections:
            connection.muted = True

    def forget_subscription(self) -> None:
        """The socket stays open and answers pings, but gets no callbacks, and its sends are refused."""
        self._gateway.subscriber = None

    def _unsubscribe_all(self) -> list[Connection]:
        self.forget_subscription()
        return list(self._gateway.connections)
