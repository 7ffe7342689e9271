"""Removing what is old, a little at a time. Nothing that an unfinished run needs is removed."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from config.workspace import Workspace
from engine.orchestrator.routing.router import MAX_LEARNED
from engine.records.storing import IS_ORPHAN
from engine.state.audit.expiry import empty_records
from engine.state.db import tables
from engine.state.repositories.lessons import MAX_LESSONS
from engine.state.repositories.people import LEFT
from engine.state.repositories.runs import IS_ACTIVE
from engine.state.store import Store
from jobs.expired_files import FILE_MARGIN, files_of_runs, remove_files

EVERY = timedelta(hours=6)
_AT_ONCE = 1000
Condition = sa.ColumnElement[bool]


async def expire(store: Store, workspace: Workspace, now: datetime) -> None:
    database, kept, runs = store.database, workspace.settings.retention, tables.runs
    await store.snapshots.add(workspace.definitions, now)
    is_over = ~IS_ACTIVE & runs.c.sealed.is_not(None) & (runs.c.updated_at < now - kept.runs)
    # A restore gives every file a new time, so a run's own are not left to their age.
    expired_files = await files_of_runs(store, is_over)
    while ids := [row.id for row in await database.read(sa.select(runs.c.id).where(is_over).limit(_AT_ONCE))]:
        for table in (tables.events, tables.deliveries):
            await database.write(table.delete().where(table.c.run_id.in_(ids)))
        await database.write(
            runs.update().where(runs.c.id.in_(ids)).values(sealed=None, fingerprint=None, snapshot=None)
        )

    first = await database.read(
        sa.select(runs.c.created_at).where(runs.c.sealed.is_not(None)).order_by(runs.c.created_at).limit(1)
    )
    needed_since = first[0].created_at - FILE_MARGIN if first else now
    await store.chain.prune(min(now - kept.audit, needed_since))
    if needed_since < now - kept.audit:
        await empty_records(database, store.keyring, now - kept.audit)
    for table, condition in old_rows(workspace, now).items():
        key = sa.tuple_(*table.primary_key)
        some = sa.select(*table.primary_key).where(condition).limit(_AT_ONCE).correlate(None)
        while await database.write(table.delete().where(key.in_(some))) == _AT_ONCE:
            pass
    await remove_files(store, expired_files, now - kept.runs)


def old_rows(workspace: Workspace, now: datetime) -> dict[sa.Table, Condition]:
    """The other tables have a row for each worker, key or switch, or for what an unfinished run holds."""
    t, kept = tables, workspace.settings.retention
    runs, logs, audit = now - kept.runs, now - kept.logs, now - kept.audit
    newer = t.examples.alias()
    newer_examples = sa.select(sa.func.count()).where(
        newer.c.workflow == t.examples.c.workflow, newer.c.at > t.examples.c.at
    )
    last_lesson = sa.select(sa.func.max(t.lessons.c.seq)).correlate(None).scalar_subquery()
    is_settled = t.deliveries.c.status.not_in(["pending", "sending"])
    reports = list(workspace.definitions.reports)
    unfinished = sa.select(t.runs.c.id).where(IS_ACTIVE)

    def is_of_no_run(table: sa.Table, at: sa.Column[datetime]) -> Condition:
        """Erasing a person leaves what others said of their runs."""
        is_kept = sa.exists().where(t.runs.c.id == table.c.run_id, t.runs.c.sealed.is_not(None))
        return (table.c.run_id.is_(None) & (at < logs)) | ((at < runs) & ~is_kept)

    return {
        t.runs: t.runs.c.sealed.is_(None) & ~sa.select(t.audit.c.seq).where(t.audit.c.run_id == t.runs.c.id).exists(),
        t.records: IS_ORPHAN,
        t.events: is_of_no_run(t.events, t.events.c.received_at) & t.events.c.outcome.is_not(None),
        t.deliveries: is_of_no_run(t.deliveries, t.deliveries.c.created_at) & is_settled,
        t.snapshots: (t.snapshots.c.used_at < runs)
        & t.snapshots.c.hash.not_in(sa.select(t.runs.c.snapshot).where(t.runs.c.snapshot.is_not(None))),
        t.calls: t.calls.c.at < logs,
        t.callbacks: t.callbacks.c.minute < logs,
        t.episodes: t.episodes.c.until < logs,
        t.workers: t.workers.c.seen_at < logs,
        t.answers: t.answers.c.at < runs,
        t.reservations: (t.reservations.c.at < audit) & t.reservations.c.run_id.not_in(unfinished),
        t.examples: t.examples.c.labelled_by.is_(None) & (newer_examples.scalar_subquery() >= MAX_LEARNED),
        t.lessons: t.lessons.c.seq <= last_lesson - MAX_LESSONS,
        t.delegations: t.delegations.c.ends < logs,
        t.inquiries: t.inquiries.c.at < runs,
        t.referrals: (t.referrals.c.at < logs) & (~t.referrals.c.is_waiting | (t.referrals.c.at < runs)),
        t.alerts: (t.alerts.c.terms == "") & (t.alerts.c.at < runs),
        t.changes: (t.changes.c.at < audit) | ((t.changes.c.state == "draft") & (t.changes.c.at < runs)),
        t.advice: t.advice.c.until < runs,
        t.issues: (t.issues.c.at < runs) & t.issues.c.id.not_in(unfinished),
        t.postings: t.postings.c.at < runs,
        t.subscriptions: t.subscriptions.c.report.not_in(reports),
        t.schedules: t.schedules.c.since < now - max(kept.runs, timedelta(days=800)),
        t.tallies: (t.tallies.c.at < runs) & t.tallies.c.run_id.not_in(unfinished),
        t.sessions: t.sessions.c.ends < logs,
        t.people: (t.people.c.state == LEFT) & (t.people.c.since < audit),
        t.agents: t.agents.c.seen_at < runs,
    }
