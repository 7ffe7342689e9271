"""Named columns of a CSV or XLSX file that people keep in the workspace."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from config.files import on_disk, read_bytes
from config.people_file import as_csv
from config.people_file.headings import positions_of
from config.people_file.table import Grid, header_line_of, mistake, tidy
from config.problems import suggest


class Version(NamedTuple):
    root: Path
    file: str
    stamp: tuple[int, ...]


class Sheet(NamedTuple):
    # Whatever stands above the header.
    title: str
    # By column, as it is written.
    headings: dict[str, str]
    # By line, those that have any of the columns.
    rows: dict[int, dict[str, str]]


def is_workbook(file: str) -> bool:
    return PurePosixPath(file).suffix.lower() == ".xlsx"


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


def read_columns(
    root: Path, file: str, sheet: str | None, columns: Mapping[str, Sequence[str]], optional: Collection[str] = ()
) -> Sheet:
    """`columns` gives the headings that each may have, of which the first counts. Raises WorkspaceError."""

    def found_in(cells: Sequence[str]) -> dict[str, list[int]]:
        header = list(map(tidy, cells))
        found = {name: [positions_of(each, header) for each in headings] for name, headings in columns.items()}
        return {name: next(filter(None, places)) for name, places in found.items() if any(places)}

    def count(cells: Sequence[str]) -> int:
        return len(found_in(cells))

    def is_complete(grid: Grid) -> bool:
        return not columns.keys() - found_in(grid.get(header_line_of(grid, count), ())).keys() - {*optional}

    version_of(root, file)
    content = read_bytes(root, file)
    if is_workbook(file):
        # openpyxl is slow to import.
        from config.people_file import as_xlsx

        book = as_xlsx.Book(file, content)
        title = book.choose(sheet, count, is_complete)
        grid = book.grids.get(title, {})
        book.formulas_of(title, line := header_line_of(grid, count))
    else:
        text = as_csv.SeparatedText(file, content, count)
        grid = text.grid
        text.refuse_long_rows(line := header_line_of(grid, count))
    header = [tidy(cell) for cell in grid.get(line, ())]
    positions = found_in(header)
    for name, headings in columns.items():
        if name not in positions and name not in optional:
            fix = suggest(headings[0], filter(None, header), otherwise="Or add the column.")
            raise mistake(file, line, f"There is no column `{headings[0]}`.", fix)
        if len(positions.get(name, ())) > 1:
            raise mistake(file, line, f"The column `{header[positions[name][0]]}` is there twice.", "Remove one.")

    def by_column(cells: Sequence[str]) -> dict[str, str]:
        return {name: tidy(cells[index]) if index < len(cells) else "" for name, [index] in positions.items()}

    written = by_column(header)
    rows = {below: by_column(cells) for below, cells in grid.items() if below > line}
    rows = {below: cells for below, cells in rows.items() if any(cells.values()) and cells != written}
    return Sheet(" ".join(cell for above, cells in grid.items() if above < line for cell in cells), written, rows)
