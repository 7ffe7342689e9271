"""A person using the smart bot, and the callbacks that they cause."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from adapters.emulators.limits import DAY
from adapters.emulators.screen import Json, NoSuchButton, Shown
from adapters.wecom.emulator import cards
from adapters.wecom.emulator.bot import protocol
from adapters.wecom.emulator.bot.chats import Chat, Request
from adapters.wecom.emulator.directory import Profile

if TYPE_CHECKING:
    from adapters.wecom.emulator.bot.smart_bot import SmartBot

MAX_IN_PROGRESS = 3
# Waiting polls, since a test may end it by advancing the clock.
POLL_SECONDS = 0.005
# Words, a picture, or a file with its name.
Quote = str | bytes | tuple[str, bytes]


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


class BotUser(Chat):
    """A member and their one-to-one chat with the smart bot."""

    def __init__(self, profile: Profile, bot: "SmartBot") -> None:
        super().__init__(profile.userid, profile.name, is_group=False)
        self.profile = profile
        self._bot = bot
        self._entered_at: float | None = None

    async def says(self, text: str, *, quote: Quote = "") -> BotCallback:
        return await self._message(self, "text", {"content": text}, self._quoted(quote))

    async def speaks(self, transcript: str) -> BotCallback:
        return await self._message(self, "voice", {"content": transcript})

    async def sends_image(self, data: bytes) -> BotCallback:
        return await self._message(self, "image", self._bot.downloads.offer(data))

    async def sends_file(self, name: str, data: bytes) -> BotCallback:
        return await self._message(self, "file", self._bot.downloads.offer(data, name))

    async def sends_mixed(self, text: str, images: Sequence[bytes]) -> BotCallback:
        return await self._message(self, "mixed", self._mixed(text, images))

    async def mentions_bot(
        self,
        chatid: str,
        text: str,
        *,
        before: str = "",
        images: Sequence[bytes] = (),
        quote: Quote = "",
        gap: str = " ",
    ) -> BotCallback:
        """Write in a group. `before` is whatever precedes the mention, such as "@Colleague", and `gap` follows it."""
        content = f"{before.rstrip(' ')} @{self._bot.name}{gap if text else ''}{text}".lstrip(" ")
        kind, body = ("mixed", self._mixed(content, images)) if images else ("text", {"content": content})
        return await self._message(self._bot.group(chatid), kind, body, self._quoted(quote))

    async def enters_chat(self) -> BotCallback:
        """WeCom reports only the first visit of a day, so a later one is never acknowledged."""
        now = self._bot.emulator.clock.now()
        if self._entered_at is not None and now < self._entered_at + DAY:
            return BotCallback({}, _unreported)
        self._entered_at = now
        return await self._event(Request(protocol.WELCOME, self, self.profile.userid), {"eventtype": "enter_chat"})

    async def clicks(self, shown: Shown, label_or_index: str | int, *, stale: bool = False) -> BotCallback:
        """Click a button and wait up to 5 s for the card's update. `stale` clicks the card as it first was."""
        button = shown.find_button(label_or_index, stale=stale)
        if button.definition.get("type") == cards.LINK_BUTTON:
            raise NoSuchButton(f"{button.label!r} opens a link, and WeCom tells the bot nothing")
        task, chat = self._bot.cards.locate(shown)
        current = next(copy.card for copy in task.copies.values() if copy.shown is shown)
        # Someone else's one-to-one card is clicked as a forwarded copy.
        self._bot.cards.copy_for(task, chat, self.id)
        card = task.card if stale else current
        click: Json = {"card_type": card["card_type"], "event_key": button.definition["key"], "task_id": task.id}
        if chosen := cards.preselected(card):
            items = [{"question_key": key, "option_ids": {"option_id": ids}} for key, ids in chosen.items()]
            click["selected_items"] = {"selected_item": items}
        event = {"eventtype": "template_card_event", "template_card_event": click}
        place = chat if chat.is_group else self
        return await self._event(Request(protocol.UPDATE, place, self.profile.userid, task), event)

    def copy_of(self, shown: Shown) -> Shown:
        """This member's view of a card, which an update with `userids` can set apart from a group's."""
        return self._bot.cards.copy_for(*self._bot.cards.locate(shown), self.id).shown

    async def _message(self, chat: Chat, kind: str, body: Json, quote: Json | None = None) -> BotCallback:
        # WeCom has seen the message even if the bot never does.
        chat.has_written = True
        response_url = f"{self._bot.emulator.origin}/cgi-bin/aibot/response?response_code={secrets.token_urlsafe(16)}"
        fields: Json = {"msgtype": kind, kind: body, "response_url": response_url}
        if quote:
            fields["quote"] = quote
        return await self._deliver(Request(protocol.RESPOND, chat, self.profile.userid), fields)

    async def _event(self, request: Request, event: Json) -> BotCallback:
        return await self._deliver(request, {"msgtype": "event", "event": event})

    async def _deliver(self, request: Request, fields: Json) -> BotCallback:
        chat = request.chat
        place = {"chattype": "group", "chatid": chat.id} if chat.is_group else {"chattype": "single"}
        userid = self.profile.open_userid if self._bot.encrypts_userids else self.profile.userid
        body = self._bot.stamped({**place, "from": {"userid": userid}, **fields})
        return await BotCallback(body, lambda: self._attempt(replace(request, streams={}), body)).redeliver()

    async def _attempt(self, request: Request, body: Json) -> bool:
        # Stated only for the URL mode, so it is enforced here too.
        if request.command == protocol.RESPOND and self._bot.requests.in_progress(request.sender) >= MAX_IN_PROGRESS:
            reason = f"dropped: {request.sender} has {MAX_IN_PROGRESS} messages with unfinished streams"
            self._bot.ledger.refuse(protocol.MESSAGE_CALLBACK, reason)
            return False
        if request.clicked and self._bot.emulator.faults.takes_click():
            return False
        written = await self._bot.push(self._bot.requests.open(request), body)
        if not written or request.clicked is None:
            return written
        while not request.answered and self._bot.requests.is_fresh(request):  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)
        return request.answered

    def _quoted(self, quote: Quote) -> Json | None:
        match quote:
            case bytes():
                return {"msgtype": "image", "image": self._bot.downloads.offer(quote)}
            case (name, data):
                return {"msgtype": "file", "file": self._bot.downloads.offer(data, name)}
        return {"msgtype": "text", "text": {"content": quote}} if quote else None

    def _mixed(self, text: str, images: Sequence[bytes]) -> Json:
        items = [{"msgtype": "text", "text": {"content": text}}] if text else []
        items += [{"msgtype": "image", "image": self._bot.downloads.offer(image)} for image in images]
        return {"msg_item": items}


async def _unreported() -> bool:
    return False
