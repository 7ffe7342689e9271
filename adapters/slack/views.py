"""The App Home, and the modal in which an answer is typed."""

import json

from adapters.slack.api import Json
from adapters.slack.blocks import SECTION_CHARACTERS, buttons, clipped, escaped_length, plain, section
from adapters.splitting import split_text
from engine.contracts.delivery import Home
from engine.contracts.request import MAX_MESSAGE_CHARACTERS

FIELD = "typed"
TITLE_CHARACTERS = 24


def home_view(home: Home) -> Json:
    blocks: list[Json] = []
    for part in home.sections:
        blocks.append({"type": "header", "text": plain(part.title)})
        for item in part.items:
            first, *rest = split_text(item.text, SECTION_CHARACTERS - 1, escaped_length)
            # Nobody is offered a decision on less than the whole card.
            blocks += section(first + "…") if rest else section(first) + (buttons(item.card) if item.card else [])
            blocks.append({"type": "divider"})
        blocks += section(part.note)
    return {"type": "home", "blocks": blocks}


def form_view(form: Json, *, from_home: bool) -> Json:
    """`form` is the value of the button that opens it: Slack allows too little time to look the card up."""
    box = {"type": "plain_text_input", "action_id": FIELD, "multiline": True, "max_length": MAX_MESSAGE_CHARACTERS}
    return {
        "type": "modal",
        "callback_id": FIELD,
        # A submission names no message, so the card travels with the view.
        "private_metadata": json.dumps({key: form[key] for key in ("card", "action", "key")} | {"home": from_home}),
        "title": clipped(form["button"].rstrip("…"), TITLE_CHARACTERS),
        "submit": clipped(form["submit"], TITLE_CHARACTERS),
        "blocks": [{"type": "input", "block_id": FIELD, "label": plain(form["label"]), "element": box}],
    }
