"""A field of the form, a column of a list, or something that an approver or an assignee fills in."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from rdflib import RDFS

from bot.designer.controls import Control, Form, Lines, Wording, as_text
from bot.designer.editing.turtle_text import Description
from bot.designer.editing.yaml_text import Data
from bot.designer.keys import Keys, insert, wording_in
from bot.designer.panel import Panel
from bot.designer.panels import terms
from bot.designer.panels.conditions import formula_control
from bot.designer.panels.context import WorkflowFiles, identifier
from bot.designer.panels.operands import for_formulas
from bot.designer.working_copy import Invalid
from config import catalogues
from config.text import Text
from config.workflows import InputSpec
from engine.i18n import _, pgettext
from engine.i18n.choosing import written_in
from engine.i18n.punctuation import COMMA
from ontology.turtle import local_name

TYPES = {
    "text": pgettext("field type", "Text"),
    "number": pgettext("field type", "Number"),
    "money": pgettext("field type", "Money"),
    "term": pgettext("field type", "Choice"),
    "boolean": pgettext("field type", "Yes or no"),
    "date": pgettext("field type", "Day"),
    "period": pgettext("field type", "Days from and to"),
    "datetime": pgettext("field type", "Day and time"),
    "timespan": pgettext("field type", "Hours from and to"),
    "time": pgettext("field type", "Time of day"),
    "duration": pgettext("field type", "Length of time"),
    "person": pgettext("field type", "Colleague"),
    "name": pgettext("field type", "Someone's name"),
    "department": pgettext("field type", "Department"),
    "file": pgettext("field type", "File"),
    "list": pgettext("field type", "List"),
    "request": pgettext("field type", "Earlier request"),
}
_NO_COLUMNS = ("file", "list", "request")
_TITLES = {
    "inputs": _("Field “{label}”"),
    "columns": _("Column “{label}” of “{owner}”"),
    "fields": _("Field “{label}” of “{owner}”"),
}
_NEW = _("A new field: {type}")
_LABEL, _ASK = pgettext("designer", "Name"), _("The question that asks for it")
_ASK_HINT = _("Left empty, Errand asks by its name.")
_OPTIONAL, _WHEN, _REQUIRED_WHEN = _("It may be left out"), _("Ask for it only if"), _("It must be filled in only if")
_DEFAULT, _CUES, _SENSITIVE = _("If it is not said"), _("Words that stand beside it"), _("It is sensitive")
_DEFAULT_HINT = _("Write it as a person would, such as today or 1. For a choice, write its code.")
_CUES_HINT = _("They tell two like fields apart. Write one on each line, with * for the value, as in: from *")
_SENSITIVE_HINT = _("It is then hidden from operators, logs and exports.")
_COMPUTED, _COMPUTED_HINT = _("Work it out as"), _("Nobody is then asked for it. Use + - * / and sum, with: {names}.")
_MIN, _MAX, _WHOLE, _MAX_ROWS = _("At least"), _("At most"), _("Whole numbers only"), _("The most lines")
_LOOKS, _WORKING_DAYS = _("It lies"), _("Count working days only")
_DIRECTIONS = {"": _("in the past or the future"), "past": _("in the past"), "future": _("in the future")}
_SEVERAL, _OPEN = _("Several can be chosen"), _("Other answers are taken too")
_TAKES = _("It takes")
_TAKINGS = {"": _("its own words"), "rest": _("whatever no other field takes"), "message": _("the whole message")}
_KINDS = _("Kinds of file")
_FILE_KINDS = {
    "pdf": Text.same("PDF"),
    "image": _("Pictures"),
    "spreadsheet": _("Spreadsheets"),
    "document": _("Documents"),
}
_OF, _CHOICES, _COLUMNS = _("Kind of request"), _("Choices"), _("Columns")
_CHOICES_HINT = _(
    "Write one on each line. For two languages, write: Laptop / 笔记本电脑. Synonyms are added under Terms."
)
_TWICE = _("“{words}” is there twice. Remove one.")
_NO_NAME = _("Give each column a name and a kind.")
_IN_USE = _("It is still used by: {users}. Change that first.")


class Columns(Control):
    """Of a new list: the wording and the type of each."""

    widget = "columns"
    rows = 5

    @property
    def languages(self) -> list[str]:
        return list(catalogues.languages())

    def read(self, form: Form) -> list[dict[str, Any]]:
        labels = [Wording(f"{self.name}.{at}", self.label, {}, self.write).read(form) for at in range(self.rows)]
        return [{"type": form.get(f"{self.name}.{at}", ""), "label": label} for at, label in enumerate(labels) if label]

    def check(self, value: list[dict[str, Any]]) -> None:
        super().check(value)
        if any(column["type"] not in self.options for column in value):
            raise Invalid(_NO_NAME)


def types_for(context: WorkflowFiles, holder: str) -> dict[str, Text]:
    """`holder` is `inputs`, `columns` or `fields`."""
    barred = {"columns": _NO_COLUMNS, "fields": ("request",)}.get(holder, ())
    has_departments = bool(context.workspace.directory.departments)
    return {
        name: label for name, label in TYPES.items() if name not in barred and (name != "department" or has_departments)
    }


def adding(context: WorkflowFiles, path: str) -> dict[str, Text]:
    """The panels that add a field at this path, by key."""
    return {f"{path}/+{name}": label for name, label in types_for(context, path.rpartition("/")[2]).items()}


def keys(specs: Mapping[str, Any], path: str) -> Iterator[str]:
    for name, spec in specs.items():
        yield f"{path}/{name}"
        yield from keys(spec.get("columns", {}), f"{path}/{name}/columns")


@dataclass
class _Place:
    """Where a field stands: under `holder` in `parent`."""

    context: WorkflowFiles
    path: list[str]
    parent: Data

    @property
    def holder(self) -> str:
        return self.path[-1]

    @property
    def siblings(self) -> Data:
        found: Data = self.parent.get(self.holder, {})
        return found

    @property
    def tab(self) -> str:
        return "form" if self.path[0] == "inputs" else "flow"

    def readable(self, name: str | None) -> dict[str, InputSpec]:
        """The inputs that are known by the time this one is asked for."""
        inputs = self.context.workflow.inputs
        names = list(inputs)[: list(inputs).index(name)] if self.holder == "inputs" and name else inputs
        return {other: inputs[other] for other in names}


def panel(context: WorkflowFiles, path: list[str]) -> Panel | None:
    """The last part of the path is the field's name, or a `+` and the type of a new one."""
    *above, holder, name = path
    parent: Any = context.data
    for part in above:
        parent = parent.get(part, {})
    is_possible = {
        "inputs": not above,
        "columns": parent.get("columns"),
        "fields": {"approver", "assignee"} & {*parent},
    }
    if not is_possible.get(holder):
        return None
    place = _Place(context, [*above, holder], parent)
    if name.startswith("+"):
        return _adding(place, name[1:]) if name[1:] in types_for(context, holder) else None
    return _editing(place, name) if name in place.siblings else None


