"""Choosing a tool for a task that only says what it needs."""

from typing import Any, Literal

from config.tools.base import FileType
from config.workflows import Mode
from engine.contracts.base import Contract


class Need(Contract):
    text: str
    tags: list[str] = []
    mode: Mode = "model"
    # Of the request's attachments.
    files: list[FileType] = []


class Candidate(Contract):
    """Each figure is from 0 to 1."""

    tool: str
    similarity: float
    success_rate: float
    # How well the tool's `accepts` fits the attachments.
    context: float
    score: float


class Selection(Contract):
    # None to ask a person among the candidates or, with no candidates, to give up.
    tool: str | None
    # The best first, and at most three.
    candidates: list[Candidate] = []
    decided_by: Literal["tag", "weights", "ranker", "person", "unsure", "nothing_fits", "plan", "health", "advice"]
    # The number of the advice against the task's first tool, if there is any.
    advice: int | None = None

    @property
    def traced(self) -> dict[str, Any]:
        scores = [
            f"{option.tool} {option.score:.2f} (similarity {option.similarity:.2f}, success {option.success_rate:.2f}, "
            f"context {option.context:.2f})"
            for option in self.candidates
        ]
        return {"tool": self.tool, "decided_by": self.decided_by} | ({"candidates": scores} if scores else {})


class Lesson(Contract):
    """One routed call, and how it went."""

    need: Need
    chosen: Candidate
    succeeded: bool
