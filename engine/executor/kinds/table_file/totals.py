"""Rows of totals, which would count everything twice, and how they are told from a customer called Total."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, islice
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
# A total is often worked out before its rows are rounded.
_ROUNDING = 0.005
_WHICH_IS_IT = "If that is a name, add `total_is_a_name: true` to the source. If it is a total, remove the row."


class Doubtful(NamedTuple):
    """A row that would be ordinary data but for its label."""

    line: int
    label: str
    rows_above: int
    cells: Sequence[Any]


# A row's day, or None in a table without days, and its amount.
Entry = tuple[str | None, float]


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


def insist_on_sums(doubtful: Iterable[tuple[Doubtful, Entry]], rows: Iterable[Entry]) -> None:
    """Each must be the sum of its day's rows, or of rows that end just above it or begin just below."""
    running, days = array("d", [0]), defaultdict[str | None, float](float)
    for day, amount in rows:
        running.append(running[-1] + amount)
        days[day] += amount
    in_order = sorted(running)
    for row, (day, amount) in doubtful:
        slack, here = abs(amount) * _ROUNDING, running[row.rows_above]
        ends = ((end, bisect_left(in_order, end - slack)) for end in (here - amount, here + amount))
        is_of_neighbours = any(at < len(in_order) and in_order[at] <= end + slack for end, at in ends)
        if not (is_of_neighbours or abs(days[day] - amount) <= slack):
            raise Unreadable(
                f"row {row.line} says {quoted(row.label)}, and is not the sum of its day or of the rows next to it. "
                f"{_WHICH_IS_IT}"
            )


def insist_on_names(kept: Sequence[tuple[Doubtful, Entry]], rows: Iterable[Entry]) -> None:
    """A label such as "Total Wine" was taken for a name. It is none if each of its rows is the sum of several above."""
    running = list(
        accumulate((amount for _, amount in islice(rows, max(row.rows_above for row, _ in kept))), initial=0)
    )
    first = {round(total, 2): at for at, total in reversed(list(enumerate(running)))}
    by_label: dict[str, list[tuple[Doubtful, bool]]] = defaultdict(list)
    for row, (_, amount) in kept:
        start = first.get(round(running[row.rows_above] - amount, 2), row.rows_above)
        by_label[row.label].append((row, bool(amount) and start <= row.rows_above - 2))
    for label, found in by_label.items():
        if all(is_a_sum for _, is_a_sum in found):
            raise Unreadable(
                f"row {found[0][0].line} says {quoted(label)}, and is the sum of the rows above it. {_WHICH_IS_IT}"
            )
