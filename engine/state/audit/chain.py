"""Chaining the audit log. Records are sealed in batches, in the background, so that no run waits for another.

A seal is a keyed hash of the seal before it and of its records' places and hashes. The last one is also kept in the
artifact store, where whoever can edit the database cannot follow.
"""

import asyncio
import contextlib
import json
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from engine.contracts.delivery import Attachment
from engine.state.artifacts import ArtifactStore
from engine.state.audit.expiry import was_emptied
from engine.state.audit.log import AUDITOR, mac_of
from engine.state.crypto.keyring import Cipher, Keyring
from engine.state.db.database import Database
from engine.state.db.statements import Conflict, Prepared, given
from engine.state.db.tables import audit, runs, seals

log = logging.getLogger(__name__)

HEAD = "audit/head"
_MOST_RECORDS, _SEALS_READ, _MOST_NAMED = 5000, 50, 20
_SEALS_IN_A_PAGE = 1000
_UNSEALED = Prepared(
    sa.select(audit.c.seq, audit.c.mac).where(audit.c.seal.is_(None)).order_by(audit.c.seq).limit(_MOST_RECORDS)
)
_LAST = Prepared(sa.select(seals.c.number, seals.c.hash).order_by(seals.c.number.desc()).limit(1))
_ADD = Prepared(seals.insert().inline().values(given("number", "at", "size", "hash")), once=True)


def _in_the_batch(records: sa.FromClause) -> sa.ColumnElement[bool]:
    return records.c.seal.is_(None) & records.c.seq.between(sa.bindparam("first"), sa.bindparam("last"))


# On PostgreSQL a record with an earlier number may have been committed since the batch was read.
_SIZE = sa.select(sa.func.count()).where(_in_the_batch(audit.alias())).scalar_subquery()
_MARK = Prepared(
    audit.update().where(_in_the_batch(audit), sa.bindparam("size") == _SIZE).values(seal=sa.bindparam("number"))
)


@dataclass(frozen=True)
class Head:
    number: int = 0
    hash: str = ""
    # The last seal that retention has removed.
    pruned: int = 0
    pruned_hash: str = ""
    # The last seal that was made without a true head to follow. A cut before it would not show.
    renewed: int = 0


@dataclass
class Verification:
    records: int = 0
    unsealed: int = 0
    head: Head | None = None
    problems: list[str] = field(default_factory=list)


def _hash_of(cipher: Cipher, number: int, at: datetime, before: str, rows: Iterable[Any]) -> str:
    head = f"{number} {at.timestamp():.0f} {before} ".encode()
    return cipher.mac(head + b"".join(row.seq.to_bytes(8, signed=True) + row.mac for row in rows)).hex()


