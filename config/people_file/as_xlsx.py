"""The people file as an Excel workbook. A line is a row of its sheet."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from datetime import datetime, time
from functools import partial
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import Cell
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.worksheet import Worksheet

from config.people_file.table import (
    CountHeadings,
    Grid,
    Table,
    count_known,
    has_people,
    header_line_of,
    mistake,
    table_of,
)
from config.people_settings import PeopleSettings
from config.problems import WorkspaceError, suggest

MAX_ROWS = 50_000
MAX_COLUMNS = 200
# Excel keeps 15 digits of a number.
_INEXACT_FROM = 10**15
MAX_UNPACKED_BYTES = 30_000_000
MAX_SPANNED_CELLS = 200_000
# openpyxl makes an object for each cell of these ranges.
_SPAN = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?\bref=["']([^"'<>]+)""")


class Book:
    def __init__(self, name: str, content: bytes) -> None:
        self._name, self._content = name, content
        self._values = open_workbook(name, content, formulas=False)
        visible = [sheet for sheet in self._values.worksheets if sheet.sheet_state == "visible"]
        self.grids = {sheet.title: _grid(name, sheet) for sheet in visible}

    def choose(self, title: str | None, count_headings: CountHeadings, is_complete: Callable[[Grid], bool]) -> str:
        """The sheet that is named, or else the one with the header, wherever it stands among covers and notes."""
        if title is not None:
            if title not in self.grids:
                raise mistake(self._name, None, f"There is no visible sheet `{title}`.", suggest(title, self.grids))
            return title
        complete = [title for title, grid in self.grids.items() if is_complete(grid)]
        if len(complete) > 1:
            message = f"The sheets `{complete[0]}` and `{complete[1]}` both have the header."
            raise mistake(self._name, None, message, "Name one as `sheet`, or hide or remove the other.")
        counts = {
            title: count_headings(grid.get(header_line_of(grid, count_headings), ()))
            for title, grid in self.grids.items()
        }
        return complete[0] if complete else max(counts, key=counts.__getitem__, default="")

    def formulas_of(self, title: str, header_line: int) -> list[Cell]:
        """One without a saved value is refused, since it would be read as an empty cell."""
        if title not in self.grids:
            return []
        written = _filled_cells(open_workbook(self._name, self._content, formulas=True)[title])
        formulas = [cell for cell in written if cell.data_type == "f" and cell.row >= header_line]
        for cell in formulas:
            # A formula that gave empty text is saved with a type. One that was never worked out is not.
            if (saved := self._values[title][cell.coordinate]).value is None and saved.data_type == "n":
                message = f"The formula in {cell.coordinate} has no saved value."
                raise mistake(self._name, cell.row, message, "Open the file in Excel, and save it.")
        return formulas


class XlsxFile:
    def __init__(self, name: str, content: bytes, mapping: PeopleSettings) -> None:
        book = Book(name, content)
        self.title = book.choose(mapping.sheet, partial(count_known, mapping), partial(has_people, mapping=mapping))
        self.table: Table = table_of(name, book.grids.get(self.title, {}), mapping)
        self.last_line = max(book.grids[self.title])
        self.formulas = book.formulas_of(self.title, self.table.header_line)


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
        raise mistake(name, None, message, "Copy the table alone into a new workbook.")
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


def open_workbook(file: str, content: bytes, *, formulas: bool) -> Workbook:
    """Without `formulas`, a formula's cell holds the value that it had when it was saved."""
    try:
        _check_size(file, content)
        # openpyxl warns of each of Excel's extensions that it does not know.
        warnings.filterwarnings("ignore", module="openpyxl")
        return load_workbook(io.BytesIO(content), data_only=not formulas, rich_text=formulas)
    except WorkspaceError:
        raise
    except Exception as error:  # A damaged file raises whatever zipfile, zlib or the XML parser happens to.
        fix = 'Save it as "Excel Workbook (.xlsx)", without a password.'
        raise mistake(file, None, "The file is not a workbook that can be read.", fix) from error


def _check_size(file: str, content: bytes) -> None:
    """A small file can unpack, or spread, to gigabytes."""
    with ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            message = f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB."
            raise mistake(file, None, message, "Copy the table alone into a new workbook.")
        spanned = 0
        for part in parts:
            with archive.open(part) as opened:
                spans = [CellRange(span.decode()).size for span in _SPAN.findall(opened.read(part.file_size + 1))]
            spanned += sum(span["rows"] * span["columns"] for span in spans)
    if spanned > MAX_SPANNED_CELLS:
        message = f"More than {MAX_SPANNED_CELLS:,} cells are merged or linked."
        raise mistake(file, None, message, "Unmerge whole rows and columns.")
