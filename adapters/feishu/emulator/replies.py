"""What the client does with the bot's reply to a click."""

from collections.abc import Sequence

from adapters.emulators.callbacks import Attempt
from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.emulators.server import json_object
from adapters.feishu.emulator import errors
from adapters.feishu.emulator.arguments import choice, text
from adapters.feishu.emulator.messages import redraw
from adapters.feishu.emulator.tenant import Message, Tenant

_CLICK = "click"
_TOASTS = ("info", "success", "warning", "error")


def take_reply(attempt: Attempt, card: Message, patched_over: Sequence[Json], tenant: Tenant) -> str:
    """Returns the words of the toast, which are the client's own if the click failed."""
    try:
        reply = _reply_in(attempt)
        toast = _toast_in(reply)
        if reply.get("card") is not None:
            _replace(card, reply["card"], tenant)
        elif patched_over:
            tenant.ledger.warn(_CLICK, "a PATCH made before the click was answered was undone")
            redraw(card, patched_over[0], tenant, _CLICK)
    except Refused as refusal:
        tenant.ledger.refuse(_CLICK, refusal)
        return f"Something went wrong. Please try again later. Code: {refusal.code}"
    return toast


def _reply_in(attempt: Attempt) -> Json:
    if attempt.timed_out:
        raise Refused(errors.CLICK_LATE, "no answer came within 3 s")
    if attempt.status != 200:
        raise Refused(errors.CLICK_NOT_200, f"the answer's status was {attempt.status}")
    reply = json_object(attempt.body or b"{}", errors.CLICK_BAD_REPLY)
    if not all(isinstance(reply.get(part), dict | None) for part in ("toast", "card")):
        raise Refused(errors.CLICK_BAD_REPLY, "toast and card must be objects")
    return reply


def _toast_in(reply: Json) -> str:
    if reply.get("toast") is None:
        return ""
    choice(reply["toast"], "type", _TOASTS, "info", errors.CLICK_BAD_REPLY)
    return text(reply["toast"], "content", errors.CLICK_BAD_REPLY)


def _replace(card: Message, new: Json, tenant: Tenant) -> None:
    if new.get("type") != "raw" or not isinstance(new.get("data"), dict):
        raise Refused(errors.CLICK_BAD_REPLY, 'card must be {"type": "raw", "data": an object}')
    if new["data"].get("schema") != "2.0":
        raise Refused(errors.CLICK_OLDER_CARD, "a card in JSON 2.0 cannot become one in 1.0")
    try:
        redraw(card, new["data"], tenant, _CLICK)
    except Refused as refusal:
        raise Refused(errors.CLICK_BAD_CARD, refusal.reason) from refusal
