"""The scheduler of a running engine."""

from datetime import datetime

from bot.server.json_routes import Refused
from bot.server.runs_api.planning import plan_for
from bot.wiring import Running
from config.schedules import ScheduledWorkflow
from engine.contracts.plan import Plan
from engine.contracts.request import Principal
from jobs.scheduler import Scheduler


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
