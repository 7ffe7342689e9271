"""Whether what a language model wrote says only what its sources do."""

from collections.abc import Sequence

from config.lazy import lazy_pattern
from engine.nlp.everyday import HAN
from engine.nlp.fillers import says_something
from engine.nlp.masking import MASK
from engine.nlp.numbers import NUMBER, number_of
from engine.nlp.spans import normalise
from engine.nlp.spelled import WHOLE, value_of

_UNITS = {
    "day": r"(?:working |business |calendar )?days?|个?(?:工作|自然)日|天|日",
    "week": r"weeks?|周|个?星期",
    "month": r"months?|个月",
    "year": r"years?|年",
    "hour": r"hours?|个?小时",
    "minute": r"minutes?|分钟",
    "percent": r"%|per ?cent",
    "cny": r"¥|cny|rmb|yuan|元|块",
    "gbp": r"£|gbp|pounds?|英镑",
    "usd": r"\$|usd|dollars?|美元",
    "eur": r"€|eur|euros?|欧元",
    "am": r"am",
    "pm": r"pm",
}
_UNIT = lazy_pattern("[ -]?(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _UNITS.items()) + ")(?![a-z])")
_SIGN = lazy_pattern(r"(?:[¥£$€]|cny|rmb|gbp|usd|eur) ?$")
_FIGURE = lazy_pattern(rf"(?P<joined>\d+(?:[-/:]\d+)+)|(?P<written>{NUMBER})|\b(?P<spelled>{WHOLE})\b")
_MONTHS = "jan(?:uary)?|feb(?:ruary)?|march|apr(?:il)?|june|july|aug(?:ust)?|(?:sept|nov|dec)(?:ember)?|oct(?:ober)?"
# These are believed only letter for letter: dates, amounts in words, links, addresses, and what may be markup.
_LITERAL = lazy_pattern(
    rf"\d+(?:st|nd|rd|th)? (?:{_MONTHS}|may)\b|\b(?:{_MONTHS}|may) \d{{1,2}}\b|\b(?:{_MONTHS})\b"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:周|星期)[一二三四五六日天]|\d+ ?月 ?\d+"
    r"|\b(?:half|twice|double|dozen|hundreds|thousands|[mb]illions?|unlimited|today|tomorrow)\b|半"
    r"|\d ?(?:m|bn|hundred|thousand)\b"
    r"|(?<![a-z0-9])(?:[a-z]+:/|[a-z0-9-]+\.[a-z]{2})[!-~]*(?<![.,;:!?)])|@\w*|[<>`\[\]]"
)
_WORD = lazy_pattern(rf"[^\W\d_{HAN}]+|[{HAN}]")
# Words are compared by their beginnings, so that an ending may change.
_STEM = 5

Figure = tuple[object, str | None]


def has_only_facts_of(written: str, sources: Sequence[str]) -> bool:
    """Whether each figure, with its unit, and each date and link is in the sources."""
    text, source = normalise(written), normalise("\n".join(sources))
    known = figures_in(source)
    known |= {(value, None) for value, _ in known}
    is_literal = set(_LITERAL.findall(text)) <= set(_LITERAL.findall(source))
    return MASK not in written and written.isprintable() and is_literal and figures_in(text) <= known


def share_of_new_words(written: str, sources: Sequence[str]) -> float:
    """Of the words that say something. Each Chinese character counts as one."""
    known = {word[:_STEM].rstrip("s") for word in _WORD.findall(normalise(" ".join(sources)))}
    telling = [word for word in _WORD.findall(normalise(written)) if says_something(word)]
    return sum(word[:_STEM].rstrip("s") not in known for word in telling) / max(len(telling), 1)


def figures_in(text: str) -> set[Figure]:
    """The value and the unit of each, in normalised text."""
    figures: set[Figure] = set()
    for found in _FIGURE.finditer(text):
        sign = _SIGN.search(text, max(0, found.start() - 4), found.start())
        unit = _UNIT.match(sign[0]) if sign else _UNIT.match(text, found.end())
        # By itself, this is an article or a part of a word.
        if unit is None and found[0] in ("一", "one"):
            continue
        value = value_of(found[0]) if found["spelled"] else number_of(found[0]) if found["written"] else None
        figures.add((found[0] if value is None else value, unit.lastgroup if unit else None))
    return figures
