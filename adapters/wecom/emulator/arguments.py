"""Reading WeCom requests and the typed fields inside them."""

import base64
import re
from typing import Any

from aiohttp import BodyPartReader, web

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.emulators.server import json_object
from adapters.wecom.emulator import errors

JSON_ESCAPE = re.compile(rb"\\(?:u([0-9a-fA-F]{4})|.)")
FILENAME = re.compile(r'\bfilename="([^"]*)"')
QUERY_ONLY = ("access_token", "key")


async def read_query(request: web.Request) -> Json:
    return dict(request.query)


async def read_download(request: web.Request) -> Json:
    return {**request.query, "range": request.headers.get("Range", "")}


async def read_json(request: web.Request) -> Json:
    _require_post(request)
    body = await request.read()
    # Enforcement is unconfirmed, so it is enforced, except for the ASCII that JSON may have to escape.
    if any(code and int(code, 16) > 0x7F for code in JSON_ESCAPE.findall(body)):
        raise Refused(errors.ESCAPED_UNICODE, "the JSON has \\uXXXX escapes; send raw UTF-8")
    arguments = {name: value for name, value in json_object(body, errors.BAD_JSON).items() if name not in QUERY_ONLY}
    return arguments | {name: request.query[name] for name in QUERY_ONLY if name in request.query}


async def read_upload(request: web.Request) -> Json:
    _require_post(request)
    if request.content_type != "multipart/form-data":
        raise Refused(errors.EMPTY_FILE, "the body is not multipart/form-data")
    try:
        async for part in await request.multipart():
            if isinstance(part, BodyPartReader) and part.name == "media":
                # WeCom shows the name as written: it decodes neither percent escapes nor filename*.
                name = FILENAME.search(part.headers["Content-Disposition"])
                if name:
                    return {**request.query, "filename": name[1], "data": bytes(await part.read())}
    except ValueError as error:
        raise Refused(errors.EMPTY_FILE, "the multipart body cannot be read") from error
    raise Refused(errors.EMPTY_FILE, 'no part is named "media" and has a filename')


def object_field(parent: Json, name: str, *, required: bool = True, code: int = errors.BAD_PARAMETER) -> Json:
    value = parent.get(name, None if required else {})
    if not isinstance(value, dict):
        raise Refused(code, f"{name} must be an object")
    return value


def text_field(
    parent: Json, name: str, *, required: bool = True, max_bytes: int | None = None, code: int = errors.BAD_PARAMETER
) -> str:
    value = parent.get(name, "")
    if not isinstance(value, str):
        raise Refused(code, f"{name} must be a string")
    if required and not value:
        raise Refused(code, f"{name} is missing or empty")
    if max_bytes is not None and len(value.encode()) > max_bytes:
        raise Refused(code, f"{name} has {len(value.encode())} bytes, over {max_bytes}")
    return value


def integer_field(parent: Json, name: str, lowest: int, highest: int, *, code: int = errors.BAD_PARAMETER) -> int:
    value = parent.get(name)
    if type(value) is not int or not lowest <= value <= highest:
        raise Refused(code, f"{name} is {value!r}, and must be an integer from {lowest} to {highest}")
    return value


def list_field(
    parent: Json, name: str, item_type: type, *, at_least: int = 0, at_most: int, code: int = errors.BAD_PARAMETER
) -> list[Any]:
    value = parent.get(name, [])
    if not isinstance(value, list) or not all(isinstance(item, item_type) for item in value):
        raise Refused(code, f"{name} must be a list of {'objects' if item_type is dict else 'strings'}")
    if not at_least <= len(value) <= at_most:
        raise Refused(code, f"{name} has {len(value)} entries, and takes {at_least} to {at_most}")
    return value


def base64_field(parent: Json, name: str) -> bytes:
    try:
        return base64.b64decode(text_field(parent, name), validate=True)
    except ValueError as error:
        raise Refused(errors.BAD_PARAMETER, f"{name} cannot be decoded") from error


def message_part(message: Json, kinds: tuple[str, ...], taker: str = "the emulator") -> tuple[str, Json]:
    """A message's `msgtype`, and the object under that name."""
    kind = message.get("msgtype")
    if kind not in kinds:
        raise Refused(errors.BAD_MESSAGE_TYPE, f"msgtype is {kind!r}; {taker} takes {', '.join(kinds)}")
    return kind, object_field(message, kind)


def _require_post(request: web.Request) -> None:
    if request.method != "POST":
        raise Refused(errors.POST_REQUIRED, f"the call needs POST, not {request.method}")
