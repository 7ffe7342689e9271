"""Modals and the Home tab: drawing them, filling a modal in, and what the bot's answer does to it."""

import json
from collections.abc import Mapping

from adapters.emulators.callbacks import Callback
from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json, Shown
from adapters.emulators.server import json_object, random_text
from adapters.slack.emulator.arguments import text_argument
from adapters.slack.emulator.blocks import checked_view
from adapters.slack.emulator.rendering import decode_entities, render_view
from adapters.slack.emulator.workspace import Member, View, Workspace

TRIGGER_SECONDS = 3
MAX_VIEW_BYTES = 250_000
MAX_INPUT_CHARACTERS = 3000
TROUBLE = "The app did not answer properly. Try again."


def open_modal(workspace: Workspace, arguments: Json) -> Json:
    trigger = workspace.triggers.get(text_argument(arguments, "trigger_id", required=True))
    if trigger is None:
        raise Refused("invalid_trigger_id", "no click carried this trigger_id")
    if trigger.is_used:
        raise Refused("exchanged_trigger_id", "the trigger_id was used before")
    if workspace.clock.now() - trigger.issued_at > TRIGGER_SECONDS:
        raise Refused("expired_trigger_id", f"the click was over {TRIGGER_SECONDS} s ago")
    trigger.member.modal = draw(workspace, "modal", arguments)
    trigger.is_used = True
    return {"view": trigger.member.modal.wire}


def publish_home(workspace: Workspace, arguments: Json) -> Json:
    member = workspace.member(text_argument(arguments, "user_id", required=True))
    if member.home is not None and text_argument(arguments, "hash") not in ("", member.home.wire["hash"]):
        raise Refused("hash_conflict", "the Home tab has changed since this hash")
    member.home = draw(workspace, "home", arguments, over=member.home)
    return {"view": member.home.wire}


def draw(workspace: Workspace, kind: str, arguments: Json, over: View | None = None) -> View:
    """Validate `arguments["view"]`, and show it anew or in the place of an earlier one."""
    view = checked_view(arguments.get("view"), kind, workspace.files)
    if (size := len(json.dumps(view, ensure_ascii=False).encode())) > MAX_VIEW_BYTES:
        raise Refused("view_too_large", f"the view has {size} bytes, over {MAX_VIEW_BYTES}")
    view_id = "V" + random_text(10) if over is None else over.shown.id
    wire = {
        "callback_id": "",
        "private_metadata": "",
        **view,
        "id": view_id,
        "root_view_id": view_id,
        "team_id": workspace.team_id,
        "app_id": workspace.app_id,
        "bot_id": workspace.bot_id,
        "hash": f"{workspace.next_ts()}.{random_text(8)}",
        "state": {"values": {}},
    }
    content = render_view(wire, workspace)
    if over is None:
        return View(wire, Shown(view_id, content, arguments))
    over.wire = wire
    over.shown.update(content, arguments)
    return over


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
            draw(workspace, "modal", answer, over=modal)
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
