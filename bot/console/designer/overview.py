"""The designer's first page, and making a new workflow."""

import asyncio
from typing import Any

from aiohttp import web

from bot.console.designer.editing import NOT_SAVED, Filled, entered_in
from bot.console.designer.frame import address_of, author_of
from bot.console.designer.history import entries
from bot.console.visitor import Refused, Visitor
from bot.designer.desk import Desk
from bot.designer.files import Files
from bot.designer.panel import Rejected, save
from bot.designer.publishing import caught_up
from bot.designer.starting import new_workflow
from bot.designer.subjects import owned_by, subject_called
from bot.designer.workflows import WorkflowSubject
from bot.designer.working_copy import WorkingCopy
from engine.i18n import _

_SHOWN, _MOST_READ = 10, 200
_FOR_OWNERS = _("The designer is for the owners of workflows, reports and documents. An operator can make you one.")
_MADE = _("The workflow is in your draft. Give it its fields and steps, try it, and then publish it.")


async def home(visitor: Visitor) -> web.Response:
    if not visitor.designs:
        raise Refused(403, _FOR_OWNERS)
    company, changes = visitor.running.company, await visitor.store.changes.by_author(visitor.person.id, _MOST_READ)
    drafts = {change.subject: change for change in changes if change.state == "draft" and change.edits}
    titles = {subject: subject.title(company) for subject in owned_by(visitor.person, company)}
    for key, draft in drafts.items():
        if not (subject := subject_called(key)).title(company):
            titles[subject] = draft.title
    sent = await entries(visitor, [change for change in changes if change.state != "draft"][:_SHOWN])
    values: dict[str, Any] = {"titles": titles, "drafts": drafts, "entries": sent, "address_of": address_of}
    return visitor.page("designer/home", may_make=bool(_blank(visitor).grant.roles), **values)


def _blank(visitor: Visitor) -> WorkingCopy:
    return WorkingCopy(visitor.running.company, WorkflowSubject(""), author_of(visitor))


async def new(visitor: Visitor) -> web.Response:
    await caught_up(visitor.running)
    files = Files(_blank(visitor))
    if not files.copy.grant.roles:
        raise Refused(403, _FOR_OWNERS)
    changes = await visitor.store.changes.by_author(visitor.person.id, _MOST_READ)
    drafted = [
        subject_called(change.subject).name for change in changes if change.state in ("draft", "sent") and change.edits
    ]
    panel = await asyncio.to_thread(new_workflow, files, drafted)
    form = Filled("", panel, panel.values)
    if visitor.request.method == "GET":
        return visitor.page("designer/new", form=form)
    form.entered, seen = entered_in(visitor, panel)
    try:
        copy, _part = await asyncio.to_thread(save, files, panel, form.entered, seen)
    except Rejected as rejected:
        form.errors = rejected.errors
        return visitor.page("designer/new", 422, form=form, alert=NOT_SAVED)
    desk = await Desk.open(visitor.running, copy.author, copy.subject, title=copy.subject.title(copy.company))
    if desk is None:
        raise Refused(403, _FOR_OWNERS)
    await desk.save(copy, "new")
    return visitor.redirect(address_of(copy.subject, "form"), _MADE)
