"""Web API arguments, which arrive in the query, in a form or as JSON."""

import contextlib
import json

from aiohttp import web

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.emulators.server import json_object

JSON_VALUED = ("blocks", "metadata", "files", "view")


async def read_arguments(request: web.Request) -> Json:
    arguments: Json = dict(request.query)
    # Slack takes a token from the header or a form, never from the query or JSON.
    arguments.pop("token", None)
    if request.content_type != "application/json":
        try:
            arguments.update(await request.post())
        except ValueError as error:
            raise Refused("invalid_form_data", "the form cannot be read") from error
    elif body := await request.read():
        given = json_object(body, "invalid_json")
        arguments |= {name: value for name, value in given.items() if value is not None and name != "token"}
    if header := request.headers.get("Authorization"):
        arguments["token"] = header.removeprefix("Bearer ")
    for name in JSON_VALUED:
        if isinstance(arguments.get(name), str):
            # Text that does not parse is left for the method, which has its own error for it.
            with contextlib.suppress(ValueError):
                arguments[name] = json.loads(arguments[name])
    return arguments


def text_argument(arguments: Json, name: str, *, required: bool = False) -> str:
    value = arguments.get(name, "")
    if not isinstance(value, str):
        raise Refused("invalid_arguments", f"{name} must be a string")
    if required and not value:
        raise Refused("invalid_arguments", f"{name} is missing")
    return value


def count_argument(arguments: Json, name: str, default: int = 0) -> int:
    value = str(arguments.get(name, default))
    if not value.isdecimal() or int(value) == 0:
        raise Refused("invalid_arguments", f"{name} must be a whole number above 0")
    return int(value)


def flag_argument(arguments: Json, name: str) -> bool:
    return str(arguments.get(name)).lower() in ("1", "true")


def paged(items: list[Json], key: str, arguments: Json, *, usual: int, most: int) -> tuple[list[Json], Json]:
    """The page that `cursor` and `limit` ask for, and its `response_metadata`. `key` tells the items apart."""
    cursors = [f"{key}:{item[key]}".encode().hex() for item in items]
    cursor = text_argument(arguments, "cursor")
    if cursor and cursor not in cursors:
        raise Refused("invalid_cursor", f"{cursor!r} was not given out for this listing")
    start = cursors.index(cursor) if cursor else 0
    end = start + min(count_argument(arguments, "limit", usual), most)
    return items[start:end], {"next_cursor": cursors[end] if end < len(items) else ""}
