"""A workspace's people file, in whichever of the two formats it is kept."""

import contextlib
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from config.files import on_disk, read_bytes, within_limit
from config.people import PEOPLE_FILE, PEOPLE_WORKBOOK, Directory
from config.people_file import as_csv
from config.people_file.beside import completed
from config.people_file.rows import Offices, directory_of
from config.people_file.table import count_known, mistake, statuses_in
from config.people_file.words import Status, usual_header
from config.people_settings import PeopleSettings
from config.problems import Origin, WorkspaceError
from config.settings import Settings
from config.sheets import is_workbook, version_of

if TYPE_CHECKING:
    from config.people_file.as_xlsx import XlsxFile


class PeopleFile:
    def __init__(self, name: str, content: bytes, mapping: PeopleSettings, remembered: Collection[str] = ()) -> None:
        """`remembered` holds the ids that a server has known. As managers, they need no row."""
        self.name, self.content, self.mapping, self._remembered = name, within_limit(name, content), mapping, remembered
        self.parsed: as_csv.CsvFile | XlsxFile
        if is_workbook(name):
            # openpyxl is slow to import, and every command reads the people.
            from config.people_file import as_xlsx

            self.parsed = as_xlsx.XlsxFile(name, content, mapping)
        else:
            self.parsed = as_csv.CsvFile(name, content, mapping)
        self.table = self.parsed.table

    def listed(self, settings: Settings) -> Directory:
        """What the file itself says."""
        offices = settings.offices
        names = {other.lower(): name for name, office in offices.items() for other in office.also_called}
        names |= {name: name for name in offices}
        if self.mapping.default_office in offices:
            names[""] = self.mapping.default_office
        languages = {name: office.language for name, office in offices.items() if office.language}
        is_export = self.mapping != PeopleSettings()
        return directory_of(self.table, Offices(names, languages), self._remembered, is_export=is_export)

    def directory(self, root: Path, settings: Settings, origin: Origin) -> Directory:
        """With the roles and departments that are kept beside it."""
        return completed(self.listed(settings), root, settings, origin)


def usual_paths(root: Path) -> list[Path]:
    """Windows and macOS pay no heed to letter case, so a file may arrive as `people.CSV`."""
    return sorted(path for path in root.glob("*") if path.name.lower() in (PEOPLE_FILE, PEOPLE_WORKBOOK))


def _names(root: Path, mapping: PeopleSettings) -> list[str]:
    return [mapping.file] if mapping.file else [path.name for path in usual_paths(root)]


def people_paths(root: Path, mapping: PeopleSettings) -> list[Path]:
    """All that the directory is read from, besides errand.yaml."""
    return [on_disk(root, name) for name in (*_names(root, mapping), mapping.departments_file) if name]


def read_people_file(root: Path, mapping: PeopleSettings, remembered: Collection[str] = ()) -> PeopleFile:
    present = _names(root, mapping)
    if not present:
        fix = f"Save the list of people under one of these names, with the header: {usual_header()}"
        if misnamed := next(root.glob("[Pp]eople*"), None):
            fix = f"If {misnamed.name} is the list of people, save it under one of these names."
        fix += " Or name an export as `people.file` in errand.yaml."
        raise mistake(PEOPLE_FILE, None, f"There is neither {PEOPLE_FILE} nor {PEOPLE_WORKBOOK}.", fix)
    if len(present) > 1:
        raise mistake(present[1], None, f"{present[0]} is there too.", "Keep only one of them.")
    if mapping.file:
        version_of(root, mapping.file)
    return PeopleFile(present[0], read_bytes(root, present[0]), mapping, remembered)


def read_statuses(root: Path, mapping: PeopleSettings) -> dict[str, Status | None]:
    """By id, as far as a file with mistakes can be read. None is a status that is not understood."""
    from config.people_file import as_xlsx

    statuses: dict[str, Status | None] = {}
    for name in _names(root, mapping):
        with contextlib.suppress(WorkspaceError):
            content = read_bytes(root, name)
            if is_workbook(name):
                sheets = as_xlsx.Book(name, content).grids
                grids = [grid for title, grid in sheets.items() if mapping.sheet in (None, title)]
            else:
                grids = [as_csv.loose_grid(name, content, partial(count_known, mapping))]
            for found in (statuses_in(grid, mapping) for grid in grids):
                statuses |= {key: status for key, status in found.items() if statuses.get(key) != "left"}
    return statuses


def parse_people(text: str, offices: Collection[str]) -> Directory:
    table = PeopleFile(PEOPLE_FILE, text.encode(), PeopleSettings()).table
    return directory_of(table, Offices({name: name for name in offices}, {}))
