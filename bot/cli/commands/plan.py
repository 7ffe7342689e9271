"""`errand plan`."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from bot.cli.output import WrongUsage, console, print_json, safe, table_of
from bot.company import Company, load_company
from config.people import Person
from config.problems import suggest
from config.text import Language
from engine.answers.base import Query
from engine.contracts.base import to_plain
from engine.contracts.events import Drafted
from engine.contracts.plan import Proposal, Task
from engine.contracts.request import MAX_MESSAGE_CHARACTERS, Principal, Request
from engine.conversation.cancel_targets import Targets
from engine.conversation.splitting.assisted import cut_again
from engine.conversation.splitting.parts import Splitter
from engine.executor.bus import Bus
from engine.executor.health import RecentCalls
from engine.i18n import _, wording
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.acts.reading import read_act
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.types import TYPES
from engine.orchestrator.llm.assistance import Assistant
from engine.orchestrator.llm.language_model import LanguageModel
from engine.runtime.clocks import VirtualClock
from jobs.reports.questions.intent import Intent

_CANCELS = _("That cancels an earlier request, and this command has none. Try it in `errand chat`.")
_QUESTION = _("That is a question, so it starts nothing. Ask it in `errand chat`.")
_NO_JOB = _("No workflow matches that.")
_DERIVED = {part for kind in TYPES.values() for part in kind.derived_parts}
_TASK_KEYS = {"task_id", "depends_on", "required_tools", "required_role", "failure_tolerance_level"}


def person_called(company: Company, person_id: str) -> Person:
    directory = company.workspace.directory
    if person := directory.get(person_id):
        return person
    fix = suggest(person_id, [person.id for person in directory], otherwise="Or add them there.")
    raise WrongUsage(f"`{person_id}` is not in people.csv. {fix}")


async def propose(company: Company, text: str, person: Person, now: datetime) -> Proposal:
    """As the server would, but for the examples that it has learnt. Only tools that give choices are called."""
    if len(text) > MAX_MESSAGE_CHARACTERS:
        return Proposal(outcome="refuse", reason=wording.TOO_LONG.format(limit=MAX_MESSAGE_CHARACTERS))
    targets = Targets(company.planner, company.dialogue).in_message(normalise(text))
    if any(target.workflows and target.is_sure for target in targets):
        return Proposal(outcome="refuse", reason=_CANCELS)
    request = Request(id="plan", channel="terminal", account=person.id, text=text.encode(errors="replace").decode())
    meant, clock = company.dialogue.interpret(request, person, None, now), VirtualClock(now)
    if not isinstance(meant, Drafted):
        return Proposal(outcome="refuse", reason=_QUESTION if read_act(text).act in QUESTIONS else _NO_JOB)
    if Intent(company.workspace, lambda: company.dialogue.router).is_surely_meant(
        Query(request, person, now, Act.FIGURES)
    ):
        return Proposal(outcome="refuse", reason=_QUESTION)
    model, caller = LanguageModel(company.workspace.settings.llm, clock), Principal(kind="person", id=person.id)
    tools, snapshot = company.tools(Bus(RecentCalls(clock)), None), company.workspace.definitions.snapshot
    lookup, finder = partial(tools.look_up, caller, snapshot, ""), partial(tools.finder, snapshot)
    try:
        draft = await Assistant(model, company.planner, company.workspace.settings.llm.enabled).improve(
            meant.draft, person, now
        )
        return await company.planner.propose_with(lookup, finder, draft, person)
    finally:
        await model.close()
        await company.connections.close()


async def propose_each(company: Company, text: str, person: Person, now: datetime) -> tuple[list[Proposal], list[str]]:
    """One for each request in the message, and the words that start nothing."""
    parts = Splitter(company.dialogue, company.planner).split(text, person, now)
    model = LanguageModel(company.workspace.settings.llm, VirtualClock(now))
    assistant = Assistant(model, company.planner, model.settings.enabled)
    parts = await cut_again(text, parts, None, company.dialogue, assistant)
    await model.close()
    proposals = {part: await propose(company, part, person, now) for part in parts.texts}
    requests = [part for part, proposal in proposals.items() if proposal.workflow or proposal.ask] or parts.texts[:1]
    return [proposals[part] for part in requests], [
        *(part for part in parts.texts if part not in requests),
        *parts.unused,
    ]


def _as_said(value: Any) -> Any:
    """Without the parts that are worked out from the others."""
    if isinstance(value, dict):
        return {name: part for name, part in value.items() if name not in _DERIVED}
    if isinstance(value, list):
        return [{name: _as_said(cell) for name, cell in row.items()} if isinstance(row, dict) else row for row in value]
    return value


def as_data(proposal: Proposal, language: Language) -> dict[str, Any]:
    tasks = proposal.plan.tasks if proposal.plan else []
    contingent = {task.task_id for task in tasks if task.only_if}

    def described(task: Task) -> dict[str, Any]:
        after = [task_id for task_id in task.depends_on if task.only_if or task_id not in contingent]
        return task.model_dump(include=_TASK_KEYS) | {"depends_on": after, "because": task.because.of(language)}

    return {
        "outcome": proposal.outcome,
        "workflow": proposal.workflow,
        "inputs": {name: _as_said(to_plain(given.value)) for name, given in proposal.inputs.items()},
        "missing": proposal.missing,
        "tasks": [described(task) for task in tasks if not task.only_if],
        "contingent_tasks": [described(task) for task in tasks if task.only_if],
        "question": proposal.ask and proposal.ask.question.of(language),
        "choices": [choice.value for choice in proposal.ask.choices] if proposal.ask else [],
        "reason": proposal.reason and proposal.reason.of(language),
    }


async def show_plan(root: Path, text: str, person_id: str, now: datetime, *, as_json: bool) -> None:
    company = load_company(root)
    person = person_called(company, person_id)
    proposals, unused = await propose_each(company, text, person, now)
    if as_json:
        first, *also = (as_data(proposal, person.language) for proposal in proposals)
        print_json(first | {"also": also, "unused": unused})
        return
    for proposal in proposals:
        _show(proposal, person.language)
    for words in unused:
        console().print(safe(f"Errand would start nothing for: {words}"))


def _show(proposal: Proposal, language: Language) -> None:
    out = console()
    if proposal.title:
        out.print(f"{proposal.title.of(language)} ({proposal.workflow})", style="bold")
    for name, given in proposal.inputs.items():
        out.print(safe(f"  {name}: {given.shown.of(language)}"))
    if proposal.reason:
        out.print(safe(f"Errand would refuse: {proposal.reason.of(language)}"))
    if proposal.ask:
        choices = " / ".join(choice.label.of(language) for choice in proposal.ask.choices)
        out.print(safe(f"Errand would ask: {proposal.ask.question.of(language)} {choices}"))
    if proposal.plan:
        table = table_of("Task", "Does", "After", "Because")
        for task in proposal.plan.tasks:
            tools = ", else ".join(task.required_tools) or f"a tool for “{task.need and task.need.text}”"
            does = f"ask {task.required_role}" if task.is_approval else f"call {tools}"
            does = f"give to {', '.join(task.assignees)}" if task.is_manual else does
            does += ", if needed" if task.only_if else ""
            table.add_row(task.task_id, does, "\n".join(task.depends_on), task.because.of(language))
        out.print("", table)
        for document in proposal.plan.documents:
            out.print(safe(f"It should come with: {document.label.of(language)}"))
