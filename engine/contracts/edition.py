"""One issue of a report: what was asked for, resolved once, and what is kept of it."""

from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from config.text import Language, Text
from engine.contracts.base import Contract, Value
from engine.contracts.delivery import Attachment, Recipient

Granularity = Literal["day", "week", "month"]
IssueKind = Literal["scheduled", "sent_by_hand", "asked", "preview", "follow_up", "correction"]


class Style(Contract):
    language: Language
    # The locale of its numbers, if not the language's own.
    numbers: str | None = None

    @property
    def key(self) -> str:
        return "_".join(filter(None, [self.language, self.numbers]))


class Destination(Contract):
    name: str
    to: Recipient
    style: Style


class Order(Contract):
    """Every task gets these as they are, so that none can work a day or a limit out differently."""

    report: str
    kind: IssueKind
    start: date
    # The day after the last.
    end: date
    # The moments between which it lies, if it is not whole days.
    window: tuple[datetime, datetime] | None = None
    zone: str
    granularity: Granularity
    # The first day of the trend, if there is one.
    trend_start: date | None = None
    # Those on which it expects no rows, as far back as it may look.
    days_off: list[date] = []
    under_by: Decimal | None = None
    over_by: Decimal | None = None
    below: Decimal | None = None
    above: Decimal | None = None
    # What one unit of each currency counts as in the workspace's base.
    rates: dict[str, Decimal] = {}
    destinations: list[Destination] = []
    # For a reader who sees only their own rows: what the limiting column may hold.
    only: list[str] | None = None
    # For whoever asked for it.
    own_style: Style | None = None
    # For the group in which they may have asked, by its id.
    group_styles: dict[str, Style] = {}
    # When a schedule meant it to go out.
    due: datetime | None = None
    # The issue that it completes or corrects, and for a correction, why.
    replaces: str | None = None
    reason: str = ""
    # True if today was asked for too.
    left_today_out: bool = False

    @property
    def is_all_days_off(self) -> bool:
        return sum(self.start <= day < self.end for day in self.days_off) == (self.end - self.start).days

    @property
    def styles(self) -> list[Style]:
        wanted = [*(group.style for group in self.destinations), *self.group_styles.values(), self.own_style]
        return list({style.key: style for style in wanted if style}.values())


class Queried(Contract):
    task_id: str
    tool: str
    # The statement, or the file's path.
    query: str | None
    args: dict[str, Value]
    # None if the source failed.
    rows: Attachment | None
    count: int = 0


class ReportEdition(Contract):
    # That of the run which built it.
    id: str
    at: datetime
    order: Order
    snapshot: str
    # "withheld" had no exceptions.
    state: Literal["complete", "incomplete", "withheld", "waiting"]
    total: Decimal | None = None
    gaps: Text = Text.same("")
    # Why its rows could not be read.
    fault: str = ""
    queries: list[Queried] = []
    # By style.
    files: dict[str, list[Attachment]] = {}


class Subscription(Contract):
    """What has been said in chat of one report in one group. It wins over the report's `to`."""

    report: str
    destination: Destination
    state: Literal["on", "paused", "off"]
    # As 09:00. Left out, it is the report's own time.
    at: str | None = None
    # Nothing that was due before this is sent.
    since: datetime
    by: str
