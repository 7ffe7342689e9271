"""A Feishu card, as the page draws it. Its words, controls and buttons come in any order, and forms are part of it."""

from collections.abc import Iterator
from itertools import count

from adapters.emulators.screen import Json

# The page has one set of controls, which go by Slack's names.
_CONTROLS = {
    "input": "plain_text_input",
    "date_picker": "datepicker",
    "picker_time": "timepicker",
    "select_static": "static_select",
    "multi_select_static": "checkboxes",
}


def card_as_json(card: Json) -> Json:
    colour = card.get("header", {}).get("template", "")
    return {"colour": colour, "parts": _parts(card["body"]["elements"], count())}


def _parts(elements: list[Json], positions: Iterator[int]) -> list[Json]:
    """`positions` numbers the buttons, since two lists on one form each have an "Add a row"."""
    parts: list[Json] = []
    for element in elements:
        match element["tag"]:
            case "div":
                text = element["text"]
                parts.append({"kind": "note" if text.get("text_size") == "notation" else "text", "text": _words(text)})
            case "button":
                button = {"kind": "button", "label": _words(element["text"]), "style": element.get("type", "")}
                parts.append(button | {"position": next(positions), "submits": "form_action_type" in element})
            case "column_set":
                inside = [one for column in element["columns"] for one in column["elements"]]
                parts.append({"kind": "row", "parts": _parts(inside, positions)})
            case "form":
                parts.append({"kind": "form", "parts": _parts(element["elements"], positions)})
            case _:
                # Only a text box has a label of its own. The line above stands for that of any other control.
                label = _words(element["label"]) if "label" in element else parts.pop()["text"]
                parts.append(_control(element, label))
    return parts


def _control(control: Json, label: str) -> Json:
    initial = (control.get(key) for key in ("default_value", "initial_date", "initial_time", "initial_option"))
    value = next(filter(None, initial), "")
    return {
        "kind": "control",
        "id": control["name"],
        "type": _CONTROLS[control["tag"]],
        "label": label,
        "placeholder": _words(control.get("placeholder")),
        "required": bool(control.get("required")),
        "multiline": control.get("input_type") == "multiline_text",
        "value": value,
        "options": [{"value": one["value"], "label": _words(one["text"])} for one in control.get("options", [])],
        "chosen": control.get("selected_values", [value]),
    }


def _words(text: Json | None) -> str:
    return text["content"] if text else ""
