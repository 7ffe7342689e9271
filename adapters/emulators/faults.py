"""Failures that a test orders in advance."""

import json
import random
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Literal, get_args

FaultKind = Literal["rate_limited", "server_error", "busy", "lost_reply", "dropped", "slow"]


def _rolls(kinds: tuple[FaultKind, ...], probability: float, dice: random.Random) -> Iterator[FaultKind | None]:
    while True:
        yield dice.choice(kinds) if dice.random() < probability else None


class Faults:
    def __init__(self, methods: Iterable[str]) -> None:
        self.fired: list[tuple[str, FaultKind]] = []
        self._waiting: dict[str, deque[FaultKind]] = {method: deque() for method in methods}
        self._chances: dict[str, Iterator[FaultKind | None]] = {}
        # Until `clear`: the platform's error code, or the status of a gateway's HTML page, for each call of a method.
        self.codes: dict[str, str | int] = {}
        self.pages: dict[str, int] = {}
        self._refused_words: dict[str, str] = {}
        self._clicks_to_drop = 0
        self._mangles_files = False

    def inject(self, method: str, kind: FaultKind, times: int = 1) -> None:
        """Fail the next calls of a method. Only "lost_reply" and "slow" let the call take effect."""
        self._check([method], [kind])
        self._waiting[method].extend([kind] * times)

    def inject_randomly(
        self, methods: Iterable[str], kinds: Iterable[FaultKind], probability: float, seed: int
    ) -> None:
        """Until `clear`, each call of these methods suffers one of these kinds with this probability."""
        methods, kinds = tuple(methods), tuple(kinds)
        self._check(methods, kinds)
        if not kinds or not 0 <= probability <= 1:
            raise ValueError("Give at least one kind of fault, and a probability from 0 to 1.")
        for method in methods:
            # Dice for each method, so that its faults repeat however calls of other methods interleave.
            self._chances[method] = _rolls(kinds, probability, random.Random(f"{seed}:{method}"))

    def refuse(self, method: str, code: str | int, *, containing: str = "") -> None:
        """Each call of a method, or only those with these words in their arguments, such as one card's."""
        self._check([method], [])
        self.codes[method], self._refused_words[method] = code, containing

    def drop_clicks(self, times: int = 1) -> None:
        """The next clicks never reach the bot."""
        self._clicks_to_drop += times

    def mangle_files(self) -> None:
        """Until `clear`, each file that the bot downloads has one wrong byte."""
        self._mangles_files = True

    def block(self, status: int, *methods: str) -> None:
        """A gateway answers these HTTP methods, or all, with its own error page."""
        self._check(methods, [])
        self.pages |= dict.fromkeys(methods or self._waiting, status)

    def clear(self) -> None:
        """End an outage: forget the faults that have not fired, and stop the random ones."""
        self._chances.clear()
        self.codes.clear()
        self.pages.clear()
        self._clicks_to_drop, self._mangles_files = 0, False
        for waiting in self._waiting.values():
            waiting.clear()

    def take(self, method: str) -> FaultKind | None:
        kind: FaultKind | None = None
        if waiting := self._waiting.get(method):
            kind = waiting.popleft()
        elif chance := self._chances.get(method):
            kind = next(chance)
        if kind is not None:
            self.fired.append((method, kind))
        return kind

    def code_for(self, method: str, arguments: object) -> str | int | None:
        words = self._refused_words.get(method)
        if words and words not in json.dumps(arguments, ensure_ascii=False, default=str):
            return None
        return self.codes.get(method)

    def takes_click(self) -> bool:
        """Whether this click is one to drop."""
        is_dropped = self._clicks_to_drop > 0
        self._clicks_to_drop -= is_dropped
        return is_dropped

    def as_downloaded(self, content: bytes) -> bytes:
        if not (self._mangles_files and content):
            return content
        middle = len(content) // 2
        return content[:middle] + bytes([content[middle] ^ 0xFF]) + content[middle + 1 :]

    def _check(self, methods: Iterable[str], kinds: Iterable[FaultKind]) -> None:
        # A misspelt fault would never fire, and its test would pass for the wrong reason.
        for method in methods:
            if method not in self._waiting:
                raise ValueError(f"Unknown method {method!r}. Choose from: {', '.join(self._waiting)}")
        for kind in kinds:
            if kind not in get_args(FaultKind):
                raise ValueError(f"Unknown fault {kind!r}. Choose from: {', '.join(get_args(FaultKind))}")
