"""Template cards: validation, and what a client draws."""

import re
from typing import NamedTuple

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Button, Content, Json
from adapters.wecom.emulator import errors
from adapters.wecom.emulator.arguments import list_field, object_field, text_field

TASK_ID = re.compile(r"[A-Za-z0-9_@-]{1,128}")
MAX_KEY_BYTES = 1024
MAX_OPTION_ID_BYTES = 128
LINK_BUTTON = LINK_ROW = 1


class AdvisedLengths(NamedTuple):
    title: int
    desc: int
    sub_title: int
    value: int
    option: int


APP_LENGTHS = AdvisedLengths(title=36, desc=44, sub_title=160, value=30, option=16)
BOT_LENGTHS = AdvisedLengths(title=26, desc=30, sub_title=112, value=26, option=10)


def render_card(card: Json) -> Content:
    """Validate a card, all but its task_id, and draw it."""
    kind = card.get("card_type")
    heading = object_field(card, "main_title", required=kind != "text_notice")
    rows = list_field(card, "horizontal_content_list", dict, at_most=6, code=errors.BAD_FIELD_COUNT)
    notes = [text_field(heading, "desc", required=False)]
    notes.append(text_field(object_field(card, "source", required=False), "desc", required=False))
    content = Content(
        title=text_field(heading, "title", required=kind != "text_notice", code=errors.MISSING_TITLE),
        body=text_field(card, "sub_title_text", required=False),
        fields=[_row(row) for row in rows],
        notes=[note for note in notes if note],
    )
    match kind:
        case "button_interaction":
            content.buttons = _buttons(card)
        case "text_notice":
            _check_notice(card, content)
        case _:
            raise Refused(errors.BAD_CARD_TYPE, f"card_type is {kind!r}")
    if "action_menu" in card:
        content.buttons += _menu(card)
    keys = [button.definition["key"] for button in content.buttons if button.definition.get("type") != LINK_BUTTON]
    _require_unique(keys, "button key", errors.BAD_BUTTON_KEY)
    if "card_action" in card:
        _check_card_action(card)
    if selection := _selection(card):
        content.fields.append(_selection_field(selection))
    return content


def needs_task_id(card: Json) -> bool:
    return card["card_type"] == "button_interaction" or "action_menu" in card


def is_in_menu(button: Button, card: Json) -> bool:
    return button.definition in card.get("action_menu", {}).get("action_list", [])


def checked_task_id(card: Json) -> str:
    task_id = text_field(card, "task_id", required=needs_task_id(card), code=errors.BAD_TASK_ID)
    if task_id and not TASK_ID.fullmatch(task_id):
        raise Refused(errors.BAD_TASK_ID, f"task_id {task_id!r} must be up to 128 letters, digits and _-@")
    return task_id


def preselected(card: Json) -> dict[str, list[str]]:
    """The option id that a click reports, by its question, if the person touches nothing."""
    if not (selection := _selection(card)):
        return {}
    ids = [option["id"] for option in selection["option_list"]]
    chosen = selection.get("selected_id", "")
    return {selection["question_key"]: [chosen if chosen in ids else ids[0]]}


def overlong_texts(card: Json, advised: AdvisedLengths) -> list[str]:
    """WeCom accepts texts over its advised lengths, but a client may not show all of them."""
    heading = card.get("main_title", {})
    texts = [
        ("title", heading.get("title", ""), advised.title),
        ("desc", heading.get("desc", ""), advised.desc),
        ("sub_title_text", card.get("sub_title_text", ""), advised.sub_title),
    ]
    texts += [("button text", button.label, 10) for button in render_card(card).buttons]
    for row in card.get("horizontal_content_list", []):
        texts += [("keyname", row["keyname"], 5), ("value", row.get("value", ""), advised.value)]
    if selection := _selection(card):
        texts += [("option", option["text"], advised.option) for option in selection["option_list"]]
    return [
        f"{name} {text!r} is over the advised {limit} characters" for name, text, limit in texts if len(text) > limit
    ]


def _buttons(card: Json) -> list[Button]:
    entries = list_field(card, "button_list", dict, at_least=1, at_most=6, code=errors.BAD_BUTTON_COUNT)
    return [_button(entry) for entry in entries]


def _menu(card: Json) -> list[Button]:
    """Its entries are drawn after the buttons."""
    entries = list_field(object_field(card, "action_menu"), "action_list", dict, at_least=1, at_most=3)
    return [_button(entry) for entry in entries]


def _row(row: Json) -> tuple[str, str]:
    """A link is drawn with its address, since nobody can tap it here."""
    label, value = text_field(row, "keyname", code=errors.MISSING_KEYNAME), text_field(row, "value", required=False)
    return label, f"{value} {text_field(row, 'url')}" if row.get("type") == LINK_ROW else value


def _button(entry: Json) -> Button:
    if entry.get("type") == LINK_BUTTON:
        text_field(entry, "url")
    else:
        text_field(entry, "key", max_bytes=MAX_KEY_BYTES, code=errors.BAD_BUTTON_KEY)
    if entry.get("style", 1) not in (1, 2, 3, 4):
        raise Refused(errors.BAD_PARAMETER, "a button's style must be 1 to 4")
    return Button(text_field(entry, "text", code=errors.BAD_BUTTON_TEXT), entry)


def _selection(card: Json) -> Json | None:
    """The drop-down list above a card's buttons."""
    if card["card_type"] != "button_interaction" or "button_selection" not in card:
        return None
    selection = object_field(card, "button_selection")
    text_field(selection, "question_key", max_bytes=MAX_KEY_BYTES)
    return selection


def _selection_field(selection: Json) -> tuple[str, str]:
    if selection.get("mode", 0) not in (0, 1):
        raise Refused(errors.BAD_PARAMETER, "mode must be 0 or 1")
    options = list_field(selection, "option_list", dict, at_least=1, at_most=10, code=errors.BAD_OPTION_COUNT)
    _require_unique([text_field(option, "id", max_bytes=MAX_OPTION_ID_BYTES) for option in options], "option id")
    labels = " / ".join(text_field(option, "text") for option in options)
    return text_field(selection, "title", required=False), labels


def _check_notice(card: Json, content: Content) -> None:
    if not content.title and not content.body:
        raise Refused(errors.BAD_PARAMETER, "a text_notice needs main_title.title or sub_title_text")
    if object_field(card, "card_action", code=errors.BAD_CARD_ACTION).get("type") not in (1, 2):
        raise Refused(errors.BAD_CARD_ACTION, "a notice needs a card_action of type 1 or 2")


def _check_card_action(card: Json) -> None:
    action = object_field(card, "card_action", code=errors.BAD_CARD_ACTION)
    kind = action.get("type", 0)
    if kind not in (0, 1, 2):
        raise Refused(errors.BAD_CARD_ACTION, "card_action.type must be 0, 1 or 2")
    if kind:
        text_field(action, "url" if kind == 1 else "appid", code=errors.BAD_CARD_ACTION)


def _require_unique(values: list[str], name: str, code: int = errors.BAD_PARAMETER) -> None:
    if len(set(values)) != len(values):
        raise Refused(code, f"the card repeats its {name}")
