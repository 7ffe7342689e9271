"""What was asked for in the console: whether the directory allows it now, and which run it is for."""

from dataclasses import dataclass
from datetime import datetime

from config.workspace import Workspace
from engine.approvals.approvers import ApproverResolver
from engine.approvals.authority import is_requester, may_start_again
from engine.contracts import events
from engine.contracts.request import Intervention
from engine.conversation.routed import RoutedEvent, for_run, new_run, run_id_from
from engine.run.state.run import Run
from engine.state.crypto.keyring import SYSTEM
from engine.state.store import Store


async def successor_of(run_id: str, store: Store) -> str:
    """The id of the run that tries a failed one again. There is only one, however often it is asked for."""
    return run_id_from(await store.keyring.blind_index(SYSTEM, f"again {run_id}"))


@dataclass(frozen=True)
class Interventions:
    workspace: Workspace
    store: Store

    async def route(self, asked: Intervention, now: datetime) -> RoutedEvent:
        directory = self.workspace.directory
        person, stored = directory.get(asked.person_id), await self.store.runs.get(asked.run_id)
        if person is None or stored is None:
            return RoutedEvent("refused")
        is_own_business = is_requester(stored.run, person) and not asked.card_id
        if not (is_own_business or person in directory.holders(self.workspace.settings.operators)):
            return RoutedEvent("refused")
        if asked.action == "start_again":
            return await self._start_again(stored.run, asked, now)
        people = {
            "other": directory.get(asked.other),
            "stands_in_for": await self._behind_holder(stored.run, asked, now),
        }
        return for_run(stored, events.Intervened(intervention=asked, person=person, **people))

    async def _behind_holder(self, run: Run, asked: Intervention, now: datetime) -> str | None:
        card = next((card for card in run.open_questions if card.id == asked.card_id and card.kind == "approval"), None)
        if not (card and card.task_id and run.plan):
            return None
        approvers = ApproverResolver(self.workspace, await self.store.delegations.not_over(now), now)
        holder = approvers.of(run, run.plan.task(card.task_id)).holders.get(asked.holder)
        return holder.for_whom.id if holder and holder.is_extra and holder.for_whom else None

    async def _start_again(self, failed: Run, asked: Intervention, now: datetime) -> RoutedEvent:
        """As a new request, which is confirmed and approved anew."""
        contact, name = (
            self.workspace.directory.get(failed.principal.answerable),
            await successor_of(failed.id, self.store),
        )
        if not (contact and may_start_again(failed)) or await self.store.runs.exists(name):
            return RoutedEvent("refused")
        again = new_run(failed.principal, contact, now, failed.via)
        again.run.id, again.run.attachments, again.run.applied = name, failed.attachments, [asked.id]
        again.run.follows = failed.id
        # The same second try may have been made in the time that a restore has lost.
        again.run.doubted = [] if self.store.switches.was_restored_after(failed.updated_at) else None
        note = events.Record(kind="start_again", operator=f"person:{asked.person_id}", detail={"of": failed.id})
        if failed.draft:
            return RoutedEvent("applied", run=again, events=[events.Drafted(draft=failed.draft)], records=[note])
        assert failed.plan
        return RoutedEvent("applied", run=again, events=[events.Commissioned(plan=failed.plan)], records=[note])
