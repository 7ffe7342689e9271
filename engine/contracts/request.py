"""What comes in: a message, a click, a visit, or a job that a named principal starts."""

from datetime import timedelta
from typing import Any, Literal

from config.people import Person
from config.text import Language
from engine.contracts.base import Contract, Value
from engine.contracts.delivery import Attachment
from engine.contracts.form import Entry
from engine.contracts.plan import Plan

MAX_MESSAGE_CHARACTERS = 2000
MAX_FILE_BYTES = 20_000_000
MAX_FILES = 10

# An outside ticket system is asked, and answers, like one more owner. No id in a directory has a space.
TICKETS = Person(id="ticket system", name="the ticket system", office="", language="en")
TICKETS_CHANNEL = "tickets"
CONSOLE = "console"
# With a workflow's name, it is the id of the card on which a new request is filled in.
BLANK_FORM = "new-"
# What a requester can do on a page, besides pressing the buttons of their status card.
ATTACH, COMMENT = "attach", "comment"


class Principal(Contract):
    """Whoever a run acts for. One that is not a person has a person as its owner."""

    kind: Literal["person", "schedule", "command", "agent", "api", "webhook"]
    id: str
    owner: str | None = None
    # The person for whom a system makes the request, if that is not its owner.
    acts_for: str | None = None

    @property
    def answerable(self) -> str:
        """The person whose request this is."""
        return self.acts_for or self.owner or self.id

    @property
    def is_personal(self) -> bool:
        """Whether the request is someone's own, so that they follow it, and it ends if they leave."""
        return self.kind == "person" or self.acts_for is not None

    @property
    def name(self) -> str:
        """Who really asked."""
        return f"{self.kind}:{self.id}"

    def __str__(self) -> str:
        """Whose the stored data is. A request that was made for someone is kept, listed and erased with their own."""
        return f"person:{self.acts_for}" if self.acts_for else self.name


class FromAccount(Contract):
    """`account` is the sender as the platform vouches for them."""

    # The same for every redelivery.
    id: str
    channel: str
    account: str
    # How long before its arrival it was written, if the platform held it back. Its words are read as of then.
    delay: timedelta = timedelta()

    @property
    def origin(self) -> dict[str, Any]:
        return {"id": self.id, "channel": self.channel, "account": self.account, "delay": self.delay}


class RemoteFile(Contract):
    """A file that is still on its platform."""

    name: str = ""
    # Whatever its channel needs to fetch it.
    locator: dict[str, str]


class Request(FromAccount):
    """A chat message."""

    type: Literal["request"] = "request"
    text: str
    files: list[RemoteFile] = []
    # The files, once they are fetched.
    attachments: list[Attachment] = []
    # True for what has neither words nor files, such as a location or untranscribed speech.
    unreadable: bool = False
    # True if it quotes words beside its own. Only its own are in `text`.
    has_unread_quote: bool = False
    # For a message in a group: the channel's address for answering there.
    place: str | None = None
    # From 1, if it is one of several things that a message asked for.
    part: int = 0
    # True if it was a language model that cut the message there.
    is_assisted: bool = False


def conversation_of(place: str) -> str:
    """The group's own id, without the thread or the message to answer."""
    return place.partition(" ")[0]


class Click(FromAccount):
    type: Literal["click"] = "click"
    card_id: str
    action: str
    values: dict[str, Entry] = {}
    # By field: the files that came with a form, on their platform or already fetched. Under "" they are for any field.
    files: dict[str, list[RemoteFile]] = {}
    attachments: dict[str, list[Attachment]] = {}
    # What the platform issued with this click for changing the card.
    update_token: str | None = None
    from_home: bool = False
    # True if it was made on a digest, together with others.
    in_batch: bool = False
    # Typed words that fill in its step's fields, and whether it goes on from what was entered there before.
    said: str = ""
    continues: bool = False
    # True if it was read from a word that may have meant something else.
    is_uncertain: bool = False
    # Of the page that it was made on, if that is not the sender's own.
    language: Language | None = None

    @property
    def starts_a_request(self) -> bool:
        return self.card_id.startswith(BLANK_FORM)

    @property
    def typed(self) -> str:
        """The words that came with it: a reason, a person, a selection or a result."""
        named = map(self.words, ("person", "selection", "result", "question", "text", "reason"))
        return next(filter(None, named), "")[:MAX_MESSAGE_CHARACTERS]

    def words(self, key: str) -> str:
        entry = self.values.get(key, "")
        return entry if isinstance(entry, str) else ""


class Visit(FromAccount):
    """Someone opened their home page."""

    type: Literal["visit"] = "visit"


class Job(Contract):
    """A ready plan, started by a principal with nobody to ask."""

    type: Literal["job"] = "job"
    id: str
    principal: Principal
    plan: Plan
    # A digest of what was asked for, which tells a repeat from another request with the same id.
    asked: str = ""


class Reported(Contract):
    """A system's signed word on a write that it had accepted."""

    type: Literal["reported"] = "reported"
    id: str
    tool: str
    idempotency_key: str
    data: Value


class Intervention(Contract):
    """What someone who has signed in to the console asks to have done to a run."""

    type: Literal["intervention"] = "intervention"
    id: str
    person_id: str
    run_id: str
    action: str
    card_id: str = ""
    # For reassigning: from whom, and to whom.
    holder: str = ""
    other: str = ""
    # For a write that went through: what its system calls it.
    reference: str = ""


Arrival = Request | Click | Visit | Job | Reported | Intervention
