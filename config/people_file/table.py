"""Finding the header and the rows among a file's cells, whichever format they came from."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from config.people_file.words import (
    REQUIRED,
    Status,
    code_columns,
    column_called,
    flags_a_leaver,
    status_called,
    usual_header,
)
from config.problems import Problem, WorkspaceError

# Each record's cells, by the line on which it starts.
Grid = Mapping[int, Sequence[str]]

HEADER_WITHIN = 50
_OF_AN_ID = ("工号", "id")
# They come along when an id is pasted from a web page or a chat.
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def id(self) -> str:
        return self["id"].lower()

    @property
    def manager(self) -> str:
        return self["manager"].lower()

    @property
    def status(self) -> Status | None:
        """None if it is not understood."""
        if any(flags_a_leaver(heading, cell) for heading, cell in self.cells.items()):
            return "left"
        return status_called(self["status"])

    @property
    def has_left(self) -> bool:
        return self.status == "left"


@dataclass(frozen=True)
class Table:
    file: str
    header_line: int
    # By position. A column without a heading is "".
    columns: list[str]
    rows: list[Row]


def mistake(file: str, line: int | None, message: str, fix: str) -> WorkspaceError:
    return WorkspaceError(Problem(file, line, message, fix))


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).strip()


def _plain(column: str, cell: str) -> str:
    """A Chinese keyboard types `１００１`, and a script saves `1001.0`. As an id, each is `1001`."""
    if column not in code_columns():
        return cell
    return re.sub(r"^(\d+)\.0$", r"\1", unicodedata.normalize("NFKC", cell))


def known_columns(cells: Iterable[str]) -> set[str]:
    return set(filter(None, map(column_called, cells)))


def header_line_of(grid: Grid) -> int | None:
    """Of the first rows, the one with the most known headings. A title may well hold one of them."""
    counts = {line: len(known_columns(cells)) for line, cells in islice(grid.items(), HEADER_WITHIN)}
    return max((line for line in counts if counts[line] > 1), key=counts.__getitem__, default=None)


def table_of(file: str, grid: Grid) -> Table:
    if (header_line := header_line_of(grid)) is None:
        message = "No header with the columns `id` and `name` was found."
        raise mistake(file, 1, message, f"Start the file with: {usual_header()}")
    columns = _columns(file, header_line, [tidy(cell).lower() for cell in grid[header_line]])
    rows = []
    for line, cells in grid.items():
        row = Row(line, _by_column(columns, cells))
        repeats_header = (column_called(row["id"]), column_called(row["name"])) == ("id", "name")
        if line > header_line and any(row.cells.values()) and not repeats_header:
            rows.append(row)
    return Table(file, header_line, columns, rows)


def statuses_in(grid: Grid) -> dict[str, Status | None]:
    """By id, whatever else is wrong with the file. None is a status that is not understood."""
    header = [tidy(cell).lower() for cell in grid.get(header_line_of(grid) or 0, ())]
    columns = _named(header)
    if "id" not in columns:
        return {}
    rows = [Row(line, _by_column(columns, cells)) for line, cells in grid.items()]
    # A stray separator pushes a row's last cell beyond the header.
    if columns[-1] == "status":
        for row in (row for row in rows if any(grid[row.line][len(columns) :])):
            row.cells["status"] = tidy(grid[row.line][-1])
    # Of two rows for one id, the one that says "left" counts.
    return {row.id: row.status for row in sorted(rows, key=lambda row: row.has_left)}


def _by_column(columns: list[str], cells: Sequence[str]) -> dict[str, str]:
    padded = [*map(tidy, cells), *[""] * len(columns)]
    return {column: _plain(column, cell) for column, cell in zip(columns, padded, strict=False) if column}


def _named(headings: list[str]) -> list[str]:
    # Beside a column's own name, its alias is just one more column: a file may have both `id` and `工号`.
    called = [(heading, column_called(heading)) for heading in headings]
    return [column if column and column not in headings else heading for heading, column in called]


def _columns(file: str, line: int, headings: list[str]) -> list[str]:
    columns = _named(headings)
    # An export gives the manager twice, as in 直属上级 and 直属上级工号. The one that is headed as an id counts.
    managers = [index for index, column in enumerate(columns) if column == "manager"]
    if any(headings[index].endswith(_OF_AN_ID) for index in managers):
        for index in (index for index in managers if not headings[index].endswith(_OF_AN_ID)):
            columns[index] = headings[index]
    if missing := [column for column in REQUIRED if column not in columns]:
        raise mistake(file, line, f"The header lacks the column `{missing[0]}`.", f"The usual one is: {usual_header()}")
    if twice := next((column for column in columns if column and columns.count(column) > 1), None):
        written = " and ".join(f"`{headings[index]}`" for index, column in enumerate(columns) if column == twice)
        raise mistake(file, line, f"The column `{twice}` is there twice, as {written}.", "Remove or rename one.")
    return columns
