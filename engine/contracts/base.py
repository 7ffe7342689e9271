"""The base of every contract, and values that keep their type through JSON."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer, ValidationInfo

from config.fields import Frozen


class Contract(Frozen):
    """Something that one layer says to another."""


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
    return storable(str(value))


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


Value = Annotated[Any, AfterValidator(_restored), PlainSerializer(to_tagged, when_used="json-unless-none")]


def storable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no database takes."""
    return text.encode(errors="replace").decode()
