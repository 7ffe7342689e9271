"""What would differ for one recorded request."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.company import Company
from bot.testing.replay.course import Course, course_of
from config.people import Person
from config.workflows import Workflow
from engine.approvals.privacy import without
from engine.contracts.draft import Draft, Turn
from engine.contracts.plan import Plan, Proposal
from engine.contracts.result import ErrorCode, Result
from engine.conversation.earlier import EarlierRequests
from engine.run.state.run import Run
from engine.runtime.tools import Tools
from engine.state.store import Store


@dataclass(frozen=True)
class Comparison:
    own: Company
    other: Company
    # Only for finding which tool fits a need.
    tools: Tools
    store: Store

    async def differences(self, run: Run) -> list[str]:
        """Each ends the sentence "They would …", and holds nothing that a person wrote."""
        assert run.plan and run.contact
        if run.plan.workflow not in self.other.planner.workflows:
            return ["no longer be offered"]
        workflow, found = self.other.planner.workflows[run.plan.workflow], list(self._routing(run))
        proposal = await self._propose(run, workflow, run.plan, run.contact)
        if proposal.ask:
            return [*found, f"now be asked for `{proposal.ask.input}`" if proposal.ask.input else "now get a question"]
        if proposal.plan is None:
            return [*found, f"now be refused: {without(proposal.reason.en, run.secrets) if proposal.reason else ''}"]
        found += [
            f"have `{name}` read differently"
            for name, given in proposal.plan.inputs.items()
            if name in run.plan.inputs and given.meant != run.plan.inputs[name].meant
        ]
        return [*found, *_between(course_of(run.plan, run), course_of(proposal.plan, run))]

    def _routing(self, run: Run) -> Iterator[str]:
        if run.draft and not run.draft.inherited:
            was, now = (company.dialogue.router.route(run.draft.turns[0].text) for company in (self.own, self.other))
            if now.outcome == "act" and now.workflows[0] != run.workflow and now.workflows != was.workflows:
                yield f"now be taken for `{now.workflows[0]}`"
            elif was.outcome == "act" and now.outcome != "act":
                yield "no longer be understood at once"

    async def _propose(self, run: Run, workflow: Workflow, plan: Plan, person: Person) -> Proposal:
        async def recorded_choice(tool: str, args: dict[str, Any], scopes: list[str]) -> Result:
            rows = [
                {source.value: given.value} | ({source.label: given.shown.en} if source.label else {})
                for name, spec in workflow.inputs.items()
                if (source := spec.term_source) and source.tool == tool and (given := plan.inputs.get(name))
            ]
            return Result.success(rows) if rows else Result.error(ErrorCode.NOT_FOUND, "it is not on record")

        # A key or a schedule gave its inputs ready, which is as if each had been asked for.
        turns = [Turn(at=run.created_at, text=given.typed, asked=name) for name, given in plan.inputs.items()]
        draft = run.draft or Draft(workflow=workflow.name, turns=[Turn(at=run.created_at), *turns])
        finder = partial(self.tools.finder, self.other.workspace.definitions.snapshot)
        planner = self.other.planner
        links = await EarlierRequests(self.store, planner).links(draft, person)
        proposal = await planner.propose_with(recorded_choice, finder, draft, person, run.file_types, links)
        # With the other requests that counted towards its totals then.
        return proposal.model_copy(update={"plan": proposal.plan and planner.with_others(proposal.plan, plan.counted)})


def _between(was: Course, now: Course) -> Iterator[str]:
    yield from (f"need a result of `{name}` that is not on record" for name in sorted(now.unknown - was.unknown))
    if was.refusal or now.refusal:
        if now.refusal != was.refusal:
            yield f"now be refused: {now.refusal}" if now.refusal else "no longer be refused"
        return
    for name in sorted(was.approvals.keys() | now.approvals.keys()):
        before, after = was.approvals.get(name), now.approvals.get(name)
        if before and after and before != after:
            yield f"need {after} instead of {before}"
        elif before and after and name in was.by_another ^ now.by_another:
            yield f"{'now' if name in now.by_another else 'no longer'} need a second person as {after}"
        elif after and after not in was.approvals.values():
            yield f"now need {after}"
        elif before and before not in now.approvals.values():
            yield f"no longer need {before}"
    steps_before, steps_after = ({*course.writes, *course.reads} for course in (was, now))
    yield from (f"now have the step `{name}`" for name in sorted(steps_after - steps_before))
    yield from (f"no longer have the step `{name}`" for name in sorted(steps_before - steps_after))
    for name in sorted(was.writes.keys() & now.writes.keys()):
        yield from (f"have `{name}` done {how}" for how in _of_a_write(name, was, now))
    yield from (f"now carry the warning: {words}" for words in sorted(now.warnings - was.warnings))
    yield from (f"no longer carry the warning: {words}" for words in sorted(was.warnings - now.warnings))


def _of_a_write(name: str, was: Course, now: Course) -> Iterator[str]:
    (tools_before, args_before), (tools, args) = was.writes[name], now.writes[name]
    if tools != tools_before:
        yield f"by {' or else '.join(f'`{tool}`' for tool in tools)}"
    if tools[:1] == tools_before[:1] and (
        keys := sorted(key for key in {*args, *args_before} if args.get(key) != args_before.get(key))
    ):
        yield f"with another {', '.join(f'`{key}`' for key in keys)}"
    if now.delays[name] != was.delays[name]:
        yield "after another delay"
    # An approval that is new, or gone, has been told already.
    kept = was.approvals.keys() & now.approvals.keys()
    for approval in sorted(kept & (was.gates[name] ^ now.gates[name])):
        yield f"{'only after' if approval in now.gates[name] else 'without waiting for'} {now.approvals[approval]}"
