"""What a click does to a question that is passed on. Of two clicks at once, the later is routed again."""

import asyncio
import logging
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice

from config.kept_answers import FILE, keep_answer
from config.people import Person
from config.problems import WorkspaceError
from config.text import Text
from config.workspace import Workspace
from engine.approvals import inquiries, notices
from engine.contracts.answer import PREFIX, Provenance
from engine.contracts.delivery import Delivery
from engine.contracts.events import Record, Undelivered
from engine.contracts.referral import Referral, Unsent
from engine.contracts.request import MAX_MESSAGE_CHARACTERS, Click, Request
from engine.conversation.card_words import card_word
from engine.conversation.referrals import cards, privacy
from engine.conversation.referrals.offers import NOBODY, experts_for
from engine.conversation.routed import RoutedEvent, principal_of, prompt, reply
from engine.i18n import _, wording
from engine.i18n.punctuation import COMMA, SENTENCES
from engine.nlp.spans import normalise
from engine.run.effects import AddEvent, Deliver, SaveReferral
from engine.run.machine.read_backs import NEW_REQUEST
from engine.run.machine.step import recipient_for, reply_id
from engine.run.state.question import Notice
from engine.state.store import Store

log = logging.getLogger(__name__)

_WORKING_DAYS_TO_ANSWER = 3
_ON_READ_BACK = {"yes": cards.CONFIRM, "confirm": cards.CONFIRM, "ok": cards.CONFIRM, "no": NEW_REQUEST}

_PASSED_ON = _("Passed on")
_ASKED = _("I have asked {names}, and will bring you the answer.")
_ANSWER_FROM = _("An answer from {name}")
_ANSWERED_BY = _("Answered by {name}")
_SENT = _("Your answer has gone to {name}.")
_PASSED = _("You cannot answer")
_NO_ANSWER = _("I have no answer for you: {names} could not answer, or could not be reached.")
_NOT_IN_TIME = _("I have no answer for you: {names} did not reply within {count} working days. You can ask again.")
_LAPSED = _("Closed without an answer")
_KEPT = _("Kept for the next person who asks.")
_NOT_KEPT = _("Not kept")
_NOT_WRITTEN = _("I could not keep it. An operator can mend this, and you can then press the button again: {problem}")
_DEALT_WITH = _("That has been dealt with already.")


