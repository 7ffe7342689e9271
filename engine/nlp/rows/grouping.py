"""Which parts of a message make up one row."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal, TypeVar

from engine.nlp.rows.counts import Count
from engine.nlp.rows.prices import Price
from engine.nlp.rows.words import BREAK, LISTS_ON, Bare, Name
from engine.nlp.spans import Span

Kind = TypeVar("Kind")
_IN_TURN = re.compile("分别|respectively")


@dataclass(frozen=True)
class Value:
    """Something that a column's own reader has found."""

    family: str


Part = Span[Count | Price | Name | Bare | Value]


@dataclass
class Group:
    start: int
    end: int
    parts: list[Part] = field(default_factory=list)
    # What stands between it and the one before.
    joint: str = ""

    def has(self, *kinds: type) -> bool:
        return any(isinstance(part.value, kinds) for part in self.parts)

    def of(self, kind: type[Kind]) -> list[Span[Kind]]:
        parts: list[Span[Any]] = self.parts
        return [part for part in parts if isinstance(part.value, kind)]

    def words_in(self, text: str) -> str:
        return text[self.start : self.end]

    @property
    def has_figure(self) -> bool:
        return self.has(Count, Price, Bare)

    @property
    def is_listed_on(self) -> bool:
        return bool(LISTS_ON.search(self.joint))


def grouped(text: str, blanked: str, parts: Sequence[Part], room: Mapping[object, int]) -> list[Group]:
    """`room` says how many of each kind, or of each family of values, a row holds."""
    parts = sorted(parts, key=lambda part: part.start)
    if _IN_TURN.search(text) and (groups := _in_turn(parts, room)):
        return groups
    groups = []
    for clause in _clauses(blanked, parts):
        for group in _divided(_with_one_name(clause, blanked), room):
            if groups and _counts_again(group, groups[-1]):
                groups[-1].parts += _as_price(group)
                groups[-1].end = group.end
            elif groups and _goes_on(groups[-1], group, room):
                groups[-1].parts += group.parts
                groups[-1].end = group.end
            elif group.parts:
                groups.append(group)
    return groups


def _slot(part: Part) -> object:
    return part.value.family if isinstance(part.value, Value) else type(part.value)


def _fit(parts: Sequence[Part], room: Mapping[object, int]) -> bool:
    """A row may say what one costs, and also what they all do."""
    prices = [part.value.is_for for part in parts if isinstance(part.value, Price)]
    slots = Counter(map(_slot, parts))
    slots[Price] -= "all" in prices and len(set(prices)) > 1
    return all(count <= room.get(slot, count) for slot, count in slots.items())


def _clauses(text: str, parts: Sequence[Part]) -> Iterator[Group]:
    start, joint = 0, ""
    for end, after in [*(hit.span() for hit in BREAK.finditer(text)), (len(text), len(text))]:
        yield Group(start, end, [part for part in parts if start <= part.start < end], joint)
        start, joint = after, text[end:after]


def _with_one_name(clause: Group, text: str) -> Group:
    """With one count and one price, the name is what follows the count, or else the first words."""
    counts, names = clause.of(Count), clause.of(Name)
    if names[1:] and len(counts) <= 1 and _fit(clause.of(Price), {Price: 1}):
        following = [name for name in names if counts and name.start >= counts[0].end]
        touches = following and not text[counts[0].end : following[0].start].strip(" \0\1的")
        name = following[0] if touches and not names[0].value.is_wanted else names[0]
        clause.parts = [part for part in clause.parts if part is name or not isinstance(part.value, Name)]
    elif [*map(_slot, clause.parts[:4])] == [Name, Count, Name, Price] and counts[0].end == names[1].start:
        # The first words of several rows only lead up to them.
        clause.parts = clause.parts if names[0].value.is_wanted else clause.parts[1:]
    return clause


