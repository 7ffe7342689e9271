"""How far one task of a run has got."""

from datetime import datetime
from typing import Literal

from config.text import Text
from engine.contracts.ballot import Ballot
from engine.contracts.base import Contract, Mutable, Value
from engine.contracts.correction import Correction
from engine.contracts.diagnosis import Diagnosis
from engine.contracts.result import Call, Result
from engine.contracts.selection import Candidate


class LeaseOwner(Contract):
    """Who makes a started call: a worker, and one execution of a piece of work on it."""

    worker: str
    execution: str


class Incident(Mutable):
    """A task's part in an incident."""

    # Of the lock that its leader holds.
    name: str
    fault: str
    leads: bool
    tried_at: datetime
    # How many runs its ticket says are waiting behind it.
    behind: int = 0


class TaskState(Mutable):
    status: (
        Literal[
            "waiting",
            "finding",
            "asking",
            "choosing",
            "running",
            "diagnosing",
            "retrying",
            "pending",
            "queued",
            "delayed",
            "blocked",
            "recovering",
            "paused",
        ]
        | Literal["done", "skipped", "unneeded", "failed"]
    )
    # What its calls are for now: the task itself, or learning what became of its write.
    phase: Literal["call", "recheck", "lookup", "poll"] = "call"
    # Calls and searches for people are counted, so that a late answer to an earlier one is recognised.
    attempt: int = 0
    search: int = 0
    retries: int = 0
    lookups: int = 0
    failed_polls: int = 0
    # Why the next call is made, if it is not the first.
    is_retry: bool = False
    is_by_hand: bool = False
    # The tool last called, and the arguments if something may follow that needs them.
    tool: str | None = None
    args: dict[str, Value] = {}
    candidates: list[Candidate] = []
    is_chosen_by_hand: bool = False
    # The remedies that are tried only once, and what they have set for the next call.
    tried: list[str] = []
    switched_to: str | None = None
    last_failed: str | None = None
    renews_token: bool = False
    # The number of the advice that it is following.
    advice: int | None = None
    incident: Incident | None = None
    held_since: datetime | None = None
    gives_up_at: datetime | None = None
    was_told: bool = False
    # What came with "accepted", how long the end is waited for, and a callback that came before "accepted" did.
    submitted: Value = None
    pending_until: datetime | None = None
    early_verdict: Result | None = None
    call: Call | None = None
    holder: LeaseOwner | None = None
    # The end of a running call's lease, or the time of a retry.
    due: datetime | None = None
    result: Result | None = None
    diagnosis: Diagnosis | None = None
    # Why it needs a person, while it does.
    trouble: Text | None = None
    # The corrected tool that its open ticket offers.
    correction: Correction | None = None
    unreachable: list[str] = []
    # True from a write's first unknown outcome until a success or a person settles it.
    uncertain: bool = False
    was_in_doubt: bool = False
    # True while a restore has left it in a doubt that its idempotency key does not cover.
    is_key_no_guard: bool = False
    # True if a check refused its result.
    refused: bool = False
    is_supplied: bool = False
    has_waited: bool = False
    # True while it is paused because its requester is missing from the people file.
    awaits_requester: bool = False
    to_recheck: list[str] = []
    locks: list[str] = []
    # Copied for each task. A factory would be called at every save, to compare with.
    ballot: Ballot = Ballot()
    # True while it is being worked out who may decide.
    is_reviewing: bool = False
    # The reason given with the last no.
    rejection: str = ""
    # The seat that an operator is asked to fill.
    vacant_seat: str | None = None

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
        is_looked_up = self.status == "retrying" and self.phase == "lookup"
        is_with_its_owner = self.uncertain and self.status in ("finding", "asking")
        return is_looked_up or is_with_its_owner or self.status in ("running", "diagnosing", "pending")
