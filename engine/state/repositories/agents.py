"""Agents' registrations, and the answers that their calls were given."""

import json
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from config.agents import Registration
from engine.contracts.ports import Presence
from engine.contracts.result import ErrorCode, Result
from engine.state.crypto.keyring import SYSTEM, Keyring
from engine.state.db.database import Database
from engine.state.db.documents import Documents, Kind, json_kind, model_kind
from engine.state.db.tables import agents, answers

# Written as the bytes that the agent sent, and read as a Registration.
_REGISTRATION: Kind[Any] = Kind(
    agents.name, bytes, lambda stored: Registration.model_validate(json.loads(stored, parse_float=Decimal))
)
_PROGRESS, _ANSWER = json_kind(agents.name), model_kind(answers.name, Result)


class Agents:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    async def register(self, name: str, written: bytes, now: datetime) -> None:
        sealed = await self._documents.encrypt(_REGISTRATION, written, SYSTEM, f"agent {name}")

        async def replace(connection: AsyncConnection) -> None:
            await connection.execute(agents.delete().where(agents.c.name == name))
            await connection.execute(agents.insert().values(name=name, sealed=sealed, seen_at=now))

        await self._database.transact(replace)

    async def beat(self, name: str, progress: Mapping[str, str], now: datetime) -> None:
        sealed = await self._documents.encrypt(_PROGRESS, progress, SYSTEM, f"progress {name}")
        await self._database.write(agents.update().where(agents.c.name == name).values(seen_at=now, progress=sealed))

    async def all(self) -> list[Presence]:
        found = []
        for row in await self._database.read(sa.select(agents)):
            registration = await self._documents.decrypt(_REGISTRATION, row.sealed, SYSTEM, f"agent {row.name}")
            progress = row.progress and await self._documents.decrypt(
                _PROGRESS, row.progress, SYSTEM, f"progress {row.name}"
            )
            if registration:
                found.append(Presence(row.name, registration, row.seen_at, progress or {}))
        return found


class Answers:
    def __init__(self, database: Database, keyring: Keyring, documents: Documents) -> None:
        self._database, self._keyring, self._documents = database, keyring, documents

    async def claim(self, msg_id: str, asked: str, owner: str, now: datetime) -> Result | None:
        """None for a new id, which is the caller's to answer. Otherwise what to answer."""
        fingerprint = await self._keyring.blind_index(owner, asked)
        row = {"msg_id": msg_id, "fingerprint": fingerprint, "owner": owner, "at": now}
        if await self._database.write(self._database.insert_once(answers).values(row)):
            return None
        (first,) = await self._database.read(sa.select(answers).where(answers.c.msg_id == msg_id))
        if first.fingerprint != fingerprint:
            return Result.error(ErrorCode.BAD_ARGUMENTS, "this `msg_id` was used for another call")
        answer = await self._documents.decrypt(_ANSWER, first.sealed, owner, msg_id) if first.sealed else None
        return answer or Result.error(ErrorCode.INTERRUPTED, "the call was started, and its result was never recorded")

    async def forget(self, msg_id: str) -> None:
        await self._database.write(answers.delete().where(answers.c.msg_id == msg_id))

    async def keep(self, msg_id: str, owner: str, result: Result) -> None:
        sealed = await self._documents.encrypt(_ANSWER, result, owner, msg_id)
        await self._database.write(answers.update().where(answers.c.msg_id == msg_id).values(sealed=sealed))
