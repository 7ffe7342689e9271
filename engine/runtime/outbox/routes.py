"""Which channels can carry a delivery."""

from collections.abc import Mapping
from dataclasses import dataclass

from config.settings import Group, address_variables
from config.workspace import Workspace
from engine.approvals.people import RECIPIENT_MISSING
from engine.contracts.delivery import Delivery, DeliveryFailed, NoContact, Recipient
from engine.contracts.ports import Channel


@dataclass(frozen=True)
class Route:
    channel: Channel
    address: str
    allows_outsiders: bool = False

    @property
    def platform(self) -> str:
        return self.channel.name.partition("_")[0]

    def is_kept_off(self, delivery: Delivery) -> bool:
        return self.platform in delivery.keep_off


def routes_to(to: Recipient, workspace: Workspace, channels: Mapping[str, Channel], only: str | None) -> list[Route]:
    if to.kind == "address" and to.via and to.via in channels:
        return [Route(channels[to.via], to.id)]
    if to.kind == "person" and to.id in workspace.directory.missing:
        raise NoContact(RECIPIENT_MISSING)
    recipient = workspace.settings.groups.get(to.id) if to.kind == "group" else workspace.directory.get(to.id)
    if recipient is None:
        raise DeliveryFailed(f"the recipient is not in {'errand.yaml' if to.kind == 'group' else 'people.csv'}")
    allows_outsiders = isinstance(recipient, Group) and recipient.allow_outsiders
    routes = [
        Route(channel, address, allows_outsiders)
        for channel in channels.values()
        if (address := channel.address_of(to.id, recipient))
    ]
    if routes:
        return [route for route in routes if route.channel.name == only] or routes
    if to.kind == "group":
        variables = address_variables(to.id)
        raise DeliveryFailed(f"the group `{to.id}` is on no connected platform: set {variables}, and its credentials")
    raise DeliveryFailed(f"`{to.id}` has no account on a connected platform: add one in people.csv")
