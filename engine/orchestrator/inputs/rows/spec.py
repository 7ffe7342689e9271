"""The keys of a list in a workflow file."""

from collections.abc import Mapping
from typing import Self

from pydantic import Field, model_validator

from config.fields import Names
from config.workflows import Inputs, InputSpec
from engine.contracts.form import MAX_ROWS
from engine.orchestrator.inputs.base import TYPES


class ListSpec(InputSpec):
    columns: Inputs = {}
    # Instead of columns: the inputs that are its columns, and that sum it up when it has several rows.
    itemises: Names = []
    # For those of them that cannot be added up: the value that stands for rows that differ.
    mixed: dict[str, str] = {}
    max_rows: int = Field(MAX_ROWS, ge=1, le=MAX_ROWS)

    @property
    def column_specs(self) -> Mapping[str, InputSpec]:
        return self.columns

    def completed_by(self, inputs: Mapping[str, InputSpec]) -> Self:
        if strangers := [name for name in self.itemises if name not in inputs]:
            raise ValueError(f"a list itemises `{strangers[0]}`, which is no input. Name inputs of this workflow.")
        columns = self.columns or {name: inputs[name] for name in self.itemises}
        for name, column in columns.items():
            _check_column(name, column)
        # What is shown of the list shows every column.
        is_sensitive = self.sensitive or any(column.sensitive for column in columns.values())
        optional = self.optional or bool(self.itemises)
        return self.model_copy(update={"columns": columns, "sensitive": is_sensitive, "optional": optional})

    @model_validator(mode="after")
    def _has_columns(self) -> Self:
        if not (self.itemises or any(not column.computed for column in self.columns.values())):
            raise ValueError("a list needs columns that people fill in. Give it `columns`, or `itemises`.")
        if self.itemises and self.columns and list(self.columns) != self.itemises:
            raise ValueError("the inputs that a list itemises are its columns. Remove `columns`.")
        if self.mixed.keys() - set(self.itemises):
            raise ValueError("`mixed` is for the inputs that the list itemises. Remove the others.")
        if self.default is not None or self.cues:
            raise ValueError("a list has no `default` and no `cues`. Give them to its columns.")
        for name, column in self.columns.items():
            _check_column(name, column)
        return self


def _check_column(name: str, column: InputSpec) -> None:
    if TYPES[column.type].takes_files or isinstance(column, ListSpec):
        raise ValueError(f"the column `{name}` cannot be a {column.type}. Make it an input of its own.")
    if column.when or column.required_when or column.default_from:
        raise ValueError(f"the column `{name}` cannot depend on other inputs. Use a plain `default`, or `optional`.")
