"""Holding writes back, and letting them go again."""

from aiohttp import web

from bot.console import wording
from bot.console.signing_in import page_before
from bot.console.visitor import Refused, Visitor, not_found
from engine.i18n import _
from engine.state.repositories.switches import pause_of

_PAUSED = _("The pause holds within a second. A call that has begun is not stopped.")
_RESUMED = _("The pause is lifted, and the requests that waited for it go on.")
_STILL_PAUSED = _("That pause is lifted, but another still holds writes back.")


async def pause(visitor: Visitor) -> web.Response:
    workflow, action = visitor.given.get("workflow") or None, visitor.given.get("action")
    switches, back = visitor.store.switches, page_before(visitor)
    if action == "pause":
        if workflow and workflow not in visitor.workspace.definitions.workflows:
            raise not_found()
        setting = switches.setting(pause_of(workflow), f"person:{visitor.person.id}")
        await visitor.administer("paused", setting, workflow=workflow)
        return visitor.redirect(back, _PAUSED, "info")
    if action != "resume":
        raise Refused(400, wording.NOT_POSSIBLE)
    await visitor.administer("resumed", switches.setting(pause_of(workflow), None), workflow=workflow)
    is_still_paused = switches.is_paused(workflow) if workflow else bool(switches.pauses)
    return visitor.redirect(back, _STILL_PAUSED, "warn") if is_still_paused else visitor.redirect(back, _RESUMED)
