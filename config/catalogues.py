"""Translating Errand's messages by gettext catalogues: one `LANGUAGE.po` for each language. English is the source."""

import gettext
from collections.abc import Iterable, Mapping
from functools import cache
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel.messages import Catalog

SOURCE_LANGUAGE = "en"
BUNDLED = Path(__file__).parents[1] / "engine" / "i18n" / "locale"

# Of the workspace that this process serves, by language.
_of_workspace: dict[str, "_Translations"] = {}


def use(checked: Mapping[str, "Catalog"]) -> None:
    """From now on these catalogues count before Errand's own."""
    global _of_workspace
    _of_workspace = {language: _Translations(catalogue) for language, catalogue in checked.items()}


@cache
def _bundled_files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(BUNDLED.glob("*.po"))}


def languages(added: Iterable[str] | None = None) -> list[str]:
    """`added` stands in for the workspace's languages, before they are in use."""
    return list(dict.fromkeys([SOURCE_LANGUAGE, *_bundled_files(), *(_of_workspace if added is None else added)]))


def parse(source: str, language: str) -> "Catalog":
    # Slow to import, and a command that writes English needs none of it.
    from babel.messages.pofile import read_po

    return read_po(StringIO(source), locale=language, abort_invalid=True)


@cache
def bundled(language: str) -> "Catalog":
    return parse(_bundled_files()[language].read_text(encoding="utf-8"), language)


def translate(language: str, message_id: str, context: str | None, count: int = 1) -> str | None:
    """With a `count`, `message_id` is the singular."""
    for translations in (_of_workspace.get(language), _bundled_translations(language)):
        if translations and (words := translations.get(message_id, context, count)):
            return words
    return None


class _Translations:
    def __init__(self, catalogue: "Catalog") -> None:
        self._form_for = gettext.c2py(catalogue.plural_expr)
        self._forms: dict[tuple[str, str | None], list[str]] = {}
        # A waiting run may hold the id of a message that has been reworded since.
        for message in (*catalogue.obsolete.values(), *catalogue):
            if message.id and not message.fuzzy:
                self._forms[forms_of(message.id)[0], message.context] = forms_of(message.string)

    def get(self, message_id: str, context: str | None, count: int) -> str | None:
        if forms := self._forms.get((message_id, context)):
            return forms[min(self._form_for(count), len(forms) - 1)]
        return None


def forms_of(words: str | Iterable[str] | None) -> list[str]:
    """Babel gives a message's words as one string, or as one for each plural form."""
    return [words] if isinstance(words, str) else list(words or [])


@cache
def _bundled_translations(language: str) -> _Translations | None:
    return _Translations(bundled(language)) if language in _bundled_files() else None
