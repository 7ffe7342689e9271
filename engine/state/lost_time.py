"""The time between a backup and its restore: what may have happened in it, and what the old state still knows of it."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self

import sqlalchemy as sa

from engine.i18n import _
from engine.run.state.run import Run
from engine.state.db import tables
from engine.state.repositories.switches import pause_of
from engine.state.store import Store

# A switch that keeps them for the next restore, which may be of the same backup.
_FINDINGS = "lost_time"
_STOPPED = ("withdrawn", "rejected", "expired", "failed")
# The audit records after which a write may have had other arguments.
_CHANGES = ("reopened", "revised", "filled_in", "done")
_CONFIRM = _(
    "Errand was restored from a backup, and has lost what happened to this request since. Confirm it only if you "
    "have not withdrawn or changed it, and nobody has rejected it."
)
_WARNING = _("This request was restored from a backup. It may have been rejected or withdrawn since.")
_PERHAPS_DONE = _("This request was restored from a backup. Someone may have done “{step}” since, so look first.")
_TERMS = sa.tuple_(*(tables.delegations.c[name] for name in ("person", "delegate", "starts", "ends")))


@dataclass(frozen=True)
class Since:
    """Only what has stopped something is taken from the state that is replaced, since that may be the bad one."""

    # By run. "unknown" is for one that the replaced state does not have.
    findings: dict[str, Literal["ended", "changed", "unknown"]]
    # Each is applied to the backup's rows.
    statements: list[sa.Executable]

    @classmethod
    async def known_to(cls, store: Store, unfinished: Collection[str], backed_up: datetime, *, is_a_move: bool) -> Self:
        """`is_a_move` is the operator's word that nothing has happened since the backup."""
        database, switches, runs, audit = store.database, store.switches, tables.runs, tables.audit
        await switches.refresh()
        amended = await database.read(
            sa.select(audit.c.run_id).where(audit.c.kind.in_(_CHANGES), audit.c.at >= backed_up)
        )
        ended = await database.read(sa.select(runs.c.id).where(runs.c.status.in_(_STOPPED)))
        known = {row.id for row in await database.read(sa.select(runs.c.id))}
        found: dict[str, Any] = {} if is_a_move else dict.fromkeys({*unfinished} - known, "unknown")
        found |= {row.run_id: "changed" for row in amended} | json.loads(switches.values.get(_FINDINGS, "{}"))
        found = {
            name: finding
            for name, finding in (found | {row.id: "ended" for row in ended}).items()
            if name in unfinished
        }
        statements: list[sa.Executable] = [switches.setting(_FINDINGS, json.dumps(found))]
        statements += [switches.setting(pause_of(workflow), who) for workflow, who in switches.pauses.items()]
        statements += [
            switches.setting_rollout(rollout) for rollout in switches.rollouts.values() if rollout.state != "on"
        ]
        if known:
            standing = await database.read(sa.select(*_TERMS.clauses))
            statements.append(tables.delegations.delete().where(_TERMS.not_in(standing)))
        return cls(found, statements)

    def doubted(self, run: Run, now: datetime) -> Run:
        run = run.copy()
        run.restored_at = run.updated_at = max(now, run.updated_at)
        if (finding := self.findings.get(run.id, "unknown")) != "unknown":
            run.may_have = finding
        elif run.counts.tickets:
            run.may_have = "been_retried"
        elif run.status == "draft":
            run.may_have = "changed"
        if self.findings.get(run.id) == "unknown":
            _ask_whether_it_still_stands(run)
        if run.id in self.findings:
            _doubt_what_people_did(run)
        run.doubted = []
        for task in run.started_tasks:
            state = run.tasks[task.task_id]
            # A call under way is given up at once. That is doubt enough, where it is safe to make it again.
            if state.status == "running" and state.call.phase == "call" and not run.is_beyond_its_key(task):
                run.doubted.append(task.task_id)
        for state in run.tasks.values():
            state.due = now if state.status == "running" else state.due
        # A card that was answered since has lost its buttons. Approvers get one digest for all that it can decide.
        for question in run.open_questions:
            question.remind_at = dict.fromkeys(question.remind_at, now)
            question.resend_at = None if question.kind == "approval" and not run.is_decided_singly else now
        return run


def _doubt_what_people_did(run: Run) -> None:
    for task in run.started_tasks:
        if run.tasks[task.task_id].finished:
            continue
        if task.fields or task.may_change or task.may_lower:
            run.may_have = run.may_have or "changed"
        if task.is_manual and (warning := _PERHAPS_DONE.format(step=task.title)) not in run.warnings:
            run.warnings.append(warning)


def _ask_whether_it_still_stands(run: Run) -> None:
    """It may have been withdrawn or rejected, and only people know."""
    if not (run.has_requester and not run.ending and any(map(run.is_new_write, run.started_tasks))):
        return
    if run.principal.kind == "person":
        run.to_confirm = _CONFIRM
    else:
        run.may_have = run.may_have or "been_stopped"
    if _WARNING not in run.warnings:
        run.warnings.append(_WARNING)
