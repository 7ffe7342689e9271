"""A report's measures, in the long form and in the short one."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from bot.designer.controls import Choice, Control, Lines
from bot.designer.editing.yaml_text import Data
from bot.designer.keys import Keys, insert, offering, wording_in
from bot.designer.panel import Panel
from bot.designer.panels.context import identifier
from bot.designer.reports.context import CHOOSE, COLUMN, LABEL, ReportFile, as_options, key_of, named_in, synonyms
from bot.designer.working_copy import Invalid
from config.measures import KINDS, MONEY, NUMBER, PERCENT, ROWS
from config.text import Text
from engine.i18n import _, pgettext

TAB = "measures"
ADDING = {
    "measures/+/sum": _("A sum, count or mean"),
    "measures/+/ratio": pgettext("report", "A ratio"),
    "measures/+/percentile": pgettext("report", "A percentile"),
}
_TITLE, _NEW = _("Measure “{label}”"), _("A new measure")
_KIND = pgettext("report", "It is")
_OF_A_COLUMN = {
    "sum": _("The sum of a column"),
    "count": _("The number of rows, or of filled cells"),
    "distinct": _("The number of different values"),
    "mean": _("The mean of a column"),
    "min": _("The smallest value"),
    "max": _("The largest value"),
    "last": _("The latest value"),
    "given": _("A figure that the source has worked out"),
}
_EVERY_ROW, _ONLY_COUNTED = _("None: count the rows"), _("Rows can only be counted. Choose a column.")
_PERCENTILE, _PERCENTILE_HINT = pgettext("report", "Percentile"), _("50 is the median.")
_SIDES = {"ratio": pgettext("ratio", "This measure"), "per": pgettext("ratio", "Divided by")}
_WHERE = _("Only the rows in which")
_WHERE_HINT = _("Write one condition on each line, such as “status: >= 500” or “region: north”. Columns: {columns}")
_NO_CONDITION = _("“{words}” does not begin with a column. Write the column, a colon, and then a value.")
_UNIT, _UNIT_HINT = pgettext("report", "Unit"), _("Write money, percent, or words such as ms.")
_UNITS = {MONEY: pgettext("unit", "Money"), PERCENT: pgettext("unit", "Percent")}
_SHOWN_AS = {NUMBER: pgettext("unit", "Number"), **_UNITS}
_GOOD = pgettext("report", "It is better when it goes")
_DIRECTIONS = {"": pgettext("good", "Neither way"), "up": pgettext("good", "Up"), "down": pgettext("good", "Down")}
_SOURCE = pgettext("report", "Source")
_NOT_DIVIDED = pgettext("designer", "nothing")
_IN_SHORT = _("This measure is written in short, so it has no synonyms or conditions. Add a new one to have those.")


def keys(context: ReportFile) -> Iterator[str]:
    report = context.report
    if report.value and report.value not in report.measures:
        yield "value"
    yield from (key_of("figures", name) for name in report.figures)
    yield from (key_of("measures", name) for name in report.measures)


def editing(context: ReportFile, segment: str) -> Panel | None:
    measures = context.data.get("measures", {})
    if (name := named_in(measures, segment)) is None:
        return None
    data = measures[name]
    controls = [context.label(str(name), Keys(data)), *_controls(context, data, _kind_of(data))]
    panel = _panel(context, str(name), controls, lambda: context.remove("measures", name))
    panel.finish = lambda: _check_column(context, data)
    return panel


def adding(context: ReportFile, kind: str) -> Panel | None:
    if f"measures/+/{kind}" not in ADDING:
        return None
    data: Data = {}

    def add() -> None:
        # A measure that is named after a column would lend that column its label.
        taken = [*context.measures, *context.columns]
        name = identifier(wording_in(data["label"]), "measure", taken)
        insert(data, "label", data["label"], len(data) - 1 - ("synonyms" in data))
        context.data.setdefault("measures", {})[name] = data

    label = Keys(data).wording("label", LABEL, is_required=True)
    return Panel(
        _NEW, [label, *_controls(context, data, kind)], TAB, add=add, finish=lambda: _check_column(context, data)
    )


def value(context: ReportFile) -> Panel | None:
    if "value" not in keys(context):
        return None
    own, name = Keys(context.data), context.report.value or ""
    controls = [context.label(name), _column(context, own, "value")]
    return _panel(context, name, controls, lambda: own.put("value", None), _IN_SHORT)


def figure(context: ReportFile, segment: str) -> Panel | None:
    figures = context.data.get("figures", {})
    if (name := named_in(figures, segment)) is None:
        return None
    is_bare = not isinstance(figures[name], dict)
    own = Keys({"of": figures[name]} if is_bare else figures[name])
    controls = [
        context.label(str(name)),
        _column(context, own, "of"),
        own.choice("per", _SIDES["per"], {"": _NOT_DIVIDED} | context.columns),
        own.number("percentile", _PERCENTILE, hint=_PERCENTILE_HINT),
        own.choice("show", _UNIT, _SHOWN_AS, NUMBER),
    ]
    panel = _panel(context, str(name), controls, lambda: context.remove("figures", name), _IN_SHORT)
    panel.finish = lambda: figures.update({name: own.data["of"] if is_bare and len(own.data) == 1 else own.data})
    return panel


def _panel(
    context: ReportFile, name: str, controls: list[Control], drop: Callable[[], None], about: Text | None = None
) -> Panel:
    def remove() -> None:
        drop()
        for own, key in ((Keys(context.data), "headline"), (Keys(context.data.get("table", {})), "measures")):
            if name in own.names(key):
                own.put_names(key, [other for other in own.names(key) if other != name])

    return Panel(_TITLE.format(label=context.label_of(name)), controls, TAB, about, actions={"remove": remove})


def _kind_of(data: Data) -> str:
    return next((kind for kind in KINDS if kind in data), "sum")


def _controls(context: ReportFile, data: Data, kind: str) -> Iterator[Control]:
    own, report = Keys(data), context.report
    if kind == "ratio":
        tallies = {name: label for name, label in context.measures.items() if report.all_measures[name].is_a_tally}
        # A side that is written in place is kept as it is.
        for key in (key for key in _SIDES if not isinstance(data.get(key), dict)):
            yield own.choice(key, _SIDES[key], {"": CHOOSE} | tallies, is_required=True)
    elif kind == "percentile":
        yield own.number("percentile", _PERCENTILE, hint=_PERCENTILE_HINT, is_required=True)
        yield _column(context, own, "of")
    else:
        yield from _kind_and_column(context, data)
    if kind != "ratio" and len(report.row_sources) > 1:
        yield own.choice("source", _SOURCE, {"": CHOOSE} | as_options(map(report.source_name, report.row_sources)))
    yield _where(context, own)
    if isinstance(data.get("unit"), dict):
        yield own.wording("unit", _UNIT)
    else:
        yield own.text("unit", _UNIT, hint=_UNIT_HINT, options=_UNITS)
    yield own.choice("good", _GOOD, _DIRECTIONS)
    yield synonyms(own)


def _column(context: ReportFile, own: Keys, key: str) -> Control:
    return own.choice(key, COLUMN, {"": CHOOSE} | context.columns, hint=context.columns_hint, is_required=True)


def _kind_and_column(context: ReportFile, data: Data) -> list[Control]:
    """The two make one key and its value, as in `sum: amount`."""
    column = str(data.get(_kind_of(data), ""))

    def choose_kind(kind: str) -> None:
        old = _kind_of(data)
        at = list(data).index(old) if old in data else 0
        insert(data, kind, data.pop(old, column), at)
        if kind != "last":
            data.pop("across", None)

    def choose_column(chosen: str) -> None:
        data[_kind_of(data)] = chosen

    columns = offering({"": CHOOSE, ROWS: _EVERY_ROW} | context.columns, [column])
    return [
        Choice("kind", _KIND, _kind_of(data), choose_kind, options=_OF_A_COLUMN),
        Choice("column", COLUMN, column, choose_column, options=columns, hint=context.columns_hint, is_required=True),
    ]


def _check_column(context: ReportFile, data: Data) -> None:
    """Raises Invalid. The two controls are judged together, since either may be the one that has changed."""
    kind = _kind_of(data)
    if kind not in ("count", "ratio") and data[kind] == ROWS and ROWS not in context.columns:
        raise Invalid(_ONLY_COUNTED, "column")


def _where(context: ReportFile, own: Keys) -> Control:
    written = {str(column): wanted for column, wanted in own.data.get("where", {}).items()}
    columns = sorted({*context.columns, *written}, key=len, reverse=True)

    def parsed(line: str) -> tuple[str, str]:
        for column in columns:
            if found := re.fullmatch(rf"{re.escape(column)}\s*(?:[:：]\s*(.*)|([<>=!].*))", line):
                return column, found[1] or found[2] or ""
        raise Invalid(_NO_CONDITION.format(words=line[:40]))

    def write(lines: list[str]) -> None:
        typed: dict[str, list[str]] = {}
        for column, wanted in map(parsed, lines):
            typed.setdefault(column, []).append(wanted)
        where: Data = {}
        for column, values in typed.items():
            is_same = column in written and _as_texts(written[column]) == values
            where[column] = written[column] if is_same else values if values[1:] else values[0]
        own.put("where", where)

    shown = [f"{column}: {one}".strip() for column, wanted in written.items() for one in _as_texts(wanted)]
    return Lines("where", _WHERE, shown, write, hint=_WHERE_HINT.format(columns=", ".join(context.columns)))


def _as_texts(wanted: Any) -> list[str]:
    return ["" if one is None else str(one) for one in (wanted if isinstance(wanted, list) else [wanted])]
