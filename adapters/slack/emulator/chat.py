"""Posting and updating messages."""

import re

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json, Shown
from adapters.slack.emulator.arguments import flag_argument, text_argument
from adapters.slack.emulator.blocks import checked_blocks
from adapters.slack.emulator.rendering import render
from adapters.slack.emulator.workspace import Channel, Member, Message, Workspace

MAX_POST_CHARACTERS = 40_000
MAX_UPDATE_BYTES = 4_000
METADATA_TYPE = re.compile(r"[A-Za-z0-9_-]+")


def post_message(workspace: Workspace, arguments: Json) -> Json:
    channel = workspace.writable_channel(arguments.get("channel"), or_user_id=True)
    parts = _new_message(workspace, "chat.postMessage", channel, arguments)
    warning = _attach_metadata(workspace, "chat.postMessage", parts, arguments)
    message = publish(workspace, channel, parts, arguments)
    return {"channel": channel.id, "ts": message.wire["ts"], "message": message.wire, **warning}


def post_ephemeral(workspace: Workspace, arguments: Json) -> Json:
    channel = workspace.writable_channel(arguments.get("channel"), or_user_id=True)
    reader = workspace.member(arguments.get("user"))
    if channel.dm_user_id not in (None, reader.id):
        raise Refused("user_not_in_channel", f"{reader.id} is not in the DM {channel.id}")
    parts = _new_message(workspace, "chat.postEphemeral", channel, arguments)
    return {"message_ts": publish(workspace, channel, parts, arguments, only_for=reader).wire["ts"]}


def update(workspace: Workspace, arguments: Json) -> Json:
    channel = workspace.writable_channel(arguments.get("channel"))
    ts = text_argument(arguments, "ts", required=True)
    message = channel.history.get(ts)
    if message is None:
        raise Refused("message_not_found", f"{channel.id} has no lasting message {ts}")
    if message.shown is None:
        raise Refused("cant_update_message", f"the bot did not write {ts}")
    parts = _text_and_blocks(workspace, arguments)
    if (size := len(parts["text"].encode())) > MAX_UPDATE_BYTES:
        raise Refused("msg_too_long", f"text has {size} bytes, over {MAX_UPDATE_BYTES}")
    if reused := _block_ids(parts) & _block_ids(message.wire):
        workspace.ledger.warn("chat.update", f"block_id {min(reused)!r} should be new in each version")
    warning = _attach_metadata(workspace, "chat.update", parts, arguments)
    kept = {key: value for key, value in message.wire.items() if key != "blocks"}
    message.wire = {**kept, **parts, "edited": {"user": workspace.bot_user_id, "ts": workspace.next_ts()}}
    message.shown.update(render(message.wire, workspace, link_names=flag_argument(arguments, "link_names")), arguments)
    return {"channel": channel.id, "ts": ts, "text": parts["text"], "message": message.wire, **warning}


def publish(workspace: Workspace, channel: Channel, parts: Json, raw: Json, only_for: Member | None = None) -> Message:
    ts = workspace.next_ts()
    author = {"user": workspace.bot_user_id, "bot_id": workspace.bot_id, "app_id": workspace.app_id}
    wire = {"type": "message", "ts": ts, "team": workspace.team_id, **author, **parts}
    content = render(wire, workspace, link_names=flag_argument(raw, "link_names"))
    shown = Shown(ts, content, raw, ephemeral=only_for is not None, thread_ts=wire.get("thread_ts"))
    message = workspace.bot_messages[ts] = Message(channel, wire, shown)
    if only_for is None:
        channel.history[ts] = message
        workspace.on_post(message)
    (channel if only_for is None else only_for.dm).screen.show(shown)
    return message


def _text_and_blocks(workspace: Workspace, arguments: Json) -> Json:
    for name in ("attachments", "markdown_text"):
        if arguments.get(name):
            raise Refused("invalid_arguments", f"the emulator does not draw {name}")
    text = text_argument(arguments, "text")
    blocks = checked_blocks(arguments.get("blocks", []), workspace.files)
    if not text and not blocks:
        raise Refused("no_text", "the message has neither text nor blocks")
    return {"text": text, "blocks": blocks} if blocks else {"text": text}


def thread_of(channel: Channel, arguments: Json) -> Json:
    ts = text_argument(arguments, "thread_ts")
    if not ts:
        return {}
    # Slack only advises replying to a parent; the stricter reading refuses anything else.
    if not channel.has_top_level(ts):
        raise Refused("cannot_reply_to_message", f"{ts} is not a top-level message of {channel.id}")
    return {"thread_ts": ts}


def _new_message(workspace: Workspace, method: str, channel: Channel, arguments: Json) -> Json:
    parts = _text_and_blocks(workspace, arguments) | thread_of(channel, arguments)
    if len(parts["text"]) > MAX_POST_CHARACTERS:
        workspace.ledger.refuse(method, f"text cut from {len(parts['text'])} to {MAX_POST_CHARACTERS} characters")
        parts["text"] = parts["text"][:MAX_POST_CHARACTERS]
    return parts


def _attach_metadata(workspace: Workspace, method: str, parts: Json, arguments: Json) -> Json:
    """Return the warning for the reply, which is all that Slack says about bad metadata."""
    match arguments.get("metadata"):
        case None:
            return {}
        case {"event_type": str(event_type), "event_payload": dict()} if METADATA_TYPE.fullmatch(event_type):
            parts["metadata"] = arguments["metadata"]
            return {}
    workspace.ledger.refuse(method, "metadata dropped: it needs an event_payload and a plain event_type")
    return {"warning": "invalid_metadata_format", "response_metadata": {"warnings": ["invalid_metadata_format"]}}


def _block_ids(message: Json) -> set[str]:
    return {block["block_id"] for block in message.get("blocks", [])}
