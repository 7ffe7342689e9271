"""What is wrong with Errand itself, as workers tell each other and as the history keeps it."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from config.text import Text
from engine.contracts.base import Contract

# Of two problems with one severity, that of the earlier area is to be mended first: it may be the other's cause.
Area = Literal["database", "workers", "messengers", "workspace", "tools", "incidents", "messages", "reports", "alerts"]
# The worst first. "pending" is not known yet.
Severity = Literal["broken", "attention", "pending"]


class Problem(Contract):
    # The same for as long as it lasts, and on every worker that has it.
    key: str
    area: Area
    severity: Severity
    title: Text
    fix: Text
    # In the words of whatever failed.
    details: list[Text] = []
    # The console's page for it.
    link: str | None = None


class WorkerReport(Contract):
    """What only that worker can know."""

    id: str
    host: str
    address: str | None
    leads: bool
    # The version of the workspace that it runs.
    snapshot: str
    # How far ahead of the real time its clock is, under `--now`.
    clock_shift: timedelta
    connections: list[str]
    problems: list[Problem]


class Episode(Contract):
    """A time for which a problem lasted or, without one, for which a worker was watching."""

    id: str
    since: datetime
    until: datetime
    problem: Problem | None

    def lasts_until(self, time: datetime) -> bool:
        """Workers notice a problem a moment apart, and a socket that flaps is one outage."""
        return time <= self.until + timedelta(seconds=10)


class Backlog(NamedTuple):
    size: int
    oldest: datetime | None
