"""A workflow's figures, added up record by record."""

import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from decimal import Decimal

from engine.nlp.money import rounded_money
from engine.records.record import RequestRecord

_SLOW_TAIL = 0.9


@dataclass
class Tally:
    currency: str
    count: int = 0
    # Each is rounded first, so that the total is that of the export's column.
    amount: Decimal = Decimal(0)
    with_amount: int = 0

    def add(self, record: RequestRecord) -> None:
        self.count += 1
        if (given := record.amount) and given.money:
            self.amount += rounded_money(given.money.base, self.currency)
            self.with_amount += 1


@dataclass
class Pace:
    """Of a step or a person: how long each finished turn took, in seconds, and since when each open one has waited."""

    seconds: list[float] = field(default_factory=list)
    # By run.
    waiting: dict[str, datetime] = field(default_factory=dict)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds) if self.seconds else 0

    @property
    def slow(self) -> float:
        """Nine in ten took no longer."""
        return sorted(self.seconds)[math.ceil(_SLOW_TAIL * len(self.seconds)) - 1] if self.seconds else 0

    @property
    def oldest(self) -> tuple[str, datetime] | None:
        return min(self.waiting.items(), key=lambda pair: pair[1], default=None)


class Figures:
    def __init__(self, currency: str, zone: tzinfo) -> None:
        self._zone = zone
        self.total = Tally(currency)
        self.outcomes: dict[str, Tally] = defaultdict(lambda: Tally(currency))
        self.days: dict[date, Counter[str]] = defaultdict(Counter)
        # From asking to done.
        self.whole = Pace()
        self.steps: dict[str, Pace] = defaultdict(Pace)
        self.people: dict[str, Pace] = defaultdict(Pace)
        self.names: dict[str, str] = {}
        self.stuck = 0

    def add(self, record: RequestRecord) -> None:
        """One that was made in the period."""
        self.total.add(record)
        self.outcomes[record.status].add(record)
        self.days[record.created_at.astimezone(self._zone).date()][record.status] += 1
        if record.status == "done" and record.concluded_at:
            self.whole.seconds.append((record.concluded_at - record.created_at).total_seconds())
        for step, seconds in record.seconds.items():
            self.steps[step].seconds.append(seconds)
        for turn in record.turns:
            if turn.until and turn.action != "transfer":
                self.people[turn.person].seconds.append((turn.until - turn.since).total_seconds())
        self.names |= record.names

    def add_waiting(self, record: RequestRecord) -> None:
        """One that waits now, whenever it was made."""
        self.stuck += record.is_stuck
        for turn in record.turns:
            for pace in () if turn.until else (self.whole, self.steps[turn.step], self.people[turn.person]):
                pace.waiting[record.id] = min(turn.since, pace.waiting.get(record.id, turn.since))
        self.names |= record.names

    def slowest_people(self, now: datetime) -> list[tuple[str, Pace]]:
        """By their median, or by the age of what waits for them, whichever is longer."""

        def slowness(pace: Pace) -> float:
            return max(pace.median, (now - oldest[1]).total_seconds() if (oldest := pace.oldest) else 0)

        return sorted(self.people.items(), key=lambda pair: -slowness(pair[1]))
