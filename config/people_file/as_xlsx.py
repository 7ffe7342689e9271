"""The people file as an Excel workbook. A line is a row of its sheet."""

import re
from collections.abc import Iterator
from datetime import datetime, time

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.worksheet.worksheet import Worksheet

from config.people_file.table import Grid, Table, header_line_of, known_columns, mistake, table_of
from config.people_file.words import REQUIRED
from config.people_file.workbooks import open_workbook

MAX_ROWS = 50_000
MAX_COLUMNS = 200
# Excel keeps 15 digits of a number.
_INEXACT_FROM = 10**15


class XlsxFile:
    def __init__(self, name: str, content: bytes) -> None:
        workbook = open_workbook(name, content, formulas=False)
        grids = _grids(name, workbook)
        self.title = _people_sheet(name, grids)
        self.table: Table = table_of(name, grids.get(self.title, {}))
        self.last_line = max(grids[self.title])
        written = _filled_cells(open_workbook(name, content, formulas=True)[self.title])
        self.formulas = [cell for cell in written if cell.data_type == "f" and cell.row >= self.table.header_line]
        for cell in self.formulas:
            # A formula that gave empty text is saved with a type. One that was never worked out is not.
            if (saved := workbook[self.title][cell.coordinate]).value is None and saved.data_type == "n":
                message = f"The formula in {cell.coordinate} has no saved value."
                raise mistake(name, cell.row, message, "Open the file in Excel, and save it.")


def loose_grids(name: str, content: bytes) -> list[Grid]:
    return list(_grids(name, open_workbook(name, content, formulas=False)).values())


def _grids(name: str, workbook: Workbook) -> dict[str, Grid]:
    return {sheet.title: _grid(name, sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"}


def _filled_cells(sheet: Worksheet) -> Iterator[Cell]:
    # Not `iter_rows`, which would make every empty cell up to the last formatted one.
    return (cell for cell in sheet._cells.values() if isinstance(cell, Cell) and cell.value is not None)


def _grid(name: str, sheet: Worksheet) -> Grid:
    texts = {(cell.row, cell.column): _text(cell) for cell in _filled_cells(sheet)}
    for merged in sheet.merged_cells.ranges:
        # A cell that is merged downwards, such as a team's manager, holds for each of its rows.
        if text := texts.get((merged.min_row, merged.min_col)):
            texts.update(dict.fromkeys(merged.left, text))
    lines, width = sorted({line for line, _ in texts}), max((column for _, column in texts), default=0)
    if len(lines) > MAX_ROWS or width > MAX_COLUMNS:
        message = f"The sheet `{sheet.title}` has more than {MAX_ROWS:,} rows or {MAX_COLUMNS} columns."
        raise mistake(name, None, message, "Copy the people alone into a new workbook.")
    return {line: [texts.get((line, column), "") for column in range(1, width + 1)] for line in lines}


def _text(cell: Cell) -> str:
    """What the cell shows, as far as it matters to an id."""
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if abs(value) >= _INEXACT_FROM:
        return f"{value:E}"
    padded_to = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0
    return f"{value:.15g}".zfill(padded_to)


def _people_sheet(name: str, grids: dict[str, Grid]) -> str:
    """The one with the header, wherever it stands among covers and notes."""
    found = {title: known_columns(grid.get(header_line_of(grid) or 0, ())) for title, grid in grids.items()}
    complete = [title for title, columns in found.items() if columns.issuperset(REQUIRED)]
    if len(complete) > 1:
        message = f"The sheets `{complete[0]}` and `{complete[1]}` both list people."
        raise mistake(name, None, message, "Put everyone on one sheet, and hide or remove the other.")
    return complete[0] if complete else max(found, key=lambda title: len(found[title]), default="")
