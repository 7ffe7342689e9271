"""Watching the call log for error codes that are new or have drifted."""

from datetime import datetime, timedelta

from config.workspace import Workspace
from engine.approvals.inquiries import about_code
from engine.contracts.hashes import short_hash
from engine.contracts.inquiry import PREFIX, Inquiry
from engine.conversation.teaching import cards_of
from engine.reflector.drift import drifts
from engine.run.effects import Inquire
from engine.runtime.outbox.sender import OutboxSender
from engine.state.crypto.keyring import SYSTEM
from engine.state.store import Change, Store
from ontology.causes import causal_graph

EVERY = timedelta(minutes=10)
# One change stays visible until both weeks have passed it.
_QUIET_FOR = timedelta(days=14)
_MAX_AT_ONCE = 3


async def look_for_drift(workspace: Workspace, store: Store, outbox: OutboxSender, now: datetime) -> None:
    """The operators get one card for each, which is both the alert and the task of labelling it."""
    await store.calls.save()
    if not (counts := await store.calls.code_counts(now)):
        return
    graph, directory = causal_graph(workspace.causes), workspace.directory
    asked = await store.inquiries.codes_asked_about()
    operators = directory.holders(workspace.settings.operators)
    news: list[Inquiry] = []
    for why, count in drifts(counts, graph):
        last_asked = asked.get((count.tool, count.code))
        is_due = last_asked is None or (why == "moved" and now - last_asked > _QUIET_FOR)
        if is_due and len(news) < _MAX_AT_ONCE:
            name = PREFIX + short_hash(f"{count.tool} {count.code} {now.date()}")
            news.append(about_code(name, now, operators, why, count, graph))
    cards = [card for inquiry in news for card in cards_of(inquiry, directory)]
    if cards:
        await outbox.post(cards, Change(SYSTEM, effects=[Inquire(inquiry) for inquiry in news]))
