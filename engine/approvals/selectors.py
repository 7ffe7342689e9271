"""Whom a selector names when data decides it. It fails closed: nobody, a stranger or a leaver is a Vacancy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from config.approver_tables import look_up
from config.approvers import MAX_MANAGERS, PERSON, Selector
from config.people import Directory, Person
from config.text import Text
from engine.contracts.plan import Task
from engine.i18n import _
from engine.run.state.run import Run

# Groups of people, of which the first that has anyone left is asked.
Tiers = list[list[Person]]

_LONGEST_CELL = 60
_NO_MANAGER = _("{name} has no manager that far up in the directory.")
_NO_SUCH_MANAGER = _("Nobody above {name} has the role “{role}”.")
_NO_DEPARTMENT = _("There is no department “{name}”, or none that far above it.")
_NO_HEAD = _("The department “{name}” has no head.")
_IN_NO_DEPARTMENT = _("{name} is in no department.")
_NOT_GIVEN = _("“{name}” was not given.")
_NOT_IN_THE_SET = _("{name} is no longer among those who can be chosen.")
_TYPED_IN = _("The result of “{step}” was typed in, so it cannot say who decides.")
_NOBODY = _("{source} names nobody.")
_STRANGER = _("{source} names “{cell}”, who is not in the directory.")
_LEAVER = _("{source} names {name}, who has left.")
_COLUMN = _("The column “{column}” of {name}")
_DEPARTMENT = _("The department “{name}”")
_REQUEST = _("The request")
_RESULT = _("The result of “{step}”")
_TABLE = _("The table {file}")


class Vacancy(Exception):
    def __init__(self, reason: Text, others: Sequence[Person] = ()) -> None:
        """`others` are those whom the same data does name."""
        super().__init__(reason.en)
        self.reason, self.others = reason, list(others)


@dataclass(frozen=True)
class DataSelectors:
    """For one task of one run. `directory` has the missing people too, who keep their seats."""

    directory: Directory
    root: Path
    run: Run
    task: Task

    def tiers(self, selector: Selector) -> Tiers:
        """Those whom it names, and then those who are next if they may not decide. Raises Vacancy."""
        if selector.kind == "head":
            return self._heads(selector)
        if selector.kind in ("manager", "managers"):
            return self._managers(self._subject(selector), selector.levels or 1)
        if selector.kind == "column":
            person = self._subject(selector)
            source = _COLUMN.format(column=selector.what, name=person.name)
            return [self._named([person.facts.get(selector.what)], source)]
        if selector.kind == "input":
            return [self._chosen(selector.of or "")]
        if selector.kind == "table":
            table = self.task.tables[selector.what]
            return [self._named(look_up(self.root, table, self.directory), _TABLE.format(file=table.file))]
        return [self._in_result(selector.what)]

    def levels(self, selector: Selector) -> tuple[int, Vacancy | None]:
        """How many managers `managers:` asks, and what keeps it from going as far as it must."""
        try:
            person = self._subject(selector)
        except Vacancy as vacancy:
            return 0, vacancy
        line = self._line_above(person)[:MAX_MANAGERS]
        if not selector.levels:
            found = next((level for level, manager in enumerate(line, 1) if selector.what in manager.roles), None)
            if found:
                return found, None
            if selector.what in person.roles:
                return 1, None
            return len(line), Vacancy(_NO_SUCH_MANAGER.format(name=person.name, role=selector.what))
        top = line[-1] if line else person
        # A line may end at the top of the company, but not at someone who is gone.
        if len(line) < selector.levels and top.manager:
            return len(line), Vacancy(_NO_MANAGER.format(name=top.name))
        return max(1, min(len(line), selector.levels)), None

    def _input(self, name: str) -> Any:
        if not (self.run.plan and name in self.run.plan.inputs):
            raise Vacancy(_NOT_GIVEN.format(name=name))
        return self.run.plan.inputs[name].value

    def _subject(self, selector: Selector) -> Person:
        """They may have left: their manager still decides what concerns them."""
        name = str(self._input(selector.of)) if selector.of else self.run.principal.answerable
        if person := self.directory.last_known(name):
            return person
        raise Vacancy(_STRANGER.format(source=_REQUEST, cell=name))

    def _line_above(self, person: Person) -> list[Person]:
        manager = self.directory.get(person.manager)
        return [manager, *self.directory.line_above(manager.id)] if manager else []

    def _managers(self, person: Person, levels: int) -> Tiers:
        line = self._line_above(person)[levels - 1 :]
        if not line:
            raise Vacancy(_NO_MANAGER.format(name=person.name))
        return [[manager] for manager in line]

    def _heads(self, selector: Selector) -> Tiers:
        if not selector.levels:
            name = selector.what
        elif selector.of and selector.of not in self.task.among:
            name = str(self._input(selector.of))
        elif not (name := self._subject(selector).facts.get("department", "")):
            raise Vacancy(_IN_NO_DEPARTMENT.format(name=self._subject(selector).name))
        chain = self.directory.departments.chain(name)[max(0, selector.levels - 1) :]
        if not chain:
            raise Vacancy(_NO_DEPARTMENT.format(name=name))
        own, *above = chain
        if not own.head:
            raise Vacancy(_NO_HEAD.format(name=own.name))
        heads = (self.directory.get(department.head) for department in above)
        return [self._named([own.head], _DEPARTMENT.format(name=own.name)), *([head] for head in heads if head)]

    def _chosen(self, name: str) -> list[Person]:
        value, among = self._input(name), self.task.among.get(name)
        people = self._named(value if isinstance(value, list) else [value], _REQUEST)
        for person in people:
            if among and {PERSON + person.id, *person.roles}.isdisjoint(among):
                raise Vacancy(_NOT_IN_THE_SET.format(name=person.name))
        return people

    def _in_result(self, path: str) -> list[Person]:
        assert self.run.plan
        task_id, *fields = path.split(".")
        if task_id not in self.run.tasks:
            raise Vacancy(_NOT_GIVEN.format(name=path))
        title = self.run.plan.task(task_id).title
        if self.run.tasks[task_id].call.is_supplied:
            raise Vacancy(_TYPED_IN.format(step=title))
        cells = _flattened([self.run.results.get(task_id)])
        for field in fields:
            cells = _flattened([cell.get(field) if isinstance(cell, dict) else None for cell in cells])
        return self._named(cells, _RESULT.format(step=title))

    def _named(self, cells: Sequence[Any], source: Text) -> list[Person]:
        """Each cell must name someone. Leaving one out would weaken the approval."""
        people, gaps = {}, []
        for cell in cells or [None]:
            words = "" if cell is None else str(cell).strip()
            if not words:
                gaps.append(_NOBODY.format(source=source))
            elif (person := self.directory.find(words)) is None:
                gaps.append(_STRANGER.format(source=source, cell=words[:_LONGEST_CELL]))
            elif self.directory.get(person.id) is None:
                gaps.append(_LEAVER.format(source=source, name=person.name))
            else:
                people[person.id] = person
        if gaps:
            raise Vacancy(gaps[0], list(people.values()))
        return list(people.values())


def _flattened(values: list[Any]) -> list[Any]:
    """A result may be rows, and a field may be a list."""
    return [item for value in values for item in (value if isinstance(value, list) else [value])]
