"""Ending the wait for an answer that will not come, to a question that was passed on."""

from contextlib import suppress

from engine.conversation.referrals.clicks import Referring
from engine.run.effects import SaveReferral
from engine.runtime.queues.work import Work, work_left_by
from engine.runtime.services import Services
from engine.state.db.statements import Conflict
from engine.state.store import Change


def timers_of(change: Change) -> list[Work]:
    """For a dry run. A server looks every minute instead."""
    saved = [effect.referral for effect in change.effects if isinstance(effect, SaveReferral)]
    return [Work("lapse", one.id, due=one.due_at) for one in saved if one.status == "asked"]


async def lapse_referrals(services: Services) -> None:
    """Those whose time is up, or whose people have left."""
    store, queue, workspace, now = services.store, services.queue, services.resolver.workspace, services.clock.now()
    for referral in await store.referrals.waiting():
        asker = workspace.directory.last_known(referral.asker)
        if asker and (effects := Referring(workspace, store, referral, asker, now).lapsed().effects):
            transaction = await store.prepare(Change(f"person:{asker.id}", effects=effects), now)
            # After a conflict, a click has come first. If the question still waits, the next look finds it.
            with suppress(Conflict):
                await transaction.commit()
                await queue.enqueue(work_left_by(transaction))
