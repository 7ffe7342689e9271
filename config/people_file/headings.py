"""Which of a file's columns holds what: by the mapping in errand.yaml, and otherwise by the usual headings."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from config.departments import HEAD, PATH
from config.people_file.words import REQUIRED, bare, column_called, level_of, preferred_headings, usual_header
from config.people_settings import PeopleSettings
from config.problems import Problem, WorkspaceError, suggest

# The manager's name, where their id has a column too.
MANAGER_NAME = "manager_name"
_OF_AN_ID = ("工号", "id")


@dataclass(frozen=True)
class Columns:
    # By position. A column without a heading is "".
    names: list[str]
    # Further columns, each put together from those at these positions.
    joined: dict[str, list[int]]
    # True if the name is joined from columns that have the given name first, which a Chinese name does not.
    is_given_name_first: bool

    def __contains__(self, column: str) -> bool:
        return column in self.names or column in self.joined


def heading_key(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def positions_of(heading: str, header: Sequence[str]) -> list[int]:
    """In the file it may have a star or a hint, as `*金额（万元）` has."""
    wanted, keys = heading_key(heading), [heading_key(cell) for cell in header]
    exact = [index for index, key in enumerate(keys) if key == wanted]
    return exact or [index for index, key in enumerate(keys) if re.sub(r"\(.*?\)|[*:]", "", key) == wanted]


def columns_in(header: Sequence[str], mapping: PeopleSettings) -> Columns:
    """Whatever is wrong with the header."""
    header = [heading.lower() for heading in header]
    names = _usual_names(header)
    # A file that needs no help keeps the meaning that it has always had.
    is_export = mapping != PeopleSettings() or not set(names).issuperset(REQUIRED)
    chosen = _preferred(header, names) if is_export else {}
    for column, headings in mapping.columns.items():
        chosen[column] = [index for heading in headings for index in positions_of(heading, header)[:1]]
    joined: dict[str, list[int]] = {}
    for column, positions in chosen.items():
        for index in [index for index, name in enumerate(names) if name == column and [index] != positions]:
            if header[index] != column:
                names[index] = header[index]
            elif len(positions) == 1 or index in positions:
                names[index] = f"other_{column}"
        joined[column] = positions
    # The sync writes a column where it stands, so one that has no other use takes its new name.
    for column, positions in chosen.items():
        if len(positions) == 1 and names[positions[0]] not in chosen.keys() - {column} and column_called(column):
            names[joined.pop(column)[0]] = column
    joined = {column: positions for column, positions in joined.items() if positions}
    columns = Columns(names, joined, "name" in joined and joined["name"][:1] == _first_headed("given_name", header))
    _add_departments(header, columns)
    return columns


def known_columns(cells: Sequence[str], mapping: PeopleSettings) -> set[str]:
    """Those of them that show a row to be the header."""
    mapped = {column for column, headings in mapping.columns.items() if positions_of(headings[0], cells)}
    keys = set(map(bare, cells))
    return {
        *filter(None, map(column_called, cells)),
        *mapped,
        *(c for c in REQUIRED if keys & {*preferred_headings(c)}),
    }


def checked_columns(file: str, line: int, header: Sequence[str], mapping: PeopleSettings) -> Columns:
    def mistake(message: str, fix: str) -> WorkspaceError:
        return WorkspaceError(Problem(file, line, message, fix))

    for column, headings in mapping.columns.items():
        for heading in headings:
            if not (found := positions_of(heading, header)):
                message = f"There is no column `{heading}`, which `people.columns` gives for `{column}`."
                raise mistake(message, suggest(heading, filter(None, header)))
            if len(found) > 1:
                raise mistake(f"The column `{heading}` is there twice.", "Remove or rename one.")
    columns = columns_in(header, mapping)
    for column in REQUIRED:
        if column not in columns and not (column == "office" and mapping.default_office):
            fix = f"Give its heading under `people.columns` in errand.yaml. The usual header is: {usual_header()}"
            raise mistake(f"The header lacks the column `{column}`.", fix)
    names = columns.names
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        written = " and ".join(f"`{header[index].lower()}`" for index, name in enumerate(names) if name == twice)
        fix = "Remove or rename one, or say which counts under `people.columns` in errand.yaml."
        raise mistake(f"The column `{twice}` is there twice, as {written}.", fix)
    return columns


def _usual_names(header: list[str]) -> list[str]:
    # Beside a column's own name, its alias is just one more column: a file may have both `id` and `工号`.
    called = [(heading, column_called(heading)) for heading in header]
    names = [column if column and column not in header else heading for heading, column in called]
    # An export gives the manager twice, as in 直属上级 and 直属上级工号. The one that is headed as an id counts.
    managers = [index for index, name in enumerate(names) if name == "manager"]
    if any(header[index].endswith(_OF_AN_ID) for index in managers):
        for index in (index for index in managers if not header[index].endswith(_OF_AN_ID)):
            names[index] = header[index]
    return names


def _first_headed(column: str, header: list[str]) -> list[int]:
    keys = [bare(heading) for heading in header]
    return [keys.index(heading) for heading in preferred_headings(column) if heading in keys][:1]


def _preferred(header: list[str], names: list[str]) -> dict[str, list[int]]:
    """The headings of HR systems, for the columns that the usual ones leave open."""
    open_columns = [column for column in (*REQUIRED, "email", "status", "department") if column not in names]
    chosen = {column: _first_headed(column, header) for column in (*open_columns, "manager")}
    given, family = _first_headed("given_name", header), _first_headed("family_name", header)
    if given and family and "name" in open_columns:
        chosen["name"] = chosen["name"] or given + family
    return {column: positions for column, positions in chosen.items() if positions}


def _add_departments(header: list[str], columns: Columns) -> None:
    """These take no column's name away, so that what reads `一级部门` goes on working."""
    levels = sorted((level, index) for index, heading in enumerate(header) if (level := level_of(heading)))
    path = _first_headed(PATH, header) or [index for _, index in levels]
    if path and "department" not in columns:
        columns.joined["department"] = path
    elif path and PATH not in columns and "department" not in columns.joined:
        columns.joined[PATH] = path
    if HEAD not in columns and (head := _first_headed(HEAD, header)):
        columns.joined[HEAD] = head


def manager_name_column(columns: Sequence[str]) -> str | None:
    named = (name for name in columns if name != "manager" and bare(name) in preferred_headings(MANAGER_NAME))
    return next(named, None)
