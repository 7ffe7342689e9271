"""What is kept beside the people file, so that a new export does not wipe it: roles and departments."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from config.approver_tables import values_in
from config.department_tree import department_tree
from config.departments import PATH, Declaration, Declared
from config.people import Directory, Person
from config.people_file.words import is_blank
from config.problems import Origin, Problem, WorkspaceError
from config.settings import Settings
from config.sheets import read_columns

_DEPARTMENT_HEADINGS = {
    "name": ("name", "department", "department name", "部门", "部门名称", "组织名称", "名称"),
    "parent": ("parent", "parent department", "上级部门", "上级组织", "父部门"),
    "head": ("head", "department head", "head id", "负责人工号", "部门负责人工号", "负责人", "部门负责人", "部门主管"),
    "also_called": ("also_called", "also called", "aliases", "alias", "别名", "简称"),
}


def completed(listed: Directory, root: Path, settings: Settings, origin: Origin) -> Directory:
    """Raises WorkspaceError."""
    roles, problems = _roles(listed, settings, origin)
    entries = (*_in_settings(settings, origin), *_in_file(root, settings.people.departments_file))
    departments, of_departments = department_tree(listed, Declared(entries, settings.people.heads_from_managers))
    problems += of_departments
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise WorkspaceError(*errors)

    has_heads = any(department.head for department in departments)

    def complete(person: Person) -> Person:
        if more := roles.get(person.id):
            person = person.model_copy(update={"roles": tuple(dict.fromkeys([*person.roles, *more]))})
        # A name that two departments share would lead to no head, or to the wrong one.
        path = person.columns.get(PATH)
        if has_heads and path and departments.get(path) != departments.get(person.columns.get("department")):
            person = person.model_copy(update={"columns": person.columns | {"department": path}})
        return person

    warnings = [*listed.warnings, *problems]
    return Directory(map(complete, listed), listed.file, warnings, left=listed.left.values(), departments=departments)


def _roles(listed: Directory, settings: Settings, origin: Origin) -> tuple[dict[str, list[str]], list[Problem]]:
    """By id. Someone who has gone is only a warning, since that must not stop the next export from being read."""
    roles: dict[str, list[str]] = defaultdict(list)
    problems = []
    for role, holders in settings.roles.items():
        for index, cell in enumerate(holders):
            place, person = ("roles", role, index), listed.find(cell)
            if person is None or person.id in listed.left:
                state = "has left" if person else f"is not one person of {listed.file}"
                message = f"`{cell}` {state}, and so does not hold the role `{role}`."
                problems.append(origin.problem(place, message, "Give the id of someone who works here.", warning=True))
            elif not any(key and key in cell.lower() for key in (person.id, person.email.lower())):
                message = f"`{cell}` is only a name, which a later export could give to somebody else."
                problems.append(origin.problem(place, message, f"Write `{person.id}`, or `{cell} ({person.id})`."))
            else:
                roles[person.id].append(role.lower())
    return roles, problems


def _in_settings(settings: Settings, origin: Origin) -> Iterator[Declaration]:
    for name, spec in settings.departments.items():
        line = origin.lines.get(("departments", name))
        yield Declaration(name, spec.head, spec.parent, tuple(spec.also_called), origin.file, line)


def _in_file(root: Path, file: str | None) -> Iterator[Declaration]:
    if file is None:
        return
    sheet = read_columns(root, file, None, _DEPARTMENT_HEADINGS, optional=("parent", "head", "also_called"))
    for line, cells in sheet.rows.items():
        head, parent = (None if is_blank(cells.get(key, "")) else cells[key] for key in ("head", "parent"))
        yield Declaration(cells["name"], head, parent, tuple(values_in(cells.get("also_called", ""))), file, line)
