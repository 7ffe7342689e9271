"""A call to a tool, and what came of it."""

import operator
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import Field, field_serializer

from config.tools.base import CALLER, IDEMPOTENCY_KEY, RESULT_BUDGET_BYTES, Effect
from engine.contracts.base import Contract, Value, from_tagged, to_tagged
from engine.contracts.request import Principal

# How the names of Errand's own tools begin.
BUILT_IN = "errand-"

# The budget of a result that is used at once, and so never travels by reference.
WHOLE = 10**9


class ErrorCode(StrEnum):
    UNKNOWN_TOOL = "unknown_tool"
    FORBIDDEN = "forbidden"
    MISCONFIGURED = "misconfigured"
    BAD_ARGUMENTS = "bad_arguments"
    UNREACHABLE = "unreachable"
    DNS = "dns"
    TLS = "tls"
    UNAUTHORIZED = "unauthorized"
    RATE_LIMITED = "rate_limited"
    BUSY = "busy"
    NOT_FOUND = "not_found"
    REJECTED = "rejected"
    BAD_STATEMENT = "bad_statement"
    UNDELIVERED = "undelivered"
    TIMEOUT = "timeout"
    CONNECTION_LOST = "connection_lost"
    SERVER_ERROR = "server_error"
    BAD_REPLY = "bad_reply"
    TOO_LARGE = "too_large"
    INTERRUPTED = "interrupted"
    UNCONFIRMED = "unconfirmed"
    CRASHED = "crashed"
    ERROR_IN_REPLY = "error_in_reply"
    UNSETTLED = "unsettled"
    LOOP = "loop"
    HELD_BACK = "held_back"


# After any other error the tool may have done its work all the same.
_NOTHING_HAPPENED = {
    ErrorCode.UNKNOWN_TOOL,
    ErrorCode.FORBIDDEN,
    ErrorCode.MISCONFIGURED,
    ErrorCode.BAD_ARGUMENTS,
    ErrorCode.UNREACHABLE,
    ErrorCode.DNS,
    ErrorCode.TLS,
    ErrorCode.UNAUTHORIZED,
    ErrorCode.RATE_LIMITED,
    ErrorCode.BUSY,
    ErrorCode.NOT_FOUND,
    ErrorCode.REJECTED,
    ErrorCode.BAD_STATEMENT,
    ErrorCode.UNDELIVERED,
    ErrorCode.LOOP,
    ErrorCode.HELD_BACK,
}
# The bus gives these itself, without troubling the tool.
NEVER_SENT = {ErrorCode.UNKNOWN_TOOL, ErrorCode.FORBIDDEN, ErrorCode.BAD_ARGUMENTS, ErrorCode.LOOP, ErrorCode.HELD_BACK}
# These say nothing against the tool's health.
CALLERS_FAULTS = NEVER_SENT - {ErrorCode.HELD_BACK} | {
    ErrorCode.NOT_FOUND,
    ErrorCode.REJECTED,
    ErrorCode.TOO_LARGE,
    ErrorCode.ERROR_IN_REPLY,
    ErrorCode.UNDELIVERED,
    ErrorCode.UNCONFIRMED,
}


class Call(Contract):
    tool: str
    args: dict[str, Value]
    principal: Principal
    scopes: list[str]
    # The same for every attempt at one task.
    idempotency_key: str = ""
    # New for each attempt.
    msg_id: str = ""
    run_id: str = ""
    trace_id: str = ""
    snapshot: str
    # What the directory says of the principal: `id`, `email`, `office` and every other column.
    caller: dict[str, str] = {}
    # The agents that have passed it on.
    chain: list[str] = []
    hops: int = 1
    size_budget: int = RESULT_BUDGET_BYTES
    # No longer than this, whatever the tool says now.
    timeout: timedelta | None = None
    # What it was planned as. An agent may have registered its tool anew since.
    max_effect: Effect = "write"
    # Whether someone has approved the run that makes it.
    is_approved: bool = False
    is_retry: bool = False
    # Its result is rows, which are stored and never carried.
    is_bulk: bool = False
    # It takes something back, or follows a write up, so it is made even for someone who has left.
    is_cleanup: bool = False
    # A person asked for this attempt, so no budget holds it back.
    is_by_hand: bool = False
    # Whether an earlier answer will do while the tool is down.
    may_be_stale: bool = False
    may_use_backup: bool = True
    # Whether to fetch a new token first.
    renews_token: bool = False

    @property
    def is_built_in(self) -> bool:
        return self.tool.startswith(BUILT_IN)

    @property
    def sender(self) -> str:
        return f"agent:{self.chain[-1]}" if self.chain else "errand" if self.run_id else str(self.principal)

    @property
    def span_key(self) -> str:
        return f"{self.tool} {self.msg_id or self.args}"

    @property
    def supplied(self) -> dict[str, str]:
        """The parameters that Errand fills in, and that no argument can."""
        facts = {f"{CALLER}_{name}": value for name, value in self.caller.items()}
        # An agent or a schedule must not pass for the person who has the same id.
        name = self.principal.id if self.principal.kind == "person" else self.principal.name
        return facts | {CALLER: name, IDEMPOTENCY_KEY: self.idempotency_key}


