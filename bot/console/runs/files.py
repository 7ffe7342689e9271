"""A request's files: listing them, downloading one, and adding more."""

import asyncio
import secrets
from dataclasses import dataclass

from aiohttp import web

from bot.console import downloads, wording
from bot.console.forms.posting import FILE_LIMITS, MAX_TEXT_BYTES, discard_uploads, trouble_with
from bot.console.runs import outcomes
from bot.console.visitor import Refused, Visitor, not_found
from bot.server.handling import NotYet, verdict_on
from config.text import Text
from engine.approvals import form_links
from engine.approvals.authority import is_requester, was_asked
from engine.contracts.base import storable
from engine.contracts.delivery import Attachment, safe_name
from engine.contracts.hashes import short_hash
from engine.contracts.request import ATTACH, MAX_FILE_BYTES, MAX_FILES, Click
from engine.i18n import _
from engine.i18n.file_wording import names_of
from engine.run.state.run import Run

MAX_POST_BYTES = MAX_FILES * MAX_FILE_BYTES + MAX_TEXT_BYTES
_NONE_CHOSEN = _("No file was chosen, so nothing was added.")
_TOO_MANY = _("A request takes {most} files, and this one has room for {room} more. Nothing was added.")
_NOT_NOW = _("This request takes no more files, so nothing was added.")
_ADDED = _("Added: {names}.")
_COPIES = _("Left out as copies of files that it has already: {count}.")
_GONE = _("This file cannot be read now. It may have been removed after its time, or its storage may be away.")


@dataclass(frozen=True)
class Listed:
    # Each with its address, for those who may open it.
    files: list[tuple[Attachment, str | None]]
    may_add: bool
    limits: Text = FILE_LIMITS


def listed(visitor: Visitor, run: Run) -> Listed:
    files = [
        (file, f"/console/runs/{run.id}/files?id={short_hash(file.ref)}" if _may_open(visitor, run, file) else None)
        for file in run.attachments
    ]
    return Listed(files, len(files) < MAX_FILES and _may_add(visitor, run))


def _may_open(visitor: Visitor, run: Run, file: Attachment) -> bool:
    """Its requester, and those who get the files with their card. Reading every run of a workflow is not enough."""
    if is_requester(run, visitor.person):
        # Like any other sensitive field of a step.
        filled = run.tasks[file.added_at].filled.values() if file.added_at in run.tasks and file.added_at else []
        return not any(given.is_sensitive and file.name in given.shown.en for given in filled)
    steps = [card for card in run.questions if card.is_a_step and was_asked(card, visitor.person)]
    if run.secrets:
        # Like the sensitive inputs themselves. A later step may add files that their own card never had.
        steps = [card for card in steps if visitor.is_vouched_for and not card.outcome_for(visitor.person)]
    return bool(steps) and not run.keep_off


def _may_add(visitor: Visitor, run: Run) -> bool:
    return is_requester(run, visitor.person) and visitor.speaks_for_self and run.can_take_files


async def download(visitor: Visitor) -> web.Response:
    run = await visitor.run(visitor.request.match_info["run"])
    file = next((file for file in run.attachments if short_hash(file.ref) == visitor.given.get("id")), None)
    if not (file and _may_open(visitor, run, file)):
        raise not_found()
    try:
        content = await visitor.store.artifacts.read(file)
    except OSError as error:
        raise Refused(410 if isinstance(error, FileNotFoundError) else 503, _GONE) from None
    # A picture is known by its content.
    picture = "image/png" if content.startswith(b"\x89PNG") else "image/jpeg"
    return downloads.download(file.name, content, picture if file.is_image else None)


async def add(visitor: Visitor) -> web.Response:
    run = await visitor.run(visitor.request.match_info["run"])
    try:
        files = await _saved(visitor, run)
        origin = {"id": f"page {secrets.token_hex(16)}", "channel": form_links.CHANNEL, "account": visitor.person.id}
        click = Click.model_validate(
            origin | {"card_id": run.status_card, "action": ATTACH, "attachments": {"": files}}
        )
        verdict = await verdict_on(visitor.running, click)
    except Refused as refused:
        return visitor.redirect(f"/console/runs/{run.id}", refused.words, "bad")
    except NotYet:
        return visitor.redirect(f"/console/runs/{run.id}", wording.NOT_YET, "warn")
    await discard_uploads(visitor.running, click)
    if not verdict.is_taken:
        return visitor.redirect(f"/console/runs/{run.id}", _NOT_NOW, "bad")
    known = {file.ref for file in run.attachments}
    added = [file for file in verdict.run.attachments if file.ref not in known]
    lines = [_ADDED.format(names=names_of(added))] if added else []
    lines += [_COPIES.format(count=len(files) - len(added))] if len(added) < len(files) else []
    return outcomes.told(visitor, verdict.run, Text.same("\n").join(lines))


async def _saved(visitor: Visitor, run: Run) -> list[Attachment]:
    """All of them or none. Raises Refused."""
    uploads, room = visitor.uploads, MAX_FILES - len(run.attachments)
    if not visitor.speaks_for_self:
        raise Refused(403, wording.NOT_IN_THEIR_NAME)
    if not _may_add(visitor, run):
        raise Refused(409, _NOT_NOW)
    if not uploads:
        raise Refused(422, _NONE_CHOSEN)
    if len(uploads) > room:
        raise Refused(422, _TOO_MANY.format(most=MAX_FILES, room=room))
    read = []
    for upload in uploads:
        content = await asyncio.to_thread(upload.file.read, MAX_FILE_BYTES + 1)
        name = safe_name(storable(upload.filename), content)
        if trouble := trouble_with(name, content):
            raise Refused(422, trouble)
        read.append((name, content))
    save, owner = visitor.store.artifacts.save, str(run.principal)
    return [await save(f"received/{secrets.token_hex(16)}", name, content, owner) for name, content in read]
