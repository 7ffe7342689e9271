"""A message as WeCom text, Markdown or a template card."""

import re
import unicodedata
from dataclasses import dataclass, replace

from adapters.splitting import Measure, has_buttons, split_message, utf8_bytes
from adapters.wecom.api import Json
from engine.contracts.card import Action, Card
from engine.contracts.delivery import Attachment, Message
from engine.contracts.ports import NothingToChange, OutboundMessage

_MAX_BUTTONS = 6
_MAX_MENU_ENTRIES = 3
# The first to leave the buttons for the menu in the card's corner.
_SELDOM_USED = ("comment", "add_signer", "transfer")
_MAX_ROWS = 6
_BUTTON_CHARACTERS = 10
_LABEL_CHARACTERS = 5
_MAX_IMAGE_BYTES = 10_000_000
_STYLES = {"primary": 1, "plain": 2, "danger": 3}
_KEY_SEPARATOR = " "
_LINK_ROW = 1
# A card without a title is refused.
_UNTITLED = "Errand"
_MARKDOWN_MARKS = re.compile(r"[\\`*_~\[\]<>#]")


@dataclass(frozen=True)
class Limits:
    text_bytes: int
    measure: Measure
    # Clients cut a card's text off beyond the width of this many Chinese characters.
    title: int
    notes: int
    value: int


APP = Limits(2048, lambda text: utf8_bytes(text.replace("<", "＜")), title=36, notes=160, value=30)
BOT = Limits(20_480, lambda text: utf8_bytes(_escaped(text)), title=26, notes=112, value=26)


def split(message: Message, limits: Limits) -> list[Message]:
    return split_message(message, lambda whole: _fits(whole, limits), limits.text_bytes, limits.measure)


def text_of(message: Message) -> Json:
    """Plain text, because the app's Markdown has no escapes. Even there <@userid> pings and <a href> links."""
    return {"msgtype": "text", "text": {"content": re.sub(r"<(?=[@/A-Za-z])", "＜", message.text)}}


def markdown_of(message: Message) -> Json:
    """The smart bot has no plain text."""
    return {"msgtype": "markdown", "markdown": {"content": _escaped(message.text)}}


def card_of(message: Message, card: Card, task_id: str) -> Json:
    def entry(action: Action) -> Json:
        return {"text": action.label, "key": f"{card.id}{_KEY_SEPARATOR}{action.id}"}

    message = _with_drawable_fields(message)
    buttons, menu = _buttons_and_menu(card.actions)
    rows: list[Json] = [{"keyname": label, "value": value} for label, value in message.fields]
    # In a row, since the smart bot's buttons cannot open a link.
    if card.link:
        rows.append({"keyname": card.link.label, "value": card.link.text, "type": _LINK_ROW, "url": card.link.url})
    content = {
        "card_type": "button_interaction",
        "task_id": task_id,
        "main_title": {"title": message.title or _UNTITLED, "desc": message.footer},
        "sub_title_text": _notes(message),
        "horizontal_content_list": rows,
        "button_list": [entry(action) | {"style": _STYLES[action.style]} for action in buttons],
        "action_menu": menu and {"desc": message.footer or message.title, "action_list": list(map(entry, menu))},
    }
    return {"msgtype": "template_card", "template_card": {key: value for key, value in content.items() if value}}


def _buttons_and_menu(actions: list[Action]) -> tuple[list[Action], list[Action]]:
    """Choices that fit in neither are listed in the card's text, and can be typed."""
    seldom = [action for name in _SELDOM_USED for action in actions if action.id == name]
    last_choices = [action for action in reversed(actions[1:-1]) if not (action.opens_form or action in seldom)]
    leaving = [*seldom, *last_choices][: max(0, len(actions) - _MAX_BUTTONS)]
    menu = [action for action in actions if action in leaving]
    return [action for action in actions if action not in leaving], menu[:_MAX_MENU_ENTRIES]


def closed_card_of(message: Message, card: Card, task_id: str) -> Json:
    """The smart bot cannot disable buttons, and a card must have one, so one stays that decides nothing."""
    outcome = card.outcome or ""
    inert = Action(id="closed", label=outcome if _is_within(outcome, _BUTTON_CHARACTERS) else "—")
    shown = message.model_copy(update={"body": outcome, "notes": message.notes if card.kind == "digest" else []})
    return dict(card_of(shown, card.model_copy(update={"actions": [inert]}), task_id)["template_card"])


def greyed_card_of(message: Message, card: Card, task_id: str | None) -> Json:
    """For the app, which draws `replace_text` as one grey button in place of those that a card must list."""
    with_a_button = card.model_copy(update={"actions": [Action(id="closed", label="—")]})
    return dict(card_of(message, with_a_button, task_id or "")["template_card"], replace_text=card.outcome)


def outcome_alone(outbound: OutboundMessage) -> OutboundMessage:
    """What is posted when a card can no longer be changed. A status or a digest has no news of its own."""
    if outbound.message.card and outbound.message.card.kind in ("status", "digest"):
        raise NothingToChange
    return replace(outbound, message=outbound.message.model_copy(update={"body": "", "fields": [], "notes": []}))


def card_and_action(button_key: str) -> tuple[str, str]:
    card_id, _, action = button_key.partition(_KEY_SEPARATOR)
    return card_id, action


def media_type(attachment: Attachment, data: bytes) -> str:
    return "image" if attachment.is_image and len(data) <= _MAX_IMAGE_BYTES else "file"


def _escaped(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", text)


def _is_within(text: str, width: int) -> bool:
    """`width` is in Chinese characters, and any other character is half as wide."""
    wide = 0 if text.isascii() else sum(kind in "WF" for kind in map(unicodedata.east_asian_width, text))
    return len(text) + wide <= 2 * width


def _with_drawable_fields(message: Message) -> Message:
    """A row has a short label and one line. If a field needs more, all become lines of text, keeping their order."""
    if all(0 < len(label) <= _LABEL_CHARACTERS and "\n" not in value for label, value in message.fields):
        return message
    return message.model_copy(update={"fields": [], "notes": [Message(fields=message.fields).text, *message.notes]})


def _notes(message: Message) -> str:
    return "\n".join(filter(None, [message.body, *message.notes]))


def _fits(message: Message, limits: Limits) -> bool:
    if not has_buttons(message):
        return limits.measure(message.text) <= limits.text_bytes
    if message.card and message.card.is_an_extra:
        return False
    message = _with_drawable_fields(message)
    # A closed card keeps its details, even if the outcome in its heading pushes the end of that out of sight.
    is_closed = bool(message.card and message.card.outcome)
    return (
        (is_closed or _is_within(message.title, limits.title))
        and _is_within(_notes(message), limits.notes)
        and len(message.fields) + bool(message.card and message.card.link) <= _MAX_ROWS
        and all(_is_within(value, limits.value) for _, value in message.fields)
    )
