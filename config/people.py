"""Who works here, whom they report to, and their accounts on each platform."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from config.departments import Departments
from config.fields import Spec
from config.person_cells import PersonCells
from config.problems import Problem
from config.text import Language

PEOPLE_FILE = "people.csv"
PEOPLE_WORKBOOK = "people.xlsx"
EVERYONE = "everyone"
MAX_LEVELS = 50

Index = TypeVar("Index")


class Person(Spec):
    id: str
    name: str
    email: str = ""
    office: str
    language: Language
    manager: str | None = None
    roles: tuple[str, ...] = ()
    accounts: dict[str, str] = {}
    # Any further column of the file, such as a department or a grade.
    columns: dict[str, str] = {}

    @property
    def facts(self) -> dict[str, str]:
        """What templates and rules can read of a requester."""
        known = {"id": self.id, "name": self.name, "email": self.email, "office": self.office}
        return self.columns | known | {"language": self.language, "manager": self.manager or ""}


class Directory:
    """The people who are present. Anyone else is refused wherever it is asked.

    Only a mark in the file makes a leaver. Someone who was known, and now has no row, is missing.
    """

    def __init__(
        self,
        people: Iterable[Person],
        file: str = PEOPLE_FILE,
        warnings: Iterable[Problem] = (),
        *,
        left: Iterable[Person] = (),
        missing: Iterable[Person] = (),
        held_back: Iterable[Problem] = (),
        departments: Departments | None = None,
    ) -> None:
        self.departments = departments or Departments()
        self.file, self.warnings = file, list(warnings)
        # By id, each as they were last known.
        self.left = {person.id: person for person in left}
        self.missing = {person.id: person for person in missing}
        # What the file says, and the server does not follow until an operator accepts it.
        self.held_back = list(held_back)
        self._by_id = {person.id: person for person in people}
        self._by_account = {
            (platform, account.lower()): person for person in self for platform, account in person.accounts.items()
        }
        self._by_role: dict[str, list[Person]] = {}
        for person in self:
            for role in dict.fromkeys(person.roles):
                self._by_role.setdefault(role, []).append(person)
        self._indexes: dict[Callable[[Directory], Any], Any] = {}

    def replace(self, newer: "Directory") -> None:
        """In place, because every part of a running server holds this one object."""
        self.__dict__ = newer.__dict__.copy()

    def index(self, build: Callable[["Directory"], Index]) -> Index:
        """Built on first use, and again once the people have been replaced."""
        indexes = self._indexes
        if build not in indexes:
            indexes[build] = build(self)
        index: Index = indexes[build]
        return index

    @cached_property
    def with_missing(self) -> "Directory":
        """Missing people keep their roles and their place in the line, so that no approval passes them by."""
        people = [*self, *self.missing.values()]
        return Directory(people, self.file, self.warnings, left=self.left.values(), departments=self.departments)

    @property
    def ever_known(self) -> list[Person]:
        return [*self, *self.missing.values(), *self.left.values()]

    def find(self, cell: str) -> Person | None:
        """The one person, present or not, whom a cell names by id, e-mail, name, or a name beside an id."""
        ids = self.index(_by_cell).ids_in(cell)
        return self.last_known(ids.pop()) if len(ids) == 1 else None

    def last_known(self, person_id: str) -> Person | None:
        return self.get(person_id) or self.missing.get(person_id) or self.left.get(person_id)

    def is_missing(self, person_id: str) -> bool:
        return person_id not in self._by_id and person_id not in self.left

    def __iter__(self) -> Iterator[Person]:
        return iter(self._by_id.values())

    def __len__(self) -> int:
        return len(self._by_id)

    def get(self, person_id: str | None) -> Person | None:
        return self._by_id.get((person_id or "").lower())

    def with_account(self, platform: str, account: str) -> Person | None:
        return self._by_account.get((platform, account.lower()))

    def named(self, name: str) -> list[Person]:
        return list(self.index(_by_name).get(name.lower(), ()))

    def holders(self, role: str | None) -> list[Person]:
        return list(self._by_role.get((role or "").lower(), ()))

    def line_above(self, person_id: str) -> list[Person]:
        """The person's manager, that manager's manager, and so on. It ends where it would repeat, or at MAX_LEVELS."""
        line: dict[str, Person] = {}
        person = self.get(person_id)
        while person and (person := self.get(person.manager)) and person.id not in line and len(line) < MAX_LEVELS:
            line[person.id] = person
        return list(line.values())


def _by_name(directory: Directory) -> dict[str, list[Person]]:
    people: dict[str, list[Person]] = {}
    for person in directory:
        people.setdefault(person.name.lower(), []).append(person)
    return people


def _by_cell(directory: Directory) -> PersonCells:
    return PersonCells((person.id, person.name, person.email) for person in directory.ever_known)


def some_of(ids: Sequence[str]) -> str:
    return ", ".join(ids[:10]) + (f" and {len(ids) - 10} more" if ids[10:] else "")
