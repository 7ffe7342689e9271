"""What the YAML and Turtle editors share: keeping the text around and between the items of a list."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

LINE_WIDTH = 120


class NotEditable(Exception):
    """The edit would have changed more than was asked for, as one through a YAML alias does."""


class Piece(NamedTuple):
    # Its place among the old items, if it stands for one.
    was: int | None
    text: str


def aligned(old: Sequence[object], new: Sequence[object]) -> list[int | None]:
    """For each new item, the old one that it is, or that it replaces."""
    places: list[int | None] = [None] * len(new)
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for was, now in zip(range(old_start, old_end), range(new_start, new_end), strict=False):
            places[now] = was
    return places


def rejoined(text: str, spans: Sequence[tuple[int, int]], pieces: Sequence[Piece], usual: str, indent: int) -> str:
    """The new text from the first span to the last. `usual` stands before a new piece, and starts with its sign."""
    gaps = {at: text[spans[at - 1][1] : spans[at][0]] for at in range(1, len(spans))}
    kept = {piece.was for piece in pieces}
    line_start = text[text.rfind("\n", 0, spans[0][0]) + 1 : spans[0][0]]
    joined = pieces[0].text
    for before, piece in pairwise(pieces):
        gap = _gap_between(before.was, piece.was, gaps, kept) or usual
        line = (line_start + joined).rpartition("\n")[2] + gap + piece.text.partition("\n")[0]
        if piece.was is None and "\n" not in gap and width_of(line) >= LINE_WIDTH - 1:
            gap = f"{usual.rstrip()}\n{' ' * indent}"
        joined += gap + piece.text
    last = pieces[-1].was
    if last is not None and last + 1 not in kept and (comment := _comment_in(gaps.get(last + 1, ""))):
        joined += f"  {comment}\n{' ' * indent}"
    return joined


def _gap_between(before: int | None, after: int | None, gaps: dict[int, str], kept: set[int | None]) -> str | None:
    """Of the gaps around the items that were dropped between two, one with a comment or a line break stays."""
    if after is None:
        return None
    is_after_dropped = before is not None and before < after and kept.isdisjoint(range(before + 1, after))
    around = [gaps[at] for at in range(before + 1, after + 1)] if is_after_dropped and before is not None else []
    if not around:
        return gaps.get(after)
    return around[0] if _comment_in(around[0]) else max(reversed(around), key=lambda gap: "\n" in gap)


def _comment_in(gap: str) -> str | None:
    found = re.match(r"[^\n#]*(#.*)", gap)
    return found and found[1]


def width_of(line: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in line)


def column_of(text: str, at: int) -> int:
    return at - text.rfind("\n", 0, at) - 1


def indent_of(text: str, at: int) -> int:
    """Of the line in which `at` is."""
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return len(line) - len(line.lstrip())


def end_of_line(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end


def quoted(words: str) -> str:
    """In double quotes, with the escapes that YAML and Turtle both have."""
    escapes = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}
    written = (
        escapes.get(sign) or (sign if sign.isprintable() else f"\\U{ord(sign):08x}".replace("U0000", "u"))
        for sign in words
    )
    return f'"{"".join(written)}"'
