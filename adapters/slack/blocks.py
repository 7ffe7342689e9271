"""A message as Block Kit."""

import html
import json
import re

from adapters.slack.api import Json
from adapters.splitting import Measure, split_text, utf8_bytes
from engine.contracts.card import Card, TextBox
from engine.contracts.delivery import Message

# What the action id of a button starts with, if it opens a text box or a whole form.
OPENS_FORM = "open_form"
FILLS_IN = "fill_in"
SECTION_CHARACTERS = 3000
_HEADER_CHARACTERS = 150
_FIELD_CHARACTERS = 2000
_FIELDS_PER_SECTION = 10
_BUTTON_CHARACTERS = 75
_BUTTONS = 25
_FORM_LABEL_CHARACTERS = 300
# Slack documents no ceiling for a whole message, and refuses them from about 13,200.
_MESSAGE_CHARACTERS = 12_000
# chat.update counts its 4,000 in bytes.
_FALLBACK_BYTES = 3000


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def escaped_length(text: str) -> int:
    return len(escape(text))


def fits(message: Message) -> bool:
    return (
        escaped_length(message.title) <= _HEADER_CHARACTERS
        and all(escaped_length(part) <= SECTION_CHARACTERS for part in (message.body, "\n".join(message.notes)))
        and all(escaped_length(f"*{label}*\n{value}") <= _FIELD_CHARACTERS for label, value in message.fields)
        and len(json.dumps(blocks_of(message), ensure_ascii=False)) <= _MESSAGE_CHARACTERS
    )


def content_of(message: Message) -> Json:
    """The arguments that post or update it. Beside blocks, `text` is only what a notification shows."""
    if message.is_plain:
        return {"text": escape(message.text)}
    start = _start_of(message.text, _FALLBACK_BYTES, lambda text: utf8_bytes(escape(text)))
    return {"text": escape(start), "blocks": blocks_of(message)}


def _start_of(text: str, limit: int, measure: Measure) -> str:
    # Nearly every text fits, and splitting goes through it character by character.
    return text.strip("\n") if measure(text) <= limit else split_text(text, limit, measure)[0]


def blocks_of(message: Message) -> list[Json]:
    blocks: list[Json] = [{"type": "header", "text": plain(message.title)}] if message.title else []
    blocks += section(message.body)
    fields = [_field(label, value) for label, value in message.fields]
    for at in range(0, len(fields), _FIELDS_PER_SECTION):
        blocks.append({"type": "section", "fields": fields[at : at + _FIELDS_PER_SECTION], "expand": True})
    blocks += section("\n".join(message.notes))
    if message.card:
        blocks += section(message.card.outcome or "") + buttons(message.card)
    if message.footer:
        blocks.append({"type": "context", "elements": [plain(message.footer)]})
    return blocks


def plain(text: str) -> Json:
    return {"type": "plain_text", "text": escape(text), "emoji": False}


def clipped(text: str, limit: int) -> Json:
    return plain(text if escaped_length(text) <= limit else _start_of(text, limit - 1, escaped_length) + "…")


def section(text: str) -> list[Json]:
    # Without `expand`, Slack may fold a warning away behind "see more", just above the button that approves.
    return [{"type": "section", "text": plain(text), "expand": True}] if text.strip() else []


def _field(label: str, value: str) -> Json:
    # mrkdwn has no escape for its own marks, so a value that holds one does without the bold label.
    if re.search(r"[*_~`]|:\S+:|^>", label + value):
        return plain(f"{label}\n{value}")
    return {"type": "mrkdwn", "text": f"*{escape(label)}*\n{escape(value)}", "verbatim": True}


def buttons(card: Card) -> list[Json]:
    def opening(form: TextBox, style: str = "plain") -> Json:
        value = form.model_dump() | {"card": card.id, "label": form.label[:_FORM_LABEL_CHARACTERS]}
        return button(form.button, f"{OPENS_FORM} {form.action}", json.dumps(value, ensure_ascii=False), style)

    row = []
    for action in card.actions:
        if action.opens_form:
            row.append(button(action.label, f"{FILLS_IN} {action.id}", card.id, action.style))
        elif action.form:
            row.append(opening(action.form, action.style))
        else:
            row.append(button(action.label, action.id, card.id, action.style))
    if card.form:
        row.append(opening(card.form))
    return [{"type": "actions", "elements": row[at : at + _BUTTONS]} for at in range(0, len(row), _BUTTONS)]


def button(label: str, action: str, value: str, style: str = "plain") -> Json:
    drawn = {"type": "button", "text": clipped(label, _BUTTON_CHARACTERS), "action_id": action, "value": value}
    if style != "plain":
        drawn["style"] = style
    return drawn
