"""What a report's message and chart are made of."""

from collections.abc import Callable

from bot.designer.controls import Choices, Control
from bot.designer.keys import Keys
from bot.designer.panel import Panel
from bot.designer.reports.context import ABOVE, BELOW, MEASURE, SPLIT_BY, ReportFile, threshold
from config.text import Text
from engine.i18n import _, pgettext

TAB = "sections"
_HEADLINE, _AT_THE_TOP = pgettext("section", "Headline"), _("The measures at the top")
_CHART, _BARS_BY, _BARS_OF = pgettext("section", "Chart"), _("A bar for each"), _("The bars show")
_TREND_DAYS, _TREND_OF = _("Days in the trend"), _("The trend shows")
_TREND_HINT, _STEPS = _("It is 14 if you leave this empty, and 0 leaves the trend out."), _("The trend goes by")
_GRANULARITIES = {
    "": _("What suits its length"),
    "day": pgettext("trend", "Day"),
    "week": pgettext("trend", "Week"),
    "month": pgettext("trend", "Month"),
}
_TABLE, _LINE_FOR, _SORT_BY = pgettext("section", "Table"), _("A line for each"), _("Sorted by")
_TABLE_HINT, _TABLED = _("Choose none to leave the table out."), _("Measures, if not those of the headline")
_TOP, _RANKS, _COUNT = pgettext("section", "Top list"), pgettext("top", "It ranks"), pgettext("top", "Places")
_ORDER, _COUNT_HINT = pgettext("top", "It starts with"), _("From 1 to 10. It is 5 if you leave this empty.")
_ORDERS = {"highest": pgettext("top", "The highest"), "lowest": pgettext("top", "The lowest")}
_TARGETS, _TARGETS_HINT = pgettext("section", "Targets"), _("Write a percentage, such as 10%.")
_SIDES = {"under_by": _("List what is under its target by"), "over_by": _("List what is over its target by")}
_LIMITS, _LIMITS_ABOUT = pgettext("section", "Limits"), _("A day's figure is listed if it is outside these limits.")
_LEFT_OUT, _THE_FIRST = _("Nothing: leave it out"), _("The first measure")


def panel(context: ReportFile, name: str) -> Panel | None:
    return _SECTIONS[name](context) if name in _SECTIONS else None


def keys(context: ReportFile) -> list[str]:
    return [f"sections/{name}" for name in _SECTIONS if name != "targets" or context.report.targets]


def _measure(context: ReportFile, own: Keys, key: str, label: Text = MEASURE) -> Control:
    return own.choice(key, label, {"": _THE_FIRST} | context.measures)


def _optional(context: ReportFile, key: str, own: Keys, *needed: str) -> Callable[[], None]:
    """The section is in the file while it has one of the keys that it needs."""
    return lambda: Keys(context.data).put(key, own.data if own.data.keys() & needed else None)


def _headline(context: ReportFile) -> Panel:
    # An empty list is written too, since without the key every measure is shown.
    def write(names: list[str]) -> None:
        context.data["headline"] = names

    control = Choices("headline", _AT_THE_TOP, context.report.shown, write, options=context.measures)
    return Panel(_HEADLINE, [control], TAB)


def _chart(context: ReportFile) -> Panel:
    own = Keys(context.data)
    controls = [
        own.choice("chart_by", _BARS_BY, {"": _LEFT_OUT} | context.dimensions),
        _measure(context, own, "chart_of", _BARS_OF),
        own.number("trend_days", _TREND_DAYS, hint=_TREND_HINT),
        _measure(context, own, "trend_of", _TREND_OF),
        own.choice("granularity", _STEPS, _GRANULARITIES),
    ]
    return Panel(_CHART, controls, TAB)


def _table(context: ReportFile) -> Panel:
    own = Keys(context.data.get("table", {}))
    controls = [
        own.choices("by", _LINE_FOR, context.dimensions, hint=_TABLE_HINT),
        own.choices("measures", _TABLED, context.measures),
        _measure(context, own, "sort_by", _SORT_BY),
    ]
    return Panel(_TABLE, controls, TAB, finish=_optional(context, "table", own, "by"))


def _top(context: ReportFile) -> Panel:
    own = Keys(context.data.get("top", {}))
    controls = [
        own.choice("by", _RANKS, {"": _LEFT_OUT} | context.dimensions),
        own.number("count", _COUNT, hint=_COUNT_HINT),
        _measure(context, own, "measure"),
        own.choice("order", _ORDER, _ORDERS, "highest"),
    ]
    return Panel(_TOP, controls, TAB, finish=_optional(context, "top", own, "by"))


def _targets(context: ReportFile) -> Panel | None:
    """Targets have a source, so only an operator can add or remove them."""
    if not context.report.targets:
        return None
    own = Keys(context.data["targets"])
    side = "under_by" if "under_by" in own.data else "over_by"
    return Panel(_TARGETS, [own.text(side, _SIDES[side], hint=_TARGETS_HINT, is_required=True)], TAB)


def _limits(context: ReportFile) -> Panel:
    own = Keys(context.data.get("limits", {}))
    controls = [
        _measure(context, own, "measure"),
        own.choices("by", SPLIT_BY, context.dimensions),
        threshold(own, "above", ABOVE),
        threshold(own, "below", BELOW),
    ]
    return Panel(_LIMITS, controls, TAB, _LIMITS_ABOUT, finish=_optional(context, "limits", own, "above", "below"))


_SECTIONS: dict[str, Callable[[ReportFile], Panel | None]] = {
    "headline": _headline,
    "chart": _chart,
    "table": _table,
    "top": _top,
    "targets": _targets,
    "limits": _limits,
}
