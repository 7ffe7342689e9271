"""Conditions that Jinja accepts although they can never hold. One on an approval would switch it off without a word."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from config import templates
from config.people import Directory
from config.problems import Fault, KeyPath, suggest
from engine.orchestrator.inputs.base import InputType


@dataclass(frozen=True)
class Known:
    """The inputs that a workflow's templates can read, and the fields of its steps."""

    inputs: Mapping[str, InputType]
    fields: Mapping[str, Mapping[str, InputType]]

    def comparison_faults(self, path: KeyPath, condition: str | None) -> Iterator[Fault]:
        for names, is_equality, value in _comparisons(condition):
            kind, is_several = self._kind_at(names)
            if kind is None:
                continue
            written, codes = ".".join(names), [term.code for term in kind.terms] if kind.is_closed_list else []
            if is_several and is_equality:
                yield path, f"`{written}` is a list, and never equals one value.", f'Write "{value}" in {written}.'
            elif kind.widget == "boolean":
                yield path, f"`{written}` is true or false, and never text.", f"Write `{written}` or `not {written}`."
            elif codes and value not in codes:
                called = [term.code for term in kind.terms if value.lower() in map(str.lower, term.words)]
                fix = f'Write its code, "{called[0]}".' if called else suggest(value, codes)
                yield path, f"`{written}` can never be `{value}`.", fix

    def field_faults(self, path: KeyPath, template: Any) -> Iterator[Fault]:
        for names in templates.chains(template):
            if len(names) < 3 or names[0] != "tasks" or names[1] not in self.fields:
                continue
            step, field, *parts = names[1:]
            if (kind := self.fields[step].get(field)) is None:
                yield path, f"`{step}` has no field `{field}`.", suggest(field, self.fields[step])
            elif parts and kind.takes_files:
                yield path, f"`{field}` is a list of files.", f"Write tasks.{step}.{field}[0].{parts[0]}."
            elif parts and kind.parts and parts[0] not in kind.parts:
                yield path, f"`{field}` has no `{parts[0]}`.", suggest(parts[0], kind.parts)

    def _kind_at(self, names: Sequence[str]) -> tuple[InputType | None, bool]:
        """And whether it is read as a list."""
        kind = None
        match names:
            case [name]:
                kind = self.inputs.get(name)
            case ["tasks", step, field]:
                kind = self.fields.get(step, {}).get(field)
            case [name, column] if name in self.inputs:
                return self.inputs[name].columns.get(column), True
        return kind, kind is not None and kind.widget == "choices"


def directory_doubts(path: KeyPath, condition: str | None, directory: Directory) -> Iterator[Fault]:
    for names, is_equality, value in _comparisons(condition):
        if is_equality and len(names) == 2 and names[0] == "requester":
            cells = {person.facts.get(names[1], "") for person in directory}
            if value not in cells:
                yield path, f"Nobody's `{names[1]}` is `{value}`.", suggest(value, filter(None, cells))


def _comparisons(condition: str | None) -> list[templates.Comparison]:
    return templates.comparisons(templates.as_template(condition)) if condition else []
