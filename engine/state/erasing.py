"""Erasing a person: their keys are destroyed, so that their requests and messages can never be read again."""

from datetime import datetime

import sqlalchemy as sa

from engine.state.db import tables
from engine.state.repositories.people import LEFT
from engine.state.repositories.runs import IS_ACTIVE
from engine.state.repositories.switches import KEYS
from engine.state.store import Store


async def erase(store: Store, owner: str, by: str, now: datetime) -> None:
    await store.administer(
        by, "erased", now, *erasures(store, owner), store.switches.setting(KEYS, now.isoformat()), whom=owner
    )
    store.keyring.forget()
    await store.profiles.forget(owner.removeprefix("person:"))
    await store.database.overwrite_deleted()


def erasures(store: Store, owner: str) -> list[sa.Update | sa.Delete]:
    """The audit log keeps its records and their hashes, and each run an empty row."""
    runs = tables.runs
    theirs = sa.select(runs.c.id).where(runs.c.owner == owner)
    owned = (tables.events, tables.deliveries, tables.examples, tables.lessons, tables.answers, tables.referrals)
    return [
        store.keyring.destroying(owner),
        *(table.delete().where(table.c.owner == owner) for table in (*owned, tables.records)),
        tables.changes.delete().where(tables.changes.c.author == owner, tables.changes.c.state == "draft"),
        *(table.delete().where(table.c.run_id.in_(theirs)) for table in (tables.waits, tables.locks)),
        runs.update().where(runs.c.owner == owner).values(sealed=None, fingerprint=None, snapshot=None, wake_at=None),
        runs.update().where(runs.c.owner == owner, IS_ACTIVE).values(status="withdrawn"),
        # The id stays, so that it is not given to someone else.
        tables.people.update()
        .where(tables.people.c.id == owner.removeprefix("person:"))
        .values(state=LEFT, sealed=None),
    ]
