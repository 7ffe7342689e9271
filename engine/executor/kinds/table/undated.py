"""Rows that have no day of their own."""

import re
from collections.abc import Iterator

import numpy as np

from engine.contracts.cells import Integers
from engine.contracts.rows import Note
from engine.executor.kinds.table.dates import NO_DAY, day_written

YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


class Undated:
    """Works out which days the rows without one may bear on, from the rows around them."""

    def __init__(self) -> None:
        self._notes: list[Note] = []
        self._last: str | None = None
        # The days since the last total.
        self._span: tuple[str, str] | None = None
        self._rises = self._falls = False
        # Each row with the day above it, until the day below it is known.
        self._open: list[tuple[Note, str | None]] = []
        self._between: list[tuple[Note, str | None, str | None]] = []

    def passed(self, days: Integers) -> None:
        """The days of the rows up to the next that is added."""
        if not len(days := days[days != NO_DAY]):
            return
        first, last, lowest, highest = map(day_written, (days[0], days[-1], days.min(), days.max()))
        self._between += [(note, above, first) for note, above in self._open]
        self._open.clear()
        steps, above = np.diff(days), self._last or first
        self._rises |= first > above or bool((steps > 0).any())
        self._falls |= first < above or bool((steps < 0).any())
        self._last = last
        self._span = (min(self._span[0], lowest), max(self._span[1], highest)) if self._span else (lowest, highest)

    def add_total(self, note: Note) -> None:
        first, last = self._span or (None, None)
        self._notes.append(note._replace(first=first, last=last))
        self._span = None

    def add_row(self, note: Note, cell: str) -> None:
        if year := YEAR.search(cell):
            self._notes.append(note._replace(first=f"{year[0]}-01-01", last=f"{year[0]}-12-31"))
        else:
            self._open.append((note, self._last))

    def notes(self) -> Iterator[Note]:
        """Only in a file that is sorted by day does a row lie between its neighbours."""
        yield from self._notes
        for note, above, below in [*self._between, *((note, above, None) for note, above in self._open)]:
            if self._rises == self._falls:
                yield note
            else:
                first, last = (above, below) if self._rises else (below, above)
                yield note._replace(first=first, last=last)
