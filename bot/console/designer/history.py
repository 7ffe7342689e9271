"""What has been sent and published, and going back."""

import asyncio
from dataclasses import dataclass
from pathlib import PurePosixPath

from aiohttp import web

from bot.console.designer.frame import HOME, NOT_AN_OWNER, address_of, author_of, desk_for, framed
from bot.console.designer.publishing import NOT_YET, differences
from bot.console.downloads import download
from bot.console.visitor import Refused, Visitor, not_found
from bot.designer import disk, publishing
from bot.designer.desk import CLOSED_TO_YOU, UNDO_FOR, Desk, goes_back_alone
from bot.designer.review import reviewing
from bot.designer.subjects import subject_called
from bot.designer.summary import summary_of
from bot.designer.working_copy import Invalid
from bot.server.handling import NotYet
from bot.server.rollouts import roll_back
from config import knowledge
from config.text import Text
from engine.approvals.authority import was_asked
from engine.approvals.status import headline
from engine.contracts.workspace_change import Edit, WorkspaceChange
from engine.i18n import _, pgettext
from engine.run.state.run import Run
from engine.state.db.statements import Conflict

_SHOWN = 100
# The words of each standing, and its look.
_STANDINGS = {
    "draft": (pgettext("change", "Draft"), ""),
    "waiting": (pgettext("change", "Waiting for approval"), "info"),
    "approved": (pgettext("change", "Approved, not yet live"), "info"),
    "not_published": (pgettext("change", "Not published"), "warn"),
    "rolling_out": (pgettext("change", "Rolling out"), "info"),
    "live": (pgettext("change", "Published"), "good"),
    "rolled_back": (pgettext("change", "Rolled back"), "warn"),
}
_NOT_POSSIBLE = _("That is not possible for this change as it stands now.")
_CANNOT_GO_BACK = _("Later changes build on this one. Go back from those first, or edit it in the designer.")
_WENT_BACK = _("The version before that change is live again. Requests under way keep their plans.")
_ASKED_TO_GO_BACK = _("Going back is sent for approval, since it is no longer the last change of the past {days} days.")
_HAS_A_DRAFT = _("You have another draft of this. Publish or discard that one first.")
_REOPENED = _("The change is your draft again.")
_FOR_EVERYONE, _ROLLED_BACK = (
    _("The change is live."),
    _("The rollout is taken back. Requests under way keep their plans."),
)
_CANNOT_WRITE = _(
    "Nothing was changed, because the workspace's files have an error or cannot be written. Ask an operator."
)
_GOING_BACK = _("Going back from the change of {day}")


@dataclass(frozen=True)
class Entry:
    change: WorkspaceChange
    run: Run | None

    @property
    def standing(self) -> str:
        if self.change.state != "sent":
            return "not_published" if self.change.state == "stopped" else self.change.state
        if self.run is None or self.run.concluded:
            return "not_published"
        return "approved" if self.run.tasks["approval"].status == "done" else "waiting"

    @property
    def tag(self) -> tuple[Text, str]:
        return _STANDINGS[self.standing]

    @property
    def why(self) -> Text | None:
        if self.change.state != "sent" or self.run is None:
            return self.change.reason
        reason = self.run.ending.reason if self.run.ending else None
        return reason or headline(self.run, to_requester=False)


async def entries(visitor: Visitor, changes: list[WorkspaceChange]) -> list[Entry]:
    return [
        Entry(change, await publishing.run_of(visitor.running, change) if change.state == "sent" else None)
        for change in changes
    ]


async def listing(visitor: Visitor, desk: Desk) -> web.Response:
    changes = await visitor.store.changes.history(desk.copy.subject.key, _SHOWN)
    return framed(visitor, desk, "history", "history", entries=await entries(visitor, changes))


async def _opened(visitor: Visitor) -> tuple[Entry, bool]:
    """With whether the visitor owns its subject. Its author, those who were asked and the operators may read it too."""
    change = await visitor.store.changes.get(visitor.request.match_info["change"])
    if change is None or change.state == "draft":
        raise not_found()
    run, subject = await publishing.run_of(visitor.running, change), subject_called(change.subject)
    is_owner = subject.is_owned_by(visitor.person, visitor.running.company)
    if not (is_owner or visitor.is_operator or change.author == visitor.person.id or (run and visitor.may_see(run))):
        raise not_found()
    return Entry(change, run), is_owner


async def _readable(visitor: Visitor, entry: Entry) -> dict[str, Edit]:
    """Whoever was asked to approve a change must see all of it."""
    change, person, company = entry.change, visitor.person, visitor.running.company
    if entry.run and any(card.is_a_step and was_asked(card, person) for card in entry.run.questions):
        return change.edits
    shows = subject_called(change.subject).shows
    return await asyncio.to_thread(
        lambda: {file: edit for file, edit in change.edits.items() if shows(person, company, file, edit)}
    )


