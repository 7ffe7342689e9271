"""Syncing while the server runs."""

import hashlib
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from config.people import Directory, Person, some_of
from config.problems import WorkspaceError
from engine.approvals.notices import to_each
from engine.contracts.delivery import Delivery
from engine.i18n import _
from jobs.people_sync.sync import Outcome, Sync, SyncFailed

log = logging.getLogger(__name__)

_STOPPED = _("The people sync stopped and changed nothing, so any leavers still have access. See `errand people sync`.")
_UNSEEN = _(
    "The messenger no longer shows these people. They may be deleted, or only outside the app's visible range, so "
    "they stay active. If they have left, set their status to `left` in the people file."
)
_MAX_REASONS = 5


@dataclass(frozen=True)
class ScheduledSync:
    sync: Sync
    # The one that the server is using.
    directory: Directory
    # Stores and sends. A delivery whose id is already stored is dropped.
    post: Callable[[list[Delivery]], Awaitable[None]]
    # Has the server read the file again.
    reload: Callable[[], Awaitable[None]]

    async def run(self) -> None:
        try:
            outcome = await self.sync.run(apply=True)
        except (SyncFailed, WorkspaceError) as error:
            log.warning("The people sync failed: %s", error)
            return
        if outcome.stops:
            log.warning("The people sync stopped, and changed nothing:\n%s", "\n".join(map(str, outcome.stops)))
            await self.post(self._alerts(outcome))
            return
        if outcome.written:
            await self.reload()
        if outcome.unseen:
            name = hashlib.sha256(" ".join(outcome.unseen).encode()).hexdigest()[:24]
            await self.post(to_each(self._operators, f"people-unseen-{name}", _UNSEEN, [some_of(outcome.unseen)]))
        for change in outcome.changes:
            log.info("People sync: %s %s.", change.kind, change.id)
        if outcome.written:
            for remark in (*outcome.notes, *outcome.warnings):
                log.warning("People sync: %s", remark)

    @property
    def _operators(self) -> list[Person]:
        return self.directory.holders(self.sync.settings.operators)

    def _alerts(self, outcome: Outcome) -> list[Delivery]:
        reasons = [f"{stop.file}: {stop.message} {stop.fix}" for stop in outcome.stops[:_MAX_REASONS]]
        # Named for the stop and the file, so that it is told once, however often it recurs or the server restarts.
        name = hashlib.sha256("\n".join(reasons).encode() + outcome.file.content).hexdigest()[:24]
        leaving = {change.id for change in outcome.changes if change.kind == "leave"}
        staying = [person for person in self._operators if person.id not in leaving]
        return to_each(staying, f"people-sync-{name}", _STOPPED, reasons)
