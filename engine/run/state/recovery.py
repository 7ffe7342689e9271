"""The state of a task's recovery from a failed call."""

from dataclasses import field
from datetime import datetime

from engine.contracts.correction import Correction
from engine.contracts.diagnosis import Diagnosis
from engine.run.state.mutable import Mutable


class Incident(Mutable):
    """A task's part in an incident, which is one fault that holds up several runs."""

    # Of the lock that its leader holds.
    name: str
    fault: str
    leads: bool
    tried_at: datetime
    # How many runs its ticket says are waiting behind it.
    behind: int = 0


class RecoveryState(Mutable):
    diagnosis: Diagnosis | None = None
    # The tool that failed last, and how often it has been retried, or asked what became of the write.
    last_failed: str | None = None
    retries: int = 0
    lookups: int = 0
    # The remedies that are tried only once.
    tried: list[str] = field(default_factory=list)

    # How the next call is to be made.
    is_retry: bool = False
    is_by_hand: bool = False
    renews_token: bool = False
    switched_to: str | None = None

    incident: Incident | None = None
    held_since: datetime | None = None
    gives_up_at: datetime | None = None
    # Whether the requester knows that it is held up.
    was_told: bool = False
    # The corrected tool that its open ticket offers.
    correction: Correction | None = None
