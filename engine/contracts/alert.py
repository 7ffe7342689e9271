"""What is kept of one alert between its checks. Each reading of it is a copy of its own, which may be changed."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Literal

from engine.contracts.delivery import Message, Recipient
from engine.contracts.edition import Style

# The values of the dimensions by which the alert splits its measure.
Group = tuple[str, ...]
# "near" is within the limit, but so narrowly that it may well be crossed again.
Verdict = Literal["ok", "near", "breach", "no_data", "too_few_rows", "too_little_history", "day_off"]


@dataclass(frozen=True)
class Reading:
    """One group in one window."""

    group: Group
    verdict: Verdict
    value: Decimal | None = None
    rows: int = 0
    usual: Decimal | None = None


@dataclass
class Watched:
    reading: Reading
    first_seen: datetime
    last_seen: datetime
    # How many rows a window has on average.
    usual_rows: float
    was_judged: bool = False
    # Since when every check has found a breach, or every check none.
    breached_since: datetime | None = None
    calm_since: datetime | None = None
    # True once people have been told that it has no data.
    is_missing: bool = False
    recovered_at: datetime | None = None
    # True if it fired again soon after it had recovered.
    is_flapping: bool = False


@dataclass(frozen=True)
class Point:
    """A column of a card's chart."""

    end: datetime
    value: Decimal | None
    is_bad: bool = False


@dataclass
class Copy:
    """A card as one person or chat group got it."""

    to: Recipient
    style: Style
    zone: str
    delivery_id: str
    subject: str
    # Without its card and its chart.
    message: Message
    # False for someone who may see only some of the card's groups, and so cannot answer for it.
    is_whole: bool
    level: int
    # True if it was refused, is in doubt, or waits for them to write to the bot.
    has_failed: bool = False


@dataclass
class Firing:
    """One card. It has one group, or all those that fired together in a storm."""

    id: str
    opened_at: datetime
    # Of the window in which it fired.
    end: datetime
    # The worst first.
    readings: list[Reading]
    open_groups: list[Group]
    trend: list[Point] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)
    # 0 is `to`, and then come the entries of `then`, and last the owner.
    level: int = -1
    # When it next goes further, or its snooze ends.
    due_at: datetime | None = None
    acknowledged_by: str | None = None
    snoozed_by: str | None = None


@dataclass
class AlertState:
    id: str
    report: str
    name: str
    # 0 until it is stored.
    version: int = 0
    # A digest of what it watches. It is empty once the alert has been removed.
    terms: str = ""
    checked_at: datetime | None = None
    # The end of the last window that was checked.
    end: datetime | None = None
    groups: list[Watched] = field(default_factory=list)
    firings: list[Firing] = field(default_factory=list)
    # Why the source cannot be read, until people have been told that it can be again.
    fault: str | None = None
    readable_since: datetime | None = None
    is_source_flapping: bool = False
    # When the latest cards, storm card and notice of missing data went out.
    cards_at: list[datetime] = field(default_factory=list)
    storm_at: datetime | None = None
    missing_at: datetime | None = None
    has_told_of_history: bool = False

    @property
    def due_at(self) -> datetime | None:
        return min((firing.due_at for firing in self.firings if firing.due_at), default=None)

    def firing(self, card_id: str) -> Firing | None:
        return next((firing for firing in self.firings if firing.id == card_id), None)
