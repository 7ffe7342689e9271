"""Figures as a language with a decimal comma writes them: 1.200,50 or 1 200,50."""

import re
from functools import cache

from babel.numbers import get_decimal_symbol, get_group_symbol

from config.text import Language

# Those whose dates and words the grammars read.
READ_LANGUAGES = ("en", "zh")
_TO_ENGLISH = str.maketrans(",. ", ".,,")


def has_decimal_comma(language: Language) -> bool:
    return language not in READ_LANGUAGES and get_decimal_symbol(language) == ","


def with_decimal_points(text: str, language: Language) -> str:
    """Normalised text, at the same length, in the notation that the grammars read.

    A figure that is not well formed in the language, such as 45.50, has only one meaning and stays as it is.
    """
    if not has_decimal_comma(language):
        return text
    return _figure(language).sub(lambda figure: figure[0].translate(_TO_ENGLISH), text)


@cache
def _figure(language: Language) -> re.Pattern[str]:
    group = "[. ]" if get_group_symbol(language).isspace() else r"\."
    whole = rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[0-9]+"
    return re.compile(rf"(?<![0-9])(?<![0-9][.,'])(?>(?:{whole})(?:,[0-9]+)?)(?![.,']?[0-9])")
