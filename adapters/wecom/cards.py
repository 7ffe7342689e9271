"""Sending a template card once, through the app or the smart bot."""

from collections.abc import Awaitable, Callable

from adapters.wecom.api import TASK_ID_TAKEN, FormRefused, Json, WeComRefused
from adapters.wecom.content import card_of
from engine.contracts.card import Card
from engine.contracts.ports import OutboundMessage, Receipt


async def send_card(
    outbound: OutboundMessage, card: Card, post: Callable[[OutboundMessage, Json], Awaitable[Receipt]]
) -> Receipt:
    try:
        return await post(outbound, card_of(outbound.message, card, task_id=outbound.id))
    except WeComRefused as refusal:
        if refusal.code != TASK_ID_TAKEN:
            raise
        # A task id is accepted once, so its refusal proves that the earlier attempt arrived.
        if outbound.maybe_sent:
            return {}
        raise FormRefused(refusal.code) from refusal
