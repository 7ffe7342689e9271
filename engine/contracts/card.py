"""A question to people, as one of them sees it."""

from typing import Literal

from engine.contracts.base import Contract

CardKind = Literal[
    "confirmation",
    "clarification",
    "form",
    "approval",
    "task",
    "question",
    "escalation",
    "status",
    "digest",
    "inquiry",
    "answer",
    "report",
    "alert",
]
CODE_CHARACTERS = 6


class TextBox(Contract):
    """A typed answer, for a channel that can open a form. Submitting it is a click with the words in `values[key]`."""

    action: str
    key: str
    button: str
    label: str
    submit: str


class Action(Contract):
    id: str
    label: str
    style: Literal["primary", "plain", "danger"] = "plain"
    # For one that needs words. Without forms, the click is answered with a question.
    form: TextBox | None = None
    # True if a channel that can draw a form may ask for this action's, instead of sending the click.
    opens_form: bool = False


class Link(Contract):
    label: str
    text: str
    url: str


class Card(Contract):
    id: str
    kind: CardKind
    # The affirmative one comes first. A card that is decided, or answered by typing, has none.
    actions: list[Action] = []
    form: TextBox | None = None
    # How to answer by typing, for when the buttons cannot be shown.
    typed_answers: str = ""
    outcome: str | None = None
    # For a digest: the cards that it lists, in order.
    items: list[str] = []
    # To the page with its form. It is added as the card is sent, and never stored.
    link: Link | None = None

    @property
    def is_an_extra(self) -> bool:
        """Its message is whole without it, and arrives as it would without."""
        return self.kind == "report"


def code_of(card_id: str) -> str:
    """What people type to name a card."""
    return card_id[-CODE_CHARACTERS:]
