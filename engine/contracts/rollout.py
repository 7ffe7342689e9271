"""A new version of one workflow, on its way to everyone."""

import hashlib
import math
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from config.people import Person
from config.text import Text
from engine.contracts.base import Contract

STEPS = (1, 5, 25, 50, 100)


class Rollout(Contract):
    id: str
    workflow: str
    # The snapshots whose difference it is.
    base: str
    candidate: str
    office: str | None = None
    percent: int
    # How many runs each step needs.
    runs_per_step: int
    step_began: datetime
    state: Literal["on", "rolled_back", "finished"] = "on"
    reason: Text | None = None

    def members(self, people: Iterable[Person]) -> set[str]:
        """Whoever is in at one step is in at the next. Even 1% of a few people is one of them."""
        names = [person.id for person in people if self.office in (None, person.office)]
        names.sort(key=lambda name: hashlib.sha256(f"{self.id} {name}".encode()).digest())
        return set(names[: math.ceil(len(names) * self.percent / 100)])