def _divided(clause: Group, room: Mapping[object, int]) -> Iterator[Group]:
    """Rows may follow one another with nothing between them: 打车86午餐120."""
    group = Group(clause.start, clause.end, [], clause.joint)
    # Where the first row begins with its words and the last ends with its amount, so do they all.
    ends = [isinstance(part.value, Price) for part in clause.parts[:1] + clause.parts[-1:]]
    amounts_end_rows = ends == [False, True] and Name not in room
    for at, part in enumerate(clause.parts):
        later = {_slot(other) for other in clause.parts[at:]}
        repeats_a_figure = any(group.of(kind) and kind in later for kind in (Count, Price))
        begins_a_row = isinstance(part.value, Value) or [*map(_slot, clause.parts[at : at + 2])] == [Name, Price]
        is_ended = amounts_end_rows and group.has(Price) and begins_a_row
        if repeats_a_figure and (is_ended or not _fit([*group.parts, part], room)):
            # The term in 午餐 is 餐.
            last = group.parts[-1]
            is_one_word = isinstance(part.value, Value) and isinstance(last.value, Name) and last.end == part.start
            moved = [group.parts.pop()] if is_one_word else []
            group.end = last.start if moved else part.start
            yield group
            group = Group(group.end, clause.end, moved)
        group.parts.append(part)
    yield group


def _counts_again(clause: Group, row: Group) -> bool:
    """Whether it speaks of the row's things, as 一把390 and 4把1560 do after 扫码枪4把."""
    counts, figures = row.of(Count), [*clause.of(Price), *clause.of(Bare)]
    if len(counts) != 1 or len(clause.of(Count)) != 1 or figures[1:] or clause.has(Name, Value):
        return False
    again = clause.of(Count)[0].value
    is_same_thing = again.value in (counts[0].value.value, 1 if figures else 0) and again.unit == counts[0].value.unit
    return is_same_thing and not row.has(Price, Bare) and not clause.is_listed_on


def _as_price(clause: Group) -> list[Part]:
    prices = [*(price.value for price in clause.of(Price)), *(Price(bare.value.words) for bare in clause.of(Bare))]
    is_for: Literal["one", "all"] = "one" if clause.of(Count)[0].value.value == 1 else "all"
    start, end = clause.parts[0].start, clause.parts[-1].end
    return [Span(start, end, replace(price, is_for=price.is_for or is_for)) for price in prices]


def _goes_on(row: Group, clause: Group, room: Mapping[object, int]) -> bool:
    is_another_line = row.of(Bare) and clause.of(Bare) and ";" in clause.joint
    is_another_thing = clause.is_listed_on and clause.has(Count) and clause.has(Price) and row.has(Name)
    shared = set(map(_slot, row.parts)) & set(map(_slot, clause.parts))
    rivals = [part for part in (*row.parts, *clause.parts) if _slot(part) in shared]
    return not (is_another_line or is_another_thing) and _fit(rivals, room)


def _in_turn(parts: Sequence[Part], room: Mapping[object, int]) -> list[Group]:
    """示波器和探头，单价分别是45000和300."""
    columns: dict[object, list[Part]] = {}
    previous: Part | None = None
    for part in parts:
        if isinstance(part.value, Bare) and previous:
            # The second figure is of the same kind as the first.
            part = _like(previous, part.value, part)
        elif isinstance(part.value, Price) and previous and isinstance(previous.value, Price):
            part = _like(previous, part.value, part)
        columns.setdefault(_slot(part), []).append(previous := part)
    kept = [column for slot, column in columns.items() if slot in room and column[1:]]
    if len(kept) < 2 or any(len(first) != len(second) for first, second in pairwise(kept)):
        return []
    shared = [column[0] for column in columns.values() if not column[1:] and _is_for_each(column[0])]
    return [Group(0, 0, [*row, *shared], "、") for row in zip(*kept, strict=True)]


def _is_for_each(part: Part) -> bool:
    return isinstance(part.value, Value) or (isinstance(part.value, Count) and part.value.is_for_each)


def _like(first: Part, second: Bare | Price, place: Part) -> Part:
    if not isinstance(first.value, Price):
        return place
    return Span(place.start, place.end, Price(second.words, first.value.is_for, first.value.unit))
