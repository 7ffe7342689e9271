"""The directory that a table's rows describe, or each mistake in them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from config.messengers import account_columns
from config.people import Directory, Person, some_of
from config.people_file.managers import other_manager_names, unknown_manager, with_manager_ids
from config.people_file.table import Row, Table
from config.people_file.words import CHINESE, is_leaving_date, language_called, own_columns, roles_in, status_called
from config.problems import Problem, WorkspaceError, suggest
from config.text import Language

# What is wrong, and the fix.
Fault = tuple[str, str]

_SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!")
_TOTAL = re.compile(r"(?:合计|总计|小计|共计|(?:grand )?total(?![a-z])).*|.*[:：].*", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Offices:
    # The office for each of its names, in small letters.
    by_name: Mapping[str, str]
    languages: Mapping[str, Language]


def directory_of(
    table: Table, offices: Offices, remembered: Collection[str] = (), *, is_export: bool = False
) -> Directory:
    """A manager who is `remembered` needs no row. Nobody edits an export, so its notes and totals are no errors."""
    notes = {row.line for row in table.rows if is_export and _is_note(row)}
    waiting = {row.line for row in table.rows if status_called(row["status"]) == "not_started"}
    rows = [row for row in table.rows if row.line not in notes and row.line not in waiting]
    rows = with_manager_ids(rows, remembered, is_export=is_export)
    by_id = {name: Row(0, {"id": name}) for name in remembered} | {row.id: row for row in reversed(rows) if row.id}
    active = [row for row in rows if not row.has_left]
    faults = [(row, fault) for row in rows for fault in _faults_of_anyone(row)]
    faults += [(row, fault) for row in active for fault in _faults_of_active(row, offices.by_name)]
    faults += _repeats(rows, "id")
    for column in account_columns():
        faults += _repeats(active, column.name)
    sound: set[str] = set()
    faults += [found for row in active if row.id for found in _line_faults(row, by_id, sound)]
    if faults:
        raise WorkspaceError(*(Problem(table.file, row.line, *fault) for row, fault in faults))
    people = [_person(row, _active_manager(row, by_id), offices) for row in active]
    leavers = [_person(row, _active_manager(row, by_id), offices) for row in rows if row.has_left]
    warnings = [
        *_departed_managers(table.file, active, by_id),
        *_unread_statuses(table),
        *_leaving_dates(table, active),
        *other_manager_names(table, active, by_id),
        *_unused(table.file, notes, "are notes or totals", "If one is a person, fill in their name and office."),
        *_unused(table.file, waiting, "are of people who have not started", "Change their status when they start."),
    ]
    return Directory(people, table.file, warnings, left=leavers)


def _is_note(row: Row) -> bool:
    if any(row[column] for column in ("office", "email", "manager", "status")):
        return False
    return not row["name"] or any(
        _TOTAL.fullmatch(cell) for cell in (row["id"], row["name"], *[*row.cells.values()][:1])
    )


def _unused(file: str, lines: Collection[int], why: str, fix: str) -> Iterator[Problem]:
    if lines:
        message = f"These rows {why}, and are not used: {some_of([str(line) for line in sorted(lines)])}."
        yield Problem(file, min(lines), message, fix, "warning")


def _faults_of_anyone(row: Row) -> Iterator[Fault]:
    if re.fullmatch(r"\d(\.\d+)?E\+\d+", row["id"]):
        yield f"Excel has rounded the id `{row['id']}`.", "Format the column as text, and type the id again."
    elif not re.fullmatch(r"[\w.@-]{1,64}", row["id"]):
        message = f"`{row['id']}` is not a usable id." if row["id"] else "This row has no id."
        yield message, "Use up to 64 letters, digits, or . _ - @. Remove a row that is a note or a total."
    if status_called(row["status"]) is None:
        yield (
            f"`{row['status']}` is not a status.",
            "Use active (在职), left (离职) or nothing, or list the word under `people.statuses` in errand.yaml.",
        )


def _faults_of_active(row: Row, offices: Collection[str]) -> Iterator[Fault]:
    """A leaver's row is only a record: their office may have closed since."""
    if not any(row[column] for column in ("name", "office", "language")):
        yield "This row has no name, office or language.", "Fill them in. Remove a row that is a note or a total."
        return
    if not row["name"]:
        yield f"`{row['id']}` has no name.", "Fill in the name that colleagues should see."
    if row["office"].lower() not in offices:
        fix = suggest(row["office"], offices, otherwise="Or add this name to an office's `also_called`.")
        yield f"`{row['office']}` is not an office in errand.yaml.", fix
    for accounts in account_columns():
        account = row[accounts.name]
        if account and accounts.pattern and not re.fullmatch(accounts.pattern, accounts.normalise(account)):
            yield f"`{account}` is not {accounts.called}.", accounts.fix
    for column in ("name", "email", "roles"):
        if row[column] in _SPREADSHEET_ERRORS:
            yield f"The {column} cell holds the error `{row[column]}`.", "Correct its formula, or type the value."


