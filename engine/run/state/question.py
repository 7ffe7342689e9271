"""What a run tells people, and what it asks them."""

from dataclasses import field
from datetime import datetime

from config.people import Person
from config.text import Text
from engine.contracts.base import Contract
from engine.contracts.card import CardKind
from engine.contracts.draft import Entering
from engine.contracts.plan import Ask
from engine.run.state.mutable import Mutable

# The action of a form that answers a clarification.
ANSWER = "answer"
# In the id of a card that asks the requester an approver's question.
QUESTION_MARK = "-question-"


class Notice(Contract):
    """A message in both languages, before it is addressed to anyone."""

    title: Text | None = None
    body: Text | None = None
    fields: list[tuple[Text, Text]] = []
    notes: list[Text] = []


class Question(Mutable):
    """A card, in every copy. It stays in the run once closed, so that a late click can be told the outcome."""

    id: str
    kind: CardKind
    task_id: str | None = None
    notice: Notice
    actions: dict[str, Text]
    recipients: list[Person] = field(default_factory=list)
    # Why a copy is closed while the card is still open, and those copies that are yet to show it.
    excused: dict[str, Text] = field(default_factory=dict)
    unshown: list[str] = field(default_factory=list)
    # What came with a click for changing that person's copy, until it is used.
    update_tokens: dict[str, str] = field(default_factory=dict)
    # The name of the person whose say it is, by the id of whoever has it for them.
    standing_in: dict[str, str] = field(default_factory=dict)
    unreachable: list[str] = field(default_factory=list)
    not_yet_reached: list[str] = field(default_factory=list)
    # The plan that a yes would cover.
    digest: str | None = None
    ask: Ask | None = None
    # The actions that have a form, and by person what has been entered for one.
    forms: list[str] = field(default_factory=list)
    entering: dict[str, Entering] = field(default_factory=dict)
    # For a question to the requester: the step that it was asked at.
    about: str | None = None
    opened_at: datetime
    closed_at: datetime | None = None
    expires_at: datetime
    remind_at: dict[str, datetime] = field(default_factory=dict)
    escalate_at: datetime | None = None
    changes_at: datetime | None = None
    resend_at: datetime | None = None
    outcome: Text | None = None

    @property
    def awaited(self) -> list[Person]:
        return [
            person for person in self.recipients if not self.outcome_for(person) and person.id not in self.unreachable
        ]

    def outcome_for(self, person: Person) -> Text | None:
        return self.outcome or self.excused.get(person.id)

    @property
    def due(self) -> datetime:
        reminders = (self.remind_at.get(person.id) for person in self.awaited)
        return min(filter(None, [self.expires_at, self.escalate_at, self.changes_at, self.resend_at, *reminders]))

    @property
    def takes_typing(self) -> bool:
        return self.asks_the_requester and not (self.ask and self.ask.input is None)

    @property
    def asks_the_requester(self) -> bool:
        return self.kind in ("clarification", "form")

    @property
    def is_a_step(self) -> bool:
        """An approval, or a task that a person does."""
        return self.kind in ("approval", "task")


class ReadBack(Mutable):
    """A card that shows a typed decision back to its author, who has yet to confirm it."""

    question: Question
    # The click that it stands for.
    card_id: str
    action: str
    reason: str
    # True if the words filled in the step's fields, and are no reason.
    continues: bool = False
