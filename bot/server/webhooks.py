"""Where other systems post their own events, each of which may start a run."""

import asyncio
import hashlib
import logging
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from aiohttp import web

from bot.server.json_routes import Refused, answering
from bot.server.runs_api import described, digest_of, start_once
from bot.server.unattended import plan_for
from bot.wiring import Running
from config.people import Person
from config.templates import TemplateFault
from config.webhooks import MAX_EVENTS, Handshake, MappedEvent, Post, Webhook
from engine.approvals.notices import to_each
from engine.contracts.base import to_plain
from engine.contracts.plan import Plan
from engine.contracts.request import Principal
from engine.contracts.result import ToolFailure
from engine.executor.kinds.http.replies import parse_json
from engine.i18n import _

log = logging.getLogger(__name__)

_NOT_STARTED = _("The webhook {name} sent an event that started no request, so it may need doing by hand.")


@dataclass(frozen=True)
class Webhooks:
    running: Running

    def routes(self) -> list[web.RouteDef]:
        # A GET can only be a handshake.
        return [route("/webhooks/{name}", answering(self._receive)) for route in (web.post, web.get)]

    async def _receive(self, request: web.Request) -> web.Response:
        name, body = request.match_info["name"], await request.read()
        webhook = self.running.company.workspace.settings.webhooks.get(name)
        if webhook is None or webhook.secret is None:
            raise Refused(404, "unknown_webhook", "There is no such webhook, or its secret is not set.")
        is_authentic = webhook.is_authentic(body, request.headers, request.query, self.running.clock.now())
        handshake = webhook.handshake
        answer = _shake_hands(handshake, request, body) if handshake and (is_authentic or handshake.unsigned) else None
        if answer is not None:
            self.running.engine.note("webhook", name, "handshake")
            return answer
        if not is_authentic:
            self.running.engine.note("webhook", name, "bad_signature")
            raise Refused(401, "bad_signature", "The signature, its timestamp or the token is missing or wrong.")
        if request.method != "POST":
            raise Refused(405, "not_a_post", "Send events by POST.")
        return await _Receiver(self.running, name, webhook, _post_of(request, body), body).take()


def _post_of(request: web.Request, body: bytes) -> Post:
    """The body is None if it is neither JSON nor a form."""
    try:
        data = parse_json(body, request.content_type)
    except ToolFailure:
        is_form = request.content_type == "application/x-www-form-urlencoded" and not body.lstrip().startswith(b"{")
        data = dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True)) if is_form else None
    return Post(data, request.headers, request.query)


def _shake_hands(handshake: Handshake, request: web.Request, body: bytes) -> web.Response | None:
    try:
        answer = handshake.answer_to(_post_of(request, body))
    except TemplateFault:
        raise Refused(400, "bad_body", "This does not fit the webhook's `handshake`.") from None
    # It repeats the sender's words, which no browser may take for a page.
    headers = {"X-Content-Type-Options": "nosniff"}
    if answer is None:
        return None
    if isinstance(answer, dict):
        return web.json_response(to_plain(answer), headers=headers)
    return web.Response(body=str(answer).encode(errors="replace"), content_type="text/plain", headers=headers)


