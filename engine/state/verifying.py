"""Reading every stored document, so that any which cannot be read is found before it is needed."""

from collections.abc import Awaitable, Callable
from typing import Any

import sqlalchemy as sa

from engine.state.db import tables
from engine.state.store import Store

_PAGE = 500


async def read_everything(store: Store) -> int:
    """Gives the number of rows. Those that cannot be read are then set aside in `store.documents`."""
    readers: dict[sa.Column[Any], Callable[[Any], Awaitable[object]]] = {
        tables.runs.c.id: store.runs.opened,
        tables.events.c.seq: store.events.opened,
        tables.deliveries.c.seq: store.deliveries.opened,
        tables.snapshots.c.hash: store.snapshots.opened,
        tables.issues.c.id: store.issues.opened,
        tables.people.c.id: store.people.opened,
        tables.inquiries.c.id: store.inquiries.opened,
        tables.referrals.c.id: store.referrals.opened,
        tables.changes.c.id: store.changes.opened,
        tables.alerts.c.id: store.alerts.opened,
        tables.episodes.c.id: store.episodes.opened,
    }
    count = 0
    for key, read in readers.items():
        query = sa.select(key.table).where(key.table.c.sealed.is_not(None)).order_by(key).limit(_PAGE)
        page = query
        while rows := await store.database.read(page):
            for row in rows:
                await read(row)
            count, page = count + len(rows), query.where(key > getattr(rows[-1], key.name))
    count += len(await store.examples.all()) + len(await store.lessons.recent()) + len(await store.subscriptions.all())
    return count + len(await store.agents.all()) + len(store.switches.rollouts)
