"""An entry as the values of its pickers, and back. A date and time, for one, takes two pickers."""

import re
from dataclasses import dataclass
from string import Formatter

from engine.contracts.form import Field, Widget
from engine.i18n import _, pgettext

# The one picker of a widget that needs no more.
WHOLE = "value"
# The longest value of an option in a menu.
VALUE_CHARACTERS = 75

_NOTATIONS: dict[Widget, str] = {
    "number": "{number}",
    "money": "{currency} {number}",
    "date": "{date}",
    "time": "{time}",
    "datetime": "{date} {time}",
    "period": "{start_date} to {end_date}",
    "timespan": "{start_date} {start_time} to {end_date} {end_time}",
}
_PATTERNS = {
    "number": r"-?[0-9]+(?:\.[0-9]+)?",
    "currency": "[A-Z]{3}",
    "date": "[0-9]{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])",
    "time": "(?:[01][0-9]|2[0-3]):[0-5][0-9]",
}

# For a field with several pickers. One that is not here has the field's own label.
PART_LABELS = {
    "currency": _("{label}: currency"),
    "date": _("{label}: date"),
    "time": _("{label}: time"),
    "start_date": _("{label}: start date"),
    "start_time": _("{label}: start time"),
    "end_date": _("{label}: end date"),
    "end_time": _("{label}: end time"),
}
YES_OR_NO = {"yes": pgettext("option", "Yes"), "no": pgettext("option", "No")}
ADD_A_ROW = _("Add a row")
WORKED_OUT = _("{label} is worked out from the other fields.")
NO_ROOM = _("No more rows fit here. Submit these, and then type the others in the chat.")


class DoesNotFit(Exception):
    """The platform cannot show all of this form."""


@dataclass(frozen=True)
class Entered:
    widget: Widget
    # What each picker holds. Only one for several choices holds more than one value.
    parts: dict[str, list[str]]

    @property
    def is_blank(self) -> bool:
        return not any(values for part, values in self.parts.items() if part != "currency")

    @property
    def missing(self) -> list[str]:
        """The pickers that are empty while others are not."""
        return [] if self.is_blank else [part for part in parts_of(self.widget) if not self.parts.get(part)]

    @property
    def words(self) -> str:
        if self.is_blank or self.missing:
            return ""
        notation = _NOTATIONS.get(self.widget, f"{{{WHOLE}}}")
        return notation.format_map({part: values[0] for part, values in self.parts.items() if values})


def rows_in(field: Field) -> list[dict[str, str]]:
    rows = [row for row in field.entry if isinstance(row, dict)]
    if len(rows) != len(field.entry):
        raise DoesNotFit
    return rows


def values_in(field: Field) -> list[str]:
    values = [field.entry] if isinstance(field.entry, str) else field.entry
    return [value for value in values if value and isinstance(value, str)]


def parts_of(widget: Widget) -> list[str]:
    if widget not in _NOTATIONS:
        return [WHOLE]
    return [part for _text, part, _format, _conversion in Formatter().parse(_NOTATIONS[widget]) if part]


def kind_of(part: str) -> str:
    """A `start_date` is a date."""
    return part.rpartition("_")[2]


def entered_as(field: Field, entry: str | list[str]) -> Entered:
    """What its pickers cannot show, such as half a day, goes into a text box as it is."""
    values = list(filter(None, [entry] if isinstance(entry, str) else entry))
    if field.widget in _NOTATIONS:
        parts = _in_notation(field, values[0] if values else "")
    else:
        parts = {WHOLE: values} if _can_show(field, values) else None
    if parts is not None:
        return Entered(field.widget, parts)
    if len(values) > 1:
        raise DoesNotFit
    return Entered("text", {WHOLE: values})


def _in_notation(field: Field, words: str) -> dict[str, list[str]] | None:
    if field.widget == "period" and re.fullmatch(_PATTERNS["date"], words):
        return {"start_date": [words], "end_date": [words]}
    if words:
        groups = {part: f"(?P<{part}>{_PATTERNS[kind_of(part)]})" for part in parts_of(field.widget)}
        found = re.fullmatch(_NOTATIONS[field.widget].format_map(groups), words)
        return {part: [value] for part, value in found.groupdict().items()} if found else None
    if field.widget != "money":
        return {}
    return {"currency": [field.options[0].value]} if field.options else None


def _can_show(field: Field, values: list[str]) -> bool:
    if field.widget == "boolean":
        return values in ([], ["yes"], ["no"])
    if field.widget in ("choice", "choices"):
        return all(len(value) <= VALUE_CHARACTERS for value in [*values, *(option.value for option in field.options)])
    return True
