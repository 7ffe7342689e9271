"""Telling which language someone reads, or has written."""

import re
from collections.abc import Sequence

from babel import Locale

from config import catalogues
from config.catalogues import SOURCE_LANGUAGE
from config.text import Language, Text
from engine.i18n import pgettext

_HAN = re.compile("[\u4e00-\u9fff]")


def language_for(tags: str) -> Language:
    """For a locale such as fr-CA, or a browser's list of them, of which the first counts."""
    wanted = re.split("[-_,;]", tags.strip().lower())[0]
    return wanted if wanted in catalogues.languages() else SOURCE_LANGUAGE


def language_names() -> dict[Language, str]:
    """Each with the name that its own readers know it by."""
    return {language: Locale(language).display_name or language for language in catalogues.languages()}


def html_tag(language: Language) -> str:
    """For a page's `lang`, by which a browser chooses its fonts."""
    return pgettext("HTML language tag", "{language}").format(language=language).of(language)


def in_every_language(text: Text) -> dict[Language, str]:
    """For a reader who is not known: each translation that there is, and then the English."""
    return {language: words for language, words in text.variants.items() if words != text.en} | {
        SOURCE_LANGUAGE: text.en
    }


def written_in(language: Language, phrases: Sequence[str]) -> list[str]:
    """Those in the script of `language`. Nothing else tells the language of a workflow's examples."""
    return [phrase for phrase in phrases if bool(_HAN.search(phrase)) == (language == "zh")]
