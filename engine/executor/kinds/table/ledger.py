"""The sums that a total could be. They only tell totals from data, so floats will do."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.contracts.cells import Cells, Integers, Mask, numbered
from engine.contracts.rows import BATCH_ROWS
from engine.executor.kinds.table.dates import EVERY_DAY, NO_DAY
from engine.executor.kinds.table.folding import all_folded
from engine.executor.kinds.table.headings import folded
from engine.executor.kinds.table.labels import Label

Floats = NDArray[np.float64]
# A sum, and how many rows it is of.
_Span = tuple[float, int]
_ROUNDING, _EXACT, _NEARLY = 0.005, 0.004, 0.05
_LONGEST_GROUP = 200


class Entries(NamedTuple):
    """Of one batch."""

    # Its first row's place among all.
    start: int
    days: Integers
    # Zero if it is blank, or cannot be read.
    amounts: Floats
    names: Sequence[Cells]


def are_wanted(days: Integers, wanted: range) -> Mask:
    return np.asarray((days == EVERY_DAY) | ((days >= wanted.start) & (days < wanted.stop)))


def _by_day(days: Integers, amounts: Floats) -> dict[int, _Span]:
    spans: dict[int, _Span] = {}
    # In batches, since `bincount` makes a wide copy of what it is given.
    for start in range(0, len(days), BATCH_ROWS):
        places, distinct = numbered(days[start : start + BATCH_ROWS])
        sums, counts = np.bincount(places, amounts[start : start + BATCH_ROWS]), np.bincount(places)
        for day, total, count in zip(distinct.tolist(), sums.tolist(), counts.tolist(), strict=True):
            before = spans.get(day, (0.0, 0))
            spans[day] = before[0] + total, before[1] + count
    return spans


class Ledger:
    """Every row's day and amount, and the rows of each name that a total may be of."""

    def __init__(self, days: Integers, entries: Iterable[Entries], labels: Mapping[int, Label]) -> None:
        self.days, self.amounts, self.unit = days, np.zeros(len(days)), 1.0
        # Whether each row has a name in words, and whether it lacks one.
        self.has_words, self.has_gap = np.zeros(len(days), bool), np.zeros(len(days), bool)
        is_labelled = np.zeros(len(days), bool)
        is_labelled[[index for index, label in labels.items() if label.kind != "blank"]] = True
        sought = list({name for label in labels.values() for name in (label.whose, *label.beside)} - {""})
        found: dict[str, list[Integers]] = {}
        for start, _, amounts, names in entries:
            rows = slice(start, start + len(amounts))
            self.amounts[rows] = amounts
            if (amounts != amounts.round()).any():
                self.unit = 0.01
            for cells in names:
                self.has_words[rows] |= (cells.matching(r"\pL") & ~cells.is_json)[cells.codes]
                self.has_gap[rows] |= cells.blanks()
            for name, places in _rows_named(names, sought, ~is_labelled[rows]):
                found.setdefault(name, []).append(places + np.int32(start))
        self.rows_of = {name: np.concatenate(parts) for name, parts in found.items()}
        self._sums_of: dict[str, tuple[dict[int, _Span], _Span]] = {}

    def sums_of(self, name: str, day: int) -> list[_Span]:
        """On that day, and on all."""
        if name not in self.rows_of:
            return []
        if name not in self._sums_of:
            amounts = self.amounts[rows := self.rows_of[name]]
            self._sums_of[name] = _by_day(self.days[rows], amounts), (float(amounts.sum()), len(rows))
        by_day, whole = self._sums_of[name]
        return [by_day[day], whole] if day >= EVERY_DAY and day in by_day else [whole]


def _rows_named(names: Sequence[Cells], sought: list[str], is_data: Mask) -> Iterator[tuple[str, Integers]]:
    """Each name that is sought, with the rows that have it in any column."""
    keys = [np.zeros(0, np.int64)]
    for cells in names if sought else ():
        places = pc.index_in(all_folded(cells, folded), pa.array(sought)).fill_null(-1).to_numpy()[cells.codes]
        rows = np.flatnonzero((places >= 0) & is_data)
        keys.append(places[rows].astype(np.int64) * len(is_data) + rows)
    ordered = np.sort(np.concatenate(keys))
    places, rows = np.divmod(ordered[np.diff(ordered, prepend=-1) != 0], len(is_data))
    starts = np.flatnonzero(np.diff(places, prepend=-1))
    for start, part in zip(starts, np.split(rows.astype(np.int32), starts[1:]), strict=False):
        yield sought[places[start]], part


