"""Searching a message whatever its width, case or script, and finding the way back to what was typed."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from engine.nlp.spans import normalise

_INSIDE_A_WORD = re.compile("(?<=[a-z])[a-z]")


def fold(text: str) -> str:
    return "".join(map(_folded, text))


def _folded(character: str) -> str:
    if character.isspace():
        return " "
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if unicodedata.category(character) == "Pd" or character == "\N{MINUS SIGN}":
        return "-"
    return normalise(character)


def as_typed(words: str, typed: str) -> str:
    """Some words of the normalised message, as they were typed."""
    folded = _folded_message(typed)
    places = list(islice(folded.find(words), 50))
    whole = [(start, end) for start, end in places if not _INSIDE_A_WORD.match(folded.text, start)]
    return typed[folded.as_typed(*(whole or places)[0])] if places else words.strip()


class Folded:
    """`text` is what was typed, folded, with each run of white space as one space."""

    def __init__(self, typed: str) -> None:
        characters: list[str] = []
        self._origins: list[int] = []
        for index, character in enumerate(typed):
            for folded in _folded(character):
                if folded != " " or characters[-1:] != [" "]:
                    characters.append(folded)
                    self._origins.append(index)
        self.text = "".join(characters)

    def find(self, words: str) -> Iterator[tuple[int, int]]:
        """Every place in `text` that has these words, overlapping ones included."""
        if wanted := [re.escape(character) for character in fold(words) if character != " "]:
            pattern = " *".join(wanted)
            yield from (found.span(1) for found in re.finditer(f"(?=({pattern}))", self.text))

    def as_typed(self, start: int, end: int) -> slice:
        return slice(self._origins[start], self._origins[end - 1] + 1)


# One message is searched many times in a row.
_folded_message = lru_cache(maxsize=1)(Folded)
