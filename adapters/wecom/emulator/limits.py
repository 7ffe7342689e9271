"""WeCom's limits on calls, which block a caller for the whole window once exceeded."""

from adapters.emulators.ledger import Refused
from adapters.emulators.limits import Clock, Window
from adapters.wecom.emulator import errors


class CallLimit:
    def __init__(self, clock: Clock, limit: int, seconds: int, code: int = errors.RATE_LIMITED) -> None:
        self._code = code
        self._clock = clock
        self._window = Window(clock, limit, seconds)
        self._blocked_until: dict[str, float] = {}

    def count(self, key: str) -> None:
        now = self._clock.now()
        if now >= self._blocked_until.get(key, now):
            if not self._window.take(key):
                return
            self._blocked_until[key] = now + self._window.seconds
        raise Refused(self._code, f"over {self._window.limit} calls in {self._window.seconds} s")
