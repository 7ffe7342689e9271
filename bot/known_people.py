"""The people file, read against everyone whom the server has known."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from bot.cli.stores import store_of
from bot.company import Company, company_of
from config.people import Directory, Person
from config.people_file.reading import read_statuses
from config.workspace import Workspace, read_workspace
from engine.contracts.request import TICKETS
from engine.state.db import tables
from engine.state.repositories.people import nameless
from engine.state.repositories.runs import IS_ACTIVE
from engine.state.store import Store
from jobs.people_changes import Review, ids_handed_on, review, with_leavers_only

_PERSON = "person:"
# Someone's leaving must not stop every other request. An approval that nobody can give opens a ticket.
_despite_vacancies = partial(company_of, despite_vacancies=True)


async def company_to_serve(root: Path) -> Company:
    """Raises WorkspaceError."""
    async with store_of(root) as store:
        register = await Register.open(store)
        # Until the first request nothing can be lost, and a new user is still replacing the sample people.
        if not await _has_runs(store):
            register = replace(register, known=Directory([], left=register.known.left.values()))
        company, reviewed = await register.read_company(root)
        await register.remember(reviewed.known)
    return company


async def _has_runs(store: Store) -> bool:
    return bool(await store.database.read(sa.select(tables.runs.c.id).limit(1)))


@dataclass(frozen=True)
class Register:
    """The known people at one moment."""

    store: Store
    stored: Directory
    known: Directory
    # What an operator has vouched for: a mass change, and ids that are still the same person's.
    accepts_changes: bool = False
    same_people: Collection[str] = ()

    @classmethod
    async def open(cls, store: Store) -> "Register":
        stored = await store.people.load()
        return cls(store, stored, stored)

    @property
    def ids(self) -> set[str]:
        return {*(person.id for person in self.known.with_missing), *self.known.left}

    async def remember(self, known: Directory) -> None:
        await self.store.people.save(self.stored, known, datetime.now(UTC))

    async def read_company(
        self, root: Path, check: Callable[[Workspace], Company] = _despite_vacancies
    ) -> tuple[Company, Review]:
        """Raises WorkspaceError. A missing person leaves no role empty, so the other files are checked with them."""
        workspace = await asyncio.to_thread(read_workspace, root, remembered=self.ids)
        reviewed = await self.review(workspace)
        company = await asyncio.to_thread(check, replace(workspace, directory=reviewed.directory.with_missing))
        return company.with_directory(reviewed.directory), reviewed

    async def review(self, workspace: Workspace) -> Review:
        """Of a workspace whose directory is the file as it stands."""
        listed = workspace.directory
        known = self.known if len(self.known) or self.known.missing else await self._from_history(listed)
        refused = ids_handed_on(known, listed) - {*self.same_people}
        if refused:
            refused &= await self._ids_with_history(workspace)
        return review(known, listed, workspace.settings, refused, is_accepted=self.accepts_changes)

    async def leavers_only(self, running: Workspace) -> Review:
        statuses = await asyncio.to_thread(read_statuses, running.root, running.settings.people)
        marked = {person_id for person_id, status in statuses.items() if status == "left"}
        unclear = {person_id for person_id, status in statuses.items() if status is None}
        return with_leavers_only(self.known, marked, running.settings, running.directory, unclear=unclear)

    async def _from_history(self, listed: Directory) -> Directory:
        """State from before people were recorded. Whoever had no row then, and nothing under way, had left."""
        if not await _has_runs(self.store):
            return self.known
        involved, left = await self._in_unfinished_runs(), dict(self.known.left)
        for person_id in await self._key_owners() - involved.keys() - left.keys():
            if listed.get(person_id) is None:
                last = await self.store.runs.search(1, person=person_id)
                left[person_id] = (last and last[0].contact) or listed.left.get(person_id) or nameless(person_id)
        return Directory([], left=left.values(), missing=[p for p in involved.values() if p.id not in left])

    async def _ids_with_history(self, workspace: Workspace) -> set[str]:
        """Whoever had one of these next would inherit something."""
        settings, definitions = workspace.settings, workspace.definitions
        owners = [
            *(key.owner for key in settings.api_keys.values()),
            *(webhook.owner for webhook in settings.webhooks.values()),
            *(schedule.owner for schedule in settings.schedules.values()),
            *(agent.owner for agent in settings.agents.values()),
            *(report.owner for report in definitions.reports.values()),
            *(tool.owner or "" for tool in definitions.tools.values()),
            *settings.grants,
        ]
        delegations = await self.store.database.read(sa.select(tables.delegations))
        return {
            *map(str.lower, owners),
            *(name for row in delegations for name in (row.person, row.delegate)),
            *await self._key_owners(),
            *await self._in_unfinished_runs(ever_asked=True),
        }

    async def _key_owners(self) -> set[str]:
        """Everyone who has ever written or clicked has a key."""
        rows = await self.store.database.read(sa.select(tables.keys.c.owner).distinct())
        return {row.owner.removeprefix(_PERSON) for row in rows if row.owner.startswith(_PERSON)}

    async def _in_unfinished_runs(self, *, ever_asked: bool = False) -> dict[str, Person]:
        people: list[Person | None] = []
        async for stored in self.store.runs.every(IS_ACTIVE):
            people.append(stored.run.contact)
            for question in stored.run.questions:
                people += question.recipients if ever_asked else question.awaited
        return {person.id: person for person in people if person and person != TICKETS}
