"""Agents' registrations, and the answers that their calls were given."""

import json
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from config.agents import Registration
from engine.contracts.ports import Presence
from engine.contracts.result import ErrorCode, Result
from engine.state.database import Database
from engine.state.keyring import SYSTEM, Keyring
from engine.state.tables import agents, answers


class Agents:
    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database, self._keyring = database, keyring

    async def register(self, name: str, written: bytes, now: datetime) -> None:
        sealed = await self._keyring.seal(SYSTEM, written, f"agent {name}")

        async def replace(connection: AsyncConnection) -> None:
            await connection.execute(agents.delete().where(agents.c.name == name))
            await connection.execute(agents.insert().values(name=name, sealed=sealed, seen_at=now))

        await self._database.transact(replace)

    async def beat(self, name: str, progress: Mapping[str, str], now: datetime) -> None:
        sealed = await self._keyring.seal(SYSTEM, json.dumps(progress).encode(), f"progress {name}")
        await self._database.write(agents.update().where(agents.c.name == name).values(seen_at=now, progress=sealed))

    async def all(self) -> list[Presence]:
        found = []
        for row in await self._database.read(sa.select(agents)):
            written = json.loads(await self._keyring.open(SYSTEM, row.sealed, f"agent {row.name}"), parse_float=Decimal)
            progress = (
                json.loads(await self._keyring.open(SYSTEM, row.progress, f"progress {row.name}"))
                if row.progress
                else {}
            )
            found.append(Presence(row.name, Registration.model_validate(written), row.seen_at, progress))
        return found


class Answers:
    def __init__(self, database: Database, keyring: Keyring) -> None:
        self._database, self._keyring = database, keyring

    async def claim(self, msg_id: str, asked: str, owner: str, now: datetime) -> Result | None:
        """None for a new id, which is the caller's to answer. Otherwise what to answer."""
        fingerprint = await self._keyring.blind(owner, asked)
        row = {"msg_id": msg_id, "fingerprint": fingerprint, "owner": owner, "at": now}
        if await self._database.write(self._database.insert_once(answers).values(row)):
            return None
        (first,) = await self._database.read(sa.select(answers).where(answers.c.msg_id == msg_id))
        if first.fingerprint != fingerprint:
            return Result.error(ErrorCode.BAD_ARGUMENTS, "this `msg_id` was used for another call")
        if first.sealed is None:
            return Result.error(ErrorCode.INTERRUPTED, "the call was started, and its result was never recorded")
        return Result.model_validate_json(await self._keyring.open(owner, first.sealed, msg_id))

    async def forget(self, msg_id: str) -> None:
        await self._database.write(answers.delete().where(answers.c.msg_id == msg_id))

    async def keep(self, msg_id: str, owner: str, result: Result) -> None:
        sealed = await self._keyring.seal(owner, result.model_dump_json().encode(), msg_id)
        await self._database.write(answers.update().where(answers.c.msg_id == msg_id).values(sealed=sealed))
