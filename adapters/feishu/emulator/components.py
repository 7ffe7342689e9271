"""The card components that the emulator knows, and their properties, from Feishu's reference for JSON 2.0.

A property's rule is a type, a tuple of choices, a range of numbers, a pattern, a list of one Shape, or a Shape.
"""

import re
from dataclasses import dataclass

from adapters.emulators.screen import Json


@dataclass(frozen=True)
class Shape:
    properties: Json
    required: tuple[str, ...] = ()


def _text(*tags: str, limit: int | None = None, **look: object) -> Shape:
    content = re.compile(f".{{0,{limit}}}", re.DOTALL) if limit else str
    return Shape({"tag": tags, "content": content, "i18n_content": dict, **look}, ("tag", "content"))


_PLAIN, _SHORT, _RICH = _text("plain_text"), _text("plain_text", limit=100), _text("plain_text", "lark_md")
_ALIGN = ("left", "center", "right")
_PIXELS = re.compile(r"(-?\d{1,2}px|0)( (-?\d{1,2}px|0)){0,3}")
_SPACING = re.compile(r"small|medium|large|extra_large|\d{1,2}px")
_COLOURS = "blue wathet turquoise green yellow orange red carmine violet purple indigo grey default"
_BUTTONS = "default primary danger text primary_text danger_text primary_filled danger_filled laser"
_DATE, _TIME = r"\d{4}-\d\d-\d\d", r"([01]\d|2[0-3]):[0-5]\d"
MOMENTS = {
    "date_picker": ("initial_date", re.compile(_DATE)),
    "picker_time": ("initial_time", re.compile(_TIME)),
    "picker_datetime": ("initial_datetime", re.compile(f"{_DATE} {_TIME}")),
}

_ELEMENT: Json = {"tag": str, "element_id": re.compile(r"[A-Za-z]\w{0,19}", re.ASCII), "margin": _PIXELS}
_LAYOUT: Json = {
    "direction": ("vertical", "horizontal"),
    "padding": _PIXELS,
    "horizontal_spacing": _SPACING,
    "vertical_spacing": _SPACING,
    "horizontal_align": _ALIGN,
    "vertical_align": ("top", "center", "bottom"),
    "elements": list,
}
_URLS: Json = dict.fromkeys(("default_url", "pc_url", "ios_url", "android_url"), str)
_INTERACTIVE: Json = _ELEMENT | {
    "name": re.compile(".+", re.DOTALL),
    "width": re.compile(r"default|fill|[1-9]\d{2,}px"),
    "disabled": bool,
    "disabled_tips": _PLAIN,
    "behaviors": [Shape({"type": ("callback", "open_url"), "value": dict, **_URLS}, ("type",))],
    "value": dict,
    "confirm": Shape({"title": _PLAIN, "text": _PLAIN}, ("title",)),
}
_CONTROL: Json = _INTERACTIVE | {"required": bool, "placeholder": _SHORT}
_MENU: Json = _CONTROL | {"type": ("default", "text")}
_OPTIONS: Json = {"options": [Shape({"text": _PLAIN, "value": str, "icon": dict}, ("text", "value"))]}
_PEOPLE: Json = {"options": [Shape({"value": str}, ("value",))]}
_INPUT: Json = {
    "default_value": str,
    "label": _PLAIN,
    "label_position": ("top", "left"),
    "input_type": ("text", "multiline_text", "password"),
    "rows": int,
    "auto_resize": bool,
    "max_rows": int,
    "max_length": range(1, 1001),
    "show_icon": bool,
}
_BUTTON: Json = {
    "text": _SHORT,
    "type": tuple(_BUTTONS.split()),
    "size": ("tiny", "small", "medium", "large"),
    "icon": dict,
    "hover_tips": _PLAIN,
    "form_action_type": ("submit", "reset"),
}
_DIV: Json = {
    "text": _text("plain_text", "lark_md", text_size=str, text_color=str, text_align=_ALIGN, lines=int),
    "fields": [Shape({"is_short": bool, "text": _RICH}, ("text",))],
    "icon": dict,
    "width": re.compile(r"fill|auto|\d{2,3}px"),
}
_IMAGE: Json = {
    "img_key": str,
    "alt": _PLAIN,
    "title": _PLAIN,
    "scale_type": ("crop_center", "crop_top", "fit_horizontal"),
    "size": str,
    "corner_radius": str,
    "transparent": bool,
    "preview": bool,
}
_COLUMNS: Json = {
    "columns": list,
    "flex_mode": ("none", "stretch", "flow", "bisect", "trisect"),
    "horizontal_spacing": _SPACING,
    "horizontal_align": _ALIGN,
}
_COLUMN: Json = {"width": re.compile(r"auto|weighted|\d{2,3}px"), "weight": range(1, 6)}
_BLOCK: Json = _ELEMENT | {"background_style": str, "action": dict}

CONTROLS = {
    "input": Shape(_CONTROL | _INPUT),
    "select_static": Shape(_MENU | _OPTIONS | {"initial_option": str, "initial_index": int}),
    "multi_select_static": Shape(_MENU | _OPTIONS | {"selected_values": list}),
    "select_person": Shape(_MENU | _PEOPLE | {"initial_option": str}),
    "multi_select_person": Shape(_MENU | _PEOPLE | {"selected_values": list}),
} | {tag: Shape(_CONTROL | {initial: pattern}) for tag, (initial, pattern) in MOMENTS.items()}
COMPONENTS = CONTROLS | {
    "button": Shape(_INTERACTIVE | _BUTTON),
    "div": Shape(_ELEMENT | _DIV),
    "markdown": Shape(_ELEMENT | {"content": str, "text_size": str, "text_align": _ALIGN, "icon": dict}, ("content",)),
    "hr": Shape(_ELEMENT),
    "img": Shape(_ELEMENT | _IMAGE, ("img_key", "alt")),
    "column_set": Shape(_BLOCK | _COLUMNS, ("columns",)),
    "column": Shape(_BLOCK | _LAYOUT | _COLUMN),
    "form": Shape(_ELEMENT | _LAYOUT | {"name": str}, ("name", "elements")),
}

_CONFIG: Json = {
    "update_multi": (True,),
    "width_mode": ("default", "compact", "fill"),
    "enable_forward": bool,
    "summary": dict,
    "streaming_mode": bool,
    "streaming_config": dict,
    "style": dict,
    "locales": list,
    "use_custom_translation": bool,
}
_HEADER: Json = {
    "title": _RICH,
    "subtitle": _RICH,
    "template": tuple(_COLOURS.split()),
    "text_tag_list": list,
    "icon": dict,
    "padding": _PIXELS,
}
CARD = Shape(
    {
        "schema": ("2.0",),
        "config": Shape(_CONFIG),
        "card_link": dict,
        "header": Shape(_HEADER, ("title",)),
        "body": Shape(_LAYOUT),
    },
    ("schema",),
)
