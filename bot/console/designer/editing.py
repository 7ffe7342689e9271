"""The page of any one panel, and saving it."""

import asyncio
import json
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

from bot.console.designer.frame import address_of, framed
from bot.console.visitor import Refused, Visitor
from bot.designer.desk import Desk
from bot.designer.files import Files
from bot.designer.panel import Panel, Rejected, act, save
from config.text import Text
from engine.i18n import _

_GONE = _("That is no longer in the draft. It may have been removed in another window.")
SAVED = _("Saved in your draft. Nothing is live until it is published.")
_REMOVED = _("{part} is removed from your draft.")
UNCHANGED = _("Nothing was changed.")
NOT_SAVED = _("Nothing was saved. See the messages below.")


@dataclass
class Filled:
    """A panel as a page shows it."""

    key: str
    panel: Panel
    entered: dict[str, Any]
    errors: dict[str, Text] = field(default_factory=dict)

    @property
    def seen(self) -> str:
        return json.dumps(self.panel.values, ensure_ascii=False)


def filled(files: Files, key: str) -> Filled:
    """Raises Refused if there is no such part."""
    if (panel := files.copy.subject.panel(files, key)) is None:
        raise Refused(404, _GONE)
    return Filled(key, panel, panel.values)


def entered_in(visitor: Visitor, panel: Panel) -> tuple[dict[str, Any], dict[str, Any]]:
    """What was entered, and what the page had shown."""
    try:
        seen = json.loads(visitor.sent.get("seen", ""))
    except (ValueError, RecursionError):
        seen = None
    seen = seen if isinstance(seen, dict) else panel.values
    # A control that the page did not have yet is left as it is.
    return {
        control.name: control.read(visitor.sent) if control.name in seen else control.value
        for control in panel.controls
    }, seen


async def page(visitor: Visitor, desk: Desk) -> web.Response:
    return await asyncio.to_thread(
        lambda: panel_page(visitor, desk, filled(Files(desk.copy), visitor.given.get("part", "")))
    )


def panel_page(visitor: Visitor, desk: Desk, form: Filled, status: int = 200) -> web.Response:
    files, subject = Files(desk.copy), desk.copy.subject
    inner = {key: subject.panel(files, key) for _heading, keys, _adding in form.panel.groups for key in keys}
    return framed(
        visitor, desk, "edit", form.panel.tab, status, form=form, inner=inner, alert=NOT_SAVED if form.errors else None
    )


async def post(visitor: Visitor, desk: Desk) -> web.Response:
    key, action, files = visitor.given.get("part", ""), visitor.given.get("action", ""), Files(desk.copy)
    form = await asyncio.to_thread(filled, files, key)
    panel, before, added = form.panel, desk.copy, ""
    try:
        if action in panel.actions:
            copy = await asyncio.to_thread(act, files, panel.actions[action])
        elif action:
            raise Refused(409, _GONE)
        else:
            form.entered, seen = entered_in(visitor, panel)
            copy, added = await asyncio.to_thread(save, files, panel, form.entered, seen)
    except Rejected as rejected:
        form.errors = rejected.errors
        return await asyncio.to_thread(panel_page, visitor, desk, form, 422)
    await desk.save(copy, key)
    # A part inside another leads back to that one.
    holder = added or "/".join(
        key.split("/")[:-2] if key.split("/")[-2:-1] in (["columns"], ["fields"], ["checks"], ["values"]) else []
    )
    address = address_of(copy.subject, "edit", part=holder) if holder else address_of(copy.subject, panel.tab)
    if copy.edits == before.edits:
        return visitor.redirect(address, UNCHANGED, "info")
    return visitor.redirect(address, _REMOVED.format(part=panel.title) if action == "remove" else SAVED)
