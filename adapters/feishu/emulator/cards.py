"""Checking a card as Feishu does: one fault loses the whole card."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.feishu.emulator import errors
from adapters.feishu.emulator.components import CARD, COMPONENTS, CONTROLS, MOMENTS, Shape
from adapters.feishu.emulator.tenant import Tenant

INPUT_CHARACTERS = 1000
_MAX_ELEMENTS = 200
_MAX_DEPTH = 5
# Each of these follows "ErrCode:" in the text of the error.
_BAD_JSON, _OVER_LIMIT, _OLD_TAG, _BAD_PERSON, _BAD_IMAGE = 200621, 11310, 200861, 100290, 200570


def check_card(card: Json, tenant: Tenant) -> None:
    _check_value(card, CARD, "card")
    if _count(card) > _MAX_ELEMENTS:
        raise _refusal(f"element exceeds the limit of {_MAX_ELEMENTS}", _OVER_LIMIT)
    for element in children(card.get("body", {})):
        _check_element(element, (), tenant)
    elements = [element for element, _form in walk(card.get("body", {}))]
    for key in ("name", "element_id"):
        for value, uses in Counter(element[key] for element in elements if key in element).items():
            if uses > 1:
                raise _refusal(f"{key} {value!r} is duplicated", _OVER_LIMIT)


def children(container: Json) -> list[Json]:
    return list(container.get("elements") or container.get("columns") or ())


def walk(container: Json, form: Json | None = None) -> Iterator[tuple[Json, Json | None]]:
    """Each component in reading order, with the form that holds it."""
    for element in children(container):
        yield element, form
        yield from walk(element, element if element["tag"] == "form" else form)


def _refusal(reason: str, code: int = _BAD_JSON) -> Refused:
    return Refused(errors.BAD_CARD, f"Failed to create card content, ext=ErrCode: {code}; ErrMsg: {reason}")


def _count(value: object) -> int:
    """A piece of text has a tag, and so counts too."""
    if isinstance(value, dict):
        return int("tag" in value) + _count([held for name, held in value.items() if name != "value"])
    return sum(_count(held) for held in value) if isinstance(value, list) else 0


def _check_value(value: Any, rule: Any, path: str) -> None:
    if isinstance(rule, Shape):
        _check_value(value, dict, path)
        if unknown := value.keys() - rule.properties.keys():
            raise _refusal(f"unknown property {min(unknown)} in {path}")
        if missing := set(rule.required) - value.keys():
            raise _refusal(f"{path} needs {min(missing)}")
        for name, held in value.items():
            _check_value(held, rule.properties[name], f"{path}.{name}")
    elif isinstance(rule, list):
        _check_value(value, list, path)
        for held in value:
            _check_value(held, rule[0], path)
    elif not _follows(value, rule):
        raise _refusal(f"{path} cannot be {value!r:.120}")


def _follows(value: object, rule: Any) -> bool:
    if isinstance(rule, re.Pattern):
        return isinstance(value, str) and bool(rule.fullmatch(value))
    return type(value) is rule if isinstance(rule, type) else value in rule


def _check_element(element: Json, ancestors: tuple[str, ...], tenant: Tenant) -> None:
    _check_value(element, dict, "an element")
    tag = str(element.get("tag"))
    if tag in ("action", "note"):
        raise _refusal(f"cards of schema V2 no longer support this capability; unsupported tag {tag}", _OLD_TAG)
    if tag not in COMPONENTS:
        raise _refusal(f"the emulator knows no tag {tag}")
    _check_value(element, COMPONENTS[tag], tag)
    _check_place(element, ancestors)
    if tag == "button":
        _check_button(element, "form" in ancestors)
    elif tag in CONTROLS:
        _check_control(element, tenant)
    elif tag == "img" and not ((image := tenant.uploads.get(element["img_key"])) and image.is_image):
        raise _refusal("the card contains an invalid image key", _BAD_IMAGE)
    for child in children(element):
        _check_element(child, (*ancestors, tag), tenant)
    if tag == "form" and not any(held.get("form_action_type") == "submit" for held, _form in walk(element)):
        raise _refusal("there is no submit button in the form container", _OVER_LIMIT)


def _check_place(element: Json, ancestors: tuple[str, ...]) -> None:
    tag = element["tag"]
    if (tag == "column") != (ancestors[-1:] == ("column_set",)):
        raise _refusal("a column_set holds only columns, and nothing else holds one")
    if tag == "form" and ancestors:
        raise _refusal("a form can stand only at the root")
    if sum(ancestor != "column" for ancestor in ancestors) > _MAX_DEPTH:
        raise _refusal(f"containers nest at most {_MAX_DEPTH} deep", _OVER_LIMIT)
    if "form" not in ancestors:
        if element.get("required") or "form_action_type" in element:
            raise _refusal("required and form_action_type work only in a form")
    elif (tag == "button" or tag in CONTROLS) and "name" not in element:
        raise _refusal(f"each {tag} in a form needs a name", _OVER_LIMIT)


def _check_button(button: Json, is_in_form: bool) -> None:
    behaviours = button.get("behaviors", [])
    if is_in_form and "form_action_type" not in button:
        raise _refusal("a button in a form needs form_action_type")
    if any(behaviour["type"] == "open_url" and not behaviour.get("default_url") for behaviour in behaviours):
        raise _refusal("open_url needs default_url")


def _check_control(control: Json, tenant: Tenant) -> None:
    tag, offered = control["tag"], [option["value"] for option in control.get("options", ())]
    if len(control.get("default_value", "")) > control.get("max_length", INPUT_CHARACTERS):
        raise _refusal("default_value is longer than max_length")
    if tag in MOMENTS and not control.keys() & {MOMENTS[tag][0], "placeholder"}:
        raise _refusal(f"a {tag} needs {MOMENTS[tag][0]} or a placeholder")
    if len(set(offered)) < len(offered):
        raise _refusal("two options have the same value")
    if tag.endswith("_person") and (strangers := set(offered) - tenant.people.keys()):
        raise _refusal(f"there is an invalid user resource: {min(strangers)}", _BAD_PERSON)
    chosen = [control["initial_option"]] if "initial_option" in control else control.get("selected_values", ())
    if any(value not in offered for value in chosen) or not 0 <= control.get("initial_index", 0) <= len(offered):
        raise _refusal(f"what is chosen at first in a {tag} must be among its options")
