"""What the console's buttons do. Each is in the audit log under the name of whoever pressed it."""

import contextlib
import secrets

from aiohttp import web

from bot.console import runs, wording
from bot.console.overviews import AGAIN, is_resendable, labels_of
from bot.console.pages import see_other
from bot.console.signing_in import page_before
from bot.console.visitor import Refused, Visitor, not_found
from bot.server.handling import NotYet, handled
from bot.server.rollouts import roll_back
from config.text import Text
from engine.approvals.authority import is_requester
from engine.contracts.request import Intervention, Request
from engine.nlp.masking import mask_numbers
from engine.state.db.statements import Conflict
from engine.state.repositories.examples import Example
from engine.state.repositories.switches import pause_of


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


async def pause(visitor: Visitor) -> web.Response:
    workflow, pauses = visitor.given.get("workflow") or None, visitor.given.get("action") == "pause"
    if not pauses and visitor.given.get("action") != "resume":
        raise Refused(400, wording.NOT_POSSIBLE)
    if pauses and workflow and workflow not in visitor.workspace.definitions.workflows:
        raise not_found()
    setting = visitor.store.switches.setting(pause_of(workflow), f"person:{visitor.person.id}" if pauses else None)
    await visitor.administer("paused" if pauses else "resumed", setting, workflow=workflow)
    return _done(page_before(visitor))


async def rollback(visitor: Visitor) -> web.Response:
    if not await roll_back(
        visitor.store, visitor.given.get("workflow", ""), f"person:{visitor.person.id}", visitor.now
    ):
        raise Refused(409, wording.NOT_POSSIBLE)
    return _done(page_before(visitor))


async def resend(visitor: Visitor) -> web.Response:
    """A copy, so that the first one keeps its true status. Asked for twice, it is made once."""
    store = visitor.store
    if (stored := await store.deliveries.get(visitor.given.get("delivery", ""))) is None:
        raise not_found()
    if not is_resendable(stored):
        raise Refused(409, wording.NOT_POSSIBLE)
    copy = stored.delivery.model_copy(update={"id": stored.delivery.id + AGAIN, "unique": False, "update_token": None})
    _, insertion = await store.deliveries.insertion(copy, stored.run_id, stored.owner, visitor.now)
    with contextlib.suppress(Conflict):
        await visitor.administer("resent", insertion._replace(is_guard=True), delivery=stored.delivery.id)
    await visitor.running.engine.outbox.dispatch()
    return _done("/console/deliveries")


async def label(visitor: Visitor) -> web.Response:
    store, workflow = visitor.store, visitor.given.get("workflow", "")
    stored = await store.events.get(visitor.given.get("message", ""))
    if not (stored and isinstance(stored.event, Request)) or workflow not in ("", *labels_of(visitor)):
        raise not_found()
    example = Example(stored.key[:10], workflow, stored.owner, visitor.now, mask_numbers(stored.event.text))
    learning = [await store.examples.insertion(example)] if workflow else []
    try:
        await visitor.administer("labelled", store.events.labelling(stored.key), *learning, workflow=workflow or None)
    except Conflict:
        raise Refused(409, wording.NOT_POSSIBLE) from None
    return _done("/console/unclear")
