"""A card's button, pressed in the console. It is a click like any other, so the engine checks all of it again."""

import hashlib
import secrets

from aiohttp import web

from bot.console import wording
from bot.console.runs import outcomes, people
from bot.console.runs.detail import detail
from bot.console.runs.offers import Offer, offers_to
from bot.console.signing_in import page_before
from bot.console.visitor import Refused, Visitor
from bot.server.handling import Handling, NotYet, verdict_on
from config.text import Text
from engine.approvals import form_links
from engine.approvals.authority import is_requester, refusal_for
from engine.approvals.notices import actions_of
from engine.contracts.card import Action
from engine.contracts.form import Entry
from engine.contracts.request import COMMENT, Click
from engine.i18n import _, step_wording
from engine.i18n import wording as card_wording
from engine.run.state.run import Run

_TOO_LONG = _("That is {count:,} characters, and at most {most:,} fit. Please shorten it.")
_NEEDS_WORDS = _("Nothing has been sent yet. {question}")
_COMMENTED = _("Your comment is on the request.")
_SIGNER_ADDED = _("The signer has been added, and your card is still open.")
_OWN_ACTIONS = {COMMENT: step_wording.TASK_ACTIONS[COMMENT]} | card_wording.STATUS_ACTIONS


async def press(visitor: Visitor) -> web.Response:
    run = await visitor.run(visitor.request.match_info["run"])
    click = _click(visitor)
    # The same post once more, as after a double tap.
    if click.id in run.applied:
        return outcomes.told(visitor, run)
    try:
        action = _action(visitor, run, click)
        click = click.model_copy(update={"values": _values(visitor, action)})
        verdict = await verdict_on(visitor.running, click)
    except Refused as refused:
        return await detail(visitor, refused.words, refused.status)
    except NotYet:
        return await detail(visitor, wording.NOT_YET, 503)
    # A nudge is the one click that is answered when it is taken too.
    if not (verdict.is_taken or (click.action == "nudge" and click.id in verdict.run.applied)):
        return await detail(visitor, Text.same(verdict.reply) if verdict.reply else wording.NOT_POSSIBLE, 409)
    run = await outcomes.settled(visitor, run.id)
    return outcomes.told(visitor, run, _what_was_done(visitor, click, verdict), _next_page(visitor))


def _click(visitor: Visitor) -> Click:
    given = visitor.given
    post = repr([visitor.session, given.get("nonce") or secrets.token_hex(8), sorted(visitor.sent.items())])
    return Click(
        id=f"page {hashlib.sha256(post.encode()).hexdigest()}",
        channel=form_links.CHANNEL,
        account=visitor.person.id,
        card_id=given.get("card", ""),
        action=given["click"],
    )


def _action(visitor: Visitor, run: Run, click: Click) -> Action:
    """Raises Refused unless the page offers it."""
    if click.card_id == run.status_card and is_requester(run, visitor.person):
        if not visitor.speaks_for_self:
            raise Refused(403, wording.NOT_IN_THEIR_NAME)
        offered = actions_of(_OWN_ACTIONS, visitor.language)
    elif offer := next((one for one in offers_to(visitor, run) if one.card.id == click.card_id), None):
        if offer.refusal and not offer.action(click.action):
            raise Refused(403, offer.refusal)
        offered = offer.actions
    else:
        card = run.card(click.card_id)
        raise Refused(409, (card and refusal_for(run, card, visitor.person, click)) or wording.NOT_POSSIBLE)
    if action := next((one for one in offered if one.id == click.action and not one.opens_form), None):
        return action
    raise Refused(409, wording.NOT_POSSIBLE)


def _values(visitor: Visitor, action: Action) -> dict[str, Entry]:
    """Raises Refused. The engine would ask for missing words in chat, where nobody is looking."""
    words, most = visitor.sent.get("words", "").strip(), Offer.most_characters(action)
    if len(words) > most:
        raise Refused(422, _TOO_LONG.format(count=len(words), most=most))
    if action.form is None:
        return {"reason": words} if words and action.id == "reject" else {}
    if not words:
        raise Refused(422, _NEEDS_WORDS.format(question=action.form.label))
    return {action.form.key: people.picked(visitor, words).id if action.form.key == "person" else words}


def _what_was_done(visitor: Visitor, click: Click, verdict: Handling) -> Text | None:
    run = verdict.run
    if click.action == "ask" and run.contact:
        return step_wording.QUESTION_SENT.format(name=run.contact.name)
    card = run.card(click.card_id)
    known = {COMMENT: _COMMENTED, "add_signer": _SIGNER_ADDED, "nudge": Text.same(verdict.reply)}
    return known.get(click.action) or (card.outcome_for(visitor.person) if card else None)


def _next_page(visitor: Visitor) -> str | None:
    """Whoever works through what waits on their home page goes back to it."""
    return before if (before := page_before(visitor)).rstrip("/") == "/console" and "back" in visitor.given else None