def _changes(days: Integers) -> Mask:
    return np.concatenate([days[:1] != NO_DAY, days[1:] != days[:-1]])


class Sums:
    """Those of a ledger with some rows set aside. Of all runs of rows, nearly any amount would be one."""

    def __init__(self, ledger: Ledger, aside: Integers) -> None:
        self._ledger, self._aside = ledger, np.sort(aside)
        self._counts = np.ones(len(ledger.days), bool)
        self._counts[aside] = False
        self._running = np.zeros(len(ledger.days) + 1)
        np.copyto(self._running[1:], ledger.amounts, where=self._counts)
        self._days = _by_day(ledger.days, self._running[1:])
        for day, (_, count) in _by_day(ledger.days[aside], ledger.amounts[aside]).items():
            self._days[day] = self._days[day][0], self._days[day][1] - count
        np.cumsum(self._running, out=self._running)
        self._begins_a_day = np.zeros(len(ledger.days) + 1, bool)
        self._begins_a_day[:-1][self._counts] = _changes(ledger.days[self._counts])
        is_edge = self._begins_a_day.copy()
        is_edge[aside] = is_edge[0] = is_edge[-1] = True
        self._edges = np.arange(len(is_edge), dtype=np.int32)[is_edge]
        if ledger.amounts.min() < 0:
            self._edges = self._edges[np.argsort(self._running[is_edge], kind="stable")]

    def rows_summed_by(self, index: int, label: Label) -> int:
        """How many rows add up to this one, or 0."""
        ledger, amount = self._ledger, float(self._ledger.amounts[index])
        names = [label.whose] if label.whose in ledger.rows_of else label.beside
        spans = [span for name in names for span in ledger.sums_of(name, int(ledger.days[index]))]
        if label.whose in ledger.rows_of:
            return self._fitting(spans, amount) or self._just_above(index, ledger.rows_of[label.whose])
        spans += [self._rest_of_day(index), *self._to_edges(index)]
        return self._fitting(spans, amount) or self._just_above(index, None)

    def is_nearly_its_days_sum(self, index: int) -> bool:
        total, count = self._rest_of_day(index)
        return count > 1 and math.isclose(total, self._ledger.amounts[index], rel_tol=_NEARLY)

    def _rest_of_day(self, index: int) -> _Span:
        total, count = self._days[int(self._ledger.days[index])]
        return (total - self._ledger.amounts[index], count - 1) if self._counts[index] else (total, count)

    def _counted(self, start: int, end: int) -> int:
        return end - start - int(self._aside.searchsorted(end) - self._aside.searchsorted(start))

    def _to_edges(self, index: int) -> Iterable[_Span]:
        """The rows from here, upwards or downwards, to where a day begins or another total stands."""
        amount, running = self._ledger.amounts[index], self._running
        for sought in (running[index] - amount, running[index + 1] + amount):
            near = bisect_left(self._edges.data, sought, key=running.data.__getitem__)
            for edge in self._edges[max(0, near - 2) : near + 2].tolist():
                start, end = (edge, index) if edge <= index else (index + 1, edge)
                yield running[end] - running[start], self._counted(start, end)

    def _just_above(self, index: int, group: Integers | None) -> int:
        """Within its group, if it names one, and otherwise within a day."""
        first = max(0, index - _LONGEST_GROUP)
        gaps = self._running[index] - self._running[first:index] - self._ledger.amounts[index]
        if not len(fitting := np.flatnonzero(abs(gaps) < _EXACT)):
            return 0
        start = first + int(fitting[-1])
        if group is None:
            is_unbroken = not self._begins_a_day[start + 1 : index].any()
        else:
            # A pivot table names a group only on its first row.
            is_its_own = self._ledger.has_gap[start:index].copy()
            is_its_own[group[slice(*group.searchsorted(np.array([start, index], group.dtype)))] - start] = True
            is_unbroken = bool(is_its_own.all())
        return self._counted(start, index) if is_unbroken else 0

    def _fitting(self, spans: Iterable[_Span], amount: float) -> int:
        def leeway(count: int) -> float:
            # A total is often worked out before its rows are rounded.
            return max(min(self._ledger.unit * math.sqrt(count), abs(amount) * _ROUNDING), _EXACT)

        return max((count for total, count in spans if abs(total - amount) <= leeway(count)), default=0)
