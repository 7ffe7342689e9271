"""The manager of a row, whom an export may give by id, by e-mail, by name, or by a name beside an id."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from config.people_file.headings import manager_name_column
from config.people_file.table import Row, Table
from config.people_file.words import is_blank
from config.person_cells import PersonCells
from config.problems import Problem, suggest


def with_manager_ids(rows: list[Row], remembered: Collection[str], *, is_export: bool) -> list[Row]:
    """A cell that names nobody, or several people, stays as it is."""
    ids = {"", *remembered, *(row.id for row in rows)}
    if written := {row["manager"] for row in rows if row.manager not in ids}:
        people = _cells(rows)
        found = {cell: {""} if is_blank(cell) else people.ids_in(cell) for cell in written}
        sure = {cell: meant.pop() for cell, meant in found.items() if len(meant) == 1}
        rows = [_under(row, sure[row["manager"]]) if row["manager"] in sure else row for row in rows]
    # Some systems need a manager for everyone, and so make the person at the top their own.
    tops = [row for row in rows if row.manager in ("", row.id) and not row.has_left]
    return [_under(row, "") if is_export and [row] == tops else row for row in rows]


def unknown_manager(row: Row, by_id: Mapping[str, Row]) -> tuple[str, str]:
    """What is wrong, and the fix."""
    if namesakes := sorted(_cells(list(by_id.values())).ids_in(row["manager"])):
        fix = f"Write {' or '.join(f'`{each}`' for each in namesakes)}, or give a column of ids as `manager`."
        return f"The manager `{row['manager']}` is the name of several people.", fix
    fix = suggest(row.manager, by_id, otherwise="Leave it empty for someone with no manager.")
    return f"The manager `{row.manager}` is not an id in this file.", fix


def other_manager_names(table: Table, active: list[Row], by_id: Mapping[str, Row]) -> Iterator[Problem]:
    """Where a manager's name stands beside their id, and is somebody else's."""
    if not (active and (column := manager_name_column(list(active[0].cells)))):
        return
    people = _cells(list(by_id.values()))
    for row in active:
        # A name that is nobody's may be a nickname.
        named = people.ids_in(row[column])
        if named and row.manager not in named and named != {row.id}:
            counts = f"`{row.manager}`" if row.manager else "nobody"
            message = f"The manager of `{row.id}` is {counts}, though the column `{column}` says `{row[column]}`."
            yield Problem(table.file, row.line, message, "Correct one of the two.", "warning")


def _cells(rows: Sequence[Row]) -> PersonCells:
    return PersonCells((row.id, row["name"], row["email"]) for row in rows if row.id)


def _under(row: Row, manager: str) -> Row:
    return Row(row.line, row.cells | {"manager": manager})
