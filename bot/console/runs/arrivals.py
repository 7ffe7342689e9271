"""Whether a request's cards have reached the people whom they are for."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from config.people import Person
from engine.run.state.question import Question
from engine.run.state.run import Run
from engine.state.repositories.deliveries import StoredDelivery

# Of several copies of a card, the first of these that any has reached is what counts.
_BEST_FIRST = ("sent", "unknown", "sending", "pending", "waiting", "failed", "unneeded")
_NAMES = {"unknown": "maybe_sent", "sending": "unsent", "pending": "unsent", "waiting": "unsent"}
# A card that has just been made is on its way, which is no news.
_USUAL_DELAY = timedelta(seconds=10)


@dataclass(frozen=True)
class Arrivals:
    run: Run
    deliveries: list[StoredDelivery]

    def of(self, card: Question, person_id: str) -> str | None:
        """`sent`, `maybe_sent`, `unsent` or `never_sent`. None if retention has removed the messages."""
        statuses = {stored.status for stored in self._copies(card, person_id)}
        best = next((status for status in _BEST_FIRST if status in statuses), None)
        if best in ("failed", "unneeded"):
            return "never_sent"
        return best and _NAMES.get(best, best)

    def card_at(self, at: datetime, kind: str, task_id: str | None) -> Question | None:
        """The one that an audit record of that time speaks of."""
        cards = [card for card in self.run.questions if (card.kind, card.task_id) == (kind, task_id)]
        return next((card for card in reversed(cards) if card.opened_at <= at), next(iter(cards), None))

    def unreached(self, now: datetime) -> list[Person]:
        """Those whom the request waits for, and who do not have their card."""
        return [
            person
            for card in self.run.open_questions
            for person in card.awaited
            if self.of(card, person.id) in ("unsent", "never_sent")
            if any(one.reason or now - one.created_at > _USUAL_DELAY for one in self._copies(card, person.id))
        ]

    def _copies(self, card: Question, person_id: str) -> list[StoredDelivery]:
        """Without those that only say that the card is closed."""
        return [
            stored
            for stored in self.deliveries
            if (stored.delivery.slot, stored.delivery.to.id) == (card.id, person_id)
            if stored.delivery.purpose != "outcome"
        ]
