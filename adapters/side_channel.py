"""What the channels that are no messenger have in common."""

from abc import ABC, abstractmethod

from adapters.base import BaseChannel
from config.people import Person
from config.settings import Group
from engine.contracts.delivery import Message
from engine.contracts.ports import OutboundMessage, Receipt


class SideChannel(BaseChannel, ABC):
    """It gets only what is addressed to it by name, unless it says otherwise."""

    def address_of(self, name: str, recipient: Person | Group) -> str | None:
        return None

    def split(self, message: Message) -> list[Message]:
        return [message]

    @abstractmethod
    async def send(self, outbound: OutboundMessage) -> Receipt: ...

    async def update(self, outbound: OutboundMessage, receipt: Receipt, token: str | None) -> Receipt:
        return await self.send(outbound)
