"""The unique things that runs hold, such as receipts and their files. Only a keyed hash of each is kept."""

import hashlib
from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from engine.contracts.delivery import FILE_IDENTITY
from engine.state.crypto.keyring import SYSTEM, Keyring
from engine.state.db.database import Database
from engine.state.db.tables import reservations


class Reservations:
    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database, self._keyring = database, keyring

    async def identity_of(self, content: bytes) -> str:
        """Keyed, so that nobody who has a file can tell from the database that it was sent in."""
        return FILE_IDENTITY + await self._keyring.blind_index(SYSTEM, f"file {hashlib.sha256(content).hexdigest()}")

    async def taken(self, identities: Collection[str], run_id: str) -> list[str]:
        """Those that another run holds, in the order given."""
        if not identities:
            return []
        hashed = {await self._hashed(identity): identity for identity in identities}
        query = sa.select(reservations.c.hash).where(reservations.c.hash.in_(hashed), reservations.c.run_id != run_id)
        held = {row.hash for row in await self._database.read(query)}
        return [identity for digest, identity in hashed.items() if digest in held]

    async def reserving(self, identity: str, run_id: str, now: datetime) -> sa.Insert:
        """Changes no row if it is taken."""
        return self._database.insert_once(reservations).values(hash=await self._hashed(identity), run_id=run_id, at=now)

    async def releasing(self, identity: str, run_id: str) -> sa.Delete:
        return reservations.delete().where(
            reservations.c.hash == await self._hashed(identity), reservations.c.run_id == run_id
        )

    async def _hashed(self, identity: str) -> str:
        # Stored hashes were made with this word.
        return await self._keyring.blind_index(SYSTEM, f"invoice {identity}")
