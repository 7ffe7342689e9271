"""Whether those whom a task names can be found, and whether what they may enter makes sense."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from config.approvers import MANAGER, REQUESTER, Selector, parse_selector
from config.people import Directory, Person, some_of
from config.problems import Fault, KeyPath, suggest
from config.workflows import InputSpec, TaskSpec, Workflow
from engine.orchestrator.inputs.base import InputType

# How the problems begin that someone's leaving can cause.
VACANCIES = NOBODY_HOLDS, NO_PERSON, TOO_FEW = "Nobody holds the role", "There is no person", "Too few people are named"
_OTHER_WAYS = "People can also be named as `head:1`, `column:NAME` or `input:NAME`, and for a task as `requester`."
# The fields of a form that hold a quantity.


def _chosen_by(spec: InputSpec, name: str) -> bool:
    return spec.term_source is not None and re.search(rf"\{{\{{.*\b{name}\b", repr(spec.term_source.args)) is not None


@dataclass(frozen=True)
class PeopleChecker:
    directory: Directory
    roles: Collection[str]
    columns: Collection[str]
    workflow: Workflow
    inputs: Mapping[str, InputType]
    # All that the workflow may have.
    tasks: Mapping[str, TaskSpec]

    def task_faults(self, task: TaskSpec) -> Iterator[Fault]:
        for key, selectors in (("approver", task.approver), ("assignee", task.assignee), ("copy_to", task.copy_to)):
            for selector in selectors:
                if (key, selector) != ("assignee", REQUESTER):
                    yield from self._selector_faults((key,), parse_selector(selector))
        if isinstance(task.quorum, int) and task.quorum > (most := sum(map(self._most_people, task.approver))):
            yield ("quorum",), f"{TOO_FEW} for {task.quorum} approvals: there are {most}.", "Lower it, or name more."
        if task.clock_of:
            yield from self._person_faults(("clock_of",), task.clock_of)
        for name in task.fields.keys() & self.inputs.keys():
            yield ("fields", name), f"An input is called `{name}` too.", "Rename the field, or use `may_change`."
        for key, names in (("may_change", task.may_change), ("may_lower", task.may_lower)):
            for name in names:
                yield from self._change_faults(key, name)

    def input_faults(self, path: KeyPath, kind: InputType) -> Iterator[Fault]:
        for each in kind.spec.people_among or ():
            yield from self._selector_faults((*path, "among"), parse_selector(each))
        if kind.spec.directory_column == "department" and not self.directory.departments:
            yield path, "people.csv has no departments.", "Add a `department` column, or `departments` to errand.yaml."

    def task_doubts(self, task: TaskSpec) -> Iterator[Fault]:
        """Those whose every request would stop with a ticket."""
        for written in task.approver:
            selector = parse_selector(written)
            if selector.kind not in ("head", "column") or selector.of or self.workflow.role:
                continue
            if stuck := [person.id for person in self.directory if not self._names_someone(selector, person)]:
                message = f"`{written}` names nobody for {some_of(stuck)}."
                yield ("approver",), message, "Mend people.csv, or their requests will stop with a ticket."

    def _names_someone(self, selector: Selector, person: Person) -> bool:
        if selector.kind == "column":
            cell = person.facts.get(selector.what)
        else:
            chain = self.directory.departments.chain(
                person.facts.get("department") if selector.levels else selector.what
            )
            cell = next((department.head for department in chain[max(0, selector.levels - 1) :]), None)
        named = self.directory.find(cell) if cell else None
        return named is not None and named.id not in self.directory.left

    def role_faults(self, path: KeyPath, role: str) -> Iterator[Fault]:
        if role.lower() not in self.roles:
            fix = suggest(
                role, {*self.roles, MANAGER}, otherwise="Or give someone this role in people.csv or errand.yaml."
            )
            yield path, f"{NOBODY_HOLDS} `{role}`.", fix

    def _change_faults(self, key: str, name: str) -> Iterator[Fault]:
        if (kind := self.inputs.get(name)) is None:
            yield (key,), f"There is no input `{name}`.", suggest(name, self.inputs)
        elif kind.takes_files:
            yield (key,), f"An approver cannot change the file `{name}`.", "Give the task a file among its `fields`."
        elif chosen := [other for other, spec in self.workflow.inputs.items() if _chosen_by(spec, name)]:
            yield (key,), f"The choices of `{chosen[0]}` depend on `{name}`.", "Let the approver send it back instead."
        elif key == "may_lower" and not kind.can_be_lowered:
            yield (key,), f"`{name}` is no amount or number, so it cannot be lowered.", "Use `may_change`."

    def _selector_faults(self, path: KeyPath, selector: Selector) -> Iterator[Fault]:
        name = selector.what
        if selector.of and selector.kind != "head":
            yield from self._person_faults(path, selector.of)
        elif selector.of and selector.of not in self.inputs:
            yield path, f"There is no input `{selector.of}`.", suggest(selector.of, self.inputs)
        if selector.kind == "person" and not self.directory.get(name):
            yield path, f"{NO_PERSON} `{name}` in people.csv.", suggest(name, [person.id for person in self.directory])
        elif selector.kind == "role" and name not in self.roles and self.directory.get(name):
            yield path, f"`{name}` is a person, not a role.", f"Write `person:{name}`."
        elif selector.kind == "role" or (selector.kind == "managers" and not selector.levels):
            for at, message, fix in self.role_faults(path, name):
                yield at, message, f"{fix} {_OTHER_WAYS}"
        else:
            yield from self._source_faults(path, selector)

    def _source_faults(self, path: KeyPath, selector: Selector) -> Iterator[Fault]:
        name, tables = selector.what, self.workflow.tables
        giving = [task_id for task_id, task in self.tasks.items() if task.tool or task.needs or task.fields]
        if selector.kind == "column" and name not in self.columns:
            yield path, f"people.csv has no column `{name}`.", suggest(name, self.columns)
        elif selector.kind == "table" and name not in tables:
            yield path, f"There is no table `{name}`.", suggest(name, tables, otherwise="Or add it under `tables`.")
        elif selector.kind == "head" and not selector.levels and not self.directory.departments.chain(name):
            yield path, f"There is no department `{name}`.", "Write its name as people.csv has it."
        elif selector.kind == "head" and "department" not in self.columns:
            yield path, "people.csv has no departments.", "Add a `department` column, and say who heads each."
        elif selector.task and selector.task not in giving:
            yield path, f"There is no task `{selector.task}` with a result.", suggest(selector.task, giving)
        elif selector.task:
            field, fields = name.split(".")[1], self.tasks[selector.task].fields
            if fields and field not in fields:
                yield path, f"`{selector.task}` has no field `{field}`.", suggest(field, fields)

    def _person_faults(self, path: KeyPath, name: str) -> Iterator[Fault]:
        people = [other for other, spec in self.workflow.inputs.items() if spec.people_among is not None]
        if name not in people:
            yield path, f"There is no person input `{name}`.", suggest(name, people)

    def _most_people(self, selector: str) -> int:
        # Data may name any number.
        if parse_selector(selector).kind in ("result", "table"):
            return len(self.directory)
        return len(self.directory.holders(selector)) or 1
