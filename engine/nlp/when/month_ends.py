"""The last day of a month, for a date on which something ends: 做到这个月底, "until the end of January"."""

from datetime import date

from config.lazy import lazy_pattern
from engine.nlp.spans import Span
from engine.nlp.when.calendar import Speaker
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.words import MONTH, SMALL, YEAR, ZH_WHICH, L, R

_MONTH_END = lazy_pattern(
    rf"{L}(?:the )?end of (?P<en>(?:the|this|next) month|{MONTH}(?: {YEAR})?){R}"
    rf"|(?P<zh>(?:(?:{YEAR}|[今明])年)?(?:{SMALL}|{ZH_WHICH}个?)?月)[底末]"
)
_ROUGHLY_BEFORE = lazy_pattern(r"(?:\b(?:around|about|towards?|near|before|after) |大[概约]\w{0,3})$")
_ROUGHLY_AFTER = lazy_pattern(r"左右|[以之]?[前后]| or so")


def read_month_ends(text: str, speaker: Speaker) -> list[Span[date | None]]:
    found: list[Span[date | None]] = []
    for words in _MONTH_END.finditer(text):
        month = words["en"] or words["zh"]
        named = named_periods("this month" if month in ("the month", "月") else f"in {month}", speaker)
        is_rough = _ROUGHLY_BEFORE.search(text, 0, words.start()) or _ROUGHLY_AFTER.match(text, words.end())
        period = named[0].value if len(named) == 1 and not is_rough else None
        found.append(Span(*words.span(), period.last_day if period else None))
    return found
