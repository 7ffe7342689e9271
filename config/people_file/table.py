"""Finding the header and the rows among a file's cells, whichever format they came from."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby, islice

from config.departments import HEAD, PATH, path_in
from config.people_file.headings import Columns, checked_columns, columns_in, known_columns
from config.people_file.words import (
    CHINESE,
    REQUIRED,
    Status,
    code_columns,
    column_called,
    flags_a_leaver,
    is_blank,
    status_called,
    usual_header,
)
from config.people_settings import PeopleSettings
from config.problems import Problem, WorkspaceError

# Each record's cells, by the line on which it starts.
Grid = Mapping[int, Sequence[str]]
# How many of the headings that are looked for a row has.
CountHeadings = Callable[[Sequence[str]], int]

HEADER_WITHIN = 50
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

    @cached_property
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


def header_line_of(grid: Grid, count_headings: CountHeadings) -> int:
    """Of the first rows, the one with the most known headings. A title may well hold one of them."""
    return max(islice(grid, HEADER_WITHIN), key=lambda line: count_headings(grid[line]), default=1)


def count_known(mapping: PeopleSettings, cells: Sequence[str]) -> int:
    return len(known_columns(cells, mapping))


def has_people(grid: Grid, mapping: PeopleSettings) -> bool:
    columns = columns_in(_header(grid, mapping)[1], mapping)
    return all(column in columns or (column == "office" and mapping.default_office) for column in REQUIRED)


def _header(grid: Grid, mapping: PeopleSettings) -> tuple[int, list[str]]:
    line = header_line_of(grid, partial(count_known, mapping))
    return line, [tidy(cell) for cell in grid.get(line, ())]


def table_of(file: str, grid: Grid, mapping: PeopleSettings) -> Table:
    header_line, header = _header(grid, mapping)
    if count_known(mapping, header) < 2:
        message = "No header with the columns `id` and `name` was found."
        fix = f"Give its headings under `people.columns` in errand.yaml, or start the file with: {usual_header()}"
        raise mistake(file, 1, message, fix)
    columns = checked_columns(file, header_line, header, mapping)
    rows, headings = [], _by_column(columns, header, mapping)
    for line, cells in grid.items():
        row = Row(line, _by_column(columns, cells, mapping))
        is_usual_header = (column_called(row["id"]), column_called(row["name"])) == ("id", "name")
        repeats_header = is_usual_header or (row["id"], row["name"]) == (headings["id"], headings["name"])
        if line > header_line and any(row.cells.values()) and not repeats_header:
            rows.append(row)
    return Table(file, header_line, columns.names, rows)


def statuses_in(grid: Grid, mapping: PeopleSettings) -> dict[str, Status | None]:
    """By id, whatever else is wrong with the file. None is a status that is not understood."""
    columns = columns_in(_header(grid, mapping)[1], mapping)
    if "id" not in columns:
        return {}
    rows = [Row(line, _by_column(columns, cells, mapping)) for line, cells in grid.items()]
    # A stray separator pushes a row's last cell beyond the header.
    if columns.names[-1] == "status":
        for row in (row for row in rows if any(grid[row.line][len(columns.names) :])):
            row.cells["status"] = _usual_status(tidy(grid[row.line][-1]), mapping)
    # Of two rows for one id, the one that says "left" counts.
    return {row.id: row.status for row in sorted(rows, key=lambda row: row.has_left)}


def _by_column(columns: Columns, written: Sequence[str], mapping: PeopleSettings) -> dict[str, str]:
    padded = [*map(tidy, written), *[""] * len(columns.names)]
    cells = {column: cell for column, cell in zip(columns.names, padded, strict=False) if column}
    for column, positions in columns.joined.items():
        # Where the sync has had to add the column itself, its cell counts.
        cells[column] = cells.get(column) or _joined(column, [padded[index] for index in positions], columns)
    for column in code_columns() & cells.keys():
        # A Chinese keyboard types `１００１`, and a script saves `1001.0`. As an id, each is `1001`.
        cells[column] = re.sub(r"^(\d+)\.0$", r"\1", unicodedata.normalize("NFKC", cells[column]))
    if "status" in cells:
        cells["status"] = _usual_status(cells["status"], mapping)
    if mapping.department_separator:
        for column in cells.keys() & {"department", PATH}:
            cells[column] = cells[column].replace(mapping.department_separator, "/")
    own = path_in(cells.get("department", ""))[-1:]
    if cells.get(PATH) and own and own[0] not in path_in(cells[PATH]):
        # The levels may end above someone's own department.
        cells[PATH] += f"/{own[0]}"
    if mapping.head_marks and HEAD in cells:
        cells[HEAD] = "yes" if cells[HEAD].lower() in map(str.lower, mapping.head_marks) else ""
    return cells


def _joined(column: str, parts: list[str], columns: Columns) -> str:
    if len(parts) == 1:
        return parts[0]
    parts = [part for part in parts if not is_blank(part)]
    if column in ("department", PATH):
        # Some exports fill the levels that someone lacks with the last one that they have.
        return "/".join(part for part, _ in groupby(parts))
    if column == "name" and all(map(CHINESE.search, parts)):
        return "".join(reversed(parts) if columns.is_given_name_first else parts)
    return " ".join(parts)


def _usual_status(written: str, mapping: PeopleSettings) -> str:
    own = (status for status, words in mapping.statuses if written.lower() in map(str.lower, words))
    return next(own, "").replace("_", " ") or written
