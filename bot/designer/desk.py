"""One owner at work on one subject: their stored draft, and everything that they can do with it."""

import asyncio
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Self

from bot.designer import publishing
from bot.designer.editing.merging import Clash, Side
from bot.designer.grants import grant_of
from bot.designer.panel import in_words
from bot.designer.review import Review
from bot.designer.working_copy import Invalid, Subject, WorkingCopy
from bot.server.handling import handled
from bot.wiring import Running
from config.people import Person
from config.problems import WorkspaceError
from config.text import Text
from engine.approvals.notices import to_each
from engine.contracts.hashes import short_hash
from engine.contracts.workspace_change import Edit, Trial, WorkspaceChange
from engine.i18n import _
from engine.state.db.statements import Write

# For so long, the last change that was approved can be taken back without asking anyone.
UNDO_FOR = timedelta(days=7)
MAX_CHARACTERS = 30_000_000
_TOO_LARGE = _("The draft is too large. Publish it, and then go on.")
CLOSED_TO_YOU = _("It has a document that you may not read.")
_WENT_BACK = _("{name} took back the last change to “{title}”. The version before it is live again.")


def draft_id(person: Person, subject: Subject) -> str:
    return short_hash(f"draft {person.id} {subject.key}")


async def goes_back_alone(running: Running, change: WorkspaceChange) -> bool:
    last = await running.store.changes.last_live(change.subject)
    return bool(last and last.id == change.id and change.approvers and running.clock.now() - change.at < UNDO_FOR)


