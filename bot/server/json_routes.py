"""JSON in and out, for the routes that other systems call."""

import functools
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError

from bot.server.handling import NotYet
from engine.contracts.result import ToolFailure
from engine.executor.kinds.http.replies import parse_json

Body = TypeVar("Body", bound=BaseModel)


class Refused(Exception):
    def __init__(self, status: int, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.status, self.body = status, {"code": code, "error": message, **details}


def answering(handler: Callable[[web.Request], Awaitable[web.Response]]) -> Handler:
    @functools.wraps(handler)
    async def answer(request: web.Request) -> web.Response:
        try:
            return await handler(request)
        except NotYet:
            refused = Refused(503, "not_yet", "It is not known yet whether this was taken. Send it again.")
        except Refused as error:
            refused = error
        return web.json_response(refused.body, status=refused.status)

    return answer


def read(body: bytes, model: type[Body]) -> Body:
    try:
        data = parse_json(body, "application/json")
    except ToolFailure:
        data = None
    if not isinstance(data, dict):
        raise Refused(400, "bad_body", "Send a JSON object.")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = [f"`{'.'.join(map(str, fault['loc']))[:100]}`: {fault['msg']}." for fault in error.errors()[:10]]
        raise Refused(400, "bad_body", " ".join(faults)) from None