class AuditChain:
    def __init__(self, database: Database, keyring: Keyring, artifacts: ArtifactStore) -> None:
        self._database, self._keyring, self._artifacts = database, keyring, artifacts
        self._changing = asyncio.Lock()

    async def head(self) -> Head | None:
        try:
            return Head(**json.loads(await self._artifacts.read(Attachment(name="", ref=HEAD, owner=AUDITOR))))
        except FileNotFoundError:
            return None

    async def seal(self, now: datetime) -> None:
        """All that is not sealed yet."""
        async with self._changing:
            while rows := await self._database.fetch(_UNSEALED):
                with contextlib.suppress(Conflict):
                    await self._seal(rows, now.replace(microsecond=0))
                    if len(rows) < _MOST_RECORDS:
                        return

    async def _seal(self, rows: Sequence[Any], now: datetime) -> None:
        head, last = await self.head(), await self._database.fetch(_LAST)
        number, before = (last[0].number, last[0].hash) if last else (0, "")
        renewed = head.renewed if head else 0
        # A tail that was cut must stay a gap. The database is ahead only after a crash between the two writes.
        if head and head.number >= number:
            number, before = head.number, head.hash
        elif number > (head.number if head else 0) + 1 or (head is None and await self._has_a_head_file()):
            renewed = number + 1
            log.error("The audit log's head was lost or old. Before seal %d, a cut cannot be ruled out.", renewed)
        digest = _hash_of(await self._keyring.first(AUDITOR), number + 1, now, before, rows)
        seal = {"number": number + 1, "at": now, "size": len(rows), "hash": digest}
        marking = _MARK.guard(first=rows[0].seq, last=rows[-1].seq, size=len(rows), number=number + 1)
        await self._database.commit([_ADD.guard(**seal), marking])
        await self._keep(replace(head or Head(), number=number + 1, hash=digest, renewed=renewed))

    async def prune(self, before: datetime) -> None:
        """Whole seals, from the start. The head notes it first, so that it is told from tampering."""
        # A page at a time, with sealing in between.
        while await self._prune_a_page(before) == _SEALS_IN_A_PAGE:
            pass

    async def _prune_a_page(self, before: datetime) -> int:
        async with self._changing:
            if (head := await self.head()) is None:
                return 0
            start = head.pruned
            old = sa.select(seals).where(seals.c.number > head.pruned, seals.c.number <= head.number)
            page = await self._database.read(old.order_by(seals.c.number).limit(_SEALS_IN_A_PAGE))
            # A seal's time counts only if its hash vouches for it, and a broken one is evidence.
            async for seal, problems in self._checked(
                [seal for seal in page if seal.at < before], head.pruned, head.pruned_hash
            ):
                if problems:
                    break
                head = replace(head, pruned=seal.number, pruned_hash=seal.hash)
            await self._keep(head)
            done = await self._database.read(
                sa.select(seals.c.number).where(seals.c.number <= head.pruned).order_by(seals.c.number)
            )
            for row in [*done[_SEALS_READ::_SEALS_READ], *done[-1:]]:
                await self._database.write(audit.delete().where(audit.c.seal <= row.number))
                await self._database.write(seals.delete().where(seals.c.number <= row.number))
            return head.pruned - start

    async def verify(self) -> Verification:
        # The head is read first, since a server may seal more meanwhile.
        had_a_file = await self._has_a_head_file()
        found = Verification(head=await self.head())
        head = found.head or Head()
        number, before = head.pruned, head.pruned_hash
        later = sa.select(seals).order_by(seals.c.number).limit(_SEALS_IN_A_PAGE)
        while page := await self._database.read(later.where(seals.c.number > number)):
            async for seal, problems in self._checked(page, number, before):
                is_other = seal.number == head.number and seal.hash != head.hash
                found.problems += problems + [f"Seal {seal.number} is not the one that the head names."] * is_other
                found.records += seal.size
            number, before = page[-1].number, page[-1].hash
        # Whoever empties the database takes the head's key with it, but not the file.
        if found.head is None and had_a_file:
            found.problems.append(f"The head, {HEAD} in the artifact store, is damaged, or the database was replaced.")
        elif found.head is None and number > 1:
            found.problems.append(f"The head, {HEAD} in the artifact store, is missing.")
        if head.number > number:
            found.problems.append(f"The tail is cut: the log ends at seal {number}, and the head is at {head.number}.")
        cipher = await self._keyring.first(AUDITOR)
        unsealed = await self._database.read(sa.select(audit).where(audit.c.seal.is_(None)))
        found.unsealed, found.records = len(unsealed), found.records + len(unsealed)
        found.problems += _edited(cipher, unsealed) + await self._strays(head)
        return found

    async def _checked(self, page: Sequence[Any], number: int, before: str) -> AsyncIterator[tuple[Any, list[str]]]:
        cipher = await self._keyring.first(AUDITOR)
        for start in range(0, len(page), _SEALS_READ):
            some, records = page[start : start + _SEALS_READ], defaultdict(list)
            query = sa.select(audit).where(audit.c.seal.between(some[0].number, some[-1].number)).order_by(audit.c.seq)
            for row in await self._database.read(query):
                records[row.seal].append(row)
            for seal in some:
                rows, when = records[seal.number], f"Seal {seal.number}, of {seal.at:%Y-%m-%d %H:%M:%S} UTC,"
                problems = _edited(cipher, rows)
                if seal.number != number + 1:
                    problems.append(f"The seals from {number + 1} to {seal.number - 1} were removed.")
                elif len(rows) != seal.size:
                    problems.append(f"{when} had {seal.size} records and has {len(rows)}: some were removed or added.")
                elif _hash_of(cipher, seal.number, seal.at, before, rows) != seal.hash:
                    problems.append(f"{when} does not match its records: some were reordered, replaced or removed.")
                number, before = seal.number, seal.hash
                yield seal, problems

    async def _strays(self, head: Head) -> list[str]:
        has_run = sa.select(runs.c.id).where(runs.c.id == audit.c.run_id).exists()
        has_records = sa.select(audit.c.seq).where(audit.c.run_id == runs.c.id).exists()
        has_seal = sa.select(seals.c.number).where(seals.c.number == audit.c.seal).exists()
        queries: dict[str, sa.Select[Any]] = {
            "The run {} was removed.": sa.select(audit.c.run_id).where(audit.c.run_id != "", ~has_run).distinct(),
            "The run {} has no records.": sa.select(runs.c.id).where(runs.c.sealed.is_not(None), ~has_records),
            "Record {} names no seal.": sa.select(audit.c.seq).where(audit.c.seal > head.pruned, ~has_seal),
            "Record {} is a copy.": sa.select(sa.func.max(audit.c.seq))
            .group_by(audit.c.mac)
            .having(sa.func.count() > 1),
        }
        return [
            words.format(row[0])
            for words, query in queries.items()
            for row in await self._database.read(query.limit(_MOST_NAMED))
        ]

    async def _has_a_head_file(self) -> bool:
        with contextlib.suppress(FileNotFoundError):
            await self._artifacts.shelf.get(HEAD)
            return True
        return False

    async def _keep(self, head: Head) -> None:
        await self._artifacts.save(HEAD, "head", json.dumps(asdict(head)).encode(), AUDITOR)


def _edited(cipher: Cipher, rows: Iterable[Any]) -> list[str]:
    changed = (row for row in rows if mac_of(cipher, row._mapping) != row.mac)
    return [f"Record {row.seq} was edited." for row in changed if not was_emptied(cipher, row)]
