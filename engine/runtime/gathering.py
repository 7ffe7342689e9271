"""Finding the earlier requests that a draft is for, and then their receipts."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from config.people import Person
from config.workspace import Workspace
from engine.contracts.delivery import Attachment, safe_name
from engine.contracts.draft import Draft
from engine.contracts.events import FilesGathered, GatheringBegun
from engine.contracts.result import Result
from engine.conversation.earlier import EarlierRequests
from engine.conversation.examining import examined
from engine.conversation.gathering import offer
from engine.conversation.gathering.occasions import Occasions, occasions_of
from engine.conversation.gathering.sorting import FoundFile, Sorting
from engine.orchestrator.planning.planner import Planner
from engine.run.state.run import Run
from engine.runtime.tools import Tools
from engine.state.store import Store

# A receipt may be sent long before or after its own date.
_SENT_WITHIN = timedelta(days=30)


@dataclass(frozen=True)
class Gatherer:
    workspace: Workspace
    store: Store
    tools: Tools
    planner: Planner
    # None if the requester has left.
    person: Person | None

    async def begun(self, draft: Draft) -> GatheringBegun | None:
        """None for a draft that is planned as it stands."""
        if draft.gathers_for or not (occasions := await self._occasions(draft)):
            return None
        tool = (await self.tools.registry(self.planner.snapshot)).describe(occasions.gather.find.tool)
        searches = bool(tool and not tool.is_off and occasions.meant and not draft.files)
        title, name = occasions.workflow.title, occasions.gather.link
        if not occasions.are_described:
            # A guess is told only on the card that offers its receipts.
            return GatheringBegun(title=title, input=name, searches=True) if searches else None
        return GatheringBegun(
            title=title,
            input=name,
            link=occasions.meant[0].id if len(occasions.meant) == 1 else None,
            findings=offer.findings(occasions, lacks_search=not (searches or draft.files)),
            searches=searches,
        )

    async def gathered(self, run: Run, draft: Draft, now: datetime) -> FilesGathered:
        lapses_at, occasions = now + self.workspace.settings.drafts_lapse_after, await self._occasions(draft)
        result = await self._search(run, occasions) if occasions and occasions.meant else None
        if not (self.person and occasions and occasions.workflow.receipts and result and result.status == "success"):
            return FilesGathered(notes=[offer.SEARCH_FAILED], lapses_at=lapses_at)
        rows, fills = list(files_in(result, str(run.principal))), {occasions.workflow.name: occasions.workflow.receipts}
        files = await examined([file for file, _ in rows], run, fills, self.store, now.date())
        found = [FoundFile(file, about(row), _day_in(row)) for file, (_, row) in zip(files, rows, strict=True)]
        taken = await self.store.reservations.taken([name for file in files for name in file.identities], run.id)
        sorting = Sorting(occasions)
        sorting.sort(found, taken, self.workspace.settings.offices[self.person.office].currency)
        unused = offer.unused(sorting, len(found))
        if not sorting.lines:
            return FilesGathered(notes=[offer.NOTHING_FOUND, *unused], lapses_at=lapses_at)
        ask, notes = offer.offer(sorting)
        return FilesGathered(ask=ask, notes=[*notes, *unused], lapses_at=lapses_at)

    async def _occasions(self, draft: Draft) -> Occasions | None:
        earlier = EarlierRequests(self.store, self.planner)
        return await occasions_of(draft, self.person, earlier) if self.person else None

    async def _search(self, run: Run, occasions: Occasions) -> Result:
        find, margin = occasions.gather.find, timedelta(days=occasions.gather.days_around) + _SENT_WITHIN
        days = {"since": occasions.meant[0].first - margin, "until": max(one.last for one in occasions.meant) + margin}
        asked = (find.tool, find.args | days, occasions.workflow.scopes)
        return await self.tools.look_up(run.principal, self.planner.snapshot, run.trace_id, *asked)


def files_in(result: Result, owner: str) -> Iterator[tuple[Attachment, dict[str, Any]]]:
    """Each with its row."""
    for row in result.data if isinstance(result.data, list) else []:
        match row:
            case {"file": {"name": str(name), "file_ref": str(ref)}}:
                yield Attachment(name=safe_name(name, b""), ref=ref, owner=owner), row


def about(row: dict[str, Any]) -> str:
    return " · ".join(str(value)[:80] for key, value in row.items() if key != "file" and value)


def _day_in(row: dict[str, Any]) -> date | None:
    try:
        return date.fromisoformat(str(row.get("date"))[:10])
    except ValueError:
        return None
