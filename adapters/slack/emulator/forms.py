"""Filling in a modal, and what the bot's answer does to it."""

from collections.abc import Mapping

from adapters.emulators.callbacks import Callback
from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.emulators.server import json_object
from adapters.slack.emulator import views
from adapters.slack.emulator.rendering import decode_entities, render_view
from adapters.slack.emulator.workspace import Member, View, Workspace

MAX_INPUT_CHARACTERS = 3000
TROUBLE = "The app did not answer properly. Try again."


class FormRefused(ValueError):
    """Slack's client would not let the person submit this, so the bot hears nothing."""


def filled_in(modal: View, answers: str | Mapping[str, str]) -> Json:
    """The `state.values` of a submission."""
    inputs = _inputs(modal)
    labels = list(map(_label, inputs))
    if "submit" not in modal.wire:
        raise FormRefused(f"{modal.shown!r} has no submit button.")
    if isinstance(answers, str):
        if len(inputs) != 1:
            raise FormRefused(f"The modal has the inputs {labels}. Give the answers by label.")
        answers = {labels[0]: answers}
    if unknown := answers.keys() - set(labels):
        raise FormRefused(f"No input {min(unknown)!r} among {labels}.")
    values: Json = {}
    for block in inputs:
        element = block["element"]
        text = answers.get(_label(block), element.get("initial_value", ""))
        _check_answer(block, text)
        values[block["block_id"]] = {element["action_id"]: {"type": element["type"], "value": text or None}}
    return values


def settle(workspace: Workspace, member: Member, modal: View, submission: Callback) -> None:
    """Close the modal, or keep it open and show why."""
    if not submission.acknowledged:
        _show_errors(workspace, modal, [TROUBLE])
        return
    try:
        stays_open = _follow_answer(workspace, modal, submission.body)
    except Refused as refusal:
        workspace.ledger.refuse("view_submission", refusal)
        _show_errors(workspace, modal, [TROUBLE])
        return
    if not stays_open and member.modal is modal:
        member.modal = None


def _follow_answer(workspace: Workspace, modal: View, body: bytes) -> bool:
    answer = json_object(body, "invalid_response") if body else {}
    if not answer or answer.get("response_action") == "clear":
        return False
    match answer:
        case {"response_action": "errors", "errors": dict(errors)} if errors:
            block_ids = {block["block_id"] for block in _inputs(modal)}
            if not all(key in block_ids and isinstance(text, str) for key, text in errors.items()):
                raise Refused("invalid_response", "errors must map the block_id of an input to a text")
            _show_errors(workspace, modal, list(errors.values()))
        case {"response_action": "update"}:
            views.draw(workspace, "modal", answer, over=modal)
        case _:
            raise Refused("invalid_response", "the emulator knows the response actions errors, update and clear")
    return True


def _show_errors(workspace: Workspace, modal: View, errors: list[str]) -> None:
    content = render_view(modal.wire, workspace)
    content.notes += errors
    modal.shown.update(content, modal.shown.raw)


def _check_answer(block: Json, text: str) -> None:
    element, label = block["element"], _label(block)
    shortest, longest = element.get("min_length", 0), element.get("max_length", MAX_INPUT_CHARACTERS)
    if not text and not block.get("optional"):
        raise FormRefused(f"{label!r} is required.")
    if text and not shortest <= len(text) <= longest:
        raise FormRefused(f"{label!r} takes {shortest} to {longest} characters.")
    if "\n" in text and not element.get("multiline"):
        raise FormRefused(f"{label!r} takes one line.")


def _inputs(modal: View) -> list[Json]:
    return [block for block in modal.wire["blocks"] if block["type"] == "input"]


def _label(block: Json) -> str:
    return decode_entities(block["label"]["text"])
