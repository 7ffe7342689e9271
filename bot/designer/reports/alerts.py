"""A report's alerts."""

from collections.abc import Iterator
from dataclasses import replace

from bot.designer.controls import Choice, Control
from bot.designer.editing.yaml_text import Data
from bot.designer.keys import Keys, wording_in
from bot.designer.panel import Panel
from bot.designer.panels.context import identifier
from bot.designer.reports.context import (
    ABOVE,
    BELOW,
    CHOOSE,
    LABEL,
    MEASURE,
    SPLIT_BY,
    ReportFile,
    as_options,
    threshold,
)
from config.alerts import YESTERDAY
from config.text import Text
from engine.i18n import _, pgettext

TAB = "alerts"
ADDING = {"alerts/+": _("Add an alert")}
TITLE, _NEW = _("Alert “{label}”"), _("A new alert")
_WINDOW = _("Over the last")
_WINDOW_HINT = _("Write a length from 1m to 24h, such as 15m. For rows that have days but no times, write yesterday.")
_UNUSUAL = _("Or, instead of limits, when it is")
_UNUSUALLY = {
    "": pgettext("unusual", "Go by the limits"),
    "true": pgettext("unusual", "Unusually bad"),
    "up": pgettext("unusual", "Unusually high"),
    "down": pgettext("unusual", "Unusually low"),
    "both": pgettext("unusual", "Unusually high or low"),
}
_TO, _TO_HINT, _THEN = _("Who is told"), _("If you choose nobody, you are."), _("Who is told next, if nobody answers")
_GROUP = _("the group “{name}”")
_MIN_ROWS = _("The fewest rows on which it is judged")
_DURATIONS = {
    "for": _("How long the condition must hold"),
    "recovers_after": _("How long it must be well to have recovered"),
    "escalate_after": _("How long each has to answer"),
    "snooze": _("How long a snooze lasts"),
    "every": _("How often it is checked"),
    "delay": _("How long rows take to arrive"),
}
_DURATION_HINT = _("Write a length such as 10m or 2h, or leave it empty for the usual one.")
_NO_DATA = _("When a group stops having rows")
_NO_DATA_OPTIONS = {"tell": _("Say so"), "ignore": _("Say so only if it is firing")}
_WORKFLOW, _NO_BUTTON = _("The card's third button starts"), pgettext("designer", "nothing")
_INPUT = _("It fills “{label}” with")
_INPUT_HINT = _("{alert} stands for the card in one sentence, and {value} for the figure.")


def keys(context: ReportFile) -> list[str]:
    return [f"alerts/{name}" for name in context.report.alerts]


def label_of(context: ReportFile, name: str) -> Text:
    alert = context.report.alerts[name]
    return alert.title or context.measures[alert.measure]


def panel(context: ReportFile, name: str) -> Panel | None:
    if name != "+" and name not in context.report.alerts:
        return None
    data: Data = context.data.get("alerts", {}).get(name, {})
    own, workflow, inputs = Keys(data), data.get("workflow"), Keys(data.get("inputs", {}))

    def add() -> None:
        wording = wording_in(data.get("title")) | {"": str(data["measure"])}
        context.data.setdefault("alerts", {})[identifier(wording, "alert", context.report.alerts)] = data

    def finish() -> None:
        # The inputs were those of the workflow that it had.
        own.put("inputs", inputs.data if data.get("workflow") == workflow else None)

    controls = [*_condition(context, own, is_new=name == "+"), *_telling(context, own), *_button(context, own, inputs)]
    if name == "+":
        return Panel(_NEW, controls, TAB, add=add)
    actions = {"remove": lambda: context.remove("alerts", name)}
    return Panel(TITLE.format(label=label_of(context, name)), controls, TAB, finish=finish, actions=actions)


def _condition(context: ReportFile, own: Keys, *, is_new: bool) -> list[Control]:
    def choose_unusual(chosen: str) -> None:
        own.put("unusual", True if chosen == "true" else chosen)

    windows = as_options(["15m", "1h", YESTERDAY])
    unusual = str(own.data.get("unusual") or "").lower()
    return [
        own.choice("measure", MEASURE, {"": CHOOSE} | context.measures, is_required=True),
        own.choices("by", SPLIT_BY, context.dimensions),
        own.text("window", _WINDOW, hint=_WINDOW_HINT, options=windows, is_required=is_new),
        threshold(own, "above", ABOVE),
        threshold(own, "below", BELOW),
        Choice("unusual", _UNUSUAL, unusual, choose_unusual, options=_UNUSUALLY),
        own.wording("title", LABEL, is_advanced=True),
        own.number("min_rows", _MIN_ROWS, is_advanced=True),
        *(own.text(key, label, hint=_DURATION_HINT, is_advanced=True) for key, label in _DURATIONS.items()),
        own.choice("no_data", _NO_DATA, _NO_DATA_OPTIONS, "tell", is_advanced=True),
    ]


def _telling(context: ReportFile, own: Keys) -> list[Control]:
    groups = {name: _GROUP.format(name=name) for name in context.workspace.settings.groups}
    return [context.people(own, "to", _TO, groups, hint=_TO_HINT), context.people(own, "then", _THEN, groups)]


def _button(context: ReportFile, own: Keys, inputs: Keys) -> Iterator[Control]:
    workflows = context.workspace.definitions.workflows
    titles = {name: workflow.title for name, workflow in workflows.items()}
    yield own.choice("workflow", _WORKFLOW, {"": _NO_BUTTON} | titles, is_advanced=True)
    workflow, hint = (
        workflows.get(own.data.get("workflow", "")),
        _INPUT_HINT.format(alert="{{ alert }}", value="{{ value }}"),
    )
    for name, spec in workflow.inputs.items() if workflow else ():
        control = inputs.text(name, _INPUT.format(label=spec.label), hint=hint, is_advanced=True)
        yield replace(control, name=f"inputs-{name}")
