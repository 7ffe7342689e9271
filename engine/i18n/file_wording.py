"""What people are told of a request's files."""

from collections.abc import Iterable

from config.text import Text
from engine.contracts.delivery import FILE_IDENTITY, Attachment
from engine.i18n import _, wording
from engine.i18n.punctuation import COMMA

IS_IT_FOR = _(
    "Got the file. Is it for request {id} ({title})? If so, reply “add”. "
    "If not, tell me what it is for within {minutes} minutes."
)
READ_AND_KEPT = _("I have started nothing. To use the file in a request, just ask for that next.")
NONE_KEPT = _("No file is waiting to be added. Please send it again.")
LEFT_ON_DRAFT = _("This has joined request {id}: {names}. If you meant it for this new request, reply “move it”.")
COPY = _("“{name}” is the same as “{other}”, so it is left out.")
REMOVED = _("Removed: {names}")
REMOVED_BY = _("{name} has removed from this request: {names}")
WHICH_FILE = _("Which file? Reply, for example, “remove {name}”.")
FILES_OF = _("Request {id} has {names}.")
NO_FILES = _("There is no file that can be removed.")
TOO_LATE_TO_REMOVE = _(
    "Request {id} has gone too far for a file to be removed. To change it, say “amend {id}”, or “withdraw {id}”."
)
# These name no file and no figure, which may belong to a request that this approver is not to see.
UNPLACED = _("A file was sent after confirming, and the requester has not said whether it belongs to this request.")
UNPLACED_DIFFERS = _("That file is a receipt that does not match the amount.")
UNPLACED_TAKEN = _("That file has already been claimed.")
_FILE_TAKEN = _("The file “{name}” has already been claimed, in another request.")


def already_reserved(identity: str, name: str) -> Text:
    """It says nothing of the other request, which may be someone else's."""
    if identity.startswith(FILE_IDENTITY):
        return _FILE_TAKEN.format(name=name)
    return wording.INVOICE_TAKEN.format(number=name)


def names_of(files: Iterable[Attachment]) -> Text:
    return COMMA.join(Text.same(file.name) for file in files)
