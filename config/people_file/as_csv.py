"""The people file as separated text."""

import csv
import io
import re
from dataclasses import dataclass
from functools import partial

from config.files import decode
from config.people_file.table import HEADER_WITHIN, CountHeadings, Grid, Table, count_known, mistake, table_of
from config.people_settings import PeopleSettings

_SEPARATORS = ",;\t|"
# Where a spreadsheet would see a formula start, whichever separator it splits by. An apostrophe there makes it text.
_CELL_START, _FORMULA = r"(^|[,;])", r"""(?=['" ]*[-=+@＝＋－＠])"""


@dataclass(frozen=True)
class _Record:
    text: str
    cells: list[str]


class SeparatedText:
    def __init__(self, name: str, content: bytes, count_headings: CountHeadings) -> None:
        lines = _lines(name, content)
        self.name, self.separator = name, _separator_of(lines[:HEADER_WITHIN], count_headings)
        self.records = _records(name, lines, self.separator)
        self.grid = {line: list(map(_unguarded, record.cells)) for line, record in self.records.items()}

    def refuse_long_rows(self, header_line: int) -> None:
        for line, cells in self.grid.items():
            if line > header_line and any(map(str.strip, cells[len(self.grid[header_line]) :])):
                fix = f"Put quotes around a cell that holds `{self.separator}`."
                raise mistake(self.name, line, "This row has more cells than the header.", fix)


class CsvFile(SeparatedText):
    def __init__(self, name: str, content: bytes, mapping: PeopleSettings) -> None:
        super().__init__(name, content, partial(count_known, mapping))
        self.table: Table = table_of(name, self.grid, mapping)
        self.refuse_long_rows(self.table.header_line)


def loose_grid(name: str, content: bytes, count_headings: CountHeadings) -> Grid:
    """Each line by itself, so that a mistake in one spoils no other."""
    lines = _lines(name, content)
    separator = _separator_of(lines[:HEADER_WITHIN], count_headings)
    cells = (next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), []) for line in lines)
    return dict(enumerate(cells, start=1))


def _lines(name: str, content: bytes) -> list[str]:
    return io.StringIO(decode(name, content), newline="").readlines()


def _separator_of(lines: list[str], count_headings: CountHeadings) -> str:
    """The one that makes a header of some line. Excel's `sep=;` then counts as a title."""
    unquoted = [line.replace('"', "") for line in lines]
    return max(_SEPARATORS, key=lambda each: max((count_headings(line.split(each)) for line in unquoted), default=0))


def _records(name: str, lines: list[str], separator: str) -> dict[int, _Record]:
    # The added line is swallowed only by a quote that is never closed.
    reader = csv.reader([*lines, "\n"], delimiter=separator, skipinitialspace=True)
    records: dict[int, _Record] = {}
    start = 0
    try:
        while start < len(lines):
            cells = next(reader)
            if reader.line_num > len(lines):
                raise mistake(name, start + 1, "A quote in this row is never closed.", "Close or remove it.")
            records[start + 1] = _Record("".join(lines[start : reader.line_num]), cells)
            start = reader.line_num
    except csv.Error as error:
        raise mistake(name, start + 1, f"This row cannot be read: {error}.", "Close every quote.") from error
    return records


def guarded(text: str) -> str:
    """As a cell that no spreadsheet takes for a formula."""
    return re.sub(_CELL_START + _FORMULA, r"\1'", text)


def _unguarded(cell: str) -> str:
    return re.sub(f"{_CELL_START}'{_FORMULA}", r"\1", cell) if "'" in cell else cell
