"""Signing in to the console. A link is signed and not stored; using it up is what stores a session."""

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


class Holder(NamedTuple):
    person_id: str
    # Whether a messenger said who they are.
    is_vouched_for: bool


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Sessions:
    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database, self._keyring = database, keyring

    async def new_link(self, person_id: str, now: datetime, *, in_chat: bool) -> str:
        name = (_IN_CHAT if in_chat else "") + secrets.token_hex(8)
        claim = f"{round((now + LINK_LASTS).timestamp())} {name} {person_id}"
        # Letters and digits alone, which no messenger takes for markup.
        return b32encode(f"{await self._signature(claim)} {claim}".encode()).decode().rstrip("=")

    async def bearer_of(self, link: str, now: datetime) -> tuple[str, str] | None:
        """Whose it is, and its name, which is the same however it is spelt. None if it is forged, old or used."""
        try:
            signature, claim = b32decode(link + "=" * (-len(link) % 8)).decode().split(" ", 1)
        except ValueError:
            return None
        if not hmac.compare_digest(signature.encode(), (await self._signature(claim)).encode()):
            return None
        expires, name, person_id = claim.split(" ", 2)
        is_used = await self._database.read(sa.select(sessions.c.link).where(sessions.c.link == name))
        return None if is_used or int(expires) < now.timestamp() else (person_id, name)

    def opening(self, link_name: str, person_id: str, token: str, ends: datetime) -> Write:
        """A Conflict if the link has been used."""
        row = {"link": link_name, "token": _hashed(token), "person": person_id, "ends": ends}
        return rare(self._database.insert_once(sessions).values(row), is_guard=True)

    def closing(self, token: str, now: datetime) -> sa.Update:
        return sessions.update().where(sessions.c.token == _hashed(token)).values(ends=now)

    async def holder_of(self, token: str, now: datetime) -> Holder | None:
        query = sa.select(sessions).where(sessions.c.token == _hashed(token), sessions.c.ends > now)
        rows = await self._database.read(query)
        return next((Holder(row.person, row.link.startswith(_IN_CHAT)) for row in rows), None)

    async def _signature(self, claim: str) -> str:
        return (await self._keyring.blind_index(SYSTEM, f"console {claim}"))[:32]
