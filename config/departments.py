"""The company's departments, as a tree with heads."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

# From the top down.
DepartmentPath = tuple[str, ...]

# The columns of a person that say whether they head their department, or who does, and what its whole path is.
HEAD, PATH = "department_head", "department_path"
_BETWEEN_LEVELS = re.compile(r"->|[/／\\>＞→›»]")


def path_in(written: str) -> DepartmentPath:
    """Of several departments in one cell, the first is the main one."""
    first = re.split("[;；]", written, maxsplit=1)[0]
    return tuple(" ".join(part.split()) for part in _BETWEEN_LEVELS.split(first) if part.strip())


def folded(path: DepartmentPath) -> DepartmentPath:
    return tuple("".join(unicodedata.normalize("NFKC", part).casefold().split()) for part in path)


@dataclass(frozen=True)
class Department:
    # Its own name, or its path if another department is called the same.
    name: str
    # A person's id as it was written, which may be nobody's.
    head: str | None = None
    # The name of the one above it.
    parent: str | None = None
    also_called: tuple[str, ...] = ()


@dataclass(frozen=True)
class Declaration:
    """A department as errand.yaml, or a file of departments, describes it."""

    name: str
    head: str | None
    parent: str | None
    also_called: tuple[str, ...]
    file: str
    line: int | None


@dataclass(frozen=True)
class Declared:
    entries: tuple[Declaration, ...] = ()
    heads_from_managers: bool = False


class Departments:
    def __init__(self, departments: Iterable[Department] = (), declared: Declared | None = None) -> None:
        # Kept so that the tree can be built again for other people.
        self.declared = declared or Declared()
        self._by_name = {folded(path_in(department.name)): department for department in departments}
        self._by_other_name: dict[DepartmentPath, list[Department]] = defaultdict(list)
        for department in self:
            path = self.path_of(department)
            others = [*(path[start:] for start in range(len(path))), *map(path_in, department.also_called)]
            for other in set(map(folded, others)):
                self._by_other_name[other].append(department)

    def __iter__(self) -> Iterator[Department]:
        return iter(self._by_name.values())

    def __len__(self) -> int:
        return len(self._by_name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Departments) and self._by_name == other._by_name

    def called(self, name: str) -> list[Department]:
        """All that a name, an alias or the end of a path may mean."""
        return list(self._by_other_name.get(folded(path_in(name)), ()))

    def get(self, name: str | None) -> Department | None:
        """None if it is unknown, or may mean several."""
        if exact := self._by_name.get(folded(path_in(name or ""))):
            return exact
        found = self.called(name or "")
        return found[0] if len(found) == 1 else None

    def chain(self, name: str | None) -> list[Department]:
        """That department, and then each one above it."""
        chain: list[Department] = []
        department = self.get(name)
        while department and department not in chain:
            chain.append(department)
            department = self._by_name.get(folded(path_in(department.parent or "")))
        return chain

    def is_within(self, name: str, other: str) -> bool:
        """Whether it is that department, or one below it."""
        return self.get(other) in self.chain(name)

    def are_same(self, name: str, other: str) -> bool:
        return self.get(other) in self.chain(name)[:1]

    def path_of(self, department: Department) -> DepartmentPath:
        return tuple(path_in(each.name)[-1] for each in reversed(self.chain(department.name)))
