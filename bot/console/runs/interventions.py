"""Cancelling and repairing a request. Each is in the audit log under the name of whoever did it."""

import secrets

from aiohttp import web

from bot.console import wording
from bot.console.runs import outcomes, people
from bot.console.runs.detail import detail
from bot.console.visitor import Refused, Visitor
from bot.server.handling import NotYet, handled
from config.people import Person
from config.text import Text
from engine.approvals.authority import is_requester
from engine.contracts.request import Intervention
from engine.i18n import _
from engine.i18n.wording import OR
from engine.run.state.run import Run

_LACKS_ROLE = _(
    "Nothing has been moved yet. This step is for the role “{role}”, which {name} does not have. "
    "Pick someone else, or press “Reassign anyway”."
)
_FAILED_AGAIN = _("It was tried again, and did not succeed.")
_STILL_TRYING = _("It is being tried again, and how that ends is not known yet. Open this page again in a moment.")
_SUCCEEDED = _("“{step}” has succeeded.")
_REASSIGNED = _("The step has been moved to {name}.")
_WHAT_WAS_DONE = {
    "resend": _("A new copy of the card is in the queue. Under “Cards” you can see whether it has arrived."),
    "start_again": _("This is the new request. It must be confirmed and approved anew."),
    "went_through": _("The step is recorded as done, on your word."),
    "skip": _("The step has been skipped."),
}


async def intervene(visitor: Visitor) -> web.Response:
    run, given = await visitor.run(visitor.request.match_info["run"]), visitor.given
    if not (visitor.is_operator or (is_requester(run, visitor.person) and not given.get("card"))):
        raise Refused(403, wording.NEEDS_ROLE.format(role=visitor.workspace.settings.operators))
    action = given.get("action", "")
    try:
        other = people.picked(visitor, given.get("other", "")) if action == "reassign" else None
    except Refused as refused:
        return await detail(visitor, refused.words, refused.status)
    if other and given.get("anyway") != other.id and (warning := _warning(visitor, run, other)):
        return await detail(visitor, warning, 409, warned=other.id)
    asked = Intervention(
        id=f"console {secrets.token_hex(16)}",
        person_id=visitor.person.id,
        run_id=run.id,
        action=action,
        card_id=given.get("card", ""),
        holder=given.get("holder", ""),
        other=other.id if other else "",
        reference=given.get("reference", "") if action == "went_through" else "",
    )
    return await _hand_in(visitor, run, asked)


def _warning(visitor: Visitor, run: Run, other: Person) -> Text | None:
    card = run.card(visitor.given.get("card", ""))
    roles = people.roles_of(run, card) if card and not card.outcome else []
    if not roles or any(role in other.roles for role in roles):
        return None
    return _LACKS_ROLE.format(name=other.name, role=OR.join(map(Text.same, roles)))


async def _hand_in(visitor: Visitor, run: Run, asked: Intervention) -> web.Response:
    try:
        event = await handled(visitor.running, asked)
    except NotYet:
        return await detail(visitor, wording.NOT_YET, 503)
    if event.outcome != "applied" or event.run_id is None:
        return await detail(visitor, wording.NOT_POSSIBLE, 409)
    for _at, record in await visitor.store.audit.of_run(run):
        if record.detail.get("id") == asked.id:
            reason = record.detail.get(f"reason_{visitor.language}") or record.detail["reason"]
            return await detail(visitor, Text.same(reason), 409)
    after = await outcomes.settled(visitor, event.run_id)
    return outcomes.told(visitor, after, _what_was_done(visitor, asked, after))


def _what_was_done(visitor: Visitor, asked: Intervention, run: Run) -> Text | None:
    if asked.action == "reassign":
        return _REASSIGNED.format(name=visitor.name_of(asked.other))
    card = run.card(asked.card_id)
    if not (asked.action in ("retry", "move") and run.plan and card and card.task_id in run.tasks and card.task_id):
        return _WHAT_WAS_DONE.get(asked.action)
    task, state = run.plan.task(card.task_id), run.tasks[card.task_id]
    if state.status == "done":
        return _SUCCEEDED.format(step=task.title)
    if state.trouble or state.status in ("failed", "skipped", "retrying"):
        return _FAILED_AGAIN
    return _STILL_TRYING if outcomes.is_busy(run) else None
