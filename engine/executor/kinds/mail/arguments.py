"""A mail tool's arguments, checked here too because a tool's file can replace the built-in schema."""

from typing import TypeVar

from pydantic import ValidationError

from config.fields import Spec
from engine.contracts.base import to_plain
from engine.contracts.result import Call, ErrorCode, ToolFailure

Arguments = TypeVar("Arguments", bound=Spec)


def arguments_of(call: Call, model: type[Arguments]) -> Arguments:
    try:
        return model.model_validate(to_plain(call.args))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:100]
        wanted = "one bare address" if first["loc"][:1] in (("to",), ("cc",)) else "one line"
        why = f"it must be {wanted}" if first["type"] == "string_pattern_mismatch" else first["msg"]
        raise ToolFailure(ErrorCode.BAD_ARGUMENTS, f"`{place}` cannot be used: {why}") from None
