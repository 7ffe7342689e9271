"""A message as a card, in Feishu's JSON 2.0. All its words are `plain_text`, in which nothing is markup."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from adapters.feishu.api import Json, to_json
from adapters.splitting import split_message, utf8_bytes
from engine.contracts.card import Action, Card, TextBox
from engine.contracts.delivery import Message

# What a button does instead of being a click: it opens a form or a text box in its card's place, or goes back.
FORM, BOX, BACK = "form", "box", "back"
# Marks the buttons of a card that others see too. It is never drawn again for whoever clicks.
IN_A_GROUP = "group"
INPUT_CHARACTERS = 1000
_ELEMENTS = 200
# Feishu's 30 KB is of the whole request, and an open text box needs room too.
_CARD_BYTES = 26_000
_SPARE_ELEMENTS = 12
_TEXT_BYTES = 12_000
_TITLE_CHARACTERS = 80
_LABEL_CHARACTERS = 100
_STYLES = {"primary": "primary", "danger": "danger", "plain": "default"}


def split(message: Message) -> list[Message]:
    return split_message(message, lambda part: fits(card_of(part), _SPARE_ELEMENTS), _TEXT_BYTES, _sent_bytes)


def fits(card: Json, spare: int = 0) -> bool:
    return _count(card) + spare <= _ELEMENTS and utf8_bytes(to_json(to_json(card))) <= _CARD_BYTES


# Splitting asks it of each character.
@lru_cache(maxsize=4096)
def _sent_bytes(text: str) -> int:
    """A card is JSON inside JSON, so a quotation mark takes four bytes."""
    return utf8_bytes(to_json(to_json(text))) - len(to_json(to_json("")))


def _count(drawn: object) -> int:
    """Each piece of text is an element too."""
    if isinstance(drawn, dict):
        return ("tag" in drawn) + sum(map(_count, drawn.values()))
    return sum(map(_count, drawn)) if isinstance(drawn, list) else 0


def card_of(message: Message, *, is_private: bool = True) -> Json:
    card, controls = message.card, list[Json]()
    if card and card.actions:
        controls.append(row([_action_button(card, action, is_private) for action in card.actions]))
    if card and card.form:
        controls.append(box_form(BOX if is_private else IN_A_GROUP, card.id, card.form))
    return framed(message, controls)


def framed(message: Message, controls: Sequence[Json]) -> Json:
    # A header is cut off after a few lines.
    is_a_heading = len(message.title) <= _TITLE_CHARACTERS and "\n" not in message.title
    elements = [*words("" if is_a_heading else message.title), *_text_of(message), *controls, *note(message.footer)]
    card: Json = {"schema": "2.0", "config": {"update_multi": True}, "body": {"elements": elements}}
    if message.title and is_a_heading:
        is_closed = message.card and message.card.outcome
        card["header"] = {"title": plain(message.title), "template": "grey" if is_closed else "blue"}
    return card


def _text_of(message: Message) -> Iterator[Json]:
    yield from words(message.body)
    yield from words(Message(fields=message.fields).text)
    yield from words("\n".join(message.notes))
    yield from words(message.card.outcome or "" if message.card else "")


def plain(text: str) -> Json:
    return {"tag": "plain_text", "content": text}


def clipped(text: str) -> Json:
    return plain(text if len(text) <= _LABEL_CHARACTERS else text[: _LABEL_CHARACTERS - 1] + "…")


def words(text: str, **look: str) -> list[Json]:
    return [{"tag": "div", "text": plain(text) | look}] if text.strip() else []


def note(text: str) -> list[Json]:
    return words(text, text_size="notation", text_color="grey")


def row(elements: Sequence[Json]) -> Json:
    """JSON 2.0 refuses the older `action` row, and with it the whole card."""
    columns = [{"tag": "column", "elements": [element]} for element in elements]
    return {"tag": "column_set", "flex_mode": "flow", "columns": columns}


def _action_button(card: Card, action: Action, is_private: bool) -> Json:
    value = {"card": card.id, "action": action.id}
    if not is_private:
        value["does"] = IN_A_GROUP
    elif action.opens_form or action.form:
        value["does"] = FORM if action.opens_form else BOX
    return button(action.label, value, action.style)


def button(label: str, value: dict[str, str], style: str = "plain") -> Json:
    behaviours = [{"type": "callback", "value": value}]
    return {"tag": "button", "type": _STYLES[style], "text": clipped(label), "behaviors": behaviours}


def submit_button(label: str, *name: str, style: str = "primary") -> Json:
    """A submission may come without the button's value, so its name says what it is for."""
    drawn = {"tag": "button", "type": _STYLES[style], "text": clipped(label), "form_action_type": "submit"}
    return drawn | {"name": "|".join(name)}


def text_input(name: str, label: str, *, is_long: bool) -> Json:
    kind = "multiline_text" if is_long else "text"
    return {"tag": "input", "name": name, "label": plain(label), "input_type": kind, "width": "fill"}


def box_form(kind: str, card_id: str, box: TextBox) -> Json:
    field = text_input(box.key, box.label, is_long=True) | {"required": True}
    return {"tag": "form", "name": kind, "elements": [field, submit_button(box.submit, kind, card_id, box.action)]}
