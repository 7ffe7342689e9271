"""A question from the reflector to people, which belongs to no run."""

from datetime import datetime
from typing import Literal

from config.text import Text
from engine.contracts.base import Contract

# How the ids of their cards begin.
PREFIX = "inquiry-"


class NewCause(Contract):
    """Nodes and edges that are proposed for the causal graph."""

    name: str
    label: Text
    category: Literal["tool", "data", "logic"] = "tool"
    transient: bool = False
    via: list[str] = []
    symptoms: list[str]
    tools: list[str] = []
    codes: list[str] = []


class Inquiry(Contract):
    type: Literal["inquiry"] = "inquiry"
    id: str
    # What a failure's cause was; which symptom a code stands for; or whether to add a cause.
    kind: Literal["cause", "code", "proposal"]
    at: datetime
    people: list[str]
    title: Text
    body: Text
    notes: list[Text] = []
    actions: dict[str, Text]
    tool: str = ""
    symptom: str = ""
    signs: list[str] = []
    code: str = ""
    proposal: NewCause | None = None


class CodeCount(Contract):
    """How often a tool gave one code, and how often it was called, in the last seven days and the seven before."""

    tool: str
    code: str
    times: int
    calls: int
    times_before: int
    calls_before: int
