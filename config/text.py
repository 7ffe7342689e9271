"""Wording that each reader gets in their own language.

A text is a workspace's own words, a message of the catalogues, or is put together from other texts. It is stored as
what it is made of, and becomes words only when someone reads it.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any, Self

from babel import localedata
from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler, SerializationInfo, ValidationInfo
from pydantic_core import CoreSchema, core_schema

from config import catalogues
from config.catalogues import SOURCE_LANGUAGE

Language = str
# The pydantic context in which a text is written as its ids and arguments. In any other it is written as words.
STORED = "stored"


class Text(ABC):
    @staticmethod
    def same(words: str) -> "Text":
        """Words that need no translation, such as a name."""
        return Written({SOURCE_LANGUAGE: words})

    @staticmethod
    def by_language(words: Callable[[Language], str]) -> "Text":
        """Words that are worked out for each language, such as a date."""
        return Written({language: words(language) for language in catalogues.languages()})

    @abstractmethod
    def of(self, language: Language) -> str: ...

    @property
    @abstractmethod
    def stored(self) -> Any: ...

    @cached_property
    def en(self) -> str:
        """For logs, the audit trail and commands."""
        return self.of(SOURCE_LANGUAGE)

    @property
    def variants(self) -> dict[Language, str]:
        """Its words in every language that there is."""
        return {language: self.of(language) for language in catalogues.languages()}

    def map(self, change: Callable[[str], str]) -> "Text":
        return Written({language: change(words) for language, words in self.variants.items()})

    def format(self, **arguments: object) -> "Text":
        return Formatted(self, arguments)

    def join(self, parts: Iterable["Text"]) -> "Text":
        return Joined(self, list(parts))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and (self.stored == other.stored or self.variants == other.variants)

    def __hash__(self) -> int:
        return hash(self.en)

    def __repr__(self) -> str:
        return f"Text({self.stored!r})"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        written = core_schema.plain_serializer_function_ser_schema(_dumped, info_arg=True)
        return core_schema.with_info_plain_validator_function(_validated, serialization=written)

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        by_language = {"additionalProperties": {"type": "string"}, "minProperties": 1}
        return {"type": "object" if handler.mode == "serialization" else ["string", "object"], **by_language}


class Written(Text):
    """Words by language. For a language that is missing, English stands in, or else the first."""

    def __init__(self, words: Mapping[Language, str]) -> None:
        self._words = words
        self._otherwise = words[SOURCE_LANGUAGE] if SOURCE_LANGUAGE in words else next(iter(words.values()))

    def of(self, language: Language) -> str:
        return self._words.get(language, self._otherwise)

    @property
    def variants(self) -> dict[Language, str]:
        return {**super().variants, **self._words}

    @cached_property
    def stored(self) -> Any:
        is_same_for_all = all(words == self._otherwise for words in self._words.values())
        return self._otherwise if is_same_for_all else self._words


class Message(Text):
    """One of Errand's own messages. As gettext has it, its id is its English."""

    def __init__(self, message_id: str, context: str | None = None) -> None:
        self._id, self._context = message_id, context

    def of(self, language: Language) -> str:
        return catalogues.translate(language, self._id, self._context) or self._id

    @cached_property
    def stored(self) -> Any:
        return ["message", self._id, self._context]


class Plural(Text):
    """A message whose form depends on a count."""

    def __init__(self, singular: str, plural: str, count: int) -> None:
        self._singular, self._plural, self._count = singular, plural, count

    def of(self, language: Language) -> str:
        english = self._singular if self._count == 1 else self._plural
        return catalogues.translate(language, self._singular, None, self._count) or english

    @cached_property
    def stored(self) -> Any:
        return ["plural", self._singular, self._plural, self._count]


class Formatted(Text):
    def __init__(self, template: Text, arguments: Mapping[str, object]) -> None:
        self._template = template
        self._arguments = {name: _storable(argument) for name, argument in arguments.items()}

    def of(self, language: Language) -> str:
        words = {name: part.of(language) if isinstance(part, Text) else part for name, part in self._arguments.items()}
        return self._template.of(language).format_map(words)

    @cached_property
    def stored(self) -> Any:
        parts = {name: part.stored if isinstance(part, Text) else part for name, part in self._arguments.items()}
        return ["format", self._template.stored, parts]


class Joined(Text):
    def __init__(self, separator: Text, parts: list[Text]) -> None:
        self._separator, self._parts = separator, parts

    def of(self, language: Language) -> str:
        return self._separator.of(language).join(part.of(language) for part in self._parts)

    @cached_property
    def stored(self) -> Any:
        return ["join", self._separator.stored, [part.stored for part in self._parts]]


def _storable(argument: object) -> Text | str | int | float:
    return argument if isinstance(argument, str | int | float | Text) else str(argument)


def restored(stored: Any) -> Text:
    match stored:
        case str():
            return Text.same(stored)
        case ["message", message_id, context]:
            return Message(message_id, context)
        case ["plural", singular, plural, count]:
            return Plural(singular, plural, count)
        case ["format", template, arguments]:
            parts = {
                name: restored(part) if isinstance(part, list | dict) else part for name, part in arguments.items()
            }
            return Formatted(restored(template), parts)
        case ["join", separator, parts]:
            return Joined(restored(separator), [restored(part) for part in parts])
        case dict() if stored:
            return Written(stored)
    raise ValueError("This is not a stored text.")


def _dumped(text: Text, info: SerializationInfo) -> Any:
    return text.stored if info.context == STORED else text.variants


def _validated(written: object, info: ValidationInfo) -> Text:
    if isinstance(written, Text):
        return written
    if info.mode == "json":
        return restored(written)
    if isinstance(written, dict) and written:
        return Written({_language_code(language): _words(words) for language, words in written.items()})
    return Text.same(_words(written))


def _words(written: object) -> str:
    if isinstance(written, bool) or not isinstance(written, str | int | float):
        raise ValueError("This must be text, or text by language, such as {en: Amount, zh: 金额}.")
    return str(written)


@cache
def is_language(code: object) -> bool:
    return isinstance(code, str) and bool(re.fullmatch("[a-z]{2,3}", code)) and localedata.exists(code)


def _language_code(written: object) -> Language:
    if not is_language(written):
        raise ValueError(f"`{written}` is not a language. Use its ISO code, such as en or zh.")
    return str(written)