def _documents_in(edits: dict[str, Edit]) -> dict[str, str]:
    return {file: edit.text for file, edit in edits.items() if edit.text and file.startswith(f"{knowledge.FOLDER}/")}


async def document(visitor: Visitor) -> web.Response:
    entry, _is_owner = await _opened(visitor)
    file = visitor.sent.get("file", "")
    if (text := _documents_in(await _readable(visitor, entry)).get(file)) is None:
        raise not_found()
    return download(PurePosixPath(file).name, disk.as_bytes(file, text))


async def detail(visitor: Visitor) -> web.Response:
    entry, is_owner = await _opened(visitor)
    change, subject = entry.change, subject_called(entry.change.subject)
    rollout = visitor.store.switches.rollouts.get(subject.name)
    edits = await _readable(visitor, entry)
    return visitor.page(
        "designer/change",
        entry=entry,
        history=address_of(subject, "history") if is_owner else None,
        may_reopen=entry.standing in ("not_published", "rolled_back")
        and change.author == visitor.person.id
        and not change.undoes,
        goes_back_alone=await goes_back_alone(visitor.running, change),
        rollout=rollout if rollout and rollout.id == change.id and rollout.state == "on" else None,
        going_live=publishing.going_live(change, visitor.zone.key),
        differences=differences(subject, edits),
        documents=list(_documents_in(edits)),
        hides_files=len(edits) < len(change.edits),
    )


async def post(visitor: Visitor) -> web.Response:
    entry, is_owner = await _opened(visitor)
    change, action, by = entry.change, visitor.given.get("action"), f"person:{visitor.person.id}"
    try:
        if (
            action == "reopen"
            and entry.standing in ("not_published", "rolled_back")
            and change.author == visitor.person.id
        ):
            return await _reopen(visitor, change)
        if not is_owner:
            raise Refused(403, NOT_AN_OWNER)
        if action == "go_back" and change.state == "live":
            if await _readable(visitor, Entry(change, None)) != change.edits:
                raise Refused(403, CLOSED_TO_YOU)
            return await _go_back(visitor, change)
        rollout = visitor.store.switches.rollouts.get(name := subject_called(change.subject).name)
        if change.state == "rolling_out" and rollout and rollout.id == change.id and rollout.state == "on":
            if action == "finish":
                return _told(visitor, await publishing.apply(visitor.running, change, by), _FOR_EVERYONE)
            if action == "roll_back" and await roll_back(visitor.store, name, by, visitor.now):
                return visitor.redirect(f"{HOME}/changes/{change.id}", _ROLLED_BACK)
    except publishing.Broken:
        raise Refused(409, _CANNOT_WRITE) from None
    except Invalid as invalid:
        raise Refused(409, invalid.words) from None
    except NotYet:
        return visitor.redirect(HOME, NOT_YET, "warn")
    except Conflict:
        pass
    raise Refused(409, _NOT_POSSIBLE)


def _told(visitor: Visitor, change: WorkspaceChange, if_live: Text) -> web.Response:
    address = f"{HOME}/changes/{change.id}"
    return (
        visitor.redirect(address, if_live)
        if change.state == "live"
        else visitor.redirect(address, change.reason or _NOT_POSSIBLE, "bad")
    )


async def _reopen(visitor: Visitor, change: WorkspaceChange) -> web.Response:
    subject = subject_called(change.subject)
    desk = await Desk.open(visitor.running, author_of(visitor), subject, title=change.title)
    if desk is None or change.undoes:
        raise Refused(403, NOT_AN_OWNER)
    if desk.copy.edits:
        raise Refused(409, _HAS_A_DRAFT)
    await desk.take_up(change)
    return visitor.redirect(address_of(subject, "publish"), _REOPENED)


async def _go_back(visitor: Visitor, change: WorkspaceChange) -> web.Response:
    desk = await desk_for(visitor, subject_called(change.subject))
    await desk.turn_back(change)
    if not (desk.is_sound and desk.copy.edits):
        raise Refused(409, publishing.ALREADY_BACK if desk.is_sound else _CANNOT_GO_BACK)
    if await goes_back_alone(visitor.running, change):
        return _told(visitor, await desk.go_back(change, await asyncio.to_thread(summary_of, desk.copy)), _WENT_BACK)
    review = await asyncio.shield(reviewing(desk.copy, visitor.store, visitor.now))
    note = _GOING_BACK.format(day=f"{change.at.astimezone(visitor.zone):%Y-%m-%d}").of(visitor.language)
    sent = await desk.send(review, note, None, None, undoes=change.id)
    return visitor.redirect(f"{HOME}/changes/{sent.id}", _ASKED_TO_GO_BACK.format(days=UNDO_FOR.days), "info")
