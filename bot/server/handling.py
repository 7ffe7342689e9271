"""Handing the engine an event, and learning what came of it while the sender waits."""

import asyncio
from dataclasses import dataclass

from bot.wiring import Running
from engine.contracts.ports import NotStored
from engine.contracts.request import Click, Intervention, Job
from engine.run.machine.step import reply_id
from engine.run.state.run import Run, run_id_of
from engine.state.repositories.events import StoredEvent

WAIT_SECONDS = 10
_POLL_SECONDS = 0.1


class NotYet(Exception):
    """The event was not handled in time. It may still be."""


@dataclass(frozen=True)
class Handling:
    # As it is after the click.
    run: Run
    is_taken: bool
    # What the engine answered, in the sender's language.
    reply: str


async def handled(running: Running, event: Click | Job | Intervention) -> StoredEvent:
    """If its id was stored before, this is the earlier event."""
    try:
        await running.engine.accept(event)
        # The row is watched because another worker may do the handling.
        async with asyncio.timeout(WAIT_SECONDS):
            while True:
                if (stored := await running.store.events.find(event.id)) and stored.outcome:
                    return stored
                await asyncio.sleep(_POLL_SECONDS)
    except (NotStored, TimeoutError):
        raise NotYet from None


async def verdict_on(running: Running, click: Click) -> Handling:
    await handled(running, click)
    stored = await running.store.runs.get(run_id_of(click.card_id))
    assert stored
    # Someone who has lost their say since the card was sent is applied too, and then told so.
    reply = await running.store.deliveries.get(reply_id(click.id))
    is_taken = click.id in stored.run.applied and reply is None
    return Handling(stored.run, is_taken, reply.delivery.message.text if reply else "")