@dataclass(frozen=True)
class Accepted:
    """What a tool returns for a write that its system has taken on, and not finished."""

    data: object


class Clues(Contract):
    """What was noticed in a failed reply. Of its content it holds only a code and a reason."""

    status: int | None = None
    # The system's own.
    code: str | None = None
    # Names of signs in the causal graph.
    marks: list[str] = []
    # Its own words on why it refused. They may quote data, so they go to no log, trace or model.
    reason: str | None = None


class Exchange(Contract):
    """The circumstances of one call."""

    tool: str
    system: str
    caller: str
    # Bytes of arguments.
    sent: int
    seconds: float
    timeout: float
    # Calls to the system at the same time, and how many connections Errand keeps for them.
    at_once: int
    pool: int | None = None


class Result(Contract):
    """For an error, `data` holds a `message` that is free of secrets, and perhaps `retry_after` in seconds."""

    status: Literal["success", "error"]
    data: Value = None
    error_code: ErrorCode | None = None
    # True for a write that a dry run left out.
    simulated: bool = Field(default=False, exclude_if=operator.not_)
    # True for a write that its system has taken on, and not finished.
    accepted: bool = Field(default=False, exclude_if=operator.not_)
    # Instead of data that is over the call's budget.
    summary: str | None = Field(default=None, exclude_if=operator.not_)
    data_ref: str | None = Field(default=None, exclude_if=operator.not_)
    # The backup that answered, or how many seconds old a kept answer is.
    served_by: str | None = Field(default=None, exclude_if=operator.not_)
    age: int | None = Field(default=None, exclude_if=lambda age: age is None)
    conversions: list[str] = Field(default_factory=list, exclude_if=operator.not_)
    # For an error: evidence for its diagnosis.
    clues: Clues | None = Field(default=None, exclude_if=operator.not_)
    exchange: Exchange | None = Field(default=None, exclude_if=operator.not_)

    @property
    def codes(self) -> list[str]:
        """What the error goes by, the most telling first."""
        if not self.error_code:
            return []
        clues = self.clues or Clues()
        is_empty = self.error_code == ErrorCode.BAD_REPLY and "empty" in clues.marks
        codes = (clues.code, clues.status and f"http_{clues.status}", is_empty and "empty_reply", self.error_code)
        return [str(code) for code in codes if code]

    @property
    def described(self) -> str:
        code = f" (code {self.clues.code})" if self.clues and self.clues.code else ""
        return f"{self.error_code}: {self.data['message']}{code}"

    @property
    def carried(self) -> Any:
        """The data, or the reference to it if it has not been loaded."""
        return (
            {"summary": self.summary, "data_ref": self.data_ref} if self.data_ref and self.data is None else self.data
        )

    @field_serializer("data", when_used="json")
    def _never_stored_beside_its_reference(self, data: Any) -> Any:
        return None if self.data_ref else to_tagged(data)

    @classmethod
    def success(cls, data: object) -> Self:
        """The data is made what it will be after storage, so that a run acts alike before and after a restart."""
        return cls(status="success", data=from_tagged(to_tagged(data)))

    @classmethod
    def error(
        cls, code: ErrorCode, message: str, *, retry_after: int | None = None, clues: Clues | None = None
    ) -> Self:
        wait = {} if retry_after is None else {"retry_after": retry_after}
        return cls(status="error", error_code=code, data={"message": message} | wait, clues=clues)

    @property
    def outcome_unknown(self) -> bool:
        return self.status == "error" and self.error_code not in _NOTHING_HAPPENED


# The answer to a call that was not made, and waits for its requester to be back in the people file.
CALLER_MISSING = Result.error(ErrorCode.FORBIDDEN, "the requester is missing from the people file")


class ToolFailure(Exception):
    """How a tool reports an error that it recognises."""

    def __init__(
        self, code: ErrorCode, message: str, *, retry_after: int | None = None, clues: Clues | None = None
    ) -> None:
        super().__init__(message)
        self.result = Result.error(code, message, retry_after=retry_after, clues=clues)
