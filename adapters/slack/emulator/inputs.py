"""Validation of a modal's input blocks, and where each kind of element keeps its value."""

import re
import zoneinfo
from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

from adapters.emulators.screen import Json
from adapters.emulators.server import random_text
from adapters.slack.emulator.shapes import (
    MAX_ID_CHARACTERS,
    check_array,
    check_flags,
    check_kind,
    check_object,
    check_string,
    check_text,
    check_unique,
    invalid,
)

MAX_TEXT_CHARACTERS = 3000
MAX_OPTIONS = 100
MAX_FILES = 10
_MAX_BOXES = 10
# Slack's references give both 75 and 150 for a value.
_OPTION_CHARACTERS = 75


class Kind(NamedTuple):
    check: Callable[[Json, str], None]
    # The key of the value that it starts with, and of the one in `state.values`.
    initial: str
    state: str
    properties: frozenset[str]


def kind_of(block: Json) -> Kind:
    return _KINDS[block["element"]["type"]]


def is_well_formed(element: Json, value: str) -> bool:
    """Whether a picker for numbers, dates or times can hold it. Other elements can hold any words."""
    match element["type"]:
        case "number_input":
            return bool(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?" if element["is_decimal_allowed"] else "-?[0-9]+", value))
        case "timepicker":
            return bool(re.fullmatch("([01][0-9]|2[0-3]):[0-5][0-9]", value))
        case "datepicker":
            try:
                return date.fromisoformat(value).isoformat() == value
            except ValueError:
                return False
    return True


def check_input(block: Json, path: str) -> None:
    check_object(block, path, {"type", "block_id", "label", "hint", "element", "optional"})
    check_text(block.get("label"), f"{path}/label", 2000, plain=True)
    if "hint" in block:
        check_text(block["hint"], f"{path}/hint", 2000, plain=True)
    check_flags(block, path, "optional")
    check_kind(block.get("element"), f"{path}/element", dict.fromkeys(_KINDS, _element))


def check_options(options: Any, path: str, limit: int) -> None:
    for index, option in enumerate(check_array(options, path, limit)):
        _option(option, f"{path}/{index}")
    check_unique([option["value"] for option in options], path, "value")


def _element(element: Json, path: str) -> None:
    kind = _KINDS[element["type"]]
    check_object(element, path, {"type", "action_id", kind.initial, *kind.properties})
    check_string(element.setdefault("action_id", random_text(5)), f"{path}/action_id", MAX_ID_CHARACTERS)
    check_flags(element, path, "multiline", "focus_on_load", "is_decimal_allowed")
    if "placeholder" in element:
        check_text(element["placeholder"], f"{path}/placeholder", 150, plain=True)
    kind.check(element, path)


def _text_input(element: Json, path: str) -> None:
    _count(element, path, "min_length", 0, MAX_TEXT_CHARACTERS)
    _count(element, path, "max_length", 1, MAX_TEXT_CHARACTERS)
    longest = element.get("max_length", MAX_TEXT_CHARACTERS)
    if element.get("initial_value", "") != "":
        check_string(element["initial_value"], f"{path}/initial_value", longest)
    if element.get("min_length", 0) > longest:
        raise invalid(f"{path}/min_length", "is over max_length")


def _picker(element: Json, path: str) -> None:
    if element["type"] == "number_input" and "is_decimal_allowed" not in element:
        raise invalid(f"{path}/is_decimal_allowed", "is missing")
    key = _KINDS[element["type"]].initial
    if key in element and not (isinstance(element[key], str) and is_well_formed(element, element[key])):
        raise invalid(f"{path}/{key}", f"is not in the format of a {element['type']}")
    try:
        zoneinfo.ZoneInfo(element.get("timezone", "UTC"))
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, TypeError):
        raise invalid(f"{path}/timezone", "is not an IANA time zone") from None


def _menu(element: Json, path: str) -> None:
    kind = _KINDS[element["type"]]
    _count(element, path, "min_query_length", 0, MAX_TEXT_CHARACTERS)
    if "options" in kind.properties:
        limit = MAX_OPTIONS if element["type"].endswith("select") else _MAX_BOXES
        check_options(element.get("options"), f"{path}/options", limit)
    if kind.initial in element:
        chosen = element[kind.initial] if kind.initial == "initial_options" else [element[kind.initial]]
        check_options(chosen, f"{path}/{kind.initial}", MAX_OPTIONS)
        if any(option not in element.get("options", chosen) for option in chosen):
            raise invalid(f"{path}/{kind.initial}", "must be exactly one of the options")


def _option(option: Any, path: str) -> None:
    check_object(option, path, {"text", "value"})
    check_text(option.get("text"), f"{path}/text", _OPTION_CHARACTERS, plain=True)
    check_string(option.get("value"), f"{path}/value", _OPTION_CHARACTERS)


def _file_input(element: Json, path: str) -> None:
    _count(element, path, "max_files", 1, MAX_FILES)
    if "filetypes" in element:
        for index, ending in enumerate(check_array(element["filetypes"], f"{path}/filetypes", MAX_OPTIONS)):
            check_string(ending, f"{path}/filetypes/{index}", MAX_ID_CHARACTERS)


def _count(element: Json, path: str, key: str, least: int, most: int) -> None:
    if key in element and (type(element[key]) is not int or not least <= element[key] <= most):
        raise invalid(f"{path}/{key}", f"must be a whole number from {least} to {most}")


_BOXES = frozenset({"focus_on_load", "options"})
_TYPED = frozenset({"focus_on_load", "placeholder"})
_KINDS = {
    "plain_text_input": Kind(_text_input, "initial_value", "value", _TYPED | {"multiline", "min_length", "max_length"}),
    "number_input": Kind(_picker, "initial_value", "value", _TYPED | {"is_decimal_allowed"}),
    "datepicker": Kind(_picker, "initial_date", "selected_date", _TYPED),
    "timepicker": Kind(_picker, "initial_time", "selected_time", _TYPED | {"timezone"}),
    "radio_buttons": Kind(_menu, "initial_option", "selected_option", _BOXES),
    "checkboxes": Kind(_menu, "initial_options", "selected_options", _BOXES),
    "static_select": Kind(_menu, "initial_option", "selected_option", _TYPED | {"options"}),
    "multi_static_select": Kind(_menu, "initial_options", "selected_options", _TYPED | {"options"}),
    "external_select": Kind(_menu, "initial_option", "selected_option", _TYPED | {"min_query_length"}),
    "multi_external_select": Kind(_menu, "initial_options", "selected_options", _TYPED | {"min_query_length"}),
    # It cannot start with any files.
    "file_input": Kind(_file_input, "", "files", frozenset({"filetypes", "max_files"})),
}
