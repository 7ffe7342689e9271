"""Modals and the Home tab: drawing them, and what the bot's answers do to them."""

import json

from adapters.emulators.callbacks import Callback
from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Content, Json, Shown
from adapters.emulators.server import json_object, random_text
from adapters.slack.emulator.arguments import text_argument
from adapters.slack.emulator.blocks import checked_view
from adapters.slack.emulator.filling import label_of, shown_in
from adapters.slack.emulator.inputs import MAX_OPTIONS, check_options
from adapters.slack.emulator.rendering import render_view
from adapters.slack.emulator.workspace import Member, View, Workspace

TRIGGER_SECONDS = 3
MAX_VIEW_BYTES = 250_000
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


def update_view(workspace: Workspace, arguments: Json) -> Json:
    view_id = text_argument(arguments, "view_id", required=True)
    modals = (member.modal for member in workspace.members.values())
    modal = next((modal for modal in modals if modal and modal.shown.id == view_id), None)
    if modal is None:
        raise Refused("not_found", f"no open modal has the id {view_id!r}")
    if text_argument(arguments, "hash") not in ("", modal.wire["hash"]):
        raise Refused("hash_conflict", "the modal has changed since this hash")
    return {"view": draw(workspace, "modal", arguments, over=modal).wire}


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
    drawn = over or View(wire, Shown(view_id, Content(), arguments))
    drawn.wire, drawn.errors = wire, {}
    if over is None:
        drawn.shown.versions.clear()
    refresh(workspace, drawn, arguments)
    return drawn


def refresh(workspace: Workspace, view: View, raw: Json, trouble: str = "") -> None:
    """Show it with what its inputs hold now, and with their errors."""
    content = render_view(view.wire, workspace)
    content.fields += [(label_of(block), shown_in(view, block)) for block in view.inputs]
    content.notes += [trouble] if trouble else view.errors.values()
    view.shown.update(content, raw)


def suggested_in(workspace: Workspace, search: Callback) -> list[Json]:
    """The options with which the bot answered a `block_suggestion`."""
    if not search.acknowledged:
        return []
    try:
        options: list[Json] = json_object(search.body, "invalid_response").get("options", "none")
        if options != []:
            check_options(options, "/options", MAX_OPTIONS)
    except Refused as refusal:
        workspace.ledger.refuse("block_suggestion", refusal)
        return []
    return options


def settle(workspace: Workspace, member: Member, modal: View, submission: Callback) -> None:
    """Close the modal, or keep it open and show why."""
    if not submission.acknowledged:
        refresh(workspace, modal, modal.shown.raw, TROUBLE)
        return
    try:
        stays_open = _follow_answer(workspace, modal, submission.body)
    except Refused as refusal:
        workspace.ledger.refuse("view_submission", refusal)
        refresh(workspace, modal, modal.shown.raw, TROUBLE)
        return
    if not stays_open and member.modal is modal:
        member.modal = None


def _follow_answer(workspace: Workspace, modal: View, body: bytes) -> bool:
    answer = json_object(body, "invalid_response") if body else {}
    if not answer or answer.get("response_action") == "clear":
        return False
    match answer:
        case {"response_action": "errors", "errors": dict(errors)} if errors:
            block_ids = {block["block_id"] for block in modal.inputs}
            if not all(key in block_ids and isinstance(text, str) for key, text in errors.items()):
                raise Refused("invalid_response", "errors must map the block_id of an input to a text")
            modal.errors = errors
            refresh(workspace, modal, modal.shown.raw)
        case {"response_action": "update"}:
            draw(workspace, "modal", answer, over=modal)
        case _:
            raise Refused("invalid_response", "the emulator knows the response actions errors, update and clear")
    return True
