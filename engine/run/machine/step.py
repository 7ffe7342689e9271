"""One application of an event: the run being changed, and the commands gathered so far."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from config.people import Person
from config.text import Text
from engine.approvals.notices import card_message, render, status_message
from engine.approvals.secrets import note_state
from engine.approvals.status import status_of
from engine.contracts.card import CardKind
from engine.contracts.conclusion import Conclusion
from engine.contracts.delivery import Attachment, Delivery, Message, Recipient
from engine.contracts.events import CallTool, Query, Record
from engine.contracts.hashes import short_hash
from engine.contracts.plan import Plan
from engine.contracts.request import TICKETS, TICKETS_CHANNEL
from engine.i18n import wording
from engine.run.effects import Deliver
from engine.run.state.question import Notice, Question
from engine.run.state.run import Ending, Run
from engine.state.store import Effect

ERRAND = "errand"
# What the state machine asks for: an answer, a call, a line in the audit log, or something else to be stored.
Command = Query | CallTool | Record | Effect


def reply_id(event_id: str) -> str:
    """For an answer that changes no run. It comes from the event, so the answer is stored once."""
    return f"reply-{short_hash(event_id)}"


def recipient_for(person: Person, via: str | None) -> Recipient:
    if person == TICKETS:
        return Recipient(kind="address", id=person.id, via=TICKETS_CHANNEL)
    return Recipient(kind="person", id=person.id, via=via)


@dataclass
class Step:
    run: Run
    now: datetime
    is_paused: bool = False
    commands: list[Command] = field(default_factory=list)

    @property
    def plan(self) -> Plan:
        assert self.run.plan is not None
        return self.run.plan

    def new_id(self, what: str) -> str:
        """After a restore it is none that the lost time has used, so that no old card answers a new question."""
        return f"{self.run.id}-{short_hash(f'{self.run.seed} {self.run.restored_at} {what}')}"

    def record(self, kind: str, task_id: str | None = None, by: str = ERRAND, **detail: Any) -> None:
        note_state(self.run, detail)
        self.commands.append(Record(kind=kind, task_id=task_id, operator=by, detail=detail))

    def end(self, conclusion: Conclusion, reason: Text | None = None) -> None:
        self.run.ending = self.run.ending or Ending(conclusion=conclusion, reason=reason)

    def warn(self, warning: Text) -> None:
        if warning not in self.run.warnings:
            self.run.warnings.append(warning)

    def reply(self, event_id: str, person: Person, via: str | None, words: Text) -> None:
        to, message = recipient_for(person, via), render(Notice(body=words), person.language)
        self.commands.append(Deliver(Delivery(id=reply_id(event_id), to=to, message=message, **self._kept())))

    def _kept(self) -> dict[str, Any]:
        """What a delivery needs in order to stay off the platforms that it must."""
        return {"keep_off": self.run.keep_off, "secrets": self.run.secrets} if self.run.keep_off else {}

    def recipient(self, person: Person) -> Recipient:
        return recipient_for(person, self.run.via if person == self.run.contact else None)

    def send(self, to: Recipient, message: Message, **details: Any) -> None:
        if self.run.place and self.run.contact and not self.run.went_private and to == self.recipient(self.run.contact):
            self.run.went_private = True
            pointer = render(Notice(body=wording.IN_PRIVATE), self.run.contact.language)
            self.send(Recipient(kind="address", id=self.run.place, via=self.run.via), pointer)
        said = short_hash(f"{to} {message.text}")
        name, unique = self.new_id(f"message {len(self.run.sent)}"), said not in self.run.sent
        self.run.sent.append(said)
        note_state(self.run)
        details |= self._kept()
        self.commands.append(Deliver(Delivery(id=name, to=to, message=message, unique=unique, **details)))

    def tell(self, person: Person, notice: Notice, **details: Any) -> None:
        self.send(self.recipient(person), render(notice, person.language, self.run.id), **details)

    def send_files(self, person: Person, attachments: list[Attachment], card_id: str | None) -> None:
        """Each is a delivery of its own, so that one that fails holds back neither the others nor the card."""
        reference = render(Notice(), person.language, self.run.id)
        for attachment in attachments:
            self.send(
                self.recipient(person), reference.model_copy(update={"attachments": [attachment]}), goes_with=card_id
            )

    def tell_requester(self, notice: Notice) -> None:
        if self.run.contact and self.run.principal.is_personal:
            self.tell(self.run.contact, notice)

    def open(self, kind: CardKind, notice: Notice, actions: dict[str, Text], **rest: Any) -> Question:
        card_id = self.new_id(f"card {len(self.run.questions)}")
        question = Question(id=card_id, kind=kind, notice=notice, actions=actions, opened_at=self.now, **rest)
        self.run.questions.append(question)
        return question

    def invite(self, question: Question, person: Person) -> None:
        question.recipients = [*(other for other in question.recipients if other.id != person.id), person]
        question.excused.pop(person.id, None)
        question.unreachable = [name for name in question.unreachable if name != person.id]
        self.send_files(person, self.run.attachments if question.is_a_step else [], question.id)
        self.show(question, person)

    def keep_with(self, card: Question, notice: Notice, holders: Collection[str]) -> None:
        """Its copies show this notice, and are closed for everyone but these people."""
        has_changed, card.notice = card.notice != notice, notice
        for person in card.awaited:
            if person.id not in holders:
                self.excuse(card, person, wording.REASSIGNED)
            elif has_changed:
                self.show(card, person, purpose="status")

    def ask(self, kind: CardKind, notice: Notice, actions: dict[str, Text], people: list[Person], **rest: Any) -> None:
        question = self.open(kind, notice, actions, **rest)
        self.record("asked", question.task_id, card=kind, people=[person.id for person in people])
        for person in people:
            self.invite(question, person)

    def show(self, question: Question, person: Person, **details: Any) -> None:
        self.send(self.recipient(person), card_message(self.run, question, person), slot=question.id, **details)

    def excuse(self, question: Question, person: Person, outcome: Text, *, for_now: bool = False) -> None:
        """Close one copy. With `for_now` it is shown only if the card turns out to stay open."""
        question.excused[person.id] = outcome
        if for_now:
            question.unshown.append(person.id)
        else:
            self._show_outcome(question, person)

    def show_excused(self) -> None:
        if any(state.ballot.is_reviewing for state in self.run.tasks.values()):
            return
        for question in self.run.open_questions:
            for person in (other for other in question.recipients if other.id in question.unshown):
                self._show_outcome(question, person)
            question.unshown = []

    def close(self, question: Question, outcome: Text) -> None:
        """Show the outcome on every copy."""
        question.outcome, question.closed_at = outcome, self.now
        for person in question.recipients:
            if person.id not in question.unreachable:
                self._show_outcome(question, person)

    def _show_outcome(self, question: Question, person: Person) -> None:
        self.show(question, person, purpose="outcome", update_token=question.update_tokens.pop(person.id, None))

    def close_all(self, outcome: Text, task_id: str | None = None) -> None:
        """Those of one task, or else all but those that outlast the decision to end: an undo's, and a doubt's."""
        for question in self.run.open_questions:
            stays = (name := question.task_id) and (self.plan.task(name).undoes or self.run.tasks[name].call.uncertain)
            if question.task_id == task_id if task_id else not stays:
                self.close(question, outcome)

    def show_status(self) -> None:
        """Nothing is shown until the run first waits for long, and then only what has changed."""
        run = self.run
        if not (run.contact and run.principal.is_personal):
            return
        # The answer to a query is about to come, in the same transaction.
        in_between = any(state.status in ("finding", "choosing", "diagnosing") for state in run.tasks.values())
        in_between = in_between or any(state.ballot.is_reviewing for state in run.tasks.values())
        if (in_between and not run.concluded) or (status := status_of(run)) == run.shown_status:
            return
        waits = any(card.is_a_step for card in run.open_questions) or any(
            state.status in ("pending", "delayed", "paused") for state in run.tasks.values()
        )
        is_news = waits and (run.shown_status is None or run.shown_status.body != status.body)
        if is_news or run.shown_status:
            run.shown_status = status
            message = status_message(run, status, run.contact.language)
            self.send(
                self.recipient(run.contact), message, purpose="milestone" if is_news else "status", slot=run.status_card
            )
