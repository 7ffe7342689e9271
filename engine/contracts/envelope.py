"""A call or its answer, as it travels between Errand and an agent."""

from datetime import datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field

from config.tools.base import RESULT_BUDGET_BYTES
from engine.contracts.base import Contract

MAX_HOPS = 3
MAX_SIZE_BUDGET = 5_000_000


class Envelope(Contract):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    msg_id: str = Field(pattern=r"^[!-~]{1,200}$")
    # The bus fills in `from`, `trace_id`, `hops` and `caller`, whatever an agent says.
    sender: str = Field(default="", alias="from")
    to: str = Field(max_length=200)
    trace_id: str = ""
    type: Literal["call", "result", "error"] = "call"
    payload: Any = {}
    # From an agent, these can only narrow its rights.
    scopes: list[str] | None = None
    hops: int = 0
    # In bytes. A larger result travels as `summary` and `data_ref`.
    size_budget: int = Field(default=RESULT_BUDGET_BYTES, ge=1, le=MAX_SIZE_BUDGET)
    # The `msg_id` of the call that the agent is working on, if that is why it calls.
    parent: str | None = None
    caller: dict[str, str] = {}
    # The same for each attempt at one write. From an agent, it defaults to the `msg_id`.
    idempotency_key: str = ""


class Passage(Contract):
    """One line of the call log. It holds no argument and no result."""

    at: datetime
    tool: str
    sender: str
    principal: str
    trace_id: str
    hops: int
    error_code: str | None
    # The system's own code for the error, or else its HTTP status.
    code: str | None = None
    milliseconds: int
    # Of the result as it travelled.
    size: int

    @property
    def error(self) -> str | None:
        return f"{self.error_code} ({self.code})" if self.error_code and self.code else self.error_code
