"""A workflow's `tables`: spreadsheets in the workspace that say who approves what."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from config.approver_rows import ApproverRow, read_rows
from config.fields import Names, Spec
from config.people import Directory
from config.people_file.headings import heading_key
from config.people_file.words import yes_or_no
from config.people_settings import SheetPath
from config.problems import WorkspaceError

_BETWEEN_VALUES = re.compile(r"[,，;；、\n]")
# How far a cell is from a value: 0 is the same, 1 the department above, and so on.
Distances = tuple[float, ...]


class ApproverTable(Spec):
    file: SheetPath
    sheet: str | None = None
    # The column, or the columns, with the approvers.
    gives: Annotated[Names, Field(min_length=1)]
    # By column, a template for what the request has. An empty cell fits anything.
    same: dict[str, Any] = {}
    up_to: dict[str, Any] = {}
    above: dict[str, Any] = {}

    @model_validator(mode="after")
    def _one_use_for_each_column(self) -> Self:
        columns = [heading_key(column) for column in (*self.gives, *self.same, *self.up_to, *self.above)]
        if len(set(columns)) < len(columns):
            raise ValueError("a column is named twice. Give each to one of `gives`, `same`, `up_to` and `above`.")
        return self

    def rows(self, root: Path) -> Sequence[ApproverRow]:
        """Raises WorkspaceError."""
        columns = (self.gives, self.same, self.up_to, self.above)
        return read_rows(root, self.file, self.sheet, *map(tuple, columns))


def look_up(root: Path, table: ApproverTable, directory: Directory) -> list[str]:
    """The cells that name the approvers of the one best row, or none at all. The templates have been filled in."""
    try:
        best = best_rows(table.rows(root), table, directory)
    except (WorkspaceError, InvalidOperation):
        return []
    return approvers_in(best[0], directory) if best and agree(best, directory) else []


def best_rows(rows: Iterable[ApproverRow], table: ApproverTable, directory: Directory) -> list[ApproverRow]:
    """Those that fit the `same` columns most nearly, and of them, those with the tightest limits."""
    up_to = {column: _number(value) for column, value in table.up_to.items()}
    above = {column: _number(value) for column, value in table.above.items()}
    nearness: list[tuple[Distances, ApproverRow]] = []
    for row in rows:
        is_within = all(value <= row.limits.get(column, math.inf) for column, value in up_to.items())
        is_above = all(value > row.limits.get(column, -math.inf) for column, value in above.items())
        if is_within and is_above:
            found = [_distance(row.same[column], value, directory) for column, value in table.same.items()]
            if None not in found:
                nearness.append((tuple(distance for distance in found if distance is not None), row))
    return _unbeaten([(_headroom(row, table), row) for row in _unbeaten(nearness)])


def approvers_in(row: ApproverRow, directory: Directory) -> list[str]:
    # "Price, Tom" is one person.
    return [name for cell in row.approvers for name in ([cell] if directory.find(cell) else values_in(cell))]


def agree(rows: Iterable[ApproverRow], directory: Directory) -> bool:
    def ids(row: ApproverRow) -> tuple[str, ...]:
        return tuple(person.id if (person := directory.find(cell)) else cell for cell in approvers_in(row, directory))

    return len(set(map(ids, rows))) == 1


def values_in(cell: str) -> list[str]:
    return [value.strip() for value in _BETWEEN_VALUES.split(cell) if value.strip()]


def _number(value: object) -> Decimal:
    """Raises InvalidOperation, at once or when it is compared."""
    return Decimal(str(getattr(value, "base", value)))


def _distance(cell: str, value: object, directory: Directory) -> float | None:
    """None if the cell does not fit."""
    if not cell:
        return math.inf
    if isinstance(value, bool):
        return 0 if yes_or_no(cell) is value else None
    written = "" if value is None else str(value)
    chain = directory.departments.chain(written)
    distances = []
    for each in (cell, *values_in(cell)):
        person, department = directory.find(each), directory.departments.get(each)
        if heading_key(each) == heading_key(written) or (person and person.id == written):
            return 0
        if department in chain:
            distances.append(chain.index(department))
    return min(distances, default=None)


def _headroom(row: ApproverRow, table: ApproverTable) -> Distances:
    ceilings = [float(row.limits.get(column, math.inf)) for column in table.up_to]
    floors = [-float(row.limits.get(column, -math.inf)) for column in table.above]
    return (*ceilings, *floors)


def _unbeaten(ranked: list[tuple[Distances, ApproverRow]]) -> list[ApproverRow]:
    """One row beats another if it is nearer in some column, and further in none."""
    ranks = {rank for rank, _ in ranked}

    def is_beaten(rank: Distances) -> bool:
        return any(other != rank and all(a <= b for a, b in zip(other, rank, strict=True)) for other in ranks)

    return [row for rank, row in ranked if not is_beaten(rank)]
