"""A change to an alert's state, with the messages that go with it. They are stored together, or not at all."""

from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from config.text import Text
from config.workflows import Workflow
from engine.approvals import notices
from engine.contracts.alert import AlertState, Copy, Firing
from engine.contracts.card import Card, code_of
from engine.contracts.delivery import Delivery, Message, Recipient
from engine.contracts.events import Record
from engine.contracts.hashes import short_hash
from engine.i18n import _, wording
from engine.i18n.punctuation import SENTENCES
from engine.run.effects import Deliver, SaveAlert
from engine.state.crypto.keyring import SYSTEM
from engine.state.store import Effect
from jobs.reports.formats import format_moment

ACKNOWLEDGE, SNOOZE, START = "acknowledge", "snooze", "start"
_LABELS = {ACKNOWLEDGE: _("Acknowledge"), SNOOZE: _("Snooze")}
ACKNOWLEDGED_BY = _("Acknowledged by {name}.")
_SNOOZED_BY = _("Snoozed by {name} until {time}.")
_STILL_OPEN = _("{count:,} of its {total:,} groups are still affected.")
_CLOSED = _("Closed: {subject}")
_TYPED = _("To answer, send me {answers}.")


def labels_for(workflow: Workflow | None) -> dict[str, Text]:
    return _LABELS | ({START: workflow.title} if workflow else {})


@dataclass
class Posts:
    state: AlertState
    now: datetime
    # What the last button of its cards starts.
    workflow: Workflow | None = None
    deliveries: list[Delivery] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)

    @property
    def effects(self) -> list[Effect]:
        return [SaveAlert(self.state), *(Deliver(delivery, SYSTEM) for delivery in self.deliveries)]

    def record(self, kind: str, firing: Firing, by: str | None = None, **detail: object) -> None:
        detail |= {"report": self.state.report, "alert": self.state.name, "card": firing.id}
        self.records.append(Record(kind=f"alert_{kind}", operator=by or f"schedule:{self.state.report}", detail=detail))

    def send(self, to: Recipient, message: Message, **details: object) -> str:
        """Gives the delivery's id, which any worker would. The window is in it since a restore takes versions back."""
        name = short_hash(f"{self.state.id} {self.state.version} {self.state.end} {len(self.deliveries)}")
        self.deliveries.append(Delivery.model_validate({"id": f"a-{name}", "to": to, "message": message, **details}))
        return self.deliveries[-1].id

    def card(self, firing: Firing, copy: Copy, standing: Text | None = None) -> Card:
        """With the buttons that are of use now."""
        language, labels = copy.style.language, labels_for(self.workflow)
        if firing.acknowledged_by or not copy.is_whole:
            del labels[ACKNOWLEDGE]
        if firing.acknowledged_by or firing.snoozed_by or not copy.is_whole:
            del labels[SNOOZE]
        actions = notices.actions_of(labels, language, has_primary=ACKNOWLEDGE in labels)
        typed = wording.OR.join(wording.QUOTED.format(words=f"{one.label} {code_of(firing.id)}") for one in actions)
        hint = _TYPED.format(answers=typed).of(language) if actions else ""
        outcome = standing.of(language) if standing else None
        return Card(id=firing.id, kind="alert", actions=actions, typed_answers=hint, outcome=outcome)

    def standing(self, firing: Firing, copy: Copy) -> Text | None:
        """What has become of it since it fired."""
        sentences = []
        if firing.acknowledged_by:
            sentences.append(ACKNOWLEDGED_BY.format(name=firing.acknowledged_by))
        elif firing.snoozed_by and firing.due_at:
            sentences.append(_SNOOZED_BY.format(name=firing.snoozed_by, time=time_for(copy, firing.due_at, self.now)))
        if copy.is_whole and len(firing.open_groups) < len(firing.readings):
            sentences.append(_STILL_OPEN.format(count=len(firing.open_groups), total=len(firing.readings)))
        return SENTENCES.join(sentences) if sentences else None

    def update(self, firing: Firing, copy: Copy, *, is_news: bool, token: str | None = None) -> None:
        """Where a card cannot be changed, only news is posted in its stead."""
        if standing := self.standing(firing, copy):
            card = self.card(firing, copy, standing)
            message = copy.message.model_copy(update={"card": card})
            purpose = "outcome" if is_news else "status"
            self.send(copy.to, message, slot=firing.id, purpose=purpose, update_token=token)

    def close(self, firing: Firing, copy: Copy, why: Text) -> None:
        """As a status it is never posted anew, so a message of its own must give the news."""
        language, by = copy.style.language, firing.acknowledged_by
        outcome = SENTENCES.join([why, *([ACKNOWLEDGED_BY.format(name=by)] if by else [])])
        card = Card(id=firing.id, kind="status", outcome=outcome.of(language))
        title = _CLOSED.format(subject=copy.subject).of(language)
        self.send(
            copy.to, copy.message.model_copy(update={"title": title, "card": card}), slot=firing.id, purpose="outcome"
        )

    def withdraw(self, firing: Firing, why: Text) -> None:
        """Closes it without a recovery, and says so."""
        self.record("withdrawn", firing, reason=why.en)
        for copy in firing.copies:
            self.close(firing, copy, why)
            title, body = (text.of(copy.style.language) for text in (_CLOSED.format(subject=copy.subject), why))
            self.send(copy.to, Message(title=title, body=body, footer=copy.message.footer))


def time_for(copy: Copy, moment: datetime, now: datetime) -> Text:
    """With its day, unless that is today."""
    local = moment.astimezone(zone := ZoneInfo(copy.zone))
    return Text.same(f"{local:%H:%M}") if local.date() == now.astimezone(zone).date() else format_moment(local)
