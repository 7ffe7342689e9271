"""Staying under a rate limit whose excess the platform would drop in silence."""

from dataclasses import dataclass

from engine.contracts.delivery import TryLater
from engine.local_tier import LocalTier


@dataclass(frozen=True)
class Pace:
    shared: LocalTier
    channel: str
    # The posts allowed in each span of seconds.
    limits: dict[int, int]

    async def take(self, address: str) -> None:
        if wait := await self.shared.take_turn(f"pace {self.channel} {address}", self.limits):
            raise TryLater("keeping to the platform's rate limit", wait)
