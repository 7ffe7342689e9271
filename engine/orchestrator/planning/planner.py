"""From a draft to a plan, the next question, or a refusal."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import cache, partial

from config.catalogues import SOURCE_LANGUAGE
from config.people import Person
from config.templates import Context, TemplateFault, as_template
from config.text import Text
from config.tools.base import FileType, ToolSpec
from config.workflows import RECEIPTS, Workflow
from config.workspace import Workspace
from engine.contracts.draft import Draft, Turn
from engine.contracts.plan import Ask, Choice, Counted, Input, Plan, Proposal
from engine.contracts.ports import Catalog, Finder
from engine.i18n import _
from engine.i18n.formats import show_date
from engine.nlp.others import is_for_a_stranger, is_for_someone_else
from engine.nlp.people import is_about_a_mention, spoken_for
from engine.nlp.spans import normalise
from engine.nlp.terms import Glossary
from engine.orchestrator.inputs.base import InputType
from engine.orchestrator.inputs.choices import Lookup, fetch
from engine.orchestrator.inputs.conditions import Fetched, Settled, apply_checks, inputs_in, settle_in_order
from engine.orchestrator.inputs.fields import as_input, blank_line, is_stood_in_for
from engine.orchestrator.inputs.files import give_files
from engine.orchestrator.inputs.learning import Taggers
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.receipts import ReceiptSheet, read_with_receipts
from engine.orchestrator.inputs.settling import ask_optional
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.inputs.unread import possibly_given
from engine.orchestrator.inputs.values import Reading, Setting, Unusable
from engine.orchestrator.llm.improvising import plan_of
from engine.orchestrator.planning import delegation
from engine.orchestrator.planning.builder import PlanBuilder, basis_of
from engine.orchestrator.planning.cancellation import with_cancellations
from engine.orchestrator.planning.facts import facts_of, restored_fact
from engine.orchestrator.planning.fixing import ToolFixer, Undecided
from engine.orchestrator.planning.graph import FixTool
from engine.orchestrator.planning.precedents import OTHER_POLICY, policy_day, which_precedent, with_inherited
from engine.orchestrator.planning.secrets import with_secrets
from engine.orchestrator.planning.totals import total_facts
from ontology.rules import Rule, RuleBook, Term

# Gives the plan of a workflow that is a report, or the reason why this person cannot have it.
PlanReport = Callable[[Workflow, dict[str, Input], Person, datetime], Plan | Text]

_PLANS_REMEMBERED = 10_000
_WHICH_JOB = _("Do you want to start one of these?")
_WHICH_JOB_FOR = _("For “{words}”, do you want to start one of these?")
_OWN_NAME = _("I can start this only in your own name, not for someone else. Is it for you?")
_GONE = _("This kind of request is no longer offered.")
_NEEDS_ROLE = _("Only people with the role “{role}” can start this.")
_FAULTY = _("The workflow has a fault: {fault}")


class Planner:
    def __init__(self, workspace: Workspace, rulebook: RuleBook, catalog: Catalog, plan_report: PlanReport) -> None:
        self._workspace, self._rulebook, self._catalog, self._plan_report = workspace, rulebook, catalog, plan_report
        self._glossary = cache(lambda name: Glossary(rulebook.terms(name)))
        self.rulebook, self.base_currency = rulebook, workspace.settings.currencies.base
        self.builder = PlanBuilder(workspace, rulebook, catalog)
        self._taggers = Taggers(workspace)
        self._readers: dict[tuple[str, str, str], InputReader] = {}
        # Marks of the plans that it has made lately. Any change to the workspace makes a new planner.
        self._made: set[Hashable] = set()
        self.workflows, self.snapshot = workspace.definitions.workflows, workspace.definitions.snapshot
        self.phrases = workspace.phrases
        self._with_built_in = {**with_cancellations(self.workflows), delegation.WORKFLOW.name: delegation.WORKFLOW}

    def workflow(self, name: str | None) -> Workflow | None:
        return self._with_built_in.get(name or "")

    def reader(self, workflow: Workflow, person: Person, fetched: Mapping[str, Sequence[Term]] = {}) -> InputReader:
        """`fetched` are the choices that tools gave for this person."""
        key = workflow.name, person.office, person.language
        # A choice among people leaves the requester out, so its reader serves nobody else.
        if fetched or any(spec.people_among for spec in workflow.inputs.values()):
            return self.new_reader(workflow, person, fetched)
        if key not in self._readers:
            self._readers[key] = self.new_reader(workflow, person)
        return self._readers[key]

    def new_reader(self, workflow: Workflow, person: Person, fetched: Mapping[str, Sequence[Term]] = {}) -> InputReader:
        settings = self._workspace.settings
        terms = {
            name: self._glossary(spec.term_class)
            for name, spec in workflow.inputs_and_columns.items()
            if spec.term_class
        }
        office, directory = settings.offices[person.office], self._workspace.directory
        setting = Setting(office, settings.currencies, directory, tuple(settings.offices), person.language, person.id)
        return InputReader(workflow, replace(setting, reader_of=partial(self._reader_of, person)), {**terms, **fetched})

    def _reader_of(self, person: Person, name: str) -> InputReader | None:
        return self.reader(self.workflows[name], person) if name in self.workflows else None

    def inputs_of(self, plan: Plan) -> Mapping[str, InputType]:
        anyone = Person(id="", name="", office=self.office_of(plan), language=SOURCE_LANGUAGE)
        return self.reader(self.workflow_of(plan), anyone).inputs

    def workflow_of(self, plan: Plan) -> Workflow:
        """For a plan that was made from these very definitions."""
        return self._with_built_in[plan.workflow]

    def office_of(self, plan: Plan) -> str:
        """Its requester's, unless that has closed since."""
        offices = self._workspace.settings.offices
        return office if (office := plan.requester.get("office", "")) in offices else next(iter(offices))

    def is_for_another(self, workflow: Workflow, text: str, person: Person) -> bool:
        types = [type_of(spec) for spec in workflow.inputs.values()]
        if any(kind.names_someone for kind in types):
            return False
        meant = spoken_for(normalise(text), self._workspace.directory)
        if meant:
            return person not in meant
        may_name_a_shop = any(kind.comes_with_shops for kind in types)
        is_stranger = not may_name_a_shop and is_for_a_stranger(text, workflow.keywords)
        return is_stranger or is_about_a_mention(normalise(text)) or is_for_someone_else(text, workflow.keywords)

    def today(self, person: Person, now: datetime) -> date:
        return now.astimezone(self._workspace.settings.offices[person.office].zone).date()

    def readable_by(self, person: Person) -> list[ToolSpec]:
        scopes = self._workspace.settings.scopes_of(person)
        return [tool for tool in self._catalog.usable(scopes) if tool.effect == "read"]

    async def propose_with(
        self,
        lookup: Lookup,
        finder: Callable[[], Awaitable[Finder]],
        draft: Draft,
        person: Person,
        files: Sequence[FileType] = (),
        links: Mapping[str, Sequence[Term]] = {},
    ) -> Proposal:
        """As `propose`, with the choices that come from read tools, and with a tool for each write that needs one."""
        workflow = self.workflow(draft.workflow)
        if workflow is None or not workflow.may_be_started_by(person.roles):
            return self.propose(draft, person)
        try:
            fetched = await self._fetch(lookup, workflow, draft, person, links)
        except Unusable as unusable:
            return _refusal(workflow, unusable.reason)
        except TemplateFault as fault:
            return _fault(workflow, fault)
        if not any(task.writes for task in workflow.tasks.values()):
            return await asyncio.to_thread(self.propose, draft, person, fetched)
        fixer = ToolFixer(await finder(), self._catalog, workflow.scopes, draft.turns, files)
        return await asyncio.to_thread(self.propose, draft, person, fetched, fixer)

    async def settled(
        self, lookup: Lookup, workflow: Workflow, draft: Draft, person: Person, links: Mapping[str, Sequence[Term]]
    ) -> Settled:
        """A draft's inputs, for its form. Raises Unusable or TemplateFault."""
        fetched = await self._fetch(lookup, workflow, draft, person, links)
        return (await asyncio.to_thread(self._settle, workflow, draft, person, fetched))[0]

    async def _fetch(
        self, lookup: Lookup, workflow: Workflow, draft: Draft, person: Person, links: Mapping[str, Sequence[Term]]
    ) -> Fetched:
        around = self._around(person, draft)
        return await fetch(
            workflow, lookup, around, lambda known: self._settle(workflow, draft, person, known)[0], links
        )

    def _around(self, person: Person, draft: Draft) -> Context:
        return {"today": self.today(person, draft.turns[-1].at), "requester": person.facts}

    def propose(
        self,
        draft: Draft,
        person: Person,
        fetched: Fetched | None = None,
        fix_tool: FixTool = lambda _: None,
    ) -> Proposal:
        if plan := draft.fixed:
            return Proposal(outcome="plan", workflow=plan.workflow, title=plan.title, inputs=plan.inputs, plan=plan)
        if draft.precedents:
            return Proposal(outcome="ask", ask=which_precedent(draft.precedents))
        if offered := [self.workflows[name] for name in draft.candidates if name in self.workflows]:
            choices = [Choice(key=job.name, label=job.title, value=job.name) for job in offered]
            words = draft.turns[0].text
            which = _WHICH_JOB_FOR.format(words=words) if draft.is_a_part and not draft.is_private else _WHICH_JOB
            question = _OWN_NAME if self.is_for_another(offered[0], words, person) else which
            return Proposal(outcome="ask", ask=Ask(input=None, question=question, choices=choices))
        scopes, snapshot = self._workspace.settings.scopes_of(person), self.snapshot
        if draft.readings and (plan := plan_of(draft.readings, scopes, self._catalog, snapshot)):
            return Proposal(outcome="plan", title=plan.title, inputs=plan.inputs, plan=plan)
        if (workflow := self.workflow(draft.workflow)) is None:
            return Proposal(outcome="refuse", reason=_GONE)
        if not workflow.may_be_started_by(person.roles):
            return _refusal(workflow, _NEEDS_ROLE.format(role=workflow.role))
        try:
            proposal = self._propose(workflow, draft, person, fetched or Fetched(), fix_tool)
        except Unusable as unusable:
            proposal = _refusal(workflow, unusable.reason)
        except TemplateFault as fault:
            proposal = _fault(workflow, fault)
        return with_secrets(proposal, workflow, self._rulebook.rules.get(workflow.name, []))

    def is_outdated(
        self, plan: Plan, draft: Draft, person: Person, now: datetime, links: Mapping[str, Sequence[Term]] = {}
    ) -> bool:
        """Whether the draft would get other steps now, after an edit to the rules or on a rule's first day."""
        is_same_day = self.today(person, draft.turns[-1].at) == self.today(person, now)
        if is_same_day and _mark(plan, draft, person) in self._made:
            return False
        today = draft.model_copy(update={"turns": [*draft.turns, Turn(at=now)]})
        if fresh := self.propose(today, person, Fetched(dict(links))).plan:
            return _steps(self.with_others(fresh, plan.counted)) != _steps(plan)
        # Its choices come from a tool, or it no longer makes a plan.
        return not (is_same_day and plan.snapshot == self.snapshot)

    def with_others(self, plan: Plan, counted: list[Counted]) -> Plan:
        """With the steps that its totals call for, once these other requests count."""
        if not plan.basis or counted == plan.counted:
            return plan
        facts = {key: restored_fact(key, fact, self.inputs_of(plan)) for key, fact in plan.basis.facts.items()}
        kept, recounted = [task.task_id for task in plan.tasks], plan.model_copy(update={"counted": counted})
        return self.builder.rebuild(self.workflow_of(plan), recounted, plan.inputs, facts, kept)

    def _propose(
        self, workflow: Workflow, draft: Draft, person: Person, fetched: Fetched, fix_tool: FixTool
    ) -> Proposal:
        draft = self._taggers.tagged(draft)
        fills, today = workflow.receipts, self.today(person, draft.turns[-1].at)
        settled, sheet = self._settle(workflow, draft, person, fetched)
        kinds, readings, asks = settled.reader.inputs, settled.readings, settled.asks
        inputs = {name: as_input(kinds[name], reading) for name, reading in readings.items()}
        if sheet.lines:
            inputs[RECEIPTS] = sheet.as_input()
        proposal = partial(
            Proposal,
            workflow=workflow.name,
            title=workflow.title,
            inputs=inputs,
            blanks=[blank_line(kind) for name, kind in kinds.items() if _is_blank(name, settled)],
            dropped_files=sheet.dropped,
            keep_off=workflow.keep_off,
            tags=draft.turns[0].tags,
        )
        if asks:
            return proposal(outcome="ask", missing=list(asks), ask=sheet.explain(next(iter(asks.values()))))
        if workflow.report:
            report = self._plan_report(workflow, inputs, person, draft.turns[-1].at)
            return _refusal(workflow, report) if isinstance(report, Text) else proposal(outcome="plan", plan=report)
        try:
            day, rules = self._rules_for(workflow, readings, draft, person, today)
            plan = self.builder.build(workflow, rules, inputs, person.facts, fix_tool)
        except Undecided as undecided:
            return proposal(outcome="ask", ask=undecided.ask)
        files = [
            file for name, kind in kinds.items() if kind.takes_files and name in inputs for file in inputs[name].value
        ]
        plan = plan.model_copy(
            update={
                "reservations": sheet.reservations,
                "file_refs": [file["file_ref"] for file in files],
                "basis": basis_of(workflow, day, facts_of(readings)),
            }
        )
        if len(self._made) >= _PLANS_REMEMBERED:
            self._made.clear()
        self._made.add(_mark(plan, draft, person))
        warnings = sheet.warnings_on(inputs[fills.amount]) if fills and fills.amount in inputs else []
        warnings += [*settled.warnings, *(warning for reading in readings.values() for warning in reading.warnings)]
        if day != today:
            warnings.append(OTHER_POLICY.format(day=show_date(day)))
        hints = [hint for reading in readings.values() for hint in reading.hints]
        return proposal(outcome="plan", plan=plan, warnings=warnings, hints=hints)

    def _settle(
        self, workflow: Workflow, draft: Draft, person: Person, fetched: Fetched
    ) -> tuple[Settled, ReceiptSheet]:
        reader, turns = self.reader(workflow, person, fetched.choices), with_inherited(self._taggers.tagged(draft))
        heard, sheet = read_with_receipts(reader, turns)
        first, last = reader.setting.today(draft.turns[0].at), reader.setting.today(draft.turns[-1].at)
        give_files(reader.inputs, heard, turns, draft.files)
        settled = settle_in_order(reader, heard, (first, last), self._around(person, draft), fetched)
        # With more than one message, or a file, there is too much to lose.
        for name in settled.asks if len(draft.turns) == 1 and not draft.files else ():
            for reason in filter(None, map(reader.inputs[name].refusal_of, heard.get(name, []))):
                raise Unusable(reason, final=True)
        # After the others, since their answers may explain the words that were not understood.
        if not settled.asks:
            for name in possibly_given(reader, self._decisive(workflow) - settled.excluded, draft.turns, heard):
                settled.asks[name] = ask_optional(reader.inputs[name], last)
                settled.readings.pop(name, None)
        if not settled.asks and (refusal := apply_checks(settled, workflow.checks, last)):
            raise Unusable(refusal, final=True)
        return settled, sheet

    def _rules_for(
        self, workflow: Workflow, readings: Mapping[str, Reading], draft: Draft, person: Person, today: date
    ) -> tuple[date, list[Rule]]:
        """The day whose rules count, and those of them that apply. Raises Undecided."""
        alone = total_facts(workflow, {name: reading.value for name, reading in readings.items()})
        applying = partial(self.builder.rules_for, workflow, facts_of(readings) | alone, person.facts)
        rules = applying(today)
        then = next((reading.value for reading in readings.values() if isinstance(reading.value, date)), today)
        then = then.date() if isinstance(then, datetime) else then
        if then == today or applying(then) == rules:
            return today, rules
        day = policy_day(draft, then, today)
        if isinstance(day, Ask):
            raise Undecided(day)
        return day, applying(day)

    def _decisive(self, workflow: Workflow) -> set[str]:
        """The inputs that a rule, or the condition of a task, depends on."""
        conditions = (
            condition for rule in self._rulebook.rules.get(workflow.name, []) for condition in rule.conditions
        )
        tested = inputs_in([as_template(task.when) for task in workflow.tasks.values() if task.when], workflow.inputs)
        return {*tested, *(condition.name.partition(".")[0] for condition in conditions if condition.source == "input")}


def _is_blank(name: str, settled: Settled) -> bool:
    is_open = not (settled.reader.inputs[name].spec.computed or is_stood_in_for(name, settled))
    return is_open and not (name in settled.readings or name in settled.excluded)


def _steps(plan: Plan) -> frozenset[Hashable]:
    return frozenset(
        (task.task_id, task.required_role, *task.assignees, task.quorum, task.second_person, task.only_if)
        for task in plan.tasks
    )


def _mark(plan: Plan, draft: Draft, person: Person) -> Hashable:
    """Says that these steps were given to this person's draft."""
    typed = tuple(given.typed for given in plan.inputs.values())
    return frozenset(person.facts.items()), draft.turns[-1].at, plan.workflow, typed, _steps(plan)


def _refusal(workflow: Workflow, reason: Text) -> Proposal:
    return Proposal(outcome="refuse", workflow=workflow.name, title=workflow.title, reason=reason)


def _fault(workflow: Workflow, fault: TemplateFault) -> Proposal:
    return _refusal(workflow, _FAULTY.format(fault=fault)).model_copy(update={"is_a_fault": True})
