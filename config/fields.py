"""The field types that every kind of workspace file shares."""

import re
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from babel.numbers import is_currency
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
)

from config.calendars import holidays_of


def cheap_defaults(model: type[BaseModel]) -> None:
    """Pydantic would deep-copy each default of [] or {} for every instance."""
    for name in vars(model).get("__annotations__", ()):
        if type(default := vars(model).get(name)) in (list, dict) and not default:
            setattr(model, name, Field(default_factory=list if default == [] else dict))


class Frozen(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cheap_defaults(cls)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        # Every event copies its run, and most of a run never changes.
        return self


class Spec(Frozen):
    """Something written in a workspace file. An unknown key is a typo, so it is an error."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_DURATION_PART = re.compile(r"(\d{1,12}(?:\.\d+)?)\s*(ms|s|m|h|d)\s*")


def parse_duration(written: object) -> timedelta:
    if isinstance(written, timedelta):
        return written
    text = str(written).strip()
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in _DURATION_PART.findall(text))
    if _DURATION_PART.sub("", text) or not 0 < seconds <= 3660 * _SECONDS["d"]:
        raise ValueError(f"`{text}` is not a duration. Write a number and a unit, such as 500ms, 2s, 5m, 48h or 3d.")
    return timedelta(seconds=seconds)


def _name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name):
        raise ValueError(f"`{name}` is not a usable name. Use up to 64 letters, digits, _ and -, with a letter first.")
    return name


def _identifier(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise ValueError(f"`{name}` is not a usable name. Use up to 40 small letters, digits and _, a letter first.")
    return name


def _currency(code: str) -> str:
    if not is_currency(code):
        raise ValueError(f"`{code}` is not a currency. Use its ISO code, such as CNY or GBP.")
    return code


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise ValueError(f"`{name}` is not a time zone. Use a name such as Asia/Shanghai.") from error
    return name


def _calendar(name: str) -> str:
    holidays_of(name)
    return name


def _fraction(written: object) -> Decimal:
    if not (percent := re.fullmatch(r"(100|\d{1,2}(?:\.\d+)?)\s*%", str(written))):
        raise ValueError(f"`{written}` is not a percentage. Write it as 10%.")
    return Decimal(percent[1]) / 100


def as_list(written: object) -> object:
    return [written] if isinstance(written, str) else written


Duration = Annotated[
    timedelta,
    BeforeValidator(parse_duration, json_schema_input_type=str),
    # As it is read, since a run's plan is stored with some of these.
    PlainSerializer(lambda duration: f"{duration / timedelta(milliseconds=1):.0f}ms", str, when_used="json"),
]
Percentage = Annotated[Decimal, BeforeValidator(_fraction, json_schema_input_type=str)]
Name = Annotated[str, AfterValidator(_name)]
# A name that templates and environment variables can spell.
Identifier = Annotated[str, AfterValidator(_identifier)]
Currency = Annotated[str, AfterValidator(_currency)]
Zone = Annotated[str, AfterValidator(_zone)]
CalendarName = Annotated[str, AfterValidator(_calendar)]
Names = Annotated[list[str], BeforeValidator(as_list, json_schema_input_type=str | list[str])]