def _editing(place: _Place, name: str) -> Panel:
    data, path = place.siblings[name], "/".join([*place.path, name])
    owner = wording_in(place.parent.get("label") or place.parent.get("title"))
    title = _TITLES[place.holder].format(
        label=as_text(wording_in(data.get("label")), name), owner=as_text(owner, place.path[-2:][0])
    )
    actions = {"remove": partial(_remove, place, name)}
    at = list(place.siblings).index(name)
    actions |= {"up": partial(insert, place.siblings, name, data, at - 1)} if at else {}
    actions |= {"down": partial(insert, place.siblings, name, data, at + 1)} if at + 1 < len(place.siblings) else {}
    columns = [f"{path}/columns/{column}" for column in data.get("columns", {})]
    groups = [(_COLUMNS, columns, adding(place.context, f"{path}/columns"))] if columns else []
    about = TYPES.get(data["type"], Text.same(data["type"]))
    controls = list(_controls(place, name, data))
    unshown = Keys(data).besides(controls, "columns")
    return Panel(title, controls, place.tab, about, about, unshown, actions=actions, groups=groups)


def _adding(place: _Place, kind: str) -> Panel:
    context, data = place.context, Data(type=kind)
    controls, choices = list(_controls(place, None, data)), list[str]()
    if kind == "term":
        controls.insert(1, Lines("choices", _CHOICES, [], choices.extend, hint=_CHOICES_HINT, is_required=True))
    if kind == "list":
        options = {name: label for name, label in types_for(context, "columns").items() if name != "term"}
        controls.insert(
            1, Columns("columns", _COLUMNS, [], partial(_put_columns, data), options=options, is_required=True)
        )

    def add() -> None:
        workflow = context.workflow
        taken = [
            *place.siblings,
            *workflow.inputs,
            *workflow.totals,
            *(name for task in workflow.tasks.values() for name in task.fields),
        ]
        name = identifier(wording_in(data["label"]), "field", taken)
        if choices:
            insert(data, "of", _new_class(context, name, choices), 1)
        if place.holder not in place.parent:
            order = list(place.parent)
            insert(place.parent, place.holder, {}, order.index("tasks") if "tasks" in order else len(order))
        place.siblings[name] = data

    return Panel(_NEW.format(type=TYPES[kind]), controls, place.tab, add=add)


