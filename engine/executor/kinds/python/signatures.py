"""A function's type hints, as JSON Schemas and as conversions."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, TypeAdapter, ValidationError, create_model
from pydantic_core import to_jsonable_python

from config.tools.base import is_supplied
from engine.contracts.result import Call, ErrorCode, ToolFailure


class Unusable(Exception):
    """Its arguments are what is wrong with the function, and the fix."""


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.parameters = inspect.signature(function).parameters
        try:
            hints = get_type_hints(function, include_extras=True)
        except NameError as error:
            raise Unusable(f"A type hint is wrong: {error}.", "Import that type at the top of the file.") from None
        _refuse_unusable(function, self.parameters.values(), hints)
        try:
            self._given = _model(
                [parameter for parameter in self.parameters.values() if not is_supplied(parameter.name)], hints
            )
            self._supplied = _model(
                [parameter for parameter in self.parameters.values() if is_supplied(parameter.name)], hints
            )
            self._result: TypeAdapter[Any] = TypeAdapter(hints.get("return", Any))
            self.input = self._given.model_json_schema()
            self.output = self._result.json_schema(mode="serialization") or None
        except PydanticUserError as error:
            fix = "Use str, int, bool, Decimal, date, list, dict, an enum, a dataclass or a pydantic model."
            raise Unusable(
                f"A type hint has no JSON form: {error.message.split('. ')[0].splitlines()[0]}.", fix
            ) from None

    def arguments(self, call: Call) -> dict[str, Any]:
        given = {name: value for name, value in call.args.items() if not is_supplied(name)}
        supplied = {name: value for name, value in call.supplied.items() if name in self.parameters}
        from_errand = _converted(self._supplied, supplied, ErrorCode.FORBIDDEN)
        return _converted(self._given, given, ErrorCode.BAD_ARGUMENTS) | from_errand

    def data(self, returned: object) -> object:
        try:
            valid = self._result.validate_python(returned)
            return _plain(self._result.dump_python(valid, by_alias=True, warnings="error"))
        except ValueError:
            raise ToolFailure(
                ErrorCode.BAD_REPLY, "the function's result does not fit its type hint, or JSON"
            ) from None


def _refuse_unusable(
    function: Callable[..., Any], parameters: Iterable[inspect.Parameter], hints: Mapping[str, Any]
) -> None:
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise Unusable("A tool cannot yield.", "Return a list.")
    for parameter in parameters:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise Unusable(f"`{parameter.name}` cannot be passed by name.", "Name each parameter, without /, * or **.")
        if parameter.name not in hints:
            raise Unusable(
                f"The parameter `{parameter.name}` has no type.", f"Add a hint, such as `{parameter.name}: str`."
            )


def _model(parameters: list[inspect.Parameter], hints: Mapping[str, Any]) -> type[BaseModel]:
    # By alias, since a parameter may have a name that pydantic keeps for itself, such as `schema`.
    fields: dict[str, Any] = {
        f"p{index}": (
            Annotated[hints[parameter.name], Field(alias=parameter.name)],
            ... if parameter.default is parameter.empty else parameter.default,
        )
        for index, parameter in enumerate(parameters)
    }
    return create_model("Arguments", __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)


def _converted(model: type[BaseModel], values: Mapping[str, Any], code: ErrorCode) -> dict[str, Any]:
    try:
        valid = model.model_validate(values)
    except ValidationError as error:
        # A validator's own message can quote the value.
        faults = [
            f"`{'.'.join(map(str, fault['loc']))}`: {fault['type'].replace('_', ' ')}" for fault in error.errors()
        ]
        raise ToolFailure(code, f"the function cannot take {'; '.join(faults)[:300]}") from None
    return {field.alias or name: getattr(valid, name) for name, field in model.model_fields.items()}


def _plain(value: Any) -> Any:
    match value:
        case Enum():
            return _plain(value.value)
        case Decimal() | date():
            return value
        case dict():
            return {_plain(key): _plain(item) for key, item in value.items()}
        case list() | tuple() | set() | frozenset():
            return [_plain(item) for item in value]
    return to_jsonable_python(value)
