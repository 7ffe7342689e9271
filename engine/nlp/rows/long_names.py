"""The name of a thing may run on past an "and" or a comma."""

import re
from dataclasses import replace

from engine.nlp.rows.counts import Count
from engine.nlp.rows.grouping import Group
from engine.nlp.rows.prices import Price
from engine.nlp.rows.words import BREAK, Name
from engine.nlp.spans import Span

_DETAIL = re.compile("[0-9的色]|black|white|grey|silver|model|size|brand|\\bones?\\b|preferably|ideally")


def with_names_whole(groups: list[Group], text: str, blanked: str) -> list[Group]:
    """ "2 keyboard and mouse sets" is one thing, and so is "2 TVs, 55 inch"."""
    kept: list[Group] = []
    for group in groups:
        before, first = kept[-1].parts[-1] if kept else None, group.parts[0]
        if before and _specifies(group, kept[-1]):
            kept[-1].parts[-1:] = [replace(before, end=first.end), *group.parts[1:]]
            kept[-1].end = group.end
            continue
        if before and _describes(group, kept[-1], text, blanked):
            is_beside = isinstance(before.value, Name) and not text[before.end : first.start].strip(", ")
            kept[-1].parts[-1:] = [replace(before, end=first.end) if is_beside else before, *group.parts[1:]]
            kept[-1].end = group.end
            continue
        if before and isinstance(before.value, Name) and isinstance(first.value, Name) and not group.of(Count):
            is_several = any((count.value.value or 0) > 1 for count in kept[-1].of(Count))
            words = text[before.start : first.end]
            if is_several and re.fullmatch(r".*[a-rt-z] (?:and|&|\+) [a-z ]+s", words):
                kept[-1].parts[-1:] = [Span(before.start, first.end, before.value), *group.parts[1:]]
                kept[-1].end = group.end
                continue
        kept.append(group)
    return kept


def _specifies(group: Group, row: Group) -> bool:
    """As in "2 books: Clean Code at £30 each"."""
    are_names = isinstance(row.parts[-1].value, Name) and isinstance(group.parts[0].value, Name)
    return are_names and group.joint.strip() == ":" and row.has(Count) and not (row.has(Price) or group.has(Count))


def _describes(group: Group, row: Group, text: str, blanked: str) -> bool:
    """A size or a colour, in a clause of its own between a row's name and its price."""
    first, *later = group.parts
    if not (isinstance(first.value, Name) and group.joint.strip() == "," and row.has(Count) and row.has(Name)):
        return False
    stands_alone = not later or BREAK.search(blanked, first.end, later[0].start)
    is_a_detail = _DETAIL.search(text, first.start, first.end + 1)
    return bool(stands_alone and is_a_detail) and not (row.has(Price) or group.has(Count))
