"""Who may use the page of a card: the bearer of its link, or someone who is signed in and was sent the card."""

from dataclasses import dataclass, replace
from urllib.parse import urlencode

from aiohttp import web

from bot.console import wording
from bot.console.signing_in import visitor_of
from bot.console.visitor import Refused, Visitor, not_found
from bot.server.link_page import is_shut_out
from bot.wiring import Running
from config.people import Person
from config.text import Text
from engine.approvals import form_links, notices
from engine.approvals.authority import is_requester, was_asked
from engine.contracts.card import Action
from engine.contracts.form import SUBMIT
from engine.contracts.request import BLANK_FORM
from engine.conversation.blank_forms import blank_form
from engine.i18n import _
from engine.i18n.wording import NOT_BY_LINK
from engine.run.state.question import Question
from engine.run.state.run import Run, run_id_of

_BAD_LINK = _("This link is not valid, or has expired. Please use the card in chat.")
_NOT_VOUCHED = _("To decide or do a step here, write “console” to the bot yourself, and sign in with its link.")
_KEPT_IN_CHAT = _("This request has sensitive details, so please use its card in chat.")


@dataclass(frozen=True)
class Access:
    run: Run
    card: Question
    person: Person
    # One of these: the link that they came by, or their session.
    grant: form_links.Grant | None = None
    visitor: Visitor | None = None

    @property
    def token(self) -> str:
        """What a signed-in person's forms must carry. A link is a secret itself."""
        return self.visitor.form_token if self.visitor else ""

    @property
    def reader(self) -> Person:
        """The person, in the language that they read this page in."""
        return self.visitor.reader if self.visitor else self.person

    @property
    def path(self) -> str:
        return self.grant.path(self.run) if self.grant else path_of(self.card)

    def to(self, run: Run, card: Question) -> "Access":
        return replace(self, run=run, card=card, grant=self.grant and replace(self.grant, card_id=card.id))


def path_of(card: Question) -> str:
    return f"{form_links.PATH}?{urlencode({'card': card.id})}"


def actions_on(run: Run, card: Question, person: Person) -> list[Action]:
    """None once their copy is closed."""
    shown = notices.card_message(run, card, person).card
    return shown.actions if shown else []


async def access_of(running: Running, request: web.Request) -> Access:
    """Raises Refused."""
    card_id = request.query.get("card", "")
    stored = await running.store.runs.get(run_id_of(card_id)) if card_id.replace("-", "").isalnum() else None
    card = stored.run.card(card_id) if stored else None
    if "key" in request.query:
        access = await _by_link(running, request.query["key"], stored.run, card) if stored and card else None
        if access is None:
            running.engine.note(form_links.CHANNEL, "form", "refused")
            raise Refused(403, _BAD_LINK)
        return access
    visitor = await _signed_in(running, request)
    if not (stored and card and was_asked(card, visitor.person)):
        raise not_found()
    if refusal := refusal_to(visitor, stored.run, card):
        raise Refused(403, refusal)
    return Access(stored.run, card, visitor.person, visitor=visitor)


async def access_to_blank(running: Running, request: web.Request) -> Access:
    """To the form of a new request. Raises Refused."""
    visitor = await _signed_in(running, request)
    card_id = BLANK_FORM + request.match_info["workflow"]
    if (blank := blank_form(card_id, visitor.person, visitor.workspace, visitor.now)) is None:
        raise not_found()
    if not visitor.speaks_for_self:
        raise Refused(403, wording.NOT_IN_THEIR_NAME)
    run, card = blank
    # The same for each post of a session, so that a file which was uploaded with one is found by the next.
    run.seed = visitor.session
    return Access(run, card, visitor.person, visitor=visitor)


async def _signed_in(running: Running, request: web.Request) -> Visitor:
    if (visitor := await visitor_of(running, request)) is None:
        raise Refused(401, wording.SIGN_IN)
    await visitor.refuse_if_shut_out()
    return visitor


async def _by_link(running: Running, key: str, run: Run, card: Question) -> Access | None:
    workspace = running.company.workspace
    grant = form_links.grant_of(key, run, card, running.clock.now())
    if not (grant and form_links.link_for(grant, run, card, workspace.settings)):
        return None
    person = workspace.directory.get(grant.person_id)
    return Access(run, card, person, grant) if person and not await is_shut_out(running, person) else None


def refusal_to(visitor: Visitor, run: Run, card: Question) -> Text | None:
    """A session began with a link too, so it can do no more than a card's link can."""
    if not form_links.may_click(run, card, SUBMIT):
        return wording.HIGH_RISK if run.plan and run.plan.is_high_risk else NOT_BY_LINK
    # An operator can print a link for anyone, and must not stand in for an approver.
    if card.task_id and not visitor.is_vouched_for:
        return _NOT_VOUCHED
    if card.kind == "question" and not visitor.speaks_for_self:
        return wording.NOT_IN_THEIR_NAME
    return _KEPT_IN_CHAT if run.keep_off and not is_requester(run, visitor.person) else None
