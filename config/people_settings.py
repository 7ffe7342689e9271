"""The sections of `errand.yaml` that say how to read an HR system's export, and what it lacks."""

import re
from pathlib import PureWindowsPath
from typing import Annotated, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from config.fields import Identifier, Names, Spec

SHEET_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx")
# Those that can be put together from several columns.
_JOINED = ("name", "department", "roles")


def _sheet_path(file: str) -> str:
    path = PureWindowsPath(file)
    if path.suffix.lower() not in SHEET_ENDINGS:
        raise ValueError(f"`{file}` is neither CSV nor XLSX. Save it as one of these.")
    if path.anchor or ".." in path.parts:
        raise ValueError(f"`{file}` is outside the workspace. Copy it there, and write a path like data/{path.name}.")
    return path.as_posix()


def _role(name: str) -> str:
    if not re.fullmatch(r"[\w-]+", name):
        raise ValueError(f"`{name}` is not a usable role. Use one word of letters, digits, _ and -.")
    return name


SheetPath = Annotated[str, AfterValidator(_sheet_path)]
Role = Annotated[str, AfterValidator(_role)]


class Statuses(Spec):
    """The export's own words. They win over the usual ones."""

    active: Names = []
    left: Names = []
    not_started: Names = []

    @model_validator(mode="after")
    def _one_meaning_each(self) -> Self:
        words = [word.lower() for word in (*self.active, *self.left, *self.not_started)]
        if twice := next((word for word in words if words.count(word) > 1), None):
            raise ValueError(f"`{twice}` is listed twice. Keep it under one status.")
        return self


class PeopleSettings(Spec):
    # Left out, it is people.csv or people.xlsx.
    file: SheetPath | None = None
    sheet: str | None = None
    # By the name that Errand or a workflow uses, the heading in the file.
    columns: dict[Identifier, Annotated[Names, Field(min_length=1)]] = {}
    statuses: Statuses = Statuses()
    # For a row without one.
    default_office: Identifier | None = None
    # What stands between the levels of a department, if not / or >.
    department_separator: str | None = Field(default=None, min_length=1)
    # The cells of the `department_head` column that make someone a head, such as job titles.
    head_marks: Names = []
    # True makes a head of the one manager in a department whose own manager is outside it.
    heads_from_managers: bool = False
    departments_file: SheetPath | None = None

    @field_validator("columns")
    @classmethod
    def _joined_where_possible(cls, columns: dict[str, list[str]]) -> dict[str, list[str]]:
        for column, headings in columns.items():
            if len(headings) > 1 and column not in _JOINED:
                raise ValueError(f"`{column}` has several headings. Only {', '.join(_JOINED)} can be joined.")
        return columns


class DepartmentSettings(Spec):
    head: str | None = None
    parent: str | None = None
    also_called: Names = []