def _put_columns(data: Data, columns: list[dict[str, Any]]) -> None:
    named = data["columns"] = Data()
    for column in columns:
        named[identifier(column["label"], "column", named)] = column


def _new_class(context: WorkflowFiles, field: str, lines: list[str]) -> str:
    file, codes = context.rules_file, list[str]()
    parent, seen = context.new_subject(file, context.name, field), set[str]()
    for line in lines:
        parts = [part.strip() for part in re.split(r"\t| [/|] |[／｜]|/(?=[^\x00-\x7f])", line) if part.strip()]
        wording = {code: own[0] for code in catalogues.languages() if (own := written_in(code, parts))}
        # Words with a slash that are all in one language are one name.
        wording = wording if len(set(wording.values())) == len(parts) else {context.language: line}
        for words in {*map(str.casefold, wording.values())}:
            if words in seen:
                raise Invalid(_TWICE.format(words=words), "choices")
            seen.add(words)
        description: Description = {}
        terms.put_labels(description, RDFS.label, wording)
        codes.append(terms.add_term(context, file, parent, description, codes))
    return local_name(parent)


def _remove(place: _Place, name: str) -> None:
    context = place.context
    if place.holder == "inputs" and (users := list(_users(context, name))):
        raise Invalid(_IN_USE.format(users=COMMA.join(users)))
    data = place.siblings.pop(name)
    if not place.siblings:
        del place.parent[place.holder]
    if place.holder == "inputs":
        own = Keys(context.data)
        own.put_names("duplicate_when_same", [other for other in own.names("duplicate_when_same") if other != name])
    for class_name in {
        spec["of"] for spec in (data, *data.get("columns", {}).values()) if spec["type"] == "term" and "of" in spec
    }:
        uses = [spec for spec in context.workflow.entered if spec.term_class == class_name]
        if len(uses) == 1 and not terms.workflows_sharing(context, class_name):
            for term in (term for term in terms.tree_of(context, class_name) if term.node in context.homes):
                del context.files.turtle(context.homes[term.node])[term.node]


