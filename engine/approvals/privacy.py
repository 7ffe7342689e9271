"""Keeping a request's sensitive details out of the audit log's story, and off a platform."""

from collections.abc import Collection, Sequence
from typing import Any

from config.text import Text
from engine.contracts.delivery import Delivery, Message
from engine.contracts.events import Record
from engine.contracts.redaction import Redaction, Secret
from engine.i18n import _
from engine.nlp.masking import MASK
from engine.nlp.secrets import without as without
from engine.nlp.secrets import without_figures
from engine.run.state.run import Run

_WITHHELD = _("A file is kept off this platform.")
# What people typed.
_FREE_TEXT = ("text",)
# What a click is known by, and the reference.
_NOT_WORDING = ("id", "kind", "style", "action", "key", "items", "footer")


def masked_record(record: Record, run: Run) -> Record:
    detail = _masked(record.detail, run.secrets, ("digest",))
    # Until it is understood, nobody knows which of its words are the sensitive ones.
    if run.secrets or (run.draft and run.draft.is_private):
        detail |= dict.fromkeys(detail.keys() & _FREE_TEXT, MASK)
    return record if detail == record.detail else record.model_copy(update={"detail": detail})


def redacted(message: Message, secrets: Sequence[Secret]) -> Message:
    """Every word of it, on buttons and in forms too."""
    shown = _masked(message.model_dump(exclude={"attachments", "mailed_too"}), secrets, _NOT_WORDING)
    if message.attachments:
        # Who reads it is not known here.
        shown["notes"].append(" ".join(dict.fromkeys(_WITHHELD.variants.values())))
    return Message.model_validate(shown)


def _masked(value: Any, secrets: Sequence[Secret], kept: Collection[str]) -> Any:
    if isinstance(value, dict):
        return {key: item if key in kept else _masked(item, secrets, kept) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(item, secrets, kept) for item in value]
    return without(value, secrets) if isinstance(value, str) else value


def kept_off(delivery: Delivery, run: Run) -> Delivery:
    """For warnings about a run that are sent from outside it, and so are not among its secrets."""
    if not run.keep_off:
        return delivery
    notes = delivery.message.notes if run.secrets else []
    warnings = [Redaction(text=note, masked=without_figures(without(note, run.secrets))) for note in notes]
    return delivery.model_copy(update={"keep_off": run.keep_off, "secrets": [*run.secrets, *warnings]})


def for_any_platform(text: Text, run: Run) -> Text:
    """For a list of several requests, which goes out as one message."""
    return text.map(lambda words: without(words, run.secrets)) if run.keep_off else text
