"""A change to the workspace's files that is made in the designer, from its draft to its place in the history."""

import hashlib
import json
from datetime import datetime
from typing import Any, Literal

from config.text import Text
from engine.contracts.base import Contract

# One that is `sent` is with its run, which knows whether it waits for an approver or for its day.
State = Literal["draft", "sent", "rolling_out", "live", "stopped", "rolled_back"]


class Edit(Contract):
    """One file before and after. None means that there is none. A file that is not text is in base64."""

    base: str | None
    text: str | None


class Trial(Contract):
    """A conversation with the draft, as a scenario's steps. It is played anew for each version."""

    began: datetime
    steps: list[dict[str, Any]] = []


class WorkspaceChange(Contract):
    id: str
    # Such as workflows/leave.
    subject: str
    title: Text
    author: str
    at: datetime
    version: int = 0
    state: State = "draft"
    edits: dict[str, Edit] = {}
    trial: Trial | None = None
    # From when it is sent: the author's reason, the change in plain words, and what trying it out showed.
    note: str = ""
    summary: list[Text] = []
    findings: list[Text] = []
    starts_at: datetime | None = None
    # The share of people who get it first, if it is rolled out.
    percent: int | None = None
    approvers: list[str] = []
    # Why it was stopped or rolled back.
    reason: Text | None = None
    # The change that it takes back.
    undoes: str | None = None


def digest_of(edits: dict[str, Edit]) -> str:
    written = {file: [edit.base, edit.text] for file, edit in edits.items()}
    return hashlib.sha256(json.dumps(written, sort_keys=True).encode()).hexdigest()
