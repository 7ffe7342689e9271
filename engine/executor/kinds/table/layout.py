"""Finding the table in a file, among titles, notes, repeated headers and empty rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow.compute as pc

from config.people_file.table import HEADER_WITHIN
from config.tools.table_file import TableFileSpec
from engine.contracts.cells import Batch, Cells, Integers, Mask, mask_of
from engine.executor.kinds.table.ahead import one_ahead
from engine.executor.kinds.table.currencies import units_in
from engine.executor.kinds.table.dates import is_a_date
from engine.executor.kinds.table.grids import MAX_COLUMNS, Block, Grids, blocks_of
from engine.executor.kinds.table.headings import folded
from engine.executor.kinds.table.problems import Unreadable, quoted
from engine.executor.kinds.table.shapes import shapes_of
from engine.executor.kinds.table.sheets import Merged, Priced

# What an unquoted 1,234.50 falls into.
_SPLIT_NUMBER = r"^\D{0,4}\d{1,3},\d{3}(\.\d+)?\)?$"


def plain(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    # Fixed-width exports pad with NULs.
    return cell.rstrip("\0").strip() if isinstance(cell, str) else cell


def all_plain(cells: Cells) -> Cells:
    return cells.trimmed().rewritten(plain, cells.is_json & cells.matching(r"\.0$|e\+?\d+$"))


def _without_digits(cell: object) -> str:
    return re.sub("[0-9]", "", folded(str(cell)))


def _shown(cell: object) -> object:
    cell = cell.value if isinstance(cell, Merged) else cell
    return cell.number if isinstance(cell, Priced) else cell


def _header(row: Sequence[Any]) -> list[str]:
    return [folded(str(_shown(cell) or "")) for cell in row]


def has_column(grids: Grids, spec: TableFileSpec, column: str) -> bool:
    """Whether the table has this column besides those that it must have."""
    wanted, sheet = {*map(folded, [column, *spec.numbers, *spec.texts])}, folded(spec.format.sheet or "")
    named = [grid for name, grid in grids.items() if folded(name) == sheet] if sheet else []
    rows = (row for grid in named or grids.values() for _, row in islice(grid.lines(), HEADER_WITHIN))
    return any(wanted <= {*_header(row)} for row in rows)


class Table:
    def __init__(self, grids: Grids, spec: TableFileSpec, *, is_workbook: bool) -> None:
        columns = [*spec.dates, *spec.numbers, *spec.texts, *filter(None, [spec.currency_column])]
        # A sheet's name, or a text file's separator.
        self.grid, above = _down_to_header(grids, columns, spec.format.sheet, is_workbook=is_workbook)
        self._grid, self._skipped, (_, header) = grids[self.grid], len(above), above[-1]
        self.headings, self._folded = [str(plain(_shown(cell)) or "") for cell in header], _header(header)
        self.dates, self.numbers, self.texts = map(self.places_of, (spec.dates, spec.numbers, spec.texts))
        # Each unit that is stated outside the data, with its line.
        self.units: dict[str, int] = {}
        for line, row in above[:-1]:
            self._note_units(line, row)
        self._first_line: int | None = None
        self._shortest = MAX_COLUMNS
        # By line, the length of each row that may have had its cells moved.
        self._too_long: dict[int, int] = {}

    def places_of(self, columns: Sequence[str]) -> list[int]:
        return [self._folded.index(folded(column)) for column in columns]

    def batches(self) -> Iterator[Batch]:
        """Of the rows that are data or totals, each as wide as the header."""
        for block in self._blocks():
            batch = block.batch
            is_data = ~self._are_headers(batch)
            notes = np.flatnonzero(is_data & self._are_notes(batch))
            is_data[notes] = False
            stated = dict(self._units_below_header(batch, is_data))
            for row, cells in zip(notes.tolist(), batch.take(notes), strict=True):
                if any(cells) or block.beyond:
                    line = int(batch.lines[row])
                    stated[line] = [] if self._has_a_day(cells) else [*cells, *block.beyond.get(line, ())]
            for line in sorted(stated):
                self._note_units(line, stated[line])
            if is_data.any():
                self._refuse_units_among(batch.lines[is_data])
                yield batch.take(np.flatnonzero(is_data))

    def _blocks(self) -> Iterator[Block]:
        if self._grid.blocks is None:
            rows = islice(self._grid.lines(), self._skipped, None)
            cells = ((line, [self._cell(column, cell) for column, cell in enumerate(row)]) for line, row in rows)
            yield from blocks_of(cells, len(self.headings))
            return
        for block in one_ahead(self._grid.blocks(self._skipped, len(self.headings))):
            self._measure(block)
            yield block

    def _are_headers(self, batch: Batch) -> Mask:
        column = [*self.numbers, *self.dates, *self.texts][0]
        cells, heading = batch.columns[column], self._folded[column]
        may_be = shapes_of(cells).map(lambda shape: _without_digits(shape) == _without_digits(heading))
        return cells.map(
            lambda cell: not str(cell).replace(".", "").isdigit() and folded(str(cell)) == heading, among=may_be
        )

    def _are_notes(self, batch: Batch) -> Mask:
        """Empty rows, and words without a figure. A day alone is data whose value is blank."""
        are_notes = np.ones(len(batch), bool)
        for column in self.numbers:
            are_notes &= batch.columns[column].blanks()
        batch = batch.take(rows := np.flatnonzero(are_notes))
        filled = np.array([~cells.blanks() for cells in batch.columns])
        is_used = filled[[*self.dates, *self.texts]].any(axis=0)
        is_words = filled.sum(axis=0) <= 1
        if self.dates:
            is_words[is_words] = ~batch.columns[self.dates[0]].take(np.flatnonzero(is_words)).map(self._is_a_day)
        are_notes[rows] = is_words | ~is_used
        return are_notes

    def _units_below_header(self, batch: Batch, is_data: Mask) -> Iterator[tuple[int, list[Any]]]:
        """Marks their rows as no data."""
        for row in np.flatnonzero(is_data).tolist() if self.numbers and self._first_line is None else ():
            cells = batch.row(row)
            if self._has_a_day(cells) or not units_in([cells[self.numbers[0]]]):
                return
            is_data[row] = False
            yield int(batch.lines[row]), [cells[self.numbers[0]]]

    def _refuse_units_among(self, lines: Integers) -> None:
        self._first_line = first = self._first_line or int(lines[0])
        if between := [line for line in self.units.values() if first < line < lines[-1]]:
            raise Unreadable(f"row {between[0]} states a unit between rows. State it once, above the header.")

    def _note_units(self, line: int, row: Sequence[Any]) -> None:
        for unit in units_in([_shown(cell) for cell in row]):
            self.units.setdefault(unit, line)

    def _has_a_day(self, cells: Sequence[Any]) -> bool:
        return bool(self.dates) and self._is_a_day(cells[self.dates[0]])

    def _is_a_day(self, cell: object) -> bool:
        # Where rows are only counted, a date in any form may be all that a row holds.
        return bool(re.fullmatch(r"[\d\s\-/.:年月日]+", str(cell))) or (not self.numbers and is_a_date(cell))

    def are_shifted(self, lines: Integers) -> Mask:
        if not self._too_long:
            return np.zeros(len(lines), bool)
        return np.fromiter(map(self.is_shifted, lines.tolist()), bool)

    def is_shifted(self, line: int) -> bool:
        """Whether an unquoted separator has moved its cells. Ask once all rows are read."""
        return self._too_long.get(line, 0) > self._shortest

    def _cell(self, column: int, cell: object) -> object:
        if column not in self.numbers:
            return _shown(cell)
        # A merged day or region holds for each of its rows. A merged amount counts once.
        return None if isinstance(cell, Merged) else cell

    def _measure(self, block: Block) -> None:
        """Empty cells at the end of every row do no harm."""
        (batch, lengths, beyond), width = block, len(self.headings)
        if self._shortest > width:
            filled = [mask_of(pc.not_equal(cells.texts, ""))[cells.codes] for cells in batch.columns]
            self._shortest = int(lengths[(lengths >= width) & np.any(filled, axis=0)].min(initial=self._shortest))
        longer = np.flatnonzero(lengths > width)
        for column in (column for column in self.numbers if column + 1 < width and len(longer)):
            pair = (cells.texts.take(cells.codes[longer]) for cells in batch.columns[column : column + 2])
            split = longer[mask_of(pc.match_substring_regex(pc.binary_join_element_wise(*pair, ","), _SPLIT_NUMBER))]
            self._too_long.update(zip(batch.lines[split].tolist(), lengths[split].tolist(), strict=True))
        self._too_long |= dict.fromkeys(beyond, MAX_COLUMNS + 1)


def _down_to_header(
    grids: Grids, columns: Sequence[str], sheet: str | None, *, is_workbook: bool
) -> tuple[str, list[tuple[int, Sequence[Any]]]]:
    """The grid's name, and its rows as far as the header."""
    wanted = {*map(folded, columns)}
    if sheet and is_workbook:
        if not (named := {name: grid for name, grid in grids.items() if folded(name) == folded(sheet)}):
            raise Unreadable(f"it has no sheet `{sheet}`. Its sheets are: {', '.join(grids)}.")
        grids = named
    found: dict[str, list[tuple[int, Sequence[Any]]]] = {}
    closest: list[str] = []
    for name, grid in grids.items():
        rows = []
        for line, row in islice(grid.lines(), HEADER_WITHIN):
            rows.append((line, row))
            header = _header(row)
            if wanted <= {*header}:
                found[name] = rows
                break
            closest = max(closest, header, key=lambda cells: (len({*cells} & wanted), len({*cells} - {""})))
    if not found:
        lacking = next(column for column in columns if folded(column) not in closest)
        has = ", ".join(map(quoted, filter(None, closest[:20]))) or "nothing"
        fix = "Correct the name in the report or in the file."
        raise Unreadable(f"no header has the column `{lacking}`. The closest row has: {has}. {fix}")
    if is_workbook and len(found) > 1:
        raise Unreadable(f"the sheets {' and '.join(map(quoted, found))} have the columns. Add `sheet` to the source.")
    name, rows = next(iter(found.items()))
    if twice := next((column for column in columns if _header(rows[-1][1]).count(folded(column)) > 1), None):
        raise Unreadable(f"two columns are headed `{twice}`. Rename one.")
    return name, rows
