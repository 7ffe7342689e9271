"""Block Kit validation. Each complaint points at its field, as Slack's do."""

import copy
import json
import re
from collections.abc import Mapping
from typing import Any

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json, image_format
from adapters.emulators.server import random_text
from adapters.slack.emulator.inputs import check_input
from adapters.slack.emulator.shapes import (
    MAX_ID_CHARACTERS,
    check_array,
    check_kind,
    check_object,
    check_string,
    check_text,
    check_unique,
    invalid,
)
from adapters.slack.emulator.workspace import File

MAX_BLOCKS = 50
MAX_VIEW_BLOCKS = 100
# Slack does not document this ceiling or what it counts. The stricter reading counts the whole JSON.
MAX_BLOCKS_CHARACTERS = 13_200
VIEW_PROPERTIES = {"type", "blocks", "private_metadata", "callback_id", "external_id"}
MODAL_PROPERTIES = VIEW_PROPERTIES | {"title", "submit", "close", "clear_on_close", "notify_on_close"}
FILE_ID = re.compile(r"F[A-Z0-9]{8,}")


def checked_blocks(blocks: object, files: Mapping[str, File]) -> list[Json]:
    """Validate the blocks, and return a copy with the ids that Slack fills in."""
    if not isinstance(blocks, list):
        raise Refused("invalid_blocks_format", "blocks must be a JSON array")
    checked: list[Json] = copy.deepcopy(blocks)
    _Checker(files).blocks(checked, "/blocks", MAX_BLOCKS)
    size = len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":")))
    if size > MAX_BLOCKS_CHARACTERS:
        raise Refused("msg_blocks_too_long", f"the blocks take {size} characters, over {MAX_BLOCKS_CHARACTERS}")
    return checked


def checked_view(view: object, kind: str, files: Mapping[str, File]) -> Json:
    """The same for a "modal" or a "home", whose faults Slack reports under another code."""
    checked = copy.deepcopy(view)
    try:
        return _Checker(files, takes_inputs=kind == "modal").view(checked, kind)
    except Refused as refusal:
        raise Refused("invalid_arguments", refusal.reason) from refusal


def find_file(reference: Json, files: Mapping[str, File]) -> File | None:
    matches = (file for file in files.values() if reference in ({"id": file.id}, {"url": file.url}))
    return next(matches, None)


class _Checker:
    def __init__(self, files: Mapping[str, File], *, takes_inputs: bool = False) -> None:
        self._files = files
        self._takes_inputs = takes_inputs

    def view(self, value: object, kind: str) -> Json:
        if not isinstance(value, dict) or value.get("type") != kind:
            raise invalid("/view/type", f"must be {kind}")
        view = check_object(value, "/view", MODAL_PROPERTIES if kind == "modal" else VIEW_PROPERTIES)
        self.blocks(view.get("blocks"), "/view/blocks", MAX_VIEW_BLOCKS)
        for key, limit in (("private_metadata", 3000), ("callback_id", 255), ("external_id", 255)):
            if view.get(key, "") != "":
                check_string(view[key], f"/view/{key}", limit)
        has_inputs = any(block["type"] == "input" for block in view["blocks"])
        for key, required in (("title", kind == "modal"), ("submit", has_inputs), ("close", False)):
            if required or key in view:
                check_text(view.get(key), f"/view/{key}", 24, plain=True)
        return view

    def blocks(self, blocks: object, path: str, limit: int) -> None:
        if not isinstance(blocks, list):
            raise invalid(path, "must be an array")
        if len(blocks) > limit:
            raise invalid(path, f"has more than {limit} items")
        for index, block in enumerate(blocks):
            self._block(block, f"{path}/{index}")
        check_unique([block["block_id"] for block in blocks], path, "block_id")

    def _block(self, block: Any, path: str) -> None:
        kinds = {
            "section": _section,
            "header": _header,
            "context": _context,
            "actions": _actions,
            "divider": _divider,
            "image": self._image,
        }
        check_kind(block, path, kinds | {"input": check_input} if self._takes_inputs else kinds)
        check_string(block.setdefault("block_id", random_text(5)), f"{path}/block_id", MAX_ID_CHARACTERS)

    def _image(self, image: Json, path: str) -> None:
        check_object(image, path, {"type", "block_id", "alt_text", "image_url", "slack_file"})
        check_string(image.get("alt_text"), f"{path}/alt_text", 2000)
        if ("image_url" in image) == ("slack_file" in image):
            raise invalid(path, "needs exactly one of image_url and slack_file")
        if "image_url" in image:
            check_string(image["image_url"], f"{path}/image_url", 3000)
        else:
            self._slack_file(image["slack_file"], f"{path}/slack_file")

    def _slack_file(self, reference: Any, path: str) -> None:
        if len(check_object(reference, path, {"id", "url"})) != 1:
            raise invalid(path, "needs exactly one of id and url")
        if "id" in reference and not FILE_ID.fullmatch(str(reference["id"])):
            raise invalid(f"{path}/id", "is not a file id")
        file = find_file(reference, self._files)
        if file is None or not file.is_processed:
            raise invalid(path, "names a file that is unknown or still being processed")
        if image_format(file.data or b"") is None:
            raise invalid(path, "is not a PNG, JPEG or GIF")


def _section(block: Json, path: str) -> None:
    check_object(block, path, {"type", "block_id", "text", "fields", "expand", "accessory"})
    if "accessory" in block:
        check_kind(block["accessory"], f"{path}/accessory", {"button": _button})
    if "text" in block or "fields" not in block:
        check_text(block.get("text"), f"{path}/text", 3000)
    if "fields" in block:
        for index, field in enumerate(check_array(block["fields"], f"{path}/fields", 10)):
            check_text(field, f"{path}/fields/{index}", 2000)


def _context(block: Json, path: str) -> None:
    check_object(block, path, {"type", "block_id", "elements"})
    for index, element in enumerate(check_array(block.get("elements"), f"{path}/elements", 10)):
        check_text(element, f"{path}/elements/{index}", 3000)


def _header(block: Json, path: str) -> None:
    check_object(block, path, {"type", "block_id", "text"})
    check_text(block.get("text"), f"{path}/text", 150, plain=True)


def _divider(block: Json, path: str) -> None:
    check_object(block, path, {"type", "block_id"})


def _actions(block: Json, path: str) -> None:
    check_object(block, path, {"type", "block_id", "elements"})
    elements = check_array(block.get("elements"), f"{path}/elements", 25)
    for index, element in enumerate(elements):
        check_kind(element, f"{path}/elements/{index}", {"button": _button})
    check_unique([element["action_id"] for element in elements], f"{path}/elements", "action_id")


def _button(button: Json, path: str) -> None:
    check_object(button, path, {"type", "text", "action_id", "value", "url", "style", "accessibility_label"})
    check_text(button.get("text"), f"{path}/text", 75, plain=True)
    button.setdefault("action_id", random_text(5))
    for key, limit in (("action_id", MAX_ID_CHARACTERS), ("value", 2000), ("url", 3000), ("accessibility_label", 75)):
        if key in button:
            check_string(button[key], f"{path}/{key}", limit)
    if button.get("style", "primary") not in ("primary", "danger"):
        raise invalid(f"{path}/style", "must be primary or danger")
