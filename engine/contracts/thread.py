"""What people have said and changed on a request. It stays there, for whoever deals with the request later."""

from datetime import datetime
from typing import Literal

from config.people import Person
from config.text import Text
from engine.contracts.base import Contract

CommentKind = Literal["question", "answer", "comment", "sent_back", "change"]
MAX_COMMENTS = 100


class Comment(Contract):
    kind: CommentKind
    at: datetime
    by: Person
    words: Text
