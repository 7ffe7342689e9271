"""The names under `designer` in errand.yaml. A wrong one grants nothing, so each is a warning."""

from collections.abc import Callable, Iterator

from config.knowledge import FOLDER, folder_called
from config.problems import KeyPath, Problem, suggest
from config.workspace import Workspace


def designer_problems(workspace: Workspace, is_tool: Callable[[str], object]) -> Iterator[Problem]:
    for path, message, fix in _faults(workspace, is_tool):
        yield workspace.settings_origin.problem(("designer", *path), message, fix, warning=True)


def _faults(workspace: Workspace, is_tool: Callable[[str], object]) -> Iterator[tuple[KeyPath, str, str]]:
    designer, directory = workspace.settings.designer, workspace.directory
    named: dict[KeyPath, str | None] = {("approvers",): designer.approvers}
    named |= {("grants", role): role for role in designer.grants}
    for path, role in named.items():
        if role and not directory.holders(role):
            roles = {held for person in directory for held in person.roles}
            fix = suggest(role, roles, otherwise="Give someone this role in people.csv.")
            yield path, f"Nobody holds the role `{role}`.", fix
    for role, grant in designer.grants.items():
        for tool in (tool for tool in grant.tools if not is_tool(tool)):
            yield ("grants", role, "tools"), f"There is no tool `{tool}`.", suggest(tool, workspace.definitions.tools)
        columns = {column for person in directory for column in person.facts} if grant.columns else set()
        for column in (column for column in grant.columns if column.lower() not in columns):
            yield ("grants", role, "columns"), f"people.csv has no column `{column}`.", suggest(column, columns)
        for folder in (folder for folder in grant.documents if not _is_usable(workspace, folder)):
            fix = f"Name a folder inside {FOLDER}/, such as `hr` or `hr/pay`, or write `.` for {FOLDER}/ itself."
            yield ("grants", role, "documents"), f"`{folder}` is no folder that can hold documents.", fix


def _is_usable(workspace: Workspace, folder: str) -> bool:
    """It need not exist yet."""
    if (path := folder_called(folder)) is None:
        return False
    parts = path.split("/")
    places = [workspace.root.joinpath(*parts[:depth]) for depth in range(2, len(parts) + 1)]
    return not any(place.is_symlink() or place.is_file() for place in places)
