"""Cards that belong to no run, and that may be posted to a group. Whoever clicks, their handler decides if they may."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime

from config.people import Person
from config.text import Text
from engine.contracts.card import CODE_CHARACTERS
from engine.contracts.events import Undelivered
from engine.contracts.request import Click, Request
from engine.conversation.routed import RoutedEvent
from engine.nlp.spans import normalise
from engine.state.store import Store

_TYPED = re.compile(rf"(?P<label>.{{1,80}}?) ?(?P<code>[0-9a-z]{{{CODE_CHARACTERS}}})[.。]?")
_LABEL_ENDS = " ?.。"


class CardHandler(ABC):
    # How the ids of its cards begin. A card's id is also the slot of its deliveries.
    prefix: str

    @property
    @abstractmethod
    def labels(self) -> Sequence[tuple[str, Text]]:
        """Each action that its cards may have, with the words on the button."""

    @abstractmethod
    async def clicked(self, click: Click, person: Person, now: datetime) -> RoutedEvent: ...

    async def undelivered(self, event: Undelivered, now: datetime) -> RoutedEvent:
        return RoutedEvent("unknown_card")


def handler_of(card_id: str, handlers: Sequence[CardHandler]) -> CardHandler | None:
    return next((handler for handler in handlers if card_id.startswith(handler.prefix)), None)


async def typed_click(request: Request, handlers: Sequence[CardHandler], store: Store) -> Click | None:
    """A button's words and a card's code, typed by anyone. The words come first, since finding the card is slow."""
    if not (typed := _TYPED.fullmatch(normalise(request.text))):
        return None
    for handler in handlers:
        for action, label in handler.labels:
            words = {normalise(word).rstrip(_LABEL_ENDS) for word in (action, *label.variants.values())}
            is_named = typed["label"].rstrip(_LABEL_ENDS) in words
            if is_named and (card_id := await store.deliveries.newest_slot_like(handler.prefix, typed["code"])):
                return Click(**request.origin, card_id=card_id, action=action)
    return None
