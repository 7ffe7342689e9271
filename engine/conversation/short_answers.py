"""A word or a choice typed under an open card, such as "yes", 同意 or "2": the click that it stands for."""

import re
from dataclasses import dataclass
from datetime import datetime

from config.people import Person
from engine.answers.requests.waiting import stored_runs
from engine.approvals import digests, notices
from engine.approvals.privacy import for_any_platform
from engine.contracts.answer import PREFIX
from engine.contracts.card import code_of
from engine.contracts.delivery import Recipient
from engine.contracts.request import Click, Request
from engine.conversation.card_words import WORDS, card_word
from engine.conversation.routed import RoutedEvent, principal_of, reply
from engine.i18n import wording
from engine.nlp.spans import normalise
from engine.run.state.question import Notice, Question
from engine.run.state.run import Run
from engine.state.store import Store

# A decision, and then its reason or what is filled in with it.
_WITH_WORDS = {
    word: re.compile(rf"(?:{WORDS[word]}) ?[,:，：。.] ?(?P<reason>.+)", re.IGNORECASE | re.DOTALL)
    for word in ("reject", "approve", "done")
}
_ORDINALS = ("1|first|一", "2|second|二", "3|third|三", "4|fourth|四")
_NTH = [re.compile(rf"(?:the |第)?(?:{words})(?: one|个|项|条)?[.。]?") for words in _ORDINALS]
# Where an input is asked for, a bare figure may be a value.
_IN_WORDS = re.compile("第|first|second|third|fourth")
_LONGEST_LABEL = 200


@dataclass(frozen=True)
class ShortAnswer:
    click: Click
    # False if it must be shown back before it decides anything.
    is_certain: bool = True


@dataclass(frozen=True)
class _Option:
    run: Run
    card: Question
    action: str


@dataclass(frozen=True)
class ShortAnswers:
    store: Store

    async def route(
        self, request: Request, person: Person, typed_at: datetime, *, is_prompted: bool
    ) -> ShortAnswer | RoutedEvent | None:
        """None if the message is something else. `is_prompted` is true after a button has asked them for words."""
        text = normalise(request.text)
        if request.files or len(text) > _LONGEST_LABEL:
            return None
        word = card_word(text)
        reason = ""
        for decision, pattern in {} if word else _WITH_WORDS.items():
            # After a question of a step's, "done, with a new cable" is its answer.
            if (found := pattern.fullmatch(request.text.strip())) and (decision == "reject" or not is_prompted):
                word, reason = decision, found["reason"]
        if word and not request.place and (meant := await self._by_word(word, reason, request, person, typed_at)):
            return meant
        recent = None if is_prompted else await self.store.runs.last_dealt_with(principal_of(person))
        for card in recent.run.open_questions if recent else []:
            is_theirs = card.kind in ("clarification", "form", "confirmation") and card.opened_at <= typed_at
            if is_theirs and (action := _named(card, text)):
                return ShortAnswer(Click(**request.origin, card_id=card.id, action=action))
        return None

    async def _offered_under(self, card_id: str, person: Person) -> str | None:
        """The one thing that an answer offers. Under a passage, "yes" does not mean that it was the wrong one."""
        to = Recipient(kind="person", id=person.id)
        offer = await self.store.deliveries.first_in_slot(card_id, to) if card_id.startswith(PREFIX) else None
        card, answer = (offer.message.card, offer.message.answer) if offer else (None, None)
        return card.actions[0].id if card and card.actions and answer and answer.source != "documents" else None

    async def _by_word(
        self, word: str, reason: str, request: Request, person: Person, typed_at: datetime
    ) -> ShortAnswer | RoutedEvent | None:
        last = await self.store.deliveries.last_slot(Recipient(kind="person", id=person.id), typed_at)
        if word == "yes" and last and (action := await self._offered_under(last, person)):
            return ShortAnswer(Click(**request.origin, card_id=last, action=action))
        runs = await stored_runs(self.store, await self.store.waits.runs_waiting_for([person.id]))
        for run in runs:
            for read_back in run.open_read_backs:
                if read_back.question.id == last and (action := _on_read_back(word, read_back.action)):
                    return ShortAnswer(Click(**request.origin, card_id=last, action=action))
        cards = [(run, card) for run in runs for card in run.open_questions if person.id in _awaited(card)]
        asked = [card for _, card in cards if card.asks_the_requester]
        # It is the answer to that question, whatever else waits.
        if question := next((card for card in asked if card.id == last), None):
            is_a_yes = word in ("confirm", "yes", "ok") and question.ask and len(question.ask.choices) == 1
            click = Click(**request.origin, card_id=question.id, action=next(iter(question.actions), ""))
            return ShortAnswer(click) if is_a_yes else None
        seen = [(run, card) for run, card in cards if card.opened_at <= typed_at]
        options = [_Option(run, card, action) for run, card in seen if (action := _on_card(word, card))]
        if named_kind := {"approve": "approval", "confirm": "confirmation"}.get(word):
            options = [option for option in options if option.card.kind == named_kind or option.card.id == last]
        is_under_one = any(option.card.id == last for option in options)
        # After anything else, a yes may be the answer to that.
        if not options or (word in ("yes", "ok") and not is_under_one):
            return None
        if options[1:]:
            return RoutedEvent("which_card", [reply(request, person, _which(options))])
        (option,) = options
        # A card that has just arrived may have come between a question of theirs and their answer to it.
        is_plain = word in ("approve", "reject", "done") or (word != "ok" and not asked)
        is_certain = not option.card.is_a_step or (is_under_one and is_plain and not reason)
        click = Click(**request.origin, card_id=option.card.id, action=option.action, values={"reason": reason})
        return ShortAnswer(click, is_certain)


def _awaited(card: Question) -> list[str]:
    return [person.id for person in card.awaited]


def _on_card(word: str, card: Question) -> str | None:
    if word in ("approve", "confirm", "yes", "ok"):
        return {"approval": "approve", "confirmation": "confirm"}.get(card.kind)
    return word if (word, card.kind) in (("reject", "approval"), ("done", "task")) else None


def _on_read_back(word: str, decision: str) -> str | None:
    if word == "no":
        return "cancel"
    # 同意 under "Reject this?" may well be a change of mind.
    return "confirm" if word in ("confirm", "yes", "ok") or decision.startswith(word) else None


def _named(card: Question, text: str) -> str | None:
    """The button with this very label or, among choices, with this number."""
    labelled = [
        action
        for action, label in card.actions.items()
        if text.strip("“”\"'.。") in {normalise(words).rstrip(".") for words in label.variants.values()}
    ]
    if len(labelled) == 1:
        return labelled[0]
    place = next((at for at, nth in enumerate(_NTH) if nth.fullmatch(text)), None)
    if (
        place is not None
        and card.ask
        and card.ask.choices[place:]
        and (card.ask.input is None or _IN_WORDS.search(text))
    ):
        return list(card.actions)[place]
    return None


def _which(options: list[_Option]) -> Notice:
    lines = [
        wording.CARD_TO_NAME.format(
            words=option.card.actions[option.action],
            code=code_of(option.card.id),
            line=for_any_platform(digests.line_of(option.run), option.run),
        )
        for option in options[: notices.MAX_OFFERS]
    ]
    return Notice(body=wording.WHICH_CARD, notes=lines)
