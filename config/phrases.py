"""Example phrases, in which a value may be marked: "fly to [Leeds](to_city)"."""

import re
from dataclasses import dataclass

_MARK = re.compile(r"\[([^\[\]]+)\]\(([a-z_][a-z0-9_.]*)\)")


@dataclass(frozen=True)
class Marked:
    start: int
    end: int
    # An input's name, or `list.column`.
    input: str


@dataclass(frozen=True)
class Phrase:
    # As a person would type it.
    text: str
    marks: tuple[Marked, ...] = ()
    # It must not start its workflow.
    is_unwanted: bool = False


def parse_phrase(written: str) -> Phrase:
    text, marks, at = "", [], 0
    for mark in _MARK.finditer(written):
        text += written[at : mark.start()]
        marks.append(Marked(len(text), len(text) + len(mark[1]), mark[2]))
        text, at = text + mark[1], mark.end()
    return Phrase(text + written[at:], tuple(marks))
