"""What a blank amount means, going by the columns beside it."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from engine.contracts.cells import Batch, Cells, Mask
from engine.contracts.rows import Rows
from engine.executor.kinds.table.headings import is_flow

# A number other than zero, alone or in JSON with its currency.
_FIGURE = r'^(\["?)?\s*[-+]?(0*[1-9]\d*\.?\d*|0*\.0*[1-9]\d*)([eE][-+]?\d+)?\s*("?,".*"\])?$'


def _are_figures(cells: Cells) -> Mask:
    return cells.matching(_FIGURE)[cells.codes]


def _with_a_figure(batch: Batch, is_blank: Mask, columns: Sequence[int]) -> Mask:
    found, rows = np.zeros(len(batch), bool), np.flatnonzero(is_blank)
    for column in columns:
        found[rows] |= _are_figures(batch.columns[column].take(rows))
    return found


class Blanks:
    """For one column. In a ledger a row fills one side, and the blank on its other side is no gap in the data."""

    def __init__(self, rows: Rows, place: int, unrelated: Collection[int]) -> None:
        self._rows, self._place = rows, place
        self._others = [other for other in range(len(rows.columns)) if other not in (place, *unrelated)]

    def are_beside_a_figure(self, batch: Batch, is_blank: Mask) -> Mask:
        return _with_a_figure(batch, is_blank, self._others if is_blank.any() else [])

    def are_on_the_other_side(self, batch: Batch, is_blank: Mask) -> Mask:
        is_beside = self.are_beside_a_figure(batch, is_blank)
        return _with_a_figure(batch, is_beside, self._other_sides) if is_beside.any() else is_beside

    @cached_property
    def _other_sides(self) -> list[int]:
        """Those headed as one, and those that are mostly filled instead of this column rather than with it."""
        # By the other column, how many rows fill neither, that one, this one, and both.
        seen = {other: np.zeros(4, int) for other in self._others}
        for batch in self._rows.batches():
            is_filled = _are_figures(batch.columns[self._place])
            for other in self._others:
                seen[other] += np.bincount(is_filled * 2 + _are_figures(batch.columns[other]), minlength=4)
        headings = self._rows.columns
        return [
            other
            for other, (_, that, this, both) in seen.items()
            if (is_flow(headings[other]) and is_flow(headings[self._place])) or min(that, this) > both
        ]
