"""The open cards that someone has on a request, as the console offers them."""

import secrets
from dataclasses import dataclass, field

from bot.console import wording
from bot.console.forms.access import path_of, refusal_to
from bot.console.runs.people import suggested
from bot.console.visitor import Visitor
from config.text import Text
from engine.approvals import form_links, notices
from engine.approvals.authority import is_requester, was_asked
from engine.approvals.privacy import redacted
from engine.contracts.card import Action
from engine.contracts.delivery import Message
from engine.contracts.request import COMMENT, MAX_MESSAGE_CHARACTERS
from engine.run.machine.decisions import MAX_REASON_CHARACTERS
from engine.run.state.question import Question
from engine.run.state.run import Run


@dataclass(frozen=True)
class Offer:
    card: Question
    message: Message
    # Those that may be taken here. Where there are others, `refusal` says why they may not.
    actions: list[Action]
    refusal: Text | None
    # True while sensitive details are hidden that they must see before they decide.
    is_veiled: bool
    people: list[str]
    # Of one drawing of the page, so that posting it twice is one click.
    nonce: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def form_path(self) -> str:
        return path_of(self.card)

    @property
    def takes_comments(self) -> bool:
        return self.action(COMMENT) is not None

    def action(self, name: str) -> Action | None:
        return next((action for action in self.actions if action.id == name), None)

    @staticmethod
    def most_characters(action: Action) -> int:
        return MAX_MESSAGE_CHARACTERS if action.form and action.form.key != "reason" else MAX_REASON_CHARACTERS


def offers_to(visitor: Visitor, run: Run, *, unveiled: bool = False) -> list[Offer]:
    """A ticket is none: an operator has it as an intervention, and a tool's owner has it in chat."""
    cards = [card for card in run.open_questions if card.kind != "escalation"]
    mine = [card for card in cards if was_asked(card, visitor.person)]
    return [_offer(visitor, run, card, unveiled) for card in mine if not card.outcome_for(visitor.person)]


def _offer(visitor: Visitor, run: Run, card: Question, unveiled: bool) -> Offer:
    message = notices.card_message(run, card, visitor.reader)
    assert message.card
    offered = list(message.card.actions)
    if box := message.card.form:
        offered.insert(0, Action(id=box.action, label=box.button, form=box))
    refusal = refusal_to(visitor, run, card)
    actions = [] if refusal else [action for action in offered if form_links.may_click(run, card, action.id)]
    has_secrets = bool(run.secrets) and not is_requester(run, visitor.person)
    is_hidden = has_secrets and not (unveiled and actions)
    return Offer(
        card=card,
        message=redacted(message, run.secrets) if is_hidden else message,
        actions=actions,
        refusal=refusal or (None if actions == offered else wording.HIGH_RISK),
        is_veiled=is_hidden and bool(actions),
        people=suggested(visitor, run, card) if card.is_a_step else [],
    )
