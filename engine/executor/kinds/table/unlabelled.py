"""Rows that add up like totals, under a name that gives nothing away. They may be data, so they are only named."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from engine.executor.kinds.table.ledger import Entries, are_wanted

_MOST_ROWS = 50_000
# Among more rows than this, some row of a single day equals its neighbours by chance.
_FEW_ROWS = 12
# A column's place, and a name in it.
_Name = tuple[int, str]


class _Row(NamedTuple):
    place: int
    cents: int
    names: list[_Name]


def unlabelled_totals(entries: Iterable[Entries], judged: Collection[int], wanted: range) -> dict[int, str]:
    """The name of each, by its place among the entries. Its name adds up on every day that it has."""
    days = _by_day(entries, judged, wanted)
    present, fitting = Counter[_Name](), Counter[_Name]()
    for rows in days.values():
        present.update({name for row in rows for name in row.names})
        by_runs = _sums_of_neighbours(rows) if len(days) > 2 or len(rows) <= _FEW_ROWS else set()
        fitting.update(_sums_of_the_day(rows) | by_runs)
    suspects = {
        name
        for name, times in fitting.items()
        if times == present[name] and times * 2 > len(days) and any(map(str.isalpha, name[1]))
    }
    return {
        row.place: name[1].strip()
        for rows in days.values()
        for row in rows
        for name in reversed(row.names)
        if name in suspects
    }


def _by_day(entries: Iterable[Entries], judged: Collection[int], wanted: range) -> dict[int, list[_Row]]:
    """Nothing, if there are too many rows."""
    parts, count, left_out = [], 0, np.fromiter(judged, np.int64)
    for start, days, amounts, names in entries:
        is_used = are_wanted(days, wanted) & (amounts != 0) & (abs(amounts) < 1e15)
        rows = np.flatnonzero(is_used & ~np.isin(np.arange(len(days)) + start, left_out))
        if (count := count + len(rows)) > _MOST_ROWS:
            return {}
        parts.append([(rows + start).tolist(), days[rows].tolist(), amounts[rows].tolist()])
        parts[-1] += [cells.take(rows) for cells in names]
    by_day: dict[int, list[_Row]] = defaultdict(list)
    for part in parts:
        for place, day, amount, *cells in zip(*part, strict=True):
            texts = [(column, cell) for column, cell in enumerate(cells) if isinstance(cell, str)]
            by_day[day].append(_Row(place, round(amount * 100), texts))
    return by_day


def _sums_of_the_day(rows: Sequence[_Row]) -> set[_Name]:
    sums = Counter[_Name]()
    for row in rows:
        for name in row.names:
            sums[name] += row.cents
    whole, names_in = sum(row.cents for row in rows), Counter(column for column, _ in sums)
    # A total is often worked out before its rows are rounded.
    leeway = min(len(rows), abs(whole) // 1000)
    return {name for name, cents in sums.items() if names_in[name[0]] > 2 and abs(whole - 2 * cents) <= leeway}


def _sums_of_neighbours(rows: Sequence[_Row]) -> set[_Name]:
    """The names whose every row is the sum of two or more rows just above or below it."""
    running = list(accumulate((row.cents for row in rows), initial=0))
    places = {total: place for place, total in enumerate(running)}
    fitting, others = set[_Name](), set[_Name]()
    for place, row in enumerate(rows):
        start = places.get(running[place] - row.cents, place)
        end = places.get(running[place + 1] + row.cents, place)
        (fitting if start <= place - 2 or end >= place + 3 else others).update(row.names)
    return fitting - others
