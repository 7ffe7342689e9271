"""One sync: ask the platforms, work out the new file, and write it only if it is safe."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from config.files import replace_file
from config.people import Directory, some_of
from config.people_file.reading import PeopleFile, read_people_file
from config.problems import Problem, WorkspaceError
from config.settings import PeopleSync, Settings
from engine.contracts.delivery import DeliveryFailed, TryLater
from engine.contracts.members import Listing, MemberSource
from jobs.people_changes import is_mass_change
from jobs.people_sync.edits import edited_file
from jobs.people_sync.matching import Change, Comparison, compare

# The workspace's warnings, were this its people file. Raises WorkspaceError.
Check = Callable[[PeopleFile], list[Problem]]


class SyncFailed(Exception):
    """A platform gave no whole listing, so nothing was changed. The text tells the operator why."""


@dataclass
class Outcome:
    # As it was before the sync.
    file: PeopleFile
    changes: list[Change]
    notes: list[str]
    # Why the changes must not be written.
    stops: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    written: bool = False
    # Those whom a platform no longer shows, without saying that they have left.
    unseen: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Sync:
    root: Path
    settings: Settings
    sources: Sequence[MemberSource]
    check: Check

    async def run(self, *, apply: bool, force: bool = False) -> Outcome:
        """Raises SyncFailed, or WorkspaceError for a file that cannot be read or written."""
        # In threads, because a large workbook takes seconds, and a server has callbacks to acknowledge.
        file = await asyncio.to_thread(read_people_file, self.root, self.settings.people)
        directory = await asyncio.to_thread(file.listed, self.settings)
        listings = {source.platform: await _listing(source, directory) for source in self.sources}
        return await asyncio.to_thread(self._settle, file, listings, apply=apply, force=force)

    def _settle(self, file: PeopleFile, listings: Mapping[str, Listing], *, apply: bool, force: bool) -> Outcome:
        found = compare(file.table, listings, self.settings)
        outcome = Outcome(file, found.changes, found.notes, unseen=found.unseen)
        if not force and (too_many := _mass_deactivation(file.name, found, self.settings.people_sync)):
            outcome.stops.append(too_many)
        try:
            edited = edited_file(file, found.edits) if found.changes else file
            outcome.warnings = self.check(edited)
        except WorkspaceError as error:
            outcome.stops += error.problems
        if apply and found.changes and not outcome.stops:
            replace_file(self.root, file.name, file.content, edited.content)
            outcome.written = True
        return outcome


async def _listing(source: MemberSource, directory: Directory) -> Listing:
    known = [person.accounts[source.platform] for person in directory if source.platform in person.accounts]
    try:
        return await source.listing(known)
    except (DeliveryFailed, TryLater) as error:
        raise SyncFailed(f"The {source.platform} members could not be listed, so nothing changed. {error}") from None


def _mass_deactivation(file: str, found: Comparison, limits: PeopleSync) -> Problem | None:
    leavers = [change.id for change in found.changes if change.kind == "leave"]
    if not is_mass_change(len(leavers), found.covered, limits):
        return None
    message = f"{len(leavers)} of {found.covered} people would be marked left: {some_of(leavers)}."
    fix = "Check that the credentials are this company's. If they have left, run `errand people sync --apply --force`."
    return Problem(file, None, message, fix)
