"""Where another system starts a run, and asks how it is going."""

import hashlib
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from aiohttp import web
from pydantic import Field

from bot.server.handling import handled
from bot.server.json_routes import Refused, answering, read
from bot.server.unattended import plan_for
from bot.wiring import Running
from config.fields import Frozen
from config.outside import ApiKey
from config.people import Person
from engine.approvals.status import headline
from engine.contracts.base import to_tagged
from engine.contracts.plan import Plan
from engine.contracts.request import Job, Principal
from engine.executor.signing import is_signed
from engine.run.state.run import Run

KEY_HEADER = "X-Errand-Key"


class Order(Frozen):
    workflow: str = Field(max_length=100)
    inputs: dict[str, Any] = Field(default={}, max_length=100)
    # In the body, which is signed: in a header it could be changed to start a captured request again.
    idempotency_key: str = Field(pattern="^[ -~]{1,200}$")


def digest_of(asked: list[Any]) -> str:
    """The same however the JSON is spaced or ordered."""
    return hashlib.sha256(json.dumps(to_tagged(asked), sort_keys=True).encode()).hexdigest()


async def start_once(
    running: Running, job_id: str, asked: str, planned: Callable[[], Awaitable[tuple[Principal, Plan]]]
) -> str:
    """Gives the run's id, which is that of the first run if the same was asked under this id before."""
    # A repeat is not planned again: its dates may have passed, or its workflow have changed.
    earlier = await running.store.events.find(job_id)
    if earlier and isinstance(earlier.event, Job):
        job = earlier.event
    else:
        principal, plan = await planned()
        job = Job(id=job_id, principal=principal, plan=plan, asked=asked)
    stored = await handled(running, job)
    if not isinstance(stored.event, Job) or stored.event.asked != asked:
        raise Refused(409, "key_reused", "This idempotency key was used for another request. Use a new one.")
    return stored.run_id or ""


def described(run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "trace_id": run.trace_id,
        "workflow": run.workflow,
        "status": run.status,
        "summary": headline(run).en,
        "reason": run.ending.reason.en if run.ending and run.ending.reason else None,
    }


@dataclass(frozen=True)
class Caller:
    principal: Principal
    key: ApiKey
    owner: Person


@dataclass(frozen=True)
class RunsApi:
    running: Running

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/api/runs", answering(self._start)), web.get("/api/runs/{id}", answering(self._status))]

    async def _start(self, request: web.Request) -> web.Response:
        caller, order = await self._caller(request), read(await request.read(), Order)
        job_id, asked = f"{caller.principal} {order.idempotency_key}", digest_of([order.workflow, order.inputs])
        run_id = await start_once(self.running, job_id, asked, lambda: self._plan(caller, order))
        return await self._described(caller, run_id)

    async def _status(self, request: web.Request) -> web.Response:
        return await self._described(await self._caller(request), request.match_info["id"])

    async def _caller(self, request: web.Request) -> Caller:
        body, name = await request.read(), request.headers.get(KEY_HEADER, "")
        workspace, now = self.running.company.workspace, self.running.clock.now()
        key = workspace.settings.api_keys.get(name)
        if not (key and key.secret and is_signed(key.secret.get_secret_value(), body, request.headers, now)):
            self.running.engine.note("api", "request", "bad_signature")
            raise Refused(401, "bad_signature", f"{KEY_HEADER}, the signature or its timestamp is wrong.")
        if not (owner := workspace.directory.get(key.owner)):
            raise Refused(403, "forbidden", "This key's owner is not in the directory. Give it another `owner`.")
        return Caller(Principal(kind="api", id=name, owner=owner.id), key, owner)

    async def _plan(self, caller: Caller, order: Order) -> tuple[Principal, Plan]:
        workflow = self.running.company.planner.workflows.get(order.workflow)
        if workflow is None or workflow.name not in caller.key.workflows:
            raise Refused(403, "forbidden", f"This key may start: {', '.join(caller.key.workflows) or 'nothing'}.")
        if not workflow.may_be_started_by(caller.owner.roles):
            raise Refused(403, "forbidden", f"This key's owner lacks the role `{workflow.role}`.")
        return caller.principal, await plan_for(self.running, caller.principal, caller.owner, workflow, order.inputs)

    async def _described(self, caller: Caller, run_id: str) -> web.Response:
        stored = await self.running.store.runs.get(run_id) if run_id.isascii() and run_id.isalnum() else None
        if stored is None or str(stored.run.principal) != str(caller.principal):
            raise Refused(404, "unknown_run", "This key has started no such run.")
        return web.json_response(described(stored.run))
