"""Where the three layers meet: each of a run's commands is handed to the layer that answers it."""

import asyncio
from datetime import datetime
from functools import partial

from config.people import Person
from config.workspace import Workspace
from engine.approvals.approvers import ApproverResolver
from engine.approvals.people import deadline_for, find_owners
from engine.contracts import events
from engine.contracts.correction import Correction
from engine.contracts.draft import Draft
from engine.contracts.events import Event, Query
from engine.contracts.plan import Proposal
from engine.contracts.request import TICKETS
from engine.contracts.selection import Selection
from engine.conversation.earlier import EarlierRequests
from engine.i18n import wording
from engine.i18n.file_wording import already_reserved
from engine.orchestrator.planning.tool_tasks import which_tool
from engine.orchestrator.planning.versions import Versions
from engine.run.state.run import INCIDENT, Run
from engine.runtime.cancellations import is_cancellation, propose_cancellation
from engine.runtime.corrections import Corrections
from engine.runtime.diagnosing import Diagnostics
from engine.runtime.gathering import Gatherer, about, files_in
from engine.runtime.tools import Tools
from engine.state.store import Store

MAX_DOCUMENTS_OFFERED = 5


class QueryResolver:
    def __init__(
        self, workspace: Workspace, store: Store, versions: Versions, tools: Tools, *, has_tickets: bool
    ) -> None:
        self.workspace, self._has_tickets = workspace, has_tickets
        self._directory, self._settings, self._store = workspace.directory, workspace.settings, store
        self.versions, self.tools = versions, tools
        self._diagnostics = Diagnostics(workspace, store, tools.bus.health)
        self._corrections = Corrections(workspace.definitions, store, tools)
        self.snapshot = workspace.definitions.snapshot

    async def answer(self, run: Run, query: Query, now: datetime) -> Event:
        match query:
            case events.MakePlan():
                return await self._gatherer(run, query.draft).begun(query.draft) or await self._plan(run, query, now)
            case events.GatherFiles():
                return await self._gatherer(run, query.draft).gathered(run, query.draft, now)
            case events.FindOwners():
                return await self._owners(run, query, now)
            case events.FindOperators():
                operators = find_owners(self._directory, self._settings, run.principal, None, query.excluding)
                readers = self._readers(run) if query.with_readers else []
                people = {person.id: person for person in (*operators, *readers) if person.id not in query.excluding}
                return events.OperatorsFound(alert=query.alert, people=list(people.values()))
            case events.FindApprovers():
                return await self._approvers(run, query, now)
            case events.FindDocument():
                return await self._documents(run, query, now)
            case events.TakeLocks() if run.plan:
                are_free = await self._store.waits.are_free(run.plan.task(query.task_id).locks, run.id)
                twins = await self._store.runs.twins_of(run, run.plan) if are_free else []
                return events.LocksFound(task_id=query.task_id, search=query.search, are_free=are_free, twins=twins)
            case events.ChooseTool():
                return await self._tool(run, query, now)
        assert run.plan and isinstance(query, events.Diagnose)
        task, tool = run.plan.task(query.task_id), run.tasks[query.task_id].call.tool
        # It may be a recheck's tool that failed, and not the task's own.
        tool = query.result.exchange.tool if query.result.exchange else tool
        return events.Diagnosed(
            task_id=query.task_id,
            attempt=query.attempt,
            diagnosis=await self._diagnostics.diagnose(task, query.result, tool),
            lapses_at=now + self._settings.drafts_lapse_after,
        )

    def _gatherer(self, run: Run, draft: Draft) -> Gatherer:
        planner = self.versions.of(draft.workflow, run.principal.id).planner
        return Gatherer(self.workspace, self._store, self.tools, planner, self._directory.get(run.principal.id))

    def _readers(self, run: Run) -> list[Person]:
        roles = [role for role, workflows in self._settings.console.readers.items() if run.workflow in workflows]
        return [person for role in roles for person in self._directory.holders(role)]

    async def _plan(self, run: Run, query: events.MakePlan, now: datetime) -> Event:
        proposal = Proposal(outcome="refuse", reason=wording.REQUESTER_LEFT)
        version = self.versions.of(query.draft.workflow, run.principal.id)
        person = self._directory.with_missing.get(run.principal.id)
        if person and is_cancellation(query.draft):
            proposal = await propose_cancellation(self._store, version.planner, query.draft, person, run.id, now)
        elif person:
            lookup = partial(self.tools.look_up, run.principal, version.planner.snapshot, run.trace_id)
            finder = partial(self.tools.finder, version.planner.snapshot)
            earlier = EarlierRequests(self._store, version.planner)
            links = await earlier.links(query.draft, person)
            proposal = await version.planner.propose_with(lookup, finder, query.draft, person, run.file_types, links)
            proposal = await earlier.completed(proposal, run.id)
        if proposal.plan and (taken := await self._store.reservations.taken(proposal.plan.reservations, run.id)):
            reason = already_reserved(taken[0], proposal.plan.reservations[taken[0]])
            proposal = proposal.model_copy(update={"outcome": "refuse", "plan": None, "reason": reason})
        return events.Planned(
            turns=len(query.draft.turns),
            proposal=proposal,
            rollout=version.rollout,
            lapses_at=now + self._settings.drafts_lapse_after,
            twins=await self._store.runs.twins_of(run, proposal.plan) if proposal.plan else [],
        )

    @property
    def people_present(self) -> set[str]:
        return {person.id for person in self._directory}

    async def waking(self, run: Run) -> events.Woke:
        """With whatever has changed outside the run that it may be waiting for."""
        waits, open_incidents, behind, working = self._store.waits, [], {}, []
        for state in run.tasks.values():
            if not (incident := state.recovery.incident):
                continue
            if not await waits.are_free([incident.name], run.id):
                open_incidents.append(incident.name)
            if incident.leads:
                behind[incident.name] = len({*await waits.runs_waiting_for_lock(incident.name)} - {run.id})
                last = self.tools.bus.health.samples.last(state.call.tool or "", 1)
                working += [sample.tool for sample in last if not sample.failure]
        return events.Woke(
            requester_left=run.principal.is_personal and run.principal.answerable in self._directory.left,
            requester_missing=self._directory.is_missing(run.principal.answerable),
            held_cards=self._held_cards(run),
            open_incidents=open_incidents,
            behind=behind,
            working=working,
            corrections=await self._corrections_for(run),
        )

    async def _corrections_for(self, run: Run) -> dict[str, Correction]:
        ticketed = [card.task_id for card in run.open_questions if card.kind == "escalation" and card.task_id]
        found = {name: await self._corrections.for_task(run, name) for name in ticketed}
        return {name: correction for name, correction in found.items() if correction}

    def _held_cards(self, run: Run) -> list[str]:
        missing = self._directory.missing
        if run.has_requester and run.principal.answerable in missing:
            return [question.id for question in run.open_questions]
        return [question.id for question in run.open_questions if any(p.id in missing for p in question.awaited)]

    def has_just_recovered(self, tool: str) -> bool:
        return [bool(sample.failure) for sample in self.tools.bus.health.samples.last(tool, 2)] == [True, False]

    async def _approvers(self, run: Run, query: events.FindApprovers, now: datetime) -> Event:
        assert run.plan is not None
        approvers = ApproverResolver(self.workspace, await self._store.delegations.not_over(now), now)
        panel = approvers.of(run, run.plan.task(query.task_id))
        twins = [] if panel.is_complete else await self._store.runs.twins_of(run, run.plan)
        return events.PanelFound(task_id=query.task_id, search=query.search, panel=panel, twins=twins)

    async def _owners(self, run: Run, query: events.FindOwners, now: datetime) -> Event:
        tool = (await self.tools.registry(run.plan.snapshot)).describe(query.tool) if run.plan and query.tool else None
        owners = find_owners(
            self._directory, self._settings, run.principal, tool.owner if tool else None, query.excluding
        )
        expires_at = deadline_for(owners or [*self._directory][:1], self._settings, now)
        owners += [TICKETS] if self._has_tickets and TICKETS.id not in query.excluding else []
        incident = query.fault and f"{INCIDENT}{query.fault} {sorted(person.id for person in owners)}"
        return events.PeopleFound(
            task_id=query.task_id,
            search=query.search,
            people=owners,
            expires_at=expires_at,
            fault=query.fault,
            incident=incident,
            is_open=not await self._store.waits.are_free([incident], run.id) if incident else False,
            correction=await self._corrections.for_task(run, query.task_id),
        )

    async def _tool(self, run: Run, query: events.ChooseTool, now: datetime) -> Event:
        assert run.plan is not None
        task, state, bus = run.plan.task(query.task_id), run.tasks[query.task_id], self.tools.bus
        registry = await self.tools.registry(run.plan.snapshot)
        if task.required_tools:
            first, backup = map(registry.describe, task.required_tools)
            advised = await self._store.advice.in_force(now)
            # The bus steers a read by health itself, within the call.
            is_sick = first and task.is_write and bus.avoids(first, state.recovery.is_retry)
            is_better = backup and backup.name not in advised and not bus.avoids(backup, is_retry=False)
            advice = (
                None if state.recovery.is_by_hand or state.recovery.incident else advised.get(task.required_tools[0])
            )
            switches = bool(is_better and (is_sick or advice is not None))
            selection = Selection(
                tool=task.required_tools[switches],
                decided_by="plan" if not switches else "health" if is_sick else "advice",
                advice=advice,
            )
        else:
            finder = await self.tools.finder(run.plan.snapshot)
            selection = await asyncio.to_thread(
                finder.select, run.need_of(task), state.call.args, run.plan.scopes, writes=False
            )
        return events.ToolChosen(
            task_id=query.task_id,
            search=query.search,
            selection=selection,
            ask=which_tool(None, task.title, selection, registry),
            expires_at=now + self._settings.drafts_lapse_after,
        )

    async def _documents(self, run: Run, query: events.FindDocument, now: datetime) -> Event:
        assert run.plan and query.document.tool
        asked = (query.document.tool, query.document.args, run.plan.scopes)
        result = await self.tools.look_up(run.principal, run.plan.snapshot, run.trace_id, *asked)
        found = [(file, about(row)) for file, row in files_in(result, str(run.principal))]
        files = found[:MAX_DOCUMENTS_OFFERED] if result.status == "success" else None
        return events.DocumentsFound(files=files, lapses_at=now + self._settings.drafts_lapse_after)
