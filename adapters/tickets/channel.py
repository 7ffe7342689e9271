"""Posting tickets to an outside system, signed."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import aiohttp

from adapters.base import SideChannel
from config.outside import Tickets
from config.people import Person
from engine.contracts.delivery import DeliveryFailed, ReplyLost, TryLater
from engine.contracts.ports import Clock, OutboundMessage, Receipt
from engine.contracts.request import TICKETS, TICKETS_CHANNEL
from engine.contracts.result import ErrorCode, Result, ToolFailure
from engine.executor.kinds.http.encoding import compact_json
from engine.executor.kinds.http.replies import failure_of, raise_for_status
from engine.executor.signing import signed_headers
from engine.i18n import wording
from engine.state.store import Store

TIMEOUT_SECONDS = 15


@dataclass
class TicketChannel(SideChannel):
    settings: Tickets
    store: Store
    clock: Clock
    # The HTTP tools' session, which exists once the engine does.
    session: Callable[[], Awaitable[aiohttp.ClientSession]]
    name = TICKETS_CHANNEL

    def identify(self, account: str) -> Person | None:
        return TICKETS if account == TICKETS.id else None

    async def send(self, outbound: OutboundMessage) -> Receipt:
        """A post that may have arrived is made again with the same `id`, by which the receiver drops it."""
        settings, session = self.settings, await self.session()
        body = compact_json(await _event(outbound, self.store))
        assert settings.url and settings.secret
        headers = signed_headers(settings.secret.get_secret_value(), body, self.clock.now())
        try:
            async with session.post(
                settings.url,
                data=body,
                headers=headers | {"Content-Type": "application/json"},
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS),
            ) as response:
                raise_for_status(response)
        except TimeoutError:
            raise ReplyLost("the ticket system did not answer in time") from None
        except aiohttp.ClientError as error:
            raise _delivery_error(failure_of(error).result) from None
        except ToolFailure as failure:
            raise _delivery_error(failure.result) from None
        return {}


def _delivery_error(result: Result) -> Exception:
    reason = f"posting to `tickets.url` failed: {result.data['message']}"
    if result.error_code == ErrorCode.REJECTED:
        return DeliveryFailed(reason)
    # A wrong secret or address is no fault of this ticket's, which is still wanted once that is mended.
    return ReplyLost(reason) if result.outcome_unknown else TryLater(reason, result.data.get("retry_after", 0))


async def _event(outbound: OutboundMessage, store: Store) -> dict[str, Any]:
    # An outbound message's id is its delivery's, and then the number of the part.
    sent = await store.deliveries.get(outbound.id.rpartition("-")[0])
    assert sent
    stored = await store.runs.get(sent.run_id) if sent.run_id else None
    message, card = outbound.message, outbound.message.card
    trace_id = stored and stored.run.trace_id
    event = {
        "id": outbound.id,
        "event": "reply",
        "ticket": card.id if card else sent.delivery.goes_with,
        "run_id": sent.run_id,
        "trace_id": trace_id,
    }
    if card is None:
        return event | {"text": message.text}
    return event | {
        "event": "closed" if card.outcome else "opened",
        "title": message.title,
        "fields": dict(message.fields),
        "diagnosis": message.body,
        "suggested_steps": [note for note in message.notes if note != wording.TRACE.format(id=trace_id).en],
        "actions": [
            {"action": action.id, "label": action.label, "needs": action.form and action.form.key}
            for action in card.actions
        ],
        "outcome": card.outcome,
    }
