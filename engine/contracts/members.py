"""Who a platform says works here."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import Protocol, TypeVar

from engine.contracts.delivery import TryLater

Answer = TypeVar("Answer")

_PAUSES_SECONDS = (0.5, 1, 2)
_LONGEST_WAIT_SECONDS = 300


@dataclass(frozen=True)
class Member:
    """An active colleague's account: never a bot's, a guest's or an outsider's."""

    account: str
    name: str
    email: str = ""
    # Their manager's account.
    manager: str = ""
    department: str = ""
    # What hints at their office, the most telling first: departments' names and ids, or a time zone.
    places: tuple[str, ...] = ()
    locale: str = ""


@dataclass(frozen=True)
class Listing:
    members: list[Member]
    # Accounts that the platform itself says are deleted, deactivated or not a colleague's. Absence proves nothing.
    gone: set[str]


class MemberSource(Protocol):
    # Also the column of the people file that holds its accounts.
    platform: str

    async def listing(self, known: Collection[str]) -> Listing:
        """Every member, and the fate of each `known` account. It is whole, or raises DeliveryFailed or TryLater."""


async def with_retries(read: Callable[[], Awaitable[Answer]]) -> Answer:
    """A source repeats one call, not its whole listing, after the wait that the platform asks for."""
    for pause in _PAUSES_SECONDS:
        try:
            return await read()
        except TryLater as later:
            if later.retry_after > _LONGEST_WAIT_SECONDS:
                raise
            await asyncio.sleep(max(later.retry_after, pause))
    return await read()
