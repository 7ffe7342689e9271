"""Who approves a request and how to make one, from the plan that it would get."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from config.people import Person
from config.templates import TemplateFault
from config.text import Text
from config.workflows import TaskSpec, Workflow
from engine.answers.base import DISCUSSED_FOR, Answer, Context, Query
from engine.answers.looking_up import MOST_SECONDS, lookup_for
from engine.answers.rules import how_to
from engine.answers.rules.forecast import Forecast
from engine.answers.rules.naming import people_by_step, some_of
from engine.answers.rules.reading import Subject, SubjectReader
from engine.answers.rules.telling import BULLET, Telling
from engine.answers.rules.values import Values, is_money, read_values, values_of, what_if, with_totals
from engine.approvals.approvers import ApproverResolver
from engine.contracts.delivery import Recipient
from engine.contracts.draft import Draft
from engine.contracts.request import Principal
from engine.contracts.result import Result
from engine.i18n import _
from engine.i18n.punctuation import NEWLINE
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.own_requests import asks_who_is_left, says_it, says_mine
from engine.nlp.procedures import (
    asks_for_a_way,
    asks_for_approvers,
    asks_if_needed,
    speaks_of_approving,
    speaks_of_limits,
)
from engine.nlp.spans import normalise
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.choices import fetch
from engine.orchestrator.inputs.conditions import Settled, inputs_in
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.inputs.values import Unusable
from engine.orchestrator.planning.cancellation import cancellation_of
from engine.orchestrator.planning.explanation import FOR_A_ROLE, Explanation
from engine.orchestrator.planning.graph import merged_specs
from engine.run.state.question import Notice
from ontology.rules import Term

_MOST_WORKFLOWS = 8
_SURE = 0.9
# Of the asker's newest requests, those that count towards a running total.
_MOST_COUNTED = 500
_NOWHERE = _("No rule for the requests that you can make names {who}.")
_INSTEAD = _("These are the approvals that depend on a request's details:")
_MORE = _("There are {count} more kinds of request. Name the one that you mean.")
_ANYONE = _("Any colleague can start it.")
_YOU_MAY = _("You have that role.")
_HOLDERS = _("You can ask {names}.")
_CANCELLING = _("Cancelling one that is done goes through these steps:")


@dataclass(frozen=True)
class Rules:
    context: Context

    @cached_property
    def _subjects(self) -> SubjectReader:
        return SubjectReader(self.context)

    async def answer(self, query: Query) -> Answer | None:
        if answer := await asyncio.to_thread(self._when_required, query):
            return answer
        subject = await asyncio.to_thread(self._subjects.read, query)
        if subject is None or not _asks_this(subject, query) or _is_under_way(subject, query):
            return None
        try:
            if answer := await self._about_the_one_in_hand(subject, query):
                return answer
            if subject.workflow:
                return await self._about_one(subject.workflow, subject, query)
            return await self._about_any(subject, query)
        except (TemplateFault, Unusable):
            # A request would meet the same fault, and that is how the operators hear of it.
            return None

    def _when_required(self, query: Query) -> Answer | None:
        """For "when do I need a quote?". The question for such an input is where a workspace says so."""
        text = normalise(query.text)
        if not asks_if_needed(text) or speaks_of_approving(text):
            return None
        for workflow in self.context.planner.workflows.values():
            lines = [
                spec.ask
                for spec in workflow.inputs.values()
                if spec.required_when and spec.ask and places_of(spec.label.variants.values(), text)
            ]
            is_open = lines and workflow.may_be_started_by(query.person.roles)
            if is_open and workflow.name in (self.context.router().named_in(text) or [workflow.name]):
                return replace(_answer(workflow, lines), starts=workflow.name)
        return None

    async def _about_the_one_in_hand(self, subject: Subject, query: Query) -> Answer | None:
        """ "Who approves it?" is about the kind that the last answer was about, or else about the open draft."""
        if not _leaves_it_unsaid(subject):
            return None
        to, workflows = Recipient(kind="person", id=query.person.id), self.context.planner.workflows
        cited = await self.context.store.deliveries.last_cited(to, query.now - DISCUSSED_FOR)
        draft = await self._open_draft(query)
        discussed = workflows.get(cited[0]) if len(cited) == 1 else None
        workflow = subject.workflow or discussed or (workflows.get(draft.workflow or "") if draft else None)
        if workflow and draft and draft.workflow == workflow.name and not subject.has_amount:
            subject = replace(subject, draft=draft)
        elif subject.workflow or not workflow:
            return None
        # The request is open already, or the answer before has the button.
        return replace(await self._about_one(workflow, subject, query), starts=None)

    async def _open_draft(self, query: Query) -> Draft | None:
        run = query.recent
        if query.request.part > 1:
            # An earlier part of the same message may have opened it.
            last = await self.context.store.runs.last_dealt_with(Principal(kind="person", id=query.person.id))
            run = last.run if last else None
        return run.draft if run and run.status == "draft" else None

    async def _about_one(self, workflow: Workflow, subject: Subject, query: Query) -> Answer:
        if not workflow.may_be_started_by(query.person.roles):
            return _answer(workflow, self._who_may(workflow, query.person))
        if subject.asks_who_may and subject.manner == "make":
            return replace(_answer(workflow, self._who_may(workflow, query.person)), starts=workflow.name)
        if subject.manner != "make":
            return _answer(workflow, await self._taking_back(workflow, subject, query))
        telling = await self._telling(workflow, subject, query)
        values, settings = telling.forecast.values, self.context.workspace.settings
        lines: list[Text | None] = [*values.doubts, *map(telling.about, subject.approvers)]
        if query.act == Act.HOW_TO:
            lines += how_to.making(self.context.planner.reader(workflow, query.person))
        lines += telling.steps()
        lines.append(telling.rate(settings.offices[query.person.office].currency, settings.currencies.accepted))
        answer = _answer(workflow, filter(None, lines), telling.fields)
        # A button is no place for a secret, and a request cannot be given its own total.
        kept = {name for name, spec in workflow.inputs.items() if not (spec.computed or spec.sensitive)}
        inputs = {name: given.typed for name, given in values.inputs.items() if name in kept}
        return replace(answer, starts=workflow.name, inputs=inputs) if telling.forecast.is_own else answer

    def _who_may(self, workflow: Workflow, person: Person) -> list[Text]:
        if not workflow.role:
            return [_ANYONE]
        holders = self.context.workspace.directory.holders(workflow.role)
        advice = _YOU_MAY if person in holders else _HOLDERS.format(names=some_of(holders))
        return [FOR_A_ROLE.format(role=workflow.role), *([advice] if holders else [])]

    async def _taking_back(self, workflow: Workflow, subject: Subject, query: Query) -> list[Text]:
        planner = self.context.planner
        explanation = Explanation(workflow, planner.rulebook, planner.base_currency)
        lines = list(how_to.taking_back(workflow, explanation, to_change=subject.manner == "change"))
        if workflow.cancel:
            telling = await self._telling(cancellation_of(workflow), replace(subject, texts=[]), query)
            steps = [BULLET.format(line=telling.line(step)) for step in telling.forecast.steps]
            lines += [_CANCELLING, *steps] if steps else []
        return lines

    async def _about_any(self, subject: Subject, query: Query) -> Answer | None:
        """Without an approver or a limit, "who approves?" is a question for the directory."""
        if subject.manner != "make" and query.act == Act.HOW_TO:
            first = how_to.CHANGE if subject.manner == "change" else how_to.WITHDRAW
            return Answer("rules", Notice(body=NEWLINE.join([first, how_to.REFERENCES])))
        if query.act != Act.APPROVAL:
            return None
        approvers = [one for one in subject.approvers if "manager" not in one.words]
        if not (approvers or subject.has_amount or speaks_of_limits(subject.said)):
            return None
        workflows = self._to_go_over(subject, query)
        theirs = [one for one in workflows if any(who.has(spec) for spec in self._specs(one) for who in approvers)]
        lines = [] if theirs or not approvers else [_NOWHERE.format(who=approvers[0].typed)]
        workflows = theirs or [one for one in workflows if self._varies(one)]
        if not (theirs or subject.has_amount) and workflows:
            lines.append(_INSTEAD)
        for workflow in workflows[:_MOST_WORKFLOWS]:
            telling = await self._telling(workflow, subject, query)
            lines += _part_of(telling, subject if theirs else replace(subject, approvers=[]))
        if rest := workflows[_MOST_WORKFLOWS:]:
            lines.append(_MORE.format(count=len(rest)))
        if not lines:
            return None
        names = [workflow.name for workflow in workflows[:_MOST_WORKFLOWS]]
        starts = names[0] if len(names) == 1 else None
        return Answer("rules", Notice(body=NEWLINE.join(lines)), cites=names, starts=starts)

    def _to_go_over(self, subject: Subject, query: Query) -> list[Workflow]:
        workflows = [
            one for one in self.context.planner.workflows.values() if one.may_be_started_by(query.person.roles)
        ]
        with_money = [one for one in workflows if any(map(is_money, one.inputs.values()))]
        return with_money if subject.has_amount else workflows

    def _specs(self, workflow: Workflow) -> Iterable[TaskSpec]:
        return merged_specs(workflow, self.context.planner.rulebook.rules.get(workflow.name, [])).values()

    def _varies(self, workflow: Workflow) -> bool:
        own = list(workflow.tasks.values())
        always = sum(bool(spec.approver and not spec.when) for spec in own)
        return sum(bool(spec.approver) for spec in self._specs(workflow)) > always

    async def _telling(self, workflow: Workflow, subject: Subject, query: Query) -> Telling:
        context, person = self.context, query.person
        values = await self._values(workflow, subject, query)
        # Such a request is the asker's own, whomever it concerns.
        is_own = subject.is_own or any(type_of(spec).names_someone for spec in workflow.inputs.values())
        if workflow.totals and values.inputs and is_own:
            others = await context.store.summaries.standing(person.id, workflow.name, limit=_MOST_COUNTED)
            values = with_totals(values, workflow, others.requests)
        departments, today = context.workspace.directory.departments, context.planner.today(person, query.now)
        forecast = Forecast(context.planner, departments, workflow, person, values, today, is_own)
        resolver = ApproverResolver(context.workspace, await context.store.delegations.not_over(query.now), query.now)
        results = await self._results(forecast, query)
        return Telling(forecast, await asyncio.to_thread(people_by_step, forecast, resolver, results))

    async def _values(self, workflow: Workflow, subject: Subject, query: Query) -> Values:
        planner, person = self.context.planner, query.person
        choices = await self._choices(workflow, query) if subject.texts else {}
        said = await asyncio.to_thread(read_values, planner, workflow, person, subject.texts, query.now, choices)
        if subject.draft:
            with suppress(TimeoutError):
                async with asyncio.timeout(MOST_SECONDS / 2):
                    lookup = lookup_for(self.context, person)
                    drafted = values_of(await planner.settled(lookup, workflow, subject.draft, person, {}))
                    return what_if(said, drafted, workflow)
        return said

    async def _choices(self, workflow: Workflow, query: Query) -> dict[str, Sequence[Term]]:
        """Those that tools give whatever the other inputs are. Without them the answer is only less exact."""
        inputs = {
            name: spec.model_copy(update={"default_from": None, "when": None})
            for name, spec in workflow.inputs.items()
            if spec.term_source and not inputs_in(spec.term_source.args, workflow.inputs)
        }
        around = {"today": self.context.planner.today(query.person, query.now), "requester": query.person.facts}
        reader = self.context.planner.reader(workflow, query.person)
        with suppress(TimeoutError, Unusable):
            async with asyncio.timeout(MOST_SECONDS / 2):
                alone, lookup = workflow.model_copy(update={"inputs": inputs}), lookup_for(self.context, query.person)
                return (await fetch(alone, lookup, around, lambda _: Settled(reader, around))).choices
        return {}

    async def _results(self, forecast: Forecast, query: Query) -> dict[str, Result]:
        results, lookup = {}, lookup_for(self.context, query.person)
        with suppress(TimeoutError):
            async with asyncio.timeout(MOST_SECONDS / 2):
                for task_id, tool, args in forecast.reads():
                    results[task_id] = await lookup(tool, args, forecast.workflow.scopes)
        return {task_id: result for task_id, result in results.items() if result.status == "success"}


def _asks_this(subject: Subject, query: Query) -> bool:
    """The act may be a second guess, and a question about a limit must not get the steps instead."""
    if subject.asks_who_may:
        return True
    if query.act == Act.HOW_TO:
        is_sure = read_act(subject.texts[-1]).of(Act.HOW_TO) >= _SURE
        return is_sure or asks_for_a_way(subject.said) or subject.manner != "make"
    if query.act == Act.APPROVAL:
        return asks_for_approvers(subject.said) or bool(subject.approvers)
    # "Who looks after this?" is no question about who approves it.
    return speaks_of_approving(subject.said) or (bool(subject.approvers) and query.act != Act.DIRECTORY)


def _is_under_way(subject: Subject, query: Query) -> bool:
    """Who is left to approve a request is told by its own steps."""
    run = query.recent
    if not (run and run.status == "running" and query.now - run.updated_at < DISCUSSED_FOR):
        return False
    return asks_who_is_left(subject.said) and (not subject.workflow or subject.workflow.name == run.workflow)


def _leaves_it_unsaid(subject: Subject) -> bool:
    """Whether it is about one request, and may leave out which. "When does finance sign?" is about any."""
    if subject.manner != "make" or not subject.is_own:
        return False
    is_general = subject.workflow or subject.approvers or subject.has_amount or speaks_of_limits(subject.said)
    return says_it(subject.said) or not (is_general or says_mine(subject.said))


def _part_of(telling: Telling, subject: Subject) -> list[Text]:
    """One workflow's lines, in an answer about several."""
    forecast = telling.forecast
    if subject.approvers:
        steps = [step for approver in subject.approvers for step in telling.steps_of(approver)]
        lines = [*map(telling.line, steps), *filter(None, map(telling.about, subject.approvers))]
    else:
        lines = [telling.line(step) for step in forecast.steps if forecast.values.inputs or not step.is_sure]
    return [forecast.workflow.title, *(BULLET.format(line=line) for line in lines)] if lines else []


def _answer(workflow: Workflow, lines: Iterable[Text], fields: Sequence[tuple[Text, Text]] = ()) -> Answer:
    notice = Notice(title=workflow.title, body=NEWLINE.join(lines), fields=list(fields))
    return Answer("rules", notice, cites=[workflow.name])
