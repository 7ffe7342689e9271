"""A workflow's inputs, and what is filled in at its steps, as the columns of its records."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.console.visitor import Visitor
from bot.console.workflows.access import steps_of
from config.workflows import InputSpec, Workflow
from engine.i18n import _, pgettext
from engine.orchestrator.inputs.rows.spec import ListSpec
from engine.orchestrator.inputs.types import type_of
from engine.records.record import RequestRecord, in_language
from engine.records.scanning import specs_of

CURRENCY_OF, IN_BASE = _("{label}: currency"), _("{label} in {base}")
LENGTH_OF = {"period": _("{label}: days"), "timespan": _("{label}: hours"), "duration": _("{label}: hours")}
_ANSWERS = {"true": pgettext("filter", "yes"), "false": pgettext("filter", "no")}


@dataclass(frozen=True)
class Choice:
    label: str
    # Its own code, and those of the terms below it.
    codes: set[str]


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    # The widget of its type, or `person`, `duration` or `hidden`.
    kind: str = "text"
    # By code. Empty if only a tool knows them, or if anything may be said.
    choices: dict[str, Choice] = field(default_factory=dict)
    # Those of a list.
    columns: list["Column"] = field(default_factory=list)
    itemises: bool = False


def columns_of(workflow: Workflow, visitor: Visitor) -> list[Column]:
    return [_column(name, spec, visitor) for name, spec in specs_of(workflow, steps_of(workflow, visitor)).items()]


def former_columns(columns: list[Column], records: Iterable[RequestRecord], visitor: Visitor) -> list[Column]:
    """For the other fields that these records have, such as inputs that the workflow has since lost."""
    known = {column.name for column in columns}
    labels = {name: given.label for record in records for name, given in record.fields.items() if name not in known}
    return [Column(name, in_language(label, visitor.language)) for name, label in labels.items()]


def _column(name: str, spec: InputSpec, visitor: Visitor) -> Column:
    label = spec.label.of(visitor.language)
    if spec.sensitive:
        return Column(name, label, "hidden")
    kind: str = type_of(spec).widget
    if spec.directory_column == "id":
        kind = "person"
    elif kind == "text" and type_of(spec).size:
        kind = "duration"
    columns = [_column(inner, column, visitor) for inner, column in spec.column_specs.items()]
    return Column(
        name, label, kind, _choices(spec, visitor), columns, isinstance(spec, ListSpec) and bool(spec.itemises)
    )


def _choices(spec: InputSpec, visitor: Visitor) -> dict[str, Choice]:
    rulebook, language, kind = visitor.running.company.rulebook, visitor.language, type_of(spec)
    if kind.widget == "boolean":
        return {code: Choice(label.of(language), {code}) for code, label in _ANSWERS.items()}
    terms = rulebook.terms(spec.term_class) if spec.term_class and not getattr(spec, "open", False) else []
    return {term.code: Choice(term.label.of(language), rulebook.codes_under(term)) for term in terms}
