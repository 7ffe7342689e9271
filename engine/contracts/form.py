"""A form, described once for every place that draws one. All its strings are plain text in its reader's language."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BeforeValidator

from engine.contracts.base import Contract, to_plain

# The action that hands in a request's own form.
SUBMIT = "submit"
MAX_ROWS = 50
# Of one submission, counting each cell of a list.
MAX_ENTRIES = 1500


def _as_words(given: object) -> object:
    """A program may give 3, true or a date where a person would type them."""
    if isinstance(given, dict):
        return {name: _as_words(cell) for name, cell in given.items()}
    if isinstance(given, list):
        return [_as_words(item) for item in given]
    if isinstance(given, bool):
        return "yes" if given else "no"
    return "" if given is None else str(to_plain(given))


# What is entered in one field, as a person would type it: words, several choices, or a list's rows by column.
Entry = Annotated[str | list[str] | list[dict[str, str]], BeforeValidator(_as_words)]

# With what a picker enters. Times are on the clock of `Form.zone`. Any field also takes words, such as "tomorrow".
Widget = Literal[
    "text",
    "long_text",
    "number",  # 12.5
    "money",  # GBP 12.50. Its options are the currencies, with the reader's own first.
    "date",  # 2027-01-20
    "period",  # 2027-01-20 to 2027-01-22, with both days. One that has half days is in words.
    "time",  # 18:30
    "datetime",  # 2027-01-20 18:30
    "timespan",  # 2027-01-20 22:00 to 2027-01-21 02:00
    "boolean",  # yes or no
    "choice",  # An option's value.
    "choices",  # A list of them.
    "file",  # The names of the files to keep. New ones travel beside the entries.
    "rows",
]


class Option(Contract):
    value: str
    label: str


class Field(Contract):
    name: str
    label: str
    widget: Widget = "text"
    is_required: bool = True
    # What has been understood so far, and the same as a card shows it.
    entry: Entry = ""
    shown: str = ""
    hint: str = ""
    options: list[Option] = []
    # True if there are more options than these, so that they must be searched.
    is_searched: bool = False
    # True if words that are no option are taken too.
    is_open: bool = False
    # True if it is worked out, and only shown.
    is_read_only: bool = False
    columns: list["Field"] = []
    max_rows: int = MAX_ROWS
    # For files: the endings that it takes, such as pdf. Empty for any.
    endings: list[str] = []


class Form(Contract):
    """Handing it in is a click on the card with this action, and with the entries as its values."""

    card_id: str
    action: str
    title: str
    submit: str
    zone: str
    # What the form is about, for someone who decides or does a step.
    about: list[tuple[str, str]] = []
    notes: list[str] = []
    fields: list[Field]


def cells_in(entries: Mapping[str, Entry]) -> list[str]:
    cells: list[str] = []
    for entry in entries.values():
        for item in [entry] if isinstance(entry, str) else entry:
            cells += item.values() if isinstance(item, dict) else [item]
    return cells
