"""Building the tree of departments from people's cells, and from what is declared beside them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from config.departments import (
    HEAD,
    PATH,
    Declaration,
    Declared,
    Department,
    DepartmentPath,
    Departments,
    folded,
    path_in,
)
from config.people import Directory, Person, some_of
from config.people_file.words import is_blank, yes_or_no
from config.problems import Problem, suggest

MAX_DEPTH = 20


@dataclass(eq=False)
class _Node:
    # As it was first written.
    path: DepartmentPath
    parent: "_Node | None" = None
    declaration: Declaration | None = None
    members: list[Person] = field(default_factory=list)

    @property
    def written(self) -> str:
        return "/".join(self.path)

    def line(self) -> Iterator["_Node"]:
        node: _Node | None = self
        while node:
            yield node
            node = node.parent


def department_tree(directory: Directory, declared: Declared) -> tuple[Departments, list[Problem]]:
    """Whatever is at fault is left out of the tree."""
    builder = _Builder(directory, declared)
    return builder.build(), builder.problems


class _Builder:
    def __init__(self, directory: Directory, declared: Declared) -> None:
        self._directory, self._declared = directory, declared
        self._nodes: dict[DepartmentPath, _Node] = {}
        # By their own name and by each alias.
        self._by_name: dict[str, list[_Node]] = defaultdict(list)
        self.problems: list[Problem] = []

    def build(self) -> Departments:
        members: dict[str, list[Person]] = defaultdict(list)
        for person in self._directory:
            members[person.columns.get(PATH) or person.columns.get("department", "")].append(person)
        paths = {cell: path_in(cell)[:MAX_DEPTH] for cell in members if path_in(cell) and not is_blank(cell)}
        # Paths come first, so that a declaration can mean the end of one. A bare name can then mean a declaration.
        for cell in (cell for cell, path in paths.items() if len(path) > 1):
            self._at(paths[cell]).members += members[cell]
        for declaration in sorted(self._declared.entries, key=lambda each: -len(path_in(each.name))):
            self._declare(declaration)
        for cell in (cell for cell, path in paths.items() if len(path) == 1):
            found = [node for node in self._called(cell) if node.declaration]
            (found[0] if len(found) == 1 else self._at(paths[cell])).members += members[cell]
        for node in self._nodes.values():
            if node.declaration and node.declaration.parent:
                self._hang(node, node.declaration)
        return Departments(self._departments(), self._declared)

    def _at(self, path: DepartmentPath) -> _Node:
        if (key := folded(path)) not in self._nodes:
            self._nodes[key] = _Node(path, self._at(path[:-1]) if len(path) > 1 else None)
            self._by_name[key[-1]].append(self._nodes[key])
        return self._nodes[key]

    def _called(self, written: str) -> list[_Node]:
        if not (key := folded(path_in(written))):
            return []
        if key in self._nodes:
            return [self._nodes[key]]
        namesakes = self._by_name.get(key[-1], [])
        return [node for node in namesakes if len(key) == 1 or folded(node.path)[-len(key) :] == key]

    def _declare(self, declaration: Declaration) -> None:
        name, parent = declaration.name, declaration.parent
        found = self._called(f"{parent}/{name}") or self._called(name)
        if len(found) == 1 and parent and (first := found[0].declaration) and first.parent not in (None, parent):
            # A file of departments may list a 综合部 under each of several parents.
            self._refuse(declaration, f"`{name}` is under both `{first.parent}` and `{parent}`.", _WRITE_PATHS)
        elif len(found) > 1:
            self._refuse(declaration, f"`{name}` may be {_either(found)}.", _WRITE_PATHS)
        elif found and found[0].declaration:
            self._refuse(declaration, f"The department `{found[0].written}` is described twice.", "Keep one of them.")
        elif not path_in(name):
            self._refuse(declaration, "This department has no name.", "Give it one, or remove it.")
        else:
            node = found[0] if found else self._at(path_in(name)[:MAX_DEPTH])
            node.declaration = declaration
            for alias in set(folded(tuple(declaration.also_called))) - {folded(node.path)[-1]}:
                self._by_name[alias].append(node)

    def _hang(self, node: _Node, declaration: Declaration) -> None:
        parent = declaration.parent or ""
        found = self._called(parent)
        if node.parent in found:
            return
        if not found:
            fix = suggest(parent, (other.written for other in self._nodes.values()), otherwise="Or add it.")
            self._refuse(declaration, f"The parent `{parent}` of `{declaration.name}` is not a department.", fix)
        elif len(found) > 1:
            self._refuse(declaration, f"The parent `{parent}` may be {_either(found)}.", _WRITE_PATHS)
        elif node in (line := list(found[0].line())):
            loop = " > ".join(each.path[-1] for each in (node, *line[: line.index(node) + 1]))
            self._refuse(declaration, f"The departments loop: {loop}.", "Change one of these parents.")
        elif node.parent:
            message = f"`{declaration.name}` is under `{node.parent.written}` by its path, not under `{parent}`."
            self._refuse(declaration, message, "Remove the parent, or write the path of the one that is meant.")
        else:
            node.parent = found[0]

    def _departments(self) -> Iterator[Department]:
        namesakes = Counter(key[-1] for key in self._nodes)
        names = {node: node.path[-1] if namesakes[key[-1]] == 1 else node.written for key, node in self._nodes.items()}
        homes = {person.id: node for node in self._nodes.values() for person in node.members}
        inferred = self._top_managers(homes) if self._declared.heads_from_managers else {}
        for node, name in names.items():
            also_called = node.declaration.also_called if node.declaration else ()
            head = self._head(node, name) if self._heads_written(node) else inferred.get(node)
            yield Department(name, head, names[node.parent] if node.parent else None, also_called)

    def _heads_written(self, node: _Node) -> list[str]:
        if node.declaration and node.declaration.head:
            return [node.declaration.head]
        # The column either marks the head's own row, or names them in every row.
        cells = [(person, person.columns.get(HEAD, "")) for person in node.members]
        filled = [(person, cell) for person, cell in cells if not is_blank(cell) and yes_or_no(cell) is not False]
        return list(dict.fromkeys(person.id if yes_or_no(cell) else cell for person, cell in filled))

    def _head(self, node: _Node, name: str) -> str | None:
        found = {cell: self._directory.find(cell) for cell in self._heads_written(node)}
        heads = list(dict.fromkeys(person.id if person else cell for cell, person in found.items()))
        declared = node.declaration if node.declaration and node.declaration.head else None
        file, line = (declared.file, declared.line) if declared else (self._directory.file, None)
        if len(heads) > 1:
            message = f"`{name}` has several heads, so none counts: {some_of(heads)}."
            self.problems.append(Problem(file, line, message, _NAME_THE_HEAD, "warning"))
            return None
        if self._directory.get(heads[0]) is None:
            state = "has left" if heads[0] in self._directory.left else "is not one person of the directory"
            message = f"The head of `{name}`, `{heads[0]}`, {state}. What they must approve stops with a ticket."
            self.problems.append(Problem(file, line, message, "Give the id of someone who works here.", "warning"))
        return heads[0]

    def _top_managers(self, homes: dict[str, _Node]) -> dict[_Node, str]:
        """For each department, the one manager in it who reports to someone outside it."""
        managers, tops = {person.manager for person in self._directory}, defaultdict(list)
        for person in self._directory:
            home, above = homes.get(person.id), homes.get(person.manager or "")
            if home and person.id in managers and not (above and home in above.line()):
                tops[home].append(person.id)
        return {node: ids[0] for node, ids in tops.items() if len(ids) == 1}

    def _refuse(self, declaration: Declaration, message: str, fix: str) -> None:
        self.problems.append(Problem(declaration.file, declaration.line, message, fix))


_WRITE_PATHS = "Write its path, with / between the levels."
_NAME_THE_HEAD = "Mark one, or give its `head` under `departments` in errand.yaml."


def _either(nodes: Sequence[_Node]) -> str:
    return " or ".join(f"`{node.written}`" for node in nodes[:5])
