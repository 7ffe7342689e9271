"""Keys for each principal, wrapped by the master key. A sealed value names the version that it is under."""

import hashlib
import hmac
import os
from typing import Protocol

import sqlalchemy as sa
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from engine.state.db.database import Database
from engine.state.db.statements import Prepared, given
from engine.state.db.tables import keys

# Owns what belongs to nobody in the directory.
SYSTEM = "system"
_NONCE_BYTES, _VERSION_BYTES = 12, 2
_OF_OWNER = Prepared(sa.select(keys.c.version, keys.c.wrapped).where(keys.c.owner == sa.bindparam("owner")))
_ADD = Prepared(keys.insert().inline().values(given("owner", "version", "wrapped")), once=True)


class KeyGone(Exception):
    """Its owner has been erased."""


class Cipher:
    """AES-256-GCM. `place` names the row, so that a sealed value cannot be moved to another."""

    def __init__(self, key: bytes) -> None:
        self._aead, self._naming_key = AESGCM(key), hmac.digest(key, b"blind", "sha256")

    def encrypt(self, plain: bytes, place: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._aead.encrypt(nonce, plain, place.encode())

    def decrypt(self, sealed: bytes | memoryview, place: str) -> bytes:
        return self._aead.decrypt(sealed[:_NONCE_BYTES], memoryview(sealed)[_NONCE_BYTES:], place.encode())

    def mac(self, content: bytes) -> bytes:
        return hashlib.blake2b(content, key=self._naming_key, digest_size=16).digest()


class Master(Protocol):
    """Both raise StateUnavailable."""

    async def wrap(self, key: bytes, place: str) -> bytes: ...

    async def unwrap(self, wrapped: bytes, place: str) -> bytes: ...


class Keyring:
    def __init__(self, database: Database, master: Master) -> None:
        self._database, self.master = database, master
        self._known: dict[str, dict[int, Cipher]] = {}

    async def encrypt(self, owner: str, plain: bytes, place: str) -> bytes:
        versions = self._known.get(owner) or await self._ensured(owner)
        newest = max(versions)
        return newest.to_bytes(_VERSION_BYTES) + versions[newest].encrypt(plain, place)

    async def decrypt(self, owner: str, sealed: bytes, place: str) -> bytes:
        version = int.from_bytes(sealed[:_VERSION_BYTES])
        if version not in self._known.get(owner, ()):
            await self._load(owner)
        if not (cipher := self._known.get(owner, {}).get(version)):
            raise KeyGone
        return cipher.decrypt(memoryview(sealed)[_VERSION_BYTES:], place)

    def has_key_for(self, owner: str, sealed: bytes) -> bool:
        return int.from_bytes(sealed[:_VERSION_BYTES]) in self._known.get(owner, ())

    async def first(self, owner: str) -> Cipher:
        """For keyed hashes, which must come out the same after a rotation."""
        versions = self._known.get(owner) or await self._ensured(owner)
        return versions[min(versions)]

    async def blind_index(self, owner: str, text: str) -> str:
        """A name for `text` that can be compared and cannot be guessed."""
        return (await self.first(owner)).mac(text.encode()).hex()

    def forget(self) -> None:
        """After another process has rotated or destroyed some."""
        self._known = {}

    async def rotate(self) -> int:
        """Wraps every key anew, and gives each owner a new one. Gives their number."""
        newest = await self.rewrap()
        for owner, version in newest.items():
            await self._add(owner, version + 1)
        self.forget()
        return len(newest)

    async def rewrap(self) -> dict[str, int]:
        """Under the master key as it is now. Gives each owner's newest version."""
        rows = await self._database.read(sa.select(keys).where(keys.c.wrapped.is_not(None)).order_by(keys.c.version))
        for row in rows:
            place = f"{row.owner} {row.version}"
            wrapped = await self.master.wrap(await self.master.unwrap(row.wrapped, place), place)
            same = (keys.c.owner == row.owner, keys.c.version == row.version, keys.c.wrapped.is_not(None))
            await self._database.write(keys.update().where(*same).values(wrapped=wrapped))
        return {row.owner: row.version for row in rows}

    def destroying(self, owner: str) -> sa.Update:
        """The rows stay, so that no later key is taken for one of these."""
        return keys.update().where(keys.c.owner == owner).values(wrapped=None)

    async def _ensured(self, owner: str) -> dict[int, Cipher]:
        while True:
            last = await self._load(owner)
            if versions := self._known.get(owner):
                return versions
            await self._add(owner, last + 1)

    async def _load(self, owner: str) -> int:
        """Gives the last version that there has been."""
        rows = await self._database.fetch(_OF_OWNER, owner=owner)
        self._known[owner] = {
            row.version: Cipher(await self.master.unwrap(row.wrapped, f"{owner} {row.version}"))
            for row in rows
            if row.wrapped
        }
        return max((row.version for row in rows), default=0)

    async def _add(self, owner: str, version: int) -> None:
        wrapped = await self.master.wrap(os.urandom(32), f"{owner} {version}")
        await self._database.commit([_ADD.write(owner=owner, version=version, wrapped=wrapped)])
