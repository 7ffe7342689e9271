"""Where the ticket system says what is to be done about a ticket."""

import hashlib
import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from aiohttp import web
from pydantic import Field

from bot.server.handling import verdict_on
from bot.server.json_routes import Refused, answering, read
from bot.wiring import Running
from config.fields import Frozen
from engine.contracts.request import MAX_MESSAGE_CHARACTERS, TICKETS, TICKETS_CHANNEL, Click
from engine.executor.signing import TIMESTAMP, is_signed
from engine.i18n import wording
from engine.run.state.question import Question
from engine.run.state.run import Run, run_id_of

# As the engine takes it from a person.
_MAX_BRACKETS = 100


class Callback(Frozen):
    ticket: str = Field(pattern="^[!-~]{1,100}$")
    action: str = Field(max_length=100)
    result: Any = None
    person: str | None = Field(default=None, max_length=200)


@dataclass(frozen=True)
class TicketCallbacks:
    running: Running

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/tickets/callback", answering(self._take))]

    async def _take(self, request: web.Request) -> web.Response:
        body, secret = await request.read(), self.running.company.workspace.settings.tickets.secret
        if not (secret and is_signed(secret.get_secret_value(), body, request.headers, self.running.clock.now())):
            self.running.engine.note(TICKETS_CHANNEL, "callback", "bad_signature")
            raise Refused(401, "bad_signature", "The signature or its timestamp is wrong, or tickets are off.")
        callback, name = read(body, Callback), f"ticket {hashlib.sha256(body).hexdigest()} "
        run, question = await self._ticket(callback.ticket)
        if not _was_taken(run, name):
            _check_open(question)
            click = Click(
                # With the time, so that one that was refused can be sent again when its cause is gone.
                id=name + request.headers[TIMESTAMP],
                channel=TICKETS_CHANNEL,
                account=TICKETS.id,
                card_id=question.id,
                action=callback.action,
                values=self._values(callback, question),
            )
            verdict = await verdict_on(self.running, click)
            if not _was_taken(verdict.run, name):
                _check_open(next(asked for asked in verdict.run.questions if asked.id == question.id))
                raise Refused(422, "refused", verdict.reply or "It was not taken. See the server's log.")
        return web.json_response({"taken": True, "run_id": run.id})

    async def _ticket(self, ticket: str) -> tuple[Run, Question]:
        stored = await self.running.store.runs.get(run_id_of(ticket))
        if stored:
            for question in stored.run.questions:
                if question.id == ticket and question.kind == "escalation" and TICKETS in question.recipients:
                    return stored.run, question
        raise Refused(404, "unknown_ticket", "That is not a ticket that was sent to you.")

    def _values(self, callback: Callback, question: Question) -> dict[str, str]:
        if callback.action not in question.actions:
            raise Refused(422, "unknown_action", f"This ticket takes: {', '.join(question.actions)}.")
        if callback.action == "reassign":
            if not (person := self.running.company.workspace.directory.get(callback.person)):
                raise Refused(422, "bad_person", "Give `person`, the id of someone in the directory.")
            return {"person": person.id}
        if callback.action == "supply":
            result = _exactly(callback.result)
            is_small = len(result) <= MAX_MESSAGE_CHARACTERS and sum(map(result.count, "[{")) <= _MAX_BRACKETS
            if not (isinstance(callback.result, dict | list) and is_small):
                limits = f"{MAX_MESSAGE_CHARACTERS} characters and {_MAX_BRACKETS} objects and lists"
                raise Refused(422, "bad_result", f"Give `result`, a JSON object or list of at most {limits}.")
            return {"result": result}
        return {}


def _was_taken(run: Run, name: str) -> bool:
    return any(event_id.startswith(name) for event_id in run.applied)


def _check_open(question: Question) -> None:
    if outcome := question.outcome_for(TICKETS):
        raise Refused(409, "closed", wording.ALREADY_CLOSED.format(outcome=outcome).en)


def _exactly(value: Any) -> str:
    """JSON in which an amount keeps its digits, which it would not as a float."""
    match value:
        case dict():
            return "{" + ",".join(f"{_exactly(key)}:{_exactly(item)}" for key, item in value.items()) + "}"
        case list():
            return "[" + ",".join(map(_exactly, value)) + "]"
        case Decimal():
            return str(value)
    return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
