"""What the tagger sees of each word. A value is mostly new to it, so a word counts less than its kind and its place."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from config.lazy import lazy_pattern
from engine.nlp import everyday, fillers
from engine.nlp.cities import read_cities
from engine.nlp.dates import Speaker
from engine.nlp.division import divide
from engine.nlp.durations import read_durations
from engine.nlp.everyday import HAN
from engine.nlp.organisations import read_common_words, read_organisations
from engine.nlp.spans import Span, normalise
from engine.nlp.surnames import CHINESE as SURNAMES
from engine.nlp.terms import places_of

# Chinese has no spaces, so each character is a token.
_TOKEN = lazy_pattern(rf"[0-9]+(?:[.,][0-9]+)*(?![a-z])|[^\W_{HAN}]+(?:['’][^\W_{HAN}]+)*|\S")
_HAN = lazy_pattern(f"[{HAN}]")
_STOPS = ",;.。!?、:"
# Only where a date stands matters, not which it is.
_ANYONE = Speaker(date(2000, 1, 1), "future", day_first=True)
_REACH = 2


@dataclass(frozen=True)
class Token:
    # In the normalised text.
    start: int
    end: int
    word: str
    shape: str
    # What the grammars and the lists of words make of it, such as "date" or "city".
    kind: str
    # The words that it may be part of: itself, or in Chinese its pairs with the characters beside it.
    terms: tuple[str, ...]
    is_after_a_space: bool


def tokenise(typed: str, keywords: Collection[str]) -> list[Token]:
    text = normalise(typed)
    written = {normalise(word): word for word in _TOKEN.findall(typed)}
    kinds = [""] * len(text)
    for kind, spans in _known_stretches(text, typed, keywords):
        for span in spans:
            kinds[span.start : span.end] = [kind] * (span.end - span.start)
    tokens = []
    for token in _TOKEN.finditer(text):
        (start, end), word = token.span(), token[0]
        shape, terms = _shape(written.get(word, word)), [word]
        if shape == "han":
            terms = [
                text[at : at + 2] for at in (start - 1, start) if at >= 0 and len(_HAN.findall(text, at, at + 2)) == 2
            ]
        kind = kinds[start] or ("filler" if word.isascii() and fillers.is_filler(word) else "")
        tokens.append(Token(start, end, word, shape, kind, tuple(terms), text[start - 1 : start] == " "))
    return tokens


def _known_stretches(text: str, typed: str, keywords: Collection[str]) -> Iterator[tuple[str, Sequence[Span[object]]]]:
    """A later kind replaces an earlier one."""
    division = divide(text, _ANYONE, {})
    yield "filler", [Span(*word.span(), None) for word in everyday.CHINESE.finditer(text)]
    yield "common", read_common_words(text)
    yield "keyword", places_of(keywords, text)
    names = [normalise(typed[name.start : name.end]) for name in read_organisations(typed) if name.value]
    yield "city", read_cities(text)
    yield "organisation", places_of(names, text)
    yield "date", [*read_durations(text), *division.dates]
    yield "price", division.prices


def _shape(written: str) -> str:
    if _HAN.match(written):
        return "han"
    if written[0].isdigit():
        return "figure"
    if not written[0].isalpha():
        return "stop" if normalise(written) in _STOPS else "sign"
    if written.islower() or re.match("I(?:['’]|$)", written):
        return "small"
    return "capitals" if written.isupper() else "capital"


def features_of(tokens: Sequence[Token], is_usual: Sequence[bool]) -> list[list[str]]:
    """`is_usual` says of each token whether examples have it outside their values."""
    words = ["^"] * _REACH + [_word(token) for token in tokens] + ["$"] * _REACH
    classes = ["stop"] * _REACH + list(map(_class, tokens, is_usual)) + ["stop"] * _REACH
    leads, follows = _nearest_known(words, classes), _nearest_known(words[::-1], classes[::-1])[::-1]
    rows = []
    for at, token in enumerate(tokens, _REACH):
        own = classes[at]
        row = ["bias", f"shape={token.shape}", f"kind={token.kind}", f"usual={is_usual[at - _REACH]}"]
        for step in range(-_REACH, _REACH + 1):
            row += [f"word{step}={words[at + step]}", f"class{step}={classes[at + step]}"]
        row += [
            f"words before={words[at - 2]} {words[at - 1]}",
            f"words after={words[at + 1]} {words[at + 2]}",
            f"classes before={classes[at - 1]} {own}",
            f"classes after={own} {classes[at + 1]}",
            f"word before={words[at - 1]} {own}",
            f"word after={own} {words[at + 1]}",
            *(f"term={term}" for term in token.terms if token.shape == "han"),
        ]
        if not _is_known(own):
            row += [f"led by={leads[at]}", f"followed by={follows[at]}"]
        if token.shape == "han":
            row += [f"surname{step}" for step in range(-3, 1) if words[max(0, at + step)] in SURNAMES]
            row += ["space before"] * token.is_after_a_space
        rows.append(row)
    return rows


def _word(token: Token) -> str:
    if token.kind in ("date", "price", "city"):
        return f"<{token.kind}>"
    return "<figure>" if token.shape == "figure" else token.word


def _class(token: Token, is_usual: bool) -> str:
    if token.kind not in ("", "filler"):
        return token.kind
    if token.shape in ("stop", "sign", "figure"):
        return token.shape
    return f"{token.kind or ('usual' if is_usual else 'new')} {token.shape}"


def _is_known(word_class: str) -> bool:
    return not word_class.startswith(("new", "city", "organisation"))


def _nearest_known(words: Sequence[str], classes: Sequence[str]) -> list[str]:
    """For each place, the last word before it that is not new, so that every word of a long value sees its cue."""
    nearest, last = [], ""
    for word, word_class in zip(words, classes, strict=True):
        nearest.append(last)
        if _is_known(word_class):
            last = word
    return nearest
