"""Mistakes in a workspace, each with its file, its line and its fix."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal

_MOST_LISTED = 20
KeyPath = tuple[str | int, ...]
# The key or word that is at fault, what is wrong, and the fix.
Fault = tuple[KeyPath, str, str]


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    line: int | None = field(compare=False)
    message: str
    fix: str
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{place}: {self.severity}: {self.message}\n  fix: {self.fix}"


class WorkspaceError(Exception):
    """The workspace cannot be used until its problems are fixed."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = sorted(set(problems), key=lambda problem: (problem.file, problem.line or 0, problem.message))
        super().__init__("\n".join(map(str, self.problems)))


@dataclass(frozen=True)
class Origin:
    """Where each key of one file stands."""

    file: str
    lines: Mapping[KeyPath, int]

    def problem(self, path: KeyPath, message: str, fix: str, *, warning: bool = False) -> Problem:
        """A problem at `path`, or at the nearest enclosing key that the file has."""
        while path and path not in self.lines:
            path = path[:-1]
        return Problem(self.file, self.lines.get(path, 1), message, fix, "warning" if warning else "error")


def suggest(wrong: str, known: Iterable[str], *, otherwise: str = "") -> str:
    """The fix for a name that does not exist."""
    names = sorted(known)
    if close := get_close_matches(wrong, names, n=1):
        return f"Did you mean `{close[0]}`?"
    more = ", …" if len(names) > _MOST_LISTED else ""
    listed = f"Use one of: {', '.join(names[:_MOST_LISTED])}{more}." if names else ""
    return f"{listed} {otherwise}".strip() or "Remove it."
