"""What a person's other requests mean for a new one: those that it may link to, and those that count with it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from config.people import Person
from engine.contracts.draft import Draft
from engine.contracts.plan import Counted, Plan, Proposal
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.descriptions import references_in
from engine.orchestrator.inputs.links import Link, LinkSpec, links_of
from engine.orchestrator.planning import totals
from engine.orchestrator.planning.planner import Planner
from engine.state.repositories.summaries import Standing
from engine.state.store import Store

# Older ones can be named by their reference.
MOST_LINKS = 50
_MOST_REFERENCES = 20
# A day begins in some offices before it does in UTC.
_MARGIN = timedelta(days=1)

Links = dict[str, Sequence[Link]]


@dataclass(frozen=True)
class Count:
    counted: list[Counted]
    standing: Standing


@dataclass(frozen=True)
class EarlierRequests:
    store: Store
    planner: Planner

    async def links(self, draft: Draft, person: Person, *, for_a_form: bool = False) -> Links:
        """By input. Nothing is read for one that is optional, until the draft speaks of it."""
        workflow = self.planner.workflow(draft.workflow)
        if not (workflow and links_of(workflow)):
            return {}
        words = normalise(" ".join(_words_of(draft)))
        referred_to = await self.store.summaries.get([span.value for span in references_in(words)][-_MOST_REFERENCES:])
        links: Links = {}
        for name, spec in links_of(workflow).items():
            requests = list(referred_to)
            if for_a_form or _is_wanted(name, spec, draft) or spec.is_mentioned_in(words):
                requests += (await self.store.summaries.standing(person.id, spec.of, limit=MOST_LINKS)).requests
            if admitted := {one.id: one for one in requests if spec.admits(one, person.id)}:
                links[name] = [Link.to(one) for one in admitted.values()]
        return links

    async def still_holds(self, plan: Plan) -> bool:
        """False once a request that it links to has been cancelled, or if it is older than its workflow's totals."""
        workflow = self.planner.workflows.get(plan.workflow)
        if workflow and workflow.totals and not (plan.basis or workflow.report):
            return False
        for name, spec in links_of(workflow).items() if workflow else ():
            if name in plan.inputs and isinstance(value := plan.inputs[name].value, dict):
                found = await self.store.summaries.get([value.get("id", "")])
                if not any(spec.admits(request, plan.requester["id"]) for request in found):
                    return False
        return True

    async def count(self, plan: Plan, run_id: str) -> Count | None:
        """None if its workflow keeps no total."""
        workflow = self.planner.workflows.get(plan.workflow)
        if not (workflow and workflow.totals and plan.basis):
            return None
        values = totals.values_in(plan.inputs)
        day = totals.first_day(workflow, values, self.planner.inputs_of(plan))
        since = datetime.combine(day, time(), UTC) - _MARGIN if day else None
        standing = await self.store.summaries.standing(plan.requester["id"], workflow.name, since=since, but=run_id)
        return Count(totals.count(workflow, values, standing.requests), standing)

    def would_change(self, plan: Plan, counted: Sequence[Counted]) -> bool:
        """Whether its steps could differ, with these other requests in place of those that it was planned with."""
        return self._verdicts(plan, counted) != self._verdicts(plan, plan.counted)

    async def recounted(self, plan: Plan, counted: list[Counted]) -> Plan:
        workflow, values = self.planner.workflow_of(plan), totals.values_in(plan.inputs)
        alone = self._verdicts(plan, [])
        # The figures of a sensitive request are for no other request's card.
        for at, others in enumerate([] if workflow.is_sensitive else counted):
            if self._verdicts(plan, [others]) != alone:
                counted[at] = totals.with_note(others, workflow, values, self.planner.base_currency)
        if self.would_change(plan, counted):
            return await asyncio.to_thread(self.planner.with_others, plan, counted)
        return plan.model_copy(update={"counted": counted})

    async def with_totals(self, plan: Plan, run_id: str) -> Plan:
        count = await self.count(plan, run_id)
        return await self.recounted(plan, count.counted) if count and (count.counted or plan.counted) else plan

    async def completed(self, proposal: Proposal, run_id: str) -> Proposal:
        if proposal.plan is None:
            return proposal
        return proposal.model_copy(update={"plan": await self.with_totals(proposal.plan, run_id)})

    def _verdicts(self, plan: Plan, counted: Sequence[Counted]) -> list[bool]:
        workflow = self.planner.workflow_of(plan)
        return totals.verdicts(self.planner.rulebook, workflow, totals.values_in(plan.inputs), counted)


def _words_of(draft: Draft) -> list[str]:
    entries = [entry for turn in draft.turns for entry in turn.entries.values() if isinstance(entry, str)]
    chosen = [str(turn.chosen.value) for turn in draft.turns if turn.chosen]
    return [*draft.inherited.values(), *(turn.text for turn in draft.turns), *entries, *chosen]


def _is_wanted(name: str, spec: LinkSpec, draft: Draft) -> bool:
    is_needed = not spec.optional or bool(spec.required_when)
    is_given = name in draft.inherited or any(turn.entries.get(name) for turn in draft.turns)
    return is_needed or is_given or any(name in (turn.asked, *turn.also) for turn in draft.turns)
