"""Someone who is signed in, and what the directory lets them do now."""

import asyncio
import contextlib
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from aiohttp import web
from multidict import MultiDict

from bot.console import flashes, wording
from bot.console.pages import page, see_other
from bot.designer.grants import grant_of
from bot.designer.subjects import owned_by
from bot.server.link_page import is_shut_out
from bot.status.monitor import MONITOR, Status
from bot.wiring import Running
from config.people import Person
from config.text import Language, Text
from config.workspace import Workspace
from engine.approvals.authority import is_requester, was_asked
from engine.contracts.plan import CANCELLING
from engine.i18n.choosing import language_for
from engine.run.state.run import Run
from engine.state.db.statements import Write
from engine.state.db.tables import runs
from engine.state.store import Store

LANGUAGE_COOKIE = "errand_language"
# The console must open while a messenger hangs.
_MESSENGER_SECONDS = 2


class Refused(Exception):
    def __init__(self, status: int, words: Text) -> None:
        self.status, self.words = status, words


def not_found() -> Refused:
    return Refused(404, wording.NOT_FOUND)


@dataclass
class Visitor:
    running: Running
    request: web.Request
    person: Person
    session: str
    # True if they asked for their link in chat, and false if an operator printed it.
    is_vouched_for: bool
    # The query of a GET, or the form of a POST.
    given: Mapping[str, str] = field(default_factory=dict)
    # The same, with nothing cut short, every value of a repeated name, and the files of an upload.
    sent: MultiDict[str] = field(default_factory=MultiDict)
    uploads: list[web.FileField] = field(default_factory=list)

    @property
    def workspace(self) -> Workspace:
        return self.running.company.workspace

    @property
    def store(self) -> Store:
        return self.running.store

    @property
    def now(self) -> datetime:
        return self.running.clock.now()

    @property
    def zone(self) -> ZoneInfo:
        return self.workspace.settings.offices[self.person.office].zone

    @property
    def language(self) -> Language:
        return language_for(self.request.cookies.get(LANGUAGE_COOKIE, self.person.language))

    @property
    def reader(self) -> Person:
        """For wording that goes by a person's language, which may not be the one that they have chosen here."""
        return self.person.model_copy(update={"language": self.language})

    @property
    def form_token(self) -> str:
        return hashlib.sha256(f"form {self.session}".encode()).hexdigest()

    @property
    def is_operator(self) -> bool:
        return self.person in self.workspace.directory.holders(self.workspace.settings.operators)

    @property
    def speaks_for_self(self) -> bool:
        """An operator can print a link for anyone, and must not ask or say anything in an employee's name."""
        return self.is_vouched_for or self.is_operator

    async def refuse_if_shut_out(self) -> None:
        """As their cards and links are. A printed link still works, so that a wrong account id can be looked into."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_MESSENGER_SECONDS):
                if self.is_vouched_for and await is_shut_out(self.running, self.person):
                    raise Refused(403, wording.SHUT_OUT)

    @property
    def status(self) -> Status | None:
        """Whether Errand is well. Only operators are told."""
        return self.request.app[MONITOR].status if self.is_operator else None

    @property
    def owns(self) -> list[str]:
        return self.workspace.owned_by(self.person)

    @property
    def designs(self) -> bool:
        company = self.running.company
        return bool(grant_of(company, self.person).roles or owned_by(self.person, company))

    @property
    def reads(self) -> list[str]:
        """The workflows of which they may see everyone's runs."""
        if self.is_operator:
            return list(self.workspace.definitions.workflows)
        readers = self.workspace.settings.console.readers
        granted = {name for role, names in readers.items() if role.lower() in self.person.roles for name in names}
        return sorted(granted.union(self.owns))

    @property
    def _read_with_cancellations(self) -> list[str]:
        return [name + suffix for name in self.reads for suffix in ("", CANCELLING)]

    @property
    def visible_runs(self) -> sa.ColumnElement[bool]:
        """As near to `may_see` as the columns allow. It leaves out those in which they only had a step."""
        own = runs.c.owner == f"person:{self.person.id}"
        return sa.true() if self.is_operator else own | runs.c.workflow.in_(self._read_with_cancellations)

    def may_see(self, run: Run) -> bool:
        is_read = run.workflow in self._read_with_cancellations and run.was_submitted
        was_involved = any(card.is_a_step and was_asked(card, self.person) for card in run.questions)
        return is_read or was_involved or is_requester(run, self.person) or self.is_operator

    async def run(self, run_id: str) -> Run:
        """Someone else's looks the same as one that does not exist."""
        if (stored := await self.store.runs.get(run_id.lower())) and self.may_see(stored.run):
            return stored.run
        raise not_found()

    def name_of(self, who: str) -> str:
        person = self.workspace.directory.get(who.removeprefix("person:"))
        return person.name if person else who.removeprefix("person:")

    async def administer(self, kind: str, *statements: sa.ClauseElement | Write, **detail: object) -> None:
        await self.store.administer(f"person:{self.person.id}", kind, self.now, *statements, via="console", **detail)

    def page(self, template: str, status: int = 200, **values: Any) -> web.Response:
        pauses = self.store.switches.pauses if self.is_operator else {}
        flash = flashes.read(self.request, self.session)
        values["health"] = self.status
        response = page(template, self.language, self.zone, status, visitor=self, pauses=pauses, flash=flash, **values)
        return flashes.cleared(response) if flash else response

    def redirect(self, address: str, words: Text, look: flashes.Look = "good") -> web.Response:
        """After an action: to a page that says, once, what came of it."""
        return flashes.carrying(see_other(address), flashes.Flash(look, words.of(self.language)), self.session)
