"""A person's open Slack modal, as the page draws it."""

from itertools import count

from adapters.emulators import Shown
from adapters.emulators.screen import Json
from adapters.slack.emulator import SlackUser
from adapters.slack.emulator.inputs import kind_of
from adapters.slack.emulator.rendering import LABELLED_FIELD, decode_entities
from adapters.slack.emulator.views import TROUBLE


def modal_as_json(person: SlackUser, modal: Shown) -> Json:
    view, positions = person.modal_view or {}, count()

    def part(block: Json) -> Json:
        if block["type"] == "input":
            state = view["state"]["values"][block["block_id"]][block["element"]["action_id"]]
            return _input(block, state[kind_of(block).state], person.modal_errors.get(block["block_id"], ""))
        elements = [block["accessory"]] if "accessory" in block else block.get("elements", [])
        buttons = [element for element in elements if element["type"] == "button"]
        return {
            "text": _words(block.get("text")),
            "fields": [_field(field) for field in block.get("fields", [])],
            "notes": [_words(element) for element in elements if element not in buttons],
            "buttons": [{"label": _words(button["text"]), "position": next(positions)} for button in buttons],
        }

    return {
        "id": modal.id,
        "version": len(modal.versions),
        "title": modal.title,
        "parts": list(map(part, view["blocks"])),
        "submit": _words(view.get("submit")),
        "problem": TROUBLE if TROUBLE in modal.notes else "",
    }


def options_as_json(options: list[Json]) -> list[Json]:
    return [{"value": option["value"], "label": _words(option["text"])} for option in options]


def _input(block: Json, held: str | Json | list[Json] | None, error: str) -> Json:
    element = block["element"]
    items = held if isinstance(held, list) else [held] if isinstance(held, dict) else []
    chosen = [] if element["type"] == "file_input" else items
    return {
        "id": block["block_id"],
        "type": element["type"],
        "label": _words(block["label"]),
        "hint": " · ".join(filter(None, [_words(block.get("hint")), element.get("timezone")])),
        "required": not block.get("optional"),
        "multiline": bool(element.get("multiline")),
        "value": held if isinstance(held, str) else "",
        "options": options_as_json(element.get("options", chosen)),
        "chosen": [option["value"] for option in chosen],
        "files": [] if chosen else [file["name"] for file in items],
        "endings": element.get("filetypes", []),
        "error": error,
    }


def _field(field: Json) -> tuple[str, str]:
    labelled = LABELLED_FIELD.fullmatch(_words(field)) if field["type"] == "mrkdwn" else None
    return (labelled[1], labelled[2]) if labelled else ("", _words(field))


def _words(text: Json | None) -> str:
    return decode_entities(text["text"]) if text else ""
