"""Who would read a delivery. Nothing is sent until the platform has said that they are colleagues."""

from engine.contracts.delivery import Delivery, DeliveryFailed, Recipient, TryLater
from engine.contracts.ports import Outage
from engine.contracts.request import conversation_of
from engine.runtime.outbox.routes import Route
from engine.state.repositories.deliveries import StoredDelivery

_PERSON = "person:"


class Withheld(DeliveryFailed):
    """People outside the company read there, or may."""


async def check_audience(to: Recipient, route: Route) -> None:
    channel = route.channel
    if to.kind == "person":
        if not await channel.admits(route.address):
            raise DeliveryFailed(f"their {channel.name} account is a guest, an outsider or deactivated")
        return
    try:
        is_exposed = not route.allows_outsiders and await channel.has_outsiders(route.address)
    except (DeliveryFailed, TryLater) as error:
        # A report waits for the platform to say. Someone who has asked is better served at once, in private.
        may_wait = not (_answers_a_message(to) and channel.is_up)
        if isinstance(error, Outage | TryLater) and may_wait:
            raise
        raise Withheld(f"withheld, because it is not known whether outsiders read there. {error}") from error
    if is_exposed:
        raise Withheld(
            "withheld, because the channel is shared with people outside the company. "
            "If they are meant to read its reports, give its group `allow_outsiders: true` in errand.yaml."
        )


def in_private(stored: StoredDelivery) -> Delivery | None:
    """The same answer for whoever asked in the group, if it is an answer."""
    delivery = stored.delivery
    if not (_answers_a_message(delivery.to) and stored.owner.startswith(_PERSON)):
        return None
    to = Recipient(kind="person", id=stored.owner.removeprefix(_PERSON), via=delivery.to.via)
    return delivery.model_copy(update={"id": f"{delivery.id}-private", "to": to})


def _answers_a_message(to: Recipient) -> bool:
    """Only then does a group's address go on to name a thread or a message."""
    return to.kind == "address" and to.id.strip() != conversation_of(to.id)