@dataclass
class Referring:
    """One event, and what it does to one referral."""

    workspace: Workspace
    store: Store
    referral: Referral
    asker: Person
    now: datetime
    routed: RoutedEvent = field(default_factory=lambda: RoutedEvent("referral"))

    async def clicked(self, click: Click, person: Person, *, is_typed: bool, is_dry_run: bool) -> RoutedEvent:
        referral, card_id, action = self.referral, click.card_id, click.action
        unsent = referral.unsent.get(person.id)
        may_keep = referral.status == "answered" and referral.answered_by == person.id
        if person.id not in ([referral.asker] if card_id == PREFIX + referral.id else referral.people):
            return _refused(click, person, wording.NOT_YOURS)
        if card_id == PREFIX + referral.id and action == cards.ASK_PERSON and referral.status == "offered":
            await self._ask(click)
        elif card_id == self._question.id and action == cards.REPLY and person in self._awaited:
            return await self._replied(click, person, is_typed=is_typed)
        elif card_id == self._question.id and action == cards.CANNOT and person in self._awaited:
            self._close_for(person, _PASSED, click)
            self._pass(person)
        elif unsent and card_id == cards.read_back_card(referral, unsent).id:
            self._read_back(click, person, unsent)
        elif card_id == cards.keep_card(referral).id and may_keep:
            return await self._keep(click, person, is_dry_run=is_dry_run)
        if not self.routed.effects:
            return _refused(click, person, _DEALT_WITH if action != "unknown" else wording.UNKNOWN_CARD)
        return self._saved()

    def undelivered(self, event: Undelivered) -> RoutedEvent:
        person = self.workspace.directory.get(event.person_id)
        if event.waits or person is None or person not in self._awaited:
            return self.routed
        self._pass(person)
        return self._saved()

    def lapsed(self) -> RoutedEvent:
        """It has no effects while an answer may still come. Someone whose row is only missing may be back."""
        referral, left = self.referral, self.workspace.directory.left
        is_late = referral.due_at is not None and referral.due_at <= self.now
        is_deserted = all(name in left or name in referral.passed for name in referral.people)
        if not (is_late or is_deserted or referral.asker in left):
            return self.routed
        awaited = self._awaited
        self._close_all(_LAPSED)
        late = _NOT_IN_TIME.format(names=notices.names(awaited, COMMA), count=_WORKING_DAYS_TO_ANSWER)
        self._give_up(late if awaited else None)
        return self._saved()

    def awaits(self, person: Person) -> bool:
        return person in self._awaited

    def reply_under(self, card_id: str, request: Request, person: Person) -> Click | None:
        """Words that are typed straight under the question, or under their own words read back."""
        unsent = self.referral.unsent.get(person.id)
        shown = cards.read_back_card(self.referral, unsent) if unsent else self._question
        if not (self.awaits(person) and card_id == shown.id):
            return None
        values = {"text": request.text}
        return Click(**request.origin, card_id=self._question.id, action=cards.REPLY, values=values, is_uncertain=True)

    @property
    def _question(self) -> cards.ReferralCard:
        return cards.question_card(self.referral, self.asker)

    @property
    def _awaited(self) -> list[Person]:
        ids = [name for name in self.referral.people if name not in self.referral.passed]
        return list(filter(None, map(self.workspace.directory.get, ids))) if self.referral.status == "asked" else []

    async def _ask(self, click: Click) -> None:
        people = experts_for(" ".join([self.referral.question, *self.referral.earlier]), self.asker, self.workspace)
        self._change(status="asked", people=[person.id for person in people], due_at=self._deadline(people))
        offer = await self.store.deliveries.first_in_slot(click.card_id, recipient_for(self.asker, None))
        if offer:
            self._close(offer, self.asker, _PASSED_ON if self._awaited else wording.NOT_DELIVERED, click)
        if self._awaited:
            self._send(reply(click, self.asker, _ASKED.format(names=notices.names(self._awaited, COMMA))))
            self._send(*map(self._question.to, self._awaited))
        else:
            self._give_up(NOBODY)

    def _deadline(self, people: list[Person]) -> datetime:
        """By the calendar that gives them longest."""
        deadlines = [self.now]
        for office in (self.workspace.settings.offices[person.office] for person in people):
            days = (self.now.astimezone(office.zone) + timedelta(days=count) for count in range(1, 366))
            working = (day for day in days if office.working_days.is_working(day.date()))
            deadlines += islice(working, _WORKING_DAYS_TO_ANSWER)
        return max(deadlines).astimezone(self.now.tzinfo)

    async def _replied(self, click: Click, person: Person, *, is_typed: bool) -> RoutedEvent:
        words = cards.plain(click.words("text") or click.words("reason"))
        if not words:
            return prompt(click, person, wording.PROMPTS[cards.REPLY][1], is_typed=is_typed)
        if len(words) > MAX_MESSAGE_CHARACTERS:
            return _refused(click, person, wording.TOO_LONG.format(limit=MAX_MESSAGE_CHARACTERS))
        earlier = self.referral.unsent.get(person.id)
        if earlier and is_typed and (action := _ON_READ_BACK.get(card_word(normalise(words)) or "")):
            self._read_back(click.model_copy(update={"action": action}), person, earlier)
            return self._saved()
        if not click.is_uncertain:
            self._answer(click, person, words)
            return self._saved()
        # The words may be about something of their own, which is not for the asker to read.
        if earlier:
            self._close(cards.read_back_card(self.referral, earlier).to(person), person, wording.REPLACED)
        unsent = Unsent(message_id=click.id, words=words)
        self._change(unsent=self.referral.unsent | {person.id: unsent})
        self._send(cards.read_back_card(self.referral, unsent).to(person))
        self.routed.outcome = "prompted_again"
        return self._saved()

    def _read_back(self, click: Click, person: Person, unsent: Unsent) -> None:
        if click.action == cards.CONFIRM and person in self._awaited:
            self._answer(click, person, unsent.words)
        elif click.action == NEW_REQUEST:
            self._close(cards.read_back_card(self.referral, unsent).to(person), person, wording.NOT_NEEDED, click)
            self._change(unsent={name: text for name, text in self.referral.unsent.items() if name != person.id})
            origin = click.origin | {"id": f"{click.id} meant"}
            self.routed.effects.append(AddEvent(Request(**origin, text=unsent.words)))

    def _answer(self, click: Click, person: Person, words: str) -> None:
        self._close_all(_ANSWERED_BY.format(name=person.name), person, click)
        self._change(answer=words, answered_by=person.id, unsent={})
        is_private = self.referral.keep_off or privacy.is_personal(self.referral, self.asker, self.workspace.directory)
        self._change(status="answered" if self.referral.is_general and not is_private else "settled")
        notice = Notice(title=_ANSWER_FROM.format(name=person.name), body=Text.same(words))
        self._tell_asker(notice, Provenance(source="directory", cites=[person.id]))
        self._send(reply(click, person, _SENT.format(name=self.asker.name)))
        if self.referral.status == "answered":
            self._send(cards.keep_card(self.referral).to(person))

    def _close_all(self, outcome: Text, by: Person | None = None, click: Click | None = None) -> None:
        for asked in self._awaited:
            self._close_for(asked, outcome, click if asked == by else None)

    def _close_for(self, person: Person, outcome: Text, click: Click | None) -> None:
        self._close(self._question.to(person), person, outcome, click)
        if unsent := self.referral.unsent.get(person.id):
            self._close(cards.read_back_card(self.referral, unsent).to(person), person, outcome, click)

    def _pass(self, person: Person) -> None:
        self._change(passed=[*self.referral.passed, person.id])
        if not self._awaited:
            self._give_up()

    def _give_up(self, why: Text | None = None) -> None:
        self._change(status="unanswered")
        people = filter(None, map(self.workspace.directory.last_known, self.referral.people))
        if self.asker.id not in self.workspace.directory.left:
            notice = Notice(body=why or _NO_ANSWER.format(names=notices.names(people, COMMA)))
            self._tell_asker(notice, Provenance(source="none"))

    async def _keep(self, click: Click, person: Person, *, is_dry_run: bool) -> RoutedEvent:
        question, answer, outcome = self.referral.question, self.referral.answer, _KEPT
        if click.action == cards.DO_NOT_KEEP:
            outcome = _NOT_KEPT
        elif click.action != cards.KEEP:
            return _refused(click, person, wording.UNKNOWN_CARD)
        elif is_dry_run:
            self.store.referrals.unwritten.append((question, answer))
            outcome = SENTENCES.join([_KEPT, inquiries.NOT_IN_A_DRY_RUN])
        else:
            try:
                await asyncio.to_thread(keep_answer, self.workspace.root, question, answer)
            except WorkspaceError as error:
                log.warning("An answer could not be kept: %s", error)
                return _refused(click, person, _NOT_WRITTEN.format(problem=str(error)))
            self.routed.records.append(
                Record(kind="answer_kept", operator=f"person:{person.id}", detail={"file": FILE})
            )
        self._change(status="settled")
        self._close(cards.keep_card(self.referral).to(person), person, outcome, click)
        return self._saved()

    def _tell_asker(self, notice: Notice, provenance: Provenance) -> None:
        asked = (cards.QUESTION, Text.same(self.referral.question))
        message = notices.render(notice.model_copy(update={"fields": [asked]}), self.asker.language)
        message = message.model_copy(update={"answer": provenance})
        to = recipient_for(self.asker, self.referral.via)
        self._send(Delivery(id=reply_id(f"{self.referral.id} answer"), to=to, message=message))

    def _close(self, shown: Delivery, person: Person, outcome: Text, click: Click | None = None) -> None:
        token = click.update_token if click and click.card_id == shown.slot else None
        self._send(cards.closed(shown, outcome.of(person.language), token))

    def _send(self, *deliveries: Delivery) -> None:
        """They quote the asker, so they are under the asker's key and are erased with them."""
        owner = str(principal_of(self.asker))
        self.routed.effects += [Deliver(privacy.guarded(delivery, self.referral), owner) for delivery in deliveries]

    def _change(self, **changes: object) -> None:
        self.referral = self.referral.model_copy(update={**changes, "at": self.now})

    def _saved(self) -> RoutedEvent:
        self.routed.effects.insert(0, SaveReferral(self.referral))
        return self.routed


async def referring(card_id: str, workspace: Workspace, store: Store, now: datetime) -> Referring | None:
    """None unless the card is about a question that can be passed on, and its asker is still here."""
    referral = await store.referrals.get(cards.referral_id_of(card_id)) if card_id.startswith(PREFIX) else None
    asker = workspace.directory.get(referral.asker) if referral else None
    return Referring(workspace, store, referral, asker, now) if referral and asker else None


def _refused(click: Click, person: Person, words: Text) -> RoutedEvent:
    return RoutedEvent("refused", [reply(click, person, words)])
