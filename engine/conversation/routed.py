"""What an event comes to: events for one run, replies that belong to none, or both."""

import secrets
from dataclasses import dataclass, field
from datetime import datetime

from config.people import Person
from config.text import Text
from engine.answers.base import Answer
from engine.approvals.notices import render
from engine.contracts.answer import Provenance
from engine.contracts.delivery import Delivery, Recipient
from engine.contracts.draft import Draft
from engine.contracts.events import Drafted, Event, Record
from engine.contracts.request import Click, FromAccount, Principal, Request
from engine.run.machine.step import recipient_for, reply_id
from engine.run.state.question import Notice
from engine.run.state.run import Run
from engine.state.repositories.runs import StoredRun
from engine.state.store import Effect

# No look-alike letters: people read run ids aloud and type them.
_ID_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"


@dataclass
class RoutedEvent:
    outcome: str
    replies: list[Delivery] = field(default_factory=list)
    run: StoredRun | None = None
    events: list[Event] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)


def for_run(stored: StoredRun, *events: Event) -> RoutedEvent:
    return RoutedEvent("applied", run=stored, events=list(events))


def started(draft: Draft, event: FromAccount, person: Person, now: datetime) -> RoutedEvent:
    place = event.place if isinstance(event, Request) else None
    if isinstance(event, Request) and event.part:
        draft = draft.model_copy(update={"is_a_part": True, "is_assisted": draft.is_assisted or event.is_assisted})
    return for_run(new_run(principal_of(person), person, now, event.channel, place), Drafted(draft=draft))


def reply(event: FromAccount, person: Person, words: Notice | Text, place: str | None = None) -> Delivery:
    """In private, unless a place in a group is given."""
    message = render(Notice(body=words) if isinstance(words, Text) else words, person.language)
    to = Recipient(kind="address", id=place, via=event.channel) if place else recipient_for(person, event.channel)
    return Delivery(id=reply_id(f"{event.id} {message.text}"), to=to, message=message)


def delivery_of(answer: Answer, request: FromAccount, person: Person) -> Delivery:
    """With where the answer came from."""
    place = request.place if answer.is_public and isinstance(request, Request) else None
    delivery = reply(request, person, answer.content, place) if isinstance(answer.content, Notice) else answer.content
    provenance = Provenance(source=answer.source, cites=list(answer.cites))
    more = {"answer": provenance, "attachments": [*delivery.message.attachments, *answer.attachments]}
    return delivery.model_copy(update={"message": delivery.message.model_copy(update=more)})


def prompt(click: Click, person: Person, question: Text, *, is_typed: bool) -> RoutedEvent:
    """Only a stored click can be answered by the next message. After a typed one, the whole line is typed again."""
    return RoutedEvent("prompted_again" if is_typed else "prompted", [reply(click, person, question)])


def principal_of(person: Person) -> Principal:
    return Principal(kind="person", id=person.id)


def run_id_from(digits: str) -> str:
    number, base = int(digits, 16), len(_ID_ALPHABET)
    return "".join(_ID_ALPHABET[number // base**place % base] for place in range(10))


def new_run(
    principal: Principal, contact: Person | None, now: datetime, via: str | None = None, place: str | None = None
) -> StoredRun:
    return StoredRun(
        Run(
            id=run_id_from(secrets.token_hex(16)),
            trace_id=secrets.token_hex(16),
            seed=secrets.token_hex(16),
            principal=principal,
            contact=contact,
            via=via,
            place=place,
            created_at=now,
            updated_at=now,
        )
    )
