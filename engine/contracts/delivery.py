"""What goes out. Every string here is plain text: an adapter escapes it for its platform."""

import re
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from config.tools.base import FileType
from engine.contracts.answer import Provenance
from engine.contracts.base import Contract
from engine.contracts.card import Card
from engine.contracts.receipt import Receipt
from engine.contracts.redaction import Secret

ENDINGS: dict[str, list[str]] = {
    "pdf": ["pdf"],
    "image": ["png", "jpg", "jpeg", "gif", "webp", "heic"],
    "spreadsheet": ["csv", "xls", "xlsx", "ods"],
    "document": ["doc", "docx", "odt", "txt", "md"],
}
# A picture is known by its content.
_TYPES_BY_NAME: tuple[FileType, ...] = ("pdf", "spreadsheet", "document")
_FILE_TYPES = {ending: kind for kind in _TYPES_BY_NAME for ending in ENDINGS[kind]}
_WIDE = re.compile("[\u2e80-\uffef]")
# How a file's identity begins, and no receipt's does.
FILE_IDENTITY = "file:"

# "waiting" is for first contact. "unneeded" is out of date, or a change that its channel has nothing to show for.
DeliveryStatus = Literal["pending", "sending", "waiting", "sent", "failed", "unknown", "unneeded"]


class Attachment(Contract):
    name: str
    # Where the artifact store keeps it.
    ref: str
    is_image: bool = False
    # Whose key it is encrypted under.
    owner: str | None = None
    receipt: Receipt | None = None
    # A keyed hash of its bytes. It is set once the file has been tried as a receipt.
    identity: str | None = None
    # When it came, if it joined a draft with no words to say that it belongs there.
    sent_alone_at: datetime | None = None
    # The run in which its sender had asked for as much, at about that time, with no receipt for it.
    likely_duplicate_of: str | None = None
    # The task at which someone other than the requester added it.
    added_at: str | None = None

    @property
    def is_unread(self) -> bool:
        return self.identity is not None and self.receipt is None

    @property
    def identities(self) -> dict[str, str]:
        """What no other run may hold at the same time, each with the name by which people know it."""
        numbered = {self.receipt.identity: self.receipt.number or ""} if self.receipt and self.receipt.identity else {}
        return numbered | ({self.identity: self.name} if self.identity else {})

    def is_copy_of(self, other: "Attachment") -> bool:
        if self.identity and self.identity == other.identity:
            return True
        return bool(self.receipt and other.receipt and self.receipt.is_copy_of(other.receipt))

    @property
    def type(self) -> FileType:
        return "image" if self.is_image else _FILE_TYPES.get(self.ending, "other")

    @property
    def ending(self) -> str:
        return self.name.rpartition(".")[2].lower()

    @property
    def for_tools(self) -> dict[str, str]:
        return {"name": self.name, "type": self.type, "file_ref": self.ref}


def safe_name(name: str, content: bytes) -> str:
    cleaned = re.sub(r'[\x00-\x1f"\\/<>\u202a-\u202e\u2066-\u2069]', "_", name).strip()[-100:]
    endings = {b"\x89PNG": "image.png", b"\xff\xd8\xff": "image.jpg", b"%PDF": "file.pdf"}
    return cleaned or next((default for start, default in endings.items() if content.startswith(start)), "file")


def free_name(name: str, others: list[Attachment]) -> str:
    """A file is known by its name, and some messengers give every picture the same one."""
    path, used, number = PurePosixPath(name), {other.name for other in others}, len(others)
    while name in used:
        number += 1
        name = f"{path.stem}-{number}{path.suffix}"
    return name


class Message(Contract):
    title: str = ""
    body: str = ""
    fields: list[tuple[str, str]] = []
    # Lines below the fields: warnings, reasons, exceptions.
    notes: list[str] = []
    footer: str = ""
    card: Card | None = None
    attachments: list[Attachment] = []
    # Files that only an e-mail carries.
    mailed_too: list[Attachment] = []
    # True to use nothing but the platform's simplest kind of message.
    is_plain: bool = False
    # Set if it is the reply to a question.
    answer: Provenance | None = None

    @property
    def text(self) -> str:
        """Everything but the buttons and files."""
        fields = [f"{label}{'：' if _WIDE.search(label) else ': '}{value}" for label, value in self.fields]
        outcome = self.card.outcome if self.card else None
        return "\n".join(filter(None, [self.title, self.body, *fields, *self.notes, outcome, self.footer]))

    def without_buttons(self) -> "Message":
        """For a channel that only sends. Its files stay."""
        if self.card and self.card.outcome:
            return Message(title=self.title, body=self.card.outcome, footer=self.footer)
        hints = [self.card.typed_answers] if self.card and self.card.typed_answers else []
        return self.model_copy(update={"card": None, "notes": [*self.notes, *hints]})

    def as_plain_text(self) -> "Message":
        """For a platform that refused it as it was. The buttons become answers to type."""
        return Message(
            body="\n".join(filter(None, [self.text, self.card.typed_answers if self.card else ""])), is_plain=True
        )


class HomeSection(Contract):
    title: str
    items: list[Message]
    note: str = ""


class Home(Contract):
    sections: list[HomeSection]


class Recipient(Contract):
    """A person of the directory, a group of the settings, or a bare address on one channel."""

    kind: Literal["person", "group", "address"]
    id: str
    # The channel to use, when they can be reached on several.
    via: str | None = None

    def __str__(self) -> str:
        return f"{self.kind}:{self.id}"


class Delivery(Contract):
    """One outgoing message or card update, stored before it is sent."""

    id: str
    to: Recipient
    message: Message
    # An outcome replaces its card. A status replaces the run's earlier one, where that can be done. A milestone
    # is a status that is otherwise posted anew. A renewal is an open card again, and closes the old one.
    purpose: Literal["message", "outcome", "status", "milestone", "renewal"] = "message"
    # Deliveries to one recipient with the same slot are versions of one message.
    slot: str | None = None
    # The card that this file or note belongs to.
    goes_with: str | None = None
    update_token: str | None = None
    # True when this recipient is never sent these same words again, so a platform may drop a repeat of them.
    unique: bool = False
    # On these platforms it goes without its files and without these words.
    keep_off: list[str] = []
    secrets: list[Secret] = []


class DeliveryFailed(Exception):
    """The platform refused for good. The text tells the operator why."""


class PayloadRefused(DeliveryFailed):
    """The platform refused the message's form. Plain text may still get through."""


class NoContact(DeliveryFailed):
    """The channel cannot write first, and this person has not written to it yet."""


class TryLater(Exception):
    """Nothing was delivered, and a later attempt may work."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class ReplyLost(Exception):
    """The attempt may or may not have been delivered."""


class CannotTell(Exception):
    """The platform gives no way to learn whether an earlier attempt was delivered."""
