"""Slack's input elements: how each is drawn, and where it keeps its value."""

from collections.abc import Sequence

from adapters.pickers import VALUE_CHARACTERS, DoesNotFit
from adapters.slack.api import Json
from adapters.slack.blocks import clipped
from engine.contracts.base import storable
from engine.contracts.form import Field, Option
from engine.contracts.request import MAX_FILES, MAX_MESSAGE_CHARACTERS

MAX_OPTIONS = 100
_LABEL_CHARACTERS = 75
_TEXT_CHARACTERS = 3000

# The key of the value that it starts with, and of the one that a payload gives.
_KEYS = {
    "plain_text_input": ("initial_value", "value"),
    "number_input": ("initial_value", "value"),
    "datepicker": ("initial_date", "selected_date"),
    "timepicker": ("initial_time", "selected_time"),
    "radio_buttons": ("initial_option", "selected_option"),
    "static_select": ("initial_option", "selected_option"),
    "external_select": ("initial_option", "selected_option"),
    "checkboxes": ("initial_options", "selected_options"),
    "multi_static_select": ("initial_options", "selected_options"),
    "multi_external_select": ("initial_options", "selected_options"),
}


def initial_values(element: Json) -> list[str]:
    return _values(element.get(_KEYS[element["type"]][0])) if element["type"] in _KEYS else []


def given_values(state: Json) -> list[str]:
    return [value for key in dict.fromkeys(key for _, key in _KEYS.values()) for value in _values(state.get(key))]


def _values(held: object) -> list[str]:
    if isinstance(held, list):
        return [value for item in held for value in _values(item)]
    if isinstance(held, dict):
        return _values(held["value"])
    return [] if held in (None, "") else [storable(str(held))]


def picker(kind: str, values: Sequence[str | Json], **details: object) -> Json:
    element, key = {"type": kind, **details}, _KEYS[kind][0]
    if values:
        element[key] = list(values) if key == "initial_options" else values[0]
    return element


def text_box(values: Sequence[str], *, is_long: bool) -> Json:
    words = "".join(values)
    if len(words) > _TEXT_CHARACTERS:
        raise DoesNotFit
    longest = max(len(words), MAX_MESSAGE_CHARACTERS)
    return picker("plain_text_input", values, multiline=is_long or "\n" in words, max_length=longest)


def file_box(endings: Sequence[str]) -> Json:
    return {"type": "file_input", "max_files": MAX_FILES} | ({"filetypes": list(endings)} if endings else {})


def listed(kind: str, options: Sequence[Option], values: Sequence[str]) -> Json:
    drawn = {option.value: option_of(option) for option in options}
    return picker(kind, [drawn[value] for value in values], options=list(drawn.values()))


def menu(field: Field, values: Sequence[str], *, takes_several: bool) -> Json:
    """What has been entered is always on offer, since a menu would otherwise drop it."""
    options = {option.value: option for option in field.options}
    for value in values:
        label = field.shown if field.shown and field.entry == value else value
        options.setdefault(value, Option(value=value, label=label))
    several = "multi_" if takes_several else ""
    if field.options and len(options) <= MAX_OPTIONS and not (field.is_searched or field.is_open):
        return listed(f"{several}static_select", list(options.values()), values)
    chosen = [option_of(options[value]) for value in dict.fromkeys(values)]
    return picker(f"{several}external_select", chosen, min_query_length=0)


def suggestions(found: Sequence[Option], own_words: str) -> list[Json]:
    """`own_words` are those typed into a menu that takes any words. They come last, unless they name an option."""
    options = {option.value: option for option in found if len(option.value) <= VALUE_CHARACTERS}
    known = {words.casefold() for option in found for words in (option.value, option.label)}
    is_new = 0 < len(own_words) <= VALUE_CHARACTERS and own_words.casefold() not in known
    own = [Option(value=own_words, label=own_words)] if is_new else []
    return [option_of(option) for option in [*list(options.values())[: MAX_OPTIONS - len(own)], *own]]


def option_of(option: Option) -> Json:
    return {"text": clipped(option.label.strip() or option.value, _LABEL_CHARACTERS), "value": option.value}
