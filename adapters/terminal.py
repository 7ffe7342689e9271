"""A channel for dry runs, on which everyone in the directory and every group can be reached."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from adapters.base import SideChannel
from config.people import Directory, Person
from config.settings import Group
from engine.contracts.card import Card
from engine.contracts.delivery import Message
from engine.contracts.ports import FileTooLarge, FileUnavailable, OutboundMessage, Receipt
from engine.contracts.request import MAX_FILE_BYTES, RemoteFile


@dataclass(frozen=True)
class Post:
    to: str
    message: Message
    # A short name for the card, such as c1, that is easy to type.
    card_name: str | None
    is_update: bool


@dataclass
class Terminal(SideChannel):
    directory: Directory
    show: Callable[[Post], None]
    name: str = "terminal"
    posts: list[Post] = field(default_factory=list)
    _card_names: dict[str, str] = field(default_factory=dict)

    def identify(self, account: str) -> Person | None:
        return self.directory.get(account)

    async def fetch(self, file: RemoteFile) -> tuple[str, bytes]:
        return await asyncio.to_thread(_read, Path(file.locator["path"]))

    def address_of(self, name: str, recipient: Person | Group) -> str:
        return name

    async def send(self, outbound: OutboundMessage) -> Receipt:
        return self._post(outbound, is_update=False)

    async def update(self, outbound: OutboundMessage, receipt: Receipt, token: str | None) -> Receipt:
        return self._post(outbound, is_update=True)

    def card_named(self, name: str) -> str | None:
        return next((card_id for card_id, given in self._card_names.items() if name in (given, card_id)), None)

    def newest_card(self, person_id: str, action: str) -> str | None:
        """The newest card shown to this person, or to a group, with that action. A closed one only if none is open."""
        seen = [post for post in self.posts if post.to == person_id.lower() or not self.directory.get(post.to)]
        cards = [post.message.card for post in seen if post.message.card]
        closed = {card.id for card in cards if card.outcome}
        offering = [card.id for card in cards if any(offered.id == action for offered in card.actions)]
        return next(reversed([card_id for card_id in offering if card_id not in closed] or offering), None)

    def _post(self, outbound: OutboundMessage, *, is_update: bool) -> Receipt:
        card = outbound.message.card
        name = self._name(card) if card else None
        self.posts.append(post := Post(outbound.address, outbound.message, name, is_update))
        self.show(post)
        return {}

    def _name(self, card: Card) -> str:
        """What may come at any moment is counted apart from questions, so that scripts can rely on names."""
        letter = {"status": "s", "report": "r", "alert": "a"}.get(card.kind, "c")
        count = sum(name.startswith(letter) for name in self._card_names.values())
        return self._card_names.setdefault(card.id, f"{letter}{count + 1}")


def _read(path: Path) -> tuple[str, bytes]:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise FileUnavailable(str(error)) from error
    if len(content) > MAX_FILE_BYTES:
        raise FileTooLarge("it is over the size limit")
    return path.name, content
