"""What Slack's client lets a person put into a modal's inputs, and the `state.values` that this gives."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from adapters.emulators.screen import Json
from adapters.slack.emulator.inputs import MAX_FILES, MAX_TEXT_CHARACTERS, is_well_formed, kind_of
from adapters.slack.emulator.rendering import decode_entities
from adapters.slack.emulator.workspace import View


class FormRefused(ValueError):
    """Slack's client would not let the person do this, so the bot hears nothing."""


def label_of(block: Json) -> str:
    return decode_entities(block["label"]["text"])


def option_label(option: Json) -> str:
    return decode_entities(option["text"]["text"])


def input_named(modal: View, name: str) -> Json:
    """By its label or its `block_id`."""
    found = [block for block in modal.inputs if name in (label_of(block), block["block_id"])]
    if len(found) != 1:
        raise FormRefused(f"No input, or several, called {name!r} among {list(map(label_of, modal.inputs))}.")
    return found[0]


def option_named(options: Sequence[Json], name: str) -> Json | None:
    """By its value or its label."""
    by_value = [option for option in options if option["value"] == name]
    return next(iter(by_value or [option for option in options if option_label(option) == name]), None)


def check_words(block: Json, words: str) -> None:
    element, label = block["element"], label_of(block)
    shortest, longest = element.get("min_length", 0), element.get("max_length", MAX_TEXT_CHARACTERS)
    if not shortest <= len(words) <= longest:
        raise FormRefused(f"{label!r} takes {shortest} to {longest} characters.")
    if "\n" in words and not element.get("multiline"):
        raise FormRefused(f"{label!r} takes one line.")
    if not is_well_formed(element, words):
        raise FormRefused(f"{label!r} is a {element['type']}, which cannot hold {words!r}.")


def check_files(block: Json, names: Sequence[str]) -> None:
    element, label = block["element"], label_of(block)
    if len(names) > (most := element.get("max_files", MAX_FILES)):
        raise FormRefused(f"{label!r} takes up to {most} files.")
    endings = element.get("filetypes")
    if endings and any(PurePath(name).suffix[1:].lower() not in endings for name in names):
        raise FormRefused(f"{label!r} takes only {endings}.")


def check_complete(modal: View) -> None:
    if "submit" not in modal.wire:
        raise FormRefused(f"{modal.shown!r} has no submit button.")
    for block in modal.inputs:
        if not block.get("optional") and not held_in(modal, block):
            raise FormRefused(f"{label_of(block)!r} is required.")


def held_in(modal: View, block: Json) -> Any:
    """Words, an option, or a list of options or files. None or an empty list if it is empty."""
    element, kind = block["element"], kind_of(block)
    value = modal.entered.get((block["block_id"], element["action_id"]), element.get(kind.initial))
    return value or ([] if kind.state in ("selected_options", "files") else None)


def shown_in(modal: View, block: Json) -> str:
    held = held_in(modal, block) or ""
    if isinstance(held, str):
        return held
    return ", ".join(item.get("name") or option_label(item) for item in (held if isinstance(held, list) else [held]))


def with_state(modal: View) -> Json:
    """The view as a payload gives it."""
    values = {
        block["block_id"]: {
            block["element"]["action_id"]: {
                "type": block["element"]["type"],
                kind_of(block).state: held_in(modal, block),
            }
        }
        for block in modal.inputs
    }
    return modal.wire | {"state": {"values": values}}
