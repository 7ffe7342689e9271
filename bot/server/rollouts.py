"""Rollouts in a server: every worker plans by them, and the leader moves them on or back."""

import asyncio
import contextlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from bot.company import Company, company_of
from bot.wiring import Running
from config.definitions import parse_definitions
from config.problems import Problem, WorkspaceError
from config.text import Text
from config.workspace import Workspace
from engine.approvals.notices import to_each
from engine.contracts.rollout import Rollout
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES
from engine.orchestrator.planning.versions import Version
from engine.run.machine.step import ERRAND
from engine.state.db.statements import Conflict
from engine.state.store import Store
from jobs.rollouts import DEFAULT_TOLERANCE, evidence_on, judged

log = logging.getLogger(__name__)

_NEWS = {
    "on": _("The new version of “{workflow}” holds up, and now goes to {percent}%."),
    "rolled_back": _("The new version of “{workflow}” is rolled back. Requests under way keep their plans."),
    "finished": _("The new version of “{workflow}” is now the workspace's own."),
}
_COPY_IN = _("Copy its files into the workspace to finish.")
_BY_HAND = _("It was rolled back by hand.")
_KINDS = {"on": "rollout_widened", "rolled_back": "rolled_back", "finished": "rollout_finished"}


def with_changes(own: Mapping[str, str], base: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """Only the files that the new version changes, so that a rule added to the workspace since holds for everyone."""
    changed = sorted(file for file in {*base, *new} if base.get(file) != new.get(file))
    if clashes := [file for file in changed if own.get(file) not in (base.get(file), new.get(file))]:
        message = "It was edited in the workspace too, after the rollout began."
        raise WorkspaceError(Problem(clashes[0], None, message, "Merge the two, and start the rollout again."))
    merged = {**own, **{file: new.get(file) for file in changed}}
    return {file: text for file, text in merged.items() if text is not None}


def company_with(company: Company, sources: Mapping[str, str]) -> Company:
    """Raises WorkspaceError."""
    workspace = replace(company.workspace, definitions=parse_definitions(sources))
    return company_of(workspace, company, despite_vacancies=True)


def tolerance_of(workspace: Workspace, workflow: str) -> float:
    card = (spec := workspace.definitions.workflows.get(workflow)) and spec.requirement
    return float(card.failure_tolerance) if card else DEFAULT_TOLERANCE


async def save_rollout(store: Store, old: Rollout, new: Rollout, by: str, now: datetime) -> None:
    """Raises Conflict if it is no longer as `old` has it, so that no step up undoes a rollback."""
    detail = {"workflow": new.workflow, "percent": new.percent, "reason": new.reason and new.reason.en}
    await store.administer(by, _KINDS[new.state], now, store.switches.changing_rollout(old, new), **detail)


async def roll_back(store: Store, workflow: str, by: str, now: datetime) -> bool:
    """False if there is none to roll back."""
    await store.switches.refresh()
    while (old := store.switches.rollouts.get(workflow)) and old.state == "on":
        with contextlib.suppress(Conflict):
            await save_rollout(store, old, old.model_copy(update={"state": "rolled_back", "reason": _BY_HAND}), by, now)
            return True
        await store.switches.refresh()
    return False


@dataclass
class Rollouts:
    running: Running
    # By rollout: the version of the workspace that it was laid over, and what came of that.
    _built: dict[str, tuple[Company, Company]] = field(default_factory=dict)
    _followed: object = None

    async def follow(self) -> None:
        running, company = self.running, self.running.company
        active = [rollout for rollout in running.store.switches.rollouts.values() if rollout.state == "on"]
        if (state := (active, running.versions.usual, len(company.workspace.directory))) == self._followed:
            return
        versions, new = running.versions, {}
        self._built = {rollout.id: self._built[rollout.id] for rollout in active if rollout.id in self._built}
        for rollout in active:
            try:
                candidate = await self._candidate(rollout, company)
            except WorkspaceError as error:
                await self._move(rollout, {"state": "rolled_back", "reason": Text.same(str(error.problems[0]))})
                continue
            if candidate.workspace.definitions.snapshot == company.workspace.definitions.snapshot:
                await self._move(rollout, {"state": "finished"})
            else:
                people = rollout.members(company.workspace.directory)
                new[rollout.workflow] = Version(candidate.planner, rollout.id, people)
        before, versions.new, self._followed = versions.new, new, state
        for name in before.keys() - new.keys():
            log.info("`%s` is planned by the workspace's own version again.", name)
        for name, version in new.items():
            log.info("`%s` is planned by its new version for %d people.", name, len(version.people))

    async def judge(self) -> None:
        store, now = self.running.store, self.running.clock.now()
        for rollout in (rollout for rollout in store.switches.rollouts.values() if rollout.state == "on"):
            tolerance = tolerance_of(self.running.company.workspace, rollout.workflow)
            if (new := judged(rollout, await evidence_on(rollout, store, now), tolerance, now)) != rollout:
                await self._move(rollout, dict(new))

    async def _candidate(self, rollout: Rollout, company: Company) -> Company:
        if rollout.id not in self._built or self._built[rollout.id][0] is not company:
            snapshots = self.running.store.snapshots
            base, new = [(await snapshots.get(name)).sources for name in (rollout.base, rollout.candidate)]
            sources = with_changes(company.workspace.definitions.sources, base, new)
            candidate = await asyncio.to_thread(company_with, company, sources)
            await snapshots.add(candidate.workspace.definitions, self.running.clock.now())
            self._built[rollout.id] = company, candidate
        return self._built[rollout.id][1]

    async def _move(self, old: Rollout, changes: dict[str, object]) -> None:
        running, new = self.running, old.model_copy(update=changes)
        with contextlib.suppress(Conflict):
            await save_rollout(running.store, old, new, ERRAND, running.clock.now())
            # The designer writes the files of its own.
            needs_copying = new.state == "on" and new.percent == 100 and not await running.store.changes.get(new.id)
            more = new.reason or (_COPY_IN if needs_copying else None)
            news = SENTENCES.join(filter(None, [_NEWS[new.state].format(**dict(new)), more]))
            log.log(logging.WARNING if new.state == "rolled_back" else logging.INFO, "%s", news.en)
            workspace = running.company.workspace
            operators = workspace.directory.holders(workspace.settings.operators)
            await running.engine.outbox.post(to_each(operators, f"rollout-{new.id}-{new.state}-{new.percent}", news))
