"""Controls for the keys of a YAML mapping. A key that is given its default is left out of the file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from bot.designer.controls import Choice, Choices, Control, Lines, Number, Tick, Wording, parse_number
from bot.designer.editing.yaml_text import Data
from config.catalogues import SOURCE_LANGUAGE
from config.fields import as_list
from config.text import Text


@dataclass(frozen=True)
class Keys:
    data: Data

    def put(self, key: str, value: object, default: object = None) -> None:
        if value in (None, "", [], {}) or (value == default and type(value) is type(default)):
            self.data.pop(key, None)
        else:
            self.data[key] = value

    def names(self, key: str) -> list[str]:
        written: Any = as_list(self.data.get(key, []))
        return list(map(str, written))

    def put_names(self, key: str, names: list[str]) -> None:
        """A key that had one name without brackets keeps that form while it has one."""
        is_bare = len(names) == 1 and isinstance(self.data.get(key), str)
        as_written = {} if is_bare or not isinstance(old := self.data.get(key), list) else {str(it): it for it in old}
        self.put(key, names[0] if is_bare else [as_written.get(name, name) for name in names])

    def text(self, key: str, label: Text, **more: Any) -> Control:
        written = self.data.get(key, "")
        shown = str(written).lower() if isinstance(written, bool) else str(written)
        return Control(key, label, shown, lambda words: self.put(key, words), **more)

    def number(self, key: str, label: Text, **more: Any) -> Control:
        def write(typed: str) -> None:
            self.put(key, plain_number(parse_number(typed)) if typed else None)

        return Number(key, label, str(self.data.get(key, "")), write, **more)

    def tick(self, key: str, label: Text, default: bool = False, **more: Any) -> Control:
        value = bool(self.data.get(key, default))
        return Tick(key, label, value, lambda is_on: self.put(key, is_on, default), usual=default, **more)

    def choice(self, key: str, label: Text, options: Mapping[str, Text], default: str = "", **more: Any) -> Control:
        def write(chosen: str) -> None:
            self.put(key, int(chosen) if chosen.isdecimal() else chosen, default)

        value = str(self.data.get(key, default))
        return Choice(key, label, value, write, options=offering(options, [value]), usual=default, **more)

    def choices(self, key: str, label: Text, options: Mapping[str, Text], **more: Any) -> Control:
        value = self.names(key)
        return Choices(key, label, value, self._names_writer(key), options=offering(options, value), **more)

    def lines(self, key: str, label: Text, **more: Any) -> Control:
        return Lines(key, label, self.names(key), self._names_writer(key), **more)

    def wording(self, key: str, label: Text, **more: Any) -> Control:
        def write(wording: dict[str, str]) -> None:
            is_bare = list(wording) == [SOURCE_LANGUAGE] and not isinstance(self.data.get(key, {}), dict)
            self.put(key, wording[SOURCE_LANGUAGE] if is_bare else wording)

        return Wording(key, label, wording_in(self.data.get(key)), write, **more)

    def besides(self, controls: Iterable[Control], *others: str) -> Data:
        shown = {*others, *(control.name for control in controls)}
        return {key: value for key, value in self.data.items() if key not in shown}

    def _names_writer(self, key: str) -> Callable[[list[str]], None]:
        return lambda names: self.put_names(key, names)


def wording_in(written: object) -> dict[str, str]:
    if isinstance(written, dict):
        return {code: str(words) for code, words in written.items()}
    return {} if written is None else {SOURCE_LANGUAGE: str(written)}


def offering(options: Mapping[str, Text], values: list[str]) -> dict[str, Text]:
    """What a file has is always among the choices, so that saving cannot drop it."""
    return {**options, **{value: Text.same(value) for value in values if value not in options}}


def plain_number(value: Decimal) -> int | Decimal:
    return int(value) if value == int(value) else value


def insert(mapping: dict[Any, Any], key: Any, value: Any, at: int) -> None:
    """In place. A key that is there already is moved."""
    entries = [entry for entry in mapping.items() if entry[0] != key]
    entries.insert(at, (key, value))
    mapping.clear()
    mapping.update(entries)
