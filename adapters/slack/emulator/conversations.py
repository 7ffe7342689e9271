"""Opening DMs, and reading a conversation's settings and history."""

import re
from decimal import Decimal

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.slack.emulator.arguments import flag_argument, paged, text_argument
from adapters.slack.emulator.workspace import Workspace

TIMESTAMP = re.compile(r"\d+(\.\d{1,6})?")
MAX_PAGE = 999


def open_dm(workspace: Workspace, arguments: Json) -> Json:
    member = workspace.member(text_argument(arguments, "users", required=True))
    if member.profile.deleted:
        raise Refused("user_disabled", f"{member.id} is deactivated")
    if member.profile.bot:
        raise Refused("cannot_dm_bot", f"{member.id} is a bot")
    return {"channel": {"id": member.dm.id}}


def info(workspace: Workspace, arguments: Json) -> Json:
    channel = workspace.visible_channel(arguments.get("channel"))
    common = {"id": channel.id, "is_archived": channel.is_archived, "is_ext_shared": channel.is_ext_shared}
    if channel.dm_user_id:
        return {"channel": {**common, "is_im": True, "user": channel.dm_user_id}}
    return {
        "channel": {
            **common,
            "name": channel.screen.name,
            "is_im": False,
            "is_channel": True,
            "is_member": channel.bot_is_member,
            "is_private": channel.is_private,
            "is_shared": channel.is_ext_shared,
            "is_pending_ext_shared": channel.is_pending_ext_shared,
        }
    }


def history(workspace: Workspace, arguments: Json) -> Json:
    channel = workspace.joined_channel(arguments.get("channel"))
    newest_first = [message.wire for message in reversed(channel.history.values())]
    return _page([wire for wire in newest_first if "thread_ts" not in wire], arguments)


def replies(workspace: Workspace, arguments: Json) -> Json:
    channel = workspace.joined_channel(arguments.get("channel"))
    ts = text_argument(arguments, "ts", required=True)
    if ts not in channel.history:
        raise Refused("thread_not_found", f"{channel.id} has no message {ts}")
    wires = [message.wire for message in channel.history.values()]
    return _page([wire for wire in wires if ts in (wire["ts"], wire.get("thread_ts"))], arguments)


def _page(messages: list[Json], arguments: Json) -> Json:
    oldest, latest = _bound(arguments, "oldest", "0"), _bound(arguments, "latest", "Infinity")
    edges = (oldest, latest) if flag_argument(arguments, "inclusive") else ()
    messages = [wire for wire in messages if oldest < Decimal(wire["ts"]) < latest or Decimal(wire["ts"]) in edges]
    page, metadata = paged(messages, "ts", arguments, usual=100, most=MAX_PAGE)
    if not flag_argument(arguments, "include_all_metadata"):
        page = [{key: value for key, value in wire.items() if key != "metadata"} for wire in page]
    return {"messages": page, "has_more": bool(metadata["next_cursor"]), "response_metadata": metadata}


def _bound(arguments: Json, name: str, default: str) -> Decimal:
    value = str(arguments.get(name, ""))
    # What Slack makes of a seventh decimal is unconfirmed, so it is refused.
    if value and not TIMESTAMP.fullmatch(value):
        raise Refused(f"invalid_ts_{name}", f"{value!r} is not a timestamp with up to six decimals")
    return Decimal(value or default)