@dataclass(frozen=True)
class _Receiver:
    """Takes one post that has proved who sent it."""

    running: Running
    name: str
    webhook: Webhook
    post: Post
    body: bytes

    async def take(self) -> web.Response:
        try:
            events = self._events()
        except Refused as refusal:
            await self._report(refusal, self.body.decode(errors="replace"))
            raise
        # Each stands by itself: one that is refused holds back no other.
        answers = await asyncio.gather(*map(self._answer_to, events))
        status = max((status for status, _ in answers), default=200)
        bodies = [body for _, body in answers]
        return web.json_response({"events": bodies} if self.webhook.each else bodies[0], status=status)

    def _events(self) -> list[Any]:
        if not isinstance(self.post.body, dict | list):
            raise Refused(400, "bad_body", "Send JSON or a form.")
        try:
            events = self.webhook.events_in(self.post)
        except TemplateFault as fault:
            raise Refused(422, "bad_event", f"{fault}.") from None
        if len(events) > MAX_EVENTS:
            raise Refused(413, "too_many_events", f"A post may hold {MAX_EVENTS} events, and this has {len(events)}.")
        return events

    async def _answer_to(self, event: Any) -> tuple[int, dict[str, Any]]:
        mapped = None
        try:
            if mapped := self._mapped(event):
                answer = await self._start(mapped)
            else:
                answer = {"outcome": "ignored"}
        except Refused as refusal:
            await self._report(refusal, repr(event), mapped.id if mapped else "")
            return refusal.status, {"outcome": "refused", **refusal.body}
        self.running.engine.note("webhook", self.name, answer["outcome"])
        return 200, answer

    def _mapped(self, event: Any) -> MappedEvent | None:
        try:
            return self.webhook.mapped(self.post, event)
        except TemplateFault as fault:
            raise Refused(422, "bad_event", f"{fault}.") from None

    async def _start(self, event: MappedEvent) -> dict[str, Any]:
        job_id = f"webhook:{self.name} {event.id}"
        asked = digest_of([self.webhook.workflow, event.acts_for, event.inputs])
        is_repeat = await self.running.store.events.find(job_id) is not None
        run_id = await start_once(self.running, job_id, asked, lambda: self._planned(event))
        stored = await self.running.store.runs.get(run_id)
        return {"outcome": "repeat" if is_repeat else "started", **(described(stored.run) if stored else {})}

    async def _planned(self, event: MappedEvent) -> tuple[Principal, Plan]:
        workspace = self.running.company.workspace
        workflow = workspace.definitions.workflows[self.webhook.workflow]
        if (owner := workspace.directory.get(self.webhook.owner)) is None:
            raise Refused(403, "forbidden", "This webhook's owner is not in the directory. Give it another `owner`.")
        requester = self._person(event.acts_for, "acts_for") if event.acts_for else owner
        if workspace.directory.get(requester.id) is None:
            raise Refused(403, "forbidden", f"Nothing is requested for `{requester.id}`, who has left.")
        if not workflow.may_be_started_by(requester.roles):
            raise Refused(403, "forbidden", f"`{requester.id}` lacks the role `{workflow.role}`.")
        inputs = dict(event.inputs)
        for name, value in event.inputs.items():
            if workflow.inputs[name].people_among is not None:
                inputs[name] = self._person(value, name).id
        acts_for = requester.id if event.acts_for else None
        principal = Principal(kind="webhook", id=self.name, owner=owner.id, acts_for=acts_for)
        return principal, await plan_for(self.running, principal, requester, workflow, inputs)

    def _person(self, given: Any, key: str) -> Person:
        """Found exactly, since nobody is there to see that a like name was taken. They may have left."""
        directory, wanted = self.running.company.workspace.directory, str(given).strip().lower()
        columns = [self.webhook.people_by] if self.webhook.people_by else ["id", "email"]
        found = [
            person
            for person in directory.ever_known
            if any(person.facts.get(column, "").lower() == wanted for column in columns)
        ]
        if len(found) != 1:
            who = "Several people have" if found else "Nobody in the directory has"
            raise Refused(422, "unknown_person", f"{who} the {' or '.join(columns)} that the event gives for `{key}`.")
        return found[0]

    async def _report(self, refusal: Refused, content: str, event_id: str = "") -> None:
        """Most systems show a refusal to nobody. The message is named for its content, so a retry sends no other."""
        workspace, code = self.running.company.workspace, refusal.body["code"]
        self.running.engine.note("webhook", self.name, code)
        log.warning("The webhook %s refused an event: %s", self.name, code)
        owner = workspace.directory.get(self.webhook.owner)
        people = [owner] if owner else workspace.directory.holders(workspace.settings.operators)
        cause = hashlib.sha256(f"{self.name} {code} {event_id or content}".encode(errors="replace")).hexdigest()
        # The reason may quote a value.
        reason = code if workspace.definitions.workflows[self.webhook.workflow].is_sensitive else str(refusal)
        words, notes = _NOT_STARTED.format(name=self.name), [f"{event_id}: {reason}" if event_id else reason]
        await self.running.engine.outbox.post(to_each(people, f"webhook-{cause[:24]}", words, notes))
