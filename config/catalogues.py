"""Loading gettext catalogues: one `LANGUAGE.po` file of translations for each language. English is the source."""

from functools import cache
from pathlib import Path

from babel.messages.pofile import read_po

SOURCE_LANGUAGE = "en"

_files: dict[str, list[Path]] = {SOURCE_LANGUAGE: []}


def bind(folder: Path) -> None:
    """Adds a folder of catalogues. Where two translate one message, the later counts."""
    for file in sorted(folder.glob("*.po")):
        _files.setdefault(file.stem, []).append(file)
    _translations.cache_clear()


def languages() -> list[str]:
    return list(_files)


def translate(language: str, message_id: str, context: str | None) -> str:
    return _translations(language).get((message_id, context), message_id)


@cache
def _translations(language: str) -> dict[tuple[object, str | None], str]:
    found: dict[tuple[object, str | None], str] = {}
    for file in _files.get(language, []):
        with file.open("rb") as content:
            catalogue = read_po(content)
        # A waiting run may hold the id of a message that has been reworded since.
        for message in (*catalogue.obsolete.values(), *catalogue):
            if message.id and message.string and not message.fuzzy:
                found[message.id, message.context] = str(message.string)
    return found