def _users(context: WorkflowFiles, name: str) -> Iterator[Text]:
    """The steps and rules that read it. The check finds any other use."""
    read = re.compile(rf"(?:\{{\{{[^}}]*|^[^{{}}]*)(?<![\w.\"]){name}\b")
    for task_id, task in context.workflow.tasks.items():
        written = [
            task.when or "",
            *(arg for arg in task.args.values() if "{{" in str(arg)),
            *task.may_change,
            *task.may_lower,
        ]
        if any(read.search(str(words)) for words in written):
            yield context.step_titles[task_id]
    for rule in context.rules:
        if any(test.source == "input" and test.name.partition(".")[0] == name for test in rule.conditions):
            yield context.step_titles[rule.additions[0].task_id]


def _controls(place: _Place, name: str | None, data: Data) -> Iterator[Control]:
    context, own, kind = place.context, Keys(data), data["type"]
    yield own.wording("label", _LABEL, is_required=True)
    yield own.wording("ask", _ASK, hint=_ASK_HINT)
    yield from _of_its_type(place, name, own)
    yield own.tick("optional", _OPTIONAL)
    if place.holder != "columns":
        operands = for_formulas(context, place.readable(name))
        yield formula_control(own, "when", _WHEN, operands, context.language)
        yield formula_control(own, "required_when", _REQUIRED_WHEN, operands, context.language, is_advanced=True)
    if kind not in ("list", "file") and not isinstance(data.get("default"), dict | list):
        yield own.text("default", _DEFAULT, hint=_DEFAULT_HINT, is_advanced=True)
        yield own.lines("cues", _CUES, hint=_CUES_HINT, is_advanced=True)
    yield own.tick("sensitive", _SENSITIVE, hint=_SENSITIVE_HINT, is_advanced=True)


def _of_its_type(place: _Place, name: str | None, own: Keys) -> Iterator[Control]:
    kind, workflows = own.data["type"], place.context.workspace.definitions.workflows
    if kind in ("number", "money", "date"):
        formulas = _formulas(place, name)
        hint = _COMPUTED_HINT.format(names=", ".join(formulas) or "1, 2")
        yield own.text("computed", _COMPUTED, options=formulas, hint=hint, is_advanced=not formulas or kind == "date")
    if kind in ("number", "money"):
        yield own.number("min", _MIN, is_advanced=True)
    if kind == "number":
        yield own.number("max", _MAX, is_advanced=True)
        yield own.tick("whole", _WHOLE)
    if kind in ("date", "period", "datetime", "timespan"):
        yield own.choice("looks", _LOOKS, _DIRECTIONS)
    if kind == "period":
        yield own.tick("working_days", _WORKING_DAYS)
    if kind == "term":
        yield own.tick("several", _SEVERAL)
        yield own.tick("open", _OPEN, is_advanced=True)
    if kind == "text" and place.holder == "inputs":
        yield own.choice("takes", _TAKES, _TAKINGS)
    if kind == "file":
        yield own.choices("kinds", _KINDS, _FILE_KINDS)
    if kind == "list":
        yield own.number("max_rows", _MAX_ROWS, is_advanced=True)
    if kind == "request":
        # A link shows the other request's inputs, so it can only be made to a workflow of the same owners.
        owned = set(place.context.workspace.owned_by(place.context.files.copy.author)) - {place.context.name}
        options = {
            other: workflow.title for other, workflow in workflows.items() if other in owned and not workflow.report
        }
        yield own.choice("of", _OF, options, is_required=True)


def _formulas(place: _Place, name: str | None) -> dict[str, Text]:
    """The figures that a formula can read here, and the usual sums of them."""
    found: dict[str, Text] = {}
    for other, spec in ((other, spec) for other, spec in place.siblings.items() if other != name):
        label = as_text(wording_in(spec.get("label")), other)
        if spec["type"] in ("number", "money"):
            found[other] = label
        columns = spec.get("columns", {})
        counts, prices = (
            [f"{other}.{key}" for key, column in columns.items() if column["type"] == kind]
            for kind in ("number", "money")
        )
        found |= {f"sum({count} * {price})": label for count in counts for price in prices}
        found |= {f"sum({column})": label for column in (*prices, *counts)}
    return found
