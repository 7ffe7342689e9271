"""The base of a run's changeable parts. Everything else that a run holds is frozen, and is shared between copies."""

from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Self, dataclass_transform, get_args, get_origin

from pydantic import ConfigDict

_CHANGEABLE: set[type] = {list, dict}
_CHANGEABLE_FIELDS: dict[type, list[str]] = {}


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
class Mutable:
    """Each subclass is a plain dataclass, which pydantic checks only when it is read from storage."""

    __pydantic_config__ = ConfigDict(extra="forbid", hide_input_in_errors=True)

    def __init_subclass__(cls) -> None:
        made: Any = dataclass(kw_only=True)(cls)
        _CHANGEABLE.add(cls)
        _CHANGEABLE_FIELDS[cls] = [part.name for part in fields(made) if _may_change(part.type)]

    def copy(self) -> Self:
        """A deep copy. Every event makes one, and `copy.deepcopy` takes many times as long."""
        clone = object.__new__(type(self))
        clone.__dict__ = values = self.__dict__.copy()
        for name in _CHANGEABLE_FIELDS[type(self)]:
            kind = type(values[name])
            if kind in _CHANGEABLE:
                values[name] = _copied(values[name]) if values[name] else kind()
        return clone


def _may_change(annotation: Any) -> bool:
    if get_origin(annotation) is Annotated:
        return _may_change(get_args(annotation)[0])
    if annotation is Any or (get_origin(annotation) or annotation) in _CHANGEABLE:
        return True
    return any(map(_may_change, get_args(annotation)))


def _copied(value: Any) -> Any:
    if type(value) is list:
        return [_copied(item) if type(item) in _CHANGEABLE else item for item in value]
    if type(value) is dict:
        return {key: _copied(item) if type(item) in _CHANGEABLE else item for key, item in value.items()}
    return value.copy()
