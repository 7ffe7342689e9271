"""What workers share, as one process keeps it without Redis. All of it can be lost, and rebuilt."""

import time
from collections import deque
from collections.abc import Mapping

# A platform counts on arrival, a little after we do.
PACE_MARGIN_SECONDS = 1


class LocalTier:
    # Whether other workers see it.
    is_shared = False

    def __init__(self) -> None:
        self._hashes: dict[str, dict[str, str]] = {}
        self._turns: dict[str, deque[float]] = {}
        self._ends: dict[str, float] = {}

    @property
    def is_away(self) -> bool:
        return False

    async def check(self) -> None:
        """Raises WorkspaceError if what it is set to use could never share anything."""

    async def fields(self, key: str) -> dict[str, str]:
        return dict(self._hashes.get(key, {})) if self._ends.get(key, 0) > time.monotonic() else {}

    async def put(self, key: str, fields: Mapping[str, str | None], seconds: float) -> None:
        """None removes a field. The whole hash lasts that long from now."""
        kept = self._hashes.get(key, {}) if self._ends.get(key, 0) > time.monotonic() else {}
        self._hashes[key] = {name: value for name, value in {**kept, **fields}.items() if value is not None}
        self._ends[key] = time.monotonic() + seconds

    async def drop(self, key: str) -> None:
        for kept in (self._hashes, self._turns, self._ends):
            kept.pop(key, None)

    async def add(self, key: str, amount: int, seconds: float) -> int:
        total = int((await LocalTier.fields(self, key)).get("count", 0)) + amount
        await LocalTier.put(self, key, {"count": str(total)}, seconds)
        return total

    async def take_turn(self, key: str, limits: Mapping[int, int]) -> float:
        """`limits` gives the turns allowed in each span of seconds. Gives 0, or how long to wait and ask again."""
        now, taken = time.monotonic(), self._turns.setdefault(key, deque(maxlen=max(limits.values())))
        full = [taken[-count] + span + PACE_MARGIN_SECONDS for span, count in limits.items() if len(taken) >= count]
        if (wait := max(full, default=now) - now) <= 0:
            taken.append(now)
            self._ends[key] = now + max(limits) + PACE_MARGIN_SECONDS
        return max(wait, 0)

    async def tidy(self) -> None:
        now = time.monotonic()
        for key in [key for key, end in self._ends.items() if end <= now]:
            await LocalTier.drop(self, key)

    async def close(self) -> None:
        return None
