"""The smart bot as tests and the demo hold it."""

import asyncio
import time
from functools import partial

from adapters.emulators.ledger import Ledger
from adapters.emulators.limits import HOUR, MINUTE
from adapters.emulators.screen import NothingArrived
from adapters.emulators.server import Emulator
from adapters.wecom.emulator import errors
from adapters.wecom.emulator.access import CallLimit
from adapters.wecom.emulator.bot import protocol
from adapters.wecom.emulator.bot.cards import BotCards
from adapters.wecom.emulator.bot.chats import Chat, Requests
from adapters.wecom.emulator.bot.downloads import Downloads
from adapters.wecom.emulator.bot.gateway import Connection, Gateway
from adapters.wecom.emulator.bot.outbound import Outbound
from adapters.wecom.emulator.bot.uploads import Uploads
from adapters.wecom.emulator.bot.users import POLL_SECONDS, BotUser
from adapters.wecom.emulator.directory import Directory
from adapters.wecom.emulator.media import MediaStore


class SmartBot(Gateway):
    """The controls that break a connection do nothing while there is none."""

    def __init__(self, emulator: Emulator, directory: Directory, ledger: Ledger, *, rate_limits: bool) -> None:
        super().__init__(emulator, ledger, rate_limits=rate_limits)
        self.name = "Errand Bot"
        # WeCom documents pushes to groups, but people report them refused, so they are off at first.
        self.allows_group_push = False
        # Senders arrive as open_userids, as when someone other than a super administrator made the bot.
        self.encrypts_userids = False
        clock = emulator.clock
        self.directory = directory
        self.chats: dict[str, Chat] = {}
        self.requests = Requests(clock)
        self.cards = BotCards(directory, clock, ledger)
        self.downloads = Downloads(clock, lambda: emulator.origin)
        self._users: dict[str, BotUser] = {}

        # The limits are the same for each chat and for uploads.
        allowance = partial(CallLimit, clock, {MINUTE: 30, HOUR: 1000}, code=errors.BOT_RATE_LIMITED)
        media = MediaStore(protocol.UPLOAD_FINISH, protocol.MEDIA_KINDS, clock, ledger)
        uploads = Uploads(media, allowance(enforced=rate_limits), clock)
        outbound = Outbound(self, media, allowance(enforced=rate_limits))
        self.handlers = {
            protocol.RESPOND: outbound.respond,
            protocol.WELCOME: outbound.welcome,
            protocol.UPDATE: outbound.update,
            protocol.SEND: outbound.send,
            protocol.UPLOAD_INIT: uploads.begin,
            protocol.UPLOAD_CHUNK: uploads.add_chunk,
            protocol.UPLOAD_FINISH: uploads.finish,
        }

    @property
    def url(self) -> str:
        if self._url is None:
            raise RuntimeError("The emulator has an address only inside `async with`.")
        return self._url

    @property
    def env(self) -> dict[str, str]:
        return {
            "ERRAND_WECOM__BOT_ID": self.bot_id,
            "ERRAND_WECOM__BOT_SECRET": self.secret,
            "ERRAND_WECOM__BOT_URL": self.url,
        }

    def user(self, userid: str) -> BotUser:
        key = userid.lower()
        if key not in self._users:
            self._users[key] = self.chats[key] = BotUser(self.directory.profiles[key], self)
        return self._users[key]

    def add_group(self, chatid: str, name: str) -> Chat:
        group = Chat(chatid, name, is_group=True)
        if self.chats.setdefault(group.key, group) is not group:
            raise ValueError(f"The bot is already in a group with the chatid {chatid!r}.")
        return group

    def group(self, chatid: str) -> Chat:
        return self.chats[f"group:{chatid}"]

    @property
    def connected(self) -> bool:
        """Whether a message sent now would reach a bot: one is subscribed, and its socket is not muted."""
        return self.subscriber is not None and self.subscriber.is_live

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
            await self.evict(connection)

    def mute(self) -> None:
        """The open socket carries nothing either way from now on. A new one works."""
        for connection in self.connections:
            connection.muted = True

    def forget_subscription(self) -> None:
        """The socket stays open and answers pings, but gets no callbacks, and its sends are refused."""
        self.subscriber = None

    def _unsubscribe_all(self) -> list[Connection]:
        self.forget_subscription()
        return list(self.connections)
