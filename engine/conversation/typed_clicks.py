"""Words that stand for a click, or that a click has asked for."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from config.people import Person
from config.text import Text
from engine.contracts import answer, events
from engine.contracts.card import CODE_CHARACTERS
from engine.contracts.draft import Entering
from engine.contracts.request import Click, Request
from engine.conversation.clicks import Clicks
from engine.conversation.entries import ENTERING
from engine.conversation.messages import Messages
from engine.conversation.open_cards import typed_click
from engine.conversation.referrals.clicks import Referring, referring
from engine.conversation.routed import RoutedEvent, reply
from engine.conversation.teaching import Teaching
from engine.i18n import wording
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.interrogatives import is_worded_as_question
from engine.nlp.spans import normalise
from engine.run.machine.step import recipient_for
from engine.run.state.question import QUESTION_MARK, Question
from engine.run.state.run import run_id_of
from engine.state.repositories.events import StoredEvent
from engine.state.store import Store

# How long after a button that needs words the next message is taken for them: at once, or once it is shown back.
_PROMPT_LASTS, _READ_BACK_PROMPT_LASTS = timedelta(minutes=10), timedelta(hours=12)
_TYPED = re.compile(rf"(?P<action>.{{1,80}}?) ?(?P<code>[0-9a-f]{{{CODE_CHARACTERS}}})(?![0-9a-z])[ ,:]*(?P<rest>.*)")
_DECISIONS = {normalise(word) for label in wording.DIGEST_WORDS.values() for word in label.variants.values()}
_SPEAK = ("ask", "comment", "reply")


@dataclass(frozen=True)
class TypedClicks:
    store: Store
    messages: Messages
    teaching: Teaching
    clicks: Clicks

    async def typed(self, request: Request, person: Person) -> Click | RoutedEvent | None:
        """ "Approve 3fa9c1" is a click on the card with that code, if this person was sent one."""
        if click := await typed_click(request, self.clicks.handlers, self.store):
            return click
        if not (typed := _TYPED.fullmatch(normalise(request.text))):
            return None
        if (card := await self.store.deliveries.card_ending_in(typed["code"], recipient_for(person, None))) is None:
            is_decision = typed["action"] in _DECISIONS and not typed["rest"]
            unknown = wording.UNKNOWN_CODE.format(code=typed["code"])
            return RoutedEvent("unknown_card", [reply(request, person, unknown)]) if is_decision else None
        stored = await self.store.runs.get(run_id_of(card.id))
        question = stored and stored.run.card(card.id)
        shown = {action.id: Text.same(action.label) for action in card.actions if card.id.startswith(answer.PREFIX)}
        labels = (
            (question and question.actions)
            or shown
            or dict(await self.teaching.actions_on(card.id))
            or wording.DIGEST_WORDS
        )
        named = {
            normalise(word).rstrip("."): key
            for key, label in labels.items()
            for word in (key, *label.variants.values())
        }
        at = request.text.lower().find(typed["code"])
        words = request.text[at + CODE_CHARACTERS :].lstrip(" ,:，：") if at >= 0 else typed["rest"]
        action = named.get(typed["action"].rstrip("."), "unknown")
        return Click(**request.origin, card_id=card.id, action=action, values={"reason": words})

    async def under_a_question(self, request: Request, person: Person, typed_at: datetime) -> Click | None:
        """Words that are typed straight under an approver's or a colleague's question may be its answer."""
        if request.place or request.files or not request.text.strip():
            return None
        deliveries, chat = self.store.deliveries, recipient_for(person, None)
        if not await deliveries.has_slot_with(QUESTION_MARK, chat):
            return None
        last = await deliveries.last_slot(chat, typed_at) or ""
        if QUESTION_MARK in last and (referred := await self._referring(last, typed_at)):
            return referred.reply_under(last, request, person)
        if QUESTION_MARK in last and await self._open_card(last):
            return Click(**request.origin, card_id=last, action="reply", values={"text": request.text})
        return None

    async def answered(self, click: Click, request: Request, person: Person, now: datetime) -> RoutedEvent | None:
        """What a message does as the words of this click. None if it is a new request instead."""
        if referred := await self._referring(click.card_id, now):
            return await self._for_a_colleague(referred, click, request.text, person)
        if click.action in _SPEAK and await self.messages.may_be_a_request(request.text):
            return await self.tentative(click.model_copy(update={"values": {"reason": request.text}}), person, now)
        if _asks_for_a_reason(click):
            return await self.tentative(click, person, now)
        if click.action not in (*_SPEAK, *ENTERING) and await self.messages.is_new_request(request.text, click.action):
            return None
        routed = await self.clicks.route(click, person, now, is_typed=True)
        # Words that finish a step are shown back, with a way to call them a request. Others would be swallowed.
        is_swallowed = any(
            isinstance(event, events.Clicked) and event.may_be_a_request and event.entered and event.entered.question
            for event in routed.events
        )
        return None if is_swallowed else routed

    async def _for_a_colleague(
        self, referred: Referring, click: Click, text: str, person: Person
    ) -> RoutedEvent | None:
        """Words that may be the expert's own business reach the asker only once they have been shown back."""
        is_in_doubt = click.is_uncertain or person.id in referred.referral.unsent or _may_be_their_own(text)
        is_in_doubt = is_in_doubt or await self.messages.may_be_a_request(text)
        if is_in_doubt and not referred.awaits(person):
            return None
        click = click.model_copy(update={"is_uncertain": is_in_doubt})
        return await self.clicks.route(click, person, referred.now, is_typed=True)

    async def _referring(self, card_id: str, now: datetime) -> Referring | None:
        return await referring(card_id, self.messages.workspace, self.store, now)

    async def prompted(self, stored: StoredEvent, request: Request, person: Person) -> Click | None:
        """The click whose words this message may be."""
        click = await self.store.events.open_prompt(stored, stored.received_at - _READ_BACK_PROMPT_LASTS)
        card = await self._open_card(click.card_id) if click else None
        if click and not (card and (_asks_for_a_reason(click) or click.action in ENTERING)):
            referred = await self._referring(click.card_id, stored.received_at)
            late = click.model_copy(update={"is_uncertain": True}) if referred and referred.awaits(person) else None
            click = await self.store.events.open_prompt(stored, stored.received_at - _PROMPT_LASTS) or late
        if click is None or request.place:
            return None
        if card and card.forms and click.action in ENTERING:
            return _continued(click, request, card.entering.get(person.id))
        if request.files or not request.text.strip():
            return None
        return click.model_copy(update=request.origin | {"values": {"reason": request.text}, "from_home": False})

    async def _open_card(self, card_id: str) -> Question | None:
        stored = await self.store.runs.get(run_id_of(card_id))
        return next((card for card in stored.run.open_questions if card.id == card_id), None) if stored else None

    async def tentative(self, click: Click, person: Person, now: datetime) -> RoutedEvent:
        """A decision that was read from a message is shown back, and waits for a click."""
        routed = await self.clicks.route(click.model_copy(update={"is_uncertain": True}), person, now, is_typed=True)
        if not (routed.outcome == "applied" and isinstance(event := routed.events[0], events.Clicked)):
            return routed
        is_request = click.action in _SPEAK or (
            bool(click.typed) and await self.messages.is_new_request(click.typed, click.action)
        )
        event = event.model_copy(update={"click": click, "is_tentative": True, "may_be_a_request": is_request})
        # The next message may be the reason, typed better.
        return RoutedEvent("prompted_again", run=routed.run, events=[event])


def _may_be_their_own(text: str) -> bool:
    """A question, a cancellation or a decision."""
    acts = read_act(text)
    return is_worded_as_question(text) or acts.asks + acts.of(Act.CANCELLATION, Act.DECISION, Act.FOLLOW_UP) >= 0.5


def _asks_for_a_reason(click: Click) -> bool:
    return click.action in wording.PROMPTS and wording.PROMPTS[click.action][0] == "reason"


def _continued(click: Click, request: Request, so_far: Entering | None) -> Click | None:
    """A message as the next entry of a step. A file is for it only if one has been asked for."""
    if (request.files and not (so_far and so_far.wants_file)) or not (request.files or request.text.strip()):
        return None
    said = {"files": {"": request.files}, "said": ""} if request.files else {"files": {}, "said": request.text}
    fresh = {"values": {}, "attachments": {}, "continues": True, "from_home": False, "update_token": None}
    return click.model_copy(update=request.origin | said | fresh)
