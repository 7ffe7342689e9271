"""The page behind a signed link. Only its POST decides."""

import re
import secrets
from dataclasses import dataclass
from urllib.parse import parse_qsl

from aiohttp import web

from adapters.links import pages
from bot.server.handling import NotYet, verdict_on
from bot.wiring import Running
from config.people import Person
from engine.approvals import form_links, links
from engine.contracts.delivery import TryLater
from engine.contracts.request import MAX_MESSAGE_CHARACTERS, Click
from engine.i18n import wording
from engine.run.state.run import Run


@dataclass(frozen=True)
class LinkPage:
    running: Running

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/approve", self._show), web.post("/approve", self._decide)]

    async def _show(self, request: web.Request) -> web.Response:
        found = await self._bearer(request)
        return self._card(request, *found) if found else pages.refusal()

    async def _decide(self, request: web.Request) -> web.Response:
        if not (found := await self._bearer(request)):
            return pages.refusal()
        run, bearer = found
        question, person = bearer.question, bearer.person
        form = dict(parse_qsl((await request.read()).decode(errors="replace")))
        if outcome := question.outcome_for(person):
            return self._card(request, *found, wording.ALREADY_CLOSED.format(outcome=outcome).of(person.language), 409)
        if form.get("action") not in pages.ACTIONS:
            return self._card(request, *found, wording.UNKNOWN_CARD.of(person.language), 400)
        if form["action"] == "approve" and pages.needs_form(bearer):
            return self._card(request, *found, pages.FIELDS_FIRST.of(person.language), 409)
        click = Click(
            id=f"link {secrets.token_hex(16)}",
            channel=links.CHANNEL,
            account=person.id,
            card_id=question.id,
            action=form["action"],
            values={"reason": form.get("reason", "")[:MAX_MESSAGE_CHARACTERS]},
        )
        try:
            verdict = await verdict_on(self.running, click)
        except NotYet:
            return self._card(request, *found, pages.NOT_CONFIRMED.of(person.language), 503)
        run = verdict.run
        question = next(asked for asked in verdict.run.questions if asked.id == question.id)
        bearer = bearer._replace(question=question)
        if verdict.is_taken:
            return self._card(request, run, bearer)
        return self._card(request, run, bearer, verdict.reply or pages.NOT_TAKEN.of(person.language), 409)

    def _card(
        self, request: web.Request, run: Run, bearer: links.Bearer, alert: str = "", status: int = 200
    ) -> web.Response:
        """Its link to the form ends when this one does. The form is not masked, so a masked page has none."""
        expires = int(request.query["signature"].partition(".")[0])
        grant = form_links.Grant(bearer.question.id, bearer.person.id, expires)
        link = form_links.link_for(grant, run, bearer.question, self.running.company.workspace.settings)
        return pages.card(run, bearer, None if run.keep_off and not bearer.is_mailed else link, alert, status)

    async def _bearer(self, request: web.Request) -> tuple[Run, links.Bearer] | None:
        workspace, trace_id = self.running.company.workspace, request.query.get("trace_id", "")
        is_usable = workspace.settings.links.url and re.fullmatch("[0-9a-f]{32}", trace_id)
        runs = await self.running.store.runs.matching(trace_id) if is_usable else []
        for run in runs:
            bearer = links.bearer_of(request.query.get("signature", ""), run, self.running.clock.now())
            person = workspace.directory.get(bearer.person.id) if bearer else None
            is_high_risk = run.plan and run.plan.is_high_risk
            if bearer and person and not is_high_risk and not await is_shut_out(self.running, person):
                return run, bearer._replace(person=person)
        self.running.engine.note(links.CHANNEL, "page", "refused")
        return None


async def is_shut_out(running: Running, person: Person) -> bool:
    """Whether each of their chat accounts is deactivated, which often comes before the directory says so."""
    verdicts = []
    for channel in running.engine.outbox.channels.values():
        if address := channel.address_of(person.id, person):
            try:
                verdicts.append(not await channel.admits(address))
            except TryLater:
                # The directory vouches for them, and a link is their way to decide while chat is down.
                return False
    return bool(verdicts) and all(verdicts)
