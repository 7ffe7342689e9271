"""Finding the table in a file, among titles, notes, repeated headers and empty rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from config.people_file.table import HEADER_WITHIN
from config.tools.table_file import TableFileSpec
from engine.executor.kinds.table.currencies import units_in
from engine.executor.kinds.table.grids import MAX_COLUMNS, Grids, Lines, Merged, Priced
from engine.executor.kinds.table.headings import folded
from engine.executor.kinds.table.problems import Unreadable, quoted

# What an unquoted 1,234.50 falls into.
_SPLIT_NUMBER = re.compile(r"\D{0,4}\d{1,3},\d{3}(\.\d+)?\)?")


def plain(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    # Fixed-width exports pad with NULs.
    return cell.rstrip("\0").strip() if isinstance(cell, str) else cell


def _shown(cell: object) -> object:
    cell = cell.value if isinstance(cell, Merged) else cell
    return cell.number if isinstance(cell, Priced) else cell


def _header(row: Sequence[Any]) -> list[str]:
    return [folded(str(_shown(cell) or "")) for cell in row]


def has_column(grids: Grids, spec: TableFileSpec, column: str) -> bool:
    """Whether the table has this column besides those that it must have."""
    wanted, sheet = {*map(folded, [column, *spec.numbers, *spec.texts])}, folded(spec.format.sheet or "")
    named = [grid for name, grid in grids.items() if folded(name) == sheet] if sheet else []
    rows = (row for grid in named or grids.values() for _, row in islice(grid(), HEADER_WITHIN))
    return any(wanted <= {*_header(row)} for row in rows)


class Table:
    def __init__(self, grids: Grids, spec: TableFileSpec, *, is_workbook: bool) -> None:
        self._is_workbook = is_workbook
        columns = [*spec.dates, *spec.numbers, *spec.texts, *filter(None, [spec.currency_column])]
        # A sheet's name, or a text file's separator.
        self.grid, self._lines, header = _below_header(grids, columns, spec.format.sheet, is_workbook=is_workbook)
        self.headings, self._folded = [str(plain(_shown(cell)) or "") for cell in header], _header(header)
        self.dates, self.numbers, self.texts = map(self.places_of, (spec.dates, spec.numbers, spec.texts))
        # Each unit that is stated outside the data, with its line.
        self.units: dict[str, int] = {}
        for line, row in grids[self.grid]():
            if _header(row) == self._folded:
                break
            self._note_units(line, row)
        self._shortest = MAX_COLUMNS
        # By line, the length of each row that may have had its cells moved.
        self._too_long: dict[int, int] = {}

    def places_of(self, columns: Sequence[str]) -> list[int]:
        return [self._folded.index(folded(column)) for column in columns]

    def rows(self) -> Iterator[list[Any]]:
        """Those that are data or totals, each as wide as the header, and then with its line's number."""
        width, value = len(self.headings), self.numbers[0]
        first_line = None
        for line, row in self._lines:
            if self._is_workbook:
                cells = [self._cell(column, cell) for column, cell in enumerate(row[:width])]
            else:
                self._measure(line, row)
                cells = list(row[:width])
            cells += [None] * (width - len(cells))
            text = str(cells[value])
            is_header = not text.replace(".", "").isdigit() and folded(text) == self._folded[value]
            if is_header:
                continue
            is_of_units = first_line is None and not self._has_a_day(cells) and units_in([cells[value]])
            if is_of_units or self._is_note(cells):
                if not self._has_a_day(cells):
                    self._note_units(line, [cells[value]] if is_of_units else row)
                continue
            first_line = first_line or line
            if self.units and first_line < (stated := max(self.units.values())):
                raise Unreadable(f"row {stated} states a unit between rows. State it once, above the header.")
            yield [*cells, line]

    def _note_units(self, line: int, row: Sequence[Any]) -> None:
        for unit in units_in([_shown(cell) for cell in row]):
            self.units.setdefault(unit, line)

    def _has_a_day(self, cells: Sequence[Any]) -> bool:
        return bool(self.dates and re.fullmatch(r"[\d\s\-/.:年月日]+", str(cells[self.dates[0]])))

    def is_shifted(self, line: int) -> bool:
        """Whether an unquoted separator has moved its cells. Ask once all rows are read."""
        return self._too_long.get(line, 0) > self._shortest

    def _cell(self, column: int, cell: object) -> object:
        if column not in self.numbers:
            return _shown(cell)
        # A merged day or region holds for each of its rows. A merged amount counts once.
        return None if isinstance(cell, Merged) else cell

    def _measure(self, line: int, row: Sequence[str]) -> None:
        """Empty cells at the end of every row do no harm."""
        width = len(self.headings)
        if len(row) >= width and any(row):
            self._shortest = min(self._shortest, len(row))
        if len(row) <= width:
            return
        if any(cell.strip() for cell in row[width:]):
            self._too_long[line] = MAX_COLUMNS + 1
        elif any(_SPLIT_NUMBER.fullmatch(",".join(row[column : column + 2])) for column in self.numbers):
            self._too_long[line] = len(row)

    def _is_note(self, cells: Sequence[Any]) -> bool:
        """An empty row, or words without a figure. A day alone is data whose value is blank."""
        for column in self.numbers:
            if plain(cells[column]) not in (None, ""):
                return False
        filled = [cell for cell in cells if plain(cell) not in (None, "")]
        is_used = any(plain(cells[column]) for column in (*self.dates, *self.texts))
        return (len(filled) <= 1 and not self._has_a_day(cells)) or not is_used


def _below_header(
    grids: Grids, columns: Sequence[str], sheet: str | None, *, is_workbook: bool
) -> tuple[str, Lines, Sequence[Any]]:
    wanted = {*map(folded, columns)}
    if sheet and is_workbook:
        if not (named := {name: grid for name, grid in grids.items() if folded(name) == folded(sheet)}):
            raise Unreadable(f"it has no sheet `{sheet}`. Its sheets are: {', '.join(grids)}.")
        grids = named
    found: dict[str, tuple[Lines, Sequence[Any]]] = {}
    closest: list[str] = []
    for name, grid in grids.items():
        for _, row in islice(lines := grid(), HEADER_WITHIN):
            header = _header(row)
            if wanted <= {*header}:
                found[name] = lines, row
                break
            closest = max(closest, header, key=lambda cells: (len({*cells} & wanted), len({*cells} - {""})))
    if not found:
        lacking = next(column for column in columns if folded(column) not in closest)
        has = ", ".join(map(quoted, filter(None, closest[:20]))) or "nothing"
        fix = "Correct the name in the report or in the file."
        raise Unreadable(f"no header has the column `{lacking}`. The closest row has: {has}. {fix}")
    if is_workbook and len(found) > 1:
        raise Unreadable(f"the sheets {' and '.join(map(quoted, found))} have the columns. Add `sheet` to the source.")
    name, (lines, row) = next(iter(found.items()))
    if twice := next((column for column in columns if _header(row).count(folded(column)) > 1), None):
        raise Unreadable(f"two columns are headed `{twice}`. Rename one.")
    return name, lines, row
