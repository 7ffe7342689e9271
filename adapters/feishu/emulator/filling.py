"""Filling in a card's form, with only what the client would let a person enter."""

from collections.abc import Mapping, Sequence
from datetime import date

from adapters.emulators.screen import Json
from adapters.feishu.emulator.cards import INPUT_CHARACTERS, walk
from adapters.feishu.emulator.components import CONTROLS, MOMENTS

Entry = str | Sequence[str]
TIMEZONE, _OFFSET = "Asia/Shanghai", "+0800"


def controls_in(container: Json) -> dict[str, Json]:
    """By label: an input's own, or else the text just before it. One with none, or a repeated one, goes by its name."""
    controls: dict[str, Json] = {}
    before: Json = {}
    for element, _form in walk(container):
        if element["tag"] in CONTROLS:
            label = (element.get("label") or before.get("text") or {}).get("content", "")
            if not label or label in controls:
                label = element.get("name", element["tag"])
            controls[label] = element
        before = element if element["tag"] == "div" else {}
    return controls


def form_value(form: Json, values: Mapping[str, Entry]) -> Json:
    """Raises ValueError where the client would not submit."""
    controls = controls_in(form)
    if unknown := values.keys() - controls.keys() - {control["name"] for control in controls.values()}:
        raise ValueError(f"The form has no control {min(unknown)!r}. It has: {list(controls)}")
    submitted: Json = {}
    for label, control in controls.items():
        entry = values.get(label, values.get(control["name"]))
        if entry is not None and control.get("disabled"):
            raise ValueError(f"{label!r} is disabled.")
        value = _initial(control) if entry is None else _entered(label, control, entry)
        if control.get("required") and not value:
            raise ValueError(f"{label!r} is required.")
        # A picker or a single menu with nothing in it is left out.
        if value or control["tag"] == "input" or isinstance(value, list):
            submitted[control["name"]] = f"{value} {_OFFSET}" if control["tag"] in MOMENTS else value
    return submitted


def _initial(control: Json) -> Entry:
    if control["tag"].startswith("multi_"):
        return list(control.get("selected_values", ()))
    if control["tag"] in MOMENTS:
        return str(control.get(MOMENTS[control["tag"]][0], ""))
    if index := control.get("initial_index"):
        return str(control.get("initial_option", control["options"][index - 1]["value"]))
    return str(control.get("default_value", control.get("initial_option", "")))


def _entered(label: str, control: Json, entry: Entry) -> Entry:
    tag = control["tag"]
    if tag.startswith("multi_"):
        return [_option(label, control, each) for each in ([entry] if isinstance(entry, str) else entry) if each]
    if not isinstance(entry, str):
        raise ValueError(f"{label!r} takes one value, as a string.")
    if not entry:
        return ""
    if tag == "input":
        if len(entry) > (limit := control.get("max_length", INPUT_CHARACTERS)):
            raise ValueError(f"{label!r} takes at most {limit} characters.")
        if "\n" in entry and control.get("input_type") != "multiline_text":
            raise ValueError(f"{label!r} takes one line.")
        return entry
    if tag not in MOMENTS:
        return _option(label, control, entry)
    if not MOMENTS[tag][1].fullmatch(entry):
        raise ValueError(f"{entry!r} cannot be picked in {label!r}, which is a {tag}.")
    if tag != "picker_time":
        date.fromisoformat(entry.partition(" ")[0])
    return entry


def _option(label: str, control: Json, wanted: str) -> str:
    options = control.get("options", [])
    # With no options, it offers the chat's members.
    if control["tag"].endswith("_person") and not options:
        return wanted
    found = [option for option in options if option.get("text", {}).get("content") == wanted]
    found += [option for option in options if option["value"] == wanted]
    if not found:
        raise ValueError(f"{label!r} does not offer {wanted!r}. It offers: {[option['value'] for option in options]}")
    return str(found[0]["value"])
