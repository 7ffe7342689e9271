"""The columns by which a report is split, and what their values are called."""

from collections.abc import Iterator

from bot.designer.controls import Control
from bot.designer.editing.yaml_text import Data
from bot.designer.keys import Keys
from bot.designer.panel import Panel
from bot.designer.reports.context import CHOOSE, COLUMN, LABEL, ReportFile, key_of, named_in, synonyms
from bot.designer.reports.measures import TAB
from bot.designer.working_copy import Invalid
from config.measures import in_long_form
from config.text import Text
from engine.i18n import _

ADDING = {"dimensions/+": _("Add a dimension")}
_TITLE, _NEW = _("Dimension “{label}”"), _("A new dimension")
_VALUES, _ADD_VALUE = _("What its values are called"), _("Name a value")
_VALUE, _AS_IN_THE_DATA = _("Value “{value}” of “{label}”"), _("The value, as the data has it")
_NAMED_ALREADY = _("That value is listed already. Open it to change it.")
_NO_WORDS = _("Give it a name or another word. A value that is not listed is shown as the data has it.")
_IN_USE = _("A section or an alert is split by this dimension. Change that first.")


def keys(context: ReportFile) -> Iterator[str]:
    """A column that only limits readers to their own rows is not the owner's to edit."""
    report = context.report
    return (key_of("dimensions", column) for column in dict.fromkeys([*report.dimensions, *report.splits]))


def value_keys(context: ReportFile, column: str) -> list[str]:
    return [key_of("dimensions", column, "values", value) for value in context.report.all_dimensions[column].values]


def editing(context: ReportFile, segment: str) -> Panel | None:
    if f"dimensions/{segment}" not in keys(context):
        return None
    column = named_in(context.dimensions, segment)
    own = Keys(_data_of(context, column))

    def remove() -> None:
        if column in context.report.splits:
            raise Invalid(_IN_USE)
        context.remove("dimensions", _as_written(context, column))

    return Panel(
        _TITLE.format(label=context.dimensions[column]),
        [context.label(column, own), synonyms(own)],
        TAB,
        finish=lambda: _keep(context, column, own.data),
        actions={"remove": remove},
        groups=[(_VALUES, value_keys(context, column), {f"dimensions/{segment}/values/+": _ADD_VALUE})],
    )


def adding(context: ReportFile) -> Panel:
    own, report = Keys({}), context.report
    free = {column: label for column, label in context.columns.items() if column not in context.dimensions}

    def add() -> str:
        column = str(own.data.pop("column"))
        having = [task_id for task_id in report.row_sources if column in context.columns_of(task_id)]
        if len(having) < len(report.row_sources):
            own.put("sources", list(map(report.source_name, having)))
        context.data.setdefault("dimensions", {})[column] = own.data
        return key_of("dimensions", column)

    controls = [
        own.choice("column", COLUMN, {"": CHOOSE} | free, hint=context.columns_hint, is_required=True),
        own.wording("label", LABEL),
        synonyms(own),
    ]
    return Panel(_NEW, controls, TAB, add=add)


def value(context: ReportFile, segment: str, value_segment: str) -> Panel | None:
    if f"dimensions/{segment}" not in keys(context):
        return None
    column = named_in(context.dimensions, segment)
    dimension = _data_of(context, column)
    values = dimension.get("values", {})
    name = named_in(values, value_segment)
    if name is None and value_segment != "+":
        return None
    written = {} if name is None else in_long_form(str(name), values[name])
    own = Keys(dict(written) if isinstance(written, dict) else {})

    def put(key: object, entry: Data | None) -> None:
        if entry is None:
            del values[key]
        elif not entry:
            raise Invalid(_NO_WORDS)
        else:
            values[key] = entry
        Keys(dimension).put("values", values)
        _keep(context, column, dimension)

    def add() -> None:
        if (new := own.data.pop("value")) in map(str, values):
            raise Invalid(_NAMED_ALREADY, "value")
        put(new, own.data)

    controls: list[Control] = [own.wording("label", LABEL), synonyms(own)]
    if name is None:
        return Panel(_ADD_VALUE, [own.text("value", _AS_IN_THE_DATA, is_required=True), *controls], TAB, add=add)
    return Panel(
        _VALUE.format(value=str(name), label=context.dimensions[column]),
        controls,
        TAB,
        kind=Text.same(" / ".join(dict.fromkeys([*controls[0].value.values(), *controls[1].value]))),
        finish=lambda: put(name, own.data),
        actions={"remove": lambda: put(name, None)},
    )


def _as_written(context: ReportFile, column: str) -> str:
    return named_in(context.data.get("dimensions", {}), key_of(column)) or column


def _data_of(context: ReportFile, column: str) -> Data:
    """Empty for one that is not listed, or has no keys."""
    return context.data.get("dimensions", {}).get(_as_written(context, column)) or {}


def _keep(context: ReportFile, column: str, data: Data) -> None:
    if data:
        context.data.setdefault("dimensions", {})[_as_written(context, column)] = data
