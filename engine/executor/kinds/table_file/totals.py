"""Rows of totals, which would count everything twice, and how they are told from a customer called Total."""

import math
import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from config.people_file.table import tidy
from engine.executor.kinds.table_file.problems import Unreadable, quoted

# The words that may also be a name.
NAMES = ("total", "sum")
_WORD = r"(?:(?<![a-z])(?:grand |sub-? ?)?totals?(?![a-z])|^sum$|^sum:|[合总小共]计|汇总):?"
_TOTAL = re.compile(rf"(?P<before>.{{0,60}}?) ?{_WORD}|{_WORD} ?(?:for |of )?(?P<after>.{{1,60}})")
# Words that say which rows a total is of, and name nobody.
_SPAN = re.compile(
    r"(?:dai|week|month|year)ly|(?:day|week|month|year)(?:['’]s)?|overall|all|net|[当本每全]?[日天周月年]度?|全部|今日"
)
_MAY_BE_TOTAL = re.compile("total|sum|计|汇总", re.IGNORECASE)
_ROUNDING, _EXACT = 0.005, 0.004
_LONGEST_GROUP = 200
_WHICH_IS_IT = "If that is a name, add `total_is_a_name: true` to the source. If it is a total, remove the row."


class Doubtful(NamedTuple):
    """A row that would be ordinary data but for its label."""

    line: int
    label: str
    rows_above: int
    cells: Sequence[Any]


# A row's day, or None in a table without days, and its amount.
Entry = tuple[str | None, float]
# Whether a day is wanted. What is wrong on another need not stop a report.
Days = Callable[[str | None], bool]


@lru_cache(maxsize=4096)
def folded(cell: str) -> str:
    return " ".join(tidy(unicodedata.normalize("NFKC", cell)).casefold().replace("_", " ").split())


def total_of(cell: object) -> str | None:
    """What a cell such as "North total" is the total of, which for a bare "Total" is nothing."""
    found = isinstance(cell, str) and _MAY_BE_TOTAL.search(cell) and _TOTAL.fullmatch(folded(cell))
    if not found:
        return None
    whose = found["before"] or found["after"] or ""
    return "" if _SPAN.fullmatch(whose) else whose


class Sums:
    """The sums that a total could be. Of all runs of rows, nearly any amount would be one."""

    def __init__(self, rows: Iterable[Entry], totals_at: Iterable[int]) -> None:
        self._running, self._days = array("d", [0]), defaultdict[str | None, list[float]](lambda: [0, 0])
        self._new_days, self._unit, last = [0], 1.0, None
        for count, (day, amount) in enumerate(rows):
            self._new_days += [count] if count and day != last else []
            self._running.append(self._running[-1] + amount)
            self._days[day][0] += amount
            self._days[day][1] += 1
            self._unit, last = self._unit if amount.is_integer() else 0.01, day
        self._new_days.append(len(self._running) - 1)
        self._edges = sorted((self._running[at], at) for at in {*self._new_days, *totals_at})

    def rows_summed_by(self, entry: Entry, at: int) -> int:
        """How many: its day's, those from here to an edge of a day or a total, or those just above. 0 if none fit."""
        (day, amount), here = entry, self._running[at]
        spans = [(self._days[day][0], int(self._days[day][1]))]
        for end in (here - amount, here + amount):
            near = bisect_left(self._edges, (end, 0))
            spans += [
                (here - total if edge < at else total - here, abs(edge - at))
                for total, edge in self._edges[max(0, near - 2) : near + 2]
            ]
        # A total is often worked out before its rows are rounded.
        fitting = (count for total, count in spans if count and abs(total - amount) <= self._slack(count, amount))
        first = max(self._new_days[max(0, bisect_left(self._new_days, at) - 1)], at - _LONGEST_GROUP)
        above = (at - start for start in range(first, at) if abs(here - self._running[start] - amount) < _EXACT)
        return max(fitting, default=0) or next(above, 0)

    def _slack(self, count: int, amount: float) -> float:
        return max(min(self._unit * math.sqrt(count), abs(amount) * _ROUNDING), _EXACT)


def insist_on_sums(left_out: Sequence[tuple[Doubtful, Entry]], rows: Iterable[Entry], days: Days) -> None:
    sums = Sums(rows, (row.rows_above for row, _ in left_out))
    for row, entry in left_out:
        if days(entry[0]) and entry[1] and not sums.rows_summed_by(entry, row.rows_above):
            raise Unreadable(
                f"row {row.line} says {quoted(row.label)}, and is not the sum of its day or of the rows next to it. "
                f"{_WHICH_IS_IT}"
            )


def insist_on_names(kept: Sequence[tuple[Doubtful, Entry]], rows: Iterable[Entry], days: Days) -> None:
    """A label such as "Total Wine" was taken for a name. It is none if each of its rows is a sum of others."""
    own = {row.rows_above for row, _ in kept}
    places = [row.rows_above - number for number, (row, _) in enumerate(kept)]
    sums = Sums((entry for at, entry in enumerate(rows) if at not in own), places)
    by_label: dict[str, list[tuple[Doubtful, int]]] = defaultdict(list)
    for (row, entry), at in zip(kept, places, strict=True):
        is_open = not by_label[row.label] or by_label[row.label][-1][1]
        if is_open and days(entry[0]) and entry[1]:
            by_label[row.label].append((row, sums.rows_summed_by(entry, at)))
    for label, found in by_label.items():
        counts = [count for _, count in found]
        if all(counts) and max(counts, default=0) > 1:
            raise Unreadable(
                f"row {found[0][0].line} says {quoted(label)}, and is the sum of other rows. {_WHICH_IS_IT}"
            )
