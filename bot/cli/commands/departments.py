"""`errand people departments`."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

from bot.cli.output import print_json, safe
from config.workspace import read_workspace


def show_departments(root: Path, *, as_json: bool) -> None:
    directory = read_workspace(root).directory
    tree = directory.departments
    sizes = Counter(tree.get(person.columns.get("department")) for person in directory)
    departments = sorted(tree, key=tree.path_of)
    if as_json:
        print_json({"departments": [asdict(each) | {"people": sizes[each]} for each in departments]})
        return
    lines = []
    for department in departments:
        indent, head = "  " * (len(tree.path_of(department)) - 1), directory.get(department.head)
        headed = f"headed by {head.name} ({head.id})" if head else "no head"
        lines.append(f"{indent}{department.name} ({sizes[department]}): {headed}")
    lines += [f"In no department: {sizes[None]}"] if sizes[None] else []
    print(safe("\n".join(lines)))
