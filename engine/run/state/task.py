"""How far one task of a run has got."""

from dataclasses import field
from datetime import datetime
from typing import Literal

from config.people import Person
from config.text import Text
from engine.contracts.plan import Input
from engine.contracts.result import Result
from engine.run.state.ballot import Ballot
from engine.run.state.call import CallState
from engine.run.state.mutable import Mutable
from engine.run.state.recovery import RecoveryState

# Not begun: it waits for earlier tasks, its delay, a lock, or the end of a pause.
Waiting = Literal["waiting", "delayed", "queued", "paused"]
# People are being looked for, or have a card.
WithPeople = Literal["finding", "asking"]
# Its tool is being chosen, is being called, or has accepted a write that is not finished.
Calling = Literal["choosing", "running", "pending"]
# After a failure. It is `recovering` while an added task repairs the cause, and `blocked` behind an incident.
Recovering = Literal["diagnosing", "retrying", "recovering", "blocked"]
Over = Literal["done", "skipped", "unneeded", "failed"]


class ManualState(Mutable):
    """Of a task that a person does, once it has been given to someone."""

    due: datetime | None = None
    is_overdue: bool = False
    # True while nobody has done it in time, and an operator is asked instead.
    has_lapsed: bool = False
    taken_by: str | None = None
    done_by: Person | None = None


class TaskState(Mutable):
    status: Literal[Waiting, WithPeople, Calling, Recovering, Over]
    result: Result | None = None
    # When it goes on by itself: the end of a call's lease, of a delay, or of the wait before a retry.
    due: datetime | None = None
    # Its queries are counted, so that a late answer to an earlier one is recognised.
    search: int = 0
    # Why it needs a person, while it does, and those whom its cards have not reached.
    trouble: Text | None = None
    unreachable: list[str] = field(default_factory=list)
    has_waited: bool = False
    # True while it is paused because its requester is missing from the people file.
    awaits_requester: bool = False

    # What its approver or its assignee has filled in.
    filled: dict[str, Input] = field(default_factory=dict)
    manual: ManualState | None = None

    ballot: Ballot = field(default_factory=Ballot)
    call: CallState = field(default_factory=CallState)
    recovery: RecoveryState = field(default_factory=RecoveryState)

    @property
    def finished(self) -> bool:
        return self.status in ("done", "skipped", "unneeded")

    @property
    def met_a_conflict(self) -> bool:
        """That may mean "made already", and a new idempotency key would get past it."""
        return bool(self.result and "http_409" in self.result.codes)

    @property
    def is_in_flight(self) -> bool:
        """Its outcome is still to be learnt."""
        is_looked_up = self.status == "retrying" and self.call.phase == "lookup"
        is_with_its_owner = self.call.uncertain and self.status in ("finding", "asking")
        return is_looked_up or is_with_its_owner or self.status in ("running", "diagnosing", "pending")

    def end_call(self) -> None:
        self.call.request = self.call.owner = self.due = None