@dataclass
class Desk:
    running: Running
    draft: WorkspaceChange
    # With whatever has been published or edited on disk since the draft began.
    copy: WorkingCopy
    # While it has any of these, the draft can only be mended or discarded.
    clashes: dict[str, list[Clash]] = field(default_factory=dict)
    problems: list[Text] = field(default_factory=list)
    # Of the workspace's own files, which keep every change from going live.
    errors: list[str] = field(default_factory=list)

    @classmethod
    async def open(cls, running: Running, author: Person, subject: Subject, title: Text | None = None) -> Self | None:
        """None unless they own it, have a draft that makes it, or are about to make it with this `title`."""
        errors = await publishing.caught_up(running)
        live, draft = running.company, await running.store.changes.get(draft_id(author, subject))
        # Their roles may have changed with the files.
        if (latest := live.workspace.directory.get(author.id)) is None:
            return None
        author = latest.model_copy(update={"language": author.language})
        is_making = (title or (draft and draft.edits)) and grant_of(live, author).roles
        if not (subject.is_owned_by(author, live) if subject.title(live) else is_making):
            return None
        blank = {
            "id": draft_id(author, subject),
            "subject": subject.key,
            "title": subject.title(live) or title,
            "author": author.id,
        }
        draft = draft or WorkspaceChange(**blank, at=running.clock.now())
        desk = cls(running, draft, WorkingCopy(live, subject, author, draft.edits), errors=errors)
        await asyncio.to_thread(desk._load)
        return desk

    def _load(self, preferred: Mapping[str, Side] = {}) -> None:
        try:
            self.copy, self.clashes = self.copy.rebased(preferred)
            copy = self.copy
            if not all(copy.subject.shows(copy.author, copy.live, file, copy.edits[file]) for file in self.clashes):
                self.clashes = {}
                raise Invalid(CLOSED_TO_YOU)
            assert self.clashes or self.copy.company
        except Invalid as invalid:
            self.problems = [invalid.words]
        except WorkspaceError as error:
            self.problems = list(map(in_words, error.problems))

    @property
    def is_sound(self) -> bool:
        return not (self.clashes or self.problems)

    @property
    def mark(self) -> str:
        """Of what is wrong, so that nobody settles a clash that they have not seen."""
        return short_hash(repr([self.clashes, self.problems]))

    @property
    def title(self) -> Text:
        return (self.copy.subject.title(self.copy.company) if self.is_sound else None) or self.draft.title

    async def save(self, copy: WorkingCopy, what: str) -> None:
        """Raises Conflict if the draft has been saved from another page since it was opened, or Invalid."""
        if copy.edits == self.draft.edits:
            return
        if sum(len(edit.base or "") + len(edit.text or "") for edit in copy.edits.values()) > MAX_CHARACTERS:
            raise Invalid(_TOO_LARGE)
        self.copy, self.problems = copy, []
        changes = {"edits": dict(copy.edits), "title": self.title}
        await self._store("draft_edited", changes, part=what, files=sorted(copy.edits))

    async def settle(self, file: str, side: Side | None) -> None:
        """With no side, the draft's edits of that file are given up. Raises Conflict."""
        if side is None:
            self.copy = replace(self.copy, edits={name: edit for name, edit in self.copy.edits.items() if name != file})
        await asyncio.to_thread(self._load, {file: side} if side else {})
        await self._store("draft_merged", {"edits": dict(self.copy.edits)}, file=file, kept=side)

    async def take_up(self, change: WorkspaceChange) -> None:
        """One that was sent and never went live becomes the draft again. Raises Conflict."""
        await self._store("draft_reopened", {"edits": change.edits}, change=change.id)

    async def keep_trial(self, trial: Trial | None, played_as: str = "") -> None:
        """Raises Conflict."""
        await self._store("draft_tried", {"trial": trial}, played_as=played_as)

    async def discard(self) -> None:
        """Raises Conflict."""
        if self.draft.version:
            await self._audited(
                "draft_discarded", self.running.store.changes.removing(self.draft), files=sorted(self.draft.edits)
            )

    async def send(
        self, review: Review, note: str, starts_at: datetime | None, percent: int | None, undoes: str | None = None
    ) -> WorkspaceChange:
        """For approval. From then on it cannot be edited, and the draft is free again. Raises Conflict or NotYet."""
        changes, now = self.running.store.changes, self.running.clock.now()
        said = {"note": note, "summary": review.summary, "findings": review.findings, "undoes": undoes}
        change = self._as_new(now).model_copy(update={**said, "starts_at": starts_at, "percent": percent})
        emptied = [changes.removing(self.draft)] if self.draft.version and not undoes else []
        await self._audited(
            "change_sent", await changes.saving(change), *emptied, change=change.id, files=sorted(change.edits)
        )
        await handled(self.running, publishing.job_for(self.running, self.copy, change))
        return change

    def _as_new(self, now: datetime) -> WorkspaceChange:
        fresh = {"id": secrets.token_hex(8), "version": 0, "state": "sent", "at": now, "trial": None}
        return self.draft.model_copy(update={**fresh, "edits": dict(self.copy.edits), "title": self.title})

    async def turn_back(self, change: WorkspaceChange) -> None:
        """Its copy becomes the reverse of that change. The stored draft is left as it is."""
        edits = {file: Edit(base=edit.text, text=edit.base) for file, edit in change.edits.items()}
        self.copy, self.problems = replace(self.copy, edits=edits, restores=True), []
        await asyncio.to_thread(self._load)

    async def go_back(self, change: WorkspaceChange, summary: list[Text]) -> WorkspaceChange:
        """At once, after `turn_back`. The other owners are told, and so is whoever had approved it. Raises Broken."""
        running, author = self.running, self.copy.author
        told = [
            *self.copy.subject.people_owning(self.copy.live),
            *filter(None, map(self.copy.live.workspace.directory.get, change.approvers)),
        ]
        reverse = self._as_new(running.clock.now()).model_copy(update={"summary": summary, "undoes": change.id})
        reverse = await publishing.apply(running, reverse, f"person:{author.id}")
        if reverse.state == "live":
            others = {person.id: person for person in told if person.id != author.id}
            words = _WENT_BACK.format(name=author.name, title=change.title)
            await running.engine.outbox.post(to_each(others.values(), f"change-{reverse.id}", words))
        return reverse

    async def _store(self, kind: str, changes: Mapping[str, object], **detail: object) -> None:
        draft = self.draft.model_copy(update={**changes, "at": self.running.clock.now()})
        await self._audited(kind, await self.running.store.changes.saving(draft), **detail)
        self.draft = draft.model_copy(update={"version": draft.version + 1})

    async def _audited(self, kind: str, *writes: Write, **detail: object) -> None:
        by, now = f"person:{self.draft.author}", self.running.clock.now()
        await self.running.store.administer(by, kind, now, *writes, subject=self.draft.subject, **detail)
