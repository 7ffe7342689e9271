"""The cards of a question that is passed on. The id of each names the question's event and the card's part."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from config.people import Person
from config.text import Text
from engine.approvals import notices
from engine.contracts.answer import PREFIX
from engine.contracts.card import Card, CardKind
from engine.contracts.delivery import Delivery, Recipient
from engine.contracts.hashes import short_hash
from engine.contracts.referral import Referral, Unsent
from engine.i18n import _, step_wording
from engine.run.machine.read_backs import NEW_REQUEST
from engine.run.machine.step import reply_id
from engine.run.state.question import QUESTION_MARK, Notice

ASK_PERSON, REPLY, CANNOT, CONFIRM = "ask_person", "reply", "cannot_answer", "confirm"
KEEP, DO_NOT_KEEP = "keep", "dismiss"
QUESTION, _ANSWER = _("The question"), _("The answer")
_FROM = _("A question from {name}")
_BEFORE = _("They had asked")
_GOES_BACK = _("Your answer goes to them, with your name.")
_CANNOT = _("I cannot answer")
_KEEP_TITLE = _("Keep this answer for the next person who asks?")
_EVERYONE_READS = _("If you keep it, all colleagues may read the question and the answer, word for word as below.")
_KEEP_ACTIONS = {KEEP: _("Keep it"), DO_NOT_KEEP: _("Do not keep it")}
_IS_IT_THE_ANSWER = _("Is this your answer?")
_READ_BACK_ACTIONS = {CONFIRM: _("Yes, send it"), NEW_REQUEST: _("No, it is something else")}


@dataclass(frozen=True)
class ReferralCard:
    id: str
    kind: CardKind
    notice: Notice
    actions: Mapping[str, Text]

    def to(self, person: Person) -> Delivery:
        actions = notices.actions_of(self.actions, person.language)
        hint = notices.typed_answers(actions, self.id, person.language)
        card = Card(id=self.id, kind=self.kind, actions=actions, typed_answers=hint)
        message = notices.render(self.notice, person.language).model_copy(update={"card": card})
        to = Recipient(kind="person", id=person.id)
        return Delivery(id=reply_id(f"{self.id} {person.id}"), to=to, message=message, slot=self.id)


def referral_id_of(card_id: str) -> str:
    return card_id.removeprefix(PREFIX).partition("-")[0]


def _card_id(referral: Referral, part: str, mark: str = QUESTION_MARK) -> str:
    """The usual mark tells that words which are typed under the card may be for it."""
    return f"{PREFIX}{referral.id}{mark}{short_hash(f'{referral.id} {part}')}"


def question_card(referral: Referral, asker: Person) -> ReferralCard:
    earlier = [(_BEFORE, Text.same(text)) for text in referral.earlier]
    title, question = _FROM.format(name=asker.name), Text.same(referral.question)
    notice = Notice(title=title, body=question, fields=earlier, notes=[_GOES_BACK])
    return ReferralCard(_card_id(referral, "ask"), "question", notice, {REPLY: step_wording.REPLY, CANNOT: _CANNOT})


def read_back_card(referral: Referral, unsent: Unsent) -> ReferralCard:
    fields = [(QUESTION, Text.same(referral.question))]
    notice = Notice(title=_IS_IT_THE_ANSWER, body=Text.same(unsent.words), fields=fields)
    return ReferralCard(_card_id(referral, unsent.message_id), "inquiry", notice, _READ_BACK_ACTIONS)


def keep_card(referral: Referral) -> ReferralCard:
    fields = [(QUESTION, Text.same(referral.question)), (_ANSWER, Text.same(referral.answer))]
    notice = Notice(title=_KEEP_TITLE, body=_EVERYONE_READS, fields=fields)
    return ReferralCard(_card_id(referral, "keep", "-"), "inquiry", notice, _KEEP_ACTIONS)


def closed(shown: Delivery, outcome: str, update_token: str | None) -> Delivery:
    """What replaces a card that has been sent."""
    assert shown.message.card
    card = Card(id=shown.message.card.id, kind=shown.message.card.kind, outcome=outcome)
    message = shown.message.model_copy(update={"card": card, "answer": None})
    changes = {"id": f"{shown.id}-closed", "message": message, "purpose": "outcome", "update_token": update_token}
    return shown.model_copy(update=changes)


def plain(words: str) -> str:
    """Without the control characters that no sheet can hold."""
    return re.sub(r"[\x00-\x08\x0b-\x1f]", "", words).strip()
