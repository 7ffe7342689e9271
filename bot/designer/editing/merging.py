"""Putting together two edits of one text, line by line."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

Side = Literal["mine", "theirs"]


class Clash(NamedTuple):
    """Lines that both have changed, and not alike."""

    mine: str
    theirs: str


class Merged(NamedTuple):
    text: str
    clashes: list[Clash]


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: list[str]
    side: Side


def lines_of(text: str) -> list[str]:
    """`splitlines` would also break at signs that a file's reader does not."""
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + ([rest] if rest else [])


def merged(base: str, mine: str, theirs: str, preferred: Side = "mine") -> Merged:
    """Edits of neighbouring lines do not clash, and neither do two additions at one place."""
    lines = lines_of(base)
    hunks = sorted([*_hunks(lines, theirs, "theirs"), *_hunks(lines, mine, "mine")], key=lambda hunk: hunk[:2])
    parts, clashes, at = [], [], 0
    for group in _overlapping(hunks):
        start, end = group[0].start, max(hunk.end for hunk in group)
        own, other = (_applied(lines, start, end, group, side) for side in ("mine", "theirs"))
        was = "".join(lines[start:end])
        if own == other or was in (own, other):
            text = other if own == was else own
        elif start == end:
            text = other + own
        else:
            clashes.append(Clash(own, other))
            text = own if preferred == "mine" else other
        parts += [*lines[at:start], text]
        at = end
    return Merged("".join([*parts, *lines[at:]]), clashes)


def _hunks(lines: list[str], edited: str, side: Side) -> Iterator[_Hunk]:
    new = lines_of(edited)
    for tag, start, end, new_start, new_end in SequenceMatcher(None, lines, new, autojunk=False).get_opcodes():
        if tag == "replace" and end - start == new_end - new_start:
            yield from (_Hunk(at, at + 1, [new[at - start + new_start]], side) for at in range(start, end))
        elif tag != "equal":
            yield _Hunk(start, end, new[new_start:new_end], side)


def _overlapping(hunks: list[_Hunk]) -> list[list[_Hunk]]:
    groups: list[list[_Hunk]] = []
    for hunk in hunks:
        if groups and any(_touch(hunk, other) for other in groups[-1]):
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups


def _touch(later: _Hunk, earlier: _Hunk) -> bool:
    # A line that is added beside lines that the other removes may belong to those, and would join their neighbour.
    is_beside_a_removal = later.start == earlier.end and later.start == later.end and not earlier.lines
    return later.start < earlier.end or later[:2] == earlier[:2] or is_beside_a_removal


def _applied(lines: list[str], start: int, end: int, group: list[_Hunk], side: str) -> str:
    parts, at = [], start
    for hunk in (hunk for hunk in group if hunk.side == side):
        parts += [*lines[at : hunk.start], *hunk.lines]
        at = hunk.end
    return "".join([*parts, *lines[at:end]])
