"""Claims sent over the wire. They arrive at random, whether or not earlier ones are done.

A claim is a message, two clicks and five tool calls. People wait five times: for the confirmation, for each card to
close, for the approver's card and for the news of the payment. The tool calls are inside the last two waits.
"""

import asyncio
import itertools
import random
import re
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

CALLS_A_CLAIM = 5
# Each wait should end within the deadline. A claim fails if one outlasts the patience.
DEADLINE, PATIENCE = 3, 15


def cpu_seconds(pid):
    """With that of its threads and child processes, even those that have ended. Linux counts in hundredths."""
    try:
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return sum(map(int, ticks)) / 100 + sum(map(cpu_seconds, children))


def megabytes(pid):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


@dataclass
class Outcome:
    claims: int = 0
    failed: int = 0
    waits: list[float] = field(default_factory=list)
    whole_claims: list[float] = field(default_factory=list)

    @property
    def in_time(self):
        return sum(seconds <= DEADLINE for seconds in self.waits) / len(self.waits)

    @property
    def holds(self):
        return not self.failed and self.in_time >= 0.9995

    def __str__(self):
        return (
            f"{self.claims:,} claims, {self.failed} failed; {self.in_time:.2%} of {len(self.waits):,} waits "
            f"in {DEADLINE} s ({_spread(self.waits)}); whole claim {_spread(self.whole_claims)}"
        )


def _spread(times):
    times = sorted(times)
    return f"median {times[len(times) // 2]:.2f} s, p99 {times[int(len(times) * 0.99)]:.2f} s"


class Crowd:
    """The screens of people who each report to the next."""

    def __init__(self, screens):
        self._screens = screens
        self._turns = deque(random.Random(1).sample(range(len(screens) - 1), len(screens) - 1))
        # A claim's cards are known by its amount. All are small enough to need only the manager.
        self._amounts = itertools.cycle(f"£{pence / 100:.2f}" for pence in range(1000, 9999))

    async def send(self, calls_a_second, seconds):
        """Returns when every claim is paid or has failed."""
        dice, outcome, due = random.Random(round(calls_a_second)), Outcome(), time.monotonic()
        # Random arrivals, but exactly as many as the rate says.
        arrivals = sorted(dice.uniform(0, seconds) for _ in range(round(calls_a_second * seconds / CALLS_A_CLAIM)))
        async with asyncio.TaskGroup() as group:
            for offset in arrivals:
                await asyncio.sleep(due + offset - time.monotonic())
                group.create_task(self._claim(outcome))
        return outcome

    async def _claim(self, outcome):
        self._turns.rotate()
        requester, approver = self._screens[self._turns[0]], self._screens[self._turns[0] + 1]
        amount, began = next(self._amounts), time.monotonic()
        seen = {screen: len(screen.messages) for screen in (requester, approver)}

        def shown(screen, words):
            for message in screen.messages[seen[screen] :]:
                if amount in (text := message.text) and words in text:
                    return message
            return None

        async def wait(screen, condition, after=None):
            since = time.monotonic()
            try:
                assert after is None or (await after).acknowledged
                await screen.until(condition, PATIENCE)
            finally:
                outcome.waits.append(time.monotonic() - since)

        async def accept(screen, words):
            card = shown(screen, words)
            await wait(screen, lambda: not card.buttons, after=screen.clicks(card, 0))

        outcome.claims += 1
        try:
            asking = requester.says(f"Reimburse my taxi, {amount}")
            await wait(requester, lambda: shown(requester, "confirm"), after=asking)
            await accept(requester, "confirm")
            await wait(approver, lambda: shown(approver, "Approval needed"))
            await accept(approver, "Approval needed")
            await wait(requester, lambda: shown(requester, "has been paid"))
        except (AssertionError, TimeoutError):
            outcome.failed += 1
        outcome.whole_claims.append(time.monotonic() - began)
