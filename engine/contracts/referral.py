"""A question that Errand offers to pass on to people, and what has become of it."""

from datetime import datetime
from typing import Literal

from engine.contracts.base import Contract


class Unsent(Contract):
    """Words that wait for their author to confirm that they are an answer."""

    message_id: str
    words: str


class Referral(Contract):
    # The key of the question's event.
    id: str
    asker: str
    # The channel that it was asked on.
    via: str
    at: datetime
    question: str
    # The asker's messages that it goes on from, the oldest first.
    earlier: list[str] = []
    # False if its answer would be of no use to anyone else.
    is_general: bool
    # The platforms that must not get the question or its answer.
    keep_off: list[str] = []
    # Those who were asked, and until when they may answer.
    people: list[str] = []
    due_at: datetime | None = None
    # `settled` is once the answer has been kept, or it is decided that it will not be.
    status: Literal["offered", "asked", "unanswered", "answered", "settled"] = "offered"
    # Those who cannot answer, or cannot be reached.
    passed: list[str] = []
    # By person.
    unsent: dict[str, Unsent] = {}
    answer: str = ""
    answered_by: str | None = None
    # How often it has been saved.
    version: int = 0
