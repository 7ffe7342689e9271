"""The issues of reports, where each was posted, and the subscriptions made in chat."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from engine.contracts.edition import ReportEdition, Subscription
from engine.state.crypto.keyring import SYSTEM
from engine.state.db.database import Database
from engine.state.db.documents import Documents, model_kind
from engine.state.db.tables import deliveries, issues, postings, subscriptions
from engine.state.db.upgrades import format_2

_ISSUE = replace(model_kind(issues.name, ReportEdition), upgrades={2: format_2.upgrade_attachments})
_SUBSCRIPTION = model_kind(subscriptions.name, Subscription)


@dataclass(frozen=True)
class StoredEdition:
    issue: ReportEdition
    replaced_by: str | None
    # How often its missing data has been asked for again, and when it next is.
    tries: int
    next_try_at: datetime | None


@dataclass(frozen=True)
class Posting:
    issue_id: str
    at: datetime
    status: str
    reason: str | None


class Editions:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    async def add(self, issue: ReportEdition, next_try_at: datetime | None) -> None:
        order, sealed = issue.order, await self._documents.encrypt(_ISSUE, issue, SYSTEM, issue.id)
        row = {"report": order.report, "starts": order.start, "ends": order.end, "at": issue.at, "sealed": sealed}
        row |= {"is_posted": bool(order.destinations) and issue.state != "waiting", "next_try_at": next_try_at}
        # A build that is repeated after a crash replaces its first result.
        await self._database.write(self._database.upsert(issues, id=issue.id, **row))

    async def replace(self, issue_id: str, by: str) -> bool:
        """False if another has replaced it first."""
        free = issues.c.replaced_by.is_(None) | (issues.c.replaced_by == by)
        replacing = issues.update().where(issues.c.id == issue_id, free).values(replaced_by=by, next_try_at=None)
        return bool(await self._database.write(replacing))

    async def tried(self, stored: StoredEdition, next_try_at: datetime | None) -> None:
        same = (issues.c.id == stored.issue.id, issues.c.tries == stored.tries, issues.c.replaced_by.is_(None))
        await self._database.write(issues.update().where(*same).values(tries=stored.tries + 1, next_try_at=next_try_at))

    async def stop_completing_those_like(self, newer: ReportEdition) -> None:
        """Of several issues for the same days and groups, only the last gets an update."""
        order, groups = newer.order, {group.name for group in newer.order.destinations}
        same = (issues.c.report == order.report, issues.c.starts == order.start, issues.c.ends == order.end)
        for stored in await self._newest(1000, *same, issues.c.id != newer.id, issues.c.next_try_at.is_not(None)):
            if {group.name for group in stored.issue.order.destinations} <= groups:
                await self.tried(stored, None)

    async def get(self, issue_id: str) -> StoredEdition | None:
        return next(iter(await self._newest(1, issues.c.id == issue_id)), None)

    async def newest(self, limit: int, report: str | None = None) -> list[StoredEdition]:
        return await self._newest(limit, *([issues.c.report == report] if report else []))

    async def standing(self, report: str, day: date | None, limit: int = 50) -> list[StoredEdition]:
        """Those that were posted, cover the day if one is given, and have not been replaced."""
        covering = [issues.c.starts <= day, issues.c.ends > day] if day else []
        return await self._newest(
            limit, issues.c.report == report, issues.c.is_posted, issues.c.replaced_by.is_(None), *covering
        )

    async def awaiting_data(self) -> list[StoredEdition]:
        return await self._newest(1000, issues.c.next_try_at.is_not(None))

    async def note_posting(self, report: str, destination: str, delivery_id: str, posting: Posting) -> None:
        row = {"report": report, "destination": destination, "delivery_id": delivery_id} | vars(posting)
        await self._database.write(self._database.upsert(postings, **row))

    async def last_postings(self, report: str) -> dict[str, Posting]:
        """A delivery may have gone out after its run stopped waiting for it, so its own row knows best."""
        both = postings.outerjoin(deliveries, deliveries.c.id == postings.c.delivery_id)
        later = (deliveries.c.status.label("status_now"), deliveries.c.reason.label("reason_now"))
        rows = await self._database.read(
            sa.select(postings, *later).select_from(both).where(postings.c.report == report)
        )
        return {
            row.destination: Posting(row.issue_id, row.at, row.status_now, row.reason_now)
            if row.status_now
            else Posting(row.issue_id, row.at, row.status, row.reason)
            for row in rows
        }

    async def _newest(self, limit: int, *conditions: sa.ColumnElement[bool]) -> list[StoredEdition]:
        rows = await self._database.read(sa.select(issues).where(*conditions).order_by(issues.c.at.desc()).limit(limit))
        return [
            StoredEdition(issue, row.replaced_by, row.tries, row.next_try_at)
            for row in rows
            if (issue := await self.opened(row))
        ]

    async def opened(self, row: Any) -> ReportEdition | None:
        return await self._documents.decrypt(_ISSUE, row.sealed, SYSTEM, row.id)


class Subscriptions:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    async def all(self) -> list[Subscription]:
        rows = await self._database.read(sa.select(subscriptions).order_by(subscriptions.c.destination))
        found = (
            self._documents.read(_SUBSCRIPTION, row.terms.encode(), f"{row.report} {row.destination}") for row in rows
        )
        return [subscription for subscription in found if subscription]

    async def set(self, new: Subscription) -> None:
        row = {"report": new.report, "destination": new.destination.name, "terms": _SUBSCRIPTION.encode(new).decode()}
        await self._database.write(self._database.upsert(subscriptions, **row))
