"""What would differ for one recorded request."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from bot.company import Company
from bot.testing.replay.course import Course, course_of
from config.people import Person
from config.text import Text
from engine.approvals.privacy import without
from engine.contracts.draft import Draft, Turn
from engine.contracts.plan import Plan, Proposal
from engine.contracts.ports import Finder
from engine.contracts.result import ErrorCode, Result
from engine.conversation.earlier import EarlierRequests
from engine.executor.bus import Bus
from engine.executor.health import RecentCalls
from engine.i18n import _, pgettext
from engine.i18n.punctuation import COMMA
from engine.run.state.run import Run
from engine.runtime.clocks import SystemClock
from engine.state.store import Store

# Each ends the sentence "They would …".
_NOT_OFFERED, _QUESTION = _("no longer be offered"), _("now get a question")
_ASKED, _READ_DIFFERENTLY = _("now be asked for `{name}`"), _("have `{name}` read differently")
_REFUSED, _NOT_REFUSED = _("now be refused: {reason}"), _("no longer be refused")
_TAKEN_FOR, _NOT_UNDERSTOOD = _("now be taken for `{name}`"), _("no longer be understood at once")
_NOT_ON_RECORD = _("need a result of `{name}` that is not on record")
_INSTEAD, _NEEDS, _NEEDS_NOT = _("need {after} instead of {before}"), _("now need {who}"), _("no longer need {who}")
_SECOND, _NO_SECOND = _("now need a second person as {who}"), _("no longer need a second person as {who}")
_STEP, _NO_STEP = _("now have the step `{name}`"), _("no longer have the step `{name}`")
_WARNING, _NO_WARNING = _("now carry the warning: {words}"), _("no longer carry the warning: {words}")
_BY, _WITH = _("have `{name}` done by {tools}"), _("have `{name}` done with another {keys}")
_DELAYED = _("have `{name}` done after another delay")
_ONLY_AFTER, _WITHOUT = _("have `{name}` done only after {who}"), _("have `{name}` done without waiting for {who}")
_OR_ELSE = pgettext("replay", " or else ")


@dataclass(frozen=True)
class Comparison:
    own: Company
    other: Company
    store: Store
    # True to compare with what `own` would do now, and not with what was recorded.
    plans_both: bool = False

    async def differences(self, run: Run) -> list[Text]:
        """They hold nothing that a person wrote."""
        assert run.plan and run.contact
        if run.plan.workflow not in self.other.planner.workflows:
            return [_NOT_OFFERED]
        found, before = self.routing(run), Proposal(outcome="plan", plan=run.plan)
        if self.plans_both and run.plan.snapshot != self.own.planner.snapshot:
            before = await self._propose(self.own, run, run.plan, run.contact)
        after = await self._propose(self.other, run, run.plan, run.contact)
        if after.plan is None:
            return found if _halt(after, run) == _halt(before, run) else [*found, *_halt(after, run)]
        old = before.plan or run.plan
        found += [_NOT_REFUSED] if before.reason else []
        found += [
            _READ_DIFFERENTLY.format(name=name)
            for name, given in after.plan.inputs.items()
            if name in old.inputs and given.meant != old.inputs[name].meant
        ]
        return [*found, *_between(course_of(old, run), course_of(after.plan, run))]

    def routing(self, run: Run) -> list[Text]:
        if not run.draft or run.draft.inherited:
            return []
        was, now = (company.dialogue.router.route(run.draft.turns[0].text) for company in (self.own, self.other))
        if now.outcome == "act" and now.workflows[0] != run.workflow and now.workflows != was.workflows:
            return [_TAKEN_FOR.format(name=now.workflows[0])]
        return [_NOT_UNDERSTOOD] if was.outcome == "act" and now.outcome != "act" else []

    @cached_property
    def _finders(self) -> list[Callable[[], Awaitable[Finder]]]:
        """Of `own` and of `other`. They only find which tool fits a need."""
        bus = Bus(RecentCalls(SystemClock()))
        return [
            partial(company.tools(bus, None).finder, company.planner.snapshot) for company in (self.own, self.other)
        ]

    async def _propose(self, company: Company, run: Run, plan: Plan, person: Person) -> Proposal:
        planner, workflow = company.planner, company.planner.workflows[plan.workflow]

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
        finder = self._finders[company is self.other]
        links = await EarlierRequests(self.store, planner).links(draft, person)
        proposal = await planner.propose_with(recorded_choice, finder, draft, person, run.file_types, links)
        # With the other requests that counted towards its totals then.
        return proposal.model_copy(update={"plan": proposal.plan and planner.with_others(proposal.plan, plan.counted)})


def _halt(proposal: Proposal, run: Run) -> list[Text]:
    if proposal.ask:
        return [_ASKED.format(name=proposal.ask.input) if proposal.ask.input else _QUESTION]
    reason = proposal.reason and proposal.reason.map(lambda words: without(words, run.secrets))
    return [] if proposal.plan else [_REFUSED.format(reason=reason or "")]


def _between(was: Course, now: Course) -> Iterator[Text]:
    yield from (_NOT_ON_RECORD.format(name=name) for name in sorted(now.unknown - was.unknown))
    if was.refusal or now.refusal:
        if now.refusal != was.refusal:
            yield _REFUSED.format(reason=now.refusal) if now.refusal else _NOT_REFUSED
        return
    for name in sorted(was.approvals.keys() | now.approvals.keys()):
        before, after = was.approvals.get(name), now.approvals.get(name)
        if before and after and before != after:
            yield _INSTEAD.format(after=after, before=before)
        elif before and after and name in was.by_another ^ now.by_another:
            yield (_SECOND if name in now.by_another else _NO_SECOND).format(who=after)
        elif after and after not in was.approvals.values():
            yield _NEEDS.format(who=after)
        elif before and before not in now.approvals.values():
            yield _NEEDS_NOT.format(who=before)
    steps_before, steps_after = ({*course.writes, *course.reads} for course in (was, now))
    yield from (_STEP.format(name=name) for name in sorted(steps_after - steps_before))
    yield from (_NO_STEP.format(name=name) for name in sorted(steps_before - steps_after))
    for name in sorted(was.writes.keys() & now.writes.keys()):
        yield from _of_a_write(name, was, now)
    yield from (_WARNING.format(words=words) for words in sorted(now.warnings - was.warnings, key=repr))
    yield from (_NO_WARNING.format(words=words) for words in sorted(was.warnings - now.warnings, key=repr))


def _of_a_write(name: str, was: Course, now: Course) -> Iterator[Text]:
    (tools_before, args_before), (tools, args) = was.writes[name], now.writes[name]
    if tools != tools_before:
        yield _BY.format(name=name, tools=_OR_ELSE.join(Text.same(f"`{tool}`") for tool in tools))
    if tools[:1] == tools_before[:1] and (
        keys := sorted(key for key in {*args, *args_before} if args.get(key) != args_before.get(key))
    ):
        yield _WITH.format(name=name, keys=COMMA.join(Text.same(f"`{key}`") for key in keys))
    if now.delays[name] != was.delays[name]:
        yield _DELAYED.format(name=name)
    # An approval that is new, or gone, has been told already.
    kept = was.approvals.keys() & now.approvals.keys()
    for approval in sorted(kept & (was.gates[name] ^ now.gates[name])):
        yield (_ONLY_AFTER if approval in now.gates[name] else _WITHOUT).format(name=name, who=now.approvals[approval])
