"""What is indexed of a text: English stems and Chinese characters, singly and in pairs."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from zlib import crc32

from engine.nlp.spans import simplified

HAN = "\u3400-\u9fff"
WORDS = Path(__file__).parent / "words"
# Stands where no pair may be formed.
BREAK = ""
_TOKEN = re.compile(rf"[{HAN}]|\d+(?:[.,]\d+)*|[^\W\d_{HAN}]+(?:&[a-z]+)?|[.!?;:,。、()\n]")
# Without its small word, each of these would mean something else.
_IDIOMS = {
    "beforehand": "in advance",
    "responsible": "in charge",
    "login": "log (?:in|on)(?:to)?",
    "signin": "sign in(?:to)?",
    "oncall": "on call",
    "permanently": "for good",
    "submit": "(?:put|hand|turn) in(?: for)?",
    "keep": "(?:hang|hold) on ?to",
    "reduce": "(?:cuts?|eats?) into",
    "arrive": "(?:comes?|gets?) in",
    "unused": r"not (?:end up )?us(?:e|ed|ing)(?! (?:the|a|an|your|my)\b)",
    "overdue": "too (?:late|old)",
    "maximum": "at most|no more than",
}
_IDIOM = re.compile("|".join(rf"\b(?P<{word}>{said})\b" for word, said in _IDIOMS.items()))
_CLITIC = re.compile(r"(?<=[a-z])['’](?:s|m|re|ve|ll|d)\b")
_NEGATED = re.compile(r"\b[a-z]+n['’]t\b")


def is_han(unit: str) -> bool:
    return "\u3400" <= unit[:1] <= "\u9fff"


def width_of(text: str) -> int:
    """A Chinese character says about as much as three letters, which is also its length in UTF-8."""
    return len(text.encode(errors="replace"))


def is_chinese(text: str) -> bool:
    return not text.isascii() and 6 * len(re.findall(f"[{HAN}]", text)) > len(re.findall("[A-Za-z]", text))


@cache
def listed(name: str) -> list[str]:
    """The words of a file in words/."""
    return re.sub("#.*", "", (WORDS / f"{name}.txt").read_text("utf-8")).split()


def folded(text: str) -> str:
    if not text.isascii():
        text = simplified(re.sub("[\u0300-\u036f\u00ad\u200b]", "", unicodedata.normalize("NFKD", text)))
    return _CLITIC.sub("", _NEGATED.sub("not", text.lower()))


def letters_of(text: str) -> str:
    return re.sub(r"\W", "", folded(text))


def units_of(text: str) -> list[str]:
    """Stems, numbers and characters, in their order. English words that say nothing are left out."""
    joined = _IDIOM.sub(lambda found: str(found.lastgroup), folded(text))
    return [unit for unit in map(_unit, _TOKEN.findall(joined)) if unit is not None]


def terms_of(units: Sequence[str]) -> list[str]:
    return [*filter(None, units), *(f"{first} {second}" for first, second in pairwise(units) if first and second)]


def key_of(term: str) -> int:
    return crc32(term.encode())


@lru_cache(maxsize=200_000)
def _unit(token: str) -> str | None:
    if not token[0].isalnum():
        return BREAK
    if is_han(token) or token[0].isdigit():
        return token.replace(",", "")
    if token in _stop_words():
        return None
    import Stemmer

    # A stemmer cannot be shared between threads. British and American spellings are made one.
    american = re.sub(r"(?<=[a-z]{3})is(?=(?:e[sdr]?|ing|ations?)$)", "iz", token)
    return str(Stemmer.Stemmer("english", 0).stemWord(_irregular().get(token, american)))


@cache
def _stop_words() -> frozenset[str]:
    return frozenset(listed("stop"))


@cache
def _irregular() -> dict[str, str]:
    return {form: word for word, *forms in (entry.split("/") for entry in listed("irregular")) for form in forms}
