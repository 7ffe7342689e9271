"""The channels that clicks on Errand's own pages come in on."""

from dataclasses import dataclass

from adapters.base import SideChannel
from config.people import Directory, Person
from engine.approvals import links
from engine.contracts.delivery import DeliveryFailed
from engine.contracts.ports import OutboundMessage, Receipt


@dataclass
class LinkChannel(SideChannel):
    directory: Directory
    name: str = links.CHANNEL

    def identify(self, account: str) -> Person | None:
        return self.directory.get(account)

    async def send(self, outbound: OutboundMessage) -> Receipt:
        raise DeliveryFailed("a link carries no messages")
