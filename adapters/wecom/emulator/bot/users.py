"""A person using the smart bot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from adapters.emulators.limits import DAY, Clock
from adapters.emulators.screen import Json, NoSuchButton, Shown
from adapters.wecom.emulator import cards
from adapters.wecom.emulator.bot import protocol
from adapters.wecom.emulator.bot.cards import BotCards
from adapters.wecom.emulator.bot.chats import Chat
from adapters.wecom.emulator.bot.downloads import Downloads
from adapters.wecom.emulator.bot.inbound import BotCallback, Inbound
from adapters.wecom.emulator.directory import Profile

# Words, a picture, or a file with its name.
Quote = str | bytes | tuple[str, bytes]


class Addressee(Protocol):
    name: str

    def group(self, chatid: str) -> Chat: ...


@dataclass(frozen=True)
class Client:
    """The parts of the platform that a person's WeCom client reaches."""

    bot: Addressee
    inbound: Inbound
    downloads: Downloads
    cards: BotCards
    clock: Clock


class BotUser(Chat):
    """A member and their one-to-one chat with the smart bot."""

    def __init__(self, profile: Profile, client: Client) -> None:
        super().__init__(profile.userid, profile.name, is_group=False)
        self.profile = profile
        self._client = client
        self._entered_at: float | None = None

    async def says(self, text: str, *, quote: Quote = "") -> BotCallback:
        return await self._client.inbound.message(self.profile, self, "text", {"content": text}, self._quoted(quote))

    async def speaks(self, transcript: str) -> BotCallback:
        return await self._sends("voice", {"content": transcript})

    async def sends_image(self, data: bytes) -> BotCallback:
        return await self._sends("image", self._client.downloads.offer(data))

    async def sends_video(self, data: bytes) -> BotCallback:
        return await self._sends("video", self._client.downloads.offer(data))

    async def sends_file(self, name: str, data: bytes) -> BotCallback:
        return await self._sends("file", self._client.downloads.offer(data, name))

    async def sends_mixed(self, text: str, images: Sequence[bytes]) -> BotCallback:
        return await self._sends("mixed", self._mixed(text, images))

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
        bot = self._client.bot
        content = f"{before.rstrip(' ')} @{bot.name}{gap if text else ''}{text}".lstrip(" ")
        kind, body = ("mixed", self._mixed(content, images)) if images else ("text", {"content": content})
        return await self._client.inbound.message(self.profile, bot.group(chatid), kind, body, self._quoted(quote))

    async def enters_chat(self) -> BotCallback:
        """WeCom reports only the first visit of a day, so a later one is never acknowledged."""
        now = self._client.clock.now()
        if self._entered_at is not None and now < self._entered_at + DAY:
            return BotCallback({}, _unreported)
        self._entered_at = now
        event = {"eventtype": "enter_chat"}
        return await self._client.inbound.event(self.profile, self, event, answer=protocol.WELCOME)

    async def gives_feedback(self) -> BotCallback:
        """Rate a reply: an event that no command answers."""
        return await self._client.inbound.event(self.profile, self, {"eventtype": "feedback_event"})

    async def clicks(self, shown: Shown, label_or_index: str | int, *, stale: bool = False) -> BotCallback:
        """Click a button and wait up to 5 s for the card's update. `stale` clicks the card as it first was."""
        button = shown.find_button(label_or_index, stale=stale)
        if button.definition.get("type") == cards.LINK_BUTTON:
            raise NoSuchButton(f"{button.label!r} opens a link, and WeCom tells the bot nothing")
        task, chat = self._client.cards.locate(shown)
        current = next(copy.card for copy in task.copies.values() if copy.shown is shown)
        # Someone else's one-to-one card is clicked as a forwarded copy.
        self._client.cards.copy_for(task, chat, self.id)
        card = task.card if stale else current
        click: Json = {"card_type": card["card_type"], "event_key": button.definition["key"], "task_id": task.id}
        if chosen := cards.preselected(card):
            items = [{"question_key": key, "option_ids": {"option_id": ids}} for key, ids in chosen.items()]
            click["selected_items"] = {"selected_item": items}
        event = {"eventtype": "template_card_event", "template_card_event": click}
        place = chat if chat.is_group else self
        return await self._client.inbound.event(self.profile, place, event, answer=protocol.UPDATE, clicked=task)

    def copy_of(self, shown: Shown) -> Shown:
        """This member's view of a card, which an update with `userids` can set apart from a group's."""
        return self._client.cards.copy_for(*self._client.cards.locate(shown), self.id).shown

    async def _sends(self, kind: str, body: Json) -> BotCallback:
        return await self._client.inbound.message(self.profile, self, kind, body)

    def _quoted(self, quote: Quote) -> Json | None:
        match quote:
            case bytes():
                return {"msgtype": "image", "image": self._client.downloads.offer(quote)}
            case (name, data):
                return {"msgtype": "file", "file": self._client.downloads.offer(data, name)}
        return {"msgtype": "text", "text": {"content": quote}} if quote else None

    def _mixed(self, text: str, images: Sequence[bytes]) -> Json:
        items = [{"msgtype": "text", "text": {"content": text}}] if text else []
        items += [{"msgtype": "image", "image": self._client.downloads.offer(image)} for image in images]
        return {"msg_item": items}


async def _unreported() -> bool:
    return False
