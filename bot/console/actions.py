"""What the console's buttons do. Each is in the audit log under the name of whoever pressed it."""

import secrets

from aiohttp import web

from bot.console import runs, wording
from bot.console.pages import see_other
from bot.console.visitor import Refused, Visitor
from bot.server.handling import NotYet, handled
from config.text import Text
from engine.approvals.authority import is_requester
from engine.contracts.request import Intervention


def _done(address: str) -> web.Response:
    return see_other(f"{address.partition('?')[0]}?done=1")


async def on_run(visitor: Visitor) -> web.Response:
    run, given = await visitor.run(visitor.request.match_info["run"]), visitor.given
    if not (visitor.is_operator or (is_requester(run, visitor.person) and not given.get("card"))):
        raise Refused(403, wording.NEEDS_ROLE.format(role=visitor.workspace.settings.operators))
    named = [person.id for person in visitor.workspace.directory.named(given.get("other", ""))]
    asked = Intervention(
        id=f"console {secrets.token_hex(16)}",
        person_id=visitor.person.id,
        run_id=run.id,
        action=given.get("action", ""),
        card_id=given.get("card", ""),
        holder=given.get("holder", ""),
        other=named[0] if len(named) == 1 else given.get("other", ""),
    )
    try:
        event = await handled(visitor.running, asked)
    except NotYet:
        return await runs.detail(visitor, wording.NOT_YET, 503)
    if event.outcome != "applied":
        return await runs.detail(visitor, wording.NOT_POSSIBLE, 409)
    for _, record in await visitor.store.audit.of_run(run):
        if record.detail.get("id") == asked.id:
            reason = record.detail.get(f"reason_{visitor.language}") or record.detail["reason"]
            return await runs.detail(visitor, Text.same(reason), 409)
    return _done(f"/console/runs/{event.run_id}")
