"""What `errand check` finds in the workflows' tables of approvers."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, islice, product

from config.approver_rows import ApproverRow
from config.approver_tables import ApproverTable, agree, approvers_in, best_rows, values_in
from config.people import Directory
from config.people_file.headings import heading_key
from config.problems import Problem, WorkspaceError, suggest
from config.workflows import Workflow
from config.workspace import Workspace

_STOPS = "A request that it fits stops with a ticket."
# Looking for rows that tie only in part takes a look-up for each pair.
_MAX_PAIRS = 200


def table_problems(workspace: Workspace) -> set[Problem]:
    """A row's faults are warnings, since someone's leaving must not stop every other request."""
    problems: set[Problem] = set()
    for workflow in workspace.definitions.workflows.values():
        for table in workflow.tables.values():
            try:
                rows = table.rows(workspace.root)
            except WorkspaceError as error:
                problems.update(error.problems)
                continue
            faults = [
                *_approver_faults(rows, workspace.directory),
                *_unknown_values(rows, table, workflow, workspace),
                *_ties(rows, table, workspace.directory),
            ]
            problems.update(Problem(table.file, line, message, fix, "warning") for line, message, fix in faults)
            problems.update(_other_currencies(rows, table, workspace.settings.currencies.base))
    return problems


# Its line, what is wrong, and the fix.
_Fault = tuple[int | None, str, str]


def _approver_faults(rows: Sequence[ApproverRow], directory: Directory) -> Iterator[_Fault]:
    if not rows:
        yield None, "The table has no rows, so every request stops with a ticket.", "Add them below the header."
    for row in rows:
        if not row.approvers:
            yield row.line, f"Row {row.line} names no approver. {_STOPS}", "Name one, or remove it if it is a note."
        for cell in approvers_in(row, directory):
            if (person := directory.find(cell)) is None:
                fix = "Write an id, an e-mail, a name that only one person has, or `name (id)`."
                yield row.line, f"`{cell}` in row {row.line} is not one person of the directory. {_STOPS}", fix
            elif person.id in directory.left:
                yield row.line, f"`{cell}` in row {row.line} has left. {_STOPS}", "Name their successor."


def _unknown_values(
    rows: Sequence[ApproverRow], table: ApproverTable, workflow: Workflow, workspace: Workspace
) -> Iterator[_Fault]:
    """Such a row never fits, so its requests would go to the approver of a more general one."""
    directory = workspace.directory
    for column, template in table.same.items():
        if (fact := _directory_column(template, workflow)) is None:
            continue
        if fact == "department":
            known, noun = [department.name for department in directory.departments], "one department"
        else:
            known, noun = sorted({person.facts.get(fact, "") for person in directory} - {""}), f"anyone's `{fact}`"
        keys = set(map(heading_key, known))
        for row in rows:
            cell = row.same[column]
            for value in [] if heading_key(cell) in keys else values_in(cell):
                is_known = directory.departments.get(value) if fact == "department" else directory.find(value)
                if not (is_known or heading_key(value) in keys):
                    yield (
                        row.line,
                        f"`{value}` in row {row.line} is not {noun}, so it fits nothing.",
                        suggest(value, known),
                    )


def _directory_column(template: object, workflow: Workflow) -> str | None:
    """The column of the directory that a template gives, if it gives just that."""
    if not (found := re.fullmatch(r"\{\{\s*(\w+)(?:\.(\w+))?\s*\}\}", str(template).strip())):
        return None
    if found[1] == "requester":
        return found[2]
    return workflow.inputs[found[1]].directory_column if found[1] in workflow.inputs else None


def _ties(rows: Sequence[ApproverRow], table: ApproverTable, directory: Directory) -> Iterator[_Fault]:
    for first, second in _alike(rows, directory):
        if not agree([first, second], directory):
            yield _tie(first, second)
    # Rows that are each the nearer in another column tie for a request that both fit.
    crossing = (pair for pair in combinations(rows if len(rows) <= _MAX_PAIRS else (), 2) if _cross(*pair))
    for first, second in islice(crossing, _MAX_PAIRS):
        best = best_rows(rows, _fitting_both(first, second, table), directory)
        if first in best and second in best and not agree([first, second], directory):
            yield _tie(first, second)


def _tie(first: ApproverRow, second: ApproverRow) -> _Fault:
    message = f"Rows {first.line} and {second.line} can fit equally, and name different approvers."
    return second.line, f"{message} Such a request stops with a ticket.", "Remove one, or add a row for that case."


def _alike(rows: Sequence[ApproverRow], directory: Directory) -> Iterator[tuple[ApproverRow, ApproverRow]]:
    """Those with the same limits, and a value in common in each column."""

    def values(cell: str) -> set[str]:
        found = ((directory.departments.get(value), value) for value in values_in(cell))
        return {heading_key(department.name if department else value) for department, value in found} or {""}

    seen: dict[object, ApproverRow] = {}
    for row in rows:
        for case in islice(product(*map(values, row.same.values())), _MAX_PAIRS):
            if (first := seen.setdefault((case, *row.limits.items()), row)) is not row:
                yield first, row


def _cross(first: ApproverRow, second: ApproverRow) -> bool:
    ones, others = ({column for column, cell in row.same.items() if cell} for row in (first, second))
    return bool(ones - others and others - ones)


def _fitting_both(first: ApproverRow, second: ApproverRow, table: ApproverTable) -> ApproverTable:
    """As it would be filled in for a request that fits both rows, if there can be one."""

    def limits(column: str) -> list[Decimal]:
        return [row.limits[column] for row in (first, second) if column in row.limits]

    same = {column: next(iter(values_in(first.same[column] or second.same[column])), "") for column in table.same}
    up_to = {column: min(limits(column), default=Decimal(10**15)) for column in table.up_to}
    above = {column: max(limits(column), default=Decimal(0)) + 1 for column in table.above}
    return table.model_copy(update={"same": same, "up_to": up_to, "above": above})


def _other_currencies(rows: Sequence[ApproverRow], table: ApproverTable, base: str) -> Iterator[Problem]:
    """A limit is compared as a bare number."""
    for row in rows:
        for column, codes in row.currencies.items():
            is_converted = ".amount" not in str((table.up_to | table.above)[column])
            if is_converted and codes and base not in codes:
                message = f"The `{column}` of row {row.line} is in {codes[0]}, and amounts are compared in {base}."
                yield Problem(table.file, row.line, message, f"Write the limit in {base}.")
