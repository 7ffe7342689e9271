"""A key for each principal, wrapped by the master key."""

import hmac
import secrets

import sqlalchemy as sa
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from engine.state import tables
from engine.state.database import Database, StateUnavailable

# Owns what belongs to nobody in the directory.
SYSTEM = "system"
_NONCE_BYTES = 12


class Cipher:
    """AES-256-GCM. `place` names the row, so that a sealed value cannot be moved to another."""

    def __init__(self, key: bytes) -> None:
        self._key, self._aead = key, AESGCM(key)

    def seal(self, plain: bytes, place: str) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._aead.encrypt(nonce, plain, place.encode())

    def open(self, sealed: bytes, place: str) -> bytes:
        return self._aead.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], place.encode())

    def blind(self, text: str) -> str:
        """A name for `text` that can be compared and cannot be guessed."""
        return hmac.new(hmac.digest(self._key, b"blind", "sha256"), text.encode(), "sha256").hexdigest()[:32]


class Keyring:
    def __init__(self, database: Database, master_key: bytes) -> None:
        self._database, self._master = database, Cipher(master_key)
        self._ciphers: dict[str, Cipher] = {}

    async def cipher(self, owner: str) -> Cipher:
        if owner not in self._ciphers:
            query = sa.select(tables.keys.c.wrapped).where(tables.keys.c.owner == owner)
            if not await self._database.read(query):
                wrapped = self._master.seal(secrets.token_bytes(32), owner)
                await self._database.write(self._database.insert_once(tables.keys).values(owner=owner, wrapped=wrapped))
            try:
                self._ciphers[owner] = Cipher(self._master.open((await self._database.read(query))[0].wrapped, owner))
            except InvalidTag:
                raise StateUnavailable(
                    "The state database was written with another master key.",
                    "Restore .errand/key from your backup, or set ERRAND_MASTER_KEY to the right one.",
                ) from None
        return self._ciphers[owner]

    async def seal(self, owner: str, plain: bytes, place: str) -> bytes:
        return (await self.cipher(owner)).seal(plain, place)

    async def open(self, owner: str, sealed: bytes, place: str) -> bytes:
        return (await self.cipher(owner)).open(sealed, place)
