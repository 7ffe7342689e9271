"""The last calls to each tool, as evidence. Losing this loses nothing else."""

import contextlib
import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Iterator

from engine.contracts.health import SPAN, CallSample
from engine.contracts.ports import Clock
from engine.contracts.result import Exchange, Result

MAX_KEPT = 200


class CallSamples:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._order = clock, itertools.count()
        self._seen: dict[str, deque[CallSample]] = defaultdict(lambda: deque(maxlen=MAX_KEPT))
        # For each call under way, the most that its system has had at once since it began.
        self._crowds: dict[str, dict[object, int]] = defaultdict(dict)

    @contextlib.contextmanager
    def under_way(self, system: str) -> Iterator[Callable[[], int]]:
        crowds, own = self._crowds[system], object()
        crowds[own] = 0
        for call, most in crowds.items():
            crowds[call] = max(most, len(crowds))
        try:
            yield lambda: crowds[own]
        finally:
            del crowds[own]

    def add(self, exchange: Exchange, result: Result) -> None:
        tool, failure = exchange.tool, result if result.error_code else None
        self._seen[tool].append(CallSample(next(self._order), self._clock.now(), tool, exchange, failure))

    def recent(self) -> list[CallSample]:
        """The oldest first."""
        since = self._clock.now() - SPAN
        return sorted(
            (sample for seen in self._seen.values() for sample in seen if sample.at > since),
            key=lambda sample: sample.order,
        )

    def last(self, tool: str, count: int) -> list[CallSample]:
        """However long ago."""
        return list(itertools.islice(reversed(self._seen.get(tool, ())), count))[::-1]
