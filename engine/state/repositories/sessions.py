"""Signing in to the console. A link or a trip is signed and not stored; using it up is what stores a session."""

import hashlib
import hmac
import secrets
from base64 import b32decode, b32encode
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from engine.state.crypto.keyring import SYSTEM, Keyring
from engine.state.db.database import Database
from engine.state.db.statements import Write, rare
from engine.state.db.tables import sessions

LINK_LASTS = timedelta(minutes=10)
# How the name of a link begins if its bearer asked for it in chat.
_IN_CHAT = "chat-"
# And that of a trip.
_BY_PROVIDER = "provider-"


class Holder(NamedTuple):
    person_id: str
    # Whether a messenger or an identity provider said who they are.
    is_vouched_for: bool


class Trip(NamedTuple):
    """A browser's visit to an identity provider."""

    provider: str
    state: str
    # The page to land on afterwards.
    target: str
    nonce: str
    code_verifier: str

    @property
    def name(self) -> str:
        return _BY_PROVIDER + self.state


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Sessions:
    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database, self._keyring = database, keyring

    async def new_link(self, person_id: str, now: datetime, *, in_chat: bool) -> str:
        name = (_IN_CHAT if in_chat else "") + secrets.token_hex(8)
        return await self._signed("console", name, person_id, now)

    async def bearer_of(self, link: str, now: datetime) -> tuple[str, str] | None:
        """Whose it is, and its name, which is the same however it is spelt. None if it is forged, old or used."""
        found = await self._unused("console", link, now)
        return (found[1], found[0]) if found else None

    async def new_trip(self, provider: str, target: str, now: datetime) -> tuple[str, Trip]:
        """Also gives the cookie from which any worker can tell it again."""
        name, content = _BY_PROVIDER + secrets.token_hex(16), f"{provider} {target}"
        return await self._signed("trip", name, content, now), await self._trip(name, content)

    async def trip_of(self, cookie: str, now: datetime) -> Trip | None:
        """None if it is forged, old or used."""
        found = await self._unused("trip", cookie, now)
        return await self._trip(*found) if found else None

    def opening(self, link_name: str, person_id: str, token: str, ends: datetime) -> Write:
        """A Conflict if the link has been used."""
        row = {"link": link_name, "token": _hashed(token), "person": person_id, "ends": ends}
        return rare(self._database.insert_once(sessions).values(row), is_guard=True)

    def closing(self, token: str, now: datetime) -> sa.Update:
        return sessions.update().where(sessions.c.token == _hashed(token)).values(ends=now)

    async def holder_of(self, token: str, now: datetime) -> Holder | None:
        query = sa.select(sessions).where(sessions.c.token == _hashed(token), sessions.c.ends > now)
        rows = await self._database.read(query)
        return next((Holder(row.person, row.link.startswith((_IN_CHAT, _BY_PROVIDER))) for row in rows), None)

    async def _trip(self, name: str, content: str) -> Trip:
        provider, target = content.split(" ", 1)
        nonce, verifier = await self._signature("nonce", name), _hashed(await self._signature("verifier", name))
        return Trip(provider, name.removeprefix(_BY_PROVIDER), target, nonce, verifier)

    async def _signed(self, purpose: str, name: str, content: str, now: datetime) -> str:
        claim = f"{round((now + LINK_LASTS).timestamp())} {name} {content}"
        # Letters and digits alone, which no messenger takes for markup.
        return b32encode(f"{await self._signature(purpose, claim)} {claim}".encode()).decode().rstrip("=")

    async def _unused(self, purpose: str, signed: str, now: datetime) -> tuple[str, str] | None:
        """Its name and its content."""
        try:
            signature, claim = b32decode(signed + "=" * (-len(signed) % 8)).decode().split(" ", 1)
        except ValueError:
            return None
        if not hmac.compare_digest(signature.encode(), (await self._signature(purpose, claim)).encode()):
            return None
        expires, name, content = claim.split(" ", 2)
        is_used = await self._database.read(sa.select(sessions.c.link).where(sessions.c.link == name))
        return None if is_used or int(expires) < now.timestamp() else (name, content)

    async def _signature(self, purpose: str, claim: str) -> str:
        return (await self._keyring.blind_index(SYSTEM, f"{purpose} {claim}"))[:32]