def _repeats(rows: list[Row], column: str) -> Iterator[tuple[Row, Fault]]:
    lines: dict[str, int] = {}
    for row in rows:
        if row[column] and (first := lines.setdefault(row[column].lower(), row.line)) != row.line:
            yield row, (f"The {column} `{row[column]}` is on line {first} too.", "Give each person their own.")


def _line_from(row: Row, by_id: Mapping[str, Row], *, past_the_active: bool = False) -> list[Row]:
    """The row and those above it, up to the first who has not left. It ends where it would repeat."""
    line = {row.id: row}
    while (above := by_id.get(row.manager)) and above.id not in line:
        line[above.id] = row = above
        if not (past_the_active or above.has_left):
            break
    return list(line.values())


def _line_faults(row: Row, by_id: Mapping[str, Row], sound: set[str]) -> Iterator[tuple[Row, Fault]]:
    """Of the row, and of the leavers directly above it. Anyone further up has their own turn.

    `sound` gathers those whose line is known to end, so that no line is walked twice.
    """
    if row.id in sound or (row.manager in sound and not by_id[row.manager].has_left):
        sound.add(row.id)
        return
    line = _line_from(row, by_id, past_the_active=True)
    top = line[-1]
    if not top.manager:
        sound.update(member.id for member in line)
    elif all(above.has_left for above in line[1:]) and top.manager not in by_id:
        yield top, unknown_manager(top, by_id)
    elif top.manager in by_id and (top.manager == row.id or all(above.has_left for above in line[1:])):
        loop = " > ".join([*(each.id for each in line), top.manager])
        yield row, (f"The reporting line loops: {loop}.", "Change one of these managers.")


def _active_manager(row: Row, by_id: Mapping[str, Row]) -> str | None:
    return next((above.id for above in _line_from(row, by_id)[1:] if not above.has_left), None)


def _departed_managers(file: str, active: list[Row], by_id: Mapping[str, Row]) -> Iterator[Problem]:
    teams: dict[str, list[str]] = defaultdict(list)
    for row in active:
        if row.manager and by_id[row.manager].has_left:
            teams[row.manager].append(row.id)
    for leaver, team in teams.items():
        successor = _active_manager(by_id[leaver], by_id)
        now = f"`{successor}`" if successor else "nobody"
        message = f"`{leaver}` has left, so {now} now stands as the manager of {some_of(team)}."
        yield Problem(file, by_id[leaver].line, message, "Name their new manager.", "warning")


def _unread_statuses(table: Table) -> Iterator[Problem]:
    if "status" in table.columns:
        return
    for column in (column for column in table.columns if column not in own_columns()):
        if marked := [row for row in table.rows if status_called(row[column]) == "left" and not row.has_left]:
            message = f"`{marked[0].id}` counts as active, though the column `{column}` says `{marked[0][column]}`."
            yield Problem(table.file, marked[0].line, message, "If it tells who has left, head it `status`.", "warning")


def _leaving_dates(table: Table, active: list[Row]) -> Iterator[Problem]:
    for column in filter(is_leaving_date, table.columns):
        if dated := [row for row in active if any(map(str.isdigit, row[column]))]:
            message = f"The column `{column}` has a date for {some_of([row.id for row in dated])}, who count as active."
            yield Problem(table.file, dated[0].line, message, "Set their `status` to left when they go.", "warning")


def _person(row: Row, manager: str | None, offices: Offices) -> Person:
    office = offices.by_name.get(row["office"].lower(), "")
    usual_language = offices.languages.get(office) or ("zh" if CHINESE.search(row["name"]) else "en")
    return Person(
        id=row.id,
        name=" ".join(row["name"].split()),
        email=row["email"],
        office=office,
        language=language_called(row["language"]) or usual_language,
        manager=manager,
        roles=roles_in(row["roles"]),
        accounts={column.name: column.normalise(row[column.name]) for column in account_columns() if row[column.name]},
        columns={column: cell for column, cell in row.cells.items() if column not in own_columns()},
    )
