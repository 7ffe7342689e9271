"""The event loop of the tests. Its clock stands still while the machine is busy with something else."""

import asyncio
import selectors
import time


class _CountingSelector(selectors.DefaultSelector):
    waited = 0.0

    def select(self, timeout=None):
        started = time.monotonic()
        events = super().select(timeout)
        seconds = time.monotonic() - started
        self.waited += seconds if timeout is None else min(seconds, timeout)
        return events


class UnhurriedLoop(asyncio.SelectorEventLoop):
    """Time passes while it computes or waits for events, and not while it waits for a core.

    So a timeout of 200 ms, around work that is done in this loop, means the same on a busy machine as on an idle one.
    """

    def __init__(self):
        self._counting = _CountingSelector()
        self._origin = time.monotonic() - time.thread_time()
        super().__init__(self._counting)

    def time(self):
        return self._origin + time.thread_time() + self._counting.waited
