"""Looking a draft over, sending it for approval, and mending one that no longer fits."""

import asyncio
import difflib
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta

from aiohttp import web

from bot.console.designer.frame import HOME, TABS, address_of, framed
from bot.console.visitor import Refused, Visitor, not_found
from bot.designer import disk
from bot.designer.desk import Desk
from bot.designer.editing.merging import Side
from bot.designer.files import Files
from bot.designer.panel import Rejected, act
from bot.designer.publishing import check_no_rollout
from bot.designer.review import Review, recorded_anew, reviewing
from bot.designer.workflows import WorkflowSubject
from bot.designer.working_copy import Invalid, Subject
from bot.server.handling import NotYet
from config.definitions import is_source
from config.text import Text
from engine.contracts.rollout import STEPS
from engine.contracts.workspace_change import Edit, digest_of
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES

_PATIENCE_SECONDS = 3
_FURTHEST = timedelta(days=366)
_SHARES = STEPS[:-1]
_CHANGED_SINCE = _("The draft has changed since this page was shown. Look it over again.")
_NOT_READY = _("A scenario fails, or the workspace's files have an error. See below.")
_NO_DAY = _("Choose a day after today, and within a year.")
_NO_ROLLOUT = _("Only a change to the steps, the form or the rules of a live workflow can be rolled out gradually.")
_SENT = _("It is sent for approval. You will be told in chat when it is decided.")
NOT_YET = _("It is stored, but Errand is slow to answer. Look at its history in a moment.")
_DISCARDED, _SETTLED = _("The draft is discarded."), _("That is settled in your draft.")
_SCENARIO_REMOVED = _("The scenario is removed in your draft.")
_SCENARIO_RECORDED = _("The scenario now expects what happens with your draft.")


def differences(subject: Subject, edits: Mapping[str, Edit]) -> dict[str, list[str]]:
    """Of each file, as `diff` shows them. One that is not text has no lines."""
    lines = {
        file: [
            (subject.as_shown(text) or "").splitlines() if disk.is_text(file) else [] for text in (edit.base, edit.text)
        ]
        for file, edit in edits.items()
    }
    return {file: list(difflib.unified_diff(old, new, n=2, lineterm=""))[2:] for file, (old, new) in lines.items()}


def _can_roll_out(desk: Desk) -> bool:
    copy = desk.copy
    return (
        isinstance(copy.subject, WorkflowSubject)
        and bool(copy.subject.title(copy.live))
        and any(map(is_source, copy.edits))
    )


async def page(visitor: Visitor, desk: Desk, alert: Text | None = None, status: int = 200) -> web.Response:
    review = None
    if desk.copy.edits:
        done, _pending = await asyncio.wait(
            [reviewing(desk.copy, visitor.store, visitor.now)], timeout=_PATIENCE_SECONDS
        )
        review = done.pop().result() if done else None
    values = {
        "digest": digest_of(dict(desk.copy.edits)),
        "differences": differences(desk.copy.subject, desk.copy.edits),
        "alert": alert,
    }
    shares = _SHARES if _can_roll_out(desk) else ()
    response = framed(visitor, desk, "publish", "publish", status, review=review, shares=shares, **values)
    if desk.copy.edits and review is None:
        response.headers["Refresh"] = f"1; url={address_of(desk.copy.subject, 'publish')}"
    return response


async def _review(visitor: Visitor, desk: Desk) -> Review:
    """Raises Invalid unless it is the one that they have seen."""
    if not desk.copy.edits or visitor.given.get("digest") != digest_of(dict(desk.copy.edits)):
        raise Invalid(_CHANGED_SINCE)
    return await asyncio.shield(reviewing(desk.copy, visitor.store, visitor.now))


async def send(visitor: Visitor, desk: Desk) -> web.Response:
    try:
        review = await _review(visitor, desk)
        if review.is_blocked or desk.errors:
            raise Invalid(_NOT_READY)
        check_no_rollout(visitor.running, desk.copy.subject)
        change = await desk.send(review, visitor.given.get("note", ""), _starts_at(visitor), _percent(visitor, desk))
    except Invalid as invalid:
        return await page(visitor, desk, invalid.words, 422)
    except NotYet:
        return visitor.redirect(HOME, NOT_YET, "warn")
    return visitor.redirect(f"{HOME}/changes/{change.id}", _SENT, "info")


def _starts_at(visitor: Visitor) -> datetime | None:
    """The start of that day, in the author's office."""
    if visitor.given.get("when") != "date":
        return None
    try:
        moment = datetime.combine(date.fromisoformat(visitor.given.get("day", "")), time(), visitor.zone)
        if visitor.now < moment < visitor.now + _FURTHEST:
            return moment
    except (ValueError, OverflowError):
        pass
    raise Invalid(_NO_DAY)


def _percent(visitor: Visitor, desk: Desk) -> int | None:
    if visitor.given.get("when") != "rollout":
        return None
    if not _can_roll_out(desk) or visitor.given.get("percent") not in list(map(str, _SHARES)):
        raise Invalid(_NO_ROLLOUT)
    return int(visitor.given["percent"])


async def mend_scenario(visitor: Visitor, desk: Desk) -> web.Response:
    file, files = visitor.given.get("file", ""), Files(desk.copy)
    try:
        if not any(outcome.file == file and outcome.is_own for outcome in (await _review(visitor, desk)).scenarios):
            raise not_found()
        is_removed = visitor.given.get("action") == "remove"
        text = None if is_removed else await recorded_anew(desk.copy, file, visitor.given.get("title", ""))
        await desk.save(await asyncio.to_thread(act, files, lambda: files.set_text(file, text)), file)
    except Invalid as invalid:
        return await page(visitor, desk, invalid.words, 422)
    except Rejected as rejected:
        return await page(visitor, desk, SENTENCES.join(rejected.errors.values()), 422)
    return visitor.redirect(
        address_of(desk.copy.subject, "publish"), _SCENARIO_REMOVED if is_removed else _SCENARIO_RECORDED
    )


async def discard(visitor: Visitor, desk: Desk) -> web.Response:
    await desk.discard()
    subject = desk.copy.subject
    return visitor.redirect(
        address_of(subject, next(iter(TABS[subject.kind]))) if subject.title(desk.copy.live) else HOME,
        _DISCARDED,
        "info",
    )


async def settle(visitor: Visitor, desk: Desk) -> web.Response:
    sides: dict[str, Side | None] = {"mine": "mine", "theirs": "theirs", "drop": None}
    file, side, subject = visitor.given.get("file", ""), visitor.given.get("keep", ""), desk.copy.subject
    if desk.is_sound or file not in desk.copy.edits or side not in sides or visitor.given.get("clashes") != desk.mark:
        raise Refused(409, _CHANGED_SINCE)
    await desk.settle(file, sides[side])
    return visitor.redirect(address_of(subject, "publish") if desk.copy.edits else HOME, _SETTLED)


async def files(visitor: Visitor, desk: Desk) -> web.Response:
    """For those who ask: the YAML and Turtle themselves."""
    copy = desk.copy
    names = await asyncio.to_thread(copy.subject.files, Files(copy))
    texts = {
        file: text
        for file in dict.fromkeys([*names, *copy.edits])
        if disk.is_text(file) and (text := copy.subject.as_shown(copy.text(file)))
    }
    return framed(visitor, desk, "files", "files", texts=texts)
