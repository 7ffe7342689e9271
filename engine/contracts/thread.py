"""What people have said and changed on a request. It stays there, for whoever deals with the request later."""

from datetime import datetime
from typing import Literal

from config.people import Person
from config.text import Text
from engine.contracts.base import Contract


class Comment(Contract):
    kind: Literal["question", "answer", "comment", "sent_back", "change"]
    at: datetime
    by: Person
    words: Text
