"""Emptying old audit records that cannot be removed yet, because the chain before a kept run's records must stay.

An emptied record keeps its place and its hash, which are all that its seal covers. In place of its content it has a
keyed hash of what is left, so that nobody without the key can empty one.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from engine.state.audit.log import AUDITOR, mac_of
from engine.state.crypto.keyring import Cipher, Keyring
from engine.state.db.database import Database
from engine.state.db.statements import rare
from engine.state.db.tables import audit, runs

_EMPTY = {"run_id": "", "trace_id": "", "task_id": None, "kind": "", "operator": "", "snapshot": None, "owner": ""}
_PAGE = 200


def was_emptied(cipher: Cipher, row: Any) -> bool:
    return not row.owner and row.sealed == _proof(cipher, row._mapping)


async def empty_records(database: Database, keyring: Keyring, before: datetime) -> None:
    """All that are older, but for those of a run that is still kept."""
    cipher = await keyring.first(AUDITOR)
    is_kept = sa.exists().where(runs.c.id == audit.c.run_id, runs.c.sealed.is_not(None))
    old = sa.select(audit).where(audit.c.at < before, audit.c.seal.is_not(None), audit.c.owner != "", ~is_kept)
    after = 0
    while rows := await database.read(old.where(audit.c.seq > after).order_by(audit.c.seq).limit(_PAGE)):
        writes = []
        for row in rows:
            # One that was edited is evidence.
            if mac_of(cipher, row._mapping) == row.mac:
                proof = _proof(cipher, {**row._mapping, **_EMPTY})
                writes.append(rare(audit.update().where(audit.c.seq == row.seq).values(**_EMPTY, sealed=proof)))
        if writes:
            await database.commit(writes)
        after = rows[-1].seq


def _proof(cipher: Cipher, row: Mapping[Any, Any]) -> bytes:
    return mac_of(cipher, {**row, "sealed": b"emptied " + row["mac"]})
