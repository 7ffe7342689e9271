"""The controls of a panel: what each holds, how it is read from a form, and how it is put into words."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from typing import Any, ClassVar

from multidict import MultiDict

from bot.designer.working_copy import Invalid
from config import catalogues
from config.text import Text, Written
from engine.i18n import _, pgettext
from engine.i18n.punctuation import COMMA

Form = MultiDict[str]
MAX_CHARACTERS, MAX_LINES, MAX_FILE_CHARACTERS = 1000, 2000, 200_000
NOTHING = pgettext("designer", "nothing")
YES, NO = pgettext("designer", "yes"), pgettext("designer", "no")
_QUOTED = pgettext("designer", "“{words}”")
BECOMES = pgettext("designer", "{before} → {after}")
_ADDS, _DROPS = _("adds {items}"), _("drops {items}")
_NEW_ORDER, _LINES = _("another order"), _("a text of {count} lines")
_REQUIRED = _("Fill this in.")
_NOT_OFFERED = _("That is not one of the choices. Choose again.")
_TOO_LONG = _("That is longer than {count:,} characters. Shorten it.")
_TOO_MANY = _("Those are more than {count:,} lines. Remove some.")
_NO_NUMBER = _("“{words}” is not a number. Write one such as 5000 or 12.5.")
_NUMBER = re.compile(r"(-?(?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d{1,6})?) ?(万|k)?", re.ASCII | re.IGNORECASE)
_SCALES = {"万": 10_000, "k": 1000, "": 1}


@dataclass
class Control:
    """A line of text. Values are what JSON can hold, since a page hands back those that it showed."""

    widget: ClassVar[str] = "text"
    name: str
    label: Text
    value: Any
    # Puts a new value into the files. Raises Invalid.
    write: Callable[[Any], None]
    _: KW_ONLY
    hint: Text | None = None
    # By value. For text they are only suggestions.
    options: Mapping[str, Text] = field(default_factory=dict)
    # The value that goes without saying.
    usual: Any = None
    is_required: bool = False
    is_advanced: bool = False
    # False for one that only says how the others are to be applied.
    is_a_setting: bool = True

    def read(self, form: Form) -> Any:
        return _typed(form.get(self.name, ""), self.value)

    def check(self, value: Any) -> None:
        """Raises Invalid."""
        if self.is_required and not value:
            raise Invalid(_REQUIRED)
        if any(len(words) > MAX_CHARACTERS for words in strings_in(value)):
            raise Invalid(_TOO_LONG.format(count=MAX_CHARACTERS))

    def shown(self, value: Any) -> Text:
        return in_quotes(value) if value else NOTHING

    def change_from(self, earlier: "Control") -> Text:
        return BECOMES.format(before=earlier.shown(earlier.value), after=self.shown(self.value))


class Number(Control):
    widget = "number"

    def shown(self, value: str) -> Text:
        return Text.same(value) if value else NOTHING


class Day(Number):
    widget = "day"


class Tick(Control):
    widget = "tick"

    def read(self, form: Form) -> bool:
        return self.name in form

    def shown(self, value: bool) -> Text:
        return YES if value else NO


class Choice(Control):
    widget = "choice"

    def check(self, value: str) -> None:
        super().check(value)
        if value != self.value and value not in self.options:
            raise Invalid(_NOT_OFFERED)

    def shown(self, value: str) -> Text:
        return self.options.get(value) or super().shown(value)


class Lines(Control):
    """A list, with one item on each line."""

    widget = "lines"

    def read(self, form: Form) -> list[str]:
        typed = form.get(self.name, "")
        if typed == "\n".join(self.value):
            return list(self.value)
        return list(dict.fromkeys(filter(None, (_typed(line, "") for line in typed.split("\n")))))

    def check(self, value: list[str]) -> None:
        super().check(value)
        if len(value) > MAX_LINES:
            raise Invalid(_TOO_MANY.format(count=MAX_LINES))

    def shown(self, value: list[str]) -> Text:
        return COMMA.join(self.options.get(item) or in_quotes(item) for item in value) if value else NOTHING

    def change_from(self, earlier: Control) -> Text:
        added = [item for item in self.value if item not in earlier.value]
        dropped = [item for item in earlier.value if item not in self.value]
        parts = [_ADDS.format(items=self.shown(added))] if added else []
        parts += [_DROPS.format(items=earlier.shown(dropped))] if dropped else []
        return COMMA.join(parts or [_NEW_ORDER])


class WholeFile(Control):
    """A file's text, with its empty lines, comments and order."""

    widget = "long_text"

    def read(self, form: Form) -> str:
        typed = form.get(self.name, "")
        return typed if typed.strip() or typed == self.value else ""

    def check(self, value: str) -> None:
        if self.is_required and not value:
            raise Invalid(_REQUIRED)
        if len(value) > MAX_FILE_CHARACTERS:
            raise Invalid(_TOO_LONG.format(count=MAX_FILE_CHARACTERS))

    def shown(self, value: str) -> Text:
        return _LINES.format(count=len(value.splitlines())) if value else NOTHING

    def change_from(self, earlier: Control) -> Text:
        before, after = (
            Lines(self.name, self.label, [line for line in control.value.split("\n") if line.strip()], self.write)
            for control in (earlier, self)
        )
        return after.change_from(before)


class Choices(Lines):
    widget = "choices"

    def read(self, form: Form) -> list[str]:
        ticked = form.getall(self.name, [])
        return list(dict.fromkeys([*(item for item in self.value if item in ticked), *ticked]))

    def check(self, value: list[str]) -> None:
        super().check(value)
        if set(value) - {*self.options, *self.value}:
            raise Invalid(_NOT_OFFERED)

    def change_from(self, earlier: Control) -> Text:
        return Control.change_from(self, earlier)


class Wording(Control):
    """The same words in each language. Its value has only the languages that are filled in."""

    widget = "wording"

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys([*catalogues.languages(), *self.value]))

    def read(self, form: Form) -> dict[str, str]:
        typed = {code: _typed(form.get(f"{self.name}.{code}", ""), self.value.get(code)) for code in self.languages}
        return {code: typed[code] for code in (*self.value, *typed) if typed[code]}

    def shown(self, value: dict[str, str]) -> Text:
        return Text.same(" / ").join(map(in_quotes, dict.fromkeys(value.values()))) if value else NOTHING


def in_quotes(words: str | Text) -> Text:
    return _QUOTED.format(words=words)


def as_text(wording: Mapping[str, str], otherwise: str) -> Text:
    return Written(wording) if wording else Text.same(otherwise)


def parse_number(typed: str) -> Decimal:
    """Raises Invalid."""
    if not (found := _NUMBER.fullmatch(unicodedata.normalize("NFKC", typed).strip())):
        raise Invalid(_NO_NUMBER.format(words=typed[:40]))
    value = Decimal(found[1].replace(",", "")) * _SCALES[(found[2] or "").lower()]
    return Decimal(f"{value.normalize():f}")


def _typed(words: str, shown: object) -> str:
    """What was not touched stays as it is, whatever spaces it has."""
    if words == shown:
        return words
    return "".join(sign for sign in words if sign in "\n\t" or unicodedata.category(sign) not in ("Cc", "Cs")).strip()


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
