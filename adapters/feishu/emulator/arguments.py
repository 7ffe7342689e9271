"""Reading a request's path, query and body as one set of arguments."""

from collections.abc import Collection

from aiohttp import BodyPartReader, web

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.emulators.server import json_object
from adapters.feishu.emulator import errors

# Each names both a method and the part that holds its bytes.
UPLOADS = ("image", "file")


async def read_json(request: web.Request) -> Json:
    body: Json = {}
    if request.method != "GET":
        # The official SDK asks for its token with no Content-Type at all.
        if "Content-Type" in request.headers and request.content_type != "application/json":
            raise Refused(errors.BAD_BODY, "the Content-Type must be application/json")
        body = json_object(await request.read(), errors.BAD_BODY)
        # Feishu looks for it only in the query.
        body.pop("receive_id_type", None)
    return {**request.query, **body, **request.match_info}


async def read_multipart(request: web.Request) -> Json:
    if request.content_type != "multipart/form-data":
        raise Refused(errors.BAD_FILE_PARAMETER, "the Content-Type must be multipart/form-data")
    arguments: Json = {}
    try:
        async for part in await request.multipart():
            if isinstance(part, BodyPartReader) and part.name:
                # The official SDK gives a file's part neither a file name nor a type.
                arguments[part.name] = bytes(await part.read()) if part.name in UPLOADS else await part.text()
    except ValueError as error:
        raise Refused(errors.BAD_FILE_PARAMETER, "the multipart body is broken") from error
    return arguments


def text(arguments: Json, name: str, code: int = errors.BAD_FIELD) -> str:
    value = arguments.get(name)
    if not isinstance(value, str) or not value:
        raise Refused(code, f"{name} is required, as a string")
    return value


def choice(
    arguments: Json, name: str, choices: Collection[str], default: str = "", code: int = errors.BAD_FIELD
) -> str:
    value = arguments.get(name, default)
    if not isinstance(value, str) or value not in choices:
        raise Refused(code, f"{name} must be one of {', '.join(choices)}")
    return value
