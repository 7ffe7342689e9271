"""Named columns of a CSV or XLSX file that people keep in the workspace."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from config.files import on_disk, read_bytes
from config.people_file import as_csv
from config.people_file.table import HEADER_WITHIN, Grid, mistake, tidy
from config.problems import suggest


class Version(NamedTuple):
    root: Path
    file: str
    stamp: tuple[int, ...]


def sheet_path(file: str) -> str:
    path = PureWindowsPath(file)
    if path.suffix.lower() not in (".csv", ".tsv", ".txt", ".xlsx", ".xlsm"):
        raise ValueError(f"`{file}` is neither CSV nor XLSX. Save it as one of these.")
    if path.anchor or ".." in path.parts:
        raise ValueError(
            f"`{file}` is outside the workspace. Copy it there, and write a path such as data/{path.name}."
        )
    return path.as_posix()


def is_workbook(file: str) -> bool:
    return PurePosixPath(file).suffix.lower() in (".xlsx", ".xlsm")


def version_of(root: Path, file: str) -> Version:
    """Raises WorkspaceError."""
    try:
        path = on_disk(root, file).resolve()
        status = path.stat()
    except (OSError, RuntimeError, ValueError):
        raise mistake(file, None, "There is no such file.", "Put it in the workspace, or correct its path.") from None
    if not path.is_relative_to(root.resolve()) or not path.is_file():
        raise mistake(file, None, "This is not a file inside the workspace.", "Copy it there, instead of linking it.")
    return Version(root, file, (status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def heading_key(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())


def position_of(column: str, cells: Sequence[str]) -> list[int]:
    """Where a heading stands. It may have a star or a hint that `column` lacks, as `*金额（万元）` has."""
    wanted, keys = heading_key(column), [heading_key(cell) for cell in cells]
    exact = [index for index, key in enumerate(keys) if key == wanted]
    return exact or [index for index, key in enumerate(keys) if re.sub(r"\(.*?\)|[*:]", "", key) == wanted]


def read_columns(
    root: Path, file: str, sheet: str | None, columns: Collection[str]
) -> tuple[dict[str, str], dict[int, dict[str, str]]]:
    """Each column's heading as it is written, and by line the rows that have any of them. Raises WorkspaceError."""

    def count(cells: Sequence[str]) -> int:
        return sum(bool(position_of(column, cells)) for column in columns)

    def header_line(grid: Grid) -> int:
        return max(islice(grid, HEADER_WITHIN), key=lambda line: count(grid[line]), default=1)

    content = read_bytes(root, file)
    if is_workbook(file):
        # openpyxl is slow to import.
        from config.people_file import as_xlsx

        book = as_xlsx.Book(file, content)
        title = book.choose(sheet, lambda grid: count(grid.get(header_line(grid), ())), len(columns))
        grid = book.grids.get(title, {})
        book.formulas_of(title, header_line(grid))
    else:
        text = as_csv.SeparatedText(file, content, count)
        grid = text.grid
        text.refuse_long_rows(header_line(grid))
    line = header_line(grid)
    header = grid.get(line, ())
    positions = {column: _one_position(file, line, column, header) for column in columns}
    headings = {column: tidy(header[index]) for column, index in positions.items()}
    rows = {
        below: {column: tidy(cells[index]) if index < len(cells) else "" for column, index in positions.items()}
        for below, cells in grid.items()
        if below > line
    }
    return headings, {below: cells for below, cells in rows.items() if any(cells.values()) and cells != headings}


def _one_position(file: str, line: int, column: str, header: Sequence[str]) -> int:
    found = position_of(column, header)
    if not found:
        fix = suggest(column, filter(None, map(tidy, header)), otherwise="Or add the column.")
        raise mistake(file, line, f"There is no column `{column}`.", fix)
    if len(found) > 1:
        raise mistake(file, line, f"The column `{column}` is there twice.", "Remove or rename one.")
    return found[0]
