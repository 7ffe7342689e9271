"""Modals and the Home tab."""

import json

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json, Shown
from adapters.emulators.server import random_text
from adapters.slack.emulator.arguments import text_argument
from adapters.slack.emulator.blocks import checked_view
from adapters.slack.emulator.rendering import render_view
from adapters.slack.emulator.workspace import View, Workspace

TRIGGER_SECONDS = 3
MAX_VIEW_BYTES = 250_000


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
