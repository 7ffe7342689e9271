"""What a blank amount means, going by the columns beside it."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from engine.contracts.rows import LINE, Rows
from engine.executor.kinds.table.headings import is_flow


def _is_a_figure(cell: object) -> bool:
    try:
        return bool(float(str(cell[0] if isinstance(cell, list) and cell else cell)))
    except ValueError:
        return False


class Blanks:
    """For one column. In a ledger a row fills one side, and the blank on its other side is no gap in the data."""

    def __init__(self, rows: Rows, place: int, unrelated: Collection[int]) -> None:
        self._rows, self._place = rows, place
        self._others = [
            other for other, heading in enumerate(rows.columns) if other not in (place, *unrelated) and heading != LINE
        ]

    def is_beside_a_figure(self, cells: Sequence[object]) -> bool:
        return any(_is_a_figure(cells[other]) for other in self._others)

    def is_on_the_other_side(self, cells: Sequence[object]) -> bool:
        return any(_is_a_figure(cells[other]) for other in self._other_sides)

    @cached_property
    def _other_sides(self) -> list[int]:
        """Those headed as one, and those that are mostly filled instead of this column rather than with it."""
        # By the other column, and whether this one and that one are filled.
        seen: Counter[tuple[int, bool, bool]] = Counter()
        for cells in self._rows if self._others else ():
            is_filled = _is_a_figure(cells[self._place])
            seen.update((other, is_filled, _is_a_figure(cells[other])) for other in self._others)
        headings = self._rows.columns
        return [
            other
            for other in self._others
            if (is_flow(headings[other]) and is_flow(headings[self._place]))
            or min(seen[other, False, True], seen[other, True, False]) > seen[other, True, True]
        ]
