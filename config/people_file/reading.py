"""A workspace's people file, in whichever of the two formats it is kept."""

import contextlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from config.files import read_bytes, within_limit
from config.people import PEOPLE_FILE, PEOPLE_WORKBOOK, Directory
from config.people_file import as_csv
from config.people_file.rows import directory_of
from config.people_file.table import mistake, statuses_in
from config.people_file.words import Status, usual_header
from config.problems import WorkspaceError
from config.settings import Office

if TYPE_CHECKING:
    from config.people_file.as_xlsx import XlsxFile


class PeopleFile:
    def __init__(self, name: str, content: bytes, remembered: Collection[str] = ()) -> None:
        """`remembered` holds the ids that a server has known. As managers, they need no row."""
        self.name, self.content, self._remembered = name, within_limit(name, content), remembered
        self.parsed: as_csv.CsvFile | XlsxFile
        if name.lower() == PEOPLE_WORKBOOK:
            # openpyxl is slow to import, and every command reads the people.
            from config.people_file import as_xlsx

            self.parsed = as_xlsx.XlsxFile(name, content)
        else:
            self.parsed = as_csv.CsvFile(name, content)
        self.table = self.parsed.table

    def directory(self, offices: Mapping[str, Office]) -> Directory:
        other_names = {other.lower(): name for name, office in offices.items() for other in office.also_called}
        return directory_of(self.table, other_names | {name: name for name in offices}, self._remembered)


def people_paths(root: Path) -> list[Path]:
    """Windows and macOS pay no heed to letter case, so a file may arrive as `people.CSV`."""
    return sorted(path for path in root.glob("*") if path.name.lower() in (PEOPLE_FILE, PEOPLE_WORKBOOK))


def read_people_file(root: Path, remembered: Collection[str] = ()) -> PeopleFile:
    present = [path.name for path in people_paths(root)]
    if not present:
        fix = f"Save the list of people under one of these names, with the header: {usual_header()}"
        if misnamed := next(root.glob("[Pp]eople*"), None):
            fix = f"If {misnamed.name} is the list of people, save it under one of these names."
        raise mistake(PEOPLE_FILE, None, f"There is neither {PEOPLE_FILE} nor {PEOPLE_WORKBOOK}.", fix)
    if len(present) > 1:
        raise mistake(present[1], None, f"{present[0]} is there too.", "Keep only one of them.")
    return PeopleFile(present[0], read_bytes(root, present[0]), remembered)


def read_statuses(root: Path) -> dict[str, Status | None]:
    """By id, as far as a file with mistakes can be read. None is a status that is not understood."""
    from config.people_file import as_xlsx

    statuses: dict[str, Status | None] = {}
    for name in (path.name for path in people_paths(root)):
        read_grids = as_xlsx.loose_grids if name.lower() == PEOPLE_WORKBOOK else as_csv.loose_grids
        with contextlib.suppress(WorkspaceError):
            for grid in read_grids(name, read_bytes(root, name)):
                statuses |= {key: status for key, status in statuses_in(grid).items() if statuses.get(key) != "left"}
    return statuses


def parse_people(text: str, offices: Collection[str]) -> Directory:
    return directory_of(PeopleFile(PEOPLE_FILE, text.encode()).table, {name: name for name in offices})
