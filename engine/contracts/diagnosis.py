"""What the reflector makes of a result. It describes; the orchestrator decides."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from config.text import Text
from engine.contracts.base import Contract

UNKNOWN = "unknown"


class Suspect(Contract):
    cause: str
    label: Text
    probability: float


class Advice(Contract):
    """A path that later runs had better avoid, for a while."""

    tool: str
    cause: str
    since: datetime
    until: datetime


class Diagnosis(Contract):
    # "none" for a success, and "unknown" when the evidence is too thin for any cause.
    root_cause: str
    summary: Text
    category: Literal["tool", "data", "logic"] | None = None
    confidence: float = Field(ge=0, le=1)
    impact: Literal["none", "blocker", "degradable", "escalate"]
    # Whether it may well pass by itself.
    transient: bool = False
    suggestion: Text | None = None
    evidence: list[Text] = []
    symptom: str = ""
    # The names of the nodes from the root cause to the symptom, and of the signs that held.
    path: list[str] = []
    signs: list[str] = []
    # The likeliest first.
    suspects: list[Suspect] = []
    # What is at fault, if other runs would meet it too. Runs with the same one are one incident.
    fault: str | None = None
    advice: Advice | None = None


class CauseVerdict(Contract):
    """A person's word on what the cause really was."""

    at: datetime
    tool: str
    symptom: str
    signs: list[str]
    cause: str
