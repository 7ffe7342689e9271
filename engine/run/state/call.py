"""The state of a task's calls to its tool."""

from dataclasses import field
from datetime import datetime
from typing import Literal

from engine.contracts.base import Contract, Value
from engine.contracts.result import Call, Result
from engine.contracts.selection import Candidate
from engine.run.state.mutable import Mutable


class LeaseOwner(Contract):
    """Who makes a started call: a worker, and one execution of a piece of work on it."""

    worker: str
    work: str = ""
    execution: str


class CallState(Mutable):
    # What the calls are for now: the task itself, a check before its write, or learning what became of that write.
    phase: Literal["call", "recheck", "lookup", "poll"] = "call"
    # Calls are counted, so that a late answer to an earlier one is recognised.
    attempt: int = 0
    # The call that is under way, and who makes it.
    request: Call | None = None
    owner: LeaseOwner | None = None

    # The tool last called, and the arguments if something may follow that needs them.
    tool: str | None = None
    args: dict[str, Value] = field(default_factory=dict)
    candidates: list[Candidate] = field(default_factory=list)
    is_chosen_by_hand: bool = False
    # The number of the reflector's advice that chose the tool.
    advice: int | None = None

    # Before a write: the tasks whose checks are still to run again, and the locks that are held for that.
    to_recheck: list[str] = field(default_factory=list)
    locks: list[str] = field(default_factory=list)

    # For a write that its system has only accepted: what came with that, how long its end is waited for, and a
    # callback that came before the acceptance did.
    submitted: Value = None
    pending_until: datetime | None = None
    early_verdict: Result | None = None
    failed_polls: int = 0

    # True from a write's first unknown outcome until a success or a person settles it.
    uncertain: bool = False
    was_in_doubt: bool = False
    # True while a restore has left it in a doubt that its idempotency key does not cover.
    is_key_no_guard: bool = False
    # True if a check refused the result.
    refused: bool = False
    # True if a person typed the result in.
    is_supplied: bool = False
    # What its system calls a write, as given by the person who said that it went through.
    reference: str = ""
