"""The base of every contract, and values that keep their type through JSON."""

from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, Self, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, PlainSerializer, ValidationInfo

from config.fields import Frozen, cheap_defaults


class Contract(Frozen):
    """Something that one layer says to another."""


class Mutable(BaseModel):
    """Part of a run, which `advance` changes in a copy."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    # Pydantic's own copying, setting and comparing took most of an event's time.
    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        copy = object.__new__(type(self))
        fields = self.__dict__.copy()
        for name in _may_hold_changeables(type(self)):
            if (kind := type(one := fields[name])) in _CHANGEABLE:
                fields[name] = _copied(one) if one else kind()
        _set(copy, "__dict__", fields)
        _set(copy, "__pydantic_fields_set__", set())
        _set(copy, "__pydantic_extra__", None)
        _set(copy, "__pydantic_private__", None)
        return copy

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[name] = value

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.__dict__ == other.__dict__

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        _CHANGEABLE.add(cls)
        cheap_defaults(cls)


_CHANGEABLE: set[type] = {list, dict}
_set = object.__setattr__


@cache
def _may_hold_changeables(model: type[BaseModel]) -> tuple[str, ...]:
    def may_change(kind: Any) -> bool:
        parts = get_args(kind)[:1] if get_origin(kind) is Annotated else get_args(kind)
        return kind is Any or (get_origin(kind) or kind) in _CHANGEABLE or any(map(may_change, parts))

    return tuple(name for name, field in model.model_fields.items() if may_change(field.annotation))


def _copied(value: Any) -> Any:
    if type(value) is list:
        return [_copied(one) if type(one) in _CHANGEABLE else one for one in value] if value else []
    if type(value) is dict:
        return {key: _copied(one) if type(one) in _CHANGEABLE else one for key, one in value.items()} if value else {}
    return value.__deepcopy__()


def to_tagged(value: Any) -> Any:
    """JSON in which a decimal is still a decimal and a date still a date after a restart."""
    match value:
        case str() if value.isascii():
            return value
        case None | bool() | int():
            return value
        case Decimal() | float():
            return {"$decimal": str(value)}
        case datetime():
            return {"$datetime": value.isoformat()}
        case date():
            return {"$date": value.isoformat()}
        case list() | tuple():
            return [to_tagged(item) for item in value]
        case dict():
            # A key of the data's own that starts with $ gets a second one, so that data cannot pose as a tag.
            return {
                "$" * (name := to_tagged(str(key))).startswith("$") + name: to_tagged(item)
                for key, item in value.items()
            }
    # Half of an emoji, which JSON can carry, cannot be stored.
    return str(value).encode(errors="replace").decode()


def from_tagged(value: Any) -> Any:
    match value:
        case {"$decimal": text}:
            return Decimal(text)
        case {"$datetime": text}:
            return datetime.fromisoformat(text)
        case {"$date": text}:
            return date.fromisoformat(text)
        case list():
            return [from_tagged(item) for item in value]
        case dict():
            return {key.removeprefix("$"): from_tagged(item) for key, item in value.items()}
    return value


def to_plain(value: Any) -> Any:
    """Ordinary JSON, for people and other systems: decimals and dates become strings."""
    match value:
        case Decimal():
            return f"{value:f}"
        case date():
            return value.isoformat()
        case list() | tuple():
            return [to_plain(item) for item in value]
        case dict():
            return {key: to_plain(item) for key, item in value.items()}
    return value


def _restored(value: Any, info: ValidationInfo) -> Any:
    return from_tagged(value) if info.mode == "json" else value


Value = Annotated[Any, AfterValidator(_restored), PlainSerializer(to_tagged, when_used="json")]
