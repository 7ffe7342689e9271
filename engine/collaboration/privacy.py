"""Keeping a request's sensitive details out of the audit log's story, and off a platform."""

import re
from collections.abc import Sequence
from typing import Any

from config.fields import Text
from engine.contracts.card import Card
from engine.contracts.delivery import Message
from engine.contracts.events import Record
from engine.contracts.run import Run
from engine.text.masking import MASK, mask_numbers

_WITHHELD = "A file is kept off this platform. 有文件未发送到本平台。"
# What people typed.
_FREE_TEXT = ("text",)
# Unlike \b, it lets a secret begin or end with a sign or a Chinese character, whatever stands beside that.
_NOT_WITHIN_A_WORD = r"(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9]))"


def without(text: str, secrets: Sequence[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = re.sub(_NOT_WITHIN_A_WORD + re.escape(secret) + _NOT_WITHIN_A_WORD, MASK, text)
    return mask_numbers(text)


def masked_record(record: Record, run: Run) -> Record:
    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: masked(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(masked, value))
        return without(value, run.secrets) if isinstance(value, str) else value

    detail = {key: value if key == "digest" else masked(value) for key, value in record.detail.items()}
    # Until it is understood, nobody knows which of its words are the sensitive ones.
    if run.secrets or (run.draft and run.draft.is_private):
        detail |= dict.fromkeys(detail.keys() & _FREE_TEXT, MASK)
    return record if detail == record.detail else record.model_copy(update={"detail": detail})


def redacted(message: Message, secrets: Sequence[str]) -> Message:
    texts = {"title": without(message.title, secrets), "body": without(message.body, secrets)}
    notes = [without(note, secrets) for note in message.notes] + [_WITHHELD] * bool(message.attachments)
    fields = [(label, without(value, secrets)) for label, value in message.fields]
    card = message.card and _redacted_card(message.card, secrets)
    return message.model_copy(update=texts | {"notes": notes, "fields": fields, "card": card, "attachments": []})


def _redacted_card(card: Card, secrets: Sequence[str]) -> Card:
    """An outcome quotes the approver's reason, and a form repeats the question."""
    form = card.form and card.form.model_copy(update={"label": without(card.form.label, secrets)})
    return card.model_copy(update={"outcome": card.outcome and without(card.outcome, secrets), "form": form})


def for_any_platform(text: Text, run: Run) -> Text:
    """For a list of several requests, which goes out as one message."""
    return Text(en=without(text.en, run.secrets), zh=without(text.zh, run.secrets)) if run.keep_off else text
