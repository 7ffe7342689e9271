"""Planning a run for a key or a schedule, with nobody to ask."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any

from bot.server.json_routes import Refused
from bot.wiring import Running
from config.people import Person
from config.schedules import ScheduledWorkflow
from config.workflows import Workflow
from engine.contracts.draft import Draft, Turn
from engine.contracts.plan import Plan, Proposal
from engine.contracts.request import Principal
from engine.contracts.result import Result
from engine.conversation.earlier import EarlierRequests
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.inputs.values import Given
from jobs.alerts.watcher import Watcher
from jobs.scheduler import Scheduler


async def plan_for(
    running: Running,
    principal: Principal,
    owner: Person,
    workflow: Workflow,
    inputs: Mapping[str, Any],
    due: datetime | None = None,
) -> Plan:
    """Raises Refused wherever a person would be asked or refused. A word such as "yesterday" counts from `due`."""
    specs = workflow.inputs
    sent = {
        name: type_of(specs[name]).from_json(value)
        for name, value in inputs.items()
        if name in specs and value is not None
    }
    usable = {name: given for name, given in sent.items() if given}
    proposal = await _proposal(running, principal, owner, workflow, usable, due or running.clock.now())
    faults = {name: "unknown" for name in inputs if name not in specs}
    faults |= {name: "unclear" if name in sent else "missing" for name in proposal.missing}
    for name, given in sent.items():
        if given is None or (name in proposal.inputs and not given.was_read_as(proposal.inputs[name].value)):
            faults[name] = "unclear"
    if faults:
        question = f" A person would be asked: {proposal.ask.question.en}" if proposal.ask else ""
        message = f"`{workflow.name}` cannot use these inputs. It takes: {', '.join(specs) or 'none'}.{question}"
        raise Refused(422, "bad_inputs", message, inputs=faults)
    if proposal.ask:
        raise Refused(422, "undecided", f"A person would have to answer: {proposal.ask.question.en}")
    if proposal.plan is None:
        raise Refused(422, "refused", proposal.reason.en if proposal.reason else "")
    return proposal.plan


async def _proposal(
    running: Running, principal: Principal, owner: Person, workflow: Workflow, inputs: Mapping[str, Given], at: datetime
) -> Proposal:
    company, tools, snapshot = running.company, running.tools, running.company.workspace.definitions.snapshot

    async def look_up(tool: str, args: dict[str, Any], scopes: list[str]) -> Result:
        result = await tools.look_up(principal, snapshot, "", tool, args, scopes)
        if result.status == "error":
            raise Refused(503, "unavailable", f"`{tool}`, which gives an input's choices, failed. Send it again later.")
        return result

    # Each begins with its name, so that a text such as "Date: unknown" is not taken for another input.
    typed = {name: f"{name}: {given.words}" for name, given in inputs.items()}
    draft = Draft(workflow=workflow.name, turns=[Turn(at=at)], inherited=typed)
    links = await EarlierRequests(running.store, company.planner).links(draft, owner)
    return await company.planner.propose_with(look_up, partial(tools.finder, snapshot), draft, owner, (), links)


def watcher_of(running: Running) -> Watcher:
    workspace, post = running.company.workspace, running.engine.outbox.post
    return Watcher(workspace, running.store, running.clock, running.tools.call, post)


def scheduler_of(running: Running) -> Scheduler:
    workspace = running.company.workspace

    async def plan(principal: Principal, scheduled: ScheduledWorkflow, due: datetime) -> Plan | str:
        if (owner := workspace.directory.get(scheduled.owner)) is None:
            return f"Its owner `{scheduled.owner}` is not in the directory."
        try:
            workflow = workspace.definitions.workflows[scheduled.workflow]
            return await plan_for(running, principal, owner, workflow, scheduled.inputs, due)
        except Refused as refusal:
            return str(refusal)

    return Scheduler(workspace, running.store, running.engine, running.engine.outbox.post, plan)
